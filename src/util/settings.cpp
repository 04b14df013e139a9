#include "util/settings.h"

#include "util/config_file.h"
#include "util/log.h"
#include "util/text.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <span>

namespace tepui {

namespace {

enum class Kind : uint8_t { Flag, Number, Text };

struct Row {
    Kind kind;
    uint8_t enumerator;
    unsigned largest;
    const char* name;
    std::array<const char*, 2> variables;
};

constexpr Row kRows[] = {
#define FLAG(id, name, ...) {Kind::Flag, static_cast<uint8_t>(Flag::id), 1, name, {__VA_ARGS__}},
#define NUMBER(id, most, name, ...)                                                                          \
    {Kind::Number, static_cast<uint8_t>(Number::id), most, name, {__VA_ARGS__}},
#define TEXT(id, name, ...) {Kind::Text, static_cast<uint8_t>(Text::id), 0, name, {__VA_ARGS__}},
#include "util/settings.def"
};

constexpr std::string_view kYes[] = {"1", "true", "yes", "on", "y", "t"};
constexpr std::string_view kNo[] = {"0", "false", "no", "off", "n", "f"};

bool is_among(std::string_view word, std::span<const std::string_view> words) {
    return std::any_of(words.begin(), words.end(),
                       [&](std::string_view each) { return same_word(each, word); });
}

// What the value should have been, or nothing if it is good.
std::string find_fault(const Row& row, std::string_view value) {
    if (row.kind == Kind::Flag && !is_among(trimmed(value), kYes) && !is_among(trimmed(value), kNo))
        return "true or false";
    if (row.kind == Kind::Number && parse_number(value).value_or(UINT64_MAX) > row.largest)
        return strprintf("a number from 0 to %u", row.largest);
    return {};
}

using Values = std::array<std::string, std::size(kRows)>;

void take_option(const std::string& path, const config::Option& option, Values& values) {
    const Row* row =
        std::ranges::find_if(kRows, [&](const Row& each) { return same_word(each.name, option.name); });
    if (row == std::end(kRows))
        log_message("%s:%lu: ignoring '%s': there is no such option", path.c_str(), option.line,
                    option.name.c_str());
    else if (const std::string fault = find_fault(*row, option.value); !fault.empty())
        log_message("%s:%lu: ignoring %s=\"%s\": it is not %s", path.c_str(), option.line, row->name,
                    option.value.c_str(), fault.c_str());
    else
        values[row - kRows] = option.value;
}

Values read_files() {
    Values values;
    for (const std::string& path : config::list_files()) {
        for (const config::Option& option : config::read_options(path))
            take_option(path, option, values);
    }
    return values;
}

std::string_view find_value(Kind kind, uint8_t enumerator) {
    static const Values& configured = *new Values(read_files());
    static std::array<std::atomic<bool>, std::size(kRows)> was_reported;

    const Row* row = std::ranges::find_if(
        kRows, [&](const Row& each) { return each.kind == kind && each.enumerator == enumerator; });
    for (const char* variable : row->variables) {
        const char* value = variable ? secure_getenv(variable) : nullptr;
        if (!value || !*value)
            continue;
        const std::string fault = find_fault(*row, value);
        if (fault.empty())
            return value;
        if (!was_reported[row - kRows].exchange(true))
            log_message("ignoring %s=%s: it is not %s", variable, value, fault.c_str());
    }
    return configured[row - kRows];
}

} // namespace

bool setting(Flag which) {
    return is_among(trimmed(find_value(Kind::Flag, static_cast<uint8_t>(which))), kYes);
}

std::optional<unsigned> setting(Number which) {
    return parse_number(find_value(Kind::Number, static_cast<uint8_t>(which)));
}

std::string_view setting(Text which) {
    return find_value(Kind::Text, static_cast<uint8_t>(which));
}

} // namespace tepui

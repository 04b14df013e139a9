#include "util/config_file.h"

#include "util/log.h"
#include "util/text.h"

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <dirent.h>
#include <expat.h>
#include <memory>
#include <regex.h>
#include <unistd.h>

namespace tepui::config {

namespace {

constexpr size_t kMostFileBytes = size_t{1} << 20;
constexpr std::string_view kSuffix = ".conf";

// Attributes of Mesa's that choose by something we do not know when we read the files.
constexpr std::string_view kForeignConditions[] = {
    "screen",
    "device",
    "kernel_driver",
    "sha1",
    "application_name_match",
    "application_versions",
    "engine_name_match",
    "engine_versions",
};

struct Broken {
    std::string cause;
};

// Wine's programs have a Windows path for their name.
std::string last_part(std::string_view path) {
    return std::string(path.substr(path.find_last_of("/\\") + 1));
}

// What the program was started as, and what its file is called.
std::vector<std::string> program_names() {
    char file[PATH_MAX] = {};
    const ssize_t length = readlink("/proc/self/exe", file, sizeof(file) - 1);
    return {last_part(program_invocation_name), last_part(length > 0 ? file : program_invocation_name)};
}

bool matches(const std::string& pattern, const std::string& name) {
    regex_t compiled;
    if (regcomp(&compiled, pattern.c_str(), REG_EXTENDED | REG_NOSUB | REG_ICASE) != 0)
        throw Broken{"'" + pattern + "' is not a regular expression"};
    const bool found = regexec(&compiled, name.c_str(), 0, nullptr, 0) == 0;
    regfree(&compiled);
    return found;
}

class Reader {
public:
    // Throws Broken.
    std::vector<Option> read(const std::string& text) {
        if (!parser_)
            throw std::bad_alloc();
        XML_SetUserData(parser_.get(), this);
        XML_SetElementHandler(parser_.get(), on_start, on_end);
        if (XML_Parse(parser_.get(), text.data(), static_cast<int>(text.size()), true) == XML_STATUS_OK)
            return std::move(options_);
        if (failure_)
            std::rethrow_exception(failure_);
        line_ = XML_GetCurrentLineNumber(parser_.get());
        throw Broken{XML_ErrorString(XML_GetErrorCode(parser_.get()))};
    }

    unsigned long line() const { return line_; }

private:
    // No exception may pass through expat.
    static void on_start(void* data, const char* element, const char** attributes) {
        auto& reader = *static_cast<Reader*>(data);
        try {
            reader.start(element, attributes);
        } catch (...) {
            reader.failure_ = std::current_exception();
            XML_StopParser(reader.parser_.get(), false);
        }
    }

    static void on_end(void* data, const char*) {
        auto& reader = *static_cast<Reader*>(data);
        reader.matched_depth_ = std::min(reader.matched_depth_, --reader.depth_);
    }

    void start(const char* element, const char** attributes) {
        line_ = XML_GetCurrentLineNumber(parser_.get());
        const bool applies = matched_depth_ == depth_++;
        if (same_word(element, "driconf") != (depth_ == 1))
            throw Broken{"the outermost element, and only that, must be <driconf>"};
        if (same_word(element, "option")) {
            Option option = read_option(attributes);
            if (applies)
                options_.push_back(std::move(option));
        } else if (depth_ == 1 || same_word(element, "device") || same_word(element, "application") ||
                   same_word(element, "engine")) {
            bool holds = applies;
            for (; *attributes; attributes += 2)
                holds &= is_met(attributes[0], std::string(trimmed(attributes[1])));
            matched_depth_ += holds;
        } else {
            throw Broken{strprintf("there is no element <%s>", element)};
        }
    }

    Option read_option(const char** attributes) const {
        std::optional<std::string> name, value;
        for (; *attributes; attributes += 2) {
            if (same_word(attributes[0], "name"))
                name = trimmed(attributes[1]);
            else if (same_word(attributes[0], "value"))
                value = trimmed(attributes[1]);
        }
        if (!name || !value)
            throw Broken{"<option> needs a name and a value"};
        return {*name, *value, line_};
    }

    bool is_met(const char* attribute, const std::string& value) const {
        if (same_word(attribute, "name"))
            return true;
        if (same_word(attribute, "driver"))
            return same_word(value, "tepui");
        if (same_word(attribute, "executable"))
            return std::ranges::any_of(names_,
                                       [&](const std::string& name) { return same_word(value, name); });
        if (same_word(attribute, "executable_regexp"))
            return std::ranges::any_of(names_, [&](const std::string& name) { return matches(value, name); });
        if (std::ranges::none_of(kForeignConditions, [&](auto known) { return same_word(known, attribute); }))
            throw Broken{strprintf("there is no attribute '%s'", attribute)};
        return false;
    }

    const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser_{XML_ParserCreate(nullptr),
                                                                               XML_ParserFree};
    const std::vector<std::string> names_ = program_names();
    std::vector<Option> options_;
    std::exception_ptr failure_;
    unsigned long line_ = 0;
    unsigned depth_ = 0;
    unsigned matched_depth_ = 0; // how many of the open elements apply to this program
};

// Returns false if it is no folder.
bool add_folder(const std::string& path, std::vector<std::string>& files) {
    const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
    if (!folder)
        return false;
    const auto first = std::ssize(files);
    while (const dirent* entry = readdir(folder.get())) {
        const std::string_view name = entry->d_name;
        if (name[0] != '.' && name.size() > kSuffix.size() &&
            same_word(name.substr(name.size() - kSuffix.size()), kSuffix))
            files.push_back(path + "/" + entry->d_name);
    }
    std::sort(files.begin() + first, files.end());
    return true;
}

} // namespace

std::vector<std::string> list_files() {
    std::vector<std::string> files;
    if (const char* named = secure_getenv("TEPUI_CONFIG")) {
        for (const std::string_view path : split(named, ":")) {
            if (!add_folder(std::string(path), files))
                files.emplace_back(path);
        }
        return files;
    }
    add_folder("/etc/tepui", files);
    if (const char* folder = secure_getenv("XDG_CONFIG_HOME"); folder && *folder)
        add_folder(std::string(folder) + "/tepui", files);
    else if (const char* home = secure_getenv("HOME"))
        add_folder(std::string(home) + "/.config/tepui", files);
    return files;
}

std::vector<Option> read_options(const std::string& path) {
    const std::optional<std::string> text = read_text_file(path, kMostFileBytes);
    if (!text) {
        log_message("%s: skipping the file: %s", path.c_str(),
                    errno == EFBIG ? "it is larger than the limit of 1 MiB" : std::strerror(errno));
        return {};
    }
    Reader reader;
    try {
        return reader.read(*text);
    } catch (const Broken& broken) {
        log_message("%s:%lu: skipping the file: %s", path.c_str(), reader.line(), broken.cause.c_str());
        return {};
    }
}

} // namespace tepui::config

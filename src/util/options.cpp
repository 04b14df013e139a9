#include "util/options.h"

#include "util/log.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <sched.h>
#include <strings.h>

namespace tepui {

namespace {

constexpr unsigned kMostThreads = 256;

struct Switch {
    std::string_view name;
    const char* meaning;
};

constexpr Switch kSwitches[] = {
#define X(enumerator, name, meaning) {name, meaning},
    TEPUI_DEBUG_SWITCHES(X)
#undef X
};

std::string_view environment(const char* name) {
    const char* value = secure_getenv(name);
    return value ? value : "";
}

uint32_t read_debug_switches() {
    std::string complaints;
    const uint32_t switches = parse_debug_switches(environment("TEPUI_DEBUG"), complaints);
    if (!complaints.empty())
        log_message("%sTEPUI_DEBUG=help lists the switches", complaints.c_str());
    if (switches & 1u << static_cast<unsigned>(Debug::Help)) {
        log_message("TEPUI_DEBUG is a comma-separated list of:");
        for (const Switch& entry : kSwitches)
            log_message("  %-12s %s", entry.name.data(), entry.meaning);
    }
    return switches;
}

unsigned read_thread_count() {
    const std::string_view text = environment("TEPUI_THREADS");
    if (!text.empty()) {
        unsigned count = 0;
        const char* end = text.data() + text.size();
        if (std::from_chars(text.data(), end, count).ptr == end && count >= 1 && count <= kMostThreads)
            return count;
        log_message("ignoring TEPUI_THREADS=%s: it is not a number from 1 to %u", text.data(), kMostThreads);
    }
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
        return 1;
    return std::clamp<unsigned>(CPU_COUNT(&allowed), 1, kMostThreads);
}

} // namespace

uint32_t parse_debug_switches(std::string_view list, std::string& complaints) {
    uint32_t switches = 0;
    while (!list.empty()) {
        const std::string_view word = list.substr(0, list.find_first_of(", \t\r\n"));
        list.remove_prefix(std::min(list.size(), word.size() + 1));
        const Switch* found = std::ranges::find_if(kSwitches, [&](const Switch& entry) {
            return entry.name.size() == word.size() &&
                   strncasecmp(entry.name.data(), word.data(), word.size()) == 0;
        });
        if (found != std::end(kSwitches))
            switches |= 1u << (found - kSwitches);
        else if (!word.empty())
            complaints += "unknown switch '" + std::string(word) + "'\n";
    }
    return switches;
}

bool debug(Debug which) {
    static const uint32_t switches = read_debug_switches();
    return switches & 1u << static_cast<unsigned>(which);
}

unsigned thread_count() {
    static const unsigned count = read_thread_count();
    return count;
}

std::string_view requested_device() {
    return environment("TEPUI_DEVICE");
}

} // namespace tepui

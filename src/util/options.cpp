#include "util/options.h"

#include "util/control_group.h"
#include "util/log.h"
#include "util/settings.h"
#include "util/text.h"

#include <algorithm>
#include <sched.h>
#include <unistd.h>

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

uint32_t read_debug_switches() {
    std::string complaints;
    const uint32_t switches = parse_debug_switches(setting(Text::DebugSwitches), complaints);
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
    if (const std::optional<unsigned> chosen = setting(Number::Threads))
        return std::max(*chosen, 1u);
    // Room for the largest machines, which one set is too small for.
    cpu_set_t allowed[8];
    if (sched_getaffinity(0, sizeof(allowed), allowed) != 0)
        return 1;
    const uint64_t cpus = CPU_COUNT_S(sizeof(allowed), allowed);
    return std::min<uint64_t>({cpus, ControlGroups::of_this_process().cpus(), kMostThreads});
}

} // namespace

uint32_t parse_debug_switches(std::string_view list, std::string& complaints) {
    uint32_t switches = 0;
    for (const std::string_view word : split(list, ", \t\r\n")) {
        const Switch* found =
            std::ranges::find_if(kSwitches, [&](const Switch& entry) { return same_word(entry.name, word); });
        if (found != std::end(kSwitches))
            switches |= 1u << (found - kSwitches);
        else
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

uint64_t usable_memory() {
    static const uint64_t bytes =
        std::min(static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE),
                 ControlGroups::of_this_process().memory_bytes());
    return bytes;
}

std::string_view requested_device() {
    return setting(Text::Device);
}

} // namespace tepui

#pragma once

#include <cstdint>
#include <string>

namespace tepui {

// What a process's control groups and their ancestors allow it, in either version of the hierarchy.
struct ControlGroups {
    static constexpr uint64_t kUnlimited = UINT64_MAX;

    static ControlGroups of_this_process();

    // How many CPUs' time, rounded up.
    uint64_t cpus() const;
    uint64_t memory_bytes() const;

    std::string membership; // as /proc/PID/cgroup has it
    std::string mount;
};

} // namespace tepui

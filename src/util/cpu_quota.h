#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tepui {

// How many CPUs' time a process's control groups and their ancestors allow it, rounded up. `groups` is the
// text of /proc/PID/cgroup, and `mount` the folder of the hierarchies.
std::optional<unsigned> cpu_quota(std::string_view groups, const std::string& mount);

} // namespace tepui

#include "util/control_group.h"

#include "util/text.h"

#include <algorithm>

namespace tepui {

namespace {

constexpr uint64_t kUnlimited = ControlGroups::kUnlimited;

// Reads one group's limit. Where there is none, the files hold "max" or -1, or are missing.
using Reader = uint64_t (*)(const std::string& folder, bool is_version_2);

std::string text_of(const std::string& path) {
    return read_text_file(path).value_or("");
}

uint64_t read_cpus(const std::string& folder, bool is_version_2) {
    std::string text = text_of(folder + (is_version_2 ? "/cpu.max" : "/cpu.cfs_quota_us"));
    if (!is_version_2 && parse_number(text))
        text += " " + text_of(folder + "/cpu.cfs_period_us");
    const std::vector<std::string_view> words = split(text, kBlanks);
    if (words.size() != 2)
        return kUnlimited;
    const uint64_t quota = parse_number(words[0]).value_or(0), period = parse_number(words[1]).value_or(0);
    return quota && period ? (quota - 1) / period + 1 : kUnlimited;
}

uint64_t read_memory(const std::string& folder, bool is_version_2) {
    return parse_number(text_of(folder + (is_version_2 ? "/memory.max" : "/memory.limit_in_bytes")))
        .value_or(kUnlimited);
}

// It starts at the top, where a container may see its own group while /proc gives the host's path for it.
uint64_t least_along(std::string folder, std::string_view path, Reader read, bool is_version_2) {
    uint64_t least = read(folder, is_version_2);
    for (const std::string_view part : split(path, "/"))
        least = std::min(least, read(folder.append("/").append(part), is_version_2));
    return least;
}

// Each line is NUMBER:CONTROLLERS:PATH. Version 2 names no controllers, and has those that version 1 lacks.
uint64_t find_limit(const ControlGroups& groups, const char* controller, Reader read) {
    std::string_view unified_path;
    for (std::string_view line : split(groups.membership, "\n")) {
        line.remove_prefix(line.find(':') + 1);
        const std::vector<std::string_view> controllers = split(line.substr(0, line.find(':')), ",");
        const std::string_view path = line.substr(line.find(':') + 1);
        if (std::ranges::count(controllers, controller))
            return least_along(groups.mount + "/" + controller, path, read, false);
        if (controllers.empty())
            unified_path = path;
    }
    return least_along(groups.mount, unified_path, read, true);
}

} // namespace

ControlGroups ControlGroups::of_this_process() {
    return {text_of("/proc/self/cgroup"), "/sys/fs/cgroup"};
}

uint64_t ControlGroups::cpus() const {
    return find_limit(*this, "cpu", read_cpus);
}

uint64_t ControlGroups::memory_bytes() const {
    return find_limit(*this, "memory", read_memory);
}

} // namespace tepui

#include "util/cpu_quota.h"

#include "util/text.h"

#include <algorithm>
#include <climits>

namespace tepui {

namespace {

constexpr unsigned kUnlimited = UINT_MAX;

// Without a limit, the quota is "max" in version 2 and -1 in version 1.
unsigned quota_of(const std::string& folder, bool is_version_2) {
    std::string text =
        read_text_file(folder + (is_version_2 ? "/cpu.max" : "/cpu.cfs_quota_us")).value_or("");
    if (!is_version_2 && parse_number(text))
        text += read_text_file(folder + "/cpu.cfs_period_us").value_or("");
    const std::vector<std::string_view> words = split(text, kBlanks);
    if (words.size() != 2)
        return kUnlimited;
    const uint64_t quota = parse_number(words[0]).value_or(0), period = parse_number(words[1]).value_or(0);
    return quota && period ? std::min<uint64_t>((quota - 1) / period + 1, kUnlimited) : kUnlimited;
}

// A container may see its own group at the top of the hierarchy, and its path on the host in /proc.
unsigned least_quota(std::string folder, std::string_view path, bool is_version_2) {
    unsigned least = quota_of(folder, is_version_2);
    for (const std::string_view part : split(path, "/"))
        least = std::min(least, quota_of(folder.append("/").append(part), is_version_2));
    return least;
}

} // namespace

std::optional<unsigned> cpu_quota(std::string_view groups, const std::string& mount) {
    unsigned least = kUnlimited;
    // Each line is NUMBER:CONTROLLERS:PATH, and version 2 has no controllers.
    for (std::string_view line : split(groups, "\n")) {
        line.remove_prefix(line.find(':') + 1);
        const std::vector<std::string_view> controllers = split(line.substr(0, line.find(':')), ",");
        const std::string_view path = line.substr(line.find(':') + 1);
        if (controllers.empty())
            least = std::min(least, least_quota(mount, path, true));
        else if (std::ranges::count(controllers, "cpu"))
            least = std::min(least, least_quota(mount + "/cpu", path, false));
    }
    return least == kUnlimited ? std::nullopt : std::optional(least);
}

} // namespace tepui

#pragma once

#include "util/digest.h"

#include <optional>
#include <vector>

// The user's cache of compiled shaders, on the disk. A key must cover all that its entry was made from. The
// build of the core library is added to it.
namespace tepui::shader_cache {

// False if the user has turned it off, has no folder for it, or wants to watch the compiler.
bool is_enabled();

std::optional<std::vector<uint8_t>> find(const Digest& key);
// Returns at once: a thread of its own writes the entry, unless the process ends first.
void store(const Digest& key, std::vector<uint8_t> bytes);

// "64K", "512M" or "2G". A bare number counts gigabytes, as it does in Mesa.
std::optional<uint64_t> parse_size(std::string_view text);

} // namespace tepui::shader_cache

#pragma once

#include "util/digest.h"

#include <optional>
#include <string>
#include <vector>

namespace tepui {

// An entry's file: a checksum, the length, and the bytes as zlib packs them.
std::vector<uint8_t> pack_cache_entry(const Digest& key, std::span<const uint8_t> bytes);
// Empty if the file is damaged, or is that of another key.
std::optional<std::vector<uint8_t>> unpack_cache_entry(const Digest& key, std::span<const uint8_t> file);

// Bytes by their key, a file each. Any number of processes may use one folder at once, with no lock, because
// a file gets its name only when it is whole. Whatever goes wrong on the disk only makes an entry absent.
class CacheFolder {
public:
    static constexpr size_t kLargestEntry = size_t{32} << 20;
    // Each has its share of the size, so that making room reads only a part of the folder.
    static constexpr unsigned kSubfolders = 16;

    // Touches nothing on the disk.
    CacheFolder(std::string path, uint64_t max_bytes);

    // From any thread.
    std::optional<std::vector<uint8_t>> read(const Digest& key) const;
    // From one thread at a time. It drops the entries that have gone unused for longest to make room.
    void write(const Digest& key, std::span<const uint8_t> bytes);

    std::string path_of(const Digest& key) const;

private:
    const std::string path_;
    const uint64_t share_;
    // What may still be written to each subfolder before it is counted again.
    std::array<uint64_t, kSubfolders> credit_{};
};

} // namespace tepui

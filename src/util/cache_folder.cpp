#include "util/cache_folder.h"

#include "util/bits.h"
#include "util/file.h"

#include <algorithm>
#include <cstring>
#include <dirent.h>
#include <fcntl.h>
#include <memory>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>
#include <xxhash.h>
#include <zlib.h>

namespace tepui {

namespace {

// A file takes whole blocks of the disk.
constexpr uint64_t kBlockBytes = 4096;
// Counting leaves one part in this many of a subfolder free, which the process may then fill unchecked.
constexpr uint64_t kSpareParts = 8;
constexpr size_t kNameLength = 2 * sizeof(Digest);
constexpr const char* kDigits = "0123456789abcdef";

struct Header {
    uint64_t checksum; // of the key, and of all that follows
    uint64_t length;
};

uint64_t checksum(const Digest& key, std::span<const uint8_t> file) {
    const std::span checked = file.subspan(sizeof(Header::checksum));
    return XXH3_64bits_withSeed(checked.data(), checked.size(), XXH3_64bits(key.data(), key.size()));
}

// Opening a pipe would wait for its other end.
std::vector<uint8_t> read_file(const std::string& path) {
    const File file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
    struct stat status {};
    if (!file || fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode) ||
        std::cmp_greater(status.st_size, 2 * CacheFolder::kLargestEntry))
        return {};
    std::vector<uint8_t> bytes(status.st_size);
    bytes.resize(std::max<ssize_t>(::read(file.get(), bytes.data(), bytes.size()), 0));
    return bytes;
}

void make_folders(const std::string& path) {
    for (size_t end = 0; end != path.npos;) {
        end = path.find('/', end + 1);
        mkdir(path.substr(0, end).c_str(), S_IRWXU);
    }
}

bool write_file(const std::string& path, std::span<const uint8_t> bytes) {
    std::string temporary = path + ".XXXXXX";
    const int fd = mkostemp(temporary.data(), O_CLOEXEC);
    if (fd < 0)
        return false;
    const bool is_whole = std::cmp_equal(::write(fd, bytes.data(), bytes.size()), bytes.size());
    if (close(fd) == 0 && is_whole && rename(temporary.c_str(), path.c_str()) == 0)
        return true;
    unlink(temporary.c_str());
    return false;
}

struct Entry {
    std::pair<time_t, long> last_use;
    uint64_t bytes;
    std::string name;
};

// Files that a process left half written are among them. Nobody else's are.
std::vector<Entry> list_entries(DIR* folder) {
    std::vector<Entry> entries;
    while (const dirent* file = readdir(folder)) {
        struct stat status {};
        if (std::strspn(file->d_name, kDigits) != kNameLength ||
            fstatat(dirfd(folder), file->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        const std::pair read{status.st_atim.tv_sec, status.st_atim.tv_nsec};
        const std::pair written{status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
        entries.push_back(
            {std::max(read, written), align_up<uint64_t>(status.st_size, kBlockBytes), file->d_name});
    }
    return entries;
}

void trim(const std::string& subfolder, uint64_t max_bytes) {
    const auto close_folder = [](DIR* opened) { closedir(opened); };
    const std::unique_ptr<DIR, decltype(close_folder)> folder(opendir(subfolder.c_str()), close_folder);
    if (!folder)
        return;
    std::vector<Entry> entries = list_entries(folder.get());
    std::ranges::sort(entries, std::greater(), &Entry::last_use);
    uint64_t bytes = 0;
    for (const Entry& entry : entries) {
        bytes += entry.bytes;
        if (bytes > max_bytes)
            unlinkat(dirfd(folder.get()), entry.name.c_str(), 0);
    }
}

} // namespace

std::vector<uint8_t> pack_cache_entry(const Digest& key, std::span<const uint8_t> bytes) {
    uLongf packed = compressBound(bytes.size());
    std::vector<uint8_t> file(sizeof(Header) + packed);
    if (compress2(&file[sizeof(Header)], &packed, bytes.data(), bytes.size(), Z_BEST_SPEED) != Z_OK)
        throw std::bad_alloc();
    file.resize(sizeof(Header) + packed);
    Header header{0, bytes.size()};
    std::memcpy(file.data(), &header, sizeof(header));
    header.checksum = checksum(key, file);
    std::memcpy(file.data(), &header, sizeof(header));
    return file;
}

std::optional<std::vector<uint8_t>> unpack_cache_entry(const Digest& key, std::span<const uint8_t> file) {
    Header header{};
    if (file.size() < sizeof(header))
        return {};
    std::memcpy(&header, file.data(), sizeof(header));
    if (header.checksum != checksum(key, file) || header.length > CacheFolder::kLargestEntry)
        return {};
    std::vector<uint8_t> bytes(header.length);
    uLongf length = bytes.size();
    const std::span packed = file.subspan(sizeof(header));
    if (uncompress(bytes.data(), &length, packed.data(), packed.size()) != Z_OK || length != bytes.size())
        return {};
    return bytes;
}

CacheFolder::CacheFolder(std::string path, uint64_t max_bytes)
    : path_(std::move(path)), share_(max_bytes / kSubfolders) {}

std::string CacheFolder::path_of(const Digest& key) const {
    std::string path = path_ + '/' + kDigits[key[0] % kSubfolders] + '/';
    for (const uint8_t byte : key)
        path += {kDigits[byte >> 4], kDigits[byte & 0xf]};
    return path;
}

std::optional<std::vector<uint8_t>> CacheFolder::read(const Digest& key) const {
    return unpack_cache_entry(key, read_file(path_of(key)));
}

void CacheFolder::write(const Digest& key, std::span<const uint8_t> bytes) {
    if (bytes.size() > kLargestEntry)
        return;
    const std::vector<uint8_t> file = pack_cache_entry(key, bytes);
    const uint64_t taken = align_up<uint64_t>(file.size(), kBlockBytes);
    if (taken > share_ - share_ / kSpareParts)
        return;

    const std::string path = path_of(key);
    const std::string subfolder = path.substr(0, path.rfind('/'));
    if (access(subfolder.c_str(), F_OK) != 0)
        make_folders(subfolder);
    if (!write_file(path, file))
        return;
    uint64_t& credit = credit_[key[0] % kSubfolders];
    if (taken <= credit) {
        credit -= taken;
    } else {
        credit = share_ / kSpareParts;
        trim(subfolder, share_ - credit);
    }
}

} // namespace tepui

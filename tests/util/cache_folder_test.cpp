#include "util/cache_folder.h"
#include "util/shader_cache.h"

#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <gtest/gtest.h>
#include <random>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

namespace tepui {
namespace {

namespace fs = std::filesystem;
using Bytes = std::vector<uint8_t>;

constexpr uint64_t kMiB = 1 << 20;

Digest key_of(unsigned number) {
    return Digester().add(number).digest();
}

// They do not compress.
Bytes bytes_of(unsigned number, size_t size = 3000) {
    Bytes bytes(size);
    std::generate(bytes.begin(), bytes.end(), std::mt19937(number));
    return bytes;
}

class CacheFolderTest : public testing::Test {
protected:
    void SetUp() override { ASSERT_TRUE(mkdtemp(root_.data())); }
    void TearDown() override { fs::remove_all(root_); }

    size_t count_files() const {
        return std::count_if(fs::recursive_directory_iterator(root_), {},
                             [](const auto& each) { return each.is_regular_file(); });
    }

    std::string root_ = testing::TempDir() + "tepui-cache-XXXXXX";
};

TEST_F(CacheFolderTest, GivesBackWhatItWasGiven) {
    CacheFolder cache(root_ + "/not/made/yet", kMiB);
    EXPECT_FALSE(cache.read(key_of(0)));
    const Bytes entries[] = {{}, bytes_of(1), Bytes(kMiB, 7)};
    for (const Bytes& bytes : entries) {
        cache.write(key_of(bytes.size()), bytes);
        EXPECT_EQ(cache.read(key_of(bytes.size())), bytes);
    }
}

TEST_F(CacheFolderTest, AnyDamageMakesAnEntryAbsent) {
    const Bytes file = pack_cache_entry(key_of(0), bytes_of(0, 100));
    ASSERT_TRUE(unpack_cache_entry(key_of(0), file));
    EXPECT_FALSE(unpack_cache_entry(key_of(1), file));
    for (size_t index = 0; index < file.size(); ++index) {
        Bytes damaged = file;
        damaged[index] ^= 1 << index % 8;
        EXPECT_FALSE(unpack_cache_entry(key_of(0), damaged)) << index;
        EXPECT_FALSE(unpack_cache_entry(key_of(0), std::span(file).first(index))) << index;
    }
}

TEST_F(CacheFolderTest, APipeInPlaceOfAnEntryIsReplaced) {
    CacheFolder cache(root_, kMiB);
    const std::string path = cache.path_of(key_of(0));
    fs::create_directories(fs::path(path).parent_path());
    ASSERT_EQ(mkfifo(path.c_str(), S_IRWXU), 0);
    EXPECT_FALSE(cache.read(key_of(0)));
    cache.write(key_of(0), bytes_of(0));
    EXPECT_EQ(cache.read(key_of(0)), bytes_of(0));
}

TEST_F(CacheFolderTest, StaysWithinItsSizeAndKeepsWhatWasUsedLast) {
    constexpr size_t kBlocks = kMiB / 4096;
    CacheFolder cache(root_, kMiB);
    cache.write(key_of(0), bytes_of(0));
    cache.write(key_of(1), bytes_of(1));
    const timespec used[] = {{time(nullptr) + 1000, 0}, {1, 0}};
    const timespec unused[] = {{1, 0}, {1, 0}};
    utimensat(AT_FDCWD, cache.path_of(key_of(0)).c_str(), used, 0);
    utimensat(AT_FDCWD, cache.path_of(key_of(1)).c_str(), unused, 0);
    const fs::path foreign = fs::path(cache.path_of(key_of(1))).replace_filename("notes");
    std::ofstream(foreign) << "mine";
    utimensat(AT_FDCWD, foreign.c_str(), unused, 0);

    for (unsigned number = 2; number < 3 * kBlocks; ++number)
        cache.write(key_of(number), bytes_of(number));
    cache.write(key_of(~0u), bytes_of(0, kMiB));
    EXPECT_LE(count_files() - 1, kBlocks);
    EXPECT_GE(count_files(), kBlocks * 3 / 4);
    EXPECT_TRUE(cache.read(key_of(0)));
    EXPECT_FALSE(cache.read(key_of(1)));
    EXPECT_TRUE(fs::exists(foreign));
}

TEST_F(CacheFolderTest, ProcessesNeverSeePartOfAnEntry) {
    constexpr unsigned kProcesses = 6;
    for (unsigned process = 0; process < kProcesses; ++process) {
        if (fork() != 0)
            continue;
        CacheFolder cache(root_, kMiB);
        for (unsigned turn = 0; turn < 60; ++turn) {
            const unsigned number = turn % 3;
            cache.write(key_of(number), bytes_of(number));
            if (cache.read(key_of(number)) != bytes_of(number))
                _exit(EXIT_FAILURE);
        }
        _exit(EXIT_SUCCESS);
    }
    for (int status = 0; wait(&status) > 0;)
        EXPECT_EQ(status, 0);
    EXPECT_EQ(count_files(), 3u);
}

TEST_F(CacheFolderTest, ADiskThatRefusesDoesNoHarm) {
    std::ofstream(root_ + "/file") << "not a folder";
    for (const std::string& path : {root_ + "/file/cache", std::string("/proc/self/cache")}) {
        CacheFolder cache(path, kMiB);
        cache.write(key_of(0), bytes_of(0));
        EXPECT_FALSE(cache.read(key_of(0)));
    }

    CacheFolder cache(root_, kMiB);
    cache.write(key_of(0), bytes_of(0, 10));
    const auto write_to_full_disk = [&] {
        const rlimit limit{100, 100};
        setrlimit(RLIMIT_FSIZE, &limit);
        signal(SIGXFSZ, SIG_IGN);
        cache.write(key_of(0), bytes_of(0));
        _exit(EXIT_SUCCESS);
    };
    if (fork() == 0)
        write_to_full_disk();
    int status = -1;
    wait(&status);
    EXPECT_EQ(status, 0);
    EXPECT_EQ(cache.read(key_of(0)), bytes_of(0, 10));
    EXPECT_EQ(count_files(), 2u);
}

TEST(BuildId, IsThatOfTheLibrary) {
    EXPECT_EQ(build_id([] {}), build_id([] { tzset(); }));
    EXPECT_NE(build_id([] {}), build_id(tzset));
}

TEST(ShaderCacheSize, HasMesasUnits) {
    const std::pair<const char*, std::optional<uint64_t>> cases[] = {
        {"64K", 64 << 10}, {" 5m ", 5 * kMiB}, {"2G", 2048 * kMiB}, {"1", 1024 * kMiB}, {"0", 0},
        {"", {}},          {"M", {}},          {"-1", {}},          {"1T", {}},         {"99999999999G", {}}};
    for (const auto& [text, size] : cases)
        EXPECT_EQ(shader_cache::parse_size(text), size) << text;
}

} // namespace
} // namespace tepui

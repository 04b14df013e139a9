#include "drivers/cpu/code_memory.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <sys/wait.h>
#include <unistd.h>

namespace tepui::cpu {
namespace {

#ifdef __x86_64__
constexpr uint8_t kReturnNextWord[] = {0x8b, 0x05, 1, 0, 0, 0, 0xc3}; // mov eax, [rip + 1]; ret
#else
constexpr uint8_t kReturnNextWord[] = {0x40, 0, 0, 0x18, 0xc0, 0x03, 0x5f, 0xd6}; // ldr w0, 8; ret
#endif

std::unique_ptr<CodeMemory> returning(int32_t value, size_t size = 0) {
    std::vector<uint8_t> bytes(std::max(size, sizeof(kReturnNextWord) + sizeof(value)));
    std::memcpy(bytes.data(), kReturnNextWord, sizeof(kReturnNextWord));
    std::memcpy(&bytes[sizeof(kReturnNextWord)], &value, sizeof(value));
    return std::make_unique<CodeMemory>(bytes);
}

int32_t call(const CodeMemory& code) {
    return reinterpret_cast<int32_t (*)()>(const_cast<uint8_t*>(code.address()))();
}

// The permissions of each mapping of generated code.
std::vector<std::string> code_mappings() {
    std::ifstream maps("/proc/self/maps");
    std::vector<std::string> found;
    for (std::string line; std::getline(maps, line);)
        if (line.find("tepui-code") != std::string::npos)
            found.push_back(line.substr(line.find(' ') + 1, 3));
    return found;
}

TEST(CodeMemory, IsNeverWritableAndExecutableAtOnce) {
    const auto code = returning(7);
    EXPECT_EQ(call(*code), 7);
    ASSERT_FALSE(code_mappings().empty());
    for (const std::string& permissions : code_mappings())
        EXPECT_TRUE(permissions == "r-x" || permissions == "rw-") << permissions;
}

TEST(CodeMemory, IsReusedAndReleased) {
    std::array<std::unique_ptr<CodeMemory>, 61> live;
    for (int32_t round = 0; round < 3000; ++round) {
        std::unique_ptr<CodeMemory>& code = live[round * round % live.size()];
        ASSERT_TRUE(!code || call(*code) % live.size() == round * round % live.size());
        code = returning(round * round, round == 1000 ? 3 << 20 : 6 + round * 97 % 40000);
    }
    EXPECT_LE(code_mappings().size(), 10u);
    live = {};
    EXPECT_LE(code_mappings().size(), 2u);
}

// Each process frees what the other still runs, and makes code of its own.
TEST(CodeMemory, NeitherSideOfAForkChangesTheOthersCode) {
    std::unique_ptr<CodeMemory> inherited[] = {returning(0), returning(1)};
    int to_child[2];
    int to_parent[2];
    ASSERT_EQ(pipe(to_child) | pipe(to_parent), 0);
    const pid_t child = fork();
    const bool in_child = child == 0;

    inherited[!in_child] = nullptr;
    const auto own = returning(10 + in_child);
    const auto more = returning(20 + in_child);
    char ready = 0;
    const bool met = write((in_child ? to_parent : to_child)[1], &ready, 1) == 1 &&
                     read((in_child ? to_child : to_parent)[0], &ready, 1) == 1;
    const bool intact = met && call(*inherited[in_child]) == in_child && call(*own) == 10 + in_child &&
                        call(*more) == 20 + in_child;
    if (in_child)
        _exit(!intact);

    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_TRUE(intact);
    EXPECT_EQ(status, 0);
    for (int end : {to_child[0], to_child[1], to_parent[0], to_parent[1]})
        close(end);
}

} // namespace
} // namespace tepui::cpu

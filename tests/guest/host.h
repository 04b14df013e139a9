#pragma once

#include "guest/api.h"

#include <functional>
#include <gtest/gtest.h>
#include <optional>

#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define TEPUI_SANITIZED
#endif
#endif

// A sanitizer replaces the allocator, starts threads of its own and slows some code more than other.
#ifdef TEPUI_SANITIZED
#define SKIP_UNDER_SANITIZERS() GTEST_SKIP() << "a sanitizer changes what this measures"
#else
#define SKIP_UNDER_SANITIZERS() void()
#endif

namespace tepui::test {

enum class Kind : uint8_t { Gl, Vulkan };

// Tepui is only ever loaded in a child of the test program, so each check has a new host to itself.
class Guest : public testing::TestWithParam<Kind> {
protected:
    void SetUp() override;

    static std::unique_ptr<Api> load() { return GetParam() == Kind::Gl ? load_gl() : load_vulkan(); }
    static void precompile(const Shaders& shaders);
};

// Runs the function in a forked child, which then calls exit(). A failure, a crash or a hang there fails the
// test. The result is what the child wrote to standard error.
std::string in_child(const std::function<void()>& function);
// In a child: leaves it, and skips the test.
[[noreturn]] void skip(const char* reason);

// How often to repeat what rarely fails: TEPUI_TEST_RUNS, or few enough to be quick.
unsigned runs();

constexpr uint32_t kSmall = 16;
// It has many tiles, so that every worker gets some.
constexpr uint32_t kLarge = 256;

// Covers the target. Each fragment counts up to the first parameter, and each vertex is divided by the
// second.
const Shaders& counting_shaders();
// Submits that drawing.
void start_counting(Context& context, float count, float divisor = 1);
// Draws it, and checks every pixel.
bool counts_to(Context& context, float count);
// With those shaders in use.
std::unique_ptr<Context> open_counting(Api& api, uint32_t size = kSmall);

size_t count_entries(const char* folder);
inline size_t count_threads() {
    return count_entries("/proc/self/task");
}
// The number in a line of /proc/self/status.
uint64_t status_kib(const std::string& field);

} // namespace tepui::test

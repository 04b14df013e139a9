#include "guest/host.h"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <random>
#include <sys/wait.h>

namespace tepui::test {
namespace {

constexpr int kSkipped = 77;
constexpr unsigned kQuickRuns = 20;
// Longer than any child takes on a busy machine, for each of the quick runs.
constexpr unsigned kHangSeconds = 60;

std::string read_all(int file) {
    std::string text;
    std::array<char, BUFSIZ> buffer;
    for (ssize_t size; (size = read(file, buffer.data(), buffer.size())) > 0;)
        text.append(buffer.data(), size);
    close(file);
    return text;
}

void report_end(int status, const std::string& errors) {
    if (WIFEXITED(status) && WEXITSTATUS(status) == kSkipped)
        GTEST_SKIP() << errors;
    EXPECT_EQ(status, 0) << (WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "the child failed") << "\n"
                         << errors;
}

} // namespace

INSTANTIATE_TEST_SUITE_P(, Guest, testing::Values(Kind::Gl, Kind::Vulkan),
                         [](const auto& each) { return each.param == Kind::Gl ? "Gl" : "Vulkan"; });

void Guest::SetUp() {
    precompile(counting_shaders());
}

void Guest::precompile(const Shaders& shaders) {
    if (GetParam() == Kind::Vulkan)
        precompile_for_vulkan(shaders);
}

void give_up(const char* what) {
    std::fprintf(stderr, "failed: %s\n", what);
    _exit(EXIT_FAILURE);
}

void skip(const char* reason) {
    std::fprintf(stderr, "%s\n", reason);
    _exit(kSkipped);
}

std::string in_child(const std::function<void()>& function) {
    std::array<int, 2> errors{};
    REQUIRE(pipe(errors.data()) == 0);
    std::fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        dup2(errors[1], STDERR_FILENO);
        alarm(kHangSeconds * std::max(runs() / kQuickRuns, 1u));
        function();
        std::exit(testing::Test::HasFailure());
    }
    close(errors[1]);
    std::string text = read_all(errors[0]);
    int status = -1;
    waitpid(child, &status, 0);
    report_end(status, text);
    return text;
}

unsigned runs() {
    const char* chosen = std::getenv("TEPUI_TEST_RUNS");
    return chosen ? std::stoul(chosen) : kQuickRuns;
}

std::vector<uint32_t> texture_contents() {
    std::vector<uint32_t> texels(size_t{kTextureSize} * kTextureSize);
    std::ranges::generate(texels, std::mt19937(1));
    return texels;
}

// The hash keeps the loop from being replaced by its count.
const Shaders& counting_shaders() {
    static const Shaders& shaders = *new Shaders{R"(
        void main() {
            vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4 - 1;
            gl_Position = vec4(corner, 0, 1) / parameters.y;
        })",
                                                 R"(
        layout(location = 0) out vec4 color;
        void main() {
            float sum = 0;
            uint hash = uint(gl_FragCoord.x);
            for (int i = 0; i < int(parameters.x); ++i) {
                hash = hash * 5 + 1;
                sum += 1;
            }
            color = vec4(sum, hash & 0xffff, 0, 1);
        })"};
    return shaders;
}

void start_counting(Context& context, float count, float divisor) {
    context.draw({.parameters = {count, divisor}});
}

bool counts_to(Context& context, float count) {
    start_counting(context, count);
    const std::vector<Vec4> pixels = context.read();
    uint16_t hash = 0;
    for (int step = 0; step < static_cast<int>(count); ++step)
        hash = hash * 5 + 1;
    return pixels[0][1] == static_cast<float>(hash) &&
           std::ranges::all_of(pixels, [&](const Vec4& pixel) { return pixel[0] == count; });
}

std::unique_ptr<Context> open_counting(Api& api, uint32_t size) {
    std::unique_ptr<Context> context = api.open(size);
    if (std::string log; !context->use(counting_shaders(), log))
        give_up(log.c_str());
    return context;
}

size_t count_entries(const char* folder) {
    return std::distance(std::filesystem::directory_iterator(folder), {});
}

uint64_t status_kib(const std::string& field) {
    std::ifstream status("/proc/self/status");
    for (std::string line; std::getline(status, line);) {
        if (line.starts_with(field + ":"))
            return std::stoull(line.substr(field.size() + 1));
    }
    give_up(field.c_str());
}

} // namespace tepui::test

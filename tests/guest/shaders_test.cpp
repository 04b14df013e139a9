// Shaders give the same bits everywhere, take time in proportion to their size, and are refused past the
// limits.

#include "guest/host.h"

#include <algorithm>
#include <cmath>
#include <ctime>

namespace tepui::test {
namespace {

// Overlapping triangles, some of them clipped, whose sums depend on their order. There are enough for several
// chunks. Both stages use the functions that hardware only approximates.
const Shaders& scene() {
    static const Shaders& shaders = *new Shaders{R"(
        layout(location = 0) out vec3 place;
        vec3 scatter(int seed) { return fract(sin(vec3(seed) * vec3(12.9, 78.2, 37.7)) * 437.5) * 2 - 1; }
        void main() {
            int triangle = gl_VertexID / 3;
            place = scatter(triangle) + scatter(gl_VertexID + 9000) * (triangle % 200 == 0 ? 2.0 : 0.06);
            gl_Position = vec4(place.xy, abs(place.z), 1) * (1 + inversesqrt(dot(place, place) + 0.1));
        })",
                                                 R"(
        layout(location = 0) in vec3 place;
        layout(location = 0) out vec4 color;
        void main() {
            color = texture(image, place.xy * 3) + vec4(dFdx(place.z), dFdy(place.z), 0, 0);
            for (int i = 0; i < int(place.x * 3); ++i)
                color += textureLod(image, color.xy, 0) / (2 + color.w);
            if (place.y > 0.3)
                color.xyz *= normalize(place) * exp(place.z) + log(place.y) * atan(place.x, place.y);
            if (fract(place.z * 40) < 0.1)
                discard;
            color.w += pow(abs(place.x), 2.3) + sqrt(abs(cos(place.z * 50))) + 1 / (place.x + 4);
        })"};
    return shaders;
}

std::string describe(const std::vector<Vec4>& pixels) {
    const std::string_view bytes(reinterpret_cast<const char*>(pixels.data()), pixels.size() * sizeof(Vec4));
    EXPECT_GT(std::count_if(pixels.begin(), pixels.end(), [](const Vec4& pixel) { return pixel[3] > 0; }),
              std::ssize(pixels) / 2);
    return std::to_string(std::hash<std::string_view>()(bytes));
}

// The interpreter computes with C++'s arithmetic, which is the same on every maker's CPU.
TEST_P(Guest, PicturesAreTheSameAtAnyThreadCountAndWidth) {
    precompile(scene());
    const auto picture = [](const char* threads, const char* width) {
        return in_child([&] {
            setenv("TEPUI_THREADS", threads, true);
            setenv("TEPUI_DEBUG", width, true);
            const auto api = load();
            const auto context = api->open(kLarge / 2 + 9);
            std::string log;
            ASSERT_TRUE(context->use(scene(), log)) << log;
            context->draw({.vertices = 6000});
            std::fputs(describe(context->read()).c_str(), stderr);
        });
    };
    const std::string expected = picture("1", "avx2");
    for (const char* threads : {"0", "2", "7"})
        EXPECT_EQ(picture(threads, "avx2"), expected) << threads;
    for (const char* width : {"avx512", "interpret16"})
        EXPECT_EQ(picture("3", width), expected) << width;
}

// Joins copies of the text, in which each '?' is the copy's number and each '$' the next one's.
std::string repeat(std::string_view text, unsigned count) {
    std::string result;
    for (unsigned number = 0; number < count; ++number) {
        for (const char letter : text)
            result += letter == '?'   ? std::to_string(number)
                      : letter == '$' ? std::to_string(number + 1)
                                      : std::string(1, letter);
    }
    return result;
}

Shaders with_fragment(const std::string& globals, const std::string& body) {
    return {counting_shaders().vertex, "layout(location = 0) out vec4 color;\n" + globals +
                                           "\nvoid main() { vec4 v = gl_FragCoord;\n" + body +
                                           "\ncolor = v; }"};
}

struct Growth {
    const char* name;
    unsigned usual; // copies in a shader of a usual size
    const char* globals;
    const char* first;
    const char* second = "";
};

constexpr Growth kGrowths[] = {
    {"arithmetic", 100, "", "v = v.yzwx * parameters + fract(v * ?.5);\n"},
    {"branches", 40, "", "if (v.x > ?.5) { v = sin(v.yzwx); } else { v.y += parameters.z * ?.0; }\n"},
    {"loops", 12, "",
     "for (int i = 0; i < int(parameters.x); ++i) { v = v.yzwx * ?.5 + i; if (v.x > 9) break; }\n"},
    {"unrolled loops", 10, "", "for (int i = 0; i < 4; ++i) v[i] += v.x * ?.5;\n"},
    {"calls", 25, "vec4 f?(vec4 v) { if (v.x > ?.5) return v.wzyx; return v * parameters; }\n",
     "v = f?(v);\n"},
    {"textures", 10, "", "v += texture(image, v.xy * ?.5);\n"},
    {"live values", 40, "", "v = fract(v.yzwx * ?.5); vec4 kept? = v;\n", "v = v * v + kept?;\n"},
    {"discards", 30, "", "v = v.yzwx * ?.5 + parameters; if (v.x < -?.5) discard;\n"},
};

double cpu_seconds() {
    return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

// The least of a few tries, from source to the end of the first drawing.
double time_to_draw(Api& api, const Shaders& shaders) {
    double least = HUGE_VAL;
    for (int tries = 0; tries < 2; ++tries) {
        const auto context = api.open(1);
        const double start = cpu_seconds();
        std::string log;
        EXPECT_TRUE(context->use(shaders, log)) << log;
        start_counting(*context, 1);
        context->read();
        least = std::min(least, cpu_seconds() - start);
    }
    return least;
}

TEST_P(Guest, CompileTimeGrowsAboutLinearly) {
    SKIP_UNDER_SANITIZERS();
    // Ten times the size would be 100 if it were quadratic. Larger shaders also miss the CPU's caches.
    static constexpr double kMostRatio = 20;
    in_child([] {
        setenv("TEPUI_SHADER_CACHE_DISABLE", "true", true);
        setenv("TEPUI_THREADS", "0", true);
        const auto api = load();
        for (const Growth& growth : kGrowths) {
            const auto time_for = [&](unsigned count) {
                const Shaders shaders =
                    with_fragment(repeat(growth.globals, count),
                                  repeat(growth.first, count) + repeat(growth.second, count));
                precompile(shaders);
                return time_to_draw(*api, shaders);
            };
            const double usual = time_for(growth.usual), large = time_for(10 * growth.usual);
            std::printf("%-16s %7.1f ms, ten times the size %7.1f ms\n", growth.name, usual * 1e3,
                        large * 1e3);
            EXPECT_LT(large / usual, kMostRatio) << growth.name;
        }
    });
}

// Slow machines stay well under it, and what grows without a bound does not.
constexpr double kQuickSeconds = 5;

TEST_P(Guest, AShaderPastALimitIsRefusedQuicklyAndTheLimitNamed) {
    SKIP_UNDER_SANITIZERS();
    struct Excess {
        Shaders shaders;
        const char* limit;
        bool is_of_source = false;
    };
    const Excess excesses[] = {
        {with_fragment(std::string(17 << 20, ' '), ""), "limit of 16", true},
        {with_fragment("", "v = " + repeat("(", 100'000) + "v" + repeat(")", 100'000) + ";"), "limit of 256",
         true},
        {with_fragment("#define M0 v++;\n" + repeat("#define M$ M? M?\n", 40), "M40"), "limit of 2097152",
         true},
        {with_fragment("", repeat("if (v.x > ?.5) { v = v.yzwx;", 1100) + repeat("}", 1100)), "limit of "},
        {with_fragment("vec4 f0(vec4 v) { return v * v; }" +
                           repeat("vec4 f$(vec4 v) { return f?(f?(v)); }\n", 40),
                       "v = f40(v);"),
         "the limit of "},
    };
    for (const Excess& excess : excesses) {
        if (excess.is_of_source && GetParam() == Kind::Vulkan)
            continue;
        precompile(excess.shaders);
        const std::string errors = in_child([&] {
            setenv("TEPUI_DEBUG", "errors", true);
            const auto api = load();
            const auto context = open_counting(*api);
            std::string log;
            EXPECT_FALSE(context->use(excess.shaders, log)) << excess.limit;
            EXPECT_LT(cpu_seconds(), kQuickSeconds) << excess.limit;
            EXPECT_TRUE(counts_to(*context, 7));
        });
        EXPECT_NE(errors.find(excess.limit), errors.npos) << errors;
    }
}

// A loop needs no unrolling, so past that limit it stays a loop.
TEST_P(Guest, UnrollingIsBounded) {
    const Shaders shaders = with_fragment("", "v = vec4(0);" + repeat("for (int i? = 0; i? < 4; ++i?)", 10) +
                                                  "v.x += parameters.x;");
    precompile(shaders);
    in_child([&] {
        const auto api = load();
        const auto context = api->open(1);
        std::string log;
        ASSERT_TRUE(context->use(shaders, log)) << log;
        start_counting(*context, 1);
        EXPECT_EQ(context->read()[0][0], 1 << 20);
#ifndef TEPUI_SANITIZED
        EXPECT_LT(cpu_seconds(), kQuickSeconds);
#endif
    });
}

} // namespace
} // namespace tepui::test

#include "cpu/pipeline/canvas.h"
#include "drivers/cpu/routine.h"

#include <gtest/gtest.h>
#include <xxhash.h>

#include <cmath>
#include <random>

namespace tepui::test {
namespace {

constexpr int kWidth = Canvas::kWidth;
constexpr int kHeight = Canvas::kHeight;

float uniform(std::mt19937& random, float low, float high) {
    return std::uniform_real_distribution<float>(low, high)(random);
}

// Corners are in sixteenths of a pixel, so that many edges pass exactly through samples.
struct Triangle {
    std::array<int64_t, 3> x;
    std::array<int64_t, 3> y;
    float z;

    bool covers(int64_t sample_x, int64_t sample_y) const {
        const int64_t area = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0]);
        const int64_t sign = area > 0 ? 1 : -1;
        for (int from = 0; from < 3; ++from) {
            const int64_t per_x = sign * (y[from] - y[(from + 1) % 3]);
            const int64_t per_y = sign * (x[(from + 1) % 3] - x[from]);
            const int64_t value = per_x * (sample_x - x[from]) + per_y * (sample_y - y[from]);
            if (value < 0 || (value == 0 && (per_x < 0 || (per_x == 0 && per_y <= 0))))
                return false;
        }
        return area != 0;
    }
};

// From huge to tiny, in clusters, so that the small ones overlap each other and stay in view.
std::vector<Triangle> random_triangles(std::mt19937& random, int count) {
    std::vector<Triangle> triangles;
    int64_t centre_x = 0;
    int64_t centre_y = 0;
    for (int index = 0; index < count; ++index) {
        if (index % 6 == 0) {
            centre_x = static_cast<int64_t>(random() % kWidth) * 16;
            centre_y = static_cast<int64_t>(random() % kHeight) * 16;
        }
        const int reach = 1024 >> index * 9 / count;
        const auto near = [&](int64_t centre) {
            return centre + (static_cast<int>(random() % (2 * reach)) - reach) * 8;
        };
        triangles.push_back({{near(centre_x), near(centre_x), near(centre_x)},
                             {near(centre_y), near(centre_y), near(centre_y)},
                             static_cast<float>(1 + random() % 62) / 64});
    }
    return triangles;
}

struct Scene {
    const char* name;
    uint32_t samples;
    hal::CompareOp compare;
    hal::Rect scissor;
};

class Coverage : public testing::TestWithParam<Scene> {};

// The number of the triangle that one sample ends up with.
float expected_sample(const std::vector<Triangle>& triangles, hal::CompareOp compare, int64_t x, int64_t y) {
    float color = 0;
    float depth = 1;
    for (size_t index = 0; index < triangles.size(); ++index) {
        const Triangle& triangle = triangles[index];
        if ((compare == hal::CompareOp::Always || triangle.z < depth) && triangle.covers(x, y)) {
            color = static_cast<float>(index + 1);
            depth = triangle.z;
        }
    }
    return color;
}

TEST_P(Coverage, MatchesExactEdgeFunctionsInPrimitiveOrder) {
    const Scene& scene = GetParam();
    std::mt19937 random(scene.samples + scene.scissor.x);
    const std::vector<Triangle> triangles = random_triangles(random, scene.samples == 1 ? 360 : 120);
    std::vector<TestVertex> vertices;
    for (size_t index = 0; index < triangles.size(); ++index) {
        const Triangle& t = triangles[index];
        for (int corner = 0; corner < 3; ++corner)
            vertices.push_back(Canvas::at(t.x[corner] / 16.0f, t.y[corner] / 16.0f, index + 1, t.z));
    }
    Canvas canvas({.samples = scene.samples});
    canvas.encoder->set_scissor(scene.scissor);
    canvas.encoder->set_depth_stencil(
        {.depth_test = true, .depth_write = true, .depth_compare = scene.compare});
    canvas.draw(vertices);
    canvas.finish();

    using Positions = std::vector<std::array<int, 2>>;
    const Positions patterns[] = {{{8, 8}},
                                  {{12, 12}, {4, 4}},
                                  {{6, 2}, {14, 6}, {2, 10}, {10, 14}},
                                  {{9, 5}, {7, 11}, {13, 9}, {5, 3}, {3, 13}, {1, 7}, {11, 15}, {15, 1}}};
    const Positions& samples = patterns[std::countr_zero(scene.samples)];
    for (int y = 0; y < kHeight; ++y) {
        for (int x = 0; x < kWidth; ++x) {
            const bool inside = static_cast<unsigned>(x - scene.scissor.x) < scene.scissor.width &&
                                static_cast<unsigned>(y - scene.scissor.y) < scene.scissor.height;
            float sum = 0;
            for (const auto& [sample_x, sample_y] : samples)
                sum += inside
                           ? expected_sample(triangles, scene.compare, x * 16 + sample_x, y * 16 + sample_y)
                           : 0;
            ASSERT_EQ(canvas.pixel(x, y)[0], sum / scene.samples) << "at " << x << ", " << y;
        }
    }
}

INSTANTIATE_TEST_SUITE_P(Raster, Coverage,
                         testing::Values(Scene{"Painter", 1, hal::CompareOp::Always, {0, 0, kWidth, kHeight}},
                                         Scene{"Depth", 1, hal::CompareOp::Less, {0, 0, kWidth, kHeight}},
                                         Scene{"Scissor", 1, hal::CompareOp::Less, {13, 7, 101, 118}},
                                         Scene{"TwoSamples", 2, hal::CompareOp::Less, {0, 0, 90, 90}},
                                         Scene{"FourSamples", 4, hal::CompareOp::Less, {1, 0, 140, kHeight}},
                                         Scene{"EightSamples", 8, hal::CompareOp::Always, {0, 3, 90, 90}}),
                         [](const auto& scene) { return scene.param.name; });

// A jittered grid over the canvas, whose outer vertices are `reach` pixels outside it.
std::vector<TestVertex> random_mesh(std::mt19937& random, int cells, float reach) {
    std::vector<TestVertex> grid;
    const auto place = [&](int index, int size) {
        if (index == 0 || index == cells)
            return index == 0 ? -reach : size + reach;
        return (index + uniform(random, -0.2f, 0.2f)) * size / cells;
    };
    for (int row = 0; row <= cells; ++row) {
        for (int column = 0; column <= cells; ++column) {
            // Not as arguments, whose order differs between CPUs.
            const float w = uniform(random, 0.1f, 9), y = place(row, kHeight), x = place(column, kWidth);
            grid.push_back(Canvas::at(x, y, 1, 0.5f, w));
        }
    }
    std::vector<TestVertex> vertices;
    for (int cell = 0; cell < cells * cells; ++cell) {
        for (int step : {0, 1, cells + 1, 1, cells + 2, cells + 1})
            vertices.push_back(grid[cell + cell / cells + step]);
    }
    return vertices;
}

TEST(Raster, AMeshCoversEachSampleOnce) {
    std::mt19937 random(2);
    for (uint32_t samples : {1, 4}) {
        for (const auto& [cells, reach] : {std::pair{2, 1e6f}, {2, 15000.0f}, {9, 3.0f}, {70, 0.0f}}) {
            Canvas canvas({.samples = samples});
            canvas.add_colors();
            canvas.draw(random_mesh(random, cells, reach));
            canvas.finish();
            EXPECT_EQ(canvas.count_red(1), kWidth * kHeight) << samples << " samples, " << cells << " cells";
        }
    }
}

TEST(Raster, APassOfSeveralRoundsKeepsItsTiles) {
    std::mt19937 random(3);
    const std::vector<TestVertex> mesh = random_mesh(random, 100, 0);
    Canvas canvas;
    canvas.add_colors();
    canvas.set_vertices(mesh);
    canvas.encoder->draw({.count = static_cast<uint32_t>(mesh.size()), .instance_count = 25});
    canvas.finish();
    EXPECT_EQ(canvas.count_red(25), kWidth * kHeight);
}

// Red is the clip x and green the clip w, so their ratio is the pixel's place, however the floor is clipped.
TEST(Raster, AClippedTriangleInterpolatesWithPerspective) {
    std::vector<TestVertex> floor;
    for (const auto& [x, w] : {std::pair{-40.0f, -3.0f}, {50.0f, -2.0f}, {1.0f, 30.0f}})
        floor.push_back({{x, 0.8f, 0.9f * w - 0.3f, w}, {x, w, 0, 1}});
    Canvas canvas;
    canvas.draw(floor);
    canvas.finish();
    int drawn = 0;
    for (int y = 0; y < kHeight; ++y) {
        for (int x = 0; x < kWidth; ++x) {
            const Vec4& color = canvas.pixel(x, y);
            if (color[3] == 0)
                continue;
            ++drawn;
            ASSERT_NEAR(color[0] / color[1], (x + 0.5f) * 2 / kWidth - 1, 1e-3);
            ASSERT_NEAR(0.8f / color[1], (y + 0.5f) * 2 / kHeight - 1, 1e-3);
        }
    }
    EXPECT_GT(drawn, kWidth * kHeight / 3);
}

TEST(Raster, PositionsThatAreNotFiniteDrawNothing) {
    Canvas canvas;
    for (float bad : {NAN, INFINITY, -INFINITY}) {
        for (hal::Topology topology : {hal::Topology::Lines, hal::Topology::Triangles})
            canvas.draw({Canvas::at(0, 0, 1), Canvas::at(bad, 50, 1), Canvas::at(9, 90, 1)}, topology);
    }
    canvas.finish();
    EXPECT_EQ(canvas.count_red(0), kWidth * kHeight);
}

TEST(Raster, ALoopOfLinesDrawsEachPixelOnce) {
    Canvas canvas;
    canvas.add_colors();
    canvas.draw({Canvas::at(10.5f, 10.5f, 1), Canvas::at(110.5f, 10.5f, 1), Canvas::at(140.5f, 40.5f, 1),
                 Canvas::at(130.5f, 100.5f, 1), Canvas::at(10.5f, 90.5f, 1)},
                hal::Topology::LineLoop);
    canvas.finish();
    EXPECT_EQ(canvas.count_red(1), 100 + 30 + 60 + 120 + 80);
    EXPECT_EQ(canvas.count_red(2), 0);
}

TEST(Raster, ALineBetweenPixelEdgesFillsThePixelsBetween) {
    Canvas canvas;
    canvas.draw(
        {Canvas::at(20, 5.5f, 1), Canvas::at(30, 5.5f, 1), Canvas::at(30, 7.5f, 2), Canvas::at(20, 7.5f, 2)},
        hal::Topology::Lines);
    canvas.finish();
    for (int x = 18; x < 32; ++x) {
        const float inside = x >= 20 && x < 30 ? 1 : 0;
        EXPECT_EQ(canvas.pixel(x, 5)[0], inside) << x;
        EXPECT_EQ(canvas.pixel(x, 7)[0], 2 * inside) << x;
    }
}

TEST(Raster, AWidePointSlidesOffTheViewport) {
    Canvas canvas;
    canvas.encoder->set_viewport({10, 0, kWidth, kHeight});
    canvas.encoder->set_raster({.point_size = 10});
    canvas.draw({Canvas::at(-2, 50, 1)}, hal::Topology::Points);
    canvas.finish();
    EXPECT_EQ(canvas.count_red(1), 3 * 10);
}

TEST(Raster, OneUnitOfBiasSeparatesDepthsInEveryFormat) {
    for (Format format : {Format::D16_UNORM, Format::D24_UNORM_S8_UINT, Format::D32_SFLOAT}) {
        for (float z : {0.25f, 0.5f, 0.999f}) {
            Canvas canvas({.depth = format});
            canvas.encoder->set_depth_stencil({.depth_test = true, .depth_write = true});
            canvas.add_colors();
            for (float units : {1.0f, 0.0f, -1.0f}) {
                canvas.encoder->set_raster(
                    {.depth_bias = hal::PolygonMode::Fill, .depth_bias_constant = units});
                canvas.draw({Canvas::at(0, 0, 1, z), Canvas::at(20, 0, 1, z), Canvas::at(0, 20, 1, z)});
            }
            canvas.finish();
            EXPECT_EQ(canvas.pixel(2, 2)[0], 3) << describe(format).name << " at " << z;
        }
    }
}

// Only the large draw shades its varyings after culling.
TEST(Raster, PositionsFirstGivesTheSamePicture) {
    std::mt19937 random(5);
    std::vector<TestVertex> mesh = random_mesh(random, 30, 0);
    for (TestVertex& vertex : mesh)
        vertex.color[0] = uniform(random, 0.1f, 1);
    Canvas at_once({.sines = 6});
    Canvas singly({.sines = 6});
    const auto count = static_cast<uint32_t>(mesh.size());
    for (const auto& [canvas, per_draw] : {std::pair{&at_once, count}, {&singly, 3u}}) {
        canvas->encoder->set_scissor({40, 30, 50, 60});
        canvas->set_vertices(mesh);
        for (uint32_t first = 0; first < count; first += per_draw)
            canvas->encoder->draw({.first = first, .count = per_draw});
        canvas->finish();
    }
    EXPECT_EQ(at_once.count_red(0), kWidth * kHeight - 50 * 60);
    for (int y = 0; y < kHeight; ++y) {
        for (int x = 0; x < kWidth; ++x)
            ASSERT_EQ(at_once.pixel(x, y), singly.pixel(x, y)) << "at " << x << ", " << y;
    }
}

std::string hash_with(const std::string& variable) {
    const std::string command =
        variable + " /proc/" + std::to_string(getpid()) +
        "/exe --gtest_filter=*PrintsHash --gtest_also_run_disabled_tests | grep ^hash";
    FILE* output = popen(command.c_str(), "r");
    char line[64] = {};
    const bool printed = std::fgets(line, sizeof(line), output);
    pclose(output);
    return printed ? line : "";
}

// Float blending shows any change of order. The tests below run this in new processes.
TEST(Raster, DISABLED_PrintsHash) {
    std::mt19937 random(4);
    Canvas canvas({.samples = 4});
    canvas.add_colors();
    for (int cells : {3, 90, 20, 60}) {
        std::vector<TestVertex> mesh = random_mesh(random, cells, 20);
        for (TestVertex& vertex : mesh)
            vertex.color[0] = uniform(random, 0, 1);
        canvas.draw(mesh);
    }
    canvas.finish();
    ASSERT_EQ(canvas.count_red(0), 0);
    uint64_t hash = 0;
    for (int y = 0; y < kHeight; ++y)
        hash = XXH3_64bits_withSeed(&canvas.pixel(0, y), kWidth * sizeof(Vec4), hash);
    std::printf("hash %lx\n", hash);
}

TEST(Raster, PicturesDoNotDependOnTheThreadCount) {
    const std::string alone = hash_with("TEPUI_THREADS=1");
    ASSERT_NE(alone, "");
    EXPECT_EQ(hash_with("TEPUI_THREADS=2"), alone);
    EXPECT_EQ(hash_with("TEPUI_THREADS=8"), alone);
}

TEST(Raster, PicturesDoNotDependOnTheWidth) {
    const std::string narrow = hash_with("TEPUI_DEBUG=avx2");
    ASSERT_NE(narrow, "");
    EXPECT_EQ(hash_with("TEPUI_DEBUG=avx512"), narrow);
}

TEST(Raster, PicturesDoNotDependOnTheEmitter) {
    if (const std::string missing = cpu::missing_for(cpu::Engine::Llvm, cpu::vector_lanes());
        !missing.empty())
        GTEST_SKIP() << missing;
    const std::string usual = hash_with("TEPUI_DEBUG=");
    ASSERT_NE(usual, "");
    EXPECT_EQ(hash_with("TEPUI_DEBUG=llvm"), usual);
}

} // namespace
} // namespace tepui::test

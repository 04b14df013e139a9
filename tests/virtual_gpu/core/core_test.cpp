#include "virtual_gpu/core/assembly.h"
#include "virtual_gpu/core/rasterizer.h"
#include "virtual_gpu/core/texture.h"

#include <gtest/gtest.h>

namespace tepui::virtual_gpu {
namespace {

constexpr int kSize = 8;
using Counts = std::array<int, kSize * kSize>;

void count_coverage(Counts& counts, std::initializer_list<WindowVertex> vertices) {
    rasterize({.bounds = {0, 0, kSize, kSize}}, vertices, [&](const Quad& quad) {
        for (int pixel = 0; pixel < 4; ++pixel)
            counts[(quad.y + pixel / 2) * kSize + quad.x + pixel % 2] += quad.fragments[pixel].coverage;
    });
}

TEST(Rasterizer, CoversEachPixelOfAStripOnce) {
    const WindowVertex corners[] = {{0.5, 0.5}, {8.5, 0.5}, {0.5, 8.5}, {8.5, 8.5}};
    Counts counts{};
    for (const Corners& triangle : assemble(hal::Topology::TriangleStrip, 4))
        count_coverage(counts, {corners[triangle.at[0]], corners[triangle.at[1]], corners[triangle.at[2]]});
    EXPECT_EQ(std::count(counts.begin(), counts.end(), 1), kSize * kSize);
}

TEST(Rasterizer, ClipsALineAtTheFarPlane) {
    Counts counts{};
    count_coverage(counts, {{0, 0.5, 0}, {kSize, 0.5, 2}});
    EXPECT_EQ(std::count(counts.begin(), counts.end(), 1), kSize / 2);
}

TEST(Texture, FiltersAcrossTheWrapAndBetweenLevels) {
    struct Ramp : Texture {
        Rgba fetch(uint32_t level, uint32_t x, uint32_t, uint32_t) const override {
            return {float(x), float(level)};
        }
    } ramp;
    ramp.extent = {4, 4};
    ramp.levels = 3;
    ramp.sampler = {hal::Filter::Linear, hal::Filter::Linear, hal::MipFilter::Linear};
    EXPECT_FLOAT_EQ(ramp.sample({0, 0}, 0)[0], 1.5f);
    EXPECT_FLOAT_EQ(ramp.sample({0, 0}, 1.25f)[1], 1.25f);
    EXPECT_FLOAT_EQ(ramp.level_of_detail({TexCoord{0, 0}, {0.5, 0}, {0, 0.25}, {0.5, 0.25}}), 1);
}

} // namespace
} // namespace tepui::virtual_gpu

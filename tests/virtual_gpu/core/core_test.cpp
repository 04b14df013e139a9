#include "virtual_gpu/core/assembly.h"
#include "virtual_gpu/core/primitives.h"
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
    EXPECT_FLOAT_EQ(ramp.sample(TexCoord{0, 0}, 0)[0], 1.5f);
    EXPECT_FLOAT_EQ(ramp.sample(TexCoord{0, 0}, 1.25f)[1], 1.25f);
    EXPECT_FLOAT_EQ(ramp.level_of_detail({TexCoord{0, 0}, {0.5, 0}, {0, 0.25}, {0.5, 0.25}}, 0), 1);
    ramp.dim = ir::Dim::Cube;
    EXPECT_FLOAT_EQ(ramp.level_of_detail({TexCoord{-2, -2, 1}, {0, -2, 1}, {-2, 0, 1}, {0, 0, 1}}, 3), 2)
        << "the neighbours lie beyond the face";
}

TEST(Primitives, ClipDistancesCutAndCullDistancesDrop) {
    const auto covered = [](uint8_t clip_mask, uint8_t cull_mask, float last_distance) {
        PrimitiveSetup setup{
            .raster = {.bounds = {0, 0, kSize, kSize}}, .scale = {4, 4, 1}, .offset = {4, 4, 0}};
        setup.clip_mask = clip_mask;
        setup.cull_mask = cull_mask;
        const ClipSpaceVertex a{{-1, -1, 0, 1}, {-1}}, b{{-1, 3, 0, 1}, {-1}},
            c{{3, -1, 0, 1}, {last_distance}};
        int count = 0;
        draw_primitive(setup, std::array{&a, &b, &c}, [&](const Quad&) { ++count; });
        return count;
    };
    EXPECT_EQ(covered(0, 1, 3), 16);
    EXPECT_EQ(covered(1, 0, 3), 8);
    EXPECT_EQ(covered(0, 1, -1), 0);
}

TEST(Texture, SeamlessCubesFilterAcrossFaces) {
    struct Faces : Texture {
        Rgba fetch(uint32_t, uint32_t, uint32_t, uint32_t face) const override { return {float(face)}; }
    } cube;
    cube.dim = ir::Dim::Cube;
    cube.extent = {4, 4};
    cube.sampler = {.mag_filter = hal::Filter::Linear, .seamless_cube = true};
    EXPECT_FLOAT_EQ(cube.sample(cube_lookup({1, 0, 1}), 0)[0], 2);
}

TEST(PixelTests, WritesOnlyTheMaskedChannelsWhereTheyAreStored) {
    using enum Swizzle;
    std::array<uint8_t, 4> texel{1, 2, 3, 4};
    write_color({Format::R8G8B8A8_UNORM, {Z, Y, X, W}, {.write_mask = 1}}, {1, 1, 1, 1}, {}, texel.data());
    EXPECT_EQ(texel, (std::array<uint8_t, 4>{1, 2, 255, 4}));
}

} // namespace
} // namespace tepui::virtual_gpu

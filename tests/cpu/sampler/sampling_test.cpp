#include "cpu/sampler/reference.h"
#include "util/bits.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <gtest/gtest.h>

namespace tepui::cpu::test {
namespace {

using enum Format;
using hal::Wrap;
using ir::Dim;
using ir::ImageSource;

ir::ImageShape random_shape(Random& random) {
    const Dim dim = random.pick({Dim::D1, Dim::D2, Dim::D2, Dim::D2, Dim::D3, Dim::Cube, Dim::Cube});
    return {.dim = dim, .arrayed = dim != Dim::D3 && random.one_in(3)};
}

hal::ImageDesc random_image(Random& random, const ir::ImageShape& shape) {
    hal::ImageDesc desc{.dim = shape.dim == Dim::Cube ? Dim::D2 : shape.dim};
    desc.format = random.one_in(2)
                      ? random.pick({R8G8B8A8_UNORM, B8G8R8X8_UNORM, R8_UNORM, R8G8_UNORM})
                      : random.pick({R5G6B5_UNORM_PACK16, R8G8B8A8_SRGB, R8G8_SNORM, R16G16B16A16_SFLOAT,
                                     R32G32B32A32_SFLOAT, E5B9G9R9_UFLOAT_PACK32, R16G16_UINT, D16_UNORM,
                                     D24_UNORM_S8_UINT, D32_SFLOAT_S8_UINT});
    const bool is_power_of_two = random.one_in(2);
    const auto size = [&] { return is_power_of_two ? 1 << random.below(5) : 1 + random.below(19); };
    desc.extent.width = size();
    desc.extent.height = shape.dim == Dim::Cube ? desc.extent.width : shape.dim == Dim::D1 ? 1 : size();
    desc.extent.depth = shape.dim == Dim::D3 ? size() : 1;
    desc.layers = (shape.arrayed ? 1 + random.below(3) : 1) * (shape.dim == Dim::Cube ? 6 : 1);
    desc.levels = random.one_in(3) ? 1 : std::bit_width(std::max(desc.extent.width, desc.extent.height));
    return desc;
}

// A random image, view and sampler, and an operation on them whose quads lie anywhere near the image.
struct Scene {
    Random random;
    ir::ImageShape shape = random_shape(random);
    GuardedImage image{random_image(random, shape), random};
    hal::SamplerDesc sampler;
    Ref<hal::View> view;
    Ref<hal::Sampler> sampler_object;
    Invocations in;

    explicit Scene(unsigned seed) : random(seed) {
        choose_view();
        choose_sampler();
        in.image.shape = shape;
        if ((shape.dim == Dim::D2 || shape.dim == Dim::Cube) && !sampler.unnormalized && random.one_in(5))
            in.op = ir::Op::tex_gather;
        in.image.gather_component = shape.shadow ? 0 : random.below(4);
        if (in.op == ir::Op::tex_sample)
            in.components_used = shape.shadow ? 1 : random.one_in(2) ? 15 : 1 + random.below(15);
        choose_coordinates();
        choose_options();
        bind();
    }

    void bind() {
        sampler_object = create_sampler(sampler);
        in.descriptor = {.view = view.get(), .sampler = sampler_object.get()};
    }

    void choose_view() {
        const hal::ImageDesc& desc = image.get()->desc();
        const FormatInfo& format = describe(desc.format);
        hal::ViewDesc result{.dim = shape.dim, .arrayed = shape.arrayed, .format = desc.format};
        if (format.is_depth_stencil())
            result.aspect =
                format.stencil.bits && random.one_in(4) ? hal::Aspect::Stencil : hal::Aspect::Depth;
        if (format.is_integer() || result.aspect == hal::Aspect::Stencil)
            shape.texel = ir::Scalar::Uint;
        shape.shadow = result.aspect == hal::Aspect::Depth && random.one_in(2);
        constexpr unsigned kSwizzles = static_cast<unsigned>(Swizzle::One) + 1;
        for (Swizzle& which : result.swizzle)
            which = !shape.shadow && random.one_in(4) ? static_cast<Swizzle>(random.below(kSwizzles)) : which;
        result.first_level = desc.levels > 1 && random.one_in(4);
        result.level_count = desc.levels - result.first_level;
        result.first_layer = shape.dim != Dim::Cube && desc.layers > 1 && random.one_in(2);
        result.layer_count = desc.layers - result.first_layer;
        view = create_view(image.get(), result);
    }

    void choose_sampler() {
        const bool filters = shape.texel == ir::Scalar::Float;
        sampler.min_filter = filters && !random.one_in(3) ? hal::Filter::Linear : hal::Filter::Nearest;
        sampler.mag_filter = filters && !random.one_in(3) ? hal::Filter::Linear : hal::Filter::Nearest;
        sampler.mip_filter = static_cast<hal::MipFilter>(random.below(filters ? 3 : 2));
        sampler.unnormalized = shape.dim == Dim::D2 && view->desc().level_count == 1 && random.one_in(4);
        for (Wrap& wrap : sampler.wrap) {
            wrap = sampler.unnormalized ? random.pick({Wrap::ClampToEdge, Wrap::ClampToBorder, Wrap::Clamp})
                   : random.one_in(3)   ? Wrap::Repeat
                                        : static_cast<Wrap>(random.below(6));
        }
        sampler.seamless_cube = random.one_in(2);
        sampler.minifies_late = sampler.min_filter != sampler.mag_filter && random.one_in(2);
        if (shape.shadow)
            sampler.compare = static_cast<hal::CompareOp>(random.below(8));
        if (random.one_in(3)) {
            sampler.lod_bias = random.between(-1, 1);
            sampler.min_lod = random.between(-1, 1);
            sampler.max_lod = random.between(1, 4);
        }
        for (uint32_t& bits : sampler.border.bits)
            bits = filters ? std::bit_cast<uint32_t>(random.between(0, 1)) : random.below(100);
    }

    void choose_coordinates() {
        const float scale = sampler.unnormalized ? 8 : 1;
        for (unsigned first = 0; first < kLanes; first += 4) {
            const float spread = std::exp2(random.between(-6, -1));
            for (unsigned i = 0; i < shape.dimensions() + shape.arrayed; ++i) {
                const float centre = random.one_in(2) ? random.between(-2.5f, 2.5f) : random.between(0.5f, 1);
                for (unsigned lane = first; lane < first + 4; ++lane)
                    in.set_float(ImageSource::Coord, i, lane, scale * (centre + random.between(0, spread)));
            }
        }
    }

    void fill(ImageSource which, unsigned components, float low, float high) {
        for (unsigned i = 0; i < components * kLanes; ++i)
            in.set_float(which, i / kLanes, i % kLanes, random.between(low, high));
    }

    void choose_options() {
        if (shape.shadow)
            fill(ImageSource::Comparator, 1, 0, 1);
        if (shape.dim != Dim::Cube && random.one_in(4)) {
            for (unsigned i = 0; i < shape.dimensions() * kLanes; ++i)
                in.set(ImageSource::Offset, i / kLanes, i % kLanes, random.below(16) - 8);
        }
        const unsigned kind = in.op == ir::Op::tex_gather ? 0 : sampler.unnormalized ? 1 : random.below(4);
        if (kind == 1)
            fill(ImageSource::Lod, 1, -1, 4);
        if (kind == 2)
            fill(ImageSource::Bias, 1, -2, 2);
        if (kind == 3) {
            fill(ImageSource::Ddx, shape.dimensions(), -0.3f, 0.3f);
            fill(ImageSource::Ddy, shape.dimensions(), -0.3f, 0.3f);
        }
    }
};

TEST(Sampling, AgreesWithTheReferenceAtBothWidths) {
    unsigned judged = 0;
    constexpr unsigned kScenes = 1500;
    for (unsigned seed = 0; seed < kScenes; ++seed) {
        const Scene scene(seed);
        const Operand result = scene.in.run(8);
        ASSERT_EQ(result, scene.in.run(16)) << "seed " << seed;
        for (unsigned lane = 0; lane < kLanes; ++lane) {
            const Expected expected = reference_sample(scene.image, scene.sampler, scene.in, lane);
            judged += !expected.is_ambiguous;
            for (const unsigned i : SetBits(expected.is_ambiguous ? 0 : scene.in.components_used)) {
                const uint32_t bits = result[i][lane];
                ASSERT_NEAR(scene.shape.texel == ir::Scalar::Float ? std::bit_cast<float>(bits) : bits,
                            expected.color[i], expected.tolerance)
                    << "seed " << seed << ", lane " << lane << ", "
                    << describe(scene.view->desc().format).name;
            }
        }
    }
    EXPECT_GT(judged, kScenes * kLanes * 0.8);
}

TEST(Sampling, UnknownClassesGiveTheSameBits) {
    for (unsigned seed = 0; seed < 100; ++seed) {
        const Scene scene(seed);
        ASSERT_EQ(scene.in.run(seed % 2 ? 8 : 16, false), scene.in.run(8)) << "seed " << seed;
    }
}

// A vector whose lanes all hit texel centres skips the filter, which must not show.
TEST(Sampling, TexelCentresGiveTheSameBitsBesideAnyQuad) {
    Random random(0);
    for (const Format format :
         {R8G8B8A8_UNORM, R8_UNORM, R8G8B8A8_SRGB, R16G16B16A16_SFLOAT, R32_SFLOAT, R16_UNORM}) {
        const GuardedImage image({.format = format, .extent = {6, 3}}, random);
        if (format == R32_SFLOAT)
            *reinterpret_cast<float*>(image.texel(0, 2, 1, 0)) = INFINITY;
        const Ref<hal::View> view = create_view(image.get(), {.format = format});
        const Ref<hal::Sampler> sampler =
            create_sampler({hal::Filter::Linear, hal::Filter::Linear, {}, {Wrap::ClampToEdge}});
        Invocations in{.descriptor = {.view = view.get(), .sampler = sampler.get()}};
        for (unsigned lane = 0; lane < kLanes; ++lane) {
            in.set_float(ImageSource::Coord, 0, lane, (lane % 6 + 0.5f) / 6);
            const unsigned row = lane / 6;
            in.set_float(ImageSource::Coord, 1, lane, (row + 0.5f) / 3);
        }
        const Operand centred = in.run(16);
        in.set_float(ImageSource::Coord, 0, kLanes - 1, 0.2f);
        const Operand filtered = in.run(16);
        for (unsigned i = 0; i < 4 * (kLanes - 1); ++i)
            ASSERT_EQ(centred[i % 4][i / 4], filtered[i % 4][i / 4]) << describe(format).name;
    }
}

TEST(Sampling, FiltersDecodeEverySrgbCodeCloselyAndBothEndsExactly) {
    Random random(0);
    const GuardedImage image({.format = R8G8B8A8_SRGB, .extent = {2, 2}}, random);
    const Ref<hal::View> view = create_view(image.get(), {.format = R8G8B8A8_SRGB});
    const Ref<hal::Sampler> sampler = create_sampler({hal::Filter::Linear, hal::Filter::Linear});
    Invocations in{.descriptor = {.view = view.get(), .sampler = sampler.get()}};
    for (unsigned i = 0; i < 2 * kLanes; ++i)
        in.set_float(ImageSource::Coord, i % 2, i / 2, random.between(0, 1));
    const auto decoded = [](double code) {
        const double x = code / UINT8_MAX;
        return x <= 0.04045 ? x / 12.92 : std::pow((x + 0.055) / 1.055, 2.4);
    };
    for (int code = 0; code <= UINT8_MAX; ++code) {
        for (unsigned row = 0; row < 2; ++row)
            std::memset(image.texel(0, 0, row, 0), code, 2 * sizeof(uint32_t));
        const double tolerance = code % UINT8_MAX ? std::min(decoded(code + 0.07) - decoded(code), 1e-4) : 0;
        const Operand result = in.run(8);
        for (const uint32_t bits : result[code % 3])
            ASSERT_NEAR(std::bit_cast<float>(bits), code == UINT8_MAX ? 1 : decoded(code), tolerance) << code;
    }
}

// All quads but the first get the worst values that there are, and may not disturb it.
TEST(Sampling, HostileCoordinatesStayInBoundsAndInTheirQuad) {
    for (unsigned seed = 0; seed < 500; ++seed) {
        Scene scene(seed);
        scene.sampler.max_anisotropy = seed % 4 ? 1 : 8;
        scene.bind();
        const Operand calm = scene.in.run(8);
        for (Operand& source : scene.in.sources) {
            for (unsigned i = 0; i < 4 * kLanes; ++i) {
                const float value = scene.random.pick(
                    {NAN, -NAN, INFINITY, -INFINITY, 3e38f, -1e9f, 8388607.5f, -1e-9f, 1.0f, 0.0f});
                if (i % kLanes >= 4 && scene.random.one_in(2))
                    source[i / kLanes][i % kLanes] = std::bit_cast<uint32_t>(value);
            }
        }
        const Operand result = scene.in.run(8);
        for (unsigned i = 0; i < 16; ++i)
            ASSERT_EQ(result[i / 4][i % 4], calm[i / 4][i % 4]) << "seed " << seed;
    }
}

// The guard pages are the judge, and what is read must at least be a colour.
TEST(Sampling, ViewsOfAnotherShapeStayInBounds) {
    for (unsigned seed = 0; seed < 400; ++seed) {
        Scene scene(seed);
        const Scene other(seed + 1);
        scene.in.descriptor.view = other.view.get();
        for (const Lanes& component : scene.in.run(8)) {
            for (const uint32_t bits : component)
                ASSERT_LT(std::abs(std::bit_cast<float>(bits)), 1.01f) << "seed " << seed;
        }
    }
}

TEST(Sampling, NullViewsReadZero) {
    Scene scene(0);
    scene.in.descriptor = {};
    for (const ir::Op op : {ir::Op::tex_sample, ir::Op::tex_fetch, ir::Op::tex_size, ir::Op::tex_levels}) {
        scene.in.op = op;
        EXPECT_EQ(scene.in.run(8), Operand{});
        EXPECT_EQ(scene.in.run(8, false), Operand{});
    }
}

TEST(Sampling, QueriesGiveAPreciseLod) {
    Random random(0);
    const GuardedImage image({.dim = ir::Dim::D1, .format = R8_UNORM, .extent = {8}, .levels = 3}, random);
    const Ref<hal::View> view =
        create_view(image.get(), {.dim = ir::Dim::D1, .format = R8_UNORM, .level_count = 3});
    const Ref<hal::Sampler> sampler = create_sampler({.mip_filter = hal::MipFilter::Linear});
    Invocations in{.op = ir::Op::tex_query_lod,
                   .image = {.shape = {.dim = ir::Dim::D1}},
                   .descriptor = {.view = view.get(), .sampler = sampler.get()}};
    const float lods[] = {-0.8f, 0.3f, 1.76f, 2.6f};
    for (unsigned quad = 0; quad < 4; ++quad)
        in.set_float(ImageSource::Coord, 0, 4 * quad + 1, std::exp2(lods[quad]) / 8);
    const Operand result = in.run(8);
    for (unsigned lane = 0; lane < kLanes; ++lane) {
        EXPECT_NEAR(std::bit_cast<float>(result[0][lane]), std::clamp(lods[lane / 4], 0.0f, 2.0f), 0.006);
        EXPECT_NEAR(std::bit_cast<float>(result[1][lane]), lods[lane / 4], 0.006);
    }
}

// Stripes that a footprint of 8 by 1 texels runs along stay sharp; without anisotropy they would be grey.
TEST(Sampling, AnisotropyKeepsDetailAcrossTheLongSide) {
    constexpr unsigned kSide = 16;
    Random random(0);
    const GuardedImage image({.format = R8_UNORM, .extent = {kSide, kSide}, .levels = 2}, random);
    for (unsigned i = 0; i < kSide * kSide; ++i)
        *image.texel(0, i % kSide, i / kSide, 0) = i / kSide % 2 ? i % 2 * 200 : 0;
    const Ref<hal::View> view = create_view(image.get(), {.format = R8_UNORM, .level_count = 2});
    const Ref<hal::Sampler> sampler =
        create_sampler({.mip_filter = hal::MipFilter::Linear, .max_anisotropy = 16});
    Invocations in{.descriptor = {.view = view.get(), .sampler = sampler.get()}};
    for (unsigned lane = 0; lane < kLanes; ++lane) {
        in.set_float(ImageSource::Coord, 0, lane, lane % 2 * 0.5f);
        const unsigned row = lane / 2;
        in.set_float(ImageSource::Coord, 1, lane, (row + 0.5f) / kSide);
    }
    const Operand result = in.run(8);
    for (unsigned lane = 0; lane < kLanes; ++lane)
        EXPECT_NEAR(std::bit_cast<float>(result[0][lane]) * 255, lane / 2 % 2 * 100, 0.01) << lane;
}

} // namespace
} // namespace tepui::cpu::test

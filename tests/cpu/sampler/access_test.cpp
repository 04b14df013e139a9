#include "cpu/sampler/reference.h"
#include "drivers/cpu/resource/image.h"
#include "drivers/cpu/transfer/images.h"
#include "format/channel.h"
#include "format/convert.h"

#include <cmath>
#include <cstring>
#include <gtest/gtest.h>

namespace tepui::cpu::test {
namespace {

using enum Format;
using hal::FormatFeature;
using ir::ImageSource;

std::vector<Format> color_formats(hal::FormatFeatures any_of) {
    std::vector<Format> formats;
    for (unsigned i = 1; i < static_cast<unsigned>(Count); ++i) {
        const auto format = static_cast<Format>(i);
        if (format_features(format).has_any(any_of) && describe(format).color[0].bits &&
            describe(format).color[0].bits <= 32 && !describe(format).is_compressed())
            formats.push_back(format);
    }
    return formats;
}

// Replaces each lane's four words by what `convert` makes of them.
Operand transform(unsigned width, Operand data, FunctionRef<Words(simd::Builder&, const Words&)> convert) {
    run_lanes(width, &data, [&](simd::Builder& b, simd::Value pointer) {
        Words words;
        for (unsigned i = 0; i < 4; ++i)
            words[i] = b.load(simd::Address(pointer, i * sizeof(Lanes)), simd::Load::Ordered);
        words = convert(b, words);
        for (unsigned i = 0; i < 4; ++i)
            b.store(simd::Address(pointer, i * sizeof(Lanes)), words[i]);
    });
    return data;
}

Color lane_of(const Operand& operand, unsigned lane) {
    return {{operand[0][lane], operand[1][lane], operand[2][lane], operand[3][lane]}};
}

TEST(Codec, UnpacksEveryFormat) {
    Random random(1);
    for (const Format format : color_formats({FormatFeature::Vertex, FormatFeature::Sampled})) {
        const FormatInfo& info = describe(format);
        Operand texels;
        for (unsigned i = 0; i < 4 * kLanes; ++i)
            texels[i / kLanes][i % kLanes] = i % kLanes == 0 ? ~0u : random.bits();
        const Operand result =
            transform(random.pick({8, 16}), texels,
                      [&](simd::Builder& b, const Words& words) { return unpack_texel(b, format, words); });
        for (unsigned i = 0; i < 4 * kLanes; ++i) {
            const Color texel = lane_of(texels, i / 4);
            const Color expected = unpack_color(format, &texel);
            const float value = expected.floats()[i % 4];
            if (info.is_integer() || std::isinf(value) || value == 1) {
                ASSERT_EQ(result[i % 4][i / 4], expected.bits[i % 4]) << info.name;
            } else if (!std::isnan(value)) {
                ASSERT_NEAR(std::bit_cast<float>(result[i % 4][i / 4]), value,
                            std::abs(value) * (info.srgb ? 1e-4 : 2e-7))
                    << info.name;
            }
        }
    }
}

TEST(Codec, PacksEveryFormat) {
    Random random(2);
    for (const Format format : color_formats(FormatFeature::Sampled)) {
        const FormatInfo& info = describe(format);
        Operand colors;
        for (unsigned i = 0; i < 4 * kLanes; ++i) {
            const float value = random.one_in(4) ? random.pick({INFINITY, -INFINITY, 1e9f, 1.0f, 0.0f, -3.0f})
                                                 : random.between(-0.2f, 1.2f);
            colors[i / kLanes][i % kLanes] = info.is_integer() ? int32_t(random.bits()) >> random.below(32)
                                                               : std::bit_cast<uint32_t>(value);
        }
        const Operand result =
            transform(random.pick({8, 16}), colors,
                      [&](simd::Builder& b, const Words& color) { return pack_texel(b, format, color); });
        for (unsigned lane = 0; lane < kLanes; ++lane) {
            Color expected;
            pack_color(format, lane_of(colors, lane), &expected);
            using Bytes = std::array<uint8_t, sizeof(Color)>;
            // The sRGB curve is a fit, which may round the other way near a tie.
            for (unsigned i = 0; i < sizeof(Color); ++i)
                ASSERT_NEAR(std::bit_cast<Bytes>(lane_of(result, lane))[i], std::bit_cast<Bytes>(expected)[i],
                            info.srgb)
                    << info.name;
        }
    }
}

TEST(Codec, EverySrgbCodeSurvivesARoundTrip) {
    for (unsigned first = 0; first < 256; first += kLanes) {
        Operand texels{};
        for (unsigned lane = 0; lane < kLanes; ++lane)
            texels[0][lane] = first + lane;
        EXPECT_EQ(texels, transform(8, texels, [](simd::Builder& b, const Words& words) {
                      return pack_texel(b, R8_SRGB, unpack_texel(b, R8_SRGB, words));
                  }));
    }
}

TEST(Access, FetchesInsideAndReadsZeroOutside) {
    Random random(3);
    for (unsigned round = 0; round < 40; ++round) {
        const bool multisampled = round % 2;
        const GuardedImage image({.format = R16G16B16A16_UINT,
                                  .extent = {7, 5},
                                  .levels = multisampled ? 1u : 3u,
                                  .layers = 2,
                                  .samples = multisampled ? 4u : 1u},
                                 random);
        const hal::ImageDesc& desc = image.get()->desc();
        const Ref<hal::View> view = create_view(
            image.get(),
            {.arrayed = true, .format = desc.format, .level_count = desc.levels, .layer_count = 2});
        Invocations in{.op = ir::Op::tex_fetch,
                       .image = {.shape = {.arrayed = true, .multisampled = multisampled}},
                       .descriptor = {.view = view.get()}};
        const ImageSource last = multisampled ? ImageSource::Sample : ImageSource::Lod;
        for (unsigned i = 0; i < 4 * kLanes; ++i) {
            const uint32_t value =
                random.one_in(8) ? random.pick({~0u, 1u << 31, 1u << 24, 7u}) : random.below(3);
            in.set(i % 4 < 3 ? ImageSource::Coord : last, i % 4 % 3, i / 4, value);
        }
        const Operand result = in.run(random.pick({8, 16}), round % 4 < 2);
        for (unsigned lane = 0; lane < kLanes; ++lane) {
            const auto [x, y, z, unused] =
                lane_of(in.sources[static_cast<size_t>(ImageSource::Coord)], lane).bits;
            const uint32_t level = in.get(ImageSource::Lod, 0, lane);
            const uint32_t sample = in.get(ImageSource::Sample, 0, lane);
            const bool inside = level < desc.levels && sample < desc.samples && z < 2 &&
                                x < image.get()->level_extent(level).width &&
                                y < image.get()->level_extent(level).height;
            ASSERT_EQ(lane_of(result, lane),
                      inside ? unpack_color(desc.format, image.texel(level, x, y, z, sample)) : Color{});
        }
    }
}

TEST(Access, ReportsSizes) {
    Random random(4);
    const GuardedImage image({.format = R8_UNORM, .extent = {9, 9}, .levels = 3, .layers = 18}, random);
    const Ref<hal::View> view = create_view(
        image.get(),
        {.dim = ir::Dim::Cube, .arrayed = true, .format = R8_UNORM, .level_count = 3, .layer_count = 18});
    Invocations in{.op = ir::Op::tex_size,
                   .image = {.shape = {.dim = ir::Dim::Cube, .arrayed = true}},
                   .descriptor = {.view = view.get()}};
    in.set(ImageSource::Lod, 0, 1, 2);
    EXPECT_EQ(lane_of(in.run(8), 0), (Color{{9, 9, 3}}));
    EXPECT_EQ(lane_of(in.run(8), 1), (Color{{2, 2, 3}}));
    in.op = ir::Op::tex_levels;
    EXPECT_EQ(in.run(8)[0][0], 3);
}

// A texel buffer of four words, with a fifth after it that nothing may touch.
struct TexelBuffer {
    std::array<int32_t, 5 + kMemorySlack / 4> words{10, 10, 10, 10, 10};
    Ref<hal::Memory> memory = wrap_memory(words.data(), 20);
    Ref<hal::View> view = create_buffer_view({memory.get(), 0, 16}, R32_SINT);
    Invocations in{.image = {.shape = {.dim = ir::Dim::Buffer}}, .descriptor = {.view = view.get()}};

    explicit TexelBuffer(ir::Op op) {
        in.op = op;
        for (unsigned lane = 0; lane < kLanes; ++lane) {
            in.set(ImageSource::Coord, 0, lane, lane % 8);
            in.set(ImageSource::Data, 0, lane, -lane);
        }
    }
    std::vector<int32_t> contents() const { return {words.begin(), words.begin() + 5}; }
};

TEST(Access, StoresOnlyActiveLanesInside) {
    for (const bool know_classes : {true, false}) {
        TexelBuffer buffer(ir::Op::image_store);
        buffer.in.active = 0x02f5;
        buffer.in.run(8, know_classes);
        EXPECT_EQ(buffer.contents(), (std::vector{0, -9, -2, 10, 10}));
    }
}

// A swap of two lanes leaves the quick way for the general one.
TEST(Access, RowsOfEverySizeMoveWhole) {
    Random random(8);
    for (const Format format : {R8_UINT, R16_UINT, R32_UINT, R32G32_UINT, R32G32B32A32_UINT}) {
        for (const unsigned swap : {0, 1}) {
            const hal::ImageDesc desc{.format = format, .extent = {kLanes + 2, 1}};
            const GuardedImage from(desc, random);
            const GuardedImage to(desc, random);
            const unsigned bytes = describe(format).block_bytes;
            std::vector<uint8_t> expected(to.texel(0, 0, 0, 0), to.texel(0, kLanes + 2, 0, 0));
            std::memcpy(&expected[bytes], from.texel(0, 1, 0, 0), kLanes * bytes);

            const Ref<hal::View> source = create_view(from.get(), {.format = format});
            const Ref<hal::View> target = create_view(to.get(), {.format = format});
            Invocations in{.op = ir::Op::image_load, .descriptor = {.view = source.get()}};
            for (unsigned lane = 0; lane < kLanes; ++lane) {
                in.set(ImageSource::Coord, 0, lane, 1 + (lane ^ swap));
                in.set(ImageSource::Coord, 1, lane, 0);
            }
            const Operand texels = in.run(random.pick({8, 16}));
            for (unsigned i = 0; i < 4 * kLanes; ++i)
                in.set(ImageSource::Data, i % 4, i / 4, texels[i % 4][i / 4]);
            in.op = ir::Op::image_store;
            in.descriptor.view = target.get();
            in.run(random.pick({8, 16}));
            EXPECT_EQ(std::memcmp(expected.data(), to.texel(0, 0, 0, 0), expected.size()), 0)
                << describe(format).name;
        }
    }
}

TEST(Access, AtomicsGiveTheOldValue) {
    TexelBuffer buffer(ir::Op::image_atomic);
    buffer.in.image.atomic = ir::AtomicOp::IMin;
    const Operand result = buffer.in.run(16);
    EXPECT_EQ(buffer.contents(), (std::vector{-8, -9, -10, -11, 10}));
    EXPECT_EQ(result[0], (Lanes{10, 10, 10, 10, 0, 0, 0, 0, 0, -1u, -2u, -3u}));
}

TEST(Transfer, CompressedBlocksAreDecodedForShaders) {
    Random random(5);
    const GuardedImage image({.format = BC1_RGB_UNORM_BLOCK, .extent = {6, 3}}, random);
    uint8_t red_block[8] = {0x00, 0xf8};
    const Ref<hal::Memory> memory = wrap_memory(red_block, sizeof(red_block));
    copy_buffer_to_image({.image = image.get(), .offset = {4, 0}, .extent = {2, 3}},
                         {.memory = memory.get()});
    const Ref<hal::View> view = create_view(image.get(), {.format = BC1_RGB_UNORM_BLOCK});
    Invocations in{.op = ir::Op::tex_fetch, .descriptor = {.view = view.get()}};
    in.set(ImageSource::Coord, 0, 1, 5);
    in.set(ImageSource::Coord, 1, 1, 2);
    EXPECT_EQ(lane_of(in.run(8), 0), Color::from_floats({0, 0, 0, 1}));
    EXPECT_EQ(lane_of(in.run(8), 1), Color::from_floats({1, 0, 0, 1}));

    // The level is decoded now, so a copy must keep it up to date.
    copy_buffer_to_image({.image = image.get(), .extent = {4, 3}}, {.memory = memory.get()});
    EXPECT_EQ(lane_of(in.run(8), 0), Color::from_floats({1, 0, 0, 1}));
}

TEST(Access, OnlyTheLevelsThatAreReadGetDecoded) {
    Random random(10);
    const GuardedImage image({.format = BC1_RGB_UNORM_BLOCK, .extent = {32, 32}, .levels = 4}, random);
    const Ref<hal::View> view =
        create_view(image.get(), {.format = BC1_RGB_UNORM_BLOCK, .first_level = 1, .level_count = 3});
    const Ref<hal::Sampler> sampler = create_sampler({.mip_filter = hal::MipFilter::Nearest});
    image.texel(3, 0, 0, 0)[1] = 0xf8;
    Invocations in{.descriptor = {.view = view.get(), .sampler = sampler.get()}};
    for (unsigned lane = 0; lane < kLanes; ++lane) {
        in.set_float(ImageSource::Coord, 1, lane, 0);
        in.set_float(ImageSource::Lod, 0, lane, lane == 5 ? 2 : 0);
    }
    EXPECT_EQ(lane_of(in.run(8), 5), Color::from_floats({1, 0, 0, 1}));
    for (uint32_t level = 0; level < 4; ++level)
        EXPECT_EQ(static_cast<Image*>(image.get())->is_decoded(level), level % 2 == 1) << level;
}

TEST(Access, BlocksThatShadersMayWriteAreDecodedAsTheyAreRead) {
    Random random(7);
    const GuardedImage image({.format = BC1_RGB_UNORM_BLOCK,
                              .extent = {16, 16},
                              .levels = 2,
                              .layers = 2,
                              .usage = hal::ImageUsage::Storage},
                             random);
    const hal::ViewDesc desc{.format = BC1_RGB_UNORM_BLOCK, .level_count = 2, .first_layer = 1};
    const Ref<hal::View> view = create_view(image.get(), desc);
    const uint8_t red_then_blue[8] = {0x00, 0xf8, 0x1f, 0x00, 0, 0, 0b0100, 0};
    std::memcpy(image.texel(1, 1, 1, 1), red_then_blue, sizeof(red_then_blue));
    Invocations in{.op = ir::Op::tex_fetch, .descriptor = {.view = view.get()}};
    for (unsigned lane = 0; lane < kLanes; ++lane) {
        in.set(ImageSource::Coord, 0, lane, lane);
        in.set(ImageSource::Coord, 1, lane, 6);
        in.set(ImageSource::Lod, 0, lane, 1);
    }
    const Operand result = in.run(8);
    EXPECT_EQ(lane_of(result, 3), Color::from_floats({0, 0, 0, 1}));
    EXPECT_EQ(lane_of(result, 4), Color::from_floats({1, 0, 0, 1}));
    EXPECT_EQ(lane_of(result, 5), Color::from_floats({0, 0, 1, 1}));
}

TEST(Transfer, BandsTogetherDoWhatOneCopyDoes) {
    Random random(9);
    const hal::ImageDesc desc{.format = BC1_RGB_UNORM_BLOCK, .extent = {1000, 301}};
    const GuardedImage from(desc, random);
    for (unsigned row = 0; row < desc.extent.height / 4; ++row)
        std::memset(from.texel(0, 2, row, 0), static_cast<int>(row + 1), 2);
    const auto region = [&](const GuardedImage& image) {
        return hal::ImageRegion{.image = image.get(), .extent = desc.extent};
    };
    const auto decoded_column = [&](uint32_t bands) {
        const GuardedImage to(desc, random);
        static_cast<Image*>(to.get())->decode_once(0);
        for (uint32_t band = bands; band-- > 0;)
            copy_image(region(to), region(from), {band, bands});
        const Surface texels = static_cast<Image*>(to.get())->surface(0, Image::Copy::Decoded);
        std::vector<uint8_t> column;
        for (uint32_t y = 0; y < texels.height; ++y)
            column.push_back(texels.data[y * texels.row_pitch + 34]);
        return column;
    };
    ASSERT_GT(count_bands(region(from)), 1);
    EXPECT_EQ(decoded_column(count_bands(region(from))), decoded_column(1));
}

TEST(Transfer, OneAspectLeavesTheOtherAlone) {
    Random random(6);
    const GuardedImage image({.format = D24_UNORM_S8_UINT, .extent = {3, 2}}, random);
    hal::ImageRegion region{
        .image = image.get(), .aspects = {hal::Aspect::Depth, hal::Aspect::Stencil}, .extent = {3, 2}};
    clear_image(region, {.depth = 1, .stencil = 7});
    region.aspects = hal::Aspect::Stencil;
    clear_image(region, {.depth = 0, .stencil = 9});

    std::array<uint8_t, 6> stencil{};
    std::array<uint32_t, 6> depth{};
    copy_image_to_buffer({.memory = wrap_memory(&stencil, sizeof(stencil)).get(), .row_pitch = 3}, region);
    region.aspects = hal::Aspect::Depth;
    copy_image_to_buffer({.memory = wrap_memory(&depth, sizeof(depth)).get(), .row_pitch = 12}, region);
    EXPECT_EQ(stencil[5], 9);
    EXPECT_EQ(depth[5], 0xffffff);
}

TEST(Resources, OnlyRowsThatShadersReadArePadded) {
    const auto pitch = [](Format format, uint32_t width) {
        return create_image({.format = format, .extent = {width, 64}})->layout(0).row_pitch;
    };
    EXPECT_EQ(pitch(BC3_UNORM_BLOCK, 256), 1024);
    EXPECT_EQ(pitch(R8G8B8A8_UNORM, 256), 1024 + 64);
}

TEST(Resources, AnImageBeyondFourGibibytesGetsNoMemory) {
    const Ref<hal::Image> image =
        create_image({.format = R32G32B32A32_SFLOAT, .extent = {~0u, ~0u}, .layers = ~0u});
    EXPECT_FALSE(allocate_memory(image->requirements().size));
    EXPECT_FALSE(allocate_memory(~uint64_t{0}));
}

} // namespace
} // namespace tepui::cpu::test

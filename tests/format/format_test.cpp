#include "format/channel.h"
#include "format/convert.h"

#include <cmath>
#include <cstring>
#include <gtest/gtest.h>
#include <random>

namespace tepui {
namespace {

using enum Format;
using Bytes = std::vector<uint8_t>;
using Floats = std::array<float, 4>;

Bytes random_bytes(std::mt19937& random, size_t count) {
    Bytes bytes(count);
    for (uint8_t& byte : bytes)
        byte = random();
    return bytes;
}

std::vector<Format> plain_color_formats() {
    std::vector<Format> formats;
    for (unsigned i = 1; i < static_cast<unsigned>(Count); ++i) {
        const FormatInfo& info = describe(static_cast<Format>(i));
        if (!info.is_compressed() && !info.is_depth_stencil())
            formats.push_back(static_cast<Format>(i));
    }
    return formats;
}

TEST(Format, SizesFollowTheNames) {
    const std::pair<Format, unsigned> sizes[] = {{R4G4_UNORM_PACK8, 1},       {B8G8R8_SRGB, 3},
                                                 {R8G8B8X8_UNORM, 4},         {R64G64B64A64_SFLOAT, 32},
                                                 {D16_UNORM_S8_UINT, 4},      {D24_UNORM_S8_UINT, 4},
                                                 {D32_SFLOAT_S8_UINT, 8},     {S8_UINT, 1},
                                                 {X8_D24_UNORM_PACK32, 4},    {BC1_RGBA_SRGB_BLOCK, 8},
                                                 {EAC_R11G11_SNORM_BLOCK, 16}};
    for (const auto& [format, bytes] : sizes)
        EXPECT_EQ(describe(format).block_bytes, bytes) << describe(format).name;
}

TEST(Format, PacksKnownValues) {
    const std::tuple<Format, Floats, uint64_t> cases[] = {
        {R5G6B5_UNORM_PACK16, {1, 0, 0, 1}, 0xf800},
        {A1R5G5B5_UNORM_PACK16, {0, 0, 2, 1}, 0x801f},
        {B8G8R8A8_UNORM, {1, 0.2f, -1, NAN}, 0x00ff3300},
        {R8G8B8X8_SRGB, {0.5f, 0.001f, 1, 0}, 0xffff03bc},
        {R8G8_SNORM, {-2, 1}, 0x7f81},
        {A2B10G10R10_UNORM_PACK32, {1, 0, 0, 1}, 0xc00003ff},
        {R16G16_SFLOAT, {1, -2}, 0xc0003c00},
        {B10G11R11_UFLOAT_PACK32, {1, -1, 1e9f}, 0x3c0 | 0x3dfu << 22},
        {E5B9G9R9_UFLOAT_PACK32, {1, 0.5f, 0}, 16u << 27 | 128 << 9 | 256},
        {R32_SFIXED, {-1.5f}, 0xfffe8000},
    };
    for (const auto& [format, color, expected] : cases) {
        uint64_t texel = 0;
        pack_color(format, Color::from_floats(color), &texel);
        EXPECT_EQ(texel, expected) << describe(format).name;
    }
}

TEST(Format, EveryColorSurvivesARoundTrip) {
    std::mt19937 random(1);
    for (const Format format : plain_color_formats()) {
        const FormatInfo& info = describe(format);
        for (int i = 0; i < 50; ++i) {
            Bytes texel = random_bytes(random, info.block_bytes);
            const Color color = unpack_color(format, texel.data());
            pack_color(format, color, texel.data());
            const Color again = unpack_color(format, texel.data());
            for (unsigned c = 0; c < 4; ++c) {
                if (info.is_integer() || !std::isnan(color.floats()[c])) {
                    ASSERT_EQ(again.bits[c], color.bits[c]) << info.name;
                }
            }
        }
    }
}

TEST(Format, DepthAndStencilLeaveEachOtherAlone) {
    uint32_t texel = 0x12345678;
    pack_depth(D24_UNORM_S8_UINT, 1, &texel);
    EXPECT_EQ(texel, 0x12ffffff);
    pack_stencil(D24_UNORM_S8_UINT, 0xab, &texel);
    EXPECT_EQ(texel, 0xabffffff);
    EXPECT_EQ(unpack_depth(D24_UNORM_S8_UINT, &texel), 1);

    const uint16_t depth = 0;
    convert({D24_UNORM_S8_UINT, &texel, 0}, {D16_UNORM, &depth, 0}, 1, 1);
    EXPECT_EQ(texel, 0xab000000);
    const uint32_t red = 0xffffffff;
    convert({D24_UNORM_S8_UINT, &texel, 0}, {R32_UNORM, &red, 0}, 1, 1);
    EXPECT_EQ(texel, 0xabffffff);
}

// Rows are long enough for the vector path, and the destination runs upwards.
TEST(Convert, AgreesWithConvertingEachTexel) {
    constexpr unsigned kWidth = 23;
    const Format formats[] = {R8_UNORM,      R8G8_UNORM, R8G8B8_UNORM,   B8G8R8A8_UNORM, R8G8B8X8_UNORM,
                              R8G8B8A8_SRGB, R8G8_SNORM, R8G8B8A8_SNORM, R16G16_UNORM,   R5G6B5_UNORM_PACK16};
    std::mt19937 random(2);
    for (const Format to : formats) {
        for (const Format from : formats) {
            const FormatInfo& out = describe(to);
            const FormatInfo& in = describe(from);
            Swizzle4 swizzle;
            for (Swizzle& which : swizzle)
                which = static_cast<Swizzle>(random() % 6);
            const Bytes source = random_bytes(random, 2 * kWidth * in.block_bytes);
            Bytes result(2 * kWidth * out.block_bytes);
            const ptrdiff_t pitch = kWidth * out.block_bytes;
            convert({to, &result[pitch], -pitch}, {from, source.data(), kWidth * in.block_bytes}, kWidth, 2,
                    swizzle);
            for (unsigned i = 0; i < 2 * kWidth; ++i) {
                const ChannelValues read = read_channels(in, &source[i * in.block_bytes]);
                const double choices[] = {read[0], read[1], read[2], read[3], 0, 1};
                ChannelValues values;
                for (unsigned c = 0; c < 4; ++c)
                    values[c] = choices[static_cast<unsigned>(swizzle[c])];
                Bytes expected(out.block_bytes);
                write_channels(out, values, expected.data());
                ASSERT_EQ(read_channels(out, &result[(i + kWidth) % (2 * kWidth) * out.block_bytes]),
                          read_channels(out, expected.data()))
                    << in.name << " to " << out.name;
            }
        }
    }
}

struct BlockCase {
    const char* name;
    Format format;
    Bytes block;
    unsigned x;
    unsigned y;
    std::array<int, 4> expected; // in 255ths, or 127ths if the format is signed
};

const Bytes kBc1RedToBlue{0x00, 0xf8, 0x1f, 0x00, 0b11'10'01'00, 0, 0, 0};
const Bytes kBc1BlueToRed{0x1f, 0x00, 0x00, 0xf8, 0b11'10'01'00, 0, 0, 0};
// Individual colours 0x11 and 0xee, tables 0 and 7; texel (0, 1) has index 3.
const Bytes kEtcIndividual{0x1e, 0x1e, 0x1e, 0b000'111'0'0, 0x00, 0x02, 0x00, 0x02};

Bytes join(Bytes first, const Bytes& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

TEST(Convert, DecodesBlocks) {
    const BlockCase cases[] = {
        {"BC1 endpoint", BC1_RGB_UNORM_BLOCK, kBc1RedToBlue, 1, 0, {0, 0, 255, 255}},
        {"BC1 third", BC1_RGB_UNORM_BLOCK, kBc1RedToBlue, 2, 0, {170, 0, 85, 255}},
        {"BC1 half", BC1_RGBA_UNORM_BLOCK, kBc1BlueToRed, 2, 0, {128, 0, 128, 255}},
        {"BC1 black", BC1_RGB_UNORM_BLOCK, kBc1BlueToRed, 3, 0, {0, 0, 0, 255}},
        {"BC1 transparent", BC1_RGBA_UNORM_BLOCK, kBc1BlueToRed, 3, 0, {0, 0, 0, 0}},
        {"BC2", BC2_UNORM_BLOCK, join({0, 0x70, 0, 0, 0, 0, 0, 0}, kBc1BlueToRed), 3, 0, {170, 0, 85, 0x77}},
        {"BC3", BC3_UNORM_BLOCK, join({70, 0, 2, 0, 0, 0, 0, 0}, kBc1RedToBlue), 0, 0, {255, 0, 0, 60}},
        {"BC4 six steps", BC4_UNORM_BLOCK, {0, 50, 3 << 3, 0, 0, 0, 0, 0}, 1, 0, {20, 0, 0, 255}},
        {"BC5 signed",
         BC5_SNORM_BLOCK,
         {0x80, 0, 0, 0, 0, 0, 0, 0, 0, 9, 7, 0, 0, 0, 0, 0},
         0,
         0,
         {-127, 127, 0, 127}},
        {"BC6H", BC6H_UFLOAT_BLOCK, join({0xe3, 0x3d, 0, 0, 0, 0, 0, 0}, Bytes(8)), 0, 0, {255, 0, 0, 255}},
        {"BC6H reserved", BC6H_SFLOAT_BLOCK, Bytes(16, 0xff), 1, 1, {0, 0, 0, 255}},
        {"BC7", BC7_UNORM_BLOCK, join({0xc0, 0x3f, 0, 0, 0, 0, 0, 0x80}, Bytes(8)), 0, 0, {255, 1, 1, 1}},
        {"BC7 reserved", BC7_UNORM_BLOCK, Bytes(16), 3, 3, {0, 0, 0, 0}},
        {"ETC first half", ETC2_R8G8B8_UNORM_BLOCK, kEtcIndividual, 0, 1, {9, 9, 9, 255}},
        {"ETC second half", ETC2_R8G8B8_UNORM_BLOCK, kEtcIndividual, 2, 0, {255, 255, 255, 255}},
        {"ETC flipped difference",
         ETC2_R8G8B8_UNORM_BLOCK,
         {0x87, 0x81, 0x80, 0x03, 0, 0, 0, 0},
         0,
         2,
         {125, 142, 134, 255}},
        {"ETC T",
         ETC2_R8G8B8_UNORM_BLOCK,
         {0xfb, 0x12, 0x34, 0x52, 0, 0, 0, 1},
         0,
         0,
         {0x36, 0x47, 0x58, 255}},
        {"ETC H", ETC2_R8G8B8_UNORM_BLOCK, {0x08, 0x04, 0x00, 0x02, 0, 0, 0, 0}, 0, 0, {23, 6, 6, 255}},
        {"ETC planar", ETC2_R8G8B8_UNORM_BLOCK, {0, 0, 0x04, 0x7f, 0, 0, 0, 0}, 2, 0, {128, 0, 0, 255}},
        {"ETC punch-through",
         ETC2_R8G8B8A1_UNORM_BLOCK,
         {0x80, 0x80, 0x80, 0, 0, 1, 0, 0},
         0,
         0,
         {0, 0, 0, 0}},
        {"EAC alpha",
         ETC2_R8G8B8A8_UNORM_BLOCK,
         join({100, 0x20, 0xe0, 0, 0, 0, 0, 0}, kEtcIndividual),
         0,
         0,
         {19, 19, 19, 128}},
        {"EAC signed", EAC_R11_SNORM_BLOCK, {0x90, 0xf0, 0x60, 0, 0, 0, 0, 0}, 0, 0, {-127, 0, 0, 127}},
    };
    for (const BlockCase& test : cases) {
        const float one = describe(test.format).color[0].type == ChannelType::Snorm ? 127 : 255;
        Floats texels[4][4];
        convert({R32G32B32A32_SFLOAT, texels, sizeof(texels[0])}, {test.format, test.block.data(), 0}, 4, 4);
        for (unsigned c = 0; c < 4; ++c)
            EXPECT_NEAR(texels[test.y][test.x][c] * one, test.expected[c], 0.01)
                << test.name << ", channel " << c;
    }
}

TEST(Convert, DecodesAstc) {
    const Bytes one_color = join({0xfc, 0xfd, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff}, {0, 1, 0, 2, 0, 3, 0, 4});
    // A grid of 4 x 4 weights of two bits, of which the first is 3, between greys of 16 and 32.
    const Bytes greys = join({0x42, 0, 0x20, 0x40, 0, 0, 0, 0}, {0, 0, 0, 0, 0, 0, 0, 0xc0});
    const std::tuple<Bytes, uint32_t, uint32_t> cases[] = {{one_color, 0x04030201, 0x04030201},
                                                           {greys, 0xff202020, 0xff101010},
                                                           {Bytes(16), 0xffff00ff, 0xffff00ff}};
    for (const auto& [block, first, last] : cases) {
        uint32_t texels[5][8];
        convert({R8G8B8A8_UNORM, texels, sizeof(texels[0])}, {ASTC_8x5_UNORM_BLOCK, block.data(), 0}, 8, 5);
        EXPECT_EQ(texels[0][0], first);
        EXPECT_EQ(texels[4][7], last);
    }
}

TEST(Convert, AnyAstcBlockDecodesToItsOwnTexelsAlone) {
    std::mt19937 random(1);
    for (int i = 0; i < 2000; ++i) {
        const Bytes block = random_bytes(random, 16);
        std::array<std::array<uint32_t, 12 * 12>, 2> texels;
        for (uint32_t run = 0; run < 2; ++run) {
            texels[run].fill(run);
            convert({R8G8B8A8_UNORM, texels[run].data(), 48}, {ASTC_12x12_UNORM_BLOCK, block.data(), 0}, 12,
                    12);
        }
        ASSERT_EQ(texels[0], texels[1]);
    }
}

TEST(Convert, EncodedRampsComeBackClose) {
    std::mt19937 random(1);
    for (unsigned i = unsigned(BC1_RGB_UNORM_BLOCK); i <= unsigned(BC7_SRGB_BLOCK); ++i) {
        const auto format = static_cast<Format>(i);
        const Bytes ends = random_bytes(random, 8);
        Floats texels[4];
        for (unsigned index = 0; index < 16; ++index)
            texels[index / 4][index % 4] =
                0.5f + std::lerp(ends[index % 4], ends[4 + index % 4], (index >> 2) / 3.0f) / 512;
        uint8_t block[16];
        Floats decoded[4];
        convert({format, block, 0}, {R32G32B32A32_SFLOAT, texels, 0}, 4, 1);
        convert({R32G32B32A32_SFLOAT, decoded, 0}, {format, block, 0}, 4, 1);
        const unsigned channels = describe(format).color[2].bits ? 3 : 1;
        for (unsigned index = 0; index < 4 * channels; ++index)
            EXPECT_NEAR(decoded[index % 4][index / 4], texels[index % 4][index / 4], 0.04)
                << describe(format).name;
    }
}

TEST(Convert, ACopyKeepsEveryBit) {
    const uint32_t not_a_number = 0x3f3e3d3c;
    uint32_t copy = 0;
    convert({B10G11R11_UFLOAT_PACK32, &copy, 0}, {B10G11R11_UFLOAT_PACK32, &not_a_number, 0}, 1, 1,
            {Swizzle::X, Swizzle::Y, Swizzle::Z, Swizzle::One});
    EXPECT_EQ(copy, not_a_number);
}

TEST(Convert, DecodesPartOfABlock) {
    uint32_t texels[3] = {0, 0, 0x12345678};
    convert({R8G8B8A8_UNORM, texels, 0}, {BC1_RGB_UNORM_BLOCK, kBc1RedToBlue.data(), 0}, 2, 1);
    EXPECT_EQ(texels[1], 0xffff0000);
    EXPECT_EQ(texels[2], 0x12345678);
}

} // namespace
} // namespace tepui

#pragma once

#include "drivers/freedreno/hardware/descriptors_table.h"
#include "format/format.h"

namespace tepui::freedreno {

enum class FormatUses : uint8_t { Fetched, Sampled, Drawn, All };

struct FormatCode {
    uint32_t code;
    Format format;
    FormatUses uses;
};
std::span<const FormatCode> format_codes();

// The codes that formats.def lacks, because no Format has their channels in that order, or another code has.
constexpr uint32_t kAlpha8Code = 0x02;
constexpr uint32_t kRgb5A1Code = 0x0a; // the order moves the bit of alpha too
constexpr uint32_t kA1Rgb5Code = 0x0c; // for sampling, with that bit lowest
constexpr uint32_t kRgbx8Code = 0x31;
constexpr uint32_t kRgb10A2Code = 0x36, kRgb10A2TargetCode = 0x37;
constexpr uint32_t kDepthAsColorCode = 0x91; // 24 bits of depth and 8 of stencil, as four bytes
constexpr uint32_t kDepth24Code = 0xa0;
constexpr uint32_t kEtc1Code = 0xaf;
constexpr uint32_t kNoFormatCode = 0xff;

// The shader's channel that each place holds, from the lowest bits up.
Swizzle4 channels_in(ChannelOrder order);

// A sampler's border, in each form. The texture's format chooses one.
struct BorderColors {
    std::array<uint32_t, 4> words; // floats and integers of 32 bits
    std::array<uint16_t, 4> unorm16;
    std::array<int16_t, 4> snorm16;
    std::array<uint16_t, 4> halves; // smaller floats and integers
    uint16_t rgb565, rgb5a1, rgba4, unused;
    std::array<uint8_t, 4> unorm8;
    std::array<int8_t, 4> snorm8;
    uint32_t rgb10a2, depth24;
    std::array<uint16_t, 4> srgb; // linear halves
};
constexpr uint32_t kBorderBytes = 128;

} // namespace tepui::freedreno

#pragma once

#include "drivers/freedreno/hardware/formats.h"
#include "virtual_gpu/core/pixel_tests.h"
#include "virtual_gpu/freedreno/engine.h"

namespace tepui::virtual_gpu::adreno {

enum class FormatUse : uint8_t { Fetched, Read, Written };

// What a format's code and an order of channels come to.
struct TexelFormat {
    TexelFormat() = default;
    TexelFormat(Usage& usage, FormatUse use, uint32_t code, ChannelOrder order = {}, bool srgb = false);

    // In the shader's order. Integers are passed as their bits.
    Rgba read(const uint8_t* block, uint32_t x = 0, uint32_t y = 0) const;
    void write(const Rgba& color, uint8_t* texel, uint8_t mask = 0xf) const;
    // What a channel reads as, that the format lacks or that is set to one.
    float one() const { return info->is_integer() ? std::bit_cast<float>(1u) : 1.0f; }
    bool operator==(const TexelFormat&) const = default;

    Format format = Format::Undefined;
    const FormatInfo* info = nullptr;
    Swizzle4 stored = kIdentitySwizzle; // the shader's channel that each of the format's holds
};

// One layer of an image, in memory or in GMEM.
//
// The order of the bytes in a tiled image is not the hardware's, which no source gives. It keeps within the
// same rows, and differs for the formats whose tiles do. So the host cannot read or write such an image.
class Surface {
public:
    Surface() = default;
    Surface(std::span<uint8_t> bytes, const FormatInfo& format, uint32_t samples, uint32_t pitch,
            Tiling tiling, Position origin = {});

    // In blocks.
    uint8_t* at(uint32_t x, uint32_t y, uint32_t sample = 0) const {
        const size_t column = (size_t{x - origin_.x} * samples_ + sample) * texel_bytes_, row = y - origin_.y;
        const size_t offset = row_shift_
                                  ? (((row >> row_shift_) * pitch_ + column / kRun * kRun) << row_shift_) +
                                        (row - (row >> row_shift_ << row_shift_)) * kRun + column % kRun
                                  : row * pitch_ + column;
        if (offset + texel_bytes_ > bytes_.size())
            fault("texel (%u, %u) is outside its buffer, or GMEM", x, y);
        return bytes_.data() + offset;
    }

private:
    static constexpr size_t kRun = 64; // bytes of a row that stay together

    std::span<uint8_t> bytes_;
    uint32_t texel_bytes_ = 0, samples_ = 1, pitch_ = 0, row_shift_ = 0;
    Position origin_;
};

} // namespace tepui::virtual_gpu::adreno

#pragma once

#include "format/format.h"

#include <optional>

namespace tepui {

// A conversion that only moves bytes, between formats whose channels are bytes of one type.
class ByteSwizzle {
public:
    static std::optional<ByteSwizzle> find(const FormatInfo& to, const FormatInfo& from,
                                           const Swizzle4& swizzle);

    void convert_row(uint8_t* to, const uint8_t* from, uint32_t width) const;

private:
    static constexpr unsigned kVectorBytes = 16;
    static constexpr unsigned kVectorTexels = 4;
    static constexpr uint8_t kNoSource = 0x80;

    // Converts as much as it can without touching bytes past either row, and gives the number of texels.
    uint32_t convert_vectors(uint8_t* to, const uint8_t* from, uint32_t width) const;

    unsigned to_bytes_ = 0;
    unsigned from_bytes_ = 0;
    // For each byte of four destination texels: the source's byte, or else a constant.
    std::array<uint8_t, kVectorBytes> sources_{};
    std::array<uint8_t, kVectorBytes> constants_{};
};

} // namespace tepui

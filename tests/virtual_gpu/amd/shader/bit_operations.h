#pragma once

#include "util/bits.h"

// What the scalar and the vector units both compute.
namespace tepui::amd {

constexpr uint32_t reverse_bits(uint32_t value) {
    uint32_t reversed = 0;
    for (unsigned bit : SetBits(value))
        reversed |= 1u << (31 - bit);
    return reversed;
}

// These two give all ones for zero.
template <typename Unsigned>
constexpr uint32_t leading_zeros(Unsigned value) {
    return value ? std::countl_zero(value) : ~0u;
}
template <typename Unsigned>
constexpr uint32_t trailing_zeros(Unsigned value) {
    return value ? std::countr_zero(value) : ~0u;
}

constexpr uint32_t leading_signs(int32_t value) {
    return leading_zeros(static_cast<uint32_t>(value < 0 ? ~value : value));
}

constexpr int64_t signed_field(int64_t value, unsigned start, unsigned width) {
    return width ? sign_extend(value >> start, width < 64 ? width : 64) : 0;
}

} // namespace tepui::amd

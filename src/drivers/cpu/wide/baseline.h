#pragma once

// The part of wide.h that avx2.h has too, for any CPU.
namespace tepui::cpu::wide {

inline D4 to_double(I4 value) {
    return __builtin_convertvector(value, D4);
}

// Rounds down, to no farther from zero than the limit.
inline I4 floor_within(D4 value, int32_t limit) {
    const D4 most = D4{} + static_cast<double>(limit);
    const D4 within = max(min(value, most), -most);
    const I4 truncated = __builtin_convertvector(within, I4);
    return truncated + __builtin_convertvector(to_double(truncated) > within, I4);
}

// a * b + c, where the product is exact.
inline D4 exact_multiply_add(D4 a, D4 b, D4 c) {
    return a * b + c;
}

// a * b - c, rounded once.
inline F8 multiply_subtract(F8 a, F8 b, F8 c) {
    for (unsigned lane = 0; lane < 8; ++lane)
        c[lane] = std::fma(a[lane], b[lane], -c[lane]);
    return c;
}

// A bit for each negative lane.
inline unsigned signs(I4 value) {
    const I4 bits = (value < 0) & I4{1, 2, 4, 8};
    return bits[0] | bits[1] | bits[2] | bits[3];
}

inline unsigned signs(I8 value) {
    return signs(__builtin_shufflevector(value, value, 0, 1, 2, 3)) |
           signs(__builtin_shufflevector(value, value, 4, 5, 6, 7)) << 4;
}

inline I8 join(I4 low, I4 high) {
    return __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7);
}

inline I4 permute(I4 value, I4 lanes) {
    return I4{value[lanes[0]], value[lanes[1]], value[lanes[2]], value[lanes[3]]};
}

inline I8 widen(H8 value) {
    return __builtin_convertvector(value, I8);
}

inline H8 low_halves(I8 value) {
    return __builtin_convertvector(value, H8);
}

// The positions of the set bits of a byte, and then zeros.
inline H8 positions_of(unsigned bits) {
    H8 positions{};
    for (unsigned count = 0; bits; bits &= bits - 1)
        positions[count++] = std::countr_zero(bits);
    return positions;
}

inline uint64_t bits_between(int begin, int end) {
    return (end - begin < 64 ? (uint64_t{1} << (end - begin)) - 1 : ~uint64_t{0}) << begin;
}

} // namespace tepui::cpu::wide

#pragma once

// Vectors for set-up and rasterisation, which are the same for every shader and so are compiled, not
// generated. Include this last: what follows it is built for AVX2, and what precedes it is not, so no inline
// function of another header can bring AVX2 into code that runs before the CPU has been checked.

#include <cstdint>
#include <cstring>
#include <immintrin.h>

#pragma GCC target("avx2,fma,bmi,bmi2,popcnt")

namespace tepui::cpu::wide {

using I4 = int32_t __attribute__((vector_size(16)));
using F4 = float __attribute__((vector_size(16)));
using I8 = int32_t __attribute__((vector_size(32)));
using F8 = float __attribute__((vector_size(32)));
using L4 = int64_t __attribute__((vector_size(32)));

template <typename Vector>
inline Vector load(const void* from) {
    Vector value;
    std::memcpy(&value, from, sizeof(value));
    return value;
}

template <typename Vector>
inline void store(void* to, Vector value) {
    std::memcpy(to, &value, sizeof(value));
}

inline I8 splat(int32_t value) {
    return I8(_mm256_set1_epi32(value));
}

inline F8 splat(float value) {
    return F8(_mm256_set1_ps(value));
}

template <typename Vector>
inline Vector min(Vector a, Vector b) {
    return a < b ? a : b;
}

template <typename Vector>
inline Vector max(Vector a, Vector b) {
    return a > b ? a : b;
}

inline F8 to_float(I8 value) {
    return __builtin_convertvector(value, F8);
}

inline __m256d to_double(I4 value) {
    return _mm256_cvtepi32_pd(__m128i(value));
}

// a * b - c, rounded once.
inline F8 multiply_subtract(F8 a, F8 b, F8 c) {
    return F8(_mm256_fmsub_ps(__m256(a), __m256(b), __m256(c)));
}

// A bit for each negative lane.
inline unsigned signs(I8 value) {
    return _mm256_movemask_ps(__m256(value));
}

inline unsigned signs(I4 value) {
    return _mm_movemask_ps(__m128(value));
}

inline I8 join(I4 low, I4 high) {
    return I8(_mm256_set_m128i(__m128i(high), __m128i(low)));
}

inline I4 permute(I4 value, I4 lanes) {
    return I4(_mm_permutevar_ps(__m128(value), __m128i(lanes)));
}

} // namespace tepui::cpu::wide

#pragma once

// Vectors for set-up and rasterisation, which are the same for every shader and so are compiled, not
// generated. A file that includes this is one of meson.build's `wide_sources`, which are built twice: for
// AVX2, and for any CPU. Both give the same bits.
//
// Include this last: what follows it is built for AVX2, and what precedes it is not, so no inline function of
// another header can bring AVX2 into code that runs before the CPU has been checked.

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#ifdef TEPUI_WIDE_AVX2
#include <immintrin.h>
#pragma GCC target("avx2,fma,bmi,bmi2,popcnt")
#endif

namespace tepui::cpu::wide {

using I4 = int32_t __attribute__((vector_size(16)));
using F4 = float __attribute__((vector_size(16)));
using H8 = uint16_t __attribute__((vector_size(16)));
using I8 = int32_t __attribute__((vector_size(32)));
using F8 = float __attribute__((vector_size(32)));
using L4 = int64_t __attribute__((vector_size(32)));
using D4 = double __attribute__((vector_size(32)));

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

template <typename Vector>
inline Vector min(Vector a, Vector b) {
    return a < b ? a : b;
}

template <typename Vector>
inline Vector max(Vector a, Vector b) {
    return a > b ? a : b;
}

inline I8 splat(int32_t value) {
    return I8{value, value, value, value, value, value, value, value};
}

inline F8 splat(float value) {
    return F8{value, value, value, value, value, value, value, value};
}

inline F8 to_float(I8 value) {
    return __builtin_convertvector(value, F8);
}

} // namespace tepui::cpu::wide

// What the compiler's operators cannot say, or say slowly.
#ifdef TEPUI_WIDE_AVX2
#include "drivers/cpu/wide/avx2.h"
#else
#include "drivers/cpu/wide/baseline.h"
#endif

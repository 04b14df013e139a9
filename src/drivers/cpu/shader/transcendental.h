#pragma once

#include "drivers/cpu/simd/builder.h"

// Polynomials for 32-bit floats. They use only operations that IEEE 754 defines, so every CPU gives the same
// bits.
namespace tepui::cpu {

// Within 3 ULP, and exact at integers. Results below the normal floats are 0.
simd::Value emit_exp2(simd::Builder& b, simd::Value x);
// Within 2^-22 from 0.5 to 2, and 2 ULP elsewhere. Whatever is below the normal floats gives minus infinity.
simd::Value emit_log2(simd::Builder& b, simd::Value x);
// Of the magnitude of x.
simd::Value emit_pow(simd::Builder& b, simd::Value x, simd::Value y);
// Within 2^-21 up to 10,000, and never outside -1 to 1.
simd::Value emit_sin(simd::Builder& b, simd::Value x);
simd::Value emit_cos(simd::Builder& b, simd::Value x);

} // namespace tepui::cpu

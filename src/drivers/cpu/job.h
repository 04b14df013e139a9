#pragma once

#include "drivers/cpu/simd/builder.h"

// A routine's argument is a struct that does not change while it runs. These read its members, by offset.
namespace tepui::cpu {

inline simd::Value job_pointer(simd::Builder& b, int64_t offset) {
    return b.load_scalar({b.argument(), offset}, sizeof(void*), simd::Load::Invariant);
}

inline simd::Value job_scalar(simd::Builder& b, int64_t offset) {
    return b.load_scalar({b.argument(), offset}, sizeof(uint32_t), simd::Load::Invariant);
}

// In every lane.
inline simd::Value job_word(simd::Builder& b, int64_t offset) {
    return b.load_splat({b.argument(), offset}, sizeof(uint32_t), simd::Load::Invariant);
}

} // namespace tepui::cpu

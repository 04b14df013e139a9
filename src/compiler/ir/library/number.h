#pragma once

#include "compiler/ir/builder.h"

namespace tepui::ir::library {

// A scalar float constant of the size of `like`.
inline Value number(Builder& b, double value, Value like) {
    return b.imm_float(value, like->bit_size);
}

// `magnitude`, which must not be negative, with the sign bit of `sign`.
Value with_sign(Builder& b, Value magnitude, Value sign);

} // namespace tepui::ir::library

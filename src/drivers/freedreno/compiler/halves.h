#pragma once

#include "compiler/ir/shader.h"

namespace tepui::freedreno {

// Computes mediump floats in 16 bits, unless their lowest bits decide much: those that are split into a whole
// number and a fraction, and those that choose a texel, stay in 32.
void narrow_to_halves(ir::Shader& shader);

} // namespace tepui::freedreno

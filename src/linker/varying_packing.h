#pragma once

#include "linker/stage.h"

namespace tepui::linker {

// The two ends of a varying, of one type. Either may be missing.
struct Varying {
    ir::Variable* output = nullptr;
    ir::Variable* input = nullptr;

    const ir::Variable& variable() const { return input ? *input : *output; }
};

// Sets locations and components within `rows` locations, by the algorithm of GLSL ES 1.00, appendix A.7,
// which keeps arrays and matrices in consecutive rows. False if they do not fit.
bool pack_varyings(std::span<const Varying> varyings, uint32_t rows);

// Fills every component: the application's varyings become temporaries, which are copied to and from one
// scalar varying for each of their scalars. False if even those do not fit.
bool pack_varyings_in_pieces(std::span<const Varying> varyings, uint32_t rows, Stage* producer,
                             Stage* consumer);

} // namespace tepui::linker

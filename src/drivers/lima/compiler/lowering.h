#pragma once

#include "compiler/ir/builder.h"
#include "drivers/lima/compiler/uniforms.h"

// The passes that only this GPU needs, on lowered shaders.
namespace tepui::lima {

// Makes the position that of the window, with 1 / w, and keeps the point size in range.
void transform_position(ir::Shader& shader);

// The product of two pixel coordinates soon passes the largest half. If a constant makes it small again, this
// applies that constant's power of two first, which changes no rounding.
void scale_pixel_coordinates_first(ir::Shader& shader);

// Turns the hardware's FragCoord, PointCoord and ddy into the framebuffer's.
void transform_window_inputs(ir::Shader& shader);

// Combines the colour's bits with those of the attachment, which it reads as the texture kAttachmentSlot.
void apply_logic_op(ir::Shader& shader);

ir::Value load_driver_word(ir::Builder& b, DriverWord first, unsigned index = 0);

// The library copies and tests a float's sign as a bit. This compares instead, and so takes -0 for positive.
void expand_sign_bits(ir::Shader& shader);

// Rewrites arithmetic that the stage's processor lacks. The only division left is of 1, and the fragment
// stage's fsin and fcos then take turns.
void expand_arithmetic(ir::Shader& shader);

// For the vertex processor, whose address registers no known driver uses: turns each load at a run-time
// offset into selects.
void select_among_constants(ir::Shader& shader);

// For the fragment processor: gives each load at a run-time offset a run of vectors, one for each place that
// it may read. It becomes a mem_ubo load whose binding is the first of them, and whose offset counts vectors.
UniformTable tabulate_indexed_constants(ir::Shader& shader);

// Whether a fragment shader's store is to the one attachment.
inline bool is_color(const ir::Immediates& store) {
    return (store.location == 0 || store.location == builtin_location(ir::Builtin::FragColor)) &&
           !store.blend_index;
}

// What a load reads at a byte offset.
Word word_at(const ir::Shader& shader, ir::Mode mode, uint64_t offset);

} // namespace tepui::lima

#pragma once

#include "compiler/ir/shader.h"
#include "format/format.h"

#include <optional>

namespace tepui::compiler {

// What a view and a sampler ask of a slot, where the texture unit cannot do it.
struct TextureState {
    Swizzle4 swizzle = kIdentitySwizzle;
    // The outcomes of reference against texel that pass: 1 for less, 2 for equal and 4 for greater.
    uint8_t passing = 0;
    bool decodes_srgb = false;

    bool operator==(const TextureState&) const = default;
};

// The slot that a lowered image operation names, if that is constant.
std::optional<uint32_t> texture_slot(const ir::ImageOp& op);

// Does these in the shader, by slot. Comparing and decoding come after filtering.
void lower_texture_state(ir::Shader& shader, std::span<const TextureState> states);

} // namespace tepui::compiler

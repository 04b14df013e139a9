#pragma once

#include "compiler/ir/instr.h"
#include "drivers/cpu/bindings.h"
#include "drivers/cpu/texel/codec.h"

namespace tepui::cpu {

// One of the IR's image operations, on a vector of invocations. A 64-bit texel, or an operand of an atomic on
// one, is two components: the low word and the high.
struct ImageRequest {
    ir::Op op = ir::Op::tex_sample;
    ir::ImageInfo image;
    ImageClasses classes;
    // Scalars that point to a ViewData and a SamplerData; either may be null, as its class says.
    simd::Value view;
    simd::Value sampler;
    // Vectors, by ir::ImageSource and component; empty where absent.
    std::array<Components, static_cast<size_t>(ir::ImageSource::Count)> sources{};
    uint8_t components_used = 0xf;
    bool has_quads = false;  // in a fragment shader, so that implicit derivatives exist
    bool is_scalar = false;  // a comparison's result alone, without the view's swizzle
    bool is_uniform = false; // every source is the same in all lanes
    // The lanes that store. All lanes may read, whatever coordinates they hold, and stay inside the image.
    simd::Value active;

    const Components& operator[](ir::ImageSource which) const { return sources[static_cast<size_t>(which)]; }
    Components& operator[](ir::ImageSource which) { return sources[static_cast<size_t>(which)]; }
};

// Known classes are inlined. With kUnknownClass the code calls a routine for the classes that it finds, which
// gives the same bits.
Components emit_image_op(simd::Builder& b, const ImageRequest& request);

} // namespace tepui::cpu

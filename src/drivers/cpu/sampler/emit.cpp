#include "drivers/cpu/sampler/operations.h"

#include <algorithm>
#include <cstddef>

namespace tepui::cpu {
namespace {

bool uses_sampler(ir::Op op) {
    return op == ir::Op::tex_sample || op == ir::Op::tex_gather || op == ir::Op::tex_query_lod;
}

// A texel buffer may be empty or too wide for fixed point, so it cannot stand in for an image.
bool has_texels(const Texture& texture) {
    if (texture.request.classes.view == kNullClass)
        return false;
    return !uses_sampler(texture.request.op) || (texture.sampler.exists && !texture.view.is_buffer);
}

Components emit_inline(const Texture& texture) {
    switch (texture.request.op) {
    case ir::Op::tex_sample: return emit_sample(texture);
    case ir::Op::tex_gather: return texture.axes == 2 ? emit_gather(texture) : Components{};
    case ir::Op::tex_query_lod: return emit_query_lod(texture);
    case ir::Op::tex_size: return emit_size(texture);
    case ir::Op::tex_levels: return {texture.view_field(offsetof(ViewData, level_count))};
    case ir::Op::tex_samples: return {texture.view_field(offsetof(ViewData, samples))};
    case ir::Op::image_atomic: return emit_atomic(texture);
    case ir::Op::image_store: emit_store(texture); return {};
    default: return emit_fetch(texture);
    }
}

} // namespace

Components emit_image_op(simd::Builder& b, const ImageRequest& request) {
    if (request.classes.view == kUnknownClass ||
        (request.classes.sampler == kUnknownClass && uses_sampler(request.op))) {
        ImageRequest indirect = request;
        if (!uses_sampler(request.op))
            indirect.sampler = {};
        return emit_indirect(b, indirect);
    }
    const Texture texture(b, request);
    Components result = has_texels(texture) ? emit_inline(texture) : Components{};
    std::replace(result.begin(), result.end(), simd::Value{}, b.imm(0));
    return result;
}

} // namespace tepui::cpu

#include "compiler/lower/texture_state.h"

#include "compiler/ir/rewrite.h"

#include <utility>

namespace tepui::compiler {

using namespace ir;

namespace {

Value compare(Builder& b, unsigned passing, Value reference, Value texel) {
    constexpr unsigned kLess = 1, kEqual = 2, kGreater = 4;
    switch (passing) {
    case kLess: return b.flt(reference, texel);
    case kEqual: return b.feq(reference, texel);
    case kGreater: return b.flt(texel, reference);
    case kLess | kEqual: return b.fge(texel, reference);
    case kLess | kGreater: return b.fne(reference, texel);
    case kEqual | kGreater: return b.fge(reference, texel);
    default: return b.imm_bool(passing);
    }
}

Value decode_srgb(Builder& b, Value texel) {
    const Value encoded = b.channels(texel, 0, 3);
    const Value curve =
        b.fpow(b.fadd(b.fmul(encoded, b.imm_float(1 / 1.055)), b.imm_float(0.055 / 1.055)), b.imm_float(2.4));
    const Value line = b.fmul(encoded, b.imm_float(1 / 12.92));
    return b.vec({b.bcsel(b.fge(b.imm_float(0.04045), encoded), line, curve), b.channel(texel, 3)});
}

Value apply(Builder& b, const Swizzle4& swizzle, Value texel) {
    std::array<Value, kMaxComponents> lanes;
    for (unsigned lane = 0; lane < texel->components; ++lane) {
        const tepui::Swizzle from = swizzle[lane];
        lanes[lane] = from < tepui::Swizzle::Zero ? b.channel(texel, static_cast<unsigned>(from))
                                                  : b.imm_float(from == tepui::Swizzle::One);
    }
    return b.vec(std::span(lanes.data(), texel->components));
}

} // namespace

std::optional<uint32_t> texture_slot(const ImageOp& op) {
    const Intrinsic* resource = op.get(ImageSource::Image)->as<Intrinsic>();
    const std::optional<uint64_t> index = resource ? constant_bits(resource->source(0)) : std::nullopt;
    if (!index)
        return {};
    return resource->imm.binding + static_cast<uint32_t>(std::min<uint64_t>(*index, resource->imm.count - 1));
}

void lower_texture_state(Shader& shader, std::span<const TextureState> states) {
    rewrite_instrs(shader, [&](Builder& b, Instr* instr) {
        const ImageOp* op = instr->op == Op::tex_sample ? instr->as<ImageOp>() : nullptr;
        const std::optional<uint32_t> slot = op ? texture_slot(*op) : std::nullopt;
        if (!slot)
            return false;
        const TextureState state = *slot < states.size() ? states[*slot] : TextureState{};
        ImageSources sources;
        for (size_t index = 0; index < sources.values.size(); ++index)
            sources.values[index] = op->get(static_cast<ImageSource>(index));
        const Value reference = std::exchange(sources[ImageSource::Comparator], nullptr);
        ImageInfo image = op->image;
        image.shape.shadow = false;
        const Value texel = build_before(b, instr).image_op(Op::tex_sample, image, sources, kMaxComponents);
        replace(instr, reference
                           ? b.b2f(compare(b, state.passing, b.fsat(reference), b.channel(texel, 0)))
                           : apply(b, state.swizzle, state.decodes_srgb ? decode_srgb(b, texel) : texel));
        return true;
    });
}

} // namespace tepui::compiler

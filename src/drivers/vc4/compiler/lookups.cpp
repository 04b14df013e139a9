// What goes through the texture unit: samples, and loads at a computed offset.

#include "compiler/ir/builder.h"
#include "drivers/vc4/compiler/translator.h"
#include "util/log.h"

namespace tepui::vc4 {

namespace {

constexpr unsigned kStencilBits = 8;
constexpr float kDepthScale = 1.0f / 0xffffff;

void check_sample(const ir::ImageOp& op, std::optional<uint32_t> slot) {
    using enum ir::ImageSource;
    if (op.image.shape.dim == ir::Dim::D3 || op.image.shape.arrayed)
        throw CompileError{"VideoCore IV has no 3D or array textures"};
    if (op.get(Ddx) || op.get(Offset))
        throw CompileError{"VideoCore IV cannot sample with gradients or an offset"};
    if (!slot || *slot >= kMaxTextures)
        throw CompileError{
            strprintf("a sampler must be chosen by a constant, among the first %u", kMaxTextures)};
}

} // namespace

Operand Translator::load_memory(const ir::Intrinsic& load) {
    const bool is_table = load.imm.mode == ir::Mode::mem_constant;
    if (!is_table && load.imm.mode != ir::Mode::mem_push_const)
        throw CompileError{"VideoCore IV has no buffers, and no memory for a large indexed array"};
    if (const std::optional<uint64_t> offset = ir::constant_bits(load.source(1)); offset && !is_table)
        return uniform(UniformKind::Constant, *offset);

    // The kernel accepts just this sequence.
    const Operand positive = alu(AddOp::Max, get(load.source(1)), {Operand::Kind::Immediate});
    const Operand clamped = alu(AddOp::Min, positive, uniform(UniformKind::MemoryLimit, is_table));
    emit(AddOp::Add, port(Write::TextureS), clamped, uniform(UniformKind::MemoryAddress, is_table));
    signal(Signal::LoadTexel);
    return copy(accumulator(Mux::R4));
}

std::array<Operand, 3> Translator::texture_coordinates(const ir::ImageOp& op, uint32_t slot) {
    const ir::Dim dim = op.image.shape.dim;
    const ir::Value given = op.get(ir::ImageSource::Coord);
    std::array<Operand, 3> coordinates = {get(given, 0), dim == ir::Dim::D1 ? number(0.5f) : get(given, 1)};
    auto& [s, t, r] = coordinates;
    if (dim == ir::Dim::Cube) {
        // The unit wants the major axis at 1.
        r = get(given, 2);
        const Operand scale = reciprocal(alu(AddOp::Fmaxabs, alu(AddOp::Fmaxabs, s, t), r));
        return {fmul(s, scale), fmul(t, scale), fmul(r, scale)};
    }
    if (dim == ir::Dim::Rect) {
        s = fmul(s, uniform(UniformKind::TexelWidth, slot));
        t = fmul(t, uniform(UniformKind::TexelHeight, slot));
    }
    for (unsigned axis : {0, 1}) {
        if (textures_[slot].saturates[axis])
            coordinates[axis] = saturate(coordinates[axis]);
    }
    if (textures_[slot].has_border)
        r = uniform(UniformKind::Border, slot);
    return coordinates;
}

Components Translator::sample(const ir::ImageOp& op) {
    check_sample(op, compiler::texture_slot(op));
    const uint32_t slot = *compiler::texture_slot(op);
    const TextureKey& key = textures_[slot];
    const auto [s, t, r] = texture_coordinates(op, slot);

    const bool has_level = op.get(ir::ImageSource::Lod) || shader_.stage != ir::Stage::Fragment;
    const ir::Value given = op.get(has_level ? ir::ImageSource::Lod : ir::ImageSource::Bias);
    Operand bias = given || has_level ? get(given) : Operand();
    if (key.has_bias)
        bias = given ? fadd(bias, uniform(UniformKind::LodBias, slot)) : uniform(UniformKind::LodBias, slot);

    // Each write takes the next of these from the stream, and so cannot read a uniform of its own.
    const Uniform parameters[] = {
        {UniformKind::TextureBase, slot},
        {UniformKind::TextureSampling, slot},
        {has_level ? UniformKind::TextureCubeAndLevel : UniformKind::TextureCube, slot},
        {}};
    const std::pair<Write, Operand> writes[] = {
        {Write::TextureR, r}, {Write::TextureT, t}, {Write::TextureBias, bias}, {Write::TextureS, s}};
    unsigned count = 0;
    for (const auto& [target, value] : writes) {
        if (value.kind != Operand::Kind::None)
            move(port(target), value.is_uniform() ? copy(value) : value).parameter = parameters[count++];
    }
    signal(Signal::LoadTexel);

    Components texel;
    const Operand word = accumulator(Mux::R4);
    if (key.is_depth) {
        texel.fill(fmul(alu(AddOp::Itof, alu(AddOp::Shr, word, literal(kStencilBits))), number(kDepthScale)));
        return texel;
    }
    for (unsigned byte = 0; byte < texel.size(); ++byte)
        texel[byte] = color_channel(word, byte);
    return texel;
}

} // namespace tepui::vc4

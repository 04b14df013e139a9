// What Gen9's messages cannot do with textures and storage images, in arithmetic. Where that depends on what
// is bound, the shader loads the resource's Parameters, as if the resource were a uniform buffer.

#include "drivers/intel/compiler/translator.h"

#include "compiler/ir/library.h"
#include "compiler/ir/rewrite.h"
#include "compiler/lower/lookups.h"
#include "compiler/pass_table.h"

namespace tepui::intel {

using ir::Builder;
using ir::ImageOp;
using ir::ImageSource;
using ir::Op;
using ir::Value;

namespace {

constexpr unsigned kWordBits = 32, kHalfBitsAfterSign = 15;

Value parameter(Builder& b, Value resource, unsigned index) {
    return b.intrinsic(Op::load_memory, {resource, b.imm(index * sizeof(uint32_t))},
                       {.align = sizeof(uint32_t), .mode = ir::Mode::mem_ubo}, 1);
}

Value ask(Builder& b, Op question, const ImageOp& about, unsigned components) {
    ir::ImageSources sources;
    sources[ImageSource::Image] = about.get(ImageSource::Image);
    if (question == Op::tex_size)
        sources[ImageSource::Lod] = b.imm(0);
    return b.image_op(question, about.image, sources, components);
}

bool apply_least_level(Builder& b, ImageOp& lookup) {
    if (!lookup.get(ImageSource::MinLod))
        return false;
    const Value sampler =
        lookup.get(lookup.get(ImageSource::Sampler) ? ImageSource::Sampler : ImageSource::Image);
    compiler::fold_into_level(b, lookup, parameter(b, sampler, 0));
    return true;
}

bool is_typed(const ImageOp& access, bool writes_images) {
    return access.op == Op::image_store || access.op == Op::image_atomic ||
           (access.op == Op::image_load && !loads_by_sampler(access, writes_images));
}

// To typed messages, each sample is a layer.
void fold_sample_into_layer(Builder& b, ImageOp& access) {
    const Value coord = access.get(ImageSource::Coord), sample = access.get(ImageSource::Sample);
    const Value count = ask(b, Op::tex_samples, access, 1);
    const Value layer =
        access.image.shape.arrayed ? b.umin(b.channel(coord, 2), b.imm(kMostLayers)) : b.imm(0);
    const Value folded =
        b.bcsel(b.ult(sample, count), b.iadd(b.imul(layer, count), sample), b.imm(kMostLayers));
    access.set(b.shader.arena, ImageSource::Coord, b.vec({b.channels(coord, 0, 2), folded}));
    access.set(b.shader.arena, ImageSource::Sample, nullptr);
    access.image.shape.multisampled = false;
    access.image.shape.arrayed = true;
}

// `layout` is a ChannelLayout.
Value unpack_channel(Builder& b, Value words, Value layout, bool is_float) {
    const auto field = [&](size_t byte) { return b.iand(b.ushr(layout, b.imm(8 * byte)), b.imm(0xff)); };
    const Value first = field(offsetof(ChannelLayout, first_bit)),
                bits = field(offsetof(ChannelLayout, bits));
    const Value word = b.bcsel(b.ult(first, b.imm(kWordBits)), b.channel(words, 0), b.channel(words, 1));
    // Shifts count modulo 32.
    const Value unused = b.ineg(bits), at_top = b.ishl(word, b.isub(unused, first));
    const Value number = b.ushr(at_top, unused);
    if (!is_float)
        return number;
    const Value largest = b.ushr(b.imm(~0u), unused), type = field(offsetof(ChannelLayout, type));
    const auto is = [&](ChannelType which) { return b.ieq(type, b.imm(static_cast<uint32_t>(which))); };
    const Value unorm = b.fdiv(b.u2f(number), b.u2f(largest));
    const Value snorm =
        b.fmax(b.fdiv(b.i2f(b.ishr(at_top, unused)), b.u2f(b.ushr(largest, b.imm(1)))), b.imm_float(-1));
    const Value half = b.convert(Op::u2u, b.ishl(number, b.isub(b.imm(kHalfBitsAfterSign), bits)), 16);
    const Value other = b.bcsel(is(ChannelType::Ufloat), b.f2f(half), b.imm_float(0));
    return b.bcsel(is(ChannelType::Unorm), unorm, b.bcsel(is(ChannelType::Snorm), snorm, other));
}

// A format that typed loads do not know is bound as words, and has a layout for its channels.
Value unpack_texel(Builder& b, Value image, Value loaded, bool is_float) {
    ir::Construct* choice = b.begin_if(b.ine(parameter(b, image, 0), b.imm(0)));
    std::array<Value, ir::kMaxComponents> channels{};
    for (unsigned index = 0; index < channels.size(); ++index)
        channels[index] = unpack_channel(b, loaded, parameter(b, image, index), is_float);
    b.break_(choice, std::array{b.vec(channels)});
    b.begin_else(choice);
    b.break_(choice, std::array{loaded});
    b.end(choice);
    return choice->results[0];
}

void complete_load(Builder& b, ImageOp& load) {
    constexpr unsigned kAlpha = 3;
    const Value image = load.get(ImageSource::Image);
    const bool is_float = load.image.shape.texel == ir::Scalar::Float;
    ir::ImageSources sources;
    sources[ImageSource::Image] = image;
    sources[ImageSource::Coord] = load.get(ImageSource::Coord);
    Value texel = b.image_op(Op::image_load, load.image, sources, ir::kMaxComponents);
    // Typed loads know every format of signed integers.
    if (load.image.shape.texel != ir::Scalar::Int)
        texel = unpack_texel(b, image, texel, is_float);
    // Outside the image they give zeros, even for an alpha that the format lacks.
    const Value is_absent =
        b.ushr(parameter(b, image, kAlpha), b.imm(8 * offsetof(ChannelLayout, is_absent)));
    const Value alpha =
        b.bcsel(b.ine(is_absent, b.imm(0)), is_float ? b.imm_float(1) : b.imm(1), b.channel(texel, kAlpha));
    ir::replace(&load, b.channels(b.vec({b.channels(texel, 0, kAlpha), alpha}), 0, load.components));
}

bool rewrite_images(ir::Shader& shader, FunctionRef<bool(Builder&, ImageOp&)> rewrite) {
    return ir::rewrite_instrs(shader, [&](Builder& b, ir::Instr* instr) {
        ImageOp* operation = instr->as<ImageOp>();
        if (operation)
            b.move_before(instr);
        return operation && rewrite(b, *operation);
    });
}

} // namespace

bool writes_images(const ir::Shader& shader) {
    bool found = false;
    ir::for_each_instr(shader, [&](const ir::Instr* instr) {
        found |= instr->op == Op::image_store || instr->op == Op::image_atomic;
    });
    return found;
}

bool loads_by_sampler(const ImageOp& load, bool writes_images) {
    return (!writes_images || load.image.access.has(ir::Access::NoWrite)) &&
           !load.image.access.has_any({ir::Access::Coherent, ir::Access::Volatile});
}

bool lower_images(ir::Shader& shader) {
    const bool writes = writes_images(shader);
    bool has_changed =
        rewrite_images(shader, [](Builder& b, ImageOp& lookup) { return apply_least_level(b, lookup); });
    has_changed |= compiler::run_pass(shader, compiler::pass::lower_cube_lookups);
    has_changed |= rewrite_images(shader, [&](Builder& b, ImageOp& operation) {
        if (!is_typed(operation, writes))
            return false;
        if (operation.image.shape.multisampled)
            fold_sample_into_layer(b, operation);
        if (operation.op == Op::image_load)
            complete_load(b, operation);
        return true;
    });
    return has_changed;
}

} // namespace tepui::intel

#include "meta/blit_shaders.h"

#include "meta/screen_program.h"

#include <cstddef>

namespace tepui::meta {
namespace {

using namespace ir;

Value read_source(Builder& b, const BlitKey& key, Value coord) {
    const ImageInfo image{
        .shape = {.dim = key.dim, .texel = key.texel, .multisampled = key.is_multisampled()}};
    Variable* texture =
        b.shader.add_variable(Mode::uniform, opaque_type(Type::Kind::SampledTexture, image.shape));
    texture->set = kSlotSet;
    texture->binding = 0;

    ImageSources sources;
    sources[ImageSource::Image] = b.deref(texture);
    coord = b.channels(coord, 0, image.shape.dimensions());
    if (!key.is_multisampled()) {
        sources[ImageSource::Coord] = coord;
        return b.image_op(Op::tex_sample, image, sources, 4);
    }
    sources[ImageSource::Coord] = b.f2i(coord);
    const auto fetch = [&](Value sample) -> Value {
        sources[ImageSource::Sample] = sample;
        return b.image_op(Op::tex_fetch, image, sources, 4);
    };
    if (key.per_sample)
        return fetch(b.load(builtin(b, Mode::system_value, Builtin::SampleId, vector_type(Scalar::Int))));
    Value sum = fetch(b.imm(0));
    for (unsigned sample = 1; sample < key.averaged_samples; ++sample)
        sum = b.fadd(sum, fetch(b.imm(sample)));
    return key.averaged_samples == 1 ? sum : b.fmul(sum, b.imm_float(1.0 / key.averaged_samples));
}

void emit_fragment(Builder& b, const BlitKey& key) {
    enum Constant { Scale, Offset, StencilBit };
    const Type* block = struct_type(
        "BlitConstants", {{.name = "scale", .type = floats(4), .offset = offsetof(BlitConstants, scale)},
                          {.name = "offset", .type = floats(4), .offset = offsetof(BlitConstants, offset)},
                          {.name = "stencil_bit",
                           .type = vector_type(Scalar::Uint),
                           .offset = offsetof(BlitConstants, stencil_bit)}});
    Deref* constants = b.deref(b.shader.add_variable(Mode::mem_push_const, block));
    const auto constant = [&](Constant which) { return b.load(b.deref_member(constants, which)); };

    const Value pixel = b.load(builtin(b, Mode::system_value, Builtin::FragCoord, floats(4)));
    const Value position = b.vec({b.channels(pixel, 0, 2), b.zero(2, 32)});
    const Value scale = constant(Scale);
    const Value texel = read_source(b, key, b.ffma(position, scale, constant(Offset)));
    const Value red = b.channel(texel, 0);
    if (key.aspect == hal::Aspect::Color) {
        b.store(first_location(b, Mode::shader_out, vector_type(key.texel, 4)), texel);
    } else if (key.aspect == hal::Aspect::Depth) {
        b.store(builtin(b, Mode::shader_out, Builtin::FragDepth, floats(1)), red);
    } else {
        const Value bit = b.iand(red, constant(StencilBit));
        b.intrinsic(Op::terminate, {b.ieq(bit, b.imm(0))});
    }
}

} // namespace

Ref<hal::Program> create_blit_program(hal::Device& device, const BlitKey& key) {
    return create_screen_program(device, [&](Builder& b) { emit_fragment(b, key); });
}

} // namespace tepui::meta

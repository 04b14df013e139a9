#include "meta/blit_shaders.h"

#include "compiler/ir/builder.h"
#include "compiler/pipeline.h"
#include "tepui/program.h"
#include "util/log.h"

#include <cstddef>

namespace tepui::meta {
namespace {

using namespace ir;

const Type* floats(unsigned components) {
    return vector_type(Scalar::Float, components);
}

Deref* builtin(Builder& b, Mode mode, Builtin which, const Type* type) {
    Variable* variable = b.shader.add_variable(mode, type);
    variable->builtin = which;
    return b.deref(variable);
}

Deref* first_location(Builder& b, Mode mode, const Type* type) {
    Variable* variable = b.shader.add_variable(mode, type);
    variable->location = 0;
    return b.deref(variable);
}

void emit_vertex(Builder& b) {
    const Value position = b.load(first_location(b, Mode::shader_in, floats(2)));
    b.store(builtin(b, Mode::shader_out, Builtin::Position, floats(4)),
            b.vec({position, b.imm_float(0), b.imm_float(1)}));
}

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

std::unique_ptr<Shader> build_shader(Stage stage, FunctionRef<void(Builder&)> emit) {
    auto shader = std::make_unique<Shader>(stage);
    shader->entry = shader->add_function("main");
    Builder b(*shader, *shader->entry);
    emit(b);
    b.return_();
    if (std::string error; !compiler::prepare(*shader, error))
        internal_error("a blit's shader is wrong: %s", error.c_str());
    return shader;
}

} // namespace

Ref<hal::Program> create_blit_program(hal::Device& device, const BlitKey& key) {
    hal::ProgramDesc desc;
    desc.shaders.push_back(build_shader(Stage::Vertex, [](Builder& b) { emit_vertex(b); }));
    desc.shaders.push_back(build_shader(Stage::Fragment, [&](Builder& b) { emit_fragment(b, key); }));
    std::string error;
    Ref<hal::Program> program = device.create_program(std::move(desc), error);
    if (!program)
        internal_error("the device cannot run a blit: %s", error.c_str());
    return program;
}

} // namespace tepui::meta

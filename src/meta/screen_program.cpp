#include "meta/screen_program.h"

#include "compiler/pipeline.h"
#include "tepui/program.h"
#include "util/log.h"

namespace tepui::meta {

using namespace ir;

namespace {

void emit_vertex(Builder& b) {
    const Value position = b.load(first_location(b, Mode::shader_in, floats(2)));
    b.store(builtin(b, Mode::shader_out, Builtin::Position, floats(4)),
            b.vec({position, b.imm_float(0), b.imm_float(1)}));
}

std::unique_ptr<Shader> build_shader(Stage stage, FunctionRef<void(Builder&)> emit) {
    auto shader = std::make_unique<Shader>(stage);
    shader->entry = shader->add_function("main");
    Builder b(*shader, *shader->entry);
    emit(b);
    b.return_();
    if (std::string error; !compiler::prepare(*shader, error))
        internal_error("a shader of our own is wrong: %s", error.c_str());
    return shader;
}

} // namespace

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

Ref<hal::Program> create_program(hal::Device& device, std::initializer_list<StageSource> stages) {
    hal::ProgramDesc desc;
    for (const auto& [stage, emit] : stages)
        desc.shaders.push_back(build_shader(stage, emit));
    std::string error;
    Ref<hal::Program> program = device.create_program(std::move(desc), error);
    if (!program)
        internal_error("the device cannot run a blit or a clear: %s", error.c_str());
    return program;
}

Ref<hal::Program> create_screen_program(hal::Device& device, FunctionRef<void(Builder&)> emit_fragment) {
    return create_program(
        device, {{Stage::Vertex, [](Builder& b) { emit_vertex(b); }}, {Stage::Fragment, emit_fragment}});
}

Ref<hal::Program> create_clear_program(hal::Device& device) {
    return create_screen_program(device, [](Builder& b) {
        const Type* block =
            struct_type("ClearConstants", {{.name = "color", .type = floats(4), .offset = 0}});
        Deref* color = b.deref_member(b.deref(b.shader.add_variable(Mode::mem_push_const, block)), 0);
        b.store(first_location(b, Mode::shader_out, floats(4)), b.load(color));
    });
}

} // namespace tepui::meta

#include "gl/assembly/program.h"

#include "gl/context/objects.h"
#include "gl/fixed/compatibility.h"
#include "gl/state/value.h"
#include "util/log.h"
#include "util/options.h"

#include <algorithm>

namespace tepui::gl {
namespace {

AssemblyState::Target& target_state(const Context& context, ir::Stage stage) {
    return context.compatibility->assembly.target(stage);
}

AssemblyProgram& default_program(const Context& context, ir::Stage stage) {
    Ref<Object>& program = target_state(context, stage).default_program;
    if (!program)
        program = make_ref<AssemblyProgram>(0, stage);
    return static_cast<AssemblyProgram&>(*program);
}

std::vector<std::optional<BuiltinUniform>> find_sources(const arb::Program& code) {
    std::vector<std::optional<BuiltinUniform>> sources;
    for (const arb::Binding& binding : code.bound(arb::File::Parameter)) {
        const std::string variable = std::string(binding.variable).append(binding.suffix);
        sources.push_back(find_builtin_uniform(variable, binding.element, binding.member));
    }
    return sources;
}

// Something that a program uses, and its limit. The native numbers are the same.
struct Usage {
    GLenum name, native_name, limit_name, native_limit_name;
    size_t used;
    size_t limit;
};

#define USAGE(what, used, limit)                                                                             \
    Usage {                                                                                                  \
        GL_PROGRAM_##what##_ARB, GL_PROGRAM_NATIVE_##what##_ARB, GL_MAX_PROGRAM_##what##_ARB,                \
            GL_MAX_PROGRAM_NATIVE_##what##_ARB, used, limit                                                  \
    }

std::vector<Usage> usage_of(const AssemblyProgram& program, const arb::Limits& limits) {
    const arb::Program nothing;
    const arb::Program& code = program.code ? *program.code : nothing;
    const bool is_vertex = program.stage == ir::Stage::Vertex;
    std::vector<Usage> usage{
        USAGE(INSTRUCTIONS, code.instructions.size(), limits.instructions),
        USAGE(TEMPORARIES, code.temporaries, limits.temporaries),
        USAGE(PARAMETERS, code.bound(arb::File::Parameter).size(), limits.parameters),
        USAGE(ATTRIBS, code.bound(arb::File::Attribute).size(), limits.attributes),
        USAGE(ADDRESS_REGISTERS, code.address_registers, is_vertex ? limits.address_registers : 0),
    };
    const arb::TextureUse textures =
        program.code && !is_vertex ? arb::count_texture_use(code) : arb::TextureUse{0, 0};
    const size_t limit = is_vertex ? 0 : limits.instructions;
    usage.push_back(
        USAGE(ALU_INSTRUCTIONS, is_vertex ? 0 : code.instructions.size() - textures.instructions, limit));
    usage.push_back(USAGE(TEX_INSTRUCTIONS, textures.instructions, limit));
    usage.push_back(USAGE(TEX_INDIRECTIONS, textures.indirections, limit));
    return usage;
}

Value program_parameter(const AssemblyProgram& program, const arb::Limits& limits, GLenum name) {
    switch (name) {
    case GL_PROGRAM_LENGTH_ARB: return program.text.size();
    case GL_PROGRAM_FORMAT_ARB: return GL_PROGRAM_FORMAT_ASCII_ARB;
    case GL_PROGRAM_BINDING_ARB: return program.name;
    case GL_PROGRAM_UNDER_NATIVE_LIMITS_ARB: return program.code.has_value();
    case GL_MAX_PROGRAM_ENV_PARAMETERS_ARB: return limits.environment_parameters;
    case GL_MAX_PROGRAM_LOCAL_PARAMETERS_ARB: return limits.local_parameters;
    }
    for (const Usage& usage : usage_of(program, limits)) {
        if (name == usage.name || name == usage.native_name)
            return usage.used;
        if (name == usage.limit_name || name == usage.native_limit_name)
            return usage.limit;
    }
    invalid_enum("program parameter", name);
}

} // namespace

ir::Stage assembly_stage(GLenum target) {
    one_of("program target", target, {GL_VERTEX_PROGRAM_ARB, GL_FRAGMENT_PROGRAM_ARB});
    return target == GL_VERTEX_PROGRAM_ARB ? ir::Stage::Vertex : ir::Stage::Fragment;
}

AssemblyProgram& bound_assembly_program(const Context& context, ir::Stage stage) {
    const Ref<Object>& bound = target_state(context, stage).bound;
    return bound ? static_cast<AssemblyProgram&>(*bound) : default_program(context, stage);
}

AssemblyProgram& assembly_program_for_binding(Context& context, GLenum target, GLuint name) {
    const ir::Stage stage = assembly_stage(target);
    AssemblyProgram& program = name ? *find_or_create(context.shared->assembly_programs, name, false, stage)
                                    : default_program(context, stage);
    if (program.stage != stage)
        invalid_operation("program %u is of the other target", name);
    return program;
}

AssemblyProgram* enabled_assembly_program(const Context& context, ir::Stage stage) {
    if (!context.state.has(stage == ir::Stage::Vertex ? Cap::VertexProgram : Cap::FragmentProgram))
        return nullptr;
    AssemblyProgram& program = bound_assembly_program(context, stage);
    if (!program.code)
        invalid_operation("%s program %u is enabled, and has no code", ir::stage_name(stage).data(),
                          program.name);
    return &program;
}

arb::Limits assembly_limits(const Context& context) {
    // The two stages share the constants, and leave room for the fixed operations.
    const uint32_t vectors = context.capabilities.max_constants_size / sizeof(Vec4) / 3;
    return {.parameters = std::min(vectors, arb::Limits().parameters),
            .attributes = kMaxGenericAttributes,
            .program_matrices = kMaxProgramMatrices,
            .lights = kMaxLights,
            .clip_planes = kMaxClipPlanes,
            .texture_coords = kMaxTextureCoords,
            .texture_units = kMaxStageTextureUnits,
            .draw_buffers = context.capabilities.max_color_attachments};
}

void api::GenProgramsARB(Context& context, GLsizei n, GLuint* names) {
    generate_names(context.shared->assembly_programs, n, names);
}

void api::DeleteProgramsARB(Context& context, GLsizei n, const GLuint* names) {
    delete_objects(context.shared->assembly_programs, n, names, [&](const AssemblyProgram& program) {
        Ref<Object>& bound = target_state(context, program.stage).bound;
        if (bound.get() == &program)
            context.update(bound, nullptr, Dirty::FixedFunction);
    });
}

GLboolean api::IsProgramARB(Context& context, GLuint name) {
    return context.shared->assembly_programs.find(name) != nullptr;
}

void api::BindProgramARB(Context& context, GLenum target, GLuint name) {
    AssemblyProgram& program = assembly_program_for_binding(context, target, name);
    context.update(target_state(context, program.stage).bound, &program, Dirty::FixedFunction);
}

void api::ProgramStringARB(Context& context, GLenum target, GLenum format, GLsizei length,
                           const void* string) {
    AssemblyProgram& program = bound_assembly_program(context, assembly_stage(target));
    one_of("format", format, {GL_PROGRAM_FORMAT_ASCII_ARB});
    check_not_negative("the length", length);
    std::string text = string ? std::string(static_cast<const char*>(string), length) : "";
    if (debug(Debug::Source))
        log_message("%s program:\n%s", ir::stage_name(program.stage).data(), text.c_str());

    arb::Diagnostic error;
    std::optional<arb::Program> code = arb::parse(text, program.stage, assembly_limits(context), error);
    AssemblyState& state = context.compatibility->assembly;
    state.error = error.message;
    state.error_position = code ? -1 : static_cast<GLint>(error.position);
    if (!code)
        invalid_operation("%s", error.message.c_str());
    program.sources = find_sources(*code);
    program.code = std::move(code);
    program.text = std::move(text);
    program.linked = nullptr;
    context.dirty.set(Dirty::FixedFunction);
}

void api::GetProgramivARB(Context& context, GLenum target, GLenum name, GLint* value) {
    program_parameter(bound_assembly_program(context, assembly_stage(target)), assembly_limits(context), name)
        .store(value);
}

void api::GetProgramStringARB(Context& context, GLenum target, GLenum name, void* string) {
    const AssemblyProgram& program = bound_assembly_program(context, assembly_stage(target));
    one_of("name", name, {GL_PROGRAM_STRING_ARB});
    if (string)
        std::ranges::copy(program.text, static_cast<char*>(string));
}

} // namespace tepui::gl

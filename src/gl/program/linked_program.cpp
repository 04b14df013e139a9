// Linking and validation.

#include "gl/program/linked_program.h"

#include "gl/context/context.h"
#include "gl/program/objects.h"
#include "gl/vertex/attribute.h"
#include "util/log.h"
#include "util/options.h"

#include <charconv>

namespace tepui::gl {

namespace {

// gl_Vertex is generic attribute 0, so that the linker gives that location to nothing else.
constexpr std::pair<const char*, unsigned> kNamedAttributes[] = {
    {"gl_Vertex", 0},
    {"gl_Normal", kNormalAttribute},
    {"gl_Color", kColorAttribute},
    {"gl_SecondaryColor", kSecondaryColorAttribute},
    {"gl_FogCoord", kFogCoordAttribute},
};

linker::Options linker_options(const Context& context, const linker::AttributeBindings& bindings) {
    const hal::Capabilities& capabilities = context.device->capabilities();
    linker::Options options = {.limits = shader_limits(context),
                               .default_block_bytes = capabilities.max_constants_size,
                               .texture_slots = capabilities.max_slots,
                               .attribute_bindings = bindings};
    if (context.profile.is_compatibility()) {
        options.attribute_bindings.insert(std::begin(kNamedAttributes), std::end(kNamedAttributes));
        for (unsigned unit = 0; unit < kMaxTextureCoords; ++unit)
            options.attribute_bindings["gl_MultiTexCoord" + std::to_string(unit)] =
                kFirstTexCoordAttribute + unit;
    }
    return options;
}

TextureTarget target_of(const ir::ImageShape& shape) {
    switch (shape.dim) {
    case ir::Dim::D1: return TextureTarget::D1;
    case ir::Dim::D3: return TextureTarget::D3;
    case ir::Dim::Cube: return TextureTarget::Cube;
    case ir::Dim::Rect: return TextureTarget::Rectangle;
    default: return TextureTarget::D2;
    }
}

// The name is "VARIABLE[ELEMENT].MEMBER", in which the last two parts are optional.
void add_builtin_constants(Executable& executable, const linker::Uniform& uniform) {
    const std::string_view name = uniform.name;
    const std::string_view variable = name.substr(0, name.find_first_of("[."));
    const size_t dot = name.find('.');
    const std::string_view member = dot == name.npos ? "" : name.substr(dot + 1);
    unsigned first = 0;
    if (name.substr(variable.size()).starts_with('['))
        std::from_chars(name.data() + variable.size() + 1, name.data() + name.size(), first);
    for (uint32_t element = 0; element < uniform.count; ++element) {
        const uint32_t offset = sizeof(uint32_t) * (uniform.offset + element * uniform.type->scalar_count());
        if (const auto source = find_builtin_uniform(variable, first + element, member))
            executable.builtin_constants.push_back({*source, offset});
    }
}

void describe_to_draws(LinkedProgram& linked) {
    const linker::Program& tables = *linked.tables;
    const auto* bytes = reinterpret_cast<const uint8_t*>(tables.default_block.data());
    linked.constants.assign(bytes, bytes + tables.default_block.size() * sizeof(uint32_t));
    linked.attributes = tables.attribute_mask;
    linked.samplers.resize(tables.texture_slots);
    for (const linker::Uniform& uniform : tables.uniforms) {
        if (uniform.type->is_opaque()) {
            const SamplerSlot slot = {.target = target_of(uniform.type->image),
                                      .shadow = uniform.type->image.shadow,
                                      .active = true};
            std::fill_n(linked.samplers.begin() + uniform.offset, uniform.count, slot);
        } else if (linker::is_builtin_name(uniform.name)) {
            add_builtin_constants(linked, uniform);
        }
    }
}

Ref<LinkedProgram> link_attached(const Context& context, Program& program) {
    std::vector<Ref<CompiledShader>> shaders;
    for (const Ref<Shader>& shader : program.shaders) {
        if (!shader->compiled) {
            program.log = strprintf("error: shader %u is not compiled\n", shader->name);
            return {};
        }
        shaders.push_back(shader->compiled);
    }
    return link_program(context, shaders, program.attribute_bindings, program.log);
}

// Why the program cannot draw in the present state, or an empty string.
std::string find_invalidity(const Program& program) {
    if (!program.link_status)
        return "error: the program is not linked\n";
    std::array<const SamplerSlot*, kMaxTextureUnits> by_unit{};
    for (const SamplerSlot& slot : program.linked->samplers) {
        if (!slot.active)
            continue;
        const SamplerSlot* other = std::exchange(by_unit[slot.unit], &slot);
        if (other && (other->target != slot.target || other->shadow != slot.shadow))
            return strprintf("error: samplers of different types use texture unit %u\n", slot.unit);
    }
    return {};
}

} // namespace

Ref<LinkedProgram> link_program(const Context& context, std::span<const Ref<CompiledShader>> shaders,
                                const linker::AttributeBindings& bindings, std::string& log) {
    std::vector<const glsl::Unit*> units;
    for (const Ref<CompiledShader>& shader : shaders)
        units.push_back(&shader->unit);
    auto linked = make_ref<LinkedProgram>();
    linked->tables = linker::link(units, linker_options(context, bindings), log);
    if (!linked->tables)
        return {};
    describe_to_draws(*linked);
    linked->attribute_interface = Interface::of_attributes(*linked->tables);
    linked->uniform_interface = Interface::of_uniforms(*linked->tables);
    if (!linked->tables->shader(ir::Stage::Vertex))
        return linked;

    std::string error;
    linked->program = context.device->create_program({.shaders = std::move(linked->tables->shaders)}, error);
    if (!linked->program) {
        log += "error: " + error + "\n";
        return {};
    }
    return linked;
}

Executable* select_executable(Context& context) {
    const Program* program = current_program(context);
    return program && program->linked->program ? program->linked.get() : nullptr;
}

void api::BindAttribLocation(Context& context, GLuint program_name, GLuint index, const GLchar* name) {
    Program& program = get_program(context, program_name);
    check_index("index", index, kMaxGenericAttributes);
    if (!name)
        invalid_value("name is null");
    if (linker::is_builtin_name(name))
        invalid_operation("'%s' starts with the reserved prefix gl_", name);
    program.attribute_bindings[name] = index;
}

void api::LinkProgram(Context& context, GLuint name) {
    Program& program = get_program(context, name);
    program.link_status = false;
    program.validate_status = false;
    program.log.clear();
    if (Ref<LinkedProgram> linked = link_attached(context, program)) {
        program.linked = std::move(linked);
        program.link_status = true;
        if (&program == current_program(context))
            context.dirty.set(Dirty::Program);
    } else if (debug(Debug::Errors)) {
        log_message("program %u does not link:\n%s", name, program.log.c_str());
    }
}

void api::ValidateProgram(Context& context, GLuint name) {
    Program& program = get_program(context, name);
    program.log = find_invalidity(program);
    program.validate_status = program.log.empty();
}

} // namespace tepui::gl

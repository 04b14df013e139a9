#include "gl/program/linked_program.h"

#include "gl/context/context.h"
#include "gl/vertex/attribute.h"
#include "tepui/program.h"
#include "util/bits.h"

#include <charconv>

namespace tepui::gl {

namespace {

// Past this, a program forgets its variants and starts again.
constexpr size_t kMaxVariants = 512;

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

void add_sampler_slots(Executable& executable, const linker::Uniform& uniform) {
    const ir::ImageShape& shape = uniform.type->image;
    // The name of a generated shader's sampler ends in its unit.
    const SamplerSlot slot = {
        .target = target_of(shape),
        .shadow = shape.shadow,
        .active = true,
        .in_geometry = uniform.stages.has(ir::Stage::Vertex),
        .unit = static_cast<uint8_t>(linker::is_builtin_name(uniform.name) ? uniform.name.back() - '0' : 0)};
    std::fill_n(executable.samplers.begin() + uniform.offset, uniform.count, slot);
}

void describe_to_draws(Executable& executable, const linker::Program& tables) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(tables.default_block.data());
    executable.constants.assign(bytes, bytes + tables.default_block.size() * sizeof(uint32_t));
    executable.attributes = tables.attribute_mask;
    executable.samplers.resize(tables.texture_slots);
    for (const linker::Uniform& uniform : tables.uniforms) {
        if (uniform.type->is_opaque())
            add_sampler_slots(executable, uniform);
        else if (linker::is_builtin_name(uniform.name))
            add_builtin_constants(executable, uniform);
    }
}

// Gives the shaders to the driver. Null, with the cause in `log`, if it refuses them.
Ref<Executable> create_executable(const Context& context, linker::Program& tables, std::string& log) {
    const auto executable = make_ref<Executable>();
    describe_to_draws(*executable, tables);
    std::string error;
    executable->program = context.device->create_program({.shaders = std::move(tables.shaders)}, error);
    if (!executable->program)
        log += "error: " + error + "\n";
    return executable->program ? executable : nullptr;
}

std::unique_ptr<linker::Program> link_shaders(std::span<const Ref<CompiledShader>> shaders,
                                              const linker::Options& options, std::string& log) {
    std::vector<const glsl::Unit*> units;
    for (const Ref<CompiledShader>& shader : shaders)
        units.push_back(&shader->unit);
    return linker::link(units, options, log);
}

OwnStages find_own_stages(const linker::Program& tables) {
    const ir::Shader* fragment = tables.shader(ir::Stage::Fragment);
    OwnStages own = {.vertex = tables.shader(ir::Stage::Vertex) != nullptr, .fragment = fragment != nullptr};
    if (!fragment)
        return own;
    for (const auto& variable : fragment->variables) {
        if (variable->name == "gl_TexCoord")
            own.tex_coords = low_bits(variable->type->length);
    }
    return own;
}

} // namespace

Ref<LinkedProgram> LinkedProgram::link(const Context& context, std::vector<Ref<CompiledShader>> shaders,
                                       const linker::AttributeBindings& bindings, std::string& log) {
    const auto linked = make_ref<LinkedProgram>();
    // The compatibility profile has fixed functions for whichever stages are missing.
    const bool has_fixed_functions = context.profile.is_compatibility();
    linked->tables = shaders.empty() && has_fixed_functions
                         ? std::make_unique<linker::Program>()
                         : link_shaders(shaders, linker_options(context, bindings), log);
    if (!linked->tables)
        return {};
    describe_to_draws(*linked, *linked->tables);
    linked->attribute_interface = Interface::of_attributes(*linked->tables);
    linked->uniform_interface = Interface::of_uniforms(*linked->tables);
    linked->own_ = find_own_stages(*linked->tables);
    if (has_fixed_functions) {
        linked->shaders_ = std::move(shaders);
        linked->bindings_ = bindings;
    }
    if (linked->own_.vertex && linked->own_.fragment) {
        const Ref<Executable> plain = create_executable(context, *linked->tables, log);
        if (!plain)
            return {};
        linked->variants_[{}] = plain;
        linked->adopt({}, *plain);
    }
    return linked;
}

bool LinkedProgram::select_variant(const Context& context) {
    const VariantKey key = variant_key(context, own_);
    if (key == current_key_)
        return false;
    if (variants_.size() > kMaxVariants)
        variants_.clear();
    Ref<Executable>& variant = variants_[key];
    if (!variant)
        variant = link_variant(context, key);
    adopt(key, *variant);
    return true;
}

Ref<Executable> LinkedProgram::link_variant(const Context& context, const VariantKey& key) const {
    std::vector<Ref<CompiledShader>> shaders = shaders_;
    if (!own_.vertex)
        shaders.push_back(compile_generated(context, ir::Stage::Vertex, fixed_vertex_source(key.vertex)));
    if (!own_.fragment)
        shaders.push_back(
            compile_generated(context, ir::Stage::Fragment, fixed_fragment_source(key.fragment)));
    linker::Options options = linker_options(context, bindings_);
    options.fixed_operations = key.operations;
    options.generated_vertex_stage = !own_.vertex;

    std::string log;
    const auto linked = link_shaders(shaders, options, log);
    const Ref<Executable> variant = linked ? create_executable(context, *linked, log) : nullptr;
    if (!variant)
        invalid_operation("the program leaves no room for the fixed functions: %s", log.c_str());
    variant->generated_vertex_stage = !own_.vertex;
    return variant;
}

void LinkedProgram::adopt(const VariantKey& key, const Executable& variant) {
    current_key_.reset();
    program = variant.program;
    attributes = variant.attributes;
    generated_vertex_stage = variant.generated_vertex_stage;
    builtin_constants = variant.builtin_constants;
    constants.resize(variant.constants.size());
    samplers.resize(tables->texture_slots);
    samplers.insert(samplers.end(), variant.samplers.begin() + tables->texture_slots, variant.samplers.end());
    current_key_ = key;
}

} // namespace tepui::gl

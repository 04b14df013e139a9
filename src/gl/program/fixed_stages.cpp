#include "gl/program/fixed_stages.h"

#include "gl/assembly/ati_shader.h"
#include "gl/assembly/program.h"
#include "gl/fixed/color_clamp.h"
#include "gl/fixed/compatibility.h"
#include "gl/program/selection.h"

#include <charconv>

namespace tepui::gl {

namespace {

using enum ir::Stage;

// Past this, the programs of a stage are forgotten and made again.
constexpr size_t kMaxPrograms = 512;
constexpr uint8_t kAllTexCoords = 0xff;

struct FixedStages : RefCounted {
    ProgramsByKey<FixedVertexKey> vertex;
    ProgramsByKey<FixedFragmentKey> fragment;
};

FixedStages& cache_of(Context& context) {
    if (!context.programs.fixed_stages)
        context.programs.fixed_stages = make_ref<FixedStages>();
    return static_cast<FixedStages&>(*context.programs.fixed_stages);
}

LinkedProgram*& at(StagePrograms& programs, ir::Stage stage) {
    return programs[static_cast<unsigned>(stage)];
}

// The name of a generated shader's own attribute ends in its location.
void place_attributes(ir::Shader& shader) {
    for (const auto& variable : shader.variables) {
        const std::string_view name = variable->name;
        if (variable->mode == ir::Mode::shader_in && !linker::is_builtin_name(name)) {
            std::from_chars(name.begin() + name.find_first_of("0123456789"), name.end(), variable->location);
            variable->name.insert(0, "gl_");
        }
    }
}

template <typename Key>
LinkedProgram* find_or_link(const Context& context, ProgramsByKey<Key>& programs, const Key& key,
                            ir::Stage stage, FunctionRef<std::string()> source) {
    if (const auto found = programs.find(key); found != programs.end())
        return static_cast<LinkedProgram*>(found->second.get());
    const Ref<CompiledShader> compiled = compile_generated(context, stage, source());
    place_attributes(*compiled->unit().shader);
    const Ref<LinkedProgram> program = link_generated(context, compiled->unit());
    program->is_fixed_function = true;
    if (programs.size() >= kMaxPrograms)
        programs.clear();
    programs[key] = program;
    return program.get();
}

glsl::Unit unit_of(const arb::Program& code) {
    glsl::Unit unit{.shader = arb::translate(code)};
    for (const auto& variable : unit.shader->variables) {
        if (variable->mode == ir::Mode::shader_out)
            unit.written_outputs.push_back(variable.get());
    }
    unit.layout.frag_coord = {code.options.has(arb::Option::OriginUpperLeft),
                              code.options.has(arb::Option::PixelCenterInteger)};
    return unit;
}

LinkedProgram* assembly_stage(const Context& context, ir::Stage stage) {
    AssemblyProgram* program = enabled_assembly_program(context, stage);
    if (program && !program->linked)
        program->linked = link_generated(context, unit_of(*program->code));
    return program ? static_cast<LinkedProgram*>(program->linked.get()) : nullptr;
}

LinkedProgram* fixed_vertex_stage(Context& context, const FixedVertexKey& key) {
    return find_or_link(context, cache_of(context).vertex, key, Vertex,
                        [&] { return fixed_vertex_source(key); });
}

// `tex_coords` gets those that it reads.
LinkedProgram* fixed_fragment_stage(Context& context, bool is_lit, uint8_t& tex_coords) {
    if (AtiShader* shader = enabled_ati_shader(context)) {
        const AtiCode& code = shader->code;
        const FixedFragmentKey key = ati_fragment_key(context, code.sampled);
        tex_coords = code.coordinates_with_r | code.coordinates_with_q;
        return find_or_link(context, shader->linked, key, Fragment,
                            [&] { return ati_fragment_source(key, code.text); });
    }
    const FixedFragmentKey key = fragment_key(context, is_lit);
    tex_coords = key.enabled_units;
    return find_or_link(context, cache_of(context).fragment, key, Fragment,
                        [&] { return fixed_fragment_source(key); });
}

} // namespace

GLenum form_of_primitives(const Context& context, StagePrograms& programs) {
    using enum ir::Primitive;
    const ir::Stage last = at(programs, Geometry) ? Geometry : TessEvaluation;
    if (!at(programs, last))
        return context.programs.rasterized_as;
    const ir::ShaderInfo& info = at(programs, last)->tables->shader(last)->info;
    const ir::Primitive primitive = last == Geometry  ? info.output_primitive
                                    : info.point_mode ? Points
                                                      : info.input_primitive;
    return primitive == Points                               ? GL_POINT
           : primitive == LineStrip || primitive == Isolines ? GL_LINE
                                                             : GL_FILL;
}

bool uses_shaders(const Context& context) {
    return context.programs.current || context.programs.pipeline;
}

bool uses_fixed_lighting(const Context& context) {
    return context.state.has(Cap::Lighting) && !context.state.has(Cap::VertexProgram) &&
           !program_of_stage(context, Vertex);
}

void check_assembly_programs(const Context& context) {
    if (!program_of_stage(context, Vertex))
        enabled_assembly_program(context, Vertex);
    if (!program_of_stage(context, Fragment))
        enabled_assembly_program(context, Fragment);
}

linker::FixedOperations add_fixed_stages(Context& context, StagePrograms& programs) {
    LinkedProgram*& vertex = at(programs, Vertex);
    LinkedProgram*& fragment = at(programs, Fragment);
    const bool draws_pixels = context.compatibility->pixel_drawing.is_active;
    if (draws_pixels)
        std::fill(&vertex, &fragment, nullptr);
    else if (!vertex)
        vertex = assembly_stage(context, Vertex);
    if (!fragment)
        fragment = assembly_stage(context, Fragment);

    const bool has_later_stage = at(programs, TessEvaluation) || at(programs, Geometry);
    const bool has_own_vertices = vertex || has_later_stage;
    const bool reads_fog = fragment || has_later_stage || context.state.has(Cap::Fog);
    uint8_t tex_coords = fragment ? fragment->tex_coords : 0;
    if (!fragment)
        fragment = fixed_fragment_stage(context, !vertex && context.state.has(Cap::Lighting), tex_coords);
    if (!vertex)
        vertex = fixed_vertex_stage(
            context, vertex_key(context, has_later_stage ? kAllTexCoords : tex_coords, reads_fog));
    linker::FixedOperations operations =
        operations_key(context, has_own_vertices, form_of_primitives(context, programs));
    operations.flat_colors &= ~fragment->tables->smooth_colors;
    return operations;
}

linker::FixedOperations add_host_vertex_stage(Context& context, StagePrograms& programs,
                                              linker::HostOutputs outputs) {
    LinkedProgram* vertex = at(programs, Vertex) ? at(programs, Vertex) : assembly_stage(context, Vertex);
    FixedVertexKey key;
    if (outputs == linker::HostOutputs::All)
        key = vertex_key(context, kAllTexCoords, true);
    if (key.fog_source && key.fog_source != GL_FOG_COORD)
        key.fog_source = GL_EYE_RADIAL_NV; // the raster distance
    programs = {vertex ? vertex : fixed_vertex_stage(context, key)};
    return {.clip_planes = context.state.clip_planes(),
            .unclamped_vertex_colors = !clamps_vertex_colors(context),
            .host_outputs = outputs};
}

} // namespace tepui::gl

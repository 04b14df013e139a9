#include "linker/stage_layout.h"

#include "compiler/glsl/sema/types.h"
#include "compiler/ir/rewrite.h"
#include "linker/link_error.h"

namespace tepui::linker {

namespace {

using ir::Builtin;
using ir::Mode;

template <typename T>
void merge(const Stage& stage, std::optional<T>& joined, const std::optional<T>& other, const char* what) {
    if (joined && other && joined != other)
        fail("two %s shaders differ in %s", stage.name(), what);
    if (other)
        joined = other;
}

void merge_layout(Stage& stage, const glsl::Unit& unit) {
    glsl::StageLayout& joined = stage.layout;
    const glsl::StageLayout& other = unit.layout;
    merge(stage, joined.input_primitive, other.input_primitive, "the input primitive");
    merge(stage, joined.output_primitive, other.output_primitive, "the output primitive");
    merge(stage, joined.output_vertices, other.output_vertices, "the number of output vertices");
    merge(stage, joined.invocations, other.invocations, "the number of invocations");
    merge(stage, joined.spacing, other.spacing, "the spacing");
    merge(stage, joined.winding, other.winding, "the vertex order");
    merge(stage, joined.workgroup_size, other.workgroup_size, "the workgroup's size");
    merge(stage, joined.frag_coord, other.frag_coord, "the layout of gl_FragCoord");
    merge(stage, joined.depth, other.depth, "the layout of gl_FragDepth");
    joined.point_mode |= other.point_mode;
    joined.advanced_blending |= other.advanced_blending;
    for (const auto& [buffer, stride] : other.xfb_strides) {
        if (joined.xfb_strides.emplace(buffer, stride).first->second != stride)
            fail("two %s shaders differ in the xfb_stride of buffer %u", stage.name(), buffer);
    }
    ir::ShaderInfo& info = stage.shader->info;
    info.early_fragment_tests |= unit.shader->info.early_fragment_tests;
    info.post_depth_coverage |= unit.shader->info.post_depth_coverage;
    info.interlocked |= unit.shader->info.interlocked;
}

void check_redeclarations(const Stage& stage, const glsl::Unit& unit) {
    const ir::Variable* position = unit.shader->find_builtin(Mode::system_value, Builtin::FragCoord);
    if (stage.layout.frag_coord && !unit.layout.frag_coord && position && position->static_use)
        fail("one fragment shader redeclares gl_FragCoord, and another uses it without doing so");
    const ir::Variable* depth = unit.shader->find_builtin(Mode::shader_out, Builtin::FragDepth);
    if (stage.layout.depth && !unit.layout.depth && depth && depth->static_use)
        fail("one fragment shader redeclares gl_FragDepth, and another writes it without doing so");
}

template <typename T>
T required(const Stage& stage, const std::optional<T>& value, const char* what) {
    if (!value)
        fail("the %s shader does not declare %s", stage.name(), what);
    return *value;
}

uint32_t vertex_count(ir::Primitive primitive) {
    switch (primitive) {
    case ir::Primitive::Lines: return 2;
    case ir::Primitive::Triangles: return 3;
    case ir::Primitive::LinesAdjacency: return 4;
    case ir::Primitive::TrianglesAdjacency: return 6;
    default: return 1;
    }
}

void size_vertex_arrays(Stage& stage, Mode mode, uint32_t vertices) {
    for (ir::Variable* variable : stage.variables(mode)) {
        const uint32_t length = variable->type->length;
        if (!stage.is_per_vertex(*variable) || length == vertices)
            continue;
        if (length > vertices || !stage.implicitly_sized.contains(variable))
            fail("'%s' has %u elements, but there are %u vertices", variable->name.c_str(), length, vertices);
        variable->type = ir::array_type(variable->type->element, vertices);
    }
}

void check_streams(const Stage& stage, const glsl::Limits& limits) {
    ir::for_each_instr(*stage.shader, [&](const ir::Instr* instr) {
        if (instr->op != ir::Op::emit_vertex && instr->op != ir::Op::end_primitive)
            return;
        const int stream = instr->as<ir::Intrinsic>()->imm.stream;
        if (stream >= limits.vertex_streams)
            fail("the geometry shader uses a stream outside 0 to %d", limits.vertex_streams - 1);
        if (stream && stage.shader->info.output_primitive != ir::Primitive::Points)
            fail("a geometry shader that uses a stream other than 0 must put out points");
    });
}

// The framebuffer's origin is at the lower left, and its pixels' centres at halves.
void convert_frag_coord(Stage& stage, glsl::FragCoordLayout layout) {
    ir::Variable* converted = stage.shader->find_builtin(Mode::system_value, Builtin::FragCoord);
    if (!converted || layout == glsl::FragCoordLayout())
        return;
    ir::Variable* native = stage.shader->add_variable(converted->mode, converted->type);
    *native = *converted;
    make_temporary(*converted);

    ir::Builder builder = stage.build_at_start();
    const ir::Value position = builder.load(builder.deref(native));
    ir::Value y = builder.channel(position, 1);
    if (layout.origin_upper_left) {
        ir::Variable* height =
            stage.shader->add_variable(Mode::uniform, glsl::float_type(), "gl_FramebufferHeight");
        y = builder.fsub(builder.load(builder.deref(height)), y);
    }
    ir::Value pixel = builder.vec({builder.channel(position, 0), y});
    if (layout.pixel_center_integer)
        pixel = builder.fsub(pixel, builder.imm_float(0.5));
    builder.store(builder.deref(converted), builder.vec({pixel, builder.channels(position, 2, 2)}));
}

// The front end places the members as if there were one block. Here each gets a run for all of the array.
void spread_block_arrays(Stage& stage) {
    for (const glsl::Block& block : stage.blocks) {
        if (block.members.empty() || block.members[0]->location < 0 ||
            block.type->depth() ==
                block.type->without_arrays()->depth() + stage.is_per_vertex(*block.members[0]))
            continue;
        uint64_t location = block.members[0]->location;
        for (ir::Variable* member : block.members) {
            member->location = std::min<uint64_t>(location, INT32_MAX);
            location += stage.vertex_type(*member)->location_count();
        }
    }
}

void apply_layout(Stage& stage, const glsl::Limits& limits) {
    const glsl::StageLayout& layout = stage.layout;
    ir::ShaderInfo& info = stage.shader->info;
    switch (stage.shader->stage) {
    case ir::Stage::Vertex: return;
    case ir::Stage::TessControl:
        info.output_vertices = required(stage, layout.output_vertices, "the number of output vertices");
        size_vertex_arrays(stage, Mode::shader_in, limits.patch_vertices);
        return size_vertex_arrays(stage, Mode::shader_out, info.output_vertices);
    case ir::Stage::TessEvaluation:
        info.input_primitive = required(stage, layout.input_primitive, "its primitive mode");
        info.spacing = layout.spacing.value_or(ir::Spacing::Equal);
        info.winding = layout.winding.value_or(ir::Winding::CounterClockwise);
        info.point_mode = layout.point_mode;
        return size_vertex_arrays(stage, Mode::shader_in, limits.patch_vertices);
    case ir::Stage::Geometry:
        info.input_primitive = required(stage, layout.input_primitive, "its input primitive");
        info.output_primitive = required(stage, layout.output_primitive, "its output primitive");
        info.output_vertices = required(stage, layout.output_vertices, "max_vertices");
        info.invocations = layout.invocations.value_or(1);
        check_streams(stage, limits);
        return size_vertex_arrays(stage, Mode::shader_in, vertex_count(info.input_primitive));
    case ir::Stage::Fragment:
        return convert_frag_coord(stage, layout.frag_coord.value_or(glsl::FragCoordLayout()));
    case ir::Stage::Compute:
        info.workgroup_size = required(stage, layout.workgroup_size, "the workgroup's size");
    }
}

} // namespace

void link_stage_layout(Stage& stage, std::span<const glsl::Unit* const> units, const glsl::Limits& limits) {
    for (const glsl::Unit* unit : units)
        merge_layout(stage, *unit);
    for (const glsl::Unit* unit : units)
        check_redeclarations(stage, *unit);
    apply_layout(stage, limits);
    spread_block_arrays(stage);
}

} // namespace tepui::linker

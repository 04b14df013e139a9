#include "linker/spirv_unit.h"

#include "compiler/glsl/input_limits.h"
#include "compiler/glsl/sema/types.h"
#include "compiler/ir/rewrite.h"
#include "linker/link_error.h"
#include "util/log.h"

namespace tepui::linker {

namespace {

using ir::Mode;

// The version of GLSL whose rules the modules follow.
constexpr unsigned kLanguageVersion = 460;

// Variables of different types may share a binding. `number` tells apart those that have nothing else.
std::string make_name(const ir::Shader& shader, const ir::Variable& variable, size_t number) {
    if (variable.builtin != ir::Builtin::None)
        return strprintf("gl_BuiltIn%u", static_cast<unsigned>(variable.builtin));
    if (variable.location >= 0 && variable.mode == Mode::uniform)
        return strprintf("uniform at location %d", variable.location);
    if (variable.location >= 0)
        return strprintf("location %d, component %u", variable.location, variable.component);
    if (variable.binding >= 0) {
        return strprintf("%s of %ju bytes at binding %d", glsl::type_name(variable.type).c_str(),
                         variable.type->without_arrays()->explicit_size(), variable.binding);
    }
    return strprintf("%s variable %zu", ir::stage_name(shader.stage).data(), number);
}

void describe_variables(glsl::Unit& unit) {
    ir::Shader& shader = *unit.shader;
    ir::for_each_instr(shader, [](ir::Instr* instr) {
        if (instr->op == ir::Op::deref_var)
            instr->as<ir::Deref>()->variable->static_use = true;
    });
    for (size_t index = 0; index < shader.variables.size(); ++index) {
        ir::Variable& variable = *shader.variables[index];
        variable.name = make_name(shader, variable, index);
        if (variable.mode == Mode::shader_out && variable.static_use)
            unit.written_outputs.push_back(&variable);
        // An array of a patch's vertices may have any length.
        if (variable.mode == Mode::shader_in)
            unit.implicitly_sized.push_back(&variable);
    }
}

void describe_layouts(glsl::Unit& unit, const spirv::OpenGlInterface& interface) {
    for (const spirv::OpenGlInterface::Layout& layout : interface.layouts) {
        unit.variable_layouts.push_back(
            {layout.variable, layout.counter_offset, layout.xfb_offset, layout.xfb_buffer, layout.stream});
        if (layout.counter_offset >= 0)
            layout.variable->name += strprintf(", offset %d", layout.counter_offset);
        else if (layout.xfb_stride)
            unit.layout.xfb_strides[layout.xfb_buffer] = layout.xfb_stride;
    }
    const ir::ShaderInfo& info = unit.shader->info;
    glsl::StageLayout& stage = unit.layout;
    stage.input_primitive = info.input_primitive;
    stage.output_primitive = info.output_primitive;
    stage.output_vertices = info.output_vertices;
    stage.invocations = info.invocations;
    stage.spacing = info.spacing;
    stage.winding = info.winding;
    stage.point_mode = info.point_mode;
    stage.workgroup_size = info.workgroup_size;
    stage.frag_coord = {interface.origin_upper_left, interface.pixel_center_integer};
}

// Structs that repeat each other can have exponentially many members.
void count_members(const ir::Type& type, uint32_t& count) {
    for (const ir::Member& member : type.without_arrays()->members) {
        check_limit("shader", ++count, "members in one structure", glsl::kMaxStructFields);
        count_members(*member.type, count);
    }
}

// What the GLSL front end refuses as it compiles.
void check_limits(const glsl::Unit& unit, const glsl::Limits& limits) {
    const ir::ShaderInfo& info = unit.shader->info;
    const std::string user = "shader";
    for (const auto& variable : unit.shader->variables) {
        uint32_t members = 0;
        count_members(*variable->type, members);
        if (variable->mode == Mode::uniform)
            check_limit(user, variable->type->scalar_count(), "scalars in one uniform",
                        glsl::kMaxVariableScalars);
    }
    for (const glsl::VariableLayout& layout : unit.variable_layouts)
        check_limit(user, uint64_t{layout.stream} + 1, "streams", limits.vertex_streams);
    for (size_t axis = 0; axis < info.workgroup_size.size(); ++axis)
        check_limit(user, info.workgroup_size[axis], "invocations along an axis",
                    limits.workgroup_size[axis]);
    check_limit(user, info.workgroup_invocations(), "invocations in a workgroup",
                limits.workgroup_invocations);
    check_limit(user, info.invocations, "invocations", limits.geometry_invocations);
    check_limit(user, info.output_vertices, "output vertices",
                unit.shader->stage == ir::Stage::Geometry ? limits.geometry_output_vertices
                                                          : limits.patch_vertices);
}

} // namespace

glsl::Unit translate_spirv(std::span<const uint8_t> bytes, spirv::Options options,
                           const glsl::Limits& limits) {
    spirv::OpenGlInterface interface;
    options.opengl = &interface;
    glsl::Unit unit = {.version = kLanguageVersion};
    std::string error;
    unit.shader = spirv::translate(bytes, options, error);
    if (!unit.shader) {
        unit.log = "error: " + error + "\n";
        return unit;
    }
    describe_variables(unit);
    describe_layouts(unit, interface);
    if (!attempt([&] { check_limits(unit, limits); }, unit.log))
        unit.shader = nullptr;
    return unit;
}

} // namespace tepui::linker

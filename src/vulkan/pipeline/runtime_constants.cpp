#include "vulkan/pipeline/runtime_constants.h"

#include "compiler/ir/builder.h"

namespace tepui::vk {
namespace {

using ir::Builtin;
using ir::Value;

// Turns a system value into a private variable, which the shader first sets to `value(builder, original)`.
void redefine(ir::Shader& shader, ir::Variable& variable,
              FunctionRef<Value(ir::Builder&, ir::Variable&)> value) {
    ir::Variable& original = *shader.add_variable(variable.mode, variable.type) = variable;
    variable.mode = ir::Mode::shader_temp;
    variable.builtin = Builtin::None;
    ir::for_each_instr(shader.entry->body, [&](ir::Instr* instr) {
        if (ir::Deref* deref = instr->as<ir::Deref>(); deref && deref->root_variable() == &variable)
            deref->mode = variable.mode;
    });
    ir::Builder b(shader, *shader.entry);
    b.move_to_start(shader.entry->body);
    const Value result = value(b, original);
    b.store(b.deref(&variable), result);
}

Value load_constant(ir::Builder& b, const ir::Type* type, uint32_t offset) {
    const ir::Type* block = ir::struct_type({}, {{.type = type, .offset = static_cast<int32_t>(offset)}});
    return b.load(b.deref_member(b.deref(b.shader.add_variable(ir::Mode::mem_push_const, block)), 0));
}

void add_constant(ir::Shader& shader, ir::Variable& variable, uint32_t offset,
                  std::array<uint64_t, 3> scale = {1, 1, 1}) {
    redefine(shader, variable, [&](ir::Builder& b, ir::Variable& original) {
        const Value own = b.load(b.deref(&original));
        const Value added = load_constant(b, original.type, offset);
        return b.iadd(own, b.imul(added, b.constant(std::span(scale).first(own->components), 32)));
    });
}

} // namespace

void apply_runtime_constants(ir::Shader& shader, uint32_t offset, bool has_first_workgroup) {
    const uint32_t first_workgroup = offset + offsetof(RuntimeConstants, first_workgroup);
    const auto [width, height, depth] = shader.info.workgroup_size;
    for (size_t index = 0, count = shader.variables.size(); index < count; ++index) {
        ir::Variable& variable = *shader.variables[index];
        if (variable.builtin == Builtin::ViewIndex) {
            redefine(shader, variable, [&](ir::Builder& b, ir::Variable& original) {
                return load_constant(b, original.type, offset + offsetof(RuntimeConstants, view_index));
            });
        } else if (variable.builtin == Builtin::WorkgroupId && has_first_workgroup) {
            add_constant(shader, variable, first_workgroup);
        } else if (variable.builtin == Builtin::GlobalInvocationId && has_first_workgroup) {
            add_constant(shader, variable, first_workgroup, {width, height, depth});
        }
    }
}

} // namespace tepui::vk

#include "compiler/spirv/instructions.h"

namespace tepui::spirv {
namespace {

void zero(Context& context, ir::Deref* target);

// Each invocation takes the elements from `first` on, `step` apart.
void zero_elements(Context& context, ir::Deref* array, Value first, uint32_t step) {
    ir::Builder& b = context.b;
    ir::Construct* loop = b.begin_loop({&first, 1});
    const Value index = loop->header[0];
    ir::Construct* is_done = b.begin_if(b.uge(index, b.imm(array->type->length)));
    b.break_(loop);
    b.end(is_done);
    zero(context, b.deref_array(array, index));
    const Value next = b.iadd(index, b.imm(step));
    b.continue_(loop, {&next, 1});
    b.end(loop);
}

void zero(Context& context, ir::Deref* target) {
    ir::Builder& b = context.b;
    const ir::Type* type = target->type;
    context.spend(kInstructionCost);
    if (type->is_vector())
        return b.store(target, b.zero(type->components, type->bit_size));
    if (type->is_array())
        return zero_elements(context, target, b.imm(0), 1);
    for (uint32_t index = 0; index < type->length; ++index)
        zero(context, b.deref_child(target, index));
}

} // namespace

void zero_workgroup_variables(Context& context) {
    if (context.zeroed_variables.empty())
        return;
    ir::Builder& b = context.b;
    b.move_to_start(b.function.body);
    const Value invocation = load_builtin(context, spv::BuiltInLocalInvocationIndex);
    for (const Place& place : context.zeroed_variables) {
        if (place.type->is_array())
            zero_elements(context, deref(context, place), invocation,
                          context.shader.info.workgroup_invocations());
        else
            zero(context, deref(context, place));
    }
    b.intrinsic(ir::Op::barrier, {}, workgroup_barrier(ir::Mode::mem_shared));
}

} // namespace tepui::spirv

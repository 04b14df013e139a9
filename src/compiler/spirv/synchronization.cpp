// Atomics and barriers.

#include "compiler/spirv/instructions.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::spirv {
namespace {

using ir::AtomicOp;

ir::Scope scope(Context& context, Id id) {
    switch (context.constant_integer(id)) {
    case spv::ScopeInvocation: return ir::Scope::None;
    case spv::ScopeSubgroup: return ir::Scope::Subgroup;
    case spv::ScopeWorkgroup: return ir::Scope::Workgroup;
    case spv::ScopeDevice:
    case spv::ScopeQueueFamily: return ir::Scope::Device;
    default: fail("%%%u is not a scope that shaders have", id);
    }
}

// The memory part of a barrier.
ir::Immediates ordering(Context& context, Id scope_id, Id semantics_id) {
    const uint32_t both =
        spv::MemorySemanticsAcquireReleaseMask | spv::MemorySemanticsSequentiallyConsistentMask;
    const uint64_t bits = context.constant_integer(semantics_id);
    const bool acquires = bits & (both | spv::MemorySemanticsAcquireMask);
    const bool releases = bits & (both | spv::MemorySemanticsReleaseMask);
    ir::Immediates result = {.memory_scope = scope(context, scope_id)};
    result.modes.set(ir::Mode::mem_ssbo, bits & (spv::MemorySemanticsUniformMemoryMask |
                                                 spv::MemorySemanticsAtomicCounterMemoryMask));
    result.modes.set(ir::Mode::shader_out, bits & spv::MemorySemanticsOutputMemoryMask);
    result.modes.set(ir::Mode::mem_shared, bits & spv::MemorySemanticsWorkgroupMemoryMask);
    result.modes.set(ir::Mode::uniform, bits & spv::MemorySemanticsImageMemoryMask);
    if (result.modes.empty() || result.memory_scope == ir::Scope::None || !(acquires || releases))
        return {};
    result.semantics = acquires && releases ? ir::Semantics::AcquireRelease
                       : acquires           ? ir::Semantics::Acquire
                                            : ir::Semantics::Release;
    return result;
}

void emit_barrier(Context& context, const ir::Immediates& barrier) {
    if (barrier != ir::Immediates{})
        context.b.intrinsic(ir::Op::barrier, {}, barrier);
}

// Emits one half of an atomic's ordering: the release before it, or the acquire after it.
void emit_half(Context& context, ir::Immediates order, ir::Semantics half) {
    if (order.semantics != half && order.semantics != ir::Semantics::AcquireRelease)
        return;
    order.semantics = half;
    emit_barrier(context, order);
}

constexpr std::pair<spv::Op, AtomicOp> kBinaryAtomics[] = {
    {spv::OpAtomicStore, AtomicOp::Exchange}, {spv::OpAtomicExchange, AtomicOp::Exchange},
    {spv::OpAtomicIAdd, AtomicOp::Add},       {spv::OpAtomicSMin, AtomicOp::IMin},
    {spv::OpAtomicUMin, AtomicOp::UMin},      {spv::OpAtomicSMax, AtomicOp::IMax},
    {spv::OpAtomicUMax, AtomicOp::UMax},      {spv::OpAtomicAnd, AtomicOp::And},
    {spv::OpAtomicOr, AtomicOp::Or},          {spv::OpAtomicXor, AtomicOp::Xor},
    {spv::OpAtomicFAddEXT, AtomicOp::FAdd},   {spv::OpAtomicFMinEXT, AtomicOp::FMin},
    {spv::OpAtomicFMaxEXT, AtomicOp::FMax},
};

struct Update {
    AtomicOp op;
    Value data;
    Value compare = nullptr;
};

Update update_of(Context& context, const Instruction& instruction) {
    const ir::Type* type = instruction.info->has_result ? context.result_vector(instruction)
                                                        : context.value(instruction[3]).type;
    require(type->is_scalar() && type->bit_size >= 32, "the value is not a scalar of 32 or 64 bits");
    const auto operand = [&](size_t index) { return context.scalar(instruction[index], class_of(type)); };
    const auto add = [&](int64_t amount) {
        return Update{AtomicOp::Add, context.b.imm(amount & low_bits(type->bit_size), type->bit_size)};
    };
    switch (instruction.op) {
    case spv::OpAtomicLoad: return add(0);
    case spv::OpAtomicIIncrement: return add(1);
    case spv::OpAtomicIDecrement: return add(-1);
    case spv::OpAtomicISub: return {AtomicOp::Add, context.b.ineg(operand(3))};
    case spv::OpAtomicCompareExchange: return {AtomicOp::CompareExchange, operand(4), operand(5)};
    default: break;
    }
    for (const auto& [opcode, op] : kBinaryAtomics) {
        if (opcode == instruction.op)
            return {op, operand(3)};
    }
    fail_unsupported();
}

Value memory_atomic(Context& context, const Instruction& instruction, const Update& update) {
    const Place place = context.pointer(instruction[0]);
    const unsigned bit_size = update.data->bit_size;
    require(place.type->is_scalar() && place.type->bit_size == bit_size,
            "the pointer is not to the value's type");
    // A back end may load 64 bits as two words.
    const bool is_counter = place.mode() == ir::Mode::uniform;
    if (instruction.op == spv::OpAtomicLoad && bit_size == 32 && !is_counter)
        return load(context, place, {ir::Access::Volatile, ir::Access::Coherent}).columns.columns[0];
    return access_scalar(context, place, bit_size, [&](ir::Deref* target) {
        const Value sources[] = {target, update.data, update.compare};
        return context.b.intrinsic(ir::Op::atomic_deref, std::span(sources, update.compare ? 3 : 2),
                                   {.atomic = update.op}, 1, bit_size);
    });
}

} // namespace

void translate_atomic(Context& context, const Instruction& instruction) {
    const Update update = update_of(context, instruction);
    const ir::Immediates order = ordering(context, instruction[1], instruction[2]);
    const Object& target = context.object(instruction[0]);
    emit_half(context, order, ir::Semantics::Release);
    const Value old = target.kind == Object::Kind::Texel
                          ? texel_atomic(context, target, update.op, update.data, update.compare)
                          : memory_atomic(context, instruction, update);
    emit_half(context, order, ir::Semantics::Acquire);
    if (instruction.info->has_result)
        context.define_result(instruction, old);
}

ir::Immediates workgroup_barrier(ir::Mode mode) {
    return {.modes = mode,
            .execution_scope = ir::Scope::Workgroup,
            .memory_scope = ir::Scope::Workgroup,
            .semantics = ir::Semantics::AcquireRelease};
}

void translate_barrier(Context& context, const Instruction& instruction) {
    if (instruction.op == spv::OpMemoryBarrier)
        return emit_barrier(context, ordering(context, instruction[0], instruction[1]));
    if (instruction.op != spv::OpControlBarrier)
        fail_unsupported();
    ir::Immediates barrier = ordering(context, instruction[1], instruction[2]);
    barrier.execution_scope = scope(context, instruction[0]);
    const ir::Stage stage = context.shader.stage;
    const bool has_workgroup = stage == ir::Stage::Compute || stage == ir::Stage::TessControl;
    const ir::Scope widest = has_workgroup ? ir::Scope::Workgroup : ir::Scope::Subgroup;
    require(barrier.execution_scope <= widest, "the execution scope is too wide for this stage");
    // There it orders the outputs, whatever its semantics say.
    if (stage == ir::Stage::TessControl && barrier.execution_scope == ir::Scope::Workgroup) {
        barrier.modes.set(ir::Mode::shader_out);
        barrier.memory_scope = std::max(barrier.memory_scope, ir::Scope::Workgroup);
        barrier.semantics = ir::Semantics::AcquireRelease;
    }
    emit_barrier(context, barrier);
}

} // namespace tepui::spirv

// Atomic operations and barriers.
#include "compiler/glsl/builtins/function_table.h"

namespace tepui::glsl {
namespace {

using ir::AtomicOp;
using ir::Mode;
using ir::Op;
using ir::Scope;
using ir::Value;

// `compare` may be null.
Value emit_atomic(BuiltinCall& call, AtomicOp op, Value data, Value compare = nullptr) {
    const Operand& memory = call.arguments[0];
    const Value place = memory.lanes.count && !memory.place->type->is_scalar()
                            ? call.b.deref_child(memory.place, memory.lanes.picks[0])
                            : memory.place;
    const Value sources[] = {place, data, compare};
    const ir::Immediates immediates{.access = memory.access,
                                    .atomic = atomic_for(op, call.function.result->scalar)};
    return call.b.intrinsic(Op::atomic_deref, {sources, compare ? 3u : 2u}, immediates, 1);
}

template <AtomicOp kOp>
Value on_counter(BuiltinCall& call) {
    return kOp == AtomicOp::CompareExchange ? emit_atomic(call, kOp, call[2], call[1])
                                            : emit_atomic(call, kOp, call[1]);
}

void check_atomic_memory(BuiltinCall& call) {
    const Operand& memory = call.arguments[0];
    if (!memory.place || !ir::Modes{Mode::mem_ssbo, Mode::mem_shared}.has(memory.place->mode))
        call.c.fail("an atomic function needs a buffer or shared variable");
    mark_written(call.c, memory);
    check_readable(call.c, memory);
}

template <AtomicOp kOp>
Value on_memory(BuiltinCall& call) {
    check_atomic_memory(call);
    return on_counter<kOp>(call);
}

// The IR compares bits. As floats, no NaN is equal, and the other zero is, which takes another try.
Value swap_equal_float(BuiltinCall& call) {
    check_atomic_memory(call);
    ir::Builder& b = call.b;
    const Value compared = call[1];
    const Value data = b.bcsel(ir::library::is_nan(b, compared), compared, call[2]);
    ir::Construct* loop = b.begin_loop({&compared, 1});
    const Value old = emit_atomic(call, AtomicOp::CompareExchange, data, loop->header[0]);
    const Value is_equal = b.feq(old, compared);
    ir::Construct* retry = b.begin_if(b.iand(is_equal, b.ine(old, loop->header[0])));
    b.continue_(loop, {&old, 1});
    b.end(retry);
    b.break_(loop, {&old, 1});
    b.end(loop);
    return loop->results[0];
}

// Only the decrement gives the new value.
template <int kAmount>
Value add_to_counter(BuiltinCall& call) {
    const Value amount = call.b.imm(static_cast<uint32_t>(kAmount));
    const Value old = emit_atomic(call, AtomicOp::Add, amount);
    return kAmount < 0 ? call.b.iadd(old, amount) : old;
}

Value subtract_from_counter(BuiltinCall& call) {
    return emit_atomic(call, AtomicOp::Add, call.b.ineg(call[1]));
}

// Atomic counters end up in storage buffers, and `uniform` stands for images.
template <Scope kScope, Mode... kModes>
Value memory_barrier(BuiltinCall& call) {
    call.b.intrinsic(
        Op::barrier, {},
        {.modes = {kModes...}, .memory_scope = kScope, .semantics = ir::Semantics::AcquireRelease});
    return nullptr;
}

Value control_barrier(BuiltinCall& call) {
    const Context& c = call.c;
    const bool is_in_main = c.function && c.function->code == c.shader.entry;
    if (c.is_stage(kTessControl) && (!is_in_main || c.has_return || call.b.region().parent))
        c.fail("barrier() must be in main, outside control flow and before any return");
    call.b.intrinsic(Op::barrier, {},
                     {.modes = c.is_stage(kCompute) ? Mode::mem_shared : Mode::shader_out,
                      .execution_scope = Scope::Workgroup,
                      .memory_scope = Scope::Workgroup,
                      .semantics = ir::Semantics::AcquireRelease});
    return nullptr;
}

constexpr Availability kAtomics{430, 310, {ARB_shader_storage_buffer_object, ARB_compute_shader}};
constexpr Availability kFloatSums{0, 0, {NV_shader_atomic_float}};
constexpr Availability kFloatExtremes{0, 0, {INTEL_shader_atomic_float_minmax}};
constexpr Availability kCounterOps{460};
constexpr Availability kCounterOpsArb{0, 0, {ARB_shader_atomic_counter_ops}};
constexpr std::string_view kMemoryAndData = "highp S(ref S, S)";
constexpr std::string_view kCounterAndData = "uint(atomic_uint, uint)";

constexpr FunctionRow kRows[] = {
    {"atomicAdd", kMemoryAndData, "iu", kAtomics, on_memory<AtomicOp::Add>},
    {"atomicMin", kMemoryAndData, "iu", kAtomics, on_memory<AtomicOp::IMin>},
    {"atomicMax", kMemoryAndData, "iu", kAtomics, on_memory<AtomicOp::IMax>},
    {"atomicAnd", kMemoryAndData, "iu", kAtomics, on_memory<AtomicOp::And>},
    {"atomicOr", kMemoryAndData, "iu", kAtomics, on_memory<AtomicOp::Or>},
    {"atomicXor", kMemoryAndData, "iu", kAtomics, on_memory<AtomicOp::Xor>},
    {"atomicExchange", kMemoryAndData, "iu", kAtomics, on_memory<AtomicOp::Exchange>},
    {"atomicCompSwap", "highp S(ref S, S, S)", "iu", kAtomics, on_memory<AtomicOp::CompareExchange>},
    {"atomicAdd", kMemoryAndData, "f", kFloatSums, on_memory<AtomicOp::Add>},
    {"atomicExchange", kMemoryAndData, "f", kFloatSums, on_memory<AtomicOp::Exchange>},
    {"atomicMin", kMemoryAndData, "f", kFloatExtremes, on_memory<AtomicOp::IMin>},
    {"atomicMax", kMemoryAndData, "f", kFloatExtremes, on_memory<AtomicOp::IMax>},
    {"atomicExchange", kMemoryAndData, "f", kFloatExtremes, on_memory<AtomicOp::Exchange>},
    {"atomicCompSwap", "highp S(ref S, S, S)", "f", kFloatExtremes, swap_equal_float},

    {"atomicCounter", "uint(atomic_uint)", "u", kAtomicCounters, add_to_counter<0>},
    {"atomicCounterIncrement", "uint(atomic_uint)", "u", kAtomicCounters, add_to_counter<1>},
    {"atomicCounterDecrement", "uint(atomic_uint)", "u", kAtomicCounters, add_to_counter<-1>},
#define COUNTER_OP(name, signature, emit)                                                                    \
    {"atomicCounter" name, signature, "u", kCounterOps, emit}, {                                             \
        "atomicCounter" name "ARB", signature, "u", kCounterOpsArb, emit                                     \
    }
    COUNTER_OP("Add", kCounterAndData, on_counter<AtomicOp::Add>),
    COUNTER_OP("Subtract", kCounterAndData, subtract_from_counter),
    COUNTER_OP("Min", kCounterAndData, on_counter<AtomicOp::UMin>),
    COUNTER_OP("Max", kCounterAndData, on_counter<AtomicOp::UMax>),
    COUNTER_OP("And", kCounterAndData, on_counter<AtomicOp::And>),
    COUNTER_OP("Or", kCounterAndData, on_counter<AtomicOp::Or>),
    COUNTER_OP("Xor", kCounterAndData, on_counter<AtomicOp::Xor>),
    COUNTER_OP("Exchange", kCounterAndData, on_counter<AtomicOp::Exchange>),
    COUNTER_OP("CompSwap", "uint(atomic_uint, uint, uint)", on_counter<AtomicOp::CompareExchange>),
#undef COUNTER_OP

    {"barrier", "void()", "f", kAlways.in(kTessControl | kCompute), control_barrier},
    {"memoryBarrier",
     "void()",
     "f",
     {420, 310, {ARB_shader_image_load_store, ARB_compute_shader}},
     memory_barrier<Scope::Device, Mode::mem_ssbo, Mode::mem_shared, Mode::uniform>},
    {"memoryBarrierAtomicCounter", "void()", "f", kComputeShaders,
     memory_barrier<Scope::Device, Mode::mem_ssbo>},
    {"memoryBarrierBuffer", "void()", "f", kComputeShaders, memory_barrier<Scope::Device, Mode::mem_ssbo>},
    {"memoryBarrierImage", "void()", "f", kComputeShaders, memory_barrier<Scope::Device, Mode::uniform>},
    {"memoryBarrierShared", "void()", "f", kAlways.in(kCompute),
     memory_barrier<Scope::Workgroup, Mode::mem_shared>},
    {"groupMemoryBarrier", "void()", "f", kAlways.in(kCompute),
     memory_barrier<Scope::Workgroup, Mode::mem_ssbo, Mode::mem_shared, Mode::uniform>},
};

} // namespace

AtomicOp atomic_for(AtomicOp op, ir::Scalar scalar) {
    const bool is_float = scalar == ir::Scalar::Float;
    if (scalar == ir::Scalar::Int)
        return op;
    switch (op) {
    case AtomicOp::Add: return is_float ? AtomicOp::FAdd : op;
    case AtomicOp::IMin: return is_float ? AtomicOp::FMin : AtomicOp::UMin;
    case AtomicOp::IMax: return is_float ? AtomicOp::FMax : AtomicOp::UMax;
    default: return op;
    }
}

std::span<const FunctionRow> memory_functions() {
    return kRows;
}

} // namespace tepui::glsl

#include "drivers/amd/compiler/translator.h"

#include <algorithm>
#include <cstddef>

namespace tepui::amd {

using ir::Mode;
using ir::Op;

namespace {

enum AddressSpace : unsigned { Shared = 3, Constant = 4 };
constexpr unsigned kAlignment = 16;

struct Atomic {
    const char* name;
    LLVMAtomicRMWBinOp op;
};
// By ir::AtomicOp.
constexpr Atomic kAtomics[] = {{"add", LLVMAtomicRMWBinOpAdd},   {"smin", LLVMAtomicRMWBinOpMin},
                               {"smax", LLVMAtomicRMWBinOpMax},  {"umin", LLVMAtomicRMWBinOpUMin},
                               {"umax", LLVMAtomicRMWBinOpUMax}, {"and", LLVMAtomicRMWBinOpAnd},
                               {"or", LLVMAtomicRMWBinOpOr},     {"xor", LLVMAtomicRMWBinOpXor},
                               {"swap", LLVMAtomicRMWBinOpXchg}, {"cmpswap"}};

const Atomic& atomic_of(ir::AtomicOp op) {
    if (static_cast<size_t>(op) >= std::size(kAtomics))
        throw CompileError{"the GPU has no atomic operations on floats"};
    return kAtomics[static_cast<size_t>(op)];
}

} // namespace

unsigned cache_policy(ir::AccessFlags access) {
    return access.has_any({ir::Access::Coherent, ir::Access::Volatile}) ? GloballyCoherent | DeviceCoherent
                                                                        : 0;
}

std::string atomic_name(ir::AtomicOp op) {
    return atomic_of(op).name;
}

Value Translator::declare_global(Value contents, unsigned space) {
    const Value variable = LLVMAddGlobalInAddressSpace(module, LLVMTypeOf(contents), "", space);
    LLVMSetInitializer(variable, contents);
    LLVMSetLinkage(variable, LLVMInternalLinkage);
    LLVMSetGlobalConstant(variable, space == Constant);
    LLVMSetAlignment(variable, kAlignment);
    return variable;
}

Value Translator::declare_shared(uint32_t bytes) {
    return declare_global(LLVMGetUndef(LLVMArrayType2(integers(8), bytes)), Shared);
}

// Only an allocation in the first block has a fixed place. The builder takes its address space from the
// layout.
Value Translator::declare_local(Type type) {
    const LLVMBasicBlockRef place = current_block(), first = LLVMGetEntryBasicBlock(function);
    LLVMSetDataLayout(module, "A5");
    LLVMPositionBuilder(builder, first, LLVMGetBasicBlockTerminator(first));
    const Value local = LLVMBuildAlloca(builder, type, "");
    LLVMPositionBuilderAtEnd(builder, place);
    return local;
}

void Translator::declare_memory() {
    if (shader->info.shared_size)
        shared_ = declare_shared(shader->info.shared_size);
    if (const std::vector<uint8_t>& data = shader->constant_data; !data.empty())
        constant_data_ = declare_global(
            LLVMConstStringInContext2(context, reinterpret_cast<const char*>(data.data()), data.size(), true),
            Constant);
    if (shader->info.scratch_size)
        scratch_ = declare_local(LLVMArrayType2(i32, (shader->info.scratch_size + 3) / 4));
}

// A pair of the table's address and the descriptor's offset, which is often constant.
Value Translator::descriptor_address(const ir::Intrinsic& resource) {
    const ir::Immediates& imm = resource.imm;
    Value index = get(resource.source(0));
    if (imm.count)
        index = apply("umin", {index, number(imm.count - 1)});
    if (resource.source(0)->op != Op::constant)
        index = apply("amdgcn.readfirstlane", {index});
    const Value table = imm.set == ir::kSlotSet
                            ? user_data(Slots)
                            : load_constant(i32, user_data(Sets), number(imm.set * sizeof(uint32_t)));
    return join(std::array{
        table, multiply(add(index, number(program.descriptor_index(imm))), number(sizeof(DescriptorBytes)))});
}

Value Translator::descriptor_words(const ir::Instr* resource, size_t offset, unsigned count) {
    return load_constant(integers(32, count), part(get(resource), 0),
                         add(part(get(resource), 1), number(offset)));
}

Value Translator::raw_buffer(Value address, Value size) {
    const std::array<uint32_t, 4> words = raw_descriptor(amd::join(0, kAddressHigh), 0);
    return join(std::array{address, number(words[1]), size, number(words[3])});
}

Value Translator::access_memory(const ir::Intrinsic& access) {
    const Value bytes = get(access.source(1));
    switch (access.imm.mode) {
    case Mode::mem_push_const:
        return access_buffer(access, raw_buffer(user_data(Constants), user_data(ConstantsSize)));
    case Mode::mem_ubo:
    case Mode::mem_ssbo: return access_buffer(access, descriptor_words(access.source(0), 0, 4));
    case Mode::mem_shared: return access_pointer(access, offset(shared_, bytes));
    case Mode::mem_constant: return access_pointer(access, offset(constant_data_, bytes));
    case Mode::function_temp: return access_pointer(access, offset(scratch_, bytes));
    default: throw CompileError{"the GPU's shaders have no device addresses"};
    }
}

Value Translator::access_buffer(const ir::Intrinsic& access, Value descriptor) {
    const Value bytes = get(access.source(1)), none = number(0);
    if (access.op == Op::load_memory) {
        const Type type = type_of(access);
        if (access.imm.mode != Mode::mem_ssbo)
            return call("amdgcn.s.buffer.load" + suffix(type), type, {descriptor, bytes, none});
        return call("amdgcn.raw.buffer.load" + suffix(type), type,
                    {descriptor, bytes, none, number(cache_policy(access.imm.access))});
    }
    const Value data = get(access.source(2));
    if (access.op == Op::store_memory)
        return call("amdgcn.raw.buffer.store" + suffix(LLVMTypeOf(data)), nothing,
                    {data, descriptor, bytes, none, none});
    const std::string name = "amdgcn.raw.buffer.atomic." + atomic_name(access.imm.atomic);
    return access.imm.atomic == ir::AtomicOp::CompareExchange
               ? apply(name, {data, get(access.source(3)), descriptor, bytes, none, none})
               : apply(name, {data, descriptor, bytes, none, none});
}

Value Translator::access_pointer(const ir::Intrinsic& access, Value pointer) {
    constexpr LLVMAtomicOrdering kOrder = LLVMAtomicOrderingMonotonic;
    if (access.op != Op::atomic_memory) {
        const Value result = access.op == Op::load_memory
                                 ? LLVMBuildLoad2(builder, type_of(access), pointer, "")
                                 : LLVMBuildStore(builder, get(access.source(2)), pointer);
        LLVMSetAlignment(result, std::clamp<unsigned>(access.imm.align, 1, sizeof(uint32_t)));
        return result;
    }
    const Value data = get(access.source(2));
    if (access.imm.atomic == ir::AtomicOp::CompareExchange)
        return LLVMBuildExtractValue(
            builder,
            LLVMBuildAtomicCmpXchg(builder, pointer, get(access.source(3)), data, kOrder, kOrder, false), 0,
            "");
    return LLVMBuildAtomicRMW(builder, atomic_of(access.imm.atomic).op, pointer, data, kOrder, false);
}

void Translator::barrier(const ir::Immediates& imm) {
    const bool waits = imm.execution_scope >= ir::Scope::Workgroup && shader->stage == ir::Stage::Compute;
    if (waits || imm.memory_scope != ir::Scope::None)
        LLVMBuildFence(builder, LLVMAtomicOrderingAcquireRelease, false, "");
    if (waits) {
        call("amdgcn.s.barrier", nothing, {});
        LLVMBuildFence(builder, LLVMAtomicOrderingAcquire, false, "");
    }
}

} // namespace tepui::amd

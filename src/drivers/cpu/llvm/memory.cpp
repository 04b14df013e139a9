#include "drivers/cpu/llvm/translator.h"

namespace tepui::cpu::llvm {

namespace {

constexpr LLVMAtomicOrdering kOrder = LLVMAtomicOrderingSequentiallyConsistent;

} // namespace

LLVMValueRef Translator::pointer(Value address) const {
    return convert(LLVMIntToPtr, address, LLVMPointerTypeInContext(context_, 0));
}

LLVMValueRef Translator::address(const Instr& instr) {
    Value sum = value(instr.args[0]);
    if (instr.args[1])
        sum = binary(LLVMAdd, sum, with(LLVMMul, value(instr.args[1]), instr.scale));
    return pointer(with(LLVMAdd, sum, instr.imm));
}

LLVMValueRef Translator::load(Type type, Value from) const {
    Value access = LLVMBuildLoad2(builder_, type, from, "");
    LLVMSetAlignment(access, 1);
    return access;
}

LLVMValueRef Translator::store(Value value, Value to) const {
    Value access = LLVMBuildStore(builder_, value, to);
    LLVMSetAlignment(access, 1);
    return access;
}

LLVMValueRef Translator::atomic(const Instr& instr) {
    const auto operand = [&](unsigned index) {
        return convert(LLVMTrunc, value(instr.args[index]), integer(8 * instr.bytes));
    };
    if (instr.op == Op::atomic_compare_exchange) {
        Value outcome =
            LLVMBuildAtomicCmpXchg(builder_, address(instr), operand(3), operand(2), kOrder, kOrder, false);
        return LLVMBuildExtractValue(builder_, outcome, 0, "");
    }
    const LLVMAtomicRMWBinOp op = instr.op == Op::atomic_add ? LLVMAtomicRMWBinOpAdd : LLVMAtomicRMWBinOpXchg;
    return LLVMBuildAtomicRMW(builder_, op, address(instr), operand(2), kOrder, false);
}

// These CPUs have no such instruction, and LLVM's own expansion branches on each lane.
LLVMValueRef Translator::gather(const Instr& instr) {
    const auto [base, offsets, mask, unused] = instr.args;
    Value result = LLVMGetPoison(elements(i32_));
    for (unsigned lane = 0; lane < function_.lanes; ++lane) {
        Value from = binary(LLVMAdd, value(base), convert(LLVMSExt, extract(value(offsets), lane), i64_));
        if (mask)
            from = select(is_set(extract(value(mask), lane)), from, zero_word_);
        result = insert(result, lane, load(i32_, pointer(from)));
    }
    return result;
}

LLVMValueRef Translator::memory_op(const Instr& instr) {
    Value data = value(instr.args[2]);
    const unsigned lanes = function_.lanes, piece_lanes = instr.bytes / simd::kLaneBytes;
    const unsigned first = instr.piece * piece_lanes;
    const auto repeated_piece = [&] {
        Value piece = load(LLVMVectorType(i32_, piece_lanes), address(instr));
        return shuffle(piece, piece, lanes, [=](unsigned i) { return i % piece_lanes; });
    };
    switch (instr.op) {
    case Op::load_scalar: return load(integer(8 * instr.bytes), address(instr));
    case Op::load: return load(elements(i32_), address(instr));
    case Op::load_splat: return repeated_piece();
    case Op::load_piece:
        return shuffle(data, repeated_piece(), lanes,
                       [=](unsigned i) { return i - first < piece_lanes ? lanes + i : i; });
    case Op::gather: return gather(instr);
    case Op::store_scalar: return store(convert(LLVMTrunc, data, integer(8 * instr.bytes)), address(instr));
    case Op::store: return store(data, address(instr));
    case Op::store_piece:
        return store(shuffle(data, data, piece_lanes, [=](unsigned i) { return first + i; }), address(instr));
    case Op::atomic_add:
    case Op::atomic_exchange:
    case Op::atomic_compare_exchange: return atomic(instr);
    case Op::fence: return LLVMBuildFence(builder_, kOrder, false, "");
    case Op::call: {
        // It has the routine's own signature.
        Value arguments[] = {value(instr.args[1]), data};
        return LLVMBuildCall2(builder_, LLVMGlobalGetValueType(routine_), pointer(value(instr.args[0])),
                              arguments, std::size(arguments), "");
    }
    default: return nullptr;
    }
}

} // namespace tepui::cpu::llvm

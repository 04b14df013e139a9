#include "drivers/cpu/llvm/translator.h"

namespace tepui::cpu::llvm {

using simd::kQuadBytes;
using simd::kQuadLanes;

namespace {

constexpr unsigned kQuadBits = 8 * kQuadBytes;
constexpr uint8_t kGivesZero = 0x80; // in the index of a byte

} // namespace

LLVMValueRef Translator::zip(Value a, Value b, unsigned bits, bool high) {
    Value x = as(a, integer(bits));
    const unsigned total = count(x), per_quad = kQuadBits / bits;
    return shuffle(x, as(b, integer(bits)), total, [=](unsigned i) {
        return i % 2 * total + i - i % per_quad + (high * per_quad + i % per_quad) / 2;
    });
}

// From signed elements of this size to unsigned ones of half.
LLVMValueRef Translator::narrow(Value a, Value b, unsigned bits) {
    Value x = as(a, integer(bits));
    const unsigned total = count(x), per_quad = kQuadBits / bits;
    Value both = shuffle(x, as(b, integer(bits)), 2 * total, [=](unsigned i) {
        return i / per_quad % 2 * total + i / (2 * per_quad) * per_quad + i % per_quad;
    });
    Value positive = intrinsic("llvm.smax", {both, constant(LLVMTypeOf(both), 0)});
    Value clamped = intrinsic("llvm.smin", {positive, constant(LLVMTypeOf(both), low_bits(bits / 2))});
    return convert(LLVMTrunc, clamped, integer(bits / 2));
}

LLVMValueRef Translator::shuffle_quad(Value table, Value indices) {
    if (abilities_.byte_shuffle == ByteShuffle::Ssse3)
        return intrinsic("llvm.x86.ssse3.pshuf.b.128", {table, indices}, false);
    if (abilities_.byte_shuffle == ByteShuffle::Neon)
        return intrinsic("llvm.aarch64.neon.tbl1",
                         {table, with(LLVMAnd, indices, kGivesZero | (kQuadBytes - 1))});
    Value inside = with(LLVMAnd, indices, kQuadBytes - 1), bytes = table;
    for (unsigned index = 0; index < kQuadBytes; ++index)
        bytes = insert(bytes, index, LLVMBuildExtractElement(builder_, table, extract(inside, index), ""));
    return select(is_set(indices), constant(LLVMTypeOf(table), 0), bytes);
}

LLVMValueRef Translator::shuffle_bytes(Value a, Value indices) {
    Value bytes = as(a, i8_), result = bytes;
    const unsigned total = count(bytes);
    for (unsigned first = 0; first < total; first += kQuadBytes) {
        const auto quad_of = [&](Value all) {
            return shuffle(all, all, kQuadBytes, [=](unsigned i) { return first + i; });
        };
        Value quad = shuffle_quad(quad_of(bytes), quad_of(as(indices, i8_)));
        Value repeated = shuffle(quad, quad, total, [](unsigned i) { return i % kQuadBytes; });
        result = shuffle(result, repeated, total,
                         [=](unsigned i) { return i - first < kQuadBytes ? total + i : i; });
    }
    return result;
}

LLVMValueRef Translator::permute_in_quad(Value a, Value indices) {
    constexpr uint32_t kLaneInEachByte = 0x04040404, kBytesInOrder = 0x03020100;
    Value starts = with(LLVMMul, with(LLVMAnd, indices, kQuadLanes - 1), kLaneInEachByte);
    return as(shuffle_bytes(a, with(LLVMOr, starts, kBytesInOrder)), i32_);
}

LLVMValueRef Translator::permute(Value a, Value indices) {
    Value first_of_quad = with(LLVMAnd, indices, function_.lanes - kQuadLanes), result = nullptr;
    for (unsigned first = 0; first < function_.lanes; first += kQuadLanes) {
        Value quad = shuffle(a, a, function_.lanes, [=](unsigned i) { return first + i % kQuadLanes; });
        Value lanes = permute_in_quad(quad, indices);
        result =
            result ? select(compare(LLVMIntEQ, first_of_quad, constant(elements(i32_), first)), lanes, result)
                   : lanes;
    }
    return result;
}

LLVMValueRef Translator::shuffle_op(const Instr& instr, Value a, Value b) {
    const unsigned lanes = function_.lanes;
    const auto chosen = [&](unsigned i) {
        return i - i % kQuadLanes + static_cast<unsigned>(instr.imm >> 2 * (i % kQuadLanes)) % kQuadLanes;
    };
    switch (instr.op) {
    case Op::narrow_to_u8: return narrow(a, b, 16);
    case Op::narrow_to_u16: return narrow(a, b, 32);
    case Op::zip_low8: return zip(a, b, 8, false);
    case Op::zip_high8: return zip(a, b, 8, true);
    case Op::zip_low16: return zip(a, b, 16, false);
    case Op::zip_high16: return zip(a, b, 16, true);
    case Op::zip_low32: return zip(a, b, 32, false);
    case Op::zip_high32: return zip(a, b, 32, true);
    case Op::zip_low64: return zip(a, b, 64, false);
    case Op::zip_high64: return zip(a, b, 64, true);
    case Op::shuffle8: return shuffle_bytes(a, b);
    case Op::permute_in_quad: return permute_in_quad(a, b);
    case Op::permute: return permute(a, b);
    case Op::quad_swizzle: return shuffle(a, a, lanes, chosen);
    case Op::quad_shuffle:
        return shuffle(a, b, lanes, [&](unsigned i) { return chosen(i) + (i % kQuadLanes < 2 ? 0 : lanes); });
    case Op::blend:
        return shuffle(a, b, lanes, [&](unsigned i) { return instr.imm >> i & 1 ? lanes + i : i; });
    default: return nullptr;
    }
}

} // namespace tepui::cpu::llvm

#include "drivers/cpu/llvm/translator.h"

#include <algorithm>
#include <bit>
#include <variant>

namespace tepui::cpu::llvm {

namespace {

using enum simd::Op;

enum Element : uint8_t { kWhole, kI8, kI16, kF32, kF64 };

// The operations that are one instruction or intrinsic, on operands that are seen as these elements.
constexpr struct {
    simd::Op op;
    Element element;
    std::variant<LLVMOpcode, LLVMIntPredicate, LLVMRealPredicate, const char*> form;
} kRegular[] = {
    {s_add, kWhole, LLVMAdd},
    {s_sub, kWhole, LLVMSub},
    {s_mul, kWhole, LLVMMul},
    {s_and, kWhole, LLVMAnd},
    {s_or, kWhole, LLVMOr},
    {s_xor, kWhole, LLVMXor},
    {s_umin, kWhole, "llvm.umin"},
    {s_popcount, kWhole, "llvm.ctpop"},
    {s_eq, kWhole, LLVMIntEQ},
    {s_ne, kWhole, LLVMIntNE},
    {s_ult, kWhole, LLVMIntULT},
    {s_slt, kWhole, LLVMIntSLT},
    {mask_and, kWhole, LLVMAnd},
    {mask_or, kWhole, LLVMOr},
    {mask_xor, kWhole, LLVMXor},

    {fadd, kF32, LLVMFAdd},
    {fsub, kF32, LLVMFSub},
    {fmul, kF32, LLVMFMul},
    {fdiv, kF32, LLVMFDiv},
    {fsqrt, kF32, "llvm.sqrt"},
    {ffloor, kF32, "llvm.floor"},
    {fceil, kF32, "llvm.ceil"},
    {ftrunc, kF32, "llvm.trunc"},
    {fround, kF32, "llvm.rint"},
    {feq, kF32, LLVMRealOEQ},
    {fne, kF32, LLVMRealUNE},
    {flt, kF32, LLVMRealOLT},
    {fle, kF32, LLVMRealOLE},

    {fadd64, kF64, LLVMFAdd},
    {fsub64, kF64, LLVMFSub},
    {fmul64, kF64, LLVMFMul},
    {fdiv64, kF64, LLVMFDiv},
    {fsqrt64, kF64, "llvm.sqrt"},
    {ffloor64, kF64, "llvm.floor"},
    {fceil64, kF64, "llvm.ceil"},
    {ftrunc64, kF64, "llvm.trunc"},
    {fround64, kF64, "llvm.rint"},
    {feq64, kF64, LLVMRealOEQ},
    {flt64, kF64, LLVMRealOLT},
    {fle64, kF64, LLVMRealOLE},

    {iadd, kWhole, LLVMAdd},
    {isub, kWhole, LLVMSub},
    {imul, kWhole, LLVMMul},
    {imin, kWhole, "llvm.smin"},
    {imax, kWhole, "llvm.smax"},
    {umin, kWhole, "llvm.umin"},
    {umax, kWhole, "llvm.umax"},
    {iand, kWhole, LLVMAnd},
    {ior, kWhole, LLVMOr},
    {ixor, kWhole, LLVMXor},
    {ieq, kWhole, LLVMIntEQ},
    {ilt, kWhole, LLVMIntSLT},

    {add16, kI16, LLVMAdd},
    {sub16, kI16, LLVMSub},
    {mul16, kI16, LLVMMul},
    {add_sat_u8, kI8, "llvm.uadd.sat"},
    {sub_sat_u8, kI8, "llvm.usub.sat"},
};

constexpr uint32_t kIntegerIndefinite = 0x80000000;

} // namespace

LLVMValueRef Translator::regular_op(const Instr& instr) {
    const auto* row = std::find_if(std::begin(kRegular), std::end(kRegular),
                                   [&](const auto& each) { return each.op == instr.op; });
    if (row == std::end(kRegular))
        return nullptr;
    const Type types[] = {nullptr, i8_, i16_, f32_, f64_};
    const auto operand = [&](simd::Id id) {
        return id && row->element ? as(value(id), types[row->element]) : value(id);
    };
    Value a = operand(instr.args[0]), b = operand(instr.args[1]);
    if (const auto* opcode = std::get_if<LLVMOpcode>(&row->form))
        return binary(*opcode, a, b);
    if (const auto* test = std::get_if<LLVMIntPredicate>(&row->form))
        return compare(*test, a, b);
    if (const auto* test = std::get_if<LLVMRealPredicate>(&row->form))
        return compare(*test, a, b);
    const char* name = std::get<const char*>(row->form);
    return b ? intrinsic(name, {a, b}) : intrinsic(name, {a});
}

// And those of masks.
LLVMValueRef Translator::scalar_op(const Instr& instr, Value a, Value b, Value c) {
    Type lane_bits = integer(function_.lanes);
    const auto bits = [&] { return LLVMBuildBitCast(builder_, is_set(a), lane_bits, ""); };
    switch (instr.op) {
    case argument: return LLVMGetParam(routine_, 0);
    case frame: return with(LLVMAdd, LLVMGetParam(routine_, 1), instr.imm);
    case s_shl: return binary(LLVMShl, a, with(LLVMAnd, b, 63));
    case s_shr: return binary(LLVMLShr, a, with(LLVMAnd, b, 63));
    case s_sar: return binary(LLVMAShr, a, with(LLVMAnd, b, 63));
    case s_ctz: return intrinsic("llvm.cttz", {a, constant(integer(1), false)});
    case s_select: return select(compare(LLVMIntNE, a, constant(i64_, 0)), b, c);
    case any: return compare(LLVMIntNE, bits(), constant(lane_bits, 0));
    case all: return compare(LLVMIntEQ, bits(), constant(lane_bits, function_.full_mask()));
    case mask_to_bits: return bits();
    case bits_to_mask:
        return LLVMBuildBitCast(builder_, convert(LLVMTrunc, a, lane_bits),
                                LLVMVectorType(integer(1), function_.lanes), "");
    case Op::splat: return splat(convert(LLVMTrunc, a, i32_));
    case first_lane: return extract(a, 0);
    case lane: return extract(a, instr.imm);
    case mask_to_vector: return a;
    case sign_mask: return is_set(a);
    case mask_and_not:
    case and_not: return binary(LLVMAnd, a, LLVMBuildNot(builder_, b, ""));
    case mask_not: return LLVMBuildNot(builder_, a, "");
    case Op::select: return select(is_set(a), b, c);
    default: return nullptr;
    }
}

// A double holds the product exactly. Rounding the sum to odd there leaves the last rounding correct.
LLVMValueRef Translator::fused_multiply_add(Value a, Value b, Value c) {
    if (abilities_.has_fma)
        return intrinsic("llvm.fma", {a, b, c});
    Value product = binary(LLVMFMul, convert(LLVMFPExt, a, f64_), convert(LLVMFPExt, b, f64_));
    Value addend = convert(LLVMFPExt, c, f64_);
    Value sum = binary(LLVMFAdd, product, addend);
    Value of_addend = binary(LLVMFSub, sum, product);
    Value of_product = binary(LLVMFSub, sum, of_addend);
    Value error =
        binary(LLVMFAdd, binary(LLVMFSub, product, of_product), binary(LLVMFSub, addend, of_addend));
    // Its sign says whether the sum was rounded away from zero. It is NaN if the sum is not finite.
    Value inward = binary(LLVMFMul, error, sum);
    Value zero = constant(LLVMTypeOf(sum), 0);
    Value truncated = binary(LLVMAdd, convert(LLVMBitCast, sum, i64_),
                             convert(LLVMSExt, compare(LLVMRealOLT, inward, zero), i64_));
    Value odd = binary(LLVMOr, truncated, convert(LLVMZExt, compare(LLVMRealONE, inward, zero), i64_));
    return convert(LLVMFPTrunc, convert(LLVMBitCast, odd, f64_), f32_);
}

LLVMValueRef Translator::to_integer(Value floats) {
    Value limit = constant(elements(f32_), std::bit_cast<uint32_t>(0x1p31f));
    return select(compare(LLVMRealOLT, intrinsic("llvm.fabs", {floats}), limit),
                  convert(LLVMFPToSI, floats, i32_), constant(elements(i32_), kIntegerIndefinite));
}

LLVMValueRef Translator::float_op(const Instr& instr, Value a, Value b, Value c) {
    const auto floats = [&](Value bits) { return as(bits, f32_); };
    const auto negated = [&](Value bits) { return LLVMBuildFNeg(builder_, floats(bits), ""); };
    const auto pick = [&](LLVMRealPredicate test, Type element) {
        Value x = as(a, element), y = as(b, element);
#ifdef __aarch64__
        // From a choice between floats LLVM makes FMINNM, which changes a signalling NaN.
        Type bits = element == f32_ ? i32_ : i64_;
        return select(compare(test, x, y), as(a, bits), as(b, bits));
#else
        return select(compare(test, x, y), x, y);
#endif
    };
    Type f16 = LLVMHalfTypeInContext(context_);
    switch (instr.op) {
    case fma: return fused_multiply_add(floats(a), floats(b), floats(c));
    case fms: return fused_multiply_add(floats(a), floats(b), negated(c));
    case fnma: return fused_multiply_add(negated(a), floats(b), floats(c));
    case fma64: return intrinsic("llvm.fma", {as(a, f64_), as(b, f64_), as(c, f64_)});
    case fmin: return pick(LLVMRealOLT, f32_);
    case fmax: return pick(LLVMRealOGT, f32_);
    case fmin64: return pick(LLVMRealOLT, f64_);
    case fmax64: return pick(LLVMRealOGT, f64_);
    case i2f: return convert(LLVMSIToFP, a, f32_);
    case f2i: return to_integer(floats(a));
    case f2i_round: return to_integer(intrinsic("llvm.rint", {floats(a)}));
    case half_to_float:
        return convert(LLVMFPExt, convert(LLVMBitCast, convert(LLVMTrunc, a, i16_), f16), f32_);
    case float_to_half:
        return convert(LLVMZExt, convert(LLVMBitCast, convert(LLVMFPTrunc, floats(a), f16), i16_), i32_);
    case float_to_double:
        return convert(LLVMFPExt, convert(LLVMBitCast, convert(LLVMTrunc, as(a, i64_), i32_), f32_), f64_);
    case double_to_float:
        return convert(LLVMZExt, convert(LLVMBitCast, convert(LLVMFPTrunc, as(a, f64_), f32_), i32_), i64_);
    default: return nullptr;
    }
}

// LLVM leaves a count past the last bit undefined.
LLVMValueRef Translator::shift(LLVMOpcode op, Value a, Value count) {
    Type type = LLVMTypeOf(a);
    Value last = constant(type, LLVMGetIntTypeWidth(LLVMGetElementType(type)) - 1);
    Value is_inside = compare(LLVMIntULE, count, last);
    if (op == LLVMAShr)
        return binary(op, a, select(is_inside, count, last));
    return select(is_inside, binary(op, a, count), constant(type, 0));
}

// Of the even elements, or the odd ones. Those of b are signed.
LLVMValueRef Translator::products(Value a, Value b, unsigned parity, LLVMOpcode extend_a, Type wide) {
    const auto half = [&](Value all) {
        return shuffle(all, all, count(all) / 2, [=](unsigned i) { return 2 * i + parity; });
    };
    return binary(LLVMMul, convert(extend_a, half(a), wide), convert(LLVMSExt, half(b), wide));
}

LLVMValueRef Translator::integer_op(const Instr& instr, Value a, Value b) {
    const auto wide = [&](LLVMOpcode op, LLVMOpcode extend, Type element, Type doubled) {
        return binary(op, convert(extend, as(a, element), doubled), convert(extend, as(b, element), doubled));
    };
    const auto shift16 = [&](LLVMOpcode op) {
        return shift(op, as(a, i16_), constant(elements(i16_), instr.imm));
    };
    const auto words = [&](unsigned parity) {
        return products(as(a, i16_), as(b, i16_), parity, LLVMSExt, i32_);
    };
    const auto bytes = [&](unsigned parity) {
        return products(as(a, i8_), as(b, i8_), parity, LLVMZExt, i16_);
    };
    switch (instr.op) {
    case iabs: return intrinsic("llvm.abs", {a, constant(integer(1), false)});
    case shl: return shift(LLVMShl, a, b);
    case shr: return shift(LLVMLShr, a, b);
    case sar: return shift(LLVMAShr, a, b);
    case shl16: return shift16(LLVMShl);
    case shr16: return shift16(LLVMLShr);
    case sar16: return shift16(LLVMAShr);
    case umul_even64:
        return binary(LLVMMul, with(LLVMAnd, as(a, i64_), UINT32_MAX),
                      with(LLVMAnd, as(b, i64_), UINT32_MAX));
    case imul_even64: return products(a, b, 0, LLVMSExt, i64_);
    case umul_high16:
        return convert(LLVMTrunc, with(LLVMLShr, wide(LLVMMul, LLVMZExt, i16_, i32_), 16), i16_);
    case mul_round16:
        return convert(LLVMTrunc,
                       with(LLVMLShr, with(LLVMAdd, wide(LLVMMul, LLVMSExt, i16_, i32_), 1 << 14), 15), i16_);
    case average_u8:
        return convert(LLVMTrunc, with(LLVMLShr, with(LLVMAdd, wide(LLVMAdd, LLVMZExt, i8_, i16_), 1), 1),
                       i8_);
    case dot16: return binary(LLVMAdd, words(0), words(1));
    case dot8: return intrinsic("llvm.sadd.sat", {bytes(0), bytes(1)});
    default: return nullptr;
    }
}

} // namespace tepui::cpu::llvm

#include "drivers/amd/compiler/translator.h"

#include <numbers>

namespace tepui::amd {

using enum ir::Op;

Value Translator::arithmetic(const ir::Instr& instr) {
    const bool takes_floats = info(instr.op).source_kind == ir::ValueKind::Float;
    std::vector<Value> parts;
    for (unsigned component = 0; component < instr.components; ++component) {
        std::array<Value, 3> sources{};
        for (unsigned index = 0; index < instr.source_count; ++index) {
            sources[index] = part(get(instr.source(index)), component);
            if (takes_floats)
                sources[index] = as_float(sources[index]);
        }
        const auto [a, b, c] = sources;
        parts.push_back(
            as_integer(takes_floats ? float_arithmetic(instr, a, b, c) : integer_arithmetic(instr, a, b, c)));
    }
    return join(parts);
}

Value Translator::float_arithmetic(const ir::Instr& instr, Value a, Value b, Value c) {
    const Type type = LLVMTypeOf(a);
    const auto constant = [&](double value) { return LLVMConstReal(type, value); };
    // The hardware measures angles in turns.
    const auto turns = [&] {
        return apply("amdgcn.fract", {binary(LLVMFMul, a, constant(std::numbers::inv_pi / 2))});
    };
    switch (instr.op) {
    case fneg: return LLVMBuildFNeg(builder, a, "");
    case fabs: return apply("fabs", {a});
    case fsat: return apply("amdgcn.fmed3", {a, constant(0), constant(1)});
    case fsign:
        return select(compare(LLVMRealOGT, a, constant(0)), constant(1),
                      select(compare(LLVMRealOLT, a, constant(0)), constant(-1), constant(0)));
    case ffloor: return apply("floor", {a});
    case fceil: return apply("ceil", {a});
    case ftrunc: return apply("trunc", {a});
    case fround: return apply("roundeven", {a});
    case ffract: return apply("amdgcn.fract", {a});
    case fsqrt: return apply("amdgcn.sqrt", {a});
    case frsq: return apply("amdgcn.rsq", {a});
    case fexp2: return apply("amdgcn.exp2", {a});
    case flog2: return apply("amdgcn.log", {a});
    case fsin: return apply("amdgcn.sin", {turns()});
    case fcos: return apply("amdgcn.cos", {turns()});
    case fpow:
        return apply("amdgcn.exp2",
                     {call("amdgcn.fmul.legacy", type, {b, apply("amdgcn.log", {apply("fabs", {a})})})});
    case fadd: return binary(LLVMFAdd, a, b);
    case fsub: return binary(LLVMFSub, a, b);
    case fmul: return binary(LLVMFMul, a, b);
    case fdiv: return binary(LLVMFMul, a, reciprocal(b));
    case fmin: return apply("minnum", {a, b});
    case fmax: return apply("maxnum", {a, b});
    case ffma: return apply("fma", {a, b, c});
    case feq: return compare(LLVMRealOEQ, a, b);
    case fne: return compare(LLVMRealUNE, a, b);
    case flt: return compare(LLVMRealOLT, a, b);
    case fge: return compare(LLVMRealOGE, a, b);
    case f2f: return LLVMBuildFPCast(builder, a, floats(instr.bit_size), "");
    // The instructions saturate, where LLVM would call the result poison.
    default:
        return LLVMBuildFreeze(
            builder, cast(instr.op == f2i ? LLVMFPToSI : LLVMFPToUI, a, integers(instr.bit_size)), "");
    }
}

Value Translator::integer_arithmetic(const ir::Instr& instr, Value a, Value b, Value c) {
    const unsigned bits = instr.source(0)->bit_size;
    const Type type = integers(bits), result = integers(instr.bit_size);
    const Value zero = number(0, bits), ones = LLVMConstAllOnes(type);
    const auto resize = [&](Value value, Type to, bool is_signed = false) {
        return LLVMBuildIntCast2(builder, value, to, is_signed, "");
    };
    const auto shift = [&](LLVMOpcode opcode) {
        return binary(opcode, a, resize(binary(LLVMAnd, b, number(bits - 1)), type));
    };
    const auto high_half = [&](bool is_signed) {
        const Type wide = integers(2 * bits);
        return resize(binary(LLVMLShr, multiply(resize(a, wide, is_signed), resize(b, wide, is_signed)),
                             number(bits, 2 * bits)),
                      type);
    };
    const auto divide = [&](LLVMOpcode opcode) {
        const Value is_zero = compare(LLVMIntEQ, b, zero);
        return select(is_zero, zero, binary(opcode, a, select(is_zero, number(1, bits), b)));
    };
    const auto unless_zero = [&](Value position) {
        return resize(select(compare(LLVMIntEQ, a, zero), ones, position), result, true);
    };
    switch (instr.op) {
    case ieq: return compare(LLVMIntEQ, a, b);
    case ine: return compare(LLVMIntNE, a, b);
    case ilt: return compare(LLVMIntSLT, a, b);
    case ige: return compare(LLVMIntSGE, a, b);
    case ult: return compare(LLVMIntULT, a, b);
    case uge: return compare(LLVMIntUGE, a, b);
    case ineg: return binary(LLVMSub, zero, a);
    case iabs: return apply("abs", {a, number(0, 1)});
    case isign: return apply("smin", {apply("smax", {a, ones}), number(1, bits)});
    case iadd: return add(a, b);
    case isub: return binary(LLVMSub, a, b);
    case imul: return multiply(a, b);
    case imul_high: return high_half(true);
    case umul_high: return high_half(false);
    case idiv: return divide(LLVMSDiv);
    case irem: return divide(LLVMSRem);
    case udiv: return divide(LLVMUDiv);
    case umod: return divide(LLVMURem);
    case imin: return apply("smin", {a, b});
    case imax: return apply("smax", {a, b});
    case umin: return apply("umin", {a, b});
    case umax: return apply("umax", {a, b});
    case inot: return binary(LLVMXor, a, ones);
    case iand: return binary(LLVMAnd, a, b);
    case ior: return binary(LLVMOr, a, b);
    case ixor: return binary(LLVMXor, a, b);
    case ishl: return shift(LLVMShl);
    case ishr: return shift(LLVMAShr);
    case ushr: return shift(LLVMLShr);
    case bit_count: return resize(apply("ctpop", {a}), result);
    case bit_reverse: return apply("bitreverse", {a});
    case find_lsb: return unless_zero(apply("cttz", {a, number(1, 1)}));
    case find_msb:
        return unless_zero(binary(LLVMSub, number(bits - 1, bits), apply("ctlz", {a, number(1, 1)})));
    case bcsel: return select(a, b, c);
    case i2f: return cast(LLVMSIToFP, a, floats(instr.bit_size));
    case u2f:
    case b2f: return cast(LLVMUIToFP, a, floats(instr.bit_size));
    default: return resize(a, result, instr.op == i2i);
    }
}

} // namespace tepui::amd

#include "drivers/cpu/x86/selector.h"

#include "util/log.h"

namespace tepui::cpu::x86 {

Value Selector::select_scalar(const Source& source) {
    const auto [a, b, c, unused] = source.args;
    switch (source.op) {
    case Op::argument: return emit_scalar({.op = Opcode::argument});
    case Op::frame: return emit_scalar(at(Opcode::lea, 0, 0, 1, source.imm));
    case Op::s_add:
        if (is_scaling(a) || is_scaling(b))
            return emit_scalar(at(Opcode::lea, a, b, 1, 0));
        return binary_scalar(Opcode::add, source);
    case Op::s_sub: return binary_scalar(Opcode::sub, source);
    case Op::s_mul: return binary_scalar(Opcode::imul, source);
    case Op::s_and:
        if (bits(b) == low_bits(32))
            return emit_scalar({.op = Opcode::mov32, .rm = use(a)});
        return binary_scalar(Opcode::bit_and, source);
    case Op::s_or: return binary_scalar(Opcode::bit_or, source);
    case Op::s_xor: return binary_scalar(Opcode::bit_xor, source);
    case Op::s_shl: return shift_scalar(Opcode::shl, source);
    case Op::s_shr: return shift_scalar(Opcode::shr, source);
    case Op::s_sar: return shift_scalar(Opcode::sar, source);
    case Op::s_ctz: return emit_scalar({.op = Opcode::tzcnt, .rm = use(a)});
    case Op::s_popcount: return emit_scalar({.op = Opcode::popcnt, .rm = use(a)});
    case Op::s_umin:
        perform({.op = Opcode::cmp, .a = use(a), .rm = use(b)});
        return emit_scalar({.op = Opcode::cmov, .a = use(a), .rm = use(b), .imm = int(Condition::Above)});
    case Op::s_select:
        return emit_scalar({.op = Opcode::cmov, .a = use(c), .rm = use(b), .imm = int(test(a))});
    case Op::s_eq:
    case Op::s_ne:
    case Op::s_ult:
    case Op::s_slt: return emit_scalar({.op = Opcode::setcc, .imm = int(compare_scalars(source))});
    case Op::any:
    case Op::all: return emit_scalar({.op = Opcode::setcc, .imm = int(test_mask(source))});
    case Op::first_lane: return emit_scalar({.op = Opcode::vmovd_out, .a = use(a)});
    case Op::lane: return extract_lane(use(a), source.imm);
    case Op::mask_to_bits:
        if (program_.is_wide())
            return emit_scalar({.op = Opcode::kmovw_out, .rm = use(a)});
        return emit_scalar({.op = Opcode::vmovmskps, .rm = sign_bits(a)});
    default: internal_error("no x86 code for %s", info(source.op).name);
    }
}

// Lanes leave two at a time. A trip through memory is fewer instructions, but once a loop has about eight of
// those, a Zen CPU no longer predicts which store each load depends on, and they take twice as long.
Value Selector::extract_lane(Value vector, unsigned lane) {
    const unsigned pair = lane / 2;
    Value& both = extracted_[{vector, Extracted::Pair, pair}];
    if (!both) {
        const Value quad = extract_quad(vector, lane / simd::kQuadLanes);
        both = emit_scalar({.op = pair % 2 ? Opcode::vpextrq_out : Opcode::vmovq_out, .a = quad});
    }
    return lane % 2 ? emit_scalar({.op = Opcode::shr_imm, .a = both, .imm = 32})
                    : emit_scalar({.op = Opcode::mov32, .rm = both});
}

Value Selector::binary_scalar(Opcode op, const Source& source) {
    const Value first = use(source.args[0]);
    const std::optional<int32_t> imm = immediate(source.args[1]);
    if (!imm)
        return emit_scalar({.op = op, .a = first, .rm = use(source.args[1])});
    if (has(following(op), trait::Tied))
        return emit_scalar({.op = following(op), .a = first, .imm = *imm});
    return emit_scalar({.op = following(op), .rm = first, .imm = *imm});
}

Value Selector::shift_scalar(Opcode op, const Source& source) {
    const Value shifted = use(source.args[0]);
    if (const std::optional<uint64_t> count = bits(source.args[1]))
        return emit_scalar({.op = following(op), .a = shifted, .imm = int(*count % 64)});
    return emit_scalar({.op = op, .a = use(source.args[1]), .rm = shifted});
}

Condition Selector::test(Id condition) {
    bool invert = false;
    const Source* source = local(condition);
    while (source && (source->op == Op::s_eq || source->op == Op::s_ne) && bits(source->args[1]) == 0) {
        invert ^= source->op == Op::s_eq;
        condition = source->args[0];
        source = local(condition);
    }

    Condition result = Condition::NotEqual;
    switch (source ? source->op : Op::phi) {
    case Op::s_eq:
    case Op::s_ne:
    case Op::s_ult:
    case Op::s_slt: result = compare_scalars(*source); break;
    case Op::any:
    case Op::all: result = test_mask(*source); break;
    case Op::s_and:
        if (const std::optional<int32_t> imm = immediate(source->args[1])) {
            perform({.op = Opcode::test_imm, .rm = use(source->args[0]), .imm = *imm});
            break;
        }
        [[fallthrough]];
    default: perform({.op = Opcode::cmp_imm, .rm = use(condition)});
    }
    return invert ? !result : result;
}

Condition Selector::compare_scalars(const Source& source) {
    const bool swapped = immediate(source.args[0]).has_value();
    const Id first = source.args[swapped];
    const Id second = source.args[!swapped];
    if (const std::optional<int32_t> imm = immediate(second))
        perform({.op = Opcode::cmp_imm, .rm = use(first), .imm = *imm});
    else
        perform({.op = Opcode::cmp, .a = use(first), .rm = use(second)});
    switch (source.op) {
    case Op::s_eq: return Condition::Equal;
    case Op::s_ne: return Condition::NotEqual;
    case Op::s_ult: return swapped ? Condition::Above : Condition::Below;
    default: return swapped ? Condition::Greater : Condition::Less;
    }
}

// Both instructions set the zero flag for no lanes, and the carry flag for all.
Condition Selector::test_mask(const Source& source) {
    if (program_.is_wide()) {
        const Value mask = use(source.args[0]);
        perform({.op = Opcode::kortestw, .a = mask, .rm = mask});
    } else {
        const Value mask = sign_bits(source.args[0]);
        const Value tested = source.op == Op::any ? mask : mask_constant(function_.full_mask());
        perform({.op = Opcode::vtestps, .a = mask, .rm = tested});
    }
    return source.op == Op::any ? Condition::NotEqual : Condition::Below;
}

} // namespace tepui::cpu::x86

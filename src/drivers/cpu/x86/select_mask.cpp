#include "drivers/cpu/x86/selector.h"

#include "util/log.h"

namespace tepui::cpu::x86 {

namespace {

using simd::Op;

// An immediate of vcmpps or vpcmpd, and the one for exchanged operands.
struct Predicate {
    int32_t direct;
    int32_t swapped;
};

constexpr int32_t kInvertedPredicate = 4;

constexpr std::optional<Predicate> predicate_of(Op op) {
    switch (op) {
    case Op::feq:
    case Op::ieq: return Predicate{0, 0};
    case Op::fne: return Predicate{4, 4};
    case Op::flt: return Predicate{1, 14};
    case Op::fle: return Predicate{2, 13};
    case Op::ilt: return Predicate{1, 6};
    default: return std::nullopt;
    }
}

constexpr bool compares_integers(Op op) {
    return op == Op::ieq || op == Op::ilt;
}

} // namespace

Value Selector::select_mask(const Source& source) {
    if (predicate_of(source.op))
        return compare_vectors(source, false);

    const bool wide = program_.is_wide();
    const Value a = use(source.args[0]);
    const Value b = use(source.args[1]);
    const auto logic = [&](Opcode for_16_lanes, Opcode for_8_lanes, Value first, Value second) {
        return emit(program_.mask_bank(),
                    {.op = wide ? for_16_lanes : for_8_lanes, .a = first, .rm = second});
    };
    switch (source.op) {
    case Op::mask_and: return logic(Opcode::kandw, Opcode::vandps, a, b);
    case Op::mask_or: return logic(Opcode::korw, Opcode::vorps, a, b);
    case Op::mask_xor: return logic(Opcode::kxorw, Opcode::vxorps, a, b);
    case Op::mask_and_not: return logic(Opcode::kandnw, Opcode::vandnps, b, a);
    case Op::mask_not: {
        const Source* inner = local(source.args[0]);
        if (inner && predicate_of(inner->op) && (wide || !compares_integers(inner->op)))
            return compare_vectors(*inner, true);
        if (wide)
            return emit(Bank::Mask, {.op = Opcode::knotw, .rm = a});
        return emit_vector({.op = Opcode::vxorps, .a = a, .rm = mask_constant(function_.full_mask())});
    }
    case Op::sign_mask:
        if (wide)
            return emit(Bank::Mask, {.op = Opcode::vpmovd2m, .rm = a});
        return emit_vector({.op = Opcode::vpsrad, .rm = a, .imm = 31});
    case Op::bits_to_mask: {
        if (wide)
            return emit(Bank::Mask, {.op = Opcode::kmovw_in, .rm = a});
        constexpr uint32_t kLaneBits[] = {1, 2, 4, 8, 16, 32, 64, 128};
        const Value lane_bits = vector_constant(kLaneBits);
        const Value own_bit = emit_vector({.op = Opcode::vandps, .a = splat(a), .rm = lane_bits});
        return emit_vector({.op = Opcode::vpcmpeqd, .a = own_bit, .rm = lane_bits});
    }
    default: internal_error("no x86 code for %s", info(source.op).name);
    }
}

Value Selector::compare_vectors(const Source& source, bool invert) {
    const auto [a, b, c, unused] = source.args;
    const bool integers = compares_integers(source.op);
    if (integers && !program_.is_wide()) {
        if (source.op == Op::ieq)
            return emit_vector({.op = Opcode::vpcmpeqd, .a = use(a), .rm = use(b)});
        return emit_vector({.op = Opcode::vpcmpgtd, .a = use(b), .rm = use(a)});
    }

    // What is constant, or from an earlier block, is the likelier to be in memory.
    const bool swapped = function_[a].is_constant() || (!local(a) && !function_[b].is_constant());
    const Predicate predicate = *predicate_of(source.op);
    const Opcode wide_op = integers ? Opcode::vpcmpd_k : Opcode::vcmpps_k;
    return emit(program_.mask_bank(), {.op = program_.is_wide() ? wide_op : Opcode::vcmpps,
                                       .a = use(swapped ? b : a),
                                       .rm = use(swapped ? a : b),
                                       .imm = (swapped ? predicate.swapped : predicate.direct) ^
                                              (invert ? kInvertedPredicate : 0)});
}

Value Selector::compare_doubles(const Source& source) {
    const Op of_floats = source.op == Op::feq64 ? Op::feq : source.op == Op::flt64 ? Op::flt : Op::fle;
    const bool wide = program_.is_wide();
    const Value result = emit(program_.mask_bank(), {.op = wide ? Opcode::vcmppd_k : Opcode::vcmppd,
                                                     .a = use(source.args[0]),
                                                     .rm = use(source.args[1]),
                                                     .imm = predicate_of(of_floats)->direct});
    return wide ? emit_vector({.op = Opcode::vpmovm2q, .rm = result}) : result;
}

Value Selector::sign_bits(Id mask) {
    const Source* source = local(mask);
    return use(source && source->op == Op::sign_mask ? source->args[0] : mask);
}

} // namespace tepui::cpu::x86

#include "drivers/cpu/shader/subgroups.h"

#include "compiler/ir/combine.h"
#include "drivers/cpu/shader/alu.h"

namespace tepui::cpu::translation {

namespace {

using ir::Op;
using simd::Builder;

Lanes permute(Builder& b, Lanes value, Value from) {
    return {b.permute(value.low, from), value.high ? b.permute(value.high, from) : Value()};
}

// Takes about log2(lanes) steps. Lanes that do not run hold the identity.
class Combination {
public:
    Combination(Context& context, const ir::Intrinsic& instr)
        : b_(context.b), op_(ir::combining_op(instr.imm.reduce)), bits_(instr.bit_size),
          identity_(constant_lanes(b_, ir::identity_of(instr.imm.reduce, bits_), bits_)) {
        const Lanes own = context.get(instr.source(0));
        Value counted = context.needed();
        if (op_ == Op::fmin || op_ == Op::fmax)
            counted = b_.mask_and(counted, emit_alu(b_, {Op::feq, bits_, 1, {own, own}}).low);
        value_ = select_lanes(b_, counted, own, identity_);
    }

    Lanes reduce(uint32_t cluster_size) {
        const uint32_t size = cluster_size ? std::min(cluster_size, b_.lanes()) : b_.lanes();
        for (uint32_t distance = 1; distance < size; distance *= 2)
            combine(permute(b_, value_, b_.ixor(b_.lane_index(), b_.imm(distance))));
        // Floats do not commute in every bit, and the lanes must agree.
        if (ir::info(op_).source_kind == ir::ValueKind::Float)
            return permute(b_, value_, b_.iand(b_.lane_index(), b_.imm(-size)));
        return value_;
    }

    Lanes exclusive_scan() {
        for (uint32_t distance = 1; distance < b_.lanes(); distance *= 2)
            combine(from_below(distance));
        return from_below(1);
    }

private:
    void combine(Lanes other) { value_ = emit_alu(b_, {op_, bits_, bits_, {value_, other}}); }

    Lanes from_below(uint32_t distance) const {
        const Value from = b_.isub(b_.lane_index(), b_.imm(distance));
        return select_lanes(b_, b_.sign_mask(from), identity_, permute(b_, value_, from));
    }

    Builder& b_;
    Op op_;
    unsigned bits_;
    Lanes identity_;
    Lanes value_;
};

} // namespace

Lanes emit_subgroup_op(Context& context, const ir::Intrinsic& instr) {
    Builder& b = context.b;
    const Lanes value = context.get(instr.source(0));
    switch (instr.op) {
    case Op::ballot: return {b.splat(b.mask_to_bits(b.mask_and(value.low, context.needed()))), b.imm(0)};
    case Op::read_invocation: return permute(b, value, context.get(instr.source(1)).low);
    case Op::reduce: return Combination(context, instr).reduce(instr.imm.count);
    default: return Combination(context, instr).exclusive_scan();
    }
}

} // namespace tepui::cpu::translation

#include "compiler/ir/combine.h"

#include "util/bits.h"

#include <cmath>

namespace tepui::ir {

Op combining_op(ReduceOp op) {
    constexpr Op kOps[] = {Op::iadd, Op::imul, Op::imin, Op::imax, Op::umin, Op::umax, Op::iand,
                           Op::ior,  Op::ixor, Op::fadd, Op::fmul, Op::fmin, Op::fmax};
    return kOps[static_cast<size_t>(op)];
}

Op combining_op(AtomicOp op) {
    constexpr Op kOps[] = {Op::iadd, Op::imin,  Op::imax,  Op::umin, Op::umax, Op::iand, Op::ior,
                           Op::ixor, Op::undef, Op::undef, Op::fadd, Op::fmin, Op::fmax};
    return kOps[static_cast<size_t>(op)];
}

uint64_t identity_of(ReduceOp op, unsigned bit_size) {
    switch (op) {
    case ReduceOp::IMul: return 1;
    case ReduceOp::IMin: return low_bits(bit_size - 1);
    case ReduceOp::IMax: return uint64_t{1} << (bit_size - 1);
    case ReduceOp::UMin:
    case ReduceOp::And: return low_bits(bit_size);
    case ReduceOp::FMul: return float_to_bits(1, bit_size);
    case ReduceOp::FMin: return float_to_bits(HUGE_VAL, bit_size);
    case ReduceOp::FMax: return float_to_bits(-HUGE_VAL, bit_size);
    default: return 0;
    }
}

uint64_t evaluate_atomic(AtomicOp op, uint64_t old, uint64_t value, uint64_t compared, unsigned bit_size) {
    if (op == AtomicOp::Exchange || op == AtomicOp::CompareExchange)
        return op == AtomicOp::Exchange || old == compared ? value : old;
    if (op == AtomicOp::FMin || op == AtomicOp::FMax) {
        const double x = bits_to_float(old, bit_size);
        const double y = bits_to_float(value, bit_size);
        if (std::isnan(y))
            return old;
        // Of two zeros, the negative one is less.
        if (x == y)
            return op == AtomicOp::FMin ? old | value : old & value;
    }
    const uint64_t operands[] = {old, value};
    return evaluate(combining_op(op), operands, bit_size, bit_size);
}

} // namespace tepui::ir

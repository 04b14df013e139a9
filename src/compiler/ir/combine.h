#pragma once

#include "compiler/ir/instr.h"

// Operations across a subgroup, and the arithmetic that they and atomic operations combine values with.
namespace tepui::ir {

// These take and give scalars. Their results depend on which invocations run them together.
constexpr bool is_subgroup_op(Op op) {
    return op >= Op::ballot && op <= Op::exclusive_scan;
}

Op combining_op(ReduceOp op);
// Not for the two exchanges.
Op combining_op(AtomicOp op);

// What an exclusive scan gives the first invocation. A minimum or maximum of floats takes a NaN for it.
uint64_t identity_of(ReduceOp op, unsigned bit_size);

// What an atomic operation leaves in memory. A minimum or maximum of floats prefers a number to a NaN.
uint64_t evaluate_atomic(AtomicOp op, uint64_t old, uint64_t value, uint64_t compared, unsigned bit_size);

} // namespace tepui::ir

#include "compiler/ir/combine.h"
#include "compiler/ir/interpret/workgroup.h"

#include <algorithm>
#include <cmath>

namespace tepui::ir::interpreter {

namespace {

constexpr uint32_t kMaxSubgroupSize = 64;

uint64_t combine(const Intrinsic& instr, uint64_t sum, uint64_t value) {
    const Op op = combining_op(instr.imm.reduce);
    if ((op == Op::fmin || op == Op::fmax) && std::isnan(bits_to_float(value, instr.bit_size)))
        return sum;
    const uint64_t operands[] = {sum, value};
    return evaluate(op, operands, instr.bit_size, instr.bit_size);
}

} // namespace

uint64_t Workgroup::across_subgroup(const Intrinsic& instr, uint32_t invocation) {
    const uint32_t size = std::clamp(invocations_[0].inputs.at(Builtin::SubgroupSize), 1u, kMaxSubgroupSize);
    const auto source = [&](uint32_t of) { return bits(instr.source(0), of)[0]; };
    if (instr.op == Op::read_invocation) {
        const uint32_t from = invocation - invocation % size + bits(instr.source(1), invocation)[0] % size;
        return from < invocations_.size() ? source(from) : 0;
    }
    const uint32_t cluster = instr.imm.count ? std::min(instr.imm.count, size) : size;
    uint64_t result = instr.op == Op::ballot ? 0 : identity_of(instr.imm.reduce, instr.bit_size);
    for (uint32_t other : party) {
        if (other / cluster != invocation / cluster ||
            (instr.op == Op::exclusive_scan && other >= invocation))
            continue;
        result = instr.op == Op::ballot ? result | source(other) << other % size
                                        : combine(instr, result, source(other));
    }
    return result;
}

} // namespace tepui::ir::interpreter

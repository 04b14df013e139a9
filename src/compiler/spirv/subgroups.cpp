#include "compiler/ir/subgroups.h"

#include "compiler/spirv/instructions.h"

#include <algorithm>

namespace tepui::spirv {
namespace {

namespace subgroup = ir::subgroup;
using ir::ReduceOp;

constexpr unsigned kMaskWords = 4;

struct Reduction {
    spv::Op opcode;
    Class operand;
    ReduceOp op;
};

constexpr Reduction kReductions[] = {
    {spv::OpGroupNonUniformIAdd, Class::Integer, ReduceOp::IAdd},
    {spv::OpGroupNonUniformIMul, Class::Integer, ReduceOp::IMul},
    {spv::OpGroupNonUniformSMin, Class::Integer, ReduceOp::IMin},
    {spv::OpGroupNonUniformSMax, Class::Integer, ReduceOp::IMax},
    {spv::OpGroupNonUniformUMin, Class::Integer, ReduceOp::UMin},
    {spv::OpGroupNonUniformUMax, Class::Integer, ReduceOp::UMax},
    {spv::OpGroupNonUniformBitwiseAnd, Class::Integer, ReduceOp::And},
    {spv::OpGroupNonUniformBitwiseOr, Class::Integer, ReduceOp::Or},
    {spv::OpGroupNonUniformBitwiseXor, Class::Integer, ReduceOp::Xor},
    {spv::OpGroupNonUniformLogicalAnd, Class::Bool, ReduceOp::And},
    {spv::OpGroupNonUniformLogicalOr, Class::Bool, ReduceOp::Or},
    {spv::OpGroupNonUniformLogicalXor, Class::Bool, ReduceOp::Xor},
    {spv::OpGroupNonUniformFAdd, Class::Float, ReduceOp::FAdd},
    {spv::OpGroupNonUniformFMul, Class::Float, ReduceOp::FMul},
    {spv::OpGroupNonUniformFMin, Class::Float, ReduceOp::FMin},
    {spv::OpGroupNonUniformFMax, Class::Float, ReduceOp::FMax},
};

// The older instructions have no scope, and are otherwise these.
constexpr std::pair<spv::Op, spv::Op> kWithoutScope[] = {
    {spv::OpSubgroupBallotKHR, spv::OpGroupNonUniformBallot},
    {spv::OpSubgroupFirstInvocationKHR, spv::OpGroupNonUniformBroadcastFirst},
    {spv::OpSubgroupReadInvocationKHR, spv::OpGroupNonUniformBroadcast},
    {spv::OpSubgroupAllKHR, spv::OpGroupNonUniformAll},
    {spv::OpSubgroupAnyKHR, spv::OpGroupNonUniformAny},
    {spv::OpSubgroupAllEqualKHR, spv::OpGroupNonUniformAllEqual},
};

using Shuffle = Value (*)(ir::Builder&, Value, Value);

constexpr std::pair<spv::Op, Shuffle> kShuffles[] = {
    {spv::OpGroupNonUniformBroadcast, subgroup::read},
    {spv::OpGroupNonUniformShuffle, subgroup::read},
    {spv::OpGroupNonUniformShuffleXor, subgroup::shuffle_xor},
    {spv::OpGroupNonUniformShuffleUp, subgroup::shuffle_up},
    {spv::OpGroupNonUniformShuffleDown, subgroup::shuffle_down},
    {spv::OpGroupNonUniformQuadBroadcast, subgroup::quad_broadcast},
    // The directions are horizontal, vertical and diagonal.
    {spv::OpGroupNonUniformQuadSwap,
     [](ir::Builder& b, Value value, Value direction) {
         return subgroup::shuffle_xor(b, value, b.iadd(direction, b.imm(1)));
     }},
};

uint32_t cluster_size(Context& context, Id id) {
    const uint64_t size = context.constant_integer(id);
    require(std::has_single_bit(size) && size <= INT32_MAX, "the cluster size is not a power of two");
    return size;
}

Value reduce(Context& context, const Instruction& instruction, const Reduction& reduction) {
    const Value value = context.vector(instruction[1], reduction.operand);
    switch (instruction[0]) {
    case spv::GroupOperationReduce: return subgroup::reduce(context.b, reduction.op, value);
    case spv::GroupOperationInclusiveScan: return subgroup::inclusive_scan(context.b, reduction.op, value);
    case spv::GroupOperationExclusiveScan: return subgroup::exclusive_scan(context.b, reduction.op, value);
    case spv::GroupOperationClusteredReduce:
        return subgroup::reduce(context.b, reduction.op, value, cluster_size(context, instruction[2]));
    default: fail("group operation %u is not supported", instruction[0]);
    }
}

Value mask_operand(Context& context, Id id) {
    return subgroup::from_words(context.b, context.word(id, kMaskWords));
}

Value count_bits(Context& context, const Instruction& instruction) {
    ir::Builder& b = context.b;
    const Value mask = mask_operand(context, instruction[1]);
    if (instruction[0] == spv::GroupOperationReduce)
        return b.bit_count(mask);
    const bool is_inclusive = instruction[0] == spv::GroupOperationInclusiveScan;
    const auto relation = is_inclusive ? subgroup::Relation::LessOrEqual : subgroup::Relation::Less;
    return b.bit_count(b.iand(mask, subgroup::relative_mask(b, relation)));
}

Value rotate(Context& context, const Instruction& instruction) {
    const Value size = instruction.size() > 2 ? context.b.imm(cluster_size(context, instruction[2]))
                                              : subgroup::size(context.b);
    const Value value = context.vector(instruction[0]);
    return subgroup::rotate(context.b, value, context.word(instruction[1]), size);
}

// The instruction has lost its scope.
Value evaluate(Context& context, const Instruction& instruction) {
    ir::Builder& b = context.b;
    if (const auto* row = std::ranges::find(kReductions, instruction.op, &Reduction::opcode);
        row != std::end(kReductions))
        return reduce(context, instruction, *row);
    for (const auto& [opcode, shuffle] : kShuffles) {
        if (opcode != instruction.op)
            continue;
        const Value value = context.vector(instruction[0]);
        return shuffle(b, value, context.word(instruction[1]));
    }
    const auto condition = [&] { return context.scalar(instruction[0], Class::Bool); };
    const auto mask = [&] { return mask_operand(context, instruction[0]); };
    const auto bit_at = [&](Value index) { return subgroup::has_bit(b, mask(), index); };
    const auto resized = [&](Value count) {
        return b.convert(ir::Op::u2u, count, context.result_vector(instruction, Class::Integer)->bit_size);
    };
    switch (instruction.op) {
    case spv::OpGroupNonUniformElect: return subgroup::elect(b);
    case spv::OpGroupNonUniformAll: return subgroup::all(b, condition());
    case spv::OpGroupNonUniformAny: return subgroup::any(b, condition());
    case spv::OpGroupNonUniformAllEqual:
        return subgroup::all_equal(b, context.vector(instruction[0]),
                                   class_of(context.value(instruction[0]).type) == Class::Float);
    case spv::OpGroupNonUniformBroadcastFirst: return subgroup::read_first(b, context.vector(instruction[0]));
    case spv::OpGroupNonUniformBallot: return subgroup::to_words(b, subgroup::ballot(b, condition()));
    case spv::OpGroupNonUniformInverseBallot: return bit_at(subgroup::invocation(b));
    case spv::OpGroupNonUniformBallotBitExtract: return bit_at(context.word(instruction[1]));
    case spv::OpGroupNonUniformBallotBitCount: return resized(count_bits(context, instruction));
    case spv::OpGroupNonUniformBallotFindLSB: return resized(b.find_lsb(mask()));
    case spv::OpGroupNonUniformBallotFindMSB: return resized(b.find_msb(mask()));
    case spv::OpGroupNonUniformRotateKHR: return rotate(context, instruction);
    default: fail_unsupported();
    }
}

} // namespace

void translate_subgroup(Context& context, const Instruction& instruction) {
    Instruction operation = instruction;
    const auto* older = std::ranges::find(kWithoutScope, instruction.op, &std::pair<spv::Op, spv::Op>::first);
    if (older != std::end(kWithoutScope)) {
        operation.op = older->second;
    } else {
        require(context.constant_integer(instruction[0]) == spv::ScopeSubgroup, "the scope is not Subgroup");
        operation.operands = instruction.operands.subspan(1);
    }
    context.define_result(instruction, evaluate(context, operation));
}

} // namespace tepui::spirv

#include "drivers/lima/compiler/fragment/program.h"

#include <algorithm>

namespace tepui::lima::fragment {

const OpcodeInfo& info(Opcode op) {
    // By Opcode.
    static constexpr OpcodeInfo kInfos[] = {
        {MultiplyOp::Move, AddOp::Move},
        {MultiplyOp::Multiply, {}, {}, true},
        {{}, AddOp::Add, {}, true},
        {MultiplyOp::Min, AddOp::Min, {}, true},
        {MultiplyOp::Max, AddOp::Max, {}, true},
        {MultiplyOp::Greater},
        {MultiplyOp::GreaterEqual},
        {MultiplyOp::Equal},
        {MultiplyOp::NotEqual},
        {{}, AddOp::Floor},
        {{}, AddOp::Ceiling},
        {{}, AddOp::Fraction},
        {{}, AddOp::Sum3},
        {{}, AddOp::Sum4},
        {{}, AddOp::AddAcross},
        {{}, AddOp::AddDown},
        {{}, AddOp::Select},
        {{}, {}, FunctionOp::Reciprocal},
        {{}, {}, FunctionOp::Root},
        {{}, {}, FunctionOp::InverseRoot},
        {{}, {}, FunctionOp::Exp2},
        {{}, {}, FunctionOp::Log2},
        {{}, {}, FunctionOp::Sine},
        {{}, {}, FunctionOp::Cosine},
        {},
        {},
        {},
    };
    static_assert(std::size(kInfos) == static_cast<size_t>(Opcode::Branch) + 1);
    return kInfos[static_cast<size_t>(op)];
}

Operand Operand::pick(const Lanes& picks, uint8_t new_count) const {
    Operand result = *this;
    result.count = new_count;
    for (unsigned lane = 0; lane < new_count; ++lane) {
        result.lanes[lane] = lanes[picks[lane]];
        result.words[lane] = words[picks[lane]];
    }
    return result;
}

uint8_t Operand::lane_mask() const {
    uint8_t mask = 0;
    for (unsigned lane = 0; lane < count; ++lane)
        mask |= 1 << lanes[lane];
    return mask;
}

bool WordSets::add(const Operand& operand) {
    const std::span words(operand.words.data(), operand.count);
    if (std::all_of(words.begin(), words.end(), [](const Word& word) { return word.kind == Word::Literal; }))
        return sets[0].add(words) || sets[1].add(words);
    return !loads_memory && sets[kUniforms].add(words);
}

unsigned WordSets::find(const Operand& operand) const {
    unsigned set = 0;
    while (!std::all_of(operand.words.begin(), operand.words.begin() + operand.count,
                        [&](const Word& word) { return sets[set].find(word); }))
        ++set;
    return set;
}

bool WordSets::add(const Operation& operation) {
    if (operation.memory && operation.op != Opcode::Store) {
        if (loads_memory || sets[kUniforms].size)
            return false;
        loads_memory = true;
    }
    return std::all_of(operation.operands.begin(), operation.operands.end(), [&](const Operand& operand) {
        return operand.kind != Operand::Words || add(operand);
    });
}

Operand Program::add_variable(const Variable& variable) {
    variables.push_back(variable);
    return Operand::of(static_cast<uint32_t>(variables.size() - 1), variable.count);
}

std::vector<Counts> count_accesses(const Program& program) {
    std::vector<Counts> counts(program.variables.size());
    for (const Block& block : program.blocks) {
        for (const Operation& operation : block.operations) {
            if (operation.destination.kind == Operand::Variable)
                ++counts[operation.destination.variable].writes;
            for (const Operand& operand : operation.operands) {
                if (operand.kind == Operand::Variable)
                    ++counts[operand.variable].reads;
            }
        }
    }
    for (const Operand& output : program.outputs)
        ++counts[output.variable].reads;
    return counts;
}

unsigned stage_of(FragmentUnit unit) {
    return static_cast<unsigned>(unit) -
           (unit == FragmentUnit::ScalarMultiply || unit == FragmentUnit::ScalarAdd);
}

unsigned reading_stage(const Placed& placed, Role role) {
    switch (role) {
    case Coordinates: return stage_of(FragmentUnit::Varying);
    case Lod: return stage_of(FragmentUnit::Texture);
    case Offset: return stage_of(FragmentUnit::Uniform);
    case TestA:
    case TestB:
        return stage_of(placed.operation.op == Opcode::Select ? FragmentUnit::ScalarMultiply : placed.unit);
    default: return stage_of(placed.unit);
    }
}

} // namespace tepui::lima::fragment

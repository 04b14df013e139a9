#include "drivers/lima/compiler/fragment/emitter.h"

#include "drivers/lima/hardware.h"

#include <algorithm>
#include <bit>

namespace tepui::lima::fragment {
namespace {

// The hardware has no limit. This one bounds the time that compiling takes.
constexpr size_t kMaxOperations = 8192;

bool is_zero(const Operand& operand) {
    return operand.kind == Operand::Words && operand.words[0] == Word::literal(0);
}

} // namespace

bool Scalar::goes_with(const Scalar& other) const {
    return kind == other.kind && index == other.index && source == other.source &&
           absolute == other.absolute && negate == other.negate;
}

Scalars scalars_of(const Operand& variable) {
    Scalars scalars;
    for (unsigned lane = 0; lane < variable.count; ++lane)
        scalars.push_back({Scalar::Variable, variable.variable, variable.lanes[lane]});
    return scalars;
}

std::pair<LoadVarying, uint8_t> varying_load(const Scalar& input, unsigned mask) {
    const unsigned low = std::countr_zero(mask), high = std::bit_width(mask) - 1;
    unsigned width = low == high ? 1 : low / 2 == high / 2 ? 2 : 4;
    if (input.source != VaryingSource::Plain)
        width = input.source == VaryingSource::FrontFacing  ? 1
                : input.source == VaryingSource::PointCoord ? 2
                                                            : 4;
    const unsigned first = low / width * width;
    return {{.source = input.source,
             .width = static_cast<VaryingWidth>(width - 1),
             .offset_register = kNoRegister,
             .index = (4 * input.index + first) / width,
             .mask = (2u << (high - first)) - 1},
            static_cast<uint8_t>(first)};
}

// Loading again costs less than keeping a register, so only the operation just before is looked at.
Operand Emitter::load_input(const Scalars& scalars) {
    unsigned mask = 0;
    for (const Scalar& scalar : scalars)
        mask |= 1 << scalar.lane;
    const auto [load, first] = varying_load(scalars[0], mask);
    const std::vector<Operation>& operations = block_->operations;
    if (operations.empty() || operations.back().op != Opcode::LoadVarying ||
        to_word(*operations.back().varying) != to_word(load)) {
        const auto count = static_cast<uint8_t>(std::popcount(load.mask));
        append({.op = Opcode::LoadVarying,
                .destination = program_.add_variable({count, true, false}),
                .varying = load});
    }
    Operand loaded = operations.back().destination;
    for (size_t lane = 0; lane < scalars.size(); ++lane)
        loaded.lanes[lane] = scalars[lane].lane - first;
    return loaded;
}

Operand Emitter::operand(const Scalars& scalars) {
    const Scalar& first = scalars[0];
    const auto count = static_cast<uint8_t>(scalars.size());
    if (!std::all_of(scalars.begin(), scalars.end(),
                     [&](const Scalar& scalar) { return scalar.goes_with(first); })) {
        const Operand gathered = program_.add_variable({count});
        move(gathered, scalars);
        return gathered;
    }
    Operand result{first.kind == Scalar::Uniform ? Operand::Words : Operand::Variable};
    result.variable = first.index;
    for (unsigned lane = 0; lane < count; ++lane) {
        result.lanes[lane] = scalars[lane].lane;
        result.words[lane] = scalars[lane].word;
    }
    if (first.kind == Scalar::Input)
        result = load_input(scalars);
    result.count = count;
    result.absolute = first.absolute;
    result.negate = first.negate;
    return result;
}

Operand Emitter::plain(const Operand& operand, bool may_be_words) {
    if (!operand.absolute && !operand.negate && (operand.kind == Operand::Variable || may_be_words))
        return operand;
    return compute({.operands = {operand}}, operand.count);
}

void Emitter::move(const Operand& destination, const Scalars& scalars) {
    unsigned done = 0;
    for (size_t leader = 0; leader < scalars.size(); ++leader) {
        Scalars group;
        Lanes lanes{};
        for (size_t lane = leader; lane < scalars.size(); ++lane) {
            if (done >> lane & 1 || !scalars[lane].goes_with(scalars[leader]))
                continue;
            done |= 1 << lane;
            lanes[group.size()] = static_cast<uint8_t>(lane);
            group.push_back(scalars[lane]);
        }
        if (!group.empty())
            append({.destination = destination.pick(lanes, static_cast<uint8_t>(group.size())),
                    .operands = {operand(group)}});
    }
}

void Emitter::append(Operation operation) {
    if (++operation_count_ > kMaxOperations)
        refuse("the fragment shader has more than the %zu operations that are compiled", kMaxOperations);
    WordSets words;
    for (Operand& operand : operation.operands) {
        if (operand.kind == Operand::Words && !words.add(operand))
            operand = plain(operand);
    }
    block_->operations.push_back(operation);
}

Operand Emitter::compute(Operation operation, uint8_t count) {
    operation.destination = program_.add_variable({count});
    append(operation);
    if (is_comparison(operation.op)) {
        comparisons_.resize(program_.variables.size());
        comparisons_[operation.destination.variable] = block_->operations.back();
    }
    return operation.destination;
}

// Selects and branches compare for themselves.
void Emitter::set_test(Operation& operation, const Scalar& condition) {
    Operand &a = operation.operands[TestA], &b = operation.operands[TestB];
    operation.test = Opcode::NotEqual;
    a = operand({condition});
    b = operand({Scalar{}});
    while (operation.test == Opcode::NotEqual && is_zero(b) && a.kind == Operand::Variable &&
           a.variable < comparisons_.size() && comparisons_[a.variable]) {
        const Operation& comparison = *comparisons_[a.variable];
        const Lanes lane = a.lanes;
        operation.test = comparison.op;
        a = comparison.operands[A].pick(lane, 1);
        b = comparison.operands[B].pick(lane, 1);
    }
}

} // namespace tepui::lima::fragment

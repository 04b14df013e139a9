#include "drivers/freedreno/compiler/emitter.h"

#include "util/bits.h"
#include "util/half.h"

#include <algorithm>

namespace tepui::freedreno {

namespace {

bool has_modifiers(const Operand& value) {
    return value.negate || value.absolute;
}

Operand unmodified(Operand value) {
    value.negate = value.absolute = false;
    return value;
}

} // namespace

Operand float_literal(float value, bool is_half) {
    return literal(is_half ? float_to_half(value) : std::bit_cast<uint32_t>(value), is_half);
}

void Emitter::start_block(uint32_t loop_depth) {
    code.blocks.push_back({.loop_depth = loop_depth});
    loaded_.clear();
    definitions_.clear();
}

Instruction& Emitter::emit(const Instruction& instruction) {
    return code.blocks.back().instructions.emplace_back(instruction);
}

Instruction* Emitter::definition_of(const Operand& value) {
    const auto found =
        is_variable(value) && !has_modifiers(value) ? definitions_.find(value.number) : definitions_.end();
    return found == definitions_.end() ? nullptr : &code.blocks.back().instructions[found->second];
}

void Emitter::move(const Operand& target, const Operand& value) {
    if (has_modifiers(value)) {
        compute_into(target, Operation::ModifyF, {value});
    } else if (value.kind == Operand::Constant && value.is_half) {
        emit({.operation = Operation::Move,
              .target = target,
              .sources = {Operand{Operand::Constant, value.number}},
              .source_type = DataType::F32,
              .type = DataType::F16});
    } else {
        emit(make_move(target, value));
    }
}

Operand Emitter::in_register(const Operand& value) {
    if (value.kind == Operand::Register && value.number >= kFirstVariable && !has_modifiers(value))
        return value;
    const std::tuple key(value.kind, value.number, value.is_half, value.negate, value.absolute);
    if (const auto known = loaded_.find(key); known != loaded_.end())
        return known->second;
    const Operand result = variable(value.is_half);
    move(result, value);
    return loaded_[key] = result;
}

Operand Emitter::from_register(const Operand& value) {
    Operand result = in_register(unmodified(value));
    result.negate = value.negate;
    result.absolute = value.absolute;
    return result;
}

Operand Emitter::encodable(const Operand& value, const OperationInfo& info) {
    const bool is_float = info.kind == NumberKind::Float, is_binary = info.form == Form::Binary;
    const bool is_rounded_constant = value.kind == Operand::Constant && value.is_half;
    if ((!is_float && (has_modifiers(value) || is_rounded_constant)) || (value.absolute && info.sources == 3))
        return in_register(value);
    if (value.kind != Operand::Immediate)
        return value;
    Operand result = value;
    const int64_t integer = sign_extend(value.number, value.is_half ? 16 : 32);
    if (is_float && value.is_half)
        result.number = std::bit_cast<uint32_t>(half_to_float(value.number));
    const auto* tabled = std::ranges::find(kTabledFloats, result.number, std::bit_cast<uint32_t, float>);
    if (is_binary && is_float && tabled != std::end(kTabledFloats) && !has_modifiers(value))
        return {Operand::Tabled, static_cast<uint32_t>(tabled - kTabledFloats), value.is_half};
    if (is_binary && !is_float && std::abs(integer) <= kLargestImmediate)
        return literal(integer, value.is_half);
    std::vector<uint32_t>& literals = binary_.literals;
    const uint32_t index = std::ranges::find(literals, result.number) - literals.begin();
    if (binary_.first_literal() + index >= constant_words_)
        return from_register(value);
    if (index == literals.size())
        literals.push_back(result.number);
    result.kind = Operand::Constant;
    result.number = binary_.first_literal() + index;
    return result;
}

void Emitter::compute_into(const Operand& target, Operation operation, std::initializer_list<Operand> sources,
                           Condition condition) {
    Instruction instruction = {.operation = operation, .target = target, .condition = condition};
    const OperationInfo& info = instruction.info();
    std::array<Operand, 3> values{};
    std::ranges::copy(sources, values.begin());
    const bool commutes = operation == Operation::MadF16 || operation == Operation::MadF32;
    if (commutes && !is_variable(values[1]))
        std::swap(values[0], values[1]);
    for (unsigned index = 0; index < sources.size(); ++index) {
        const bool takes_only_register =
            info.form == Form::Special || (index == 1 && instruction.is_ternary());
        instruction.sources[index] =
            encodable(takes_only_register ? from_register(values[index]) : values[index], info);
    }
    // Two sources have one way to the constants, and one to a number.
    const Operand &first = instruction.sources[0], &second = instruction.sources[1];
    if (instruction.is(Form::Binary) && first.kind == second.kind && first.kind != Operand::Register)
        instruction.sources[0] = encodable(from_register(values[0]), info);
    emit(instruction);
    if (is_variable(target))
        definitions_[target.number] = code.blocks.back().instructions.size() - 1;
}

Operand Emitter::compute(Operation operation, std::initializer_list<Operand> sources) {
    const Operand result = variable(sources.begin()->is_half);
    compute_into(result, operation, sources);
    return result;
}

Operand Emitter::convert(const Operand& value, DataType from, DataType to) {
    const Operand result = variable(is_half(to));
    const bool is_direct = value.kind == Operand::Constant && !value.is_half && !has_modifiers(value);
    const Operand source = is_direct ? value : in_register(value);
    emit({.operation = Operation::Move,
          .target = result,
          .sources = {source},
          .source_type = from,
          .type = to});
    return result;
}

Operand Emitter::gather(std::span<const Operand> values) {
    const bool is_half_vector = std::ranges::any_of(values, &Operand::is_half);
    bool is_in_place = is_variable(values[0]) && values[0].number % 4 + values.size() <= 4;
    for (uint32_t index = 0; index < values.size(); ++index)
        is_in_place = is_in_place && values[index] == component_of(unmodified(values[0]), index);
    Operand vector = is_in_place         ? values[0]
                     : values.size() > 4 ? Operand{Operand::Register, kFirstVariable}
                                         : variable(is_half_vector);
    vector.count = values.size();
    for (uint32_t index = 0; index < values.size() && !is_in_place; ++index) {
        if (values[index].kind != Operand::None)
            move(component_of(vector, index), values[index]);
    }
    return vector;
}

} // namespace tepui::freedreno

#pragma once

#include "compiler/spirv/instructions.h"

namespace tepui::spirv {

// An instruction's first few operands, checked to be vectors of one class and shape.
class Operands {
public:
    Operands(Context& context, const Instruction& instruction, Class wanted, unsigned count) : count_(count) {
        for (unsigned index = 0; index < count; ++index)
            values_[index] = context.vector(instruction[index], wanted);
        require_same_shape(all());
    }

    Value operator[](unsigned index) const { return values_[index]; }
    std::span<const Value> all() const { return std::span(values_).first(count_); }

private:
    std::array<Value, 3> values_{};
    unsigned count_;
};

// An instruction that works on such operands, and is one of the IR's opcodes or else a formula.
struct VectorRule {
    using Formula = Value (*)(ir::Builder& b, const Operands& x);

    constexpr VectorRule(uint32_t number, Class of, ir::Op same) : opcode(number), operands(of), op(same) {}
    constexpr VectorRule(uint32_t number, Class of, Formula value)
        : opcode(number), operands(of), formula(value) {}

    uint32_t opcode;
    Class operands;
    ir::Op op = ir::Op::undef;
    Formula formula = nullptr;
};

// Defines the result, if one of the rules is for the instruction's opcode.
bool apply_rule(Context& context, const Instruction& instruction, std::span<const VectorRule> rules);

// Adapts a function of ir/library.h to a VectorRule::Formula.
template <auto function>
Value library_call(ir::Builder& b, const Operands& x) {
    if constexpr (std::is_invocable_v<decltype(function), ir::Builder&, Value>)
        return function(b, x[0]);
    else if constexpr (std::is_invocable_v<decltype(function), ir::Builder&, Value, Value>)
        return function(b, x[0], x[1]);
    else
        return function(b, x[0], x[1], x[2]);
}

} // namespace tepui::spirv

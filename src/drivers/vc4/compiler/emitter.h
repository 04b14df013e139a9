#pragma once

#include "drivers/vc4/compiler/code.h"

namespace tepui::vc4 {

constexpr uint32_t kTrue = ~0u;

inline Condition inverse(Condition condition) {
    return Condition{static_cast<uint32_t>(condition) ^ 1};
}

// Appends operations to the last block, and builds the functions that the QPU lacks.
class Emitter {
public:
    Operand variable() { return {Operand::Kind::Variable, code.variable_count++}; }

    // The result is valid until the next operation.
    Op& emit(AddOp op, Operand target, Operand a, Operand b);
    Op& emit(MulOp op, Operand target, Operand a, Operand b);
    Op& move(Operand target, Operand source, Condition condition = Condition::Always);
    void start_block();

    // These give a new variable.
    template <typename Opcode>
    Operand alu(Opcode op, Operand a, Operand b) {
        return emit(op, variable(), a, b).target;
    }
    Operand alu(AddOp op, Operand a) { return alu(op, a, a); }
    Operand copy(Operand source) { return move(variable(), source).target; }
    Operand select(Condition condition, Operand if_true, Operand if_false);
    Operand fadd(Operand a, Operand b) { return alu(AddOp::Fadd, a, b); }
    Operand fsub(Operand a, Operand b) { return alu(AddOp::Fsub, a, b); }
    Operand fmul(Operand a, Operand b) { return alu(MulOp::Fmul, a, b); }

    void set_flags(AddOp op, Operand a, Operand b, Operand target = {});
    void signal(Signal which);
    // Of the word in r4 or a variable: a byte as a float from 0 to 1.
    Operand color_channel(Operand word, unsigned byte);
    void pack_color(Operand target, Pack bytes, Operand value);

    Operand special(Write function, Operand x);
    Operand reciprocal(Operand x);
    Operand reciprocal_root(Operand x);
    Operand power(Operand base, Operand exponent);
    Operand saturate(Operand x);
    Operand truncate(Operand x);
    Operand floor(Operand x);
    Operand ceil(Operand x);
    Operand fract(Operand x);
    Operand sign(Operand x, bool is_float);
    Operand sine_of_turns(Operand turns);
    Operand multiply_integers(Operand a, Operand b);
    Operand divide_integers(Operand a, Operand b);
    // Between the lanes of a quad that are `distance` apart.
    Operand derivative(Operand x, unsigned distance);
    Operand encode_srgb(Operand x);

    Code code;
    // Whoever has just set the flags may note here what they stand for. Setting them clears it.
    const void* flags_owner = nullptr;

private:
    Op& append(Op op);
};

} // namespace tepui::vc4

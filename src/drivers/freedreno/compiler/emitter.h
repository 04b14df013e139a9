#pragma once

#include "drivers/freedreno/compiler/code.h"

#include <map>

namespace tepui::freedreno {

// Until an instruction takes it, a value is an operand that may not be encodable: an Immediate has any bits,
// a half Constant is a full float to be rounded, and the modifiers are those of a float.
inline Operand literal(uint32_t bits, bool is_half = false) {
    return {Operand::Immediate, bits, is_half};
}
Operand float_literal(float value, bool is_half = false);

// Appends instructions to the last block, and brings their sources into forms that they can hold.
class Emitter {
public:
    // The literals may fill the constants up to the last of these.
    Emitter(Binary& binary, uint32_t constant_words) : binary_(binary), constant_words_(constant_words) {}

    void start_block(uint32_t loop_depth);
    Instruction& emit(const Instruction& instruction);
    Operand variable(bool is_half = false, uint32_t count = 1) { return code.add_variable({is_half}, count); }

    // The result has the size of the sources.
    Operand compute(Operation operation, std::initializer_list<Operand> sources);
    void compute_into(const Operand& target, Operation operation, std::initializer_list<Operand> sources,
                      Condition condition = {});
    Operand convert(const Operand& value, DataType from, DataType to);
    void move(const Operand& target, const Operand& value);
    // Without modifiers.
    Operand in_register(const Operand& value);
    // Consecutive registers that hold the values. One of the kind None is left undefined.
    Operand gather(std::span<const Operand> values);
    Operand gather(std::initializer_list<Operand> values) { return gather(std::span(values)); }
    // The arithmetic of this block that gave the value, or null.
    Instruction* definition_of(const Operand& value);

    Code code;

private:
    Operand encodable(const Operand& value, const OperationInfo& info);
    // Keeps the modifiers.
    Operand from_register(const Operand& value);

    Binary& binary_;
    const uint32_t constant_words_;
    std::map<std::tuple<Operand::Kind, uint32_t, bool, bool, bool>, Operand> loaded_; // in this block
    std::map<uint32_t, size_t> definitions_;
};

} // namespace tepui::freedreno

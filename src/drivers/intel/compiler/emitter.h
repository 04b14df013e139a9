#pragma once

#include "drivers/intel/compiler/code.h"

namespace tepui::intel {

// A part of a message: a value for each lane, or registers that are copied whole. A null one is left
// unwritten.
struct Piece {
    Operand value;
    unsigned whole_registers = 0;
};

struct Send {
    Unit unit;
    uint64_t control = 0;
    bool has_header = false;
    unsigned response = 0; // registers
    bool has_effect = false;
    bool ends_thread = false;
};

// Appends operations. A reference that it returns lasts until the next operation.
class Emitter {
public:
    explicit Emitter(unsigned lane_count)
        : lanes(lane_count), value_registers(lane_count / kLanesPerRegister) {
        code_.lanes = lanes;
    }

    Operation& emit(Opcode opcode, const Operand& target = special(Special::Null),
                    std::initializer_list<Operand> sources = {});
    // On that many lanes, whatever the mask is.
    Operation& emit_unmasked(unsigned count, Opcode opcode, const Operand& target,
                             std::initializer_list<Operand> sources);
    // Eight lanes at a time.
    void emit_narrow(Operation operation);
    Operation& move(const Operand& target, const Operand& source);
    // Into a new variable, of the first source's type.
    Operand compute(Opcode opcode, std::initializer_list<Operand> sources);
    // Sets f0.0.
    Operation& compare(Condition condition, const Operand& first, const Operand& second,
                       const Operand& target = special(Special::Null));
    Operation& last() { return code_.operations.back(); }

    Operand value(Type type = Type::UD) { return code_.add_variable(value_registers, type); }
    Operand registers(unsigned count, Type type = Type::UD) { return code_.add_variable(count, type); }
    // For a value that is written in several places.
    Operand merged_value();
    // Value `index` of those in a row.
    Operand part(const Operand& first, unsigned index) const {
        return shifted(first, static_cast<int>(index * value_registers * kRegisterBytes));
    }
    Operand in_register(const Operand& operand);
    Operand without_modifiers(const Operand& operand);
    Operand lane_numbers();
    // A copy of the thread's first register, or zeros.
    Operand header(bool copies_first_register);
    void set_word(const Operand& header, unsigned word, const Operand& value);

    // Its target is the response. The second part starts at piece `split`, or wherever it must.
    Operation& send(const Send& what, std::span<const Piece> pieces, size_t split = 0);

    Code finish() { return std::move(code_); }

    const unsigned lanes, value_registers;

private:
    unsigned size_of(const Piece& piece) const {
        return piece.whole_registers ? piece.whole_registers : value_registers;
    }
    void fill(Operand message, std::span<const Piece> pieces);
    Operand gather(std::span<const Piece> pieces, bool must_copy, unsigned& length);

    Code code_;
};

} // namespace tepui::intel

#pragma once

// A shader's instructions before they have registers.

#include "drivers/intel/compiler/compile.h"
#include "drivers/intel/hardware/instruction.h"

namespace tepui::intel {

constexpr unsigned kLargestVariable = 8; // registers
constexpr uint8_t kLiveFlag = 2;         // f1.0: the pixels that are neither helpers nor discarded
constexpr uint8_t kRunningFlag = 3;      // f1.1: the lanes that have not terminated
constexpr unsigned kLanesPerRegister = 8;

struct Operation : Instruction {
    // Neither of these is in the machine code. Declare starts the life of a merged target.
    enum Marker : uint8_t { None, LoopStart, Declare };

    Marker marker = None;
    bool has_effect = false; // of a send
};

// Registers in a row.
struct Variable {
    uint8_t size = 1;
    bool is_merged = false;    // it is written in several places, each for some of the lanes
    bool is_temporary = false; // of spilling
};

struct Code {
    unsigned lanes = 8;
    std::vector<Operation> operations;
    std::vector<Variable> variables;
    uint32_t scratch_bytes = 0;
    unsigned spills = 0;

    Operand add_variable(unsigned size, Type type = Type::UD);
};

// The registers that an operand touches, counted from its variable's first or from r0.
struct Footprint {
    unsigned first = 0, count = 0;
};
Footprint source_footprint(const Operation& operation, unsigned index);
Footprint target_footprint(const Operation& operation);
inline bool is_register(const Operand& operand) {
    return operand.file == File::General || operand.file == File::Virtual;
}
inline bool ends_block(const Operation& operation) {
    return is_jump(operation.opcode) || operation.marker == Operation::LoopStart;
}
bool writes_flag(const Operation& operation);
// Of an operation that writes one, and of an operand that is one: f0.0, f0.1, f1.0 or f1.1.
unsigned written_flag(const Operation& operation);
unsigned flag_number(const Operand& flag);
// The same operation with its two sources exchanged, if there is one.
std::optional<Operation> commuted(Operation operation);

// Operands. Each gives one element to each lane, unless it says otherwise.
Operand general(unsigned number, Type type = Type::UD);
Operand special(Special which, Type type = Type::UD, unsigned number = 0);
Operand flag_register(uint8_t flag);
Operand immediate(uint32_t bits, Type type = Type::UD);
Operand retyped(Operand operand, Type type);
Operand shifted(Operand operand, int bytes);
Operand region(Operand operand, uint8_t row_stride, uint8_t width, uint8_t stride);
// The same element for all lanes.
Operand scalar(const Operand& operand, unsigned element = 0);
Operand negated(Operand operand);

// The passes, in order.
void simplify(Code& code);
void load_immediates(Code& code);
void schedule(Code& code);
// Returns false if the registers are too few, and it may not spill.
bool allocate_registers(Code& code, bool may_spill);
void settle_flags(Code& code);
void assemble(const Code& code, Kernel& kernel);

} // namespace tepui::intel

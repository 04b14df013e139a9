#pragma once

#include "drivers/freedreno/compiler/compile.h"

// A shader between translation and assembly: instructions whose registers are variables.
namespace tepui::freedreno {

// A register's number from here on names a component of a variable, which has four.
constexpr uint32_t kFirstVariable = 256;
// The first variables lie in the first registers, one after another, for operands of more than four.
constexpr uint32_t kFixedVariables = 3;

struct Variable {
    bool is_half = false;
    bool is_phi = false;
    bool may_spill = true;
};

// A branch is its last instruction, with the target's index as its offset.
struct Block {
    std::vector<Instruction> instructions;
    uint32_t loop_depth = 0;
};

struct Code {
    std::vector<Block> blocks;
    std::vector<Variable> variables = std::vector<Variable>(kFixedVariables, {.may_spill = false});
    Ports inputs, outputs;

    Operand add_variable(const Variable& variable, uint32_t count = 1);
    std::vector<uint32_t> successors(uint32_t block) const;

    template <typename Visit>
    void for_each_operand(Visit visit) {
        for (Block& block : blocks) {
            for (Instruction& instruction : block.instructions) {
                visit(instruction.target);
                for (Operand& source : instruction.sources)
                    visit(source);
            }
        }
        for (Ports* ports : {&inputs, &outputs}) {
            for (PortRegisters& port : *ports)
                visit(port.first);
        }
    }
};

inline bool is_variable(const Operand& operand) {
    return operand.kind == Operand::Register && operand.number >= kFirstVariable;
}
inline uint32_t variable_of(uint32_t number) {
    return (number - kFirstVariable) / 4;
}
inline Operand component_of(Operand vector, uint32_t index) {
    vector.number += index;
    vector.count = 1;
    return vector;
}

// Calls with the number of each component of a variable in the operand.
template <typename Visit>
void for_each_component(const Operand& operand, uint32_t mask, Visit visit) {
    for (uint32_t index = 0; is_variable(operand) && index < operand.count; ++index) {
        if (mask >> index & 1)
            visit(operand.number + index);
    }
}
template <typename Visit>
void for_each_read(const Instruction& instruction, Visit visit) {
    for (const Operand& source : instruction.sources)
        for_each_component(source, ~0u, visit);
}
template <typename Visit>
void for_each_write(const Instruction& instruction, Visit visit) {
    for_each_component(instruction.target, instruction.mask, visit);
}

// Keeps the bits, or converts between unsigned halves and words.
Instruction make_move(const Operand& to, const Operand& from);
bool has_effects(const Instruction& instruction);

// The steps after translation, in order.
void remove_dead_instructions(Code& code);
// Has values computed where they are moved to. Doing so for outputs can keep more registers taken.
void coalesce_moves(Code& code, bool includes_outputs);
// Looks this far ahead for work to fill delays with.
void schedule(Code& code, uint32_t window);

struct RegisterBudget {
    uint32_t registers = 0;     // in fours
    uint32_t private_bytes = 0; // that are taken, to which spills add
    uint32_t spills = 0;
    bool may_spill = false;
};
// Returns false if it would have to spill, and may not. Otherwise the budget says what was used.
bool allocate_registers(Code& code, RegisterBudget& budget);
// Adds the waits, delays and marks that the hardware needs, and resolves branches.
std::vector<Instruction> synchronize(const Code& code, ir::Stage stage);

} // namespace tepui::freedreno

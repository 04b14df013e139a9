#include "drivers/freedreno/compiler/code.h"

#include <algorithm>
#include <numeric>

namespace tepui::freedreno {

namespace {

// How often each component is read and written, by its number.
struct Counts {
    explicit Counts(const Code& code)
        : reads(kFirstVariable + 4 * code.variables.size()), writes(reads.size()) {
        for (const Block& block : code.blocks) {
            for (const Instruction& instruction : block.instructions) {
                for_each_read(instruction, [&](uint32_t number) { ++reads[number]; });
                for_each_write(instruction, [&](uint32_t number) { ++writes[number]; });
            }
        }
        for (const PortRegisters& port : code.outputs)
            for_each_component(port.first, port.mask, [&](uint32_t number) { ++reads[number]; });
    }

    // Of a variable's first component: whether one instruction writes it, and none the others.
    bool is_lone_value(uint32_t number) const {
        return number % 4 == 0 && writes[number] == 1 &&
               !(writes[number + 1] | writes[number + 2] | writes[number + 3]);
    }

    std::vector<uint32_t> reads, writes;
};

bool is_copy(const Instruction& instruction) {
    return instruction.operation == Operation::Move && instruction.type == instruction.source_type &&
           is_variable(instruction.target) && is_variable(instruction.sources[0]);
}

void remove_idle_copies(Block& block) {
    std::erase_if(block.instructions, [](const Instruction& instruction) {
        return is_copy(instruction) && instruction.target.number == instruction.sources[0].number;
    });
}

// The components of a vector are written once, so a value can live in one from its start.
void coalesce_vectors(Code& code, bool includes_outputs) {
    const Counts counts(code);
    std::vector<uint32_t> renamed(counts.reads.size());
    std::iota(renamed.begin(), renamed.end(), 0);
    std::vector<bool> is_output(code.variables.size());
    for (const PortRegisters& port : code.outputs)
        for_each_component(port.first, port.mask,
                           [&](uint32_t number) { is_output[variable_of(number)] = true; });
    for (const Block& block : code.blocks) {
        for (const Instruction& copy : block.instructions) {
            if (!is_copy(copy))
                continue;
            const uint32_t to = copy.target.number, from = copy.sources[0].number;
            const uint32_t vector = variable_of(to), value = variable_of(from);
            if (vector >= kFixedVariables && !code.variables[vector].is_phi &&
                !code.variables[value].is_phi && counts.is_lone_value(from) && !counts.is_lone_value(to) &&
                renamed[from] == from && (includes_outputs || !is_output[vector]))
                renamed[from] = to;
        }
    }
    code.for_each_operand([&](Operand& operand) {
        if (is_variable(operand))
            operand.number = renamed[operand.number];
    });
}

// A value that stays in its block is computed in the phi, if nothing needs the phi's old value after that.
void coalesce_phis(const Code& code, const Counts& counts, std::vector<Instruction>& instructions) {
    for (size_t index = 0; index < instructions.size(); ++index) {
        const uint32_t phi = instructions[index].target.number, value = instructions[index].sources[0].number;
        if (!is_copy(instructions[index]) || !code.variables[variable_of(phi)].is_phi ||
            code.variables[variable_of(value)].is_phi || !counts.is_lone_value(value))
            continue;
        size_t start = index;
        bool is_needed = false;
        while (start > 0 && !is_needed && instructions[start].target.number != value) {
            if (start < index)
                for_each_read(instructions[start], [&](uint32_t number) { is_needed |= number == phi; });
            --start;
        }
        uint32_t reads = 0;
        for (const Instruction& later : std::span(instructions).subspan(start))
            for_each_read(later, [&](uint32_t number) { reads += number == value; });
        if (is_needed || instructions[start].target.number != value || reads != counts.reads[value])
            continue;
        instructions[start].target.number = phi;
        for (Instruction& later : std::span(instructions).subspan(start + 1)) {
            for (Operand& source : later.sources)
                source.number = is_variable(source) && source.number == value ? phi : source.number;
        }
    }
}

} // namespace

void remove_dead_instructions(Code& code) {
    Counts counts(code);
    for (auto block = code.blocks.rbegin(); block != code.blocks.rend(); ++block) {
        for (auto instruction = block->instructions.rbegin(); instruction != block->instructions.rend();
             ++instruction) {
            if (has_effects(*instruction) || !is_variable(instruction->target))
                continue;
            uint32_t used = 0;
            for_each_write(*instruction, [&](uint32_t number) {
                used |= (counts.reads[number] != 0) << (number - instruction->target.number);
            });
            if (used && instruction->is(Form::Lookup)) {
                instruction->mask = used;
                instruction->target.count = std::bit_width(used);
            } else if (!used) {
                for_each_read(*instruction, [&](uint32_t number) { --counts.reads[number]; });
                *instruction = {};
            }
        }
        std::erase_if(block->instructions,
                      [](const Instruction& instruction) { return instruction.operation == Operation::Nop; });
    }
}

void coalesce_moves(Code& code, bool includes_outputs) {
    coalesce_vectors(code, includes_outputs);
    std::ranges::for_each(code.blocks, remove_idle_copies);
    const Counts counts(code);
    for (Block& block : code.blocks) {
        coalesce_phis(code, counts, block.instructions);
        remove_idle_copies(block);
    }
}

} // namespace tepui::freedreno

#pragma once

#include "drivers/intel/hardware/instruction.h"
#include "virtual_gpu/intel/machine.h"

namespace tepui::intel::model {

constexpr unsigned kMostLanes = 32;
// The byte of each lane, from the start of the operand's file or its indirect address.
using LanePlaces = std::array<int16_t, kMostLanes>;

struct Step : Instruction {
    LanePlaces target_places{};
    std::array<LanePlaces, 3> source_places{};
    uint32_t skip_to = 0, rejoin_at = 0; // as indices
};

// A shader, decoded and checked once.
struct Program {
    std::vector<uint8_t> code;
    std::vector<Step> steps;
};

std::shared_ptr<const Program> load_program(const Machine& machine, uint32_t offset);
// Faults if the instruction breaks a rule of the manual.
void check_rules(const Step& step);

} // namespace tepui::intel::model

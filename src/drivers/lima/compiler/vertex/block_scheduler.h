#pragma once

#include "compiler/backend/scheduling.h"
#include "drivers/lima/compiler/vertex/bundle.h"
#include "drivers/lima/compiler/vertex/program.h"

namespace tepui::lima::vertex {

// A cell is one lane of a register: four times the register's number, plus the lane's.
struct BlockRegisters {
    std::span<const uint8_t> cells; // by variable
    uint64_t reserved = 0;          // the cells that variables have in this block
    uint32_t ready_at = 0;          // when what earlier blocks stored has arrived
};

struct ScheduledBlock {
    std::vector<Bundle> bundles;
    uint32_t next_ready_at = 0; // `ready_at` for a block that follows
};

// Nothing if the instructions or the registers run out.
std::optional<ScheduledBlock> schedule_block(const Block& block, const BlockRegisters& registers,
                                             const compiler::backend::Strategy& strategy);

} // namespace tepui::lima::vertex

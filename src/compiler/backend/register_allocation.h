#pragma once

#include "compiler/backend/liveness.h"

#include <limits>

namespace tepui::compiler::backend {

// Some components of a register.
struct Place {
    uint8_t index = 0;
    uint8_t lanes = 1;

    bool operator==(const Place&) const = default;
};

constexpr float kNeverSpill = std::numeric_limits<float>::infinity();

struct Demand {
    std::span<const Place> choices; // the best first; none for a variable that needs no register
    float spill_cost = kNeverSpill;
};

struct Allocation {
    std::vector<Place> places;
    // Those left without a place. The caller moves them to memory and tries again; or gives up, if one was
    // never to be spilled.
    std::vector<uint32_t> spilled;
};

// Places the widest and least free variables first, and otherwise goes by number: number them in program
// order.
Allocation allocate_registers(std::span<const Demand> demands, const Interference& interference);

} // namespace tepui::compiler::backend

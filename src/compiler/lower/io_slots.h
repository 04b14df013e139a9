#pragma once

#include "compiler/ir/shader.h"

#include <optional>

namespace tepui::compiler {

// Where inputs and outputs live: four components of up to 32 bits to a location, and two for a 64-bit value.
struct IoSlot {
    uint32_t index = 0; // counts components from location 0

    uint32_t location() const { return index / ir::kMaxComponents; }
    uint8_t component() const { return index % ir::kMaxComponents; }
};

// The slot of the first component of a direct deref; nothing if its variable was given no location.
std::optional<IoSlot> io_slot(const ir::Variable& variable, const ir::Deref* vector);

} // namespace tepui::compiler

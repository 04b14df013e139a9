#pragma once

#include "compiler/ir/builder.h"

#include <optional>

namespace tepui::compiler {

// Where inputs and outputs live: four words to a location. A 64-bit component takes two, and a narrower one
// is widened to 32 bits.
struct IoSlot {
    uint32_t index = 0; // counts components from location 0

    uint32_t location() const { return index / ir::kMaxComponents; }
    uint8_t component() const { return index % ir::kMaxComponents; }
};

// The slot of the first component of a direct deref; nothing if its variable was given no location.
std::optional<IoSlot> io_slot(const ir::Variable& variable, const ir::Deref* vector);

// Gives the words of a vector of this type, in order; and the reverse.
void split_io_words(ir::Builder& b, const ir::Type& type, ir::Value vector,
                    FunctionRef<void(ir::Value)> take);
ir::Value join_io_words(ir::Builder& b, const ir::Type& type, FunctionRef<ir::Value()> next_word);

} // namespace tepui::compiler

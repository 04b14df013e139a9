#pragma once

#include "compiler/ir/shader.h"

// Passes between two stages whose generic varyings are scalar store_output and load_input instructions.
namespace tepui::compiler {

// Makes the consumer use zero for what nothing writes, a constant for what is always that constant, and one
// input for those that are always equal. Changes only the consumer.
bool propagate_varyings(const ir::Shader& producer, ir::Shader& consumer);

// Removes the outputs that the consumer, which may be null, does not read. Packs the others into the lowest
// locations, each with one way of interpolating.
bool pack_varyings(ir::Shader& producer, ir::Shader* consumer);

} // namespace tepui::compiler

#pragma once

#include "compiler/ir/instr.h"

#include <optional>

namespace tepui::compiler {

// When a loop is sure to end, at the latest.
struct TripCount {
    unsigned full_iterations = 0;
    ir::Construct* exit_test = nullptr; // the if of the loop's body that breaks in the next iteration
};

// Runs the counters of a loop whose only continue ends its body, for at most `limit` iterations.
std::optional<TripCount> find_trip_count(ir::Construct* loop, unsigned limit);

} // namespace tepui::compiler

#pragma once

#include "drivers/intel/hardware/instruction.h"

// Floats of any size are computed as doubles, and integers in 64 bits.
namespace tepui::intel::model {

template <typename Value>
struct LaneValues {
    const Value *first, *second, *third;
    Value* accumulator;
    Value* result;
};

void operate(const Instruction& instruction, uint32_t mask, const LaneValues<double>& lanes);
void operate(const Instruction& instruction, uint32_t mask, const LaneValues<int64_t>& lanes);

template <typename Value>
bool holds(Condition condition, Value first, Value second) {
    switch (condition) {
    case Condition::Equal: return first == second;
    case Condition::NotEqual: return first != second;
    case Condition::Greater: return first > second;
    case Condition::GreaterEqual: return first >= second;
    case Condition::Less: return first < second;
    case Condition::LessEqual: return first <= second;
    default: return condition == Condition::Unordered && !(first <= second) && !(first > second);
    }
}

} // namespace tepui::intel::model

#pragma once

#include "ir/random/dice.h"
#include "ir/random/program.h"

namespace tepui::test {

constexpr uint32_t kWordSlots = 4;
constexpr uint32_t kEstimateSlots = 8;

// The types, variables and data that all the functions of a random program share.
struct World {
    explicit World(uint64_t seed);

    bool is_compute() const { return program.shader->stage == ir::Stage::Compute; }
    // A local or global with a random value.
    ir::Variable* initialize(ir::Variable* variable);

    Dice dice;
    Program program;
    std::vector<const ir::Type*> types; // few, so that copies and arguments find a match
    std::array<ir::Variable*, kInputs + 1> buffers{};
    ir::Variable* constants = nullptr;
    ir::Variable* index = nullptr;       // of the invocation, among all
    ir::Variable* local_index = nullptr; // of a compute program
    ir::Variable* hash = nullptr;        // of all that the invocation has observed
    ir::Variable* table = nullptr;       // never written
    std::vector<ir::Variable*> globals;
    std::vector<ir::Variable*> inputs;
    std::vector<ir::Variable*> shared; // arrays with an element for each invocation
    ir::Variable* output = nullptr;

    struct Callee {
        ir::Function* function;
        bool needs_everyone;
    };
    std::vector<Callee> callees;
};

// Gives a function a random body. With `needs_everyone` it may hold barriers and derivatives.
void generate_body(World& world, ir::Function& function, bool needs_everyone);

} // namespace tepui::test

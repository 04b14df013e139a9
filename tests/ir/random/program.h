#pragma once

#include "compiler/ir/shader.h"

namespace tepui::test {

// The bindings of a program's buffers. The inputs are an array, and come last.
enum Binding : uint32_t {
    kUniforms,
    kWords,     // by slot, then by invocation
    kRecords,   // a struct for each invocation; the buffer ends inside the last
    kCounters,  // one for each atomic operation whose order does not matter
    kEstimates, // floats by slot, then by invocation, which need only be near
    kInputs,
    kBindingCount = kInputs + 3
};

// Fragment programs read the invocation's number at location 0, and write that location.
constexpr uint32_t kInputLocations = 3;
constexpr uint32_t kWorkgroups = 2;

// A compute or fragment shader with its data. Every legal way to run it leaves the same bytes.
struct Program {
    std::unique_ptr<ir::Shader> shader;
    uint32_t invocations = 0;
    std::array<std::vector<uint8_t>, kBindingCount> buffers;
    std::vector<uint8_t> constants;
    // Of a fragment program: words by component, then by invocation; and a word that is all ones if it is
    // covered.
    std::vector<uint32_t> inputs;
    std::vector<uint32_t> coverage;
    std::vector<double> tolerances; // for each slot of kEstimates
};

Program generate_program(uint64_t seed);

} // namespace tepui::test

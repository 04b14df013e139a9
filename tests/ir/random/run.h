#pragma once

#include "drivers/cpu/routine.h"
#include "drivers/cpu/shader/translate.h"
#include "ir/random/program.h"

namespace tepui::test {

// Every binding is an element of the first table.
struct Environment final : cpu::ShaderEnvironment {
    cpu::DescriptorIndex locate(ir::ResourceKind, uint32_t, uint32_t binding) const override {
        return {0, binding};
    }
    cpu::ImageClasses classes(const cpu::DescriptorRange&) const override { return {}; }
};

// What running a program leaves.
struct Outcome {
    std::array<std::vector<uint8_t>, kBindingCount> buffers; // each followed by bytes that must not change
    // Of a fragment program: the output's components and then the surviving coverage, each by invocation.
    std::vector<uint32_t> outputs;
    std::string error;
};

// Both run `shader`, which is the program's own or a transformed copy, on the program's data.
Outcome run_in_interpreter(const Program& program, const ir::Shader& shader, unsigned lanes = 8);
Outcome run_generated_code(const Program& program, const ir::Shader& shader, unsigned lanes,
                           cpu::Engine engine);

// The first difference that the program does not allow, or an empty string.
std::string compare(const Program& program, const Outcome& expected, const Outcome& actual);

} // namespace tepui::test

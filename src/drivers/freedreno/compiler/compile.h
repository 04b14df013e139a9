#pragma once

#include "drivers/freedreno/compiler/interface.h"
#include "drivers/freedreno/hardware/instruction.h"

namespace tepui::freedreno {

// A texture whose coordinates the shader clamps.
struct ClampedSlot {
    uint32_t slot;
    uint8_t axes;

    bool operator==(const ClampedSlot&) const = default;
};

// The state that a program's code depends on. All but the last are for its fragment shader.
struct VariantKey {
    bool flips_y = false;
    bool interpolates_at_samples = false;
    bool ignores_coverage = false;
    uint8_t exchanged_targets = 0; // that take red and blue in each other's place
    uint8_t integer_targets = 0;   // that must not be given halves
    std::vector<ClampedSlot> clamped_slots;

    bool operator==(const VariantKey&) const = default;
};

// What the hardware puts in registers before a shader, or takes from them after it. Below these are a vertex
// shader's attributes by location and its groups of outputs, and a fragment shader's colours.
enum Port : uint32_t {
    kVertexPort = 32,
    kInstancePort,
    kWeightsPort, // by ir::Sampling, with perspective and then without
    kCoordinatesPort = kWeightsPort + 6,
    kFacingPort,
    kSamplePort,
    kCoveragePort,
    kDepthPort,
    kStencilPort,
    kLocalPort,
    kPorts,
};

struct PortRegisters {
    Operand first;
    uint8_t mask = 0; // of the components that are used

    uint32_t number() const { return mask ? first.number : kNoRegister; }
};
using Ports = std::array<PortRegisters, kPorts>;

struct Binary {
    std::vector<uint64_t> code;
    Ports inputs, outputs;
    uint32_t registers = 0; // in fours
    uint32_t branch_depth = 0;
    uint32_t private_bytes = 0;
    uint32_t cycles = 0, spills = 0;
    // The bytes of the program's constants that follow the driver's.
    uint32_t constants_start = 0, constants_bytes = 0;
    std::vector<uint32_t> literals;
    bool reads_driver_constants = false, reads_constants_as_buffer = false;
    bool needs_helpers = false, needs_whole_quads = false;

    uint32_t first_literal() const { return kDriverConstants + constants_bytes / 4; }
};

// The stages and what they share. A program without a fragment shader is given an empty one.
class Shaders : public vulkan_tier::Program {
public:
    // These throw CompileError.
    explicit Shaders(hal::ProgramDesc desc);
    Binary compile(ir::Stage stage, const VariantKey& key = {}) const;

    std::vector<hal::Listing> listings() override;

    const DescriptorTable table;
    const VertexLayout layout;
    // Whether the fragment shader runs for each sample, whatever the state.
    const bool shades_samples;
};

} // namespace tepui::freedreno

#pragma once

#include "compiler/ir/shader.h"

namespace tepui::compiler {

// One component of an input or output location. An input that is read in two ways has two entries.
struct IoUsage {
    uint32_t location = 0;
    uint8_t component = 0;
    uint8_t blend_index = 0;
    ir::Interpolation interpolation = ir::Interpolation::Smooth;
    ir::Sampling sampling = ir::Sampling::Center;

    auto operator<=>(const IoUsage&) const = default;
};

struct ResourceUsage {
    ir::ResourceKind kind = ir::ResourceKind::UniformBuffer;
    uint32_t set = 0;
    uint32_t binding = 0;
    uint32_t count = 0;
    bool constant_index = true; // every access names its element by a constant

    auto operator<=>(const ResourceUsage&) const = default;
};

// What a driver needs to know of a lowered shader. The lists are sorted, and have no duplicates.
struct ShaderUsage {
    std::vector<IoUsage> inputs;
    std::vector<IoUsage> outputs;
    std::vector<ResourceUsage> resources;
    Flags<ir::Builtin, uint64_t> system_values;
    // The end of the last push constant that is read; UINT32_MAX if an offset is not constant.
    uint32_t push_constant_bytes = 0;
    bool discards = false;
    bool writes_memory = false;    // buffers or images, so that running it can be observed
    bool uses_derivatives = false; // a level of detail from the quad counts
    bool has_workgroup_barrier = false;

    // A bit for each component of the location that is read, or written.
    unsigned input_mask(uint32_t location) const;
    unsigned output_mask(uint32_t location, unsigned blend_index = 0) const;
};

ShaderUsage gather_usage(const ir::Shader& shader);

} // namespace tepui::compiler

#pragma once

#include "compiler/glsl/compile.h"
#include "linker/program.h"

#include <map>

namespace tepui::linker {

constexpr uint32_t kMaxSeparateCaptureComponents = 64;
constexpr uint32_t kMaxListedVariables = 1 << 17; // of one interface

struct Limits {
    glsl::Limits language;
    uint32_t default_block_bytes = 1 << 17; // for all stages together
    uint32_t slots = 128;                   // of each kind
    uint32_t stage_uniform_blocks = 14;
    uint32_t stage_storage_blocks = 16;
    uint32_t uniform_block_bytes = 1 << 16;
    uint32_t storage_block_bytes = 1 << 27;
    uint32_t shared_bytes = 1 << 15;
};

struct OutputBinding {
    uint32_t location = 0;
    uint8_t blend_index = 0;
};

// What the application has set on the program.
struct Options {
    // Those of glBindAttribLocation, and those of the compatibility attributes, which may lie past the
    // generic ones.
    std::map<std::string, uint32_t> attribute_bindings;
    std::map<std::string, OutputBinding> output_bindings;
    std::vector<std::string> captured_names;
    bool interleaved_capture = true;
    bool separable = false;
    // The units come from SPIR-V, so locations and bindings decide what is one variable.
    bool by_location = false;
};

// Links compiled shaders, which it leaves unchanged. On failure it returns null, with the cause in `log`.
std::unique_ptr<Program> link(std::span<const glsl::Unit* const> units, const Options& options,
                              const Limits& limits, std::string& log);

} // namespace tepui::linker

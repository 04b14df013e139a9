#pragma once

#include "compiler/ir/shader.h"

#include <optional>

namespace tepui::spirv {

struct Specialization {
    uint32_t id = 0;
    uint64_t bits = 0; // a boolean is true unless they are all zero
};

// What OpenGL's linker needs to know of a module besides its IR.
struct OpenGlInterface {
    struct Layout {
        ir::Variable* variable = nullptr;
        int32_t counter_offset = -1; // of an atomic counter, in bytes
        int32_t xfb_offset = -1;     // of an output that is captured
        uint32_t xfb_buffer = 0;
        uint32_t xfb_stride = 0;
        uint32_t stream = 0;
    };

    std::vector<Layout> layouts; // of atomic counters and captured outputs
    bool origin_upper_left = false;
    bool pixel_center_integer = false;
};

struct Options {
    // The module's first entry point that has this stage and this name. Empty ones match any.
    std::optional<ir::Stage> stage;
    std::string_view entry_point;
    std::span<const Specialization> specializations;
    // Without it, a module that declares a capability for numbers of 8, 16 or 64 bits fails.
    bool all_bit_sizes = true;
    // Chooses the environment of ARB_gl_spirv over Vulkan's, and is filled in. Uniforms outside blocks,
    // atomic counters and opaque variables then have mode `uniform`, with the location, binding and
    // initialiser that the module gives. A binding that it leaves out is -1. Unused variables are declared
    // too.
    OpenGlInterface* opengl = nullptr;
};

// Whether the bytes start with SPIR-V's magic number, in either byte order.
bool has_magic(std::span<const uint8_t> bytes);

// Checks the header, and that every instruction is known, long enough and inside the module. That is all that
// can be said without an entry point. The result is empty, or a message as translate() gives.
std::string check_framing(std::span<const uint8_t> bytes);

// Says which entry point or specialisation constant of the options the module lacks. The result is empty if
// it has them all, or if its framing is wrong.
std::string check_names(std::span<const uint8_t> bytes, const Options& options);

// The entry point and all that it calls, as a valid shader that compiler::prepare takes. Buffers and opaque
// variables have their set and binding; several may share one. A runtime array of descriptors has length 0.
// Only the variables that are used, or captured, are there. A tessellation stage has the modes that it
// declares, and the defaults for the rest. On failure it returns null, with "word OFFSET: cause" in `error`.
std::unique_ptr<ir::Shader> translate(std::span<const uint8_t> bytes, const Options& options,
                                      std::string& error);

} // namespace tepui::spirv

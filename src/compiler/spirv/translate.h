#pragma once

#include "compiler/ir/shader.h"

#include <optional>

namespace tepui::spirv {

// The IR has no operations across a subgroup, so each invocation is a subgroup of its own.
constexpr uint32_t kSubgroupSize = 1;

struct Specialization {
    uint32_t id = 0;
    uint64_t bits = 0; // a boolean is true unless they are all zero
};

struct Options {
    // The module's first entry point that has this stage and this name. Empty ones match any.
    std::optional<ir::Stage> stage;
    std::string_view entry_point;
    std::span<const Specialization> specializations;
    // Without it, a module that declares a capability for numbers of 8, 16 or 64 bits fails.
    bool all_bit_sizes = true;
};

// Whether the bytes start with SPIR-V's magic number, in either byte order.
bool has_magic(std::span<const uint8_t> bytes);

// Checks the header, and that every instruction is known, long enough and inside the module. That is all that
// can be said without an entry point. The result is empty, or a message as translate() gives.
std::string check_framing(std::span<const uint8_t> bytes);

// The entry point and all that it calls, as a valid shader that compiler::prepare takes. Buffers and opaque
// variables have their set and binding. On failure it returns null, with "word OFFSET: cause" in `error`.
std::unique_ptr<ir::Shader> translate(std::span<const uint8_t> bytes, const Options& options,
                                      std::string& error);

} // namespace tepui::spirv

#pragma once

#include "compiler/ir/shader.h"

#include <optional>

namespace tepui::spirv {

struct Specialization {
    uint32_t id = 0;
    uint64_t bits = 0; // a boolean is true unless they are all zero
};

// What a device may lack. A module that declares the capability then fails.
enum class Feature : uint8_t { Int8, Int16, Int64, Float16, Float64 };

struct Options {
    // The module's first entry point that has this stage and this name. Empty ones match any.
    std::optional<ir::Stage> stage;
    std::string_view entry_point;
    std::span<const Specialization> specializations;
    Flags<Feature> features = Flags<Feature>::all();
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

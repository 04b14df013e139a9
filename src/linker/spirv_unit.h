#pragma once

#include "compiler/glsl/compile.h"
#include "compiler/spirv/translate.h"

namespace tepui::linker {

// Translates a module for Options::by_location. Each variable gets a name made of its location or binding,
// so that what must match has one name.
glsl::Unit translate_spirv(std::span<const uint8_t> bytes, spirv::Options options,
                           const glsl::Limits& limits);

} // namespace tepui::linker

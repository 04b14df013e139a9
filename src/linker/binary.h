#pragma once

#include "linker/program.h"

namespace tepui::linker {

// Bytes that only this build reads.
std::vector<uint8_t> serialize(const Program& program);

// Null if the bytes are damaged or come from another build.
std::unique_ptr<Program> deserialize(std::span<const uint8_t> bytes);

} // namespace tepui::linker

#pragma once

#include "compiler/ir/shader.h"

namespace tepui::ir {

// Bytes that only this build reads.
std::vector<uint8_t> serialize(const Shader& shader);

// Null if the bytes are damaged or come from another build.
std::unique_ptr<Shader> deserialize(std::span<const uint8_t> bytes);

} // namespace tepui::ir

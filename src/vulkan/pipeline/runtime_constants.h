#pragma once

#include "compiler/ir/shader.h"

namespace tepui::vk {

// Built-ins that the driver interface does not know. Shaders read them after the application's push
// constants.
struct RuntimeConstants {
    uint32_t view_index = 0;
    std::array<uint32_t, 3> first_workgroup{};
};

// Makes a shader, before compiler::prepare, read them at this offset.
void apply_runtime_constants(ir::Shader& shader, uint32_t offset, bool has_first_workgroup);

} // namespace tepui::vk

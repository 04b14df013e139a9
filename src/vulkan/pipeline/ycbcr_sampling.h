#pragma once

#include "compiler/ir/shader.h"
#include "vulkan/descriptor/set_layout.h"

namespace tepui::vk {

// Makes each sample through this variable's converting samplers read every plane, and convert the result. It
// adds a variable, for the same binding, that is an array of all the planes of all the elements.
void lower_ycbcr_sampling(ir::Shader& shader, const ir::Variable& variable, const Binding& binding);

} // namespace tepui::vk

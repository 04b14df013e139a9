#pragma once

#include "compiler/ir/shader.h"
#include "vulkan/device.h"

namespace tepui::vk {

// The stage's entry point, specialised and through compiler::prepare. Fails with a message if it is
// malformed.
std::unique_ptr<ir::Shader> compile_stage(const Device& device, const VkPipelineShaderStageCreateInfo& stage,
                                          VkPipelineCreateFlags flags);

} // namespace tepui::vk

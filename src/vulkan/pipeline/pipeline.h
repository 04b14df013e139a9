#pragma once

#include "vulkan/pipeline/program.h"
#include "vulkan/pipeline/stage_compiler.h"
#include "vulkan/pipeline/state_pieces.h"

namespace tepui::vk {

struct Pipeline : Object<Pipeline, VkPipeline> {
    Pipeline(Device& device, StageCompiler& compiler, const VkComputePipelineCreateInfo& info);
    Pipeline(Device& device, StageCompiler& compiler, const VkGraphicsPipelineCreateInfo& info);

    Program program;
    GraphicsState state;
    StatePieces dynamic = 0;

    // What a library has in place of a program. The driver compiles when libraries are linked.
    VkGraphicsPipelineLibraryFlagsEXT subsets = 0;
    std::vector<std::unique_ptr<ir::Shader>> shaders;
    SetLayouts layouts;
};

} // namespace tepui::vk

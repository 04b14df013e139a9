#include "vulkan/pipeline/pipeline.h"

#include "vulkan/pipeline/shader_module.h"

namespace tepui::vk {
namespace {

template <typename Info>
VkResult create_one(VkDevice device, const Info& info, const VkAllocationCallbacks* callbacks,
                    VkPipeline* pipeline) {
    // Caches hold nothing, so there is always something to compile.
    if (info.flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT)
        return VK_PIPELINE_COMPILE_REQUIRED;
    try {
        return create<Pipeline>(device, callbacks, pipeline, info);
    } catch (...) {
        return current_failure();
    }
}

// Those that fail are null, and the others are still made.
template <typename Info>
VkResult create_all(VkDevice device, std::span<const Info> infos, const VkAllocationCallbacks* callbacks,
                    VkPipeline* pipelines) {
    std::fill_n(pipelines, infos.size(), VK_NULL_HANDLE);
    VkResult worst = VK_SUCCESS;
    for (const Info& info : infos) {
        const VkResult result = create_one(device, info, callbacks, pipelines++);
        if (result == VK_SUCCESS)
            continue;
        if (worst >= VK_SUCCESS)
            worst = result;
        if (info.flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT)
            break;
    }
    return worst;
}

} // namespace

Pipeline::Pipeline(Device& device, const VkComputePipelineCreateInfo& info) {
    shaders.push_back(compile_stage(device, info.stage, info.flags));
    program = Program(device, std::exchange(shaders, {}), PipelineLayout::from(info.layout)->sets);
}

VkResult CreateComputePipelines(VkDevice device, VkPipelineCache, uint32_t count,
                                const VkComputePipelineCreateInfo* infos,
                                const VkAllocationCallbacks* callbacks, VkPipeline* pipelines) {
    return create_all(device, std::span(infos, count), callbacks, pipelines);
}

VkResult CreateGraphicsPipelines(VkDevice device, VkPipelineCache, uint32_t count,
                                 const VkGraphicsPipelineCreateInfo* infos,
                                 const VkAllocationCallbacks* callbacks, VkPipeline* pipelines) {
    return create_all(device, std::span(infos, count), callbacks, pipelines);
}

void DestroyPipeline(VkDevice device, VkPipeline pipeline, const VkAllocationCallbacks* callbacks) {
    destroy<Pipeline>(device, pipeline, callbacks);
}

} // namespace tepui::vk

#include "vulkan/pipeline/pipeline.h"

namespace tepui::vk {
namespace {

template <typename Info>
VkResult create_one(VkDevice device, VkPipelineCache cache, const Info& info,
                    const VkAllocationCallbacks* callbacks, VkPipeline* pipeline) {
    try {
        StageCompiler compiler(*Device::from(device), PipelineCache::from(cache), info.flags, info.pNext);
        create<Pipeline>(device, callbacks, pipeline, compiler, info);
        compiler.report();
        return VK_SUCCESS;
    } catch (...) {
        return current_failure();
    }
}

// Those that fail are null, and the others are still made.
template <typename Info>
VkResult create_all(VkDevice device, VkPipelineCache cache, std::span<const Info> infos,
                    const VkAllocationCallbacks* callbacks, VkPipeline* pipelines) {
    std::fill_n(pipelines, infos.size(), VK_NULL_HANDLE);
    VkResult worst = VK_SUCCESS;
    for (const Info& info : infos) {
        const VkResult result = create_one(device, cache, info, callbacks, pipelines++);
        if (result == VK_SUCCESS)
            continue;
        if (worst >= VK_SUCCESS)
            worst = result;
        if (info.flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT)
            break;
    }
    return worst;
}

uint8_t required_subgroup_size(const Device& device, const VkPipelineShaderStageCreateInfo& stage) {
    const auto* required = find_in_chain<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(stage.pNext);
    const uint32_t smallest = device.physical.capabilities().min_subgroup_size;
    return required && required->requiredSubgroupSize == smallest ? smallest : 0;
}

} // namespace

Pipeline::Pipeline(Device& device, StageCompiler& compiler, const VkComputePipelineCreateInfo& info) {
    shaders.push_back(compiler.compile(info.stage, 0));
    program = Program(device, std::exchange(shaders, {}), PipelineLayout::from(info.layout)->sets,
                      required_subgroup_size(device, info.stage));
}

VkResult CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                const VkComputePipelineCreateInfo* infos,
                                const VkAllocationCallbacks* callbacks, VkPipeline* pipelines) {
    return create_all(device, cache, std::span(infos, count), callbacks, pipelines);
}

VkResult CreateGraphicsPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                 const VkGraphicsPipelineCreateInfo* infos,
                                 const VkAllocationCallbacks* callbacks, VkPipeline* pipelines) {
    return create_all(device, cache, std::span(infos, count), callbacks, pipelines);
}

void DestroyPipeline(VkDevice device, VkPipeline pipeline, const VkAllocationCallbacks* callbacks) {
    destroy<Pipeline>(device, pipeline, callbacks);
}

} // namespace tepui::vk

#pragma once

#include "vulkan/pipeline/cache.h"

namespace tepui::vk {

// Gives the shaders of one pipeline, from its cache or from SPIR-V, and reports how that went.
class StageCompiler {
public:
    // `chain` is that of the pipeline's create info.
    StageCompiler(const Device& device, PipelineCache* cache, VkPipelineCreateFlags flags, const void* chain);

    // The entry point of the create info's stage `index`, specialised and through compiler::prepare. Fails
    // with a message if it is malformed, and with VK_PIPELINE_COMPILE_REQUIRED if the flags forbid the work.
    std::unique_ptr<ir::Shader> compile(const VkPipelineShaderStageCreateInfo& stage, uint32_t index);
    // Once the pipeline is whole.
    void report() const;

private:
    const Device& device_;
    PipelineCache* cache_;
    VkPipelineCreateFlags flags_;
    const VkPipelineCreationFeedbackCreateInfo* feedback_;
    uint64_t start_;
    uint32_t hits_ = 0;
    uint32_t misses_ = 0;
};

// Vulkan's bits are in the order of ir::Stage.
inline VkShaderStageFlags stage_bit(ir::Stage stage) {
    return 1u << static_cast<unsigned>(stage);
}

} // namespace tepui::vk

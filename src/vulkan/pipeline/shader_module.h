#pragma once

#include "vulkan/pipeline/cache.h"

namespace tepui::vk {

// A stage's SPIR-V, wherever it is given. The code is empty if there is only an identifier.
struct StageCode {
    std::span<const uint8_t> code;
    Digest identifier{};

    static StageCode of(const VkPipelineShaderStageCreateInfo& stage);
};

// Fails with the front end's message.
[[noreturn]] void reject_spirv(const std::string& error);

} // namespace tepui::vk

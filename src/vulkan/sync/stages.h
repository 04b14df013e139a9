#pragma once

#include "tepui/encoder.h"
#include "vulkan/api.h"

namespace tepui::vk {

constexpr hal::Barrier kNoBarrier = {{}, {}};
constexpr hal::Barrier kBetweenFragments = {hal::PipelineStage::Fragment, hal::PipelineStage::Fragment};

// Widens `barrier` by a dependency between two of Vulkan's stage masks.
void add_dependency(hal::Barrier& barrier, VkPipelineStageFlags2 source, VkPipelineStageFlags2 destination);

} // namespace tepui::vk

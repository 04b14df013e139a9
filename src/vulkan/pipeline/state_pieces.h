#pragma once

#include "vulkan/pipeline/graphics_state.h"

namespace tepui::vk {

// The four parts of a pipeline that libraries can hold.
constexpr auto kInputSubset = VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT;
constexpr auto kGeometrySubset = VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT;
constexpr auto kFragmentSubset = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
constexpr auto kOutputSubset = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;

// A set of the pieces into which the state is cut: one for each dynamic state, and one for what is never so.
using StatePieces = uint64_t;

StatePieces pieces_of(VkDynamicState state);
StatePieces pieces_of_library(VkGraphicsPipelineLibraryFlagsEXT subsets);
void copy_pieces(GraphicsState& to, const GraphicsState& from, StatePieces pieces);

} // namespace tepui::vk

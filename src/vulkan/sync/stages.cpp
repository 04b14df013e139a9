#include "vulkan/sync/stages.h"

namespace tepui::vk {
namespace {

using enum hal::PipelineStage;

// Blits and resolves are transfers that are drawn.
constexpr std::pair<VkPipelineStageFlags2, hal::PipelineStages> kStages[] = {
    {VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT | VK_PIPELINE_STAGE_2_CONDITIONAL_RENDERING_BIT_EXT,
     {Geometry, Compute}},
    {VK_PIPELINE_STAGE_2_VERTEX_INPUT_BIT | VK_PIPELINE_STAGE_2_INDEX_INPUT_BIT |
         VK_PIPELINE_STAGE_2_VERTEX_ATTRIBUTE_INPUT_BIT | VK_PIPELINE_STAGE_2_VERTEX_SHADER_BIT |
         VK_PIPELINE_STAGE_2_PRE_RASTERIZATION_SHADERS_BIT |
         VK_PIPELINE_STAGE_2_TESSELLATION_CONTROL_SHADER_BIT |
         VK_PIPELINE_STAGE_2_TESSELLATION_EVALUATION_SHADER_BIT | VK_PIPELINE_STAGE_2_GEOMETRY_SHADER_BIT |
         VK_PIPELINE_STAGE_2_TRANSFORM_FEEDBACK_BIT_EXT,
     Geometry},
    {VK_PIPELINE_STAGE_2_FRAGMENT_SHADER_BIT | VK_PIPELINE_STAGE_2_EARLY_FRAGMENT_TESTS_BIT |
         VK_PIPELINE_STAGE_2_LATE_FRAGMENT_TESTS_BIT | VK_PIPELINE_STAGE_2_COLOR_ATTACHMENT_OUTPUT_BIT |
         VK_PIPELINE_STAGE_2_BLIT_BIT | VK_PIPELINE_STAGE_2_RESOLVE_BIT,
     Fragment},
    {VK_PIPELINE_STAGE_2_ALL_GRAPHICS_BIT, {Geometry, Fragment}},
    {VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT, Compute},
    {VK_PIPELINE_STAGE_2_COPY_BIT | VK_PIPELINE_STAGE_2_CLEAR_BIT, Transfer},
    {VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT, {Transfer, Fragment}},
    {VK_PIPELINE_STAGE_2_HOST_BIT, Host},
    {VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, hal::PipelineStages::all()},
};

// `everything` is the end of the pipe that stands for all of it on this side of a dependency.
hal::PipelineStages to_stages(VkPipelineStageFlags2 mask, VkPipelineStageFlags2 everything) {
    if (mask & everything)
        return hal::PipelineStages::all();
    hal::PipelineStages result;
    for (const auto& [bits, stages] : kStages) {
        if (mask & bits)
            result |= stages;
    }
    return result;
}

} // namespace

// A source includes the stages that come logically earlier, and a destination those that come later.
void add_dependency(hal::Barrier& barrier, VkPipelineStageFlags2 source, VkPipelineStageFlags2 destination) {
    barrier.before |= to_stages(source, VK_PIPELINE_STAGE_2_BOTTOM_OF_PIPE_BIT);
    barrier.after |= to_stages(destination, VK_PIPELINE_STAGE_2_TOP_OF_PIPE_BIT);
    if (barrier.before.has(Fragment))
        barrier.before |= Geometry;
    if (barrier.after.has(Geometry))
        barrier.after |= Fragment;
}

} // namespace tepui::vk

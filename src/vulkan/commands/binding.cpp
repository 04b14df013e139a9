#include "vulkan/commands/replay.h"
#include "vulkan/descriptor/update_template.h"
#include "vulkan/resource/buffer.h"

namespace tepui::vk {
namespace {

void push_descriptors(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout layout,
                      uint32_t set, const DescriptorUpdate& update) {
    const auto push = [&](const Binding& binding, uint32_t within, const hal::Descriptor& descriptor) {
        const uint32_t index = binding.first + within;
        if (index >= kMaxPushDescriptors * kMaxPlanes)
            fail(VK_ERROR_UNKNOWN, "pushed descriptors are past the limit of %u", kMaxPushDescriptors);
        record(handle, [=](Replay& replay) {
            replay.change(to_bind_point(point), Stale::Descriptors).pushed[index] = descriptor;
        });
    };
    read_descriptors(*PipelineLayout::from(layout)->sets[set], update, push);
}

} // namespace

void CmdBindPipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline_handle) {
    record(handle, [point, pipeline = Pipeline::from(pipeline_handle)](Replay& replay) {
        replay.change(to_bind_point(point), {Stale::Program, Stale::Descriptors}).pipeline = pipeline;
        if (point != VK_PIPELINE_BIND_POINT_GRAPHICS)
            return;
        GraphicsState state = pipeline->state;
        copy_pieces(state, replay.graphics(), pipeline->dynamic);
        replay.change(Stale::State).graphics = state;
    });
}

void CmdBindDescriptorSets(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout,
                           uint32_t first, uint32_t count, const VkDescriptorSet* sets, uint32_t offset_count,
                           const uint32_t* dynamic_offsets) {
    std::span<const uint32_t> offsets = keep(handle, dynamic_offsets, offset_count);
    for (uint32_t index = 0; index < count; ++index) {
        const DescriptorSet* set = DescriptorSet::from(sets[index]);
        if (!set)
            continue;
        const size_t taken = std::min<size_t>(set->layout().dynamic_offset_count, offsets.size());
        const BoundSet bound = {set->memory(), set->descriptors(), offsets.first(taken)};
        offsets = offsets.subspan(taken);
        record(handle, [point, bound, number = first + index](Replay& replay) {
            replay.change(to_bind_point(point), Stale::Descriptors).sets[number] = bound;
        });
    }
}

void CmdPushDescriptorSetKHR(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout layout,
                             uint32_t set, uint32_t count, const VkWriteDescriptorSet* writes) {
    for (const VkWriteDescriptorSet& write : std::span(writes, count))
        push_descriptors(handle, point, layout, set, DescriptorUpdate::of(write));
}

void CmdPushDescriptorSetWithTemplateKHR(VkCommandBuffer handle, VkDescriptorUpdateTemplate template_handle,
                                         VkPipelineLayout layout, uint32_t set, const void* data) {
    const UpdateTemplate& update_template = *UpdateTemplate::from(template_handle);
    for (const DescriptorUpdate& update : update_template.updates(data))
        push_descriptors(handle, update_template.bind_point, layout, set, update);
}

void CmdPushConstants(VkCommandBuffer handle, VkPipelineLayout, VkShaderStageFlags stages, uint32_t offset,
                      uint32_t size, const void* values) {
    if (uint64_t{offset} + size > kMaxPushConstantsSize)
        fail(VK_ERROR_UNKNOWN, "push constants are past the limit of %u bytes", kMaxPushConstantsSize);
    const std::span<const uint8_t> bytes = keep(handle, static_cast<const uint8_t*>(values), size);
    record(handle, [=](Replay& replay) {
        const auto push = [&](hal::BindPoint point) {
            std::ranges::copy(bytes, replay.change(point, Stale::Constants).constants.begin() + offset);
        };
        if (stages & VK_SHADER_STAGE_ALL_GRAPHICS)
            push(hal::BindPoint::Graphics);
        if (stages & VK_SHADER_STAGE_COMPUTE_BIT)
            push(hal::BindPoint::Compute);
    });
}

void CmdBindIndexBuffer(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset, VkIndexType type) {
    const uint8_t size = type == VK_INDEX_TYPE_UINT32 ? 4 : type == VK_INDEX_TYPE_UINT16 ? 2 : 1;
    const hal::IndexBuffer indices = {buffer_range(buffer, offset), size};
    record(handle, [indices](Replay& replay) { replay.change(Stale::Indices).indices = indices; });
}

void CmdBindVertexBuffers2(VkCommandBuffer handle, uint32_t first, uint32_t count, const VkBuffer* buffers,
                           const VkDeviceSize* offsets, const VkDeviceSize* sizes,
                           const VkDeviceSize* strides) {
    for (uint32_t index = 0; index < count; ++index) {
        const hal::BufferRange range =
            buffer_range(buffers[index], offsets[index], sizes ? sizes[index] : VK_WHOLE_SIZE);
        const std::optional<uint32_t> stride =
            strides ? std::optional<uint32_t>(strides[index]) : std::nullopt;
        record(handle, [range, stride, binding = first + index](Replay& replay) {
            BoundState& bound = replay.change(Stale::VertexBuffers);
            bound.vertex_buffers[binding] = range;
            if (stride)
                bound.graphics.strides[binding] = *stride;
        });
    }
}

void CmdBindVertexBuffers(VkCommandBuffer handle, uint32_t first, uint32_t count, const VkBuffer* buffers,
                          const VkDeviceSize* offsets) {
    CmdBindVertexBuffers2(handle, first, count, buffers, offsets, nullptr, nullptr);
}

} // namespace tepui::vk

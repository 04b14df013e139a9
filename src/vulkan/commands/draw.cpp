// Draws and dispatches, and their conditions.

#include "vulkan/commands/replay.h"
#include "vulkan/resource/buffer.h"

namespace tepui::vk {
namespace {

void record_draw(VkCommandBuffer handle, const hal::Draw& given) {
    if (given.count == 0 || given.instance_count == 0)
        return;
    record(handle, [given](Replay& replay) {
        hal::Draw draw = given;
        draw.topology = replay.graphics().topology;
        if (replay.prepare_draw())
            replay.encoder.draw(draw);
    });
}

// Leaves out the commands that are not inside the buffer.
template <typename Command>
void record_indirect(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset, uint32_t count,
                     uint32_t stride, const hal::BufferRange& count_word = {}) {
    const hal::BufferRange commands = buffer_range(buffer, offset);
    if (count == 0 || commands.size < sizeof(Command))
        return;
    if (stride)
        count = std::min<uint64_t>(count, (commands.size - sizeof(Command)) / stride + 1);
    record(handle, [=](Replay& replay) {
        constexpr bool kIndexed = std::is_same_v<Command, VkDrawIndexedIndirectCommand>;
        if (replay.prepare_draw())
            replay.encoder.draw_indirect(
                {replay.graphics().topology, kIndexed, commands, count, stride, count_word});
    });
}

void record_first_workgroup(VkCommandBuffer handle, const std::array<uint32_t, 3>& first) {
    record(handle, [first](Replay& replay) {
        replay.change(hal::BindPoint::Compute, Stale::Constants).runtime_constants.first_workgroup = first;
    });
}

template <typename Info>
const Info& multi_draw(const Info* infos, size_t stride, uint32_t index) {
    return *reinterpret_cast<const Info*>(reinterpret_cast<const uint8_t*>(infos) + index * stride);
}

} // namespace

void CmdDraw(VkCommandBuffer handle, uint32_t count, uint32_t instance_count, uint32_t first,
             uint32_t first_instance) {
    record_draw(
        handle,
        {.first = first, .count = count, .first_instance = first_instance, .instance_count = instance_count});
}

void CmdDrawIndexed(VkCommandBuffer handle, uint32_t count, uint32_t instance_count, uint32_t first,
                    int32_t base_vertex, uint32_t first_instance) {
    record_draw(handle, {.indexed = true,
                         .first = first,
                         .count = count,
                         .base_vertex = base_vertex,
                         .first_instance = first_instance,
                         .instance_count = instance_count});
}

void CmdDrawIndirect(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset, uint32_t count,
                     uint32_t stride) {
    record_indirect<VkDrawIndirectCommand>(handle, buffer, offset, count, stride);
}

void CmdDrawIndexedIndirect(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset, uint32_t count,
                            uint32_t stride) {
    record_indirect<VkDrawIndexedIndirectCommand>(handle, buffer, offset, count, stride);
}

void CmdDrawIndirectCount(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset, VkBuffer count_buffer,
                          VkDeviceSize count_offset, uint32_t count, uint32_t stride) {
    record_indirect<VkDrawIndirectCommand>(handle, buffer, offset, count, stride,
                                           word_at(count_buffer, count_offset));
}

void CmdDrawIndexedIndirectCount(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset,
                                 VkBuffer count_buffer, VkDeviceSize count_offset, uint32_t count,
                                 uint32_t stride) {
    record_indirect<VkDrawIndexedIndirectCommand>(handle, buffer, offset, count, stride,
                                                  word_at(count_buffer, count_offset));
}

void CmdDrawMultiEXT(VkCommandBuffer handle, uint32_t count, const VkMultiDrawInfoEXT* draws,
                     uint32_t instance_count, uint32_t first_instance, uint32_t stride) {
    for (uint32_t index = 0; index < count; ++index) {
        const VkMultiDrawInfoEXT& draw = multi_draw(draws, stride, index);
        record_draw(handle, {.first = draw.firstVertex,
                             .count = draw.vertexCount,
                             .first_instance = first_instance,
                             .instance_count = instance_count,
                             .draw_index = index});
    }
}

void CmdDrawMultiIndexedEXT(VkCommandBuffer handle, uint32_t count, const VkMultiDrawIndexedInfoEXT* draws,
                            uint32_t instance_count, uint32_t first_instance, uint32_t stride,
                            const int32_t* base_vertex) {
    for (uint32_t index = 0; index < count; ++index) {
        const VkMultiDrawIndexedInfoEXT& draw = multi_draw(draws, stride, index);
        record_draw(handle, {.indexed = true,
                             .first = draw.firstIndex,
                             .count = draw.indexCount,
                             .base_vertex = base_vertex ? *base_vertex : draw.vertexOffset,
                             .first_instance = first_instance,
                             .instance_count = instance_count,
                             .draw_index = index});
    }
}

void CmdDispatch(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z) {
    record(handle, [=](Replay& replay) {
        if (replay.prepare_dispatch())
            replay.encoder.dispatch({x, y, z});
    });
}

void CmdDispatchBase(VkCommandBuffer handle, uint32_t first_x, uint32_t first_y, uint32_t first_z, uint32_t x,
                     uint32_t y, uint32_t z) {
    record_first_workgroup(handle, {first_x, first_y, first_z});
    CmdDispatch(handle, x, y, z);
    record_first_workgroup(handle, {});
}

void CmdDispatchIndirect(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset) {
    const hal::BufferRange command = buffer_range(buffer, offset, sizeof(VkDispatchIndirectCommand));
    record(handle, [command](Replay& replay) {
        if (command.size == sizeof(VkDispatchIndirectCommand) && replay.prepare_dispatch())
            replay.encoder.dispatch_indirect(command);
    });
}

void CmdBeginConditionalRenderingEXT(VkCommandBuffer handle, const VkConditionalRenderingBeginInfoEXT* info) {
    const hal::Predicate predicate = {word_at(info->buffer, info->offset),
                                      (info->flags & VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT) != 0};
    record(handle, [predicate](Replay& replay) { replay.set_predicate(predicate); });
}

void CmdEndConditionalRenderingEXT(VkCommandBuffer handle) {
    record(handle, [](Replay& replay) { replay.set_predicate({}); });
}

} // namespace tepui::vk

// Draws and dispatches.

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
                     uint32_t stride) {
    const hal::BufferRange commands = buffer_range(buffer, offset);
    if (count == 0 || commands.size < sizeof(Command))
        return;
    if (stride)
        count = std::min<uint64_t>(count, (commands.size - sizeof(Command)) / stride + 1);
    record(handle, [=](Replay& replay) {
        constexpr bool kIndexed = std::is_same_v<Command, VkDrawIndexedIndirectCommand>;
        if (replay.prepare_draw())
            replay.encoder.draw_indirect({replay.graphics().topology, kIndexed, commands, count, stride});
    });
}

template <typename T>
void record_constants(VkCommandBuffer handle, hal::BindPoint point, T RuntimeConstants::*member, T value) {
    record(handle,
           [=](Replay& replay) { replay.change(point, Stale::Constants).runtime_constants.*member = value; });
}

template <typename Info, typename Draw>
void record_multi(VkCommandBuffer handle, uint32_t count, const Info* infos, size_t stride,
                  const Draw& draw) {
    for (uint32_t index = 0; index < count; ++index) {
        record_constants(handle, hal::BindPoint::Graphics, &RuntimeConstants::draw_index, index);
        draw(*reinterpret_cast<const Info*>(reinterpret_cast<const uint8_t*>(infos) + index * stride));
    }
    record_constants(handle, hal::BindPoint::Graphics, &RuntimeConstants::draw_index, 0u);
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

void CmdDrawMultiEXT(VkCommandBuffer handle, uint32_t count, const VkMultiDrawInfoEXT* draws,
                     uint32_t instance_count, uint32_t first_instance, uint32_t stride) {
    record_multi(handle, count, draws, stride, [&](const VkMultiDrawInfoEXT& draw) {
        CmdDraw(handle, draw.vertexCount, instance_count, draw.firstVertex, first_instance);
    });
}

void CmdDrawMultiIndexedEXT(VkCommandBuffer handle, uint32_t count, const VkMultiDrawIndexedInfoEXT* draws,
                            uint32_t instance_count, uint32_t first_instance, uint32_t stride,
                            const int32_t* base_vertex) {
    record_multi(handle, count, draws, stride, [&](const VkMultiDrawIndexedInfoEXT& draw) {
        CmdDrawIndexed(handle, draw.indexCount, instance_count, draw.firstIndex,
                       base_vertex ? *base_vertex : draw.vertexOffset, first_instance);
    });
}

void CmdDispatch(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z) {
    record(handle, [=](Replay& replay) {
        if (replay.prepare_dispatch())
            replay.encoder.dispatch({x, y, z});
    });
}

void CmdDispatchBase(VkCommandBuffer handle, uint32_t first_x, uint32_t first_y, uint32_t first_z, uint32_t x,
                     uint32_t y, uint32_t z) {
    record_constants(handle, hal::BindPoint::Compute, &RuntimeConstants::first_workgroup,
                     {first_x, first_y, first_z});
    CmdDispatch(handle, x, y, z);
    record_constants(handle, hal::BindPoint::Compute, &RuntimeConstants::first_workgroup, {});
}

void CmdDispatchIndirect(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset) {
    const hal::BufferRange command = buffer_range(buffer, offset, sizeof(VkDispatchIndirectCommand));
    record(handle, [command](Replay& replay) {
        if (command.size == sizeof(VkDispatchIndirectCommand) && replay.prepare_dispatch())
            replay.encoder.dispatch_indirect(command);
    });
}

} // namespace tepui::vk

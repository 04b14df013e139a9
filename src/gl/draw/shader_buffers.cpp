// The buffers that shaders and transform feedback use.

#include "gl/capture/transform_feedback.h"
#include "gl/draw/prepare.h"
#include "gl/draw/slots.h"
#include "util/bits.h"

namespace tepui::gl {
namespace {

hal::BufferRange use_buffer(Stream& stream, const IndexedBinding& binding, const ResourceSlot& slot,
                            uint64_t limit) {
    Buffer* buffer = binding.buffer.get();
    if (!buffer || !buffer->storage())
        return {};
    const uint64_t length = std::min(binding.length(), limit);
    if (slot.written)
        return buffer->store(stream, binding.offset, length, slot.stages);
    for (const unsigned stage : SetBits(slot.stages.bits))
        stream.read(*buffer->storage(), static_cast<hal::PipelineStage>(stage));
    return buffer->range(binding.offset, length);
}

} // namespace

void set_shader_buffers(Context& context, const Executable& executable, hal::BindPoint point) {
    const auto set = [&](ir::ResourceKind kind, const std::vector<ResourceSlot>& slots,
                         std::span<const IndexedBinding> bindings) {
        set_slots(context.stream, point, kind, slots, [&](const ResourceSlot& slot) {
            return hal::Descriptor{use_buffer(context.stream, bindings[slot.unit()], slot,
                                              context.capabilities.max_buffer_range)};
        });
    };
    set(ir::ResourceKind::UniformBuffer, executable.uniform_buffers, context.uniform_buffers);
    set(ir::ResourceKind::StorageBuffer, executable.storage_buffers, context.storage_buffers);
    set(ir::ResourceKind::StorageBuffer, executable.counter_buffers, context.counter_buffers);
}

CaptureBuffers use_capture_buffers(Context& context) {
    constexpr hal::PipelineStage kStage = hal::PipelineStage::Geometry;
    const TransformFeedback& object = *context.transform_feedback;
    const Recording& recording = object.recording;
    context.stream.read(*recording.counters, kStage);
    context.stream.store(*recording.counters, kStage);
    CaptureBuffers targets;
    for (unsigned index = 0; index < targets.size(); ++index) {
        const IndexedBinding& binding = object.buffers[index];
        if (recording.strides[index] && binding.buffer)
            targets[index] = {binding.buffer->store(context.stream, binding.offset, binding.length(), kStage),
                              recording.counter(index)};
    }
    return targets;
}

} // namespace tepui::gl

#pragma once

#include "drivers/gles2_tier/renderer.h"

#include <condition_variable>

namespace tepui::gles2_tier {

// A driver adds its capabilities, formats, images and programs, and a Renderer. It keeps to one sample, one
// colour attachment and kMaxTextures.
class Device : public hal::Device {
public:
    Ref<hal::Memory> allocate(uint64_t size) final;
    Ref<hal::Memory> import_host_memory(void*, uint64_t) final { return {}; }
    Ref<hal::Memory> allocate_shareable(uint64_t size) final { return allocate(size); }
    Ref<hal::Memory> import_memory(int fd, uint64_t size) final;

    Ref<hal::View> create_view(hal::Image* image, const hal::ViewDesc& desc) override;
    Ref<hal::View> create_buffer_view(const hal::BufferRange&, Format, const Swizzle4&) final { return {}; }
    Ref<hal::Sampler> create_sampler(const hal::SamplerDesc& desc) final;
    uint32_t descriptor_size() const final { return 0; }
    void write_descriptor(ir::ResourceKind, const hal::Descriptor&, void*) final {}

    Ref<hal::QueryPool> create_query_pool(hal::QueryType type, uint32_t count) final;
    Ref<hal::Encoder> create_encoder() final;
    Ref<hal::Queue> create_queue() final;
    Ref<hal::Timeline> create_timeline(uint64_t initial_value) final;
    hal::WaitResult wait(std::span<const hal::TimelinePoint> points, bool any, uint64_t timeout_ns) final;

    virtual Renderer& renderer() = 0;
    // It draws the clears that a pass's start cannot do.
    Program& clear_program();

    const Ref<drm::Node> node;
    const GeometryLimits geometry_limits;
    Jobs jobs;

protected:
    Device(Ref<drm::Node> open_node, const GeometryLimits& limits)
        : node(std::move(open_node)), geometry_limits(limits), jobs(*node) {}

private:
    class Queue;
    class Timeline;

    // Waits until each point, or any, has been given to a submit or the host, and returns the job after which
    // it is reached. Nothing, at the timeout.
    std::optional<uint64_t> find_job(std::span<const hal::TimelinePoint> points, bool any,
                                     uint64_t timeout_ns);

    std::mutex replay_mutex_;
    Ref<hal::Program> clear_program_;
    std::mutex timeline_mutex_;
    std::condition_variable timeline_changed_;
};

} // namespace tepui::gles2_tier

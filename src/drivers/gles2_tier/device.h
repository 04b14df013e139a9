#pragma once

#include "drivers/gles2_tier/renderer.h"
#include "drivers/gpu_base/kernel_device.h"

namespace tepui::gles2_tier {

// A driver adds its capabilities, formats, images and programs, and a Renderer. It keeps to one sample, one
// colour attachment and kMaxTextures.
class Device : public gpu_base::KernelDevice {
public:
    Ref<hal::View> create_view(hal::Image* image, const hal::ViewDesc& desc) override;
    Ref<hal::View> create_buffer_view(const hal::BufferRange&, Format, const Swizzle4&) final { return {}; }
    Ref<hal::Sampler> create_sampler(const hal::SamplerDesc& desc) final;
    uint32_t descriptor_size() const final { return 0; }
    void write_descriptor(ir::ResourceKind, const hal::Descriptor&, void*) final {}

    Ref<hal::QueryPool> create_query_pool(hal::QueryType type, uint32_t count) final;
    Ref<hal::Encoder> create_encoder() final;
    Ref<hal::Queue> create_queue() final;

    virtual Renderer& renderer() = 0;
    // It draws the clears that a pass's start cannot do.
    Program& clear_program();

    const GeometryLimits geometry_limits;

protected:
    Device(Ref<drm::Node> open_node, const GeometryLimits& limits)
        : KernelDevice(std::move(open_node)), geometry_limits(limits) {}

private:
    class Queue;

    std::mutex replay_mutex_;
    Ref<hal::Program> clear_program_;
};

} // namespace tepui::gles2_tier

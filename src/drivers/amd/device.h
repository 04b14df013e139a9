#pragma once

#include "drivers/amd/image.h"
#include "drivers/amd/node.h"
#include "drivers/amd/sampler.h"
#include "drivers/vulkan_tier/device.h"

namespace tepui::amd {

class Device final : public vulkan_tier::DeviceWith<Image, View> {
public:
    Device(const Ref<Node>& open_node, Ref<drm::Buffer> border_table);

    Ref<hal::Sampler> create_sampler(const hal::SamplerDesc& desc) override;
    uint32_t descriptor_size() const override;
    void write_descriptor(ir::ResourceKind kind, const hal::Descriptor& descriptor, void* bytes) override;
    Ref<hal::Program> create_program(hal::ProgramDesc desc, std::string& error) override;
    Ref<hal::Encoder> create_encoder() override;
    uint64_t timestamp() override { return amdgpu_.clock(); }

    const Ref<BorderColors> border_colors;

private:
    vulkan_tier::QueryLayout query_layout(hal::QueryType type) const override;

    // Made when a program first needs it.
    Ref<drm::Buffer> geometry_ring();

    const Node& amdgpu_;
    std::mutex ring_mutex_;
    Ref<drm::Buffer> geometry_ring_;
};

} // namespace tepui::amd

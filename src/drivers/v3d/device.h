#pragma once

#include "drivers/v3d/image.h"
#include "drivers/v3d/node.h"
#include "drivers/vulkan_tier/device.h"

namespace tepui::v3d {

constexpr uint32_t kLargestFrame = 4096;
// A count of 64 bits follows the word that says it is available.
constexpr vulkan_tier::QueryLayout kQueryLayout = {.size = 16, .end = 8};

// What shaders and attributes read where nothing is bound.
struct Fallbacks {
    std::array<uint32_t, 4> zeros{};
    std::array<float, 4> attribute{0, 0, 0, 1};
    uint32_t sink = 0; // takes the stores to no buffer
};

class Device final : public vulkan_tier::DeviceWith<Image, View> {
public:
    // It is of no use without `order` and `fallbacks`.
    explicit Device(const Ref<Node>& open_node);

    Ref<hal::Sampler> create_sampler(const hal::SamplerDesc& desc) override;
    uint32_t descriptor_size() const override;
    void write_descriptor(ir::ResourceKind kind, const hal::Descriptor& descriptor, void* bytes) override;
    Ref<hal::Program> create_program(hal::ProgramDesc desc, std::string& error) override;
    Ref<hal::Encoder> create_encoder() override;

    // Of a member of Fallbacks.
    uint32_t fallback(size_t offset) const { return vulkan_tier::address_of({fallbacks.get(), offset}); }

    const Node& kernel;
    // The kernel's queues run side by side. Each job waits for this, and then takes its place in it.
    const Ref<drm::SyncObject> order;
    const Ref<hal::Memory> fallbacks;

private:
    vulkan_tier::QueryLayout query_layout(hal::QueryType) const override { return kQueryLayout; }

    const Ref<vulkan_tier::SmallMemory> code_memory_;
};

} // namespace tepui::v3d

#pragma once

#include "drivers/freedreno/image.h"
#include "drivers/freedreno/node.h"
#include "drivers/freedreno/program.h"
#include "drivers/vulkan_tier/device.h"

namespace tepui::freedreno {

constexpr uint32_t kLargestImage = 16384;
constexpr float kLargestPoint = 1024, kWidestLine = 127;

class Device final : public vulkan_tier::DeviceWith<Image, View> {
public:
    explicit Device(const Ref<Node>& open_node);

    Ref<hal::Sampler> create_sampler(const hal::SamplerDesc& desc) override;
    uint32_t descriptor_size() const override;
    void write_descriptor(ir::ResourceKind kind, const hal::Descriptor& descriptor, void* bytes) override;
    Ref<hal::Program> create_program(hal::ProgramDesc desc, std::string& error) override;
    Ref<hal::Encoder> create_encoder() override;
    uint64_t timestamp() override;

    Node& gpu_node;

private:
    vulkan_tier::QueryLayout query_layout(hal::QueryType type) const override;

    const Ref<PrivateMemories> private_memories_;
};

} // namespace tepui::freedreno

#pragma once

#include "drivers/freedreno/image.h"

namespace tepui::freedreno {

// A sampler as a descriptor keeps it, until a draw gives its border a place.
struct SamplerState {
    std::array<uint32_t, SamplerDescriptor::kBits / 32> words{};
    Color border;
    uint32_t has_border = false;
};

class Sampler final : public hal::Sampler {
public:
    explicit Sampler(const hal::SamplerDesc& desc);

    SamplerState state;
    const uint8_t clamped_axes;
};

// What a set or a slot holds: the resource's two entries in a DescriptorTable. A sampler is the second.
using DescriptorPair = std::array<DescriptorWords, 2>;

DescriptorPair descriptor_pair(ir::ResourceKind kind, const hal::Descriptor& descriptor);
DescriptorPair buffer_pair(uint64_t address, uint64_t bytes);
BorderColors border_forms(const Color& border);

} // namespace tepui::freedreno

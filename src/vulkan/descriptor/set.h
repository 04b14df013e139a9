#pragma once

#include "util/function_ref.h"
#include "vulkan/descriptor/set_layout.h"

namespace tepui::vk {

// Elements that follow each other in a set, and where the application's description of each is.
struct DescriptorUpdate {
    uint32_t binding = 0;
    uint32_t element = 0;
    uint32_t count = 0;
    VkDescriptorType type = VK_DESCRIPTOR_TYPE_SAMPLER;
    const uint8_t* data = nullptr; // image infos, buffer infos, buffer views, or an inline block's bytes
    size_t stride = 0;

    static DescriptorUpdate of(const VkWriteDescriptorSet& write);
};

// Calls `store(binding, element, descriptor)` for each element of an update that is not an inline block's.
void read_descriptors(const SetLayout& layout, const DescriptorUpdate& update,
                      FunctionRef<void(const Binding&, uint32_t, const hal::Descriptor&)> store);

class DescriptorSet : public Object<DescriptorSet, VkDescriptorSet> {
public:
    DescriptorSet(hal::Device& driver, Ref<SetLayout> layout, const hal::BufferRange& memory);

    const SetLayout& layout() const { return *layout_; }
    const hal::BufferRange& memory() const { return memory_; }
    // What the memory was written from, for bindings that take slots.
    const hal::Descriptor* descriptors() const { return descriptors_.data(); }

    void update(const DescriptorUpdate& update);
    void copy(const VkCopyDescriptorSet& copy);

private:
    // Of a descriptor, or of one of an inline block's bytes.
    std::span<uint8_t> bytes(const Binding& binding, uint32_t element) const;
    void store(const Binding& binding, uint32_t element, const hal::Descriptor& descriptor);

    hal::Device& driver_;
    Ref<SetLayout> layout_;
    hal::BufferRange memory_;
    std::vector<hal::Descriptor> descriptors_;
};

} // namespace tepui::vk

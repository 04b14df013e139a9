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

// Calls `store(binding, index, descriptor)` for each plane of each element of an update that is not an inline
// block's. The index is among the binding's descriptors.
void read_descriptors(const SetLayout& layout, const DescriptorUpdate& update,
                      FunctionRef<void(const Binding&, uint32_t, const hal::Descriptor&)> store);

class DescriptorSet : public Object<DescriptorSet, VkDescriptorSet> {
public:
    DescriptorSet(hal::Device& driver, Ref<SetLayout> layout, const SetSize& size,
                  const hal::BufferRange& memory);

    const SetLayout& layout() const { return *layout_; }
    const hal::BufferRange& memory() const { return memory_; }
    // What the memory was written from, for bindings that take slots.
    std::span<const hal::Descriptor> descriptors() const { return descriptors_; }

    void update(const DescriptorUpdate& update);
    void copy(const VkCopyDescriptorSet& copy);

private:
    // Of a descriptor, or of one of an inline block's bytes. Empty past the end of a binding of variable
    // size.
    std::span<uint8_t> bytes(const Binding& binding, uint32_t index) const;
    void store(const Binding& binding, uint32_t index, VkDescriptorType type,
               const hal::Descriptor& descriptor);
    void remember(const Binding& binding, uint32_t index, const hal::Descriptor& descriptor);
    void copy_one(const Binding& to, uint32_t to_index, const DescriptorSet& source, const Binding& from,
                  uint32_t from_index);

    hal::Device& driver_;
    Ref<SetLayout> layout_;
    SetSize size_;
    hal::BufferRange memory_;
    std::vector<hal::Descriptor> descriptors_;
    // Slots are filled even from the elements that no shader reads, whose objects may have been destroyed.
    std::vector<Ref<RefCounted>> held_;
};

} // namespace tepui::vk

#pragma once

#include "vulkan/device.h"

namespace tepui::vk {

struct Binding {
    uint32_t number = 0;
    VkDescriptorType type = VK_DESCRIPTOR_TYPE_SAMPLER;
    uint32_t count = 0;                // of descriptors; an inline block has one
    uint32_t first = 0;                // among the set's descriptors
    uint32_t first_dynamic_offset = 0; // among the set's
    uint32_t inline_offset = 0;        // of an inline block's bytes, in the set's memory
    uint32_t inline_size = 0;
    std::vector<Ref<hal::Sampler>> immutable_samplers;

    ir::ResourceKind kind() const;
    bool is_dynamic() const {
        return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
               type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
    }
    bool is_inline() const { return type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK; }
    // What an update counts: descriptors, or an inline block's bytes.
    uint32_t element_count() const { return is_inline() ? inline_size : count; }
};

// Sets and pipelines share it, since they may outlive its handle. A set's memory holds its descriptors, and
// then its inline blocks.
struct SetLayout : RefCounted {
    SetLayout(Device& device, const VkDescriptorSetLayoutCreateInfo& info);

    // Null if there is no such binding.
    const Binding* find(uint32_t number) const;
    // Whether its descriptors are chosen while commands are encoded, and so reach the driver as slots.
    bool takes_slots(const Binding& binding) const {
        return is_pushed || binding.is_dynamic() || binding.type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
    }

    std::vector<Binding> bindings; // by number, without the empty ones
    std::vector<uint32_t> firsts;  // of each of them, as a hal::SetLayout
    uint32_t descriptor_count = 0;
    uint32_t dynamic_offset_count = 0;
    uint64_t memory_size = 0;
    bool is_pushed;
};

struct DescriptorSetLayout : Object<DescriptorSetLayout, VkDescriptorSetLayout> {
    DescriptorSetLayout(Device& device, const VkDescriptorSetLayoutCreateInfo& info)
        : layout(make_ref<SetLayout>(device, info)) {}

    Ref<SetLayout> layout;
};

} // namespace tepui::vk

#pragma once

#include "vulkan/device.h"
#include "vulkan/resource/ycbcr_conversion.h"

namespace tepui::vk {

struct Binding {
    uint32_t number = 0;
    VkDescriptorType type = VK_DESCRIPTOR_TYPE_SAMPLER;
    VkDescriptorBindingFlags flags = 0;
    uint32_t count = 0;                // of elements; an inline block has one
    uint32_t planes = 1;               // each of which has `count` descriptors
    uint32_t first = 0;                // among the set's descriptors
    uint32_t first_dynamic_offset = 0; // among the set's
    uint32_t inline_offset = 0;        // of an inline block's bytes, among the set's blocks
    uint32_t inline_size = 0;
    std::vector<Ref<hal::Sampler>> immutable_samplers;
    std::vector<YcbcrConversion> conversions; // of those samplers; empty if none has one

    uint32_t descriptor_count() const { return count * planes; }
    // The sampler that a descriptor always has, or null.
    hal::Sampler* fixed_sampler(uint32_t index) const {
        return immutable_samplers.empty() ? nullptr : immutable_samplers[index % count].get();
    }
    bool is_mutable() const { return type == VK_DESCRIPTOR_TYPE_MUTABLE_EXT; }
    bool is_dynamic() const {
        return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
               type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
    }
    bool is_inline() const { return type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK; }
    // What an update counts: descriptors, or an inline block's bytes.
    uint32_t element_count() const { return is_inline() ? inline_size : count; }
};

ir::ResourceKind kind_of(VkDescriptorType type);

// How much of its layout a set has. The last binding's size may be chosen for each set.
struct SetSize {
    uint32_t last_elements = 0;
    uint32_t descriptors = 0;
    uint64_t inline_start = 0; // in bytes, as is the total
    uint64_t total = 0;
};

// Sets and pipelines share it, since they may outlive its handle. A set's memory holds its descriptors, and
// then its inline blocks.
struct SetLayout : RefCounted {
    SetLayout(Device& device, const VkDescriptorSetLayoutCreateInfo& info);

    // Null if there is no such binding.
    const Binding* find(uint32_t number) const;
    SetSize set_size(const Device& device, uint32_t variable_count) const;
    // Whether its descriptors are chosen while commands are encoded, and so reach the driver as slots.
    bool takes_slots(const Binding& binding) const {
        return is_pushed || binding.is_dynamic() || binding.type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
    }

    std::vector<Binding> bindings; // by number, without the empty ones
    std::vector<uint32_t> firsts;  // of each of them, as a hal::SetLayout
    uint32_t dynamic_offset_count = 0;
    bool is_pushed;
    bool is_changing = false; // as hal::ProgramDesc::changing_sets has it
};

struct DescriptorSetLayout : Object<DescriptorSetLayout, VkDescriptorSetLayout> {
    DescriptorSetLayout(Device& device, const VkDescriptorSetLayoutCreateInfo& info)
        : layout(make_ref<SetLayout>(device, info)) {}

    Ref<SetLayout> layout;
};

} // namespace tepui::vk

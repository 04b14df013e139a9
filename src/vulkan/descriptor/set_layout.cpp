#include "vulkan/descriptor/set_layout.h"

#include "util/bits.h"
#include "vulkan/resource/sampler.h"

namespace tepui::vk {
namespace {

Binding to_binding(const VkDescriptorSetLayoutBinding& given) {
    Binding binding = {.number = given.binding, .type = given.descriptorType, .count = given.descriptorCount};
    if (binding.is_inline())
        binding.inline_size = std::exchange(binding.count, 1);
    const bool has_samplers = binding.type == VK_DESCRIPTOR_TYPE_SAMPLER ||
                              binding.type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    if (has_samplers && given.pImmutableSamplers) {
        for (VkSampler sampler : std::span(given.pImmutableSamplers, binding.count))
            binding.immutable_samplers.emplace_back(sampler_of(sampler));
    }
    return binding;
}

bool is_supported(const Device& device, const VkDescriptorSetLayoutCreateInfo& info) {
    uint64_t total = 0;
    for (const VkDescriptorSetLayoutBinding& binding : std::span(info.pBindings, info.bindingCount))
        total +=
            binding.descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK ? 1 : binding.descriptorCount;
    return total <= device.physical.capabilities().max_set_descriptors;
}

} // namespace

ir::ResourceKind Binding::kind() const {
    switch (type) {
    case VK_DESCRIPTOR_TYPE_SAMPLER: return ir::ResourceKind::Sampler;
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER: return ir::ResourceKind::Image;
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
    case VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK: return ir::ResourceKind::UniformBuffer;
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC: return ir::ResourceKind::StorageBuffer;
    default: return ir::ResourceKind::Texture;
    }
}

SetLayout::SetLayout(Device& device, const VkDescriptorSetLayoutCreateInfo& info)
    : is_pushed(info.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR) {
    if (!is_supported(device, info))
        fail(VK_ERROR_OUT_OF_DEVICE_MEMORY, "a set layout is past the limit of maxPerSetDescriptors");
    for (const VkDescriptorSetLayoutBinding& given : std::span(info.pBindings, info.bindingCount)) {
        if (given.descriptorCount)
            bindings.push_back(to_binding(given));
    }
    std::ranges::sort(bindings, {}, &Binding::number);
    for (Binding& binding : bindings) {
        firsts.push_back(descriptor_count);
        binding.first = std::exchange(descriptor_count, descriptor_count + binding.count);
        binding.first_dynamic_offset = dynamic_offset_count;
        dynamic_offset_count += binding.is_dynamic() ? binding.count : 0;
    }
    const uint32_t alignment = device.physical.capabilities().buffer_alignment;
    memory_size = align_up(uint64_t{descriptor_count} * device.driver.descriptor_size(), alignment);
    for (Binding& binding : bindings) {
        binding.inline_offset = memory_size;
        memory_size += align_up(binding.inline_size, alignment);
    }
}

const Binding* SetLayout::find(uint32_t number) const {
    const auto found = std::ranges::lower_bound(bindings, number, {}, &Binding::number);
    return found != bindings.end() && found->number == number ? &*found : nullptr;
}

VkResult CreateDescriptorSetLayout(VkDevice device, const VkDescriptorSetLayoutCreateInfo* info,
                                   const VkAllocationCallbacks* callbacks, VkDescriptorSetLayout* layout) {
    return create<DescriptorSetLayout>(device, callbacks, layout, *info);
}

void DestroyDescriptorSetLayout(VkDevice device, VkDescriptorSetLayout layout,
                                const VkAllocationCallbacks* callbacks) {
    destroy<DescriptorSetLayout>(device, layout, callbacks);
}

void GetDescriptorSetLayoutSupport(VkDevice device, const VkDescriptorSetLayoutCreateInfo* info,
                                   VkDescriptorSetLayoutSupport* support) {
    support->supported = is_supported(*Device::from(device), *info);
}

} // namespace tepui::vk

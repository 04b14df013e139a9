#include "vulkan/descriptor/set_layout.h"

#include "util/bits.h"
#include "vulkan/resource/sampler.h"

namespace tepui::vk {
namespace {

void add_immutable_samplers(Binding& binding, std::span<const VkSampler> samplers) {
    for (VkSampler handle : samplers) {
        const Sampler& sampler = *Sampler::from(handle);
        binding.immutable_samplers.push_back(sampler.sampler);
        binding.conversions.push_back(sampler.conversion);
        if (sampler.conversion.format)
            binding.planes = std::max<uint32_t>(binding.planes, sampler.conversion.format->plane_count);
    }
    if (binding.planes == 1)
        binding.conversions.clear();
}

VkDescriptorBindingFlags binding_flags(const VkDescriptorSetLayoutCreateInfo& info, uint32_t index) {
    const auto* flags = find_in_chain<VkDescriptorSetLayoutBindingFlagsCreateInfo>(info.pNext);
    return flags && index < flags->bindingCount ? flags->pBindingFlags[index] : 0;
}

Binding to_binding(const VkDescriptorSetLayoutBinding& given, VkDescriptorBindingFlags flags) {
    Binding binding = {.number = given.binding,
                       .type = given.descriptorType,
                       .flags = flags,
                       .count = given.descriptorCount};
    if (binding.is_inline())
        binding.inline_size = std::exchange(binding.count, 1);
    const bool has_samplers = binding.type == VK_DESCRIPTOR_TYPE_SAMPLER ||
                              binding.type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    if (has_samplers && given.pImmutableSamplers)
        add_immutable_samplers(binding, {given.pImmutableSamplers, binding.count});
    return binding;
}

uint64_t descriptors_in(const VkDescriptorSetLayoutBinding& binding) {
    return binding.descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK ? 1 : binding.descriptorCount;
}

// How many more descriptors the layout could have; negative if it has too many.
int64_t room_left(const Device& device, const VkDescriptorSetLayoutCreateInfo& info) {
    int64_t room = device.physical.capabilities().max_set_descriptors;
    for (const VkDescriptorSetLayoutBinding& binding : std::span(info.pBindings, info.bindingCount))
        room -= descriptors_in(binding);
    return room;
}

uint32_t largest_variable_count(const Device& device, const VkDescriptorSetLayoutCreateInfo& info) {
    for (uint32_t index = 0; index < info.bindingCount; ++index) {
        const VkDescriptorSetLayoutBinding& binding = info.pBindings[index];
        if (!(binding_flags(info, index) & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT))
            continue;
        if (binding.descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK)
            return kMaxInlineUniformBlockSize;
        return std::max<int64_t>(room_left(device, info) + binding.descriptorCount, 0);
    }
    return 0;
}

} // namespace

ir::ResourceKind kind_of(VkDescriptorType type) {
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
    if (room_left(device, info) < 0)
        fail(VK_ERROR_OUT_OF_DEVICE_MEMORY, "a set layout is past the limit of maxPerSetDescriptors");
    for (uint32_t index = 0; index < info.bindingCount; ++index) {
        if (info.pBindings[index].descriptorCount)
            bindings.push_back(to_binding(info.pBindings[index], binding_flags(info, index)));
    }
    std::ranges::sort(bindings, {}, &Binding::number);
    const uint32_t alignment = device.physical.capabilities().buffer_alignment;
    uint32_t descriptors = 0;
    uint32_t inline_bytes = 0;
    for (Binding& binding : bindings) {
        firsts.push_back(descriptors);
        binding.first = std::exchange(descriptors, descriptors + binding.descriptor_count());
        binding.inline_offset = inline_bytes;
        inline_bytes += align_up(binding.inline_size, alignment);
        binding.first_dynamic_offset = dynamic_offset_count;
        dynamic_offset_count += binding.is_dynamic() ? binding.count : 0;
        is_changing |= binding.flags || binding.is_mutable();
    }
}

SetSize SetLayout::set_size(const Device& device, uint32_t variable_count) const {
    if (bindings.empty())
        return {};
    const Binding& last = bindings.back();
    // Later planes lie at fixed distances.
    const bool is_variable =
        last.flags & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT && last.planes == 1;
    const uint32_t elements = std::min(is_variable ? variable_count : UINT32_MAX, last.element_count());
    const uint32_t descriptors = last.first + (last.is_inline() ? 1 : elements * last.planes);
    const uint32_t alignment = device.physical.capabilities().buffer_alignment;
    const uint64_t inline_start =
        align_up(uint64_t{descriptors} * device.driver.descriptor_size(), alignment);
    const uint64_t inline_bytes = last.inline_offset + (last.is_inline() ? align_up(elements, alignment) : 0);
    return {elements, descriptors, inline_start, inline_start + inline_bytes};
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
    support->supported = room_left(*Device::from(device), *info) >= 0;
    answer<VkDescriptorSetVariableDescriptorCountLayoutSupport>(
        support->pNext, {.maxVariableDescriptorCount = largest_variable_count(*Device::from(device), *info)});
}

} // namespace tepui::vk

#include "vulkan/descriptor/set.h"

#include "vulkan/resource/buffer.h"
#include "vulkan/resource/image_view.h"
#include "vulkan/resource/sampler.h"

#include <cstring>

namespace tepui::vk {
namespace {

// Walks a set's elements. Past the end of a binding it goes on in the next, as updates do.
class Cursor {
public:
    Cursor(const SetLayout& layout, uint32_t number, uint32_t element)
        : binding_(std::ranges::lower_bound(layout.bindings, number, {}, &Binding::number)),
          end_(layout.bindings.end()), element_(element) {
        settle();
    }

    explicit operator bool() const { return binding_ != end_; }
    const Binding& binding() const { return *binding_; }
    uint32_t element() const { return element_; }
    void operator++() {
        ++element_;
        settle();
    }

private:
    void settle() {
        for (; binding_ != end_ && element_ >= binding_->element_count(); ++binding_)
            element_ -= binding_->element_count();
    }

    std::vector<Binding>::const_iterator binding_;
    std::vector<Binding>::const_iterator end_;
    uint32_t element_;
};

enum class Source : uint8_t { ImageInfo, BufferInfo, BufferView, Bytes };

Source source_of(VkDescriptorType type) {
    switch (type) {
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER: return Source::BufferView;
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC: return Source::BufferInfo;
    case VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK: return Source::Bytes;
    default: return Source::ImageInfo;
    }
}

// A template's data need not be aligned.
template <typename T>
T read(const uint8_t* data) {
    T value;
    std::memcpy(&value, data, sizeof(value));
    return value;
}

// The members that a type does not use may hold anything.
hal::Descriptor read_image(VkDescriptorType type, const VkDescriptorImageInfo& info, uint32_t plane,
                           hal::Sampler* fixed_sampler) {
    hal::Descriptor descriptor = {.sampler = fixed_sampler};
    if (type != VK_DESCRIPTOR_TYPE_SAMPLER)
        descriptor.view = view_of(info.imageView, plane);
    if (!fixed_sampler &&
        (type == VK_DESCRIPTOR_TYPE_SAMPLER || type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER))
        descriptor.sampler = sampler_of(info.sampler);
    return descriptor;
}

hal::Descriptor read_descriptor(VkDescriptorType type, const uint8_t* data, uint32_t plane,
                                hal::Sampler* fixed_sampler) {
    switch (source_of(type)) {
    case Source::BufferInfo: {
        const auto info = read<VkDescriptorBufferInfo>(data);
        return {.buffer = buffer_range(info.buffer, info.offset, info.range)};
    }
    case Source::BufferView: {
        const BufferView* view = BufferView::from(read<VkBufferView>(data));
        return {.view = view ? view->view.get() : nullptr};
    }
    default: return read_image(type, read<VkDescriptorImageInfo>(data), plane, fixed_sampler);
    }
}

} // namespace

DescriptorUpdate DescriptorUpdate::of(const VkWriteDescriptorSet& write) {
    const auto from = [&]<typename T>(const T* items) {
        return DescriptorUpdate{write.dstBinding,
                                write.dstArrayElement,
                                write.descriptorCount,
                                write.descriptorType,
                                reinterpret_cast<const uint8_t*>(items),
                                sizeof(T)};
    };
    switch (source_of(write.descriptorType)) {
    case Source::ImageInfo: return from(write.pImageInfo);
    case Source::BufferInfo: return from(write.pBufferInfo);
    case Source::BufferView: return from(write.pTexelBufferView);
    default:
        return from(static_cast<const uint8_t*>(
            find_in_chain<VkWriteDescriptorSetInlineUniformBlock>(write.pNext)->pData));
    }
}

void read_descriptors(const SetLayout& layout, const DescriptorUpdate& update,
                      FunctionRef<void(const Binding&, uint32_t, const hal::Descriptor&)> store) {
    Cursor at(layout, update.binding, update.element);
    for (uint32_t index = 0; index < update.count && at; ++index, ++at) {
        const Binding& binding = at.binding();
        if (binding.type != update.type && !binding.is_mutable())
            return;
        for (uint32_t plane = 0; plane < binding.planes; ++plane)
            store(binding, plane * binding.count + at.element(),
                  read_descriptor(update.type, update.data + index * update.stride, plane,
                                  binding.fixed_sampler(at.element())));
    }
}

DescriptorSet::DescriptorSet(hal::Device& driver, Ref<SetLayout> layout, const SetSize& size,
                             const hal::BufferRange& memory)
    : driver_(driver), layout_(std::move(layout)), size_(size), memory_(memory),
      descriptors_(size.descriptors) {
    std::memset(memory.memory->map() + memory.offset, 0, memory.size);
    for (const Binding& binding : layout_->bindings) {
        if (binding.flags && layout_->takes_slots(binding))
            held_.resize(size.descriptors);
        if (binding.is_inline()) {
            const bool is_last = &binding == &layout_->bindings.back();
            const uint64_t offset = memory.offset + size.inline_start + binding.inline_offset;
            store(binding, 0, binding.type,
                  {.buffer = {memory.memory, offset, is_last ? size.last_elements : binding.inline_size}});
        }
        for (uint32_t element = 0; element < binding.immutable_samplers.size(); ++element)
            store(binding, element, binding.type, {.sampler = binding.fixed_sampler(element)});
    }
}

std::span<uint8_t> DescriptorSet::bytes(const Binding& binding, uint32_t index) const {
    const uint64_t size = binding.is_inline() ? 1 : driver_.descriptor_size();
    const uint64_t offset = binding.is_inline() ? size_.inline_start + binding.inline_offset + index
                                                : (binding.first + index) * size;
    if (binding.is_inline() ? offset >= size_.total : binding.first + index >= size_.descriptors)
        return {};
    return {memory_.memory->map() + memory_.offset + offset, size};
}

void DescriptorSet::remember(const Binding& binding, uint32_t index, const hal::Descriptor& descriptor) {
    descriptors_[binding.first + index] = descriptor;
    if (binding.flags && layout_->takes_slots(binding))
        held_[binding.first + index] =
            descriptor.view ? static_cast<RefCounted*>(descriptor.view) : descriptor.buffer.memory;
}

void DescriptorSet::store(const Binding& binding, uint32_t index, VkDescriptorType type,
                          const hal::Descriptor& descriptor) {
    const size_t at = binding.first + index;
    if (at >= descriptors_.size())
        return;
    remember(binding, index, descriptor);
    driver_.write_descriptor(kind_of(type), descriptor,
                             memory_.memory->map() + memory_.offset + at * driver_.descriptor_size());
}

void DescriptorSet::update(const DescriptorUpdate& update) {
    if (update.type != VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
        return read_descriptors(*layout_, update,
                                [&](const Binding& binding, uint32_t index, const auto& descriptor) {
                                    store(binding, index, update.type, descriptor);
                                });
    }
    Cursor at(*layout_, update.binding, update.element);
    for (uint32_t index = 0; index < update.count && at && at.binding().is_inline(); ++index, ++at)
        std::ranges::fill(bytes(at.binding(), at.element()), update.data[index]);
}

// Copies bytes where it can, because the source may name objects that no longer exist.
void DescriptorSet::copy_one(const Binding& to, uint32_t to_index, const DescriptorSet& source,
                             const Binding& from, uint32_t from_index) {
    const std::span<uint8_t> target = bytes(to, to_index);
    const std::span<uint8_t> given = source.bytes(from, from_index);
    if (target.empty() || given.size() != target.size())
        return;
    std::ranges::copy(given, target.begin());
    if (to.is_inline())
        return;
    const hal::Descriptor descriptor = source.descriptors_[from.first + from_index];
    remember(to, to_index, descriptor);
    if (hal::Sampler* fixed = to.fixed_sampler(to_index); fixed && fixed != descriptor.sampler)
        store(to, to_index, to.type, {.view = descriptor.view, .sampler = fixed});
}

void DescriptorSet::copy(const VkCopyDescriptorSet& copy) {
    const DescriptorSet& source = *DescriptorSet::from(copy.srcSet);
    Cursor from(*source.layout_, copy.srcBinding, copy.srcArrayElement);
    Cursor to(*layout_, copy.dstBinding, copy.dstArrayElement);
    for (uint32_t left = copy.descriptorCount; left && from && to; --left, ++from, ++to) {
        const Binding& target = to.binding();
        const Binding& given = from.binding();
        if (target.type != given.type && !target.is_mutable() && !given.is_mutable())
            return;
        for (uint32_t plane = 0; plane < std::min(target.planes, given.planes); ++plane)
            copy_one(target, plane * target.count + to.element(), source, given,
                     plane * given.count + from.element());
    }
}

void UpdateDescriptorSets(VkDevice, uint32_t write_count, const VkWriteDescriptorSet* writes,
                          uint32_t copy_count, const VkCopyDescriptorSet* copies) {
    for (const VkWriteDescriptorSet& write : std::span(writes, write_count))
        DescriptorSet::from(write.dstSet)->update(DescriptorUpdate::of(write));
    for (const VkCopyDescriptorSet& copy : std::span(copies, copy_count))
        DescriptorSet::from(copy.dstSet)->copy(copy);
}

} // namespace tepui::vk

#include "vulkan/descriptor/set.h"

#include "vulkan/resource/buffer.h"
#include "vulkan/resource/image_view.h"
#include "vulkan/resource/sampler.h"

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
hal::Descriptor read_image(const Binding& binding, uint32_t element, const VkDescriptorImageInfo& info) {
    hal::Descriptor descriptor;
    if (binding.type != VK_DESCRIPTOR_TYPE_SAMPLER)
        descriptor.view = view_of(info.imageView);
    if (!binding.immutable_samplers.empty())
        descriptor.sampler = binding.immutable_samplers[element].get();
    else if (binding.type == VK_DESCRIPTOR_TYPE_SAMPLER ||
             binding.type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER)
        descriptor.sampler = sampler_of(info.sampler);
    return descriptor;
}

hal::Descriptor read_descriptor(const Binding& binding, uint32_t element, const uint8_t* data) {
    switch (source_of(binding.type)) {
    case Source::BufferInfo: {
        const auto info = read<VkDescriptorBufferInfo>(data);
        return {.buffer = buffer_range(info.buffer, info.offset, info.range)};
    }
    case Source::BufferView: {
        const BufferView* view = BufferView::from(read<VkBufferView>(data));
        return {.view = view ? view->view.get() : nullptr};
    }
    default: return read_image(binding, element, read<VkDescriptorImageInfo>(data));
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
    for (uint32_t index = 0; index < update.count && at && at.binding().type == update.type; ++index, ++at) {
        store(at.binding(), at.element(),
              read_descriptor(at.binding(), at.element(), update.data + index * update.stride));
    }
}

DescriptorSet::DescriptorSet(hal::Device& driver, Ref<SetLayout> layout, const hal::BufferRange& memory)
    : driver_(driver), layout_(std::move(layout)), memory_(memory), descriptors_(layout_->descriptor_count) {
    std::memset(memory.memory->map() + memory.offset, 0, memory.size);
    for (const Binding& binding : layout_->bindings) {
        if (binding.is_inline())
            store(binding, 0,
                  {.buffer = {memory.memory, memory.offset + binding.inline_offset, binding.inline_size}});
        for (uint32_t element = 0; element < binding.immutable_samplers.size(); ++element)
            store(binding, element, {.sampler = binding.immutable_samplers[element].get()});
    }
}

std::span<uint8_t> DescriptorSet::bytes(const Binding& binding, uint32_t element) const {
    uint8_t* start = memory_.memory->map() + memory_.offset;
    if (binding.is_inline())
        return {start + binding.inline_offset + element, 1};
    const size_t size = driver_.descriptor_size();
    return {start + (binding.first + element) * size, size};
}

void DescriptorSet::store(const Binding& binding, uint32_t element, const hal::Descriptor& descriptor) {
    const size_t index = binding.first + element;
    descriptors_[index] = descriptor;
    driver_.write_descriptor(binding.kind(), descriptor,
                             memory_.memory->map() + memory_.offset + index * driver_.descriptor_size());
}

void DescriptorSet::update(const DescriptorUpdate& update) {
    if (update.type != VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
        return read_descriptors(*layout_, update,
                                [&](const Binding& binding, uint32_t element, const auto& descriptor) {
                                    store(binding, element, descriptor);
                                });
    }
    Cursor at(*layout_, update.binding, update.element);
    for (uint32_t index = 0; index < update.count && at && at.binding().is_inline(); ++index, ++at)
        bytes(at.binding(), at.element())[0] = update.data[index];
}

// Copies bytes where it can, because the source may name objects that no longer exist.
void DescriptorSet::copy(const VkCopyDescriptorSet& copy) {
    const DescriptorSet& source = *DescriptorSet::from(copy.srcSet);
    Cursor from(*source.layout_, copy.srcBinding, copy.srcArrayElement);
    Cursor to(*layout_, copy.dstBinding, copy.dstArrayElement);
    for (uint32_t left = copy.descriptorCount; left && from && to; --left, ++from, ++to) {
        const Binding& binding = to.binding();
        if (binding.type != from.binding().type)
            return;
        std::ranges::copy(source.bytes(from.binding(), from.element()), bytes(binding, to.element()).begin());
        if (binding.is_inline())
            continue;
        hal::Descriptor& descriptor = descriptors_[binding.first + to.element()];
        descriptor = source.descriptors_[from.binding().first + from.element()];
        hal::Sampler* fixed =
            binding.immutable_samplers.empty() ? nullptr : binding.immutable_samplers[to.element()].get();
        if (fixed && fixed != descriptor.sampler)
            store(binding, to.element(), {.view = descriptor.view, .sampler = fixed});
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

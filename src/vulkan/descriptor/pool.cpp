#include "util/bits.h"
#include "vulkan/descriptor/set.h"

#include <map>
#include <unordered_set>

namespace tepui::vk {
namespace {

// Enough for every descriptor, and for the padding after each set and each inline block.
uint64_t memory_needed(const Device& device, const VkDescriptorPoolCreateInfo& info) {
    const uint64_t descriptor_size = device.driver.descriptor_size();
    const uint64_t alignment = device.physical.capabilities().buffer_alignment;
    const auto* blocks = find_in_chain<VkDescriptorPoolInlineUniformBlockCreateInfo>(info.pNext);
    uint64_t size = blocks ? blocks->maxInlineUniformBlockBindings * (descriptor_size + alignment) : 0;
    for (const VkDescriptorPoolSize& part : std::span(info.pPoolSizes, info.poolSizeCount))
        size += part.descriptorCount *
                (part.type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK ? 1 : descriptor_size);
    const uint64_t padding = descriptor_size % alignment ? info.maxSets * alignment : 0;
    return std::max(align_up(size + padding, alignment), alignment);
}

// One block of device memory, which sets take from first fit.
class DescriptorPool : public Object<DescriptorPool, VkDescriptorPool> {
public:
    DescriptorPool(Device& device, const VkDescriptorPoolCreateInfo& info,
                   const VkAllocationCallbacks* callbacks)
        : device_(device), allocator_(device.allocator.unless(callbacks)), max_sets_(info.maxSets),
          memory_(require_memory(device.driver.allocate(memory_needed(device, info)))) {
        reset();
    }
    ~DescriptorPool() { destroy_sets(); }

    DescriptorSet* allocate(const Ref<SetLayout>& layout, uint32_t variable_count) {
        const SetSize size = layout->set_size(device_, variable_count);
        if (sets_.size() == max_sets_ || size.total > free_bytes_)
            throw Failure{VK_ERROR_OUT_OF_POOL_MEMORY};
        const hal::BufferRange range = take(size.total);
        DescriptorSet* set = nullptr;
        try {
            set = allocator_.make<DescriptorSet>(VK_SYSTEM_ALLOCATION_SCOPE_OBJECT, device_.driver, layout,
                                                 size, range);
            sets_.insert(set);
        } catch (...) {
            allocator_.destroy(set);
            give_back(range);
            throw;
        }
        return set;
    }

    void free(DescriptorSet* set) {
        if (!sets_.erase(set))
            return;
        const hal::BufferRange range = set->memory();
        allocator_.destroy(set);
        give_back(range);
    }

    void reset() {
        destroy_sets();
        free_bytes_ = memory_->size();
        gaps_ = {{free_bytes_, free_bytes_}};
    }

private:
    void destroy_sets() {
        for (DescriptorSet* set : sets_)
            allocator_.destroy(set);
        sets_.clear();
    }

    hal::BufferRange take(uint64_t size) {
        if (size == 0)
            return {memory_.get()};
        const auto gap = std::ranges::find_if(gaps_, [&](const auto& each) { return each.second >= size; });
        if (gap == gaps_.end())
            throw Failure{VK_ERROR_FRAGMENTED_POOL};
        const uint64_t offset = gap->first - gap->second;
        free_bytes_ -= size;
        if ((gap->second -= size) == 0)
            gaps_.erase(gap);
        return {memory_.get(), offset, size};
    }

    void give_back(const hal::BufferRange& range) {
        if (range.size == 0)
            return;
        const uint64_t end = range.offset + range.size;
        auto gap = gaps_.upper_bound(end);
        if (gap == gaps_.end() || gap->first - gap->second != end)
            gap = gaps_.emplace(end, 0).first;
        gap->second += range.size;
        free_bytes_ += range.size;
        if (const auto before = gaps_.extract(range.offset))
            gap->second += before.mapped();
    }

    Device& device_;
    Allocator allocator_;
    uint32_t max_sets_;
    Ref<hal::Memory> memory_;
    std::map<uint64_t, uint64_t> gaps_; // the size of each free range, by its end
    uint64_t free_bytes_ = 0;
    std::unordered_set<DescriptorSet*> sets_;
};

} // namespace

VkResult CreateDescriptorPool(VkDevice device, const VkDescriptorPoolCreateInfo* info,
                              const VkAllocationCallbacks* callbacks, VkDescriptorPool* pool) {
    return create<DescriptorPool>(device, callbacks, pool, *info, callbacks);
}

void DestroyDescriptorPool(VkDevice device, VkDescriptorPool pool, const VkAllocationCallbacks* callbacks) {
    destroy<DescriptorPool>(device, pool, callbacks);
}

VkResult ResetDescriptorPool(VkDevice, VkDescriptorPool pool, VkDescriptorPoolResetFlags) {
    DescriptorPool::from(pool)->reset();
    return VK_SUCCESS;
}

VkResult FreeDescriptorSets(VkDevice, VkDescriptorPool pool, uint32_t count, const VkDescriptorSet* sets) {
    for (VkDescriptorSet set : std::span(sets, count))
        DescriptorPool::from(pool)->free(DescriptorSet::from(set));
    return VK_SUCCESS;
}

VkResult AllocateDescriptorSets(VkDevice, const VkDescriptorSetAllocateInfo* info, VkDescriptorSet* sets) {
    DescriptorPool& pool = *DescriptorPool::from(info->descriptorPool);
    const auto* counts = find_in_chain<VkDescriptorSetVariableDescriptorCountAllocateInfo>(info->pNext);
    return allocate_all<DescriptorSet>(pool, {sets, info->descriptorSetCount}, [&](size_t index) {
        return pool.allocate(DescriptorSetLayout::from(info->pSetLayouts[index])->layout,
                             counts && counts->descriptorSetCount ? counts->pDescriptorCounts[index] : 0);
    });
}

} // namespace tepui::vk

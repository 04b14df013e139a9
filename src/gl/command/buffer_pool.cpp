#include "gl/command/buffer_pool.h"

#include "gl/context/error.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::gl {
namespace {

constexpr uint64_t kChunkSize = 512 << 10;
constexpr uint64_t kStagingAlignment = 64;
constexpr uint64_t kMaxSpareBytes = 32 << 20;
constexpr uint64_t kLargestSpare = kMaxSpareBytes / 2;
constexpr uint64_t kSmallestStorage = 256;
// What the objects around a storage take.
constexpr uint64_t kStorageOverhead = 512;

// Four sizes to each power of two, so that data whose size varies finds its storage again.
uint64_t rounded_size(uint64_t size) {
    return size > kLargestSpare ? size : align_up(size, std::max(std::bit_floor(size) / 4, kSmallestStorage));
}

uint64_t footprint(const BufferStorage& storage) {
    return storage.memory->size() + kStorageOverhead;
}

} // namespace

Ref<BufferStorage> BufferPool::allocate(uint64_t least_size) {
    const uint64_t size = rounded_size(least_size);
    recent_bytes += std::min(size, kMaxSpareBytes) + kStorageOverhead;
    const auto spare = spare_.find(size);
    if (spare != spare_.end() && !spare->second.empty() && spare->second.front()->has_one_owner()) {
        Ref<BufferStorage> storage = std::move(spare->second.front());
        spare->second.pop_front();
        spare_bytes_ -= footprint(*storage);
        return storage;
    }
    Ref<hal::Memory> memory = size <= device_.capabilities().memory_size ? device_.allocate(size) : nullptr;
    if (!memory)
        fail(GL_OUT_OF_MEMORY, "no memory for %ju bytes", least_size);
    return make_ref<BufferStorage>(std::move(memory));
}

void BufferPool::recycle(Ref<BufferStorage> storage) {
    if (!storage || storage->memory->size() > kLargestSpare)
        return;
    std::deque<Ref<BufferStorage>>& of_size = spare_[storage->memory->size()];
    spare_bytes_ += footprint(*of_size.emplace_back(std::move(storage)));
    while (spare_bytes_ > kMaxSpareBytes)
        drop_oldest();
}

void BufferPool::drop_oldest() {
    const auto last_use = [](const auto& entry) {
        return entry.second.empty() ? UINT64_MAX : entry.second.front()->usage.last_use;
    };
    std::deque<Ref<BufferStorage>>& of_size = std::ranges::min_element(spare_, {}, last_use)->second;
    spare_bytes_ -= footprint(*of_size.front());
    of_size.pop_front();
}

Staging BufferPool::stage(uint64_t size) {
    if (size > kChunkSize / 2) {
        const Ref<BufferStorage> storage = allocate(size);
        recycle(storage);
        return {storage, {storage->memory.get(), 0, size}};
    }
    if (!chunk_ || chunk_used_ + size > kChunkSize) {
        recycle(std::exchange(chunk_, allocate(kChunkSize)));
        chunk_used_ = 0;
    }
    const uint64_t offset = std::exchange(chunk_used_, align_up(chunk_used_ + size, kStagingAlignment));
    return {chunk_, {chunk_->memory.get(), offset, size}};
}

} // namespace tepui::gl

#include "gl/command/buffer_pool.h"

#include "gl/context/error.h"
#include "util/bits.h"

namespace tepui::gl {
namespace {

constexpr uint64_t kChunkSize = 512 << 10;
constexpr uint64_t kStagingAlignment = 64;
constexpr uint64_t kMaxSpareBytes = 32 << 20;
constexpr size_t kMaxSpareCount = 64;

} // namespace

Ref<BufferStorage> BufferPool::allocate(uint64_t size) {
    for (auto spare = spare_.begin(); spare != spare_.end(); ++spare) {
        if ((*spare)->memory->size() == size && (*spare)->has_one_owner()) {
            Ref<BufferStorage> storage = std::move(*spare);
            spare_.erase(spare);
            spare_bytes_ -= size;
            recent_bytes += size;
            return storage;
        }
    }
    Ref<hal::Memory> memory = size <= device_.capabilities().memory_size ? device_.allocate(size) : nullptr;
    if (!memory)
        fail(GL_OUT_OF_MEMORY, "no memory for %ju bytes", size);
    recent_bytes += size;
    return make_ref<BufferStorage>(std::move(memory));
}

void BufferPool::recycle(Ref<BufferStorage> storage) {
    if (!storage || storage->memory->size() > kMaxSpareBytes / 2)
        return;
    spare_bytes_ += spare_.emplace_back(std::move(storage))->memory->size();
    while (spare_bytes_ > kMaxSpareBytes || spare_.size() > kMaxSpareCount) {
        spare_bytes_ -= spare_.front()->memory->size();
        spare_.erase(spare_.begin());
    }
}

Staging BufferPool::stage(uint64_t size) {
    if (size > kChunkSize / 2) {
        const Ref<BufferStorage> storage = allocate(align_up(size, kChunkSize));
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

#pragma once

#include "gl/command/resource.h"

namespace tepui::gl {

// Part of a storage, for the host to fill or to read back.
struct Staging {
    Ref<BufferStorage> storage;
    hal::BufferRange range;

    uint8_t* data() const { return storage->data + range.offset; }
};

// Reuses storage once its commands have run, since fresh pages cost more to touch than to copy. It throws
// GL_OUT_OF_MEMORY.
class BufferPool {
public:
    explicit BufferPool(hal::Device& device) : device_(device) {}

    // No command uses the result.
    Ref<BufferStorage> allocate(uint64_t size);
    // For storage that the caller is about to drop, and that commands may still use.
    void recycle(Ref<BufferStorage> storage);
    // Memory for one use, from a ring of chunks.
    Staging stage(uint64_t size);

    // The bytes handed out since the stream last set this to zero.
    uint64_t recent_bytes = 0;

private:
    hal::Device& device_;
    std::vector<Ref<BufferStorage>> spare_; // the oldest first
    uint64_t spare_bytes_ = 0;
    Ref<BufferStorage> chunk_;
    uint64_t chunk_used_ = 0;
};

} // namespace tepui::gl

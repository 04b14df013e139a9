#pragma once

#include "gl/command/resource.h"

#include <deque>
#include <map>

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

    // No command uses the result, which may be a quarter larger.
    Ref<BufferStorage> allocate(uint64_t least_size);
    // For storage that the caller is about to drop, and that commands may still use.
    void recycle(Ref<BufferStorage> storage);
    // Memory for one use, from a ring of chunks.
    Staging stage(uint64_t size);

    // The bytes handed out since the stream last set this to zero.
    uint64_t recent_bytes = 0;

private:
    void drop_oldest();

    hal::Device& device_;
    std::map<uint64_t, std::deque<Ref<BufferStorage>>> spare_; // by size, the oldest first
    uint64_t spare_bytes_ = 0;
    Ref<BufferStorage> chunk_;
    uint64_t chunk_used_ = 0;
};

} // namespace tepui::gl

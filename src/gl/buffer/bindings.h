#pragma once

#include "gl/context/limits.h"
#include "gl/dispatch/types.h"
#include "util/ref.h"

#include <array>
#include <cstdint>

namespace tepui::gl {

class Buffer;
class Context;

struct IndexedBinding {
    Ref<Buffer> buffer;
    int64_t offset = 0;
    int64_t size = 0; // zero for the whole buffer, whatever its size becomes

    uint64_t length() const { return size ? size : UINT64_MAX; }
};

// A context's part of the buffers.
struct ContextBuffers {
    Ref<Buffer> array_buffer;
    Ref<Buffer> pack_buffer;
    Ref<Buffer> unpack_buffer;
    Ref<Buffer> copy_read_buffer;
    Ref<Buffer> copy_write_buffer;
    Ref<Buffer> texture_buffer;
    Ref<Buffer> uniform_buffer;
    Ref<Buffer> storage_buffer;
    Ref<Buffer> counter_buffer;
    Ref<Buffer> capture_buffer;
    Ref<Buffer> draw_indirect_buffer;
    Ref<Buffer> dispatch_indirect_buffer;
    Ref<Buffer> parameter_buffer;
    Ref<Buffer> query_buffer;
    Ref<Buffer> pinned_buffer;

    std::array<IndexedBinding, kMaxUniformBuffers> uniform_buffers;
    std::array<IndexedBinding, kMaxStorageBuffers> storage_buffers;
    std::array<IndexedBinding, kMaxCounterBuffers> counter_buffers;
};

// What glBindBufferRange does to one of a target's bindings, or without a range glBindBufferBase.
struct BindingRange {
    int64_t offset = 0;
    int64_t size = 0;
};
IndexedBinding checked_binding(const Context& context, GLenum target, Buffer* buffer,
                               const BindingRange* range);

} // namespace tepui::gl

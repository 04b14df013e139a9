#pragma once

#include "gl/command/resource.h"
#include "gl/context/name_table.h"
#include "util/bits.h"

namespace tepui::gl {

class Context;
class Stream;

struct BufferMapping {
    uint8_t* pointer = nullptr;
    uint64_t offset = 0;
    uint64_t length = 0;
    GLbitfield access = 0; // GL_MAP_*_BIT, and zero when the buffer is not mapped
};

constexpr GLbitfield kMutableStorageFlags = GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_DYNAMIC_STORAGE_BIT;

// A write by the host never waits for draws: they keep the old storage, and the buffer gets a new one. Only
// a buffer whose bytes the application may hold on to, which is pinned, keeps its storage.
class Buffer : public Object {
public:
    using Object::Object;

    uint64_t size() const { return size_; }
    // Null if the size is zero.
    BufferStorage* storage() const { return storage_.get(); }
    // As much of the range as the buffer has.
    hal::BufferRange range(uint64_t offset = 0, uint64_t length = UINT64_MAX) const {
        return offset < size_
                   ? hal::BufferRange{storage_->memory.get(), offset, std::min(length, size_ - offset)}
                   : hal::BufferRange{};
    }

    // These throw the errors of an access by a command.
    void check_unmapped() const {
        if (mapping.access && !(mapping.access & GL_MAP_PERSISTENT_BIT)) [[unlikely]]
            refuse_mapped();
    }
    [[noreturn]] void refuse_mapped() const;
    void check_range(int64_t offset, int64_t length) const;
    // The range must also lie outside the part that is mapped.
    void check_access(int64_t offset, int64_t length) const;

    // After these two, the contents are undefined.
    void allocate(Stream& stream, uint64_t size);
    void invalidate(Stream& stream);
    // Takes the application's pages as the storage.
    void adopt(Stream& stream, Ref<hal::Memory> pages);
    const uint8_t* read(Stream& stream);
    // Gives the bytes of a range, which keep their values, for the host to change.
    uint8_t* modify(Stream& stream, uint64_t offset, uint64_t length);
    // The same, for a caller that vouches that no command uses them.
    uint8_t* modify_unsynchronized(Stream& stream, uint64_t offset, uint64_t length);
    void write(Stream& stream, uint64_t offset, std::span<const uint8_t> bytes);
    void copy(Stream& stream, uint64_t offset, Buffer& from, uint64_t from_offset, uint64_t length);
    // The range, for the next draw or dispatch to read and write.
    hal::BufferRange store(Stream& stream, uint64_t offset, uint64_t length, hal::PipelineStages stages);

    GLenum usage = GL_STATIC_DRAW;
    bool is_immutable = false;
    GLbitfield storage_flags = 0;
    BufferMapping mapping;

private:
    bool is_pinned() const { return is_adopted_ || mapping.access || storage_flags & GL_MAP_PERSISTENT_BIT; }
    bool is_in_use(Stream& stream, uint64_t offset, uint64_t length) const;
    void mark_defined(uint64_t offset, uint64_t length);
    void replace_storage(Stream& stream, Ref<BufferStorage> storage);

    uint64_t size_ = 0;
    Ref<BufferStorage> storage_;
    bool is_adopted_ = false;
    // Nothing outside this range has been written, so no command can depend on it.
    uint64_t defined_begin_ = 0;
    uint64_t defined_end_ = 0;
};

// Throws GL_INVALID_VALUE unless the value is a multiple of that.
void check_words(const char* what, uint64_t value);

// The buffer bound to a target; throws if the target is wrong or has none.
Buffer& bound_buffer(Context& context, GLenum target);
// Bytes of that buffer, for the device to read. Throws if they are not there.
hal::BufferRange range_of_commands(Context& context, GLenum target, uint64_t offset, uint64_t size);
// For direct state access.
Buffer& named_buffer(Context& context, GLuint name);
// What binding a name binds: null for zero, and a new buffer for a name that has none.
Buffer* buffer_to_bind(Context& context, GLuint name);

} // namespace tepui::gl

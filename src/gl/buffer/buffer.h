#pragma once

#include "gl/command/resource.h"
#include "gl/context/name_table.h"

namespace tepui::gl {

class Context;
class Stream;

struct BufferMapping {
    uint8_t* pointer = nullptr;
    uint64_t offset = 0;
    uint64_t length = 0;
    GLbitfield access = 0; // GL_MAP_*_BIT, and zero when the buffer is not mapped
};

// A write by the host never waits for draws: they keep the old storage, and the buffer gets a new one.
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
    void check_unmapped() const;
    void check_range(int64_t offset, int64_t length) const;

    // The contents become undefined.
    void allocate(Stream& stream, uint64_t size);
    const uint8_t* read(Stream& stream);
    // Gives the bytes of a range, which keep their values, for the host to change.
    uint8_t* modify(Stream& stream, uint64_t offset, uint64_t length);
    // The same, for a caller that vouches that no command uses them.
    uint8_t* modify_unsynchronized(Stream& stream, uint64_t offset, uint64_t length);
    void write(Stream& stream, uint64_t offset, std::span<const uint8_t> bytes);
    // The range, for the next draw or dispatch to read and write.
    hal::BufferRange store(Stream& stream, uint64_t offset, uint64_t length, hal::PipelineStages stages);

    GLenum usage = GL_STATIC_DRAW;
    BufferMapping mapping;
    GLenum last_access = GL_READ_WRITE;

private:
    bool is_in_use(Stream& stream, uint64_t offset, uint64_t length) const;
    void mark_defined(uint64_t offset, uint64_t length);
    void replace_storage(Stream& stream, Ref<BufferStorage> storage);

    uint64_t size_ = 0;
    Ref<BufferStorage> storage_;
    // Nothing outside this range has been written, so no command can depend on it.
    uint64_t defined_begin_ = 0;
    uint64_t defined_end_ = 0;
};

// The buffer bound to a target; throws if the target is wrong or has none.
Buffer& bound_buffer(Context& context, GLenum target);

} // namespace tepui::gl

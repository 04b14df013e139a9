#include "gl/buffer/buffer.h"

#include "gl/command/stream.h"
#include "gl/context/error.h"

#include <cstring>

namespace tepui::gl {
namespace {

// A write into the midst of a batch copies the rest of the buffer only if that costs less than ending the
// pass.
constexpr uint64_t kCheapCopyBytes = 128 << 10;
constexpr uint64_t kCheapCopyRatio = 8;
// Otherwise the copy happens once a batch at most.
constexpr uint64_t kMaxCopyBytes = 8 << 20;

} // namespace

void Buffer::refuse_mapped() const {
    invalid_operation("buffer %u is mapped", name);
}

void Buffer::check_range(int64_t offset, int64_t length) const {
    check_not_negative("the offset", offset);
    check_not_negative("the size", length);
    if (static_cast<uint64_t>(offset) + length > size_)
        invalid_value("%jd bytes at %jd do not fit buffer %u, which has %ju", length, offset, name, size_);
}

void Buffer::check_access(int64_t offset, int64_t length) const {
    check_range(offset, length);
    if (static_cast<uint64_t>(offset) < mapping.offset + mapping.length &&
        static_cast<uint64_t>(offset + length) > mapping.offset)
        check_unmapped();
}

bool Buffer::is_in_use(Stream& stream, uint64_t offset, uint64_t length) const {
    return (is_pinned() || (offset < defined_end_ && offset + length > defined_begin_)) &&
           !stream.is_done(storage_->usage.last_use);
}

void Buffer::mark_defined(uint64_t offset, uint64_t length) {
    defined_begin_ = defined_end_ ? std::min(defined_begin_, offset) : offset;
    defined_end_ = std::max(defined_end_, offset + length);
}

void Buffer::replace_storage(Stream& stream, Ref<BufferStorage> storage) {
    const Ref<BufferStorage> old = std::exchange(storage_, std::move(storage));
    DirtyFlags users = kUsersOfBuffers;
    users.set(Dirty::Textures, !old || old->is_texture);
    stream.invalidate(users);
    if (!std::exchange(is_adopted_, false))
        stream.buffers.recycle(old);
}

void Buffer::allocate(Stream& stream, uint64_t size) {
    if (size != size_ || is_adopted_ || (storage_ && !stream.is_done(storage_->usage.last_use)))
        replace_storage(stream, size ? stream.buffers.allocate(size) : nullptr);
    if (std::exchange(size_, size) != size)
        stream.invalidate(kUsersOfBuffers);
    defined_begin_ = defined_end_ = 0;
}

void Buffer::adopt(Stream& stream, Ref<hal::Memory> pages) {
    size_ = pages->size();
    replace_storage(stream, make_ref<BufferStorage>(std::move(pages)));
    stream.invalidate(kUsersOfBuffers);
    is_adopted_ = true;
}

void Buffer::invalidate(Stream& stream) {
    if (!is_pinned())
        allocate(stream, size_);
}

const uint8_t* Buffer::read(Stream& stream) {
    if (!storage_)
        return nullptr;
    stream.wait(storage_->usage.last_write);
    return storage_->data;
}

uint8_t* Buffer::modify_unsynchronized(Stream& stream, uint64_t offset, uint64_t length) {
    if (!read(stream))
        return nullptr;
    mark_defined(offset, length);
    return storage_->data + offset;
}

uint8_t* Buffer::modify(Stream& stream, uint64_t offset, uint64_t length) {
    if (is_pinned() && storage_) {
        stream.wait(storage_->usage.last_use);
    } else if (is_in_use(stream, offset, length)) {
        Ref<BufferStorage> copy = stream.buffers.allocate(size_);
        std::memcpy(copy->data + defined_begin_, read(stream) + defined_begin_,
                    defined_end_ - defined_begin_);
        replace_storage(stream, std::move(copy));
    }
    return modify_unsynchronized(stream, offset, length);
}

void Buffer::copy(Stream& stream, uint64_t offset, Buffer& from, uint64_t from_offset, uint64_t length) {
    if (length == 0)
        return;
    if (&from != this && stream.is_done(from.storage_->usage.last_write))
        return write(stream, offset, {from.storage_->data + from_offset, length});
    stream.transfer(*storage_, from.storage())
        .copy_buffer(range(offset, length), from.range(from_offset, length));
    mark_defined(offset, length);
}

hal::BufferRange Buffer::store(Stream& stream, uint64_t offset, uint64_t length, hal::PipelineStages stages) {
    const hal::BufferRange bytes = range(offset, length);
    if (bytes.size) {
        stream.store(*storage_, stages);
        mark_defined(offset, bytes.size);
    }
    return bytes;
}

void Buffer::write(Stream& stream, uint64_t offset, std::span<const uint8_t> bytes) {
    if (bytes.empty())
        return;
    if (offset <= defined_begin_ && offset + bytes.size() >= defined_end_)
        invalidate(stream);
    const uint64_t defined = defined_end_ - defined_begin_;
    const bool in_this_batch = storage_->usage.last_use > stream.submitted().value;
    const uint64_t cheap =
        std::max(in_this_batch ? kCheapCopyBytes : kMaxCopyBytes, kCheapCopyRatio * bytes.size());
    const bool copy_is_dear = is_in_use(stream, offset, bytes.size()) && (defined > cheap || is_pinned());
    if (copy_is_dear || !stream.is_done(storage_->usage.last_write)) {
        stream.transfer(*storage_, nullptr)
            .write_buffer({storage_->memory.get(), offset, bytes.size()}, bytes);
        mark_defined(offset, bytes.size());
    } else {
        std::memcpy(modify(stream, offset, bytes.size()), bytes.data(), bytes.size());
    }
    stream.submit_if_full();
}

} // namespace tepui::gl

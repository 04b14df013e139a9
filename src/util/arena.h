#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

namespace tepui {

// A bump allocator. Everything in it is freed at once, and no destructor runs.
class Arena {
public:
    Arena() = default;
    Arena(const Arena&) = delete;
    Arena& operator=(const Arena&) = delete;
    ~Arena();

    // Uninitialised bytes. Throws std::bad_alloc.
    void* allocate(size_t size, size_t alignment = alignof(std::max_align_t)) {
        const uintptr_t start = (next_ + alignment - 1) & ~(alignment - 1);
        if (start + size > end_)
            return allocate_in_next_block(size, alignment);
        next_ = start + size;
        return reinterpret_cast<void*>(start);
    }

    template <typename T, typename... Args>
    T* make(Args&&... args) {
        static_assert(std::is_trivially_destructible_v<T>);
        return new (allocate(sizeof(T), alignof(T))) T(std::forward<Args>(args)...);
    }

    // Value-initialised elements.
    template <typename T>
    std::span<T> make_array(size_t count) {
        static_assert(std::is_trivially_destructible_v<T>);
        return {new (allocate(sizeof(T) * count, alignof(T))) T[count](), count};
    }

    template <typename T>
    std::span<T> copy(std::span<const T> source) {
        static_assert(std::is_trivially_copyable_v<T>);
        void* bytes = allocate(source.size_bytes(), alignof(T));
        if (!source.empty())
            std::memcpy(bytes, source.data(), source.size_bytes());
        return {static_cast<T*>(bytes), source.size()};
    }

    // Forgets every allocation, and keeps the memory for the next ones.
    void reset();

    // The size of the blocks that hold allocations.
    size_t bytes_used() const { return bytes_used_; }

private:
    struct Block;

    void* allocate_in_next_block(size_t size, size_t alignment);

    uintptr_t next_ = 0;
    uintptr_t end_ = 0;
    Block* first_ = nullptr;
    Block* current_ = nullptr;
    size_t bytes_used_ = 0;
};

} // namespace tepui

#pragma once

#include "vulkan/api.h"

#include <new>
#include <utility>
#include <vector>

namespace tepui::vk {

// Ends the entry point with this result.
struct Failure {
    VkResult result;
};

// Throws a Failure. Vulkan has no other channel for the cause, so it goes to standard error.
[[noreturn, gnu::format(printf, 2, 3)]] void fail(VkResult result, const char* format, ...);

// The result for the exception that is being handled.
VkResult current_failure();

// Passes on what the driver allocated, or throws.
template <typename Pointer>
Pointer require_memory(Pointer allocated) {
    if (!allocated)
        throw Failure{VK_ERROR_OUT_OF_DEVICE_MEMORY};
    return allocated;
}

struct PrivateDatum {
    uint64_t slot;
    uint64_t value;
};

// What every handle points to, so no object has virtual functions.
struct ObjectHeader {
    static constexpr uintptr_t kLoaderMagic = 0x01cdc0de;

    uintptr_t loader_data = kLoaderMagic; // where the loader keeps a dispatchable object's table
    std::vector<PrivateDatum> private_data;
};

template <typename Self, typename HandleType>
struct Object : ObjectHeader {
    using Handle = HandleType;

    static Self* from(Handle handle) { return reinterpret_cast<Self*>(handle); }
    Handle handle() { return reinterpret_cast<Handle>(static_cast<Self*>(this)); }
};

// Places objects through the application's callbacks, or else on the heap.
class Allocator {
public:
    // This allocator, unless a call gives callbacks of its own.
    Allocator unless(const VkAllocationCallbacks* callbacks) const;

    template <typename T, typename... Args>
    T* make(VkSystemAllocationScope scope, Args&&... args) const {
        static_assert(alignof(T) <= alignof(std::max_align_t));
        void* bytes = allocate(sizeof(T), scope);
        try {
            return new (bytes) T(std::forward<Args>(args)...);
        } catch (...) {
            free(bytes);
            throw;
        }
    }

    template <typename T>
    void destroy(T* object) const {
        if (object) {
            object->~T();
            free(object);
        }
    }

private:
    void* allocate(size_t size, VkSystemAllocationScope scope) const;
    void free(void* bytes) const;

    VkAllocationCallbacks callbacks_{};
};

// Fills `handles` with `make(index)`. If one fails, all go back to the pool and every handle is null.
template <typename T, typename Pool, typename Make>
VkResult allocate_all(Pool& pool, std::span<typename T::Handle> handles, const Make& make) {
    std::ranges::fill(handles, VK_NULL_HANDLE);
    try {
        for (size_t index = 0; index < handles.size(); ++index)
            handles[index] = make(index)->handle();
    } catch (...) {
        for (auto& handle : handles)
            pool.free(T::from(std::exchange(handle, VK_NULL_HANDLE)));
        throw;
    }
    return VK_SUCCESS;
}

} // namespace tepui::vk

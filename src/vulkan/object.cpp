#include "vulkan/object.h"

#include "util/log.h"

#include <cstdlib>

namespace tepui::vk {

void fail(VkResult result, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const std::string cause = vstrprintf(format, arguments);
    va_end(arguments);
    log_message("%s", cause.c_str());
    throw Failure{result};
}

VkResult current_failure() {
    try {
        throw;
    } catch (const Failure& failure) {
        return failure.result;
    } catch (...) {
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
}

Allocator Allocator::unless(const VkAllocationCallbacks* callbacks) const {
    Allocator chosen = *this;
    if (callbacks)
        chosen.callbacks_ = *callbacks;
    return chosen;
}

void* Allocator::allocate(size_t size, VkSystemAllocationScope scope) const {
    void* bytes = callbacks_.pfnAllocation
                      ? callbacks_.pfnAllocation(callbacks_.pUserData, size, alignof(std::max_align_t), scope)
                      : std::malloc(size);
    if (!bytes)
        throw std::bad_alloc();
    return bytes;
}

void Allocator::free(void* bytes) const {
    if (callbacks_.pfnFree)
        callbacks_.pfnFree(callbacks_.pUserData, bytes);
    else
        std::free(bytes);
}

} // namespace tepui::vk

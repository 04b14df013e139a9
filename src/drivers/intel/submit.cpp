#include "drivers/intel/encoder.h"

#include <i915_drm.h>

namespace tepui::intel {

int Encoder::submit_stream(const vulkan_tier::Commands& commands, uint32_t sync_object,
                           const vulkan_tier::Gpu::Residents& residents) {
    std::vector<drm_i915_gem_exec_object2> objects;
    objects.reserve(residents.size());
    for (const auto& [handle, object] : residents) {
        objects.push_back(
            {.handle = handle,
             .offset = object.placement.address,
             .flags = EXEC_OBJECT_PINNED | EXEC_OBJECT_SUPPORTS_48B_ADDRESS | EXEC_OBJECT_ASYNC});
        if (commands.address - object.placement.address < object.size)
            std::swap(objects.front(), objects.back());
    }
    drm_i915_gem_exec_fence fence = {sync_object, I915_EXEC_FENCE_SIGNAL};
    drm_i915_gem_execbuffer2 request = {
        .buffers_ptr = reinterpret_cast<uint64_t>(objects.data()),
        .buffer_count = static_cast<uint32_t>(objects.size()),
        .batch_start_offset = static_cast<uint32_t>(commands.address - objects.front().offset),
        .batch_len = commands.bytes,
        .num_cliprects = 1,
        .cliprects_ptr = reinterpret_cast<uint64_t>(&fence),
        .flags = I915_EXEC_RENDER | I915_EXEC_NO_RELOC | I915_EXEC_BATCH_FIRST | I915_EXEC_FENCE_ARRAY};
    return device->gpu.ioctl(DRM_IOCTL_I915_GEM_EXECBUFFER2, &request);
}

} // namespace tepui::intel

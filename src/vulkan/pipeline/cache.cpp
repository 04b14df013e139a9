#include "vulkan/device.h"

namespace tepui::vk {
namespace {

// The driver interface cannot save a program, so a cache's data is its header alone.
struct PipelineCache : Object<PipelineCache, VkPipelineCache> {
    explicit PipelineCache(Device& device) {
        const VkPhysicalDeviceProperties properties = device.physical.properties();
        header.vendorID = properties.vendorID;
        header.deviceID = properties.deviceID;
        std::ranges::copy(properties.pipelineCacheUUID, header.pipelineCacheUUID);
    }

    VkPipelineCacheHeaderVersionOne header = {sizeof(header), VK_PIPELINE_CACHE_HEADER_VERSION_ONE};
};

} // namespace

VkResult CreatePipelineCache(VkDevice device, const VkPipelineCacheCreateInfo*,
                             const VkAllocationCallbacks* callbacks, VkPipelineCache* cache) {
    return create<PipelineCache>(device, callbacks, cache);
}

void DestroyPipelineCache(VkDevice device, VkPipelineCache cache, const VkAllocationCallbacks* callbacks) {
    destroy<PipelineCache>(device, cache, callbacks);
}

VkResult GetPipelineCacheData(VkDevice, VkPipelineCache cache, size_t* size, void* data) {
    const VkPipelineCacheHeaderVersionOne& header = PipelineCache::from(cache)->header;
    if (data && *size < sizeof(header)) {
        *size = 0;
        return VK_INCOMPLETE;
    }
    *size = sizeof(header);
    if (data)
        std::memcpy(data, &header, sizeof(header));
    return VK_SUCCESS;
}

VkResult MergePipelineCaches(VkDevice, VkPipelineCache, uint32_t, const VkPipelineCache*) {
    return VK_SUCCESS;
}

} // namespace tepui::vk

#include "vulkan/resource/external_memory.h"

#include "vulkan/resource/memory.h"

#include <unistd.h>

namespace tepui::vk {
namespace {

constexpr auto kDescriptor = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
constexpr auto kDmaBuf = VK_EXTERNAL_MEMORY_HANDLE_TYPE_DMA_BUF_BIT_EXT;
constexpr auto kHostPages = VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;

Ref<hal::Memory> require_import(Ref<hal::Memory> imported) {
    if (!imported)
        fail(VK_ERROR_INVALID_EXTERNAL_HANDLE, "the handle to import is not memory of the allocation's size");
    return imported;
}

} // namespace

VkExternalMemoryProperties external_memory_properties(const PhysicalDevice& device,
                                                      VkExternalMemoryHandleTypeFlagBits type) {
    VkExternalMemoryProperties result = {.compatibleHandleTypes = type};
    const hal::Feature needed = type == kHostPages ? hal::Feature::HostMemory : hal::Feature::SharedMemory;
    if (!device.has(needed) || !(type & (kDescriptor | kDmaBuf | kHostPages)))
        return result;
    result.externalMemoryFeatures = VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT;
    if (type == kDescriptor || (type == kDmaBuf && device.driver->can_allocate_dma_bufs())) {
        result.externalMemoryFeatures |= VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT;
        result.exportFromImportedHandleTypes = type;
    }
    return result;
}

Ref<hal::Memory> open_external_memory(hal::Device& driver, const VkMemoryAllocateInfo& info) {
    if (const auto* file = find_in_chain<VkImportMemoryFdInfoKHR>(info.pNext); file && file->handleType) {
        Ref<hal::Memory> memory =
            require_import(file->handleType == kDmaBuf ? driver.import_dma_buf(file->fd, info.allocationSize)
                                                       : driver.import_memory(file->fd, info.allocationSize));
        close(file->fd);
        return memory;
    }
    if (const auto* host = find_in_chain<VkImportMemoryHostPointerInfoEXT>(info.pNext);
        host && host->handleType)
        return require_import(driver.import_host_memory(host->pHostPointer, info.allocationSize));
    const auto* exported = find_in_chain<VkExportMemoryAllocateInfo>(info.pNext);
    if (exported && exported->handleTypes & kDmaBuf)
        return require_memory(driver.allocate_dma_buf(info.allocationSize));
    if (exported && exported->handleTypes & kDescriptor)
        return require_memory(driver.allocate_shareable(info.allocationSize));
    return {};
}

void GetPhysicalDeviceExternalBufferProperties(VkPhysicalDevice device,
                                               const VkPhysicalDeviceExternalBufferInfo* info,
                                               VkExternalBufferProperties* properties) {
    // Every flag is for a kind of buffer that we lack.
    properties->externalMemoryProperties =
        info->flags ? VkExternalMemoryProperties{.compatibleHandleTypes = info->handleType}
                    : external_memory_properties(*PhysicalDevice::from(device), info->handleType);
}

VkResult GetMemoryFdKHR(VkDevice, const VkMemoryGetFdInfoKHR* info, int* fd) {
    *fd = DeviceMemory::from(info->memory)->memory->export_fd();
    return *fd < 0 ? VK_ERROR_TOO_MANY_OBJECTS : VK_SUCCESS;
}

// It is not for opaque descriptors.
VkResult GetMemoryFdPropertiesKHR(VkDevice device, VkExternalMemoryHandleTypeFlagBits type, int fd,
                                  VkMemoryFdPropertiesKHR* properties) {
    if (type != kDmaBuf || !Device::from(device)->driver.import_dma_buf(fd, 1))
        return VK_ERROR_INVALID_EXTERNAL_HANDLE;
    properties->memoryTypeBits = kMemoryTypeBits;
    return VK_SUCCESS;
}

VkResult GetMemoryHostPointerPropertiesEXT(VkDevice, VkExternalMemoryHandleTypeFlagBits type, const void*,
                                           VkMemoryHostPointerPropertiesEXT* properties) {
    properties->memoryTypeBits = type == kHostPages ? kMemoryTypeBits : 0;
    return type == kHostPages ? VK_SUCCESS : VK_ERROR_INVALID_EXTERNAL_HANDLE;
}

} // namespace tepui::vk

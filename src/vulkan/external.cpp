// The driver interface neither imports nor exports, so no type of external handle is supported.

#include "vulkan/api.h"

namespace tepui::vk {

void GetPhysicalDeviceExternalBufferProperties(VkPhysicalDevice,
                                               const VkPhysicalDeviceExternalBufferInfo* info,
                                               VkExternalBufferProperties* properties) {
    properties->externalMemoryProperties = {.compatibleHandleTypes = info->handleType};
}

void GetPhysicalDeviceExternalFenceProperties(VkPhysicalDevice, const VkPhysicalDeviceExternalFenceInfo*,
                                              VkExternalFenceProperties* properties) {
    *properties = {properties->sType, properties->pNext};
}

void GetPhysicalDeviceExternalSemaphoreProperties(VkPhysicalDevice,
                                                  const VkPhysicalDeviceExternalSemaphoreInfo*,
                                                  VkExternalSemaphoreProperties* properties) {
    *properties = {properties->sType, properties->pNext};
}

} // namespace tepui::vk

#include "device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

namespace tepui::test {
namespace {

VkImageSubresourceRange range_of(VkFormat format, uint32_t levels) {
    return {format == kDepthFormat ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT, 0, levels, 0, 1};
}

} // namespace

void check(VkResult result) {
    if (result < VK_SUCCESS) {
        fprintf(stderr, "a Vulkan call returned %d\n", result);
        exit(1);
    }
}

Device::Device() {
    const VkInstanceCreateInfo plain = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    check(vkCreateInstance(&plain, nullptr, &instance_));
    uint32_t count = 1;
    VkPhysicalDevice physical{};
    check(vkEnumeratePhysicalDevices(instance_, &count, &physical));
    check(count ? VK_SUCCESS : VK_ERROR_INITIALIZATION_FAILED);
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(physical, &properties);
    fprintf(stderr, "%s\n", properties.deviceName);
    vkGetPhysicalDeviceMemoryProperties(physical, &memory_);

    const float priority = 1;
    const VkDeviceQueueCreateInfo queue = {
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
    const VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, nullptr, 0, 1, &queue};
    check(vkCreateDevice(physical, &info, nullptr, &handle));
    const VkCommandBufferAllocateInfo one = {
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
        make(vkCreateCommandPool, vkDestroyCommandPool, {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO}),
        VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    check(vkAllocateCommandBuffers(handle, &one, &commands));
    const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(vkBeginCommandBuffer(commands, &begin));
}

Device::~Device() {
    while (owned_count_--)
        owned_[owned_count_].destroy(handle, owned_[owned_count_].object, nullptr);
    vkDestroyDevice(handle, nullptr);
    vkDestroyInstance(instance_, nullptr);
}

void Device::keep(void* object, Destroy<void*> destroy) const {
    check(owned_count_ < kMostOwned ? VK_SUCCESS : VK_ERROR_TOO_MANY_OBJECTS);
    owned_[owned_count_++] = {object, destroy};
}

VkDeviceMemory Device::allocate(const VkMemoryRequirements& requirements,
                                VkMemoryPropertyFlags wanted) const {
    uint32_t type = 0;
    while (!(requirements.memoryTypeBits >> type & 1) ||
           (memory_.memoryTypes[type].propertyFlags & wanted) != wanted)
        ++type;
    return make(vkAllocateMemory, vkFreeMemory,
                {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, requirements.size, type});
}

Buffer Device::make_buffer(size_t size, const void* contents) const {
    constexpr VkBufferUsageFlags kUsage =
        VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
        VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
        VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
        VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;
    const VkBuffer buffer = make(vkCreateBuffer, vkDestroyBuffer,
                                 {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, size, kUsage});
    VkMemoryRequirements requirements;
    vkGetBufferMemoryRequirements(handle, buffer, &requirements);
    const VkDeviceMemory memory =
        allocate(requirements, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    check(vkBindBufferMemory(handle, buffer, memory, 0));
    void* mapped = nullptr;
    check(vkMapMemory(handle, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    if (contents)
        memcpy(mapped, contents, size);
    return {buffer, static_cast<uint8_t*>(mapped)};
}

Image Device::make_image(VkFormat format, VkExtent2D size, VkImageUsageFlags usage, uint32_t levels,
                         VkSampleCountFlagBits samples) const {
    const VkImage image = make(vkCreateImage, vkDestroyImage,
                               {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                .imageType = VK_IMAGE_TYPE_2D,
                                .format = format,
                                .extent = {size.width, size.height, 1},
                                .mipLevels = levels,
                                .arrayLayers = 1,
                                .samples = samples,
                                .usage = usage});
    VkMemoryRequirements requirements;
    vkGetImageMemoryRequirements(handle, image, &requirements);
    check(vkBindImageMemory(handle, image, allocate(requirements, 0), 0));
    const VkImageMemoryBarrier to_general = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                             .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                             .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                             .image = image,
                                             .subresourceRange = range_of(format, levels)};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
                         0, nullptr, 0, nullptr, 1, &to_general);
    return {image, make_view(image, format, levels)};
}

VkImageView Device::make_view(VkImage image, VkFormat format, uint32_t levels) const {
    return make(vkCreateImageView, vkDestroyImageView,
                {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                 .image = image,
                 .viewType = VK_IMAGE_VIEW_TYPE_2D,
                 .format = format,
                 .subresourceRange = range_of(format, levels)});
}

VkPipelineShaderStageCreateInfo Device::make_stage(VkShaderStageFlagBits stage, const uint32_t* code,
                                                   size_t bytes) const {
    const VkShaderModule module =
        make(vkCreateShaderModule, vkDestroyShaderModule,
             {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, bytes, code});
    return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, stage, module, "main"};
}

void Device::barrier() const {
    const VkMemoryBarrier all = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                                 VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all, 0,
                         nullptr, 0, nullptr);
}

void Device::submit_and_wait() const {
    barrier();
    check(vkEndCommandBuffer(commands));
    VkQueue queue{};
    vkGetDeviceQueue(handle, 0, 0, &queue);
    const VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    check(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    check(vkQueueWaitIdle(queue));
}

} // namespace tepui::test

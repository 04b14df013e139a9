#include "vulkan/resource/buffer.h"

#include "vulkan/format.h"
#include "vulkan/resource/memory.h"

namespace tepui::vk {
namespace {

// A driver may load a whole vector at a buffer's last byte. Its own memory has room for that, and pages that
// the application lends it do not.
uint64_t padding_of(const VkBufferCreateInfo& info) {
    constexpr uint64_t kWidestVector = 64;
    const auto* external = find_in_chain<VkExternalMemoryBufferCreateInfo>(info.pNext);
    const bool is_lent =
        external && external->handleTypes & VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;
    const bool is_only_copied =
        !(info.usage & ~(VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT));
    return is_lent && !is_only_copied ? kWidestVector : 0;
}

} // namespace

Buffer::Buffer(Device&, const VkBufferCreateInfo& info) : size(info.size), padding(padding_of(info)) {
    if (size > kMaxAllocationSize)
        throw Failure{VK_ERROR_OUT_OF_DEVICE_MEMORY};
}

hal::BufferRange buffer_range(VkBuffer handle, uint64_t offset, uint64_t size) {
    const Buffer* buffer = Buffer::from(handle);
    if (!buffer || !buffer->memory || offset >= buffer->size)
        return {};
    return {buffer->memory.get(), buffer->memory_offset + offset, std::min(size, buffer->size - offset)};
}

hal::BufferRange word_at(VkBuffer buffer, uint64_t offset) {
    const hal::BufferRange word = buffer_range(buffer, offset, sizeof(uint32_t));
    return word.size == sizeof(uint32_t) ? word : hal::BufferRange{};
}

VkResult CreateBuffer(VkDevice device, const VkBufferCreateInfo* info, const VkAllocationCallbacks* callbacks,
                      VkBuffer* buffer) {
    return create<Buffer>(device, callbacks, buffer, *info);
}

void DestroyBuffer(VkDevice device, VkBuffer buffer, const VkAllocationCallbacks* callbacks) {
    destroy<Buffer>(device, buffer, callbacks);
}

void GetBufferMemoryRequirements(VkDevice device, VkBuffer buffer, VkMemoryRequirements* requirements) {
    *requirements = {.size = Buffer::from(buffer)->size + Buffer::from(buffer)->padding,
                     .alignment = Device::from(device)->physical.capabilities().buffer_alignment,
                     .memoryTypeBits = kMemoryTypeBits};
}

void GetBufferMemoryRequirements2(VkDevice device, const VkBufferMemoryRequirementsInfo2* info,
                                  VkMemoryRequirements2* requirements) {
    GetBufferMemoryRequirements(device, info->buffer, &requirements->memoryRequirements);
    answer_dedicated_requirements(*requirements);
}

void GetDeviceBufferMemoryRequirements(VkDevice device, const VkDeviceBufferMemoryRequirements* info,
                                       VkMemoryRequirements2* requirements) {
    Buffer buffer(*Device::from(device), *info->pCreateInfo);
    const VkBufferMemoryRequirementsInfo2 query = {.buffer = buffer.handle()};
    GetBufferMemoryRequirements2(device, &query, requirements);
}

VkResult BindBufferMemory(VkDevice, VkBuffer handle, VkDeviceMemory memory, VkDeviceSize offset) {
    Buffer& buffer = *Buffer::from(handle);
    buffer.memory = DeviceMemory::from(memory)->holding(offset, buffer.size);
    buffer.memory_offset = offset;
    return VK_SUCCESS;
}

VkResult BindBufferMemory2(VkDevice device, uint32_t count, const VkBindBufferMemoryInfo* infos) {
    for (const VkBindBufferMemoryInfo& info : std::span(infos, count))
        BindBufferMemory(device, info.buffer, info.memory, info.memoryOffset);
    return VK_SUCCESS;
}

VkDeviceAddress GetBufferDeviceAddress(VkDevice, const VkBufferDeviceAddressInfo* info) {
    const Buffer& buffer = *Buffer::from(info->buffer);
    return buffer.memory ? buffer.memory->address() + buffer.memory_offset : 0;
}

// Addresses cannot be captured and replayed, which zero says.
uint64_t GetBufferOpaqueCaptureAddress(VkDevice, const VkBufferDeviceAddressInfo*) {
    return 0;
}

uint64_t GetDeviceMemoryOpaqueCaptureAddress(VkDevice, const VkDeviceMemoryOpaqueCaptureAddressInfo*) {
    return 0;
}

BufferView::BufferView(Device& device, const VkBufferViewCreateInfo& info)
    : view(device.driver.create_buffer_view(buffer_range(info.buffer, info.offset, info.range),
                                            require_format(device.driver, info.format))) {}

VkResult CreateBufferView(VkDevice device, const VkBufferViewCreateInfo* info,
                          const VkAllocationCallbacks* callbacks, VkBufferView* view) {
    return create<BufferView>(device, callbacks, view, *info);
}

void DestroyBufferView(VkDevice device, VkBufferView view, const VkAllocationCallbacks* callbacks) {
    destroy<BufferView>(device, view, callbacks);
}

} // namespace tepui::vk

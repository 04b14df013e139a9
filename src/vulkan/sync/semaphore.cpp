#include "vulkan/sync/semaphore.h"

namespace tepui::vk {
namespace {

// Null for a binary semaphore.
const uint64_t* initial_value(const VkSemaphoreCreateInfo& info) {
    const auto* type = find_in_chain<VkSemaphoreTypeCreateInfo>(info.pNext);
    return type && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE ? &type->initialValue : nullptr;
}

bool is_exportable(const VkSemaphoreCreateInfo& info) {
    const auto* exported = find_in_chain<VkExportSemaphoreCreateInfo>(info.pNext);
    return exported && exported->handleTypes & VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;
}

hal::Timeline& timeline_of(VkSemaphore handle) {
    return Semaphore::from(handle)->payload.timeline();
}

} // namespace

Semaphore::Semaphore(Device& device, const VkSemaphoreCreateInfo& info)
    : payload(device.driver, initial_value(info) ? *initial_value(info) : 0, is_exportable(info)),
      is_binary_(!initial_value(info)) {}

uint64_t Semaphore::last_signal() const {
    hal::Timeline& timeline = payload.timeline();
    if (payload.has_sync_file())
        return 1;
    return std::max(timeline.last_submitted(), signalled_.get() == &timeline ? signals_ : 0);
}

void Semaphore::add_wait(Batch& batch, uint64_t value) {
    batch.waits.push_back({&payload.timeline(), is_binary_ ? last_signal() : value});
    if (Ref<hal::Timeline> temporary = payload.end_temporary())
        batch.kept.push_back(std::move(temporary));
}

hal::TimelinePoint Semaphore::signal_point(uint64_t value) {
    if (!is_binary_)
        return {&payload.timeline(), value};
    signals_ = last_signal() + 1;
    signalled_ = &payload.timeline();
    return {signalled_.get(), signals_};
}

int Semaphore::export_sync_file(hal::Device& driver) {
    Batch batch;
    add_wait(batch);
    return vk::export_sync_file(driver, batch.waits.front());
}

VkResult CreateSemaphore(VkDevice device, const VkSemaphoreCreateInfo* info,
                         const VkAllocationCallbacks* callbacks, VkSemaphore* semaphore) {
    return create<Semaphore>(device, callbacks, semaphore, *info);
}

void DestroySemaphore(VkDevice device, VkSemaphore semaphore, const VkAllocationCallbacks* callbacks) {
    destroy<Semaphore>(device, semaphore, callbacks);
}

VkResult GetSemaphoreCounterValue(VkDevice, VkSemaphore semaphore, uint64_t* value) {
    *value = timeline_of(semaphore).value();
    return VK_SUCCESS;
}

VkResult WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo* info, uint64_t timeout) {
    std::vector<hal::TimelinePoint> points;
    for (uint32_t index = 0; index < info->semaphoreCount; ++index)
        points.push_back({&timeline_of(info->pSemaphores[index]), info->pValues[index]});
    return wait(Device::from(device)->driver, points, info->flags & VK_SEMAPHORE_WAIT_ANY_BIT, timeout);
}

VkResult SignalSemaphore(VkDevice, const VkSemaphoreSignalInfo* info) {
    timeline_of(info->semaphore).signal(info->value);
    return VK_SUCCESS;
}

void GetPhysicalDeviceExternalSemaphoreProperties(VkPhysicalDevice device,
                                                  const VkPhysicalDeviceExternalSemaphoreInfo* info,
                                                  VkExternalSemaphoreProperties* properties) {
    const auto* type = find_in_chain<VkSemaphoreTypeCreateInfo>(info->pNext);
    const bool is_sync_file = info->handleType == VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_SYNC_FD_BIT &&
                              (!type || type->semaphoreType == VK_SEMAPHORE_TYPE_BINARY);
    answer_external_payload(device, info->handleType, is_sync_file, *properties,
                            &VkExternalSemaphoreProperties::externalSemaphoreFeatures);
}

VkResult ImportSemaphoreFdKHR(VkDevice device, const VkImportSemaphoreFdInfoKHR* info) {
    hal::Device& driver = Device::from(device)->driver;
    Payload& payload = Semaphore::from(info->semaphore)->payload;
    if (info->handleType == VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_SYNC_FD_BIT)
        return payload.import_sync_file(driver, info->fd);
    return payload.import_fd(driver, info->fd, info->flags & VK_SEMAPHORE_IMPORT_TEMPORARY_BIT);
}

VkResult GetSemaphoreFdKHR(VkDevice device, const VkSemaphoreGetFdInfoKHR* info, int* fd) {
    Semaphore& semaphore = *Semaphore::from(info->semaphore);
    if (info->handleType != VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_SYNC_FD_BIT)
        return semaphore.payload.export_fd(fd);
    *fd = semaphore.export_sync_file(Device::from(device)->driver);
    return VK_SUCCESS;
}

} // namespace tepui::vk

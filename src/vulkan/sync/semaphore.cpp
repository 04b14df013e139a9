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
    return exported && exported->handleTypes;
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
    answer_external_payload(device, info->handleType, *properties,
                            &VkExternalSemaphoreProperties::externalSemaphoreFeatures);
}

VkResult ImportSemaphoreFdKHR(VkDevice device, const VkImportSemaphoreFdInfoKHR* info) {
    return Semaphore::from(info->semaphore)
        ->payload.import_fd(Device::from(device)->driver, info->fd,
                            info->flags & VK_SEMAPHORE_IMPORT_TEMPORARY_BIT);
}

VkResult GetSemaphoreFdKHR(VkDevice, const VkSemaphoreGetFdInfoKHR* info, int* fd) {
    return Semaphore::from(info->semaphore)->payload.export_fd(fd);
}

} // namespace tepui::vk

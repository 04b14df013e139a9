// Each object keeps its own data, so that it goes with the object. No slot's number is ever used again.

#include "vulkan/device.h"

namespace tepui::vk {
namespace {

struct PrivateDataSlot : Object<PrivateDataSlot, VkPrivateDataSlot> {
    explicit PrivateDataSlot(Device& device) : number(++device.private_slots_created) {}

    uint64_t number;
};

std::vector<PrivateDatum>& data_of(uint64_t object) {
    return reinterpret_cast<ObjectHeader*>(object)->private_data;
}

PrivateDatum* find_datum(uint64_t object, VkPrivateDataSlot slot) {
    std::vector<PrivateDatum>& data = data_of(object);
    const auto found = std::ranges::find(data, PrivateDataSlot::from(slot)->number, &PrivateDatum::slot);
    return found == data.end() ? nullptr : &*found;
}

} // namespace

VkResult CreatePrivateDataSlot(VkDevice device, const VkPrivateDataSlotCreateInfo*,
                               const VkAllocationCallbacks* callbacks, VkPrivateDataSlot* slot) {
    return create<PrivateDataSlot>(device, callbacks, slot);
}

void DestroyPrivateDataSlot(VkDevice device, VkPrivateDataSlot slot, const VkAllocationCallbacks* callbacks) {
    destroy<PrivateDataSlot>(device, slot, callbacks);
}

VkResult SetPrivateData(VkDevice device, VkObjectType, uint64_t object, VkPrivateDataSlot slot,
                        uint64_t value) {
    const std::lock_guard lock(Device::from(device)->private_data_mutex);
    if (PrivateDatum* datum = find_datum(object, slot))
        datum->value = value;
    else
        data_of(object).push_back({PrivateDataSlot::from(slot)->number, value});
    return VK_SUCCESS;
}

void GetPrivateData(VkDevice device, VkObjectType, uint64_t object, VkPrivateDataSlot slot, uint64_t* value) {
    const std::lock_guard lock(Device::from(device)->private_data_mutex);
    const PrivateDatum* datum = find_datum(object, slot);
    *value = datum ? datum->value : 0;
}

} // namespace tepui::vk

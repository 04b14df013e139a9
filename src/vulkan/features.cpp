// Every feature struct is a row of booleans after the usual two members, so tables answer for them all.

#include "vulkan/physical_device.h"

namespace tepui::vk {
namespace {

using namespace ability_names;

struct FeatureStruct {
    VkStructureType type;
    uint32_t count;
};

struct Feature {
    VkStructureType type;
    uint32_t member;
    Abilities needs;
};

constexpr FeatureStruct kFeatureStructs[] = {
#define FEATURES(type, count) {type, count},
#define FEATURE(...)
#include "vk_features.inc"
#undef FEATURE
#undef FEATURES
};

constexpr Feature kFeatures[] = {
#define FEATURES(...)
#define FEATURE(type, member, ...) {type, member, Abilities::of(__VA_ARGS__)},
#include "vk_features.inc"
#undef FEATURE
#undef FEATURES
};

// A bit for each member that is true.
uint64_t offered_members(const PhysicalDevice& device, VkStructureType type) {
    uint64_t members = 0;
    for (const Feature& feature : kFeatures) {
        if (feature.type == type && device.abilities.include(feature.needs))
            members |= uint64_t{1} << feature.member;
    }
    return members;
}

// Calls `visit(member, is_offered)` for each member of each feature struct in a chain.
template <typename Visitor>
void for_each_feature(const PhysicalDevice& device, const void* chain, const Visitor& visit) {
    for (auto* link = static_cast<VkBaseOutStructure*>(const_cast<void*>(chain)); link; link = link->pNext) {
        const auto* known = std::ranges::find(kFeatureStructs, link->sType, &FeatureStruct::type);
        if (known == std::end(kFeatureStructs))
            continue;
        const uint64_t offered = offered_members(device, link->sType);
        for (uint32_t index = 0; index < known->count; ++index)
            visit(reinterpret_cast<VkBool32*>(link + 1)[index], (offered >> index & 1) != 0);
    }
}

} // namespace

bool PhysicalDevice::has_features(const VkDeviceCreateInfo& info) const {
    const VkPhysicalDeviceFeatures2 wanted = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, const_cast<void*>(info.pNext),
        info.pEnabledFeatures ? *info.pEnabledFeatures : VkPhysicalDeviceFeatures{}};
    bool has_all = true;
    for_each_feature(*this, &wanted,
                     [&](VkBool32 is_wanted, bool is_offered) { has_all &= is_offered || !is_wanted; });
    return has_all;
}

void GetPhysicalDeviceFeatures2(VkPhysicalDevice handle, VkPhysicalDeviceFeatures2* features) {
    for_each_feature(*PhysicalDevice::from(handle), features,
                     [](VkBool32& member, bool is_offered) { member = is_offered; });
}

void GetPhysicalDeviceFeatures(VkPhysicalDevice handle, VkPhysicalDeviceFeatures* features) {
    VkPhysicalDeviceFeatures2 answered = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    GetPhysicalDeviceFeatures2(handle, &answered);
    *features = answered.features;
}

} // namespace tepui::vk

// Reads the device's clock beside the host's.

#include "vulkan/device.h"

#include <ctime>

namespace tepui::vk {
namespace {

constexpr VkTimeDomainEXT kDomains[] = {VK_TIME_DOMAIN_DEVICE_EXT, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT,
                                        VK_TIME_DOMAIN_CLOCK_MONOTONIC_RAW_EXT};

uint64_t host_time(clockid_t clock) {
    constexpr uint64_t kNanosecondsPerSecond = 1'000'000'000;
    timespec now{};
    clock_gettime(clock, &now);
    return now.tv_sec * kNanosecondsPerSecond + now.tv_nsec;
}

uint64_t time_in(Device& device, VkTimeDomainEXT domain) {
    if (domain == VK_TIME_DOMAIN_DEVICE_EXT)
        return device.driver.timestamp();
    return host_time(domain == VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT ? CLOCK_MONOTONIC : CLOCK_MONOTONIC_RAW);
}

} // namespace

VkResult GetPhysicalDeviceCalibrateableTimeDomainsEXT(VkPhysicalDevice, uint32_t* count,
                                                      VkTimeDomainEXT* domains) {
    return enumerate(kDomains, count, domains);
}

VkResult GetCalibratedTimestampsEXT(VkDevice device, uint32_t count,
                                    const VkCalibratedTimestampInfoEXT* infos, uint64_t* timestamps,
                                    uint64_t* max_deviation) {
    const uint64_t start = host_time(CLOCK_MONOTONIC_RAW);
    for (uint32_t index = 0; index < count; ++index)
        timestamps[index] = time_in(*Device::from(device), infos[index].timeDomain);
    *max_deviation = host_time(CLOCK_MONOTONIC_RAW) - start + 1;
    return VK_SUCCESS;
}

} // namespace tepui::vk

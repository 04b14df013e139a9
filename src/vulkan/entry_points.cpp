// What the loader calls: the table of commands, each behind a guard that lets no exception out and
// keeps the caller's floating-point state.

#include "util/float_mode.h"
#include "vulkan/commands/command_buffer.h"
#include "vulkan/device.h"
#include "vulkan/instance.h"

#include <string_view>

namespace tepui::vk {
namespace {

constexpr uint32_t kOldestLoaderInterface = 3; // the first in which a driver makes its own surfaces
constexpr uint32_t kNewestLoaderInterface = 5;

template <auto function>
struct Guard;

template <typename Result, typename First, typename... Rest, Result (*function)(First, Rest...)>
struct Guard<function> {
    static VKAPI_ATTR Result VKAPI_CALL call(First first, Rest... rest) {
        const DefaultFloatMode float_mode;
        try {
            return function(first, rest...);
        } catch (...) {
            if constexpr (std::is_same_v<Result, VkResult>)
                return current_failure();
            else if constexpr (std::is_same_v<First, VkCommandBuffer>)
                CommandBuffer::from(first)->fail_recording(current_failure());
            else
                return Result();
        }
    }
};

// What a command's first parameter is.
enum class Level : uint8_t { Global, Instance, PhysicalDevice, Device };

struct Command {
    std::string_view name;
    PFN_vkVoidFunction (*address)(); // a cast is no constant, and the table must need no constructor
    Level level;
    Extension provider;
};

template <auto function>
PFN_vkVoidFunction guarded_address() {
    return reinterpret_cast<PFN_vkVoidFunction>(Guard<function>::call);
}

// Sorted by name. A command has a row for each extension that provides it.
constexpr Command kCommands[] = {
#define COMMAND(name, function, level, provider)                                                             \
    {#name, guarded_address<function>, Level::level, Extension::provider},
#include "vk_commands.inc"
#undef COMMAND
};

template <typename Predicate>
PFN_vkVoidFunction find_command(const char* name, const Predicate& is_available) {
    if (!name)
        return nullptr;
    const auto first = std::ranges::lower_bound(kCommands, name, {}, &Command::name);
    const auto end = std::ranges::upper_bound(kCommands, name, {}, &Command::name);
    for (const Command& command : std::span(first, end)) {
        if (is_available(command))
            return command.address();
    }
    return nullptr;
}

bool is_offered_to(VkInstance instance, const Command& command) {
    return is_device_extension(command.provider) ||
           Instance::from(instance)->extensions.has(command.provider);
}

} // namespace

PFN_vkVoidFunction GetInstanceProcAddr(VkInstance instance, const char* name) {
    return find_command(name, [&](const Command& command) {
        if (!instance)
            return command.level == Level::Global || command.name == "vkGetInstanceProcAddr";
        return command.level != Level::Global && is_offered_to(instance, command);
    });
}

PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char* name) {
    return find_command(name, [&](const Command& command) {
        return command.level == Level::Device && Device::from(device)->extensions.has(command.provider);
    });
}

extern "C" {

VKAPI_ATTR VkResult VKAPI_CALL vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t* version) {
    if (*version < kOldestLoaderInterface)
        return VK_ERROR_INCOMPATIBLE_DRIVER;
    *version = std::min(*version, kNewestLoaderInterface);
    return VK_SUCCESS;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL vk_icdGetInstanceProcAddr(VkInstance instance, const char* name) {
    return GetInstanceProcAddr(instance, name);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL vk_icdGetPhysicalDeviceProcAddr(VkInstance instance,
                                                                         const char* name) {
    return find_command(name, [&](const Command& command) {
        return command.level == Level::PhysicalDevice && is_offered_to(instance, command);
    });
}

} // extern "C"

} // namespace tepui::vk

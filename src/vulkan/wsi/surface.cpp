#include "vulkan/wsi/surface.h"

#include "vulkan/format.h"

namespace tepui::vk {
namespace {

constexpr VkSurfaceFormatKHR kFormats[] = {
    {VK_FORMAT_B8G8R8A8_SRGB, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
    {VK_FORMAT_B8G8R8A8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
};

constexpr VkPresentModeKHR kPresentModes[] = {VK_PRESENT_MODE_IMMEDIATE_KHR, VK_PRESENT_MODE_MAILBOX_KHR,
                                              VK_PRESENT_MODE_FIFO_KHR, VK_PRESENT_MODE_FIFO_RELAXED_KHR};

// One to show, and one to draw meanwhile.
constexpr uint32_t kMinImageCount = 2;

VkImageUsageFlags supported_usage(const PhysicalDevice& device) {
    const bool has_storage =
        format_features(*device.driver, VK_FORMAT_B8G8R8A8_UNORM).has(hal::FormatFeature::Storage);
    return VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
           VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT |
           (has_storage ? VK_IMAGE_USAGE_STORAGE_BIT : 0);
}

VkCompositeAlphaFlagsKHR composite_alpha(Flags<winsys::Alpha> modes) {
    return VK_COMPOSITE_ALPHA_INHERIT_BIT_KHR |
           (modes.has(winsys::Alpha::Ignored) ? VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR : 0) |
           (modes.has(winsys::Alpha::Blended) ? VK_COMPOSITE_ALPHA_PRE_MULTIPLIED_BIT_KHR : 0);
}

} // namespace

hal::Extent3D Surface::extent() const {
    const std::optional<hal::Extent3D> current = window ? window->extent() : std::nullopt;
    if (!current)
        throw Failure{VK_ERROR_SURFACE_LOST_KHR};
    return *current;
}

std::unique_ptr<winsys::Surface> open_window(const winsys::NativeDisplay& display, uintptr_t window) {
    const Ref<winsys::WindowSystem> system = winsys::open_window_system(display);
    return system ? system->open_window(window) : nullptr;
}

VkResult create_surface(VkInstance instance, const VkAllocationCallbacks* callbacks,
                        std::unique_ptr<winsys::Surface> window, VkSurfaceKHR* surface) {
    const Allocator allocator = Instance::from(instance)->allocator.unless(callbacks);
    *surface = allocator.make<Surface>(VK_SYSTEM_ALLOCATION_SCOPE_OBJECT, std::move(window))->handle();
    return VK_SUCCESS;
}

VkResult CreateHeadlessSurfaceEXT(VkInstance instance, const VkHeadlessSurfaceCreateInfoEXT*,
                                  const VkAllocationCallbacks* callbacks, VkSurfaceKHR* surface) {
    return create_surface(instance, callbacks, winsys::create_headless_surface(), surface);
}

void DestroySurfaceKHR(VkInstance instance, VkSurfaceKHR surface, const VkAllocationCallbacks* callbacks) {
    Instance::from(instance)->allocator.unless(callbacks).destroy(Surface::from(surface));
}

VkResult GetPhysicalDeviceSurfaceSupportKHR(VkPhysicalDevice, uint32_t, VkSurfaceKHR surface,
                                            VkBool32* supported) {
    *supported = Surface::from(surface)->window != nullptr;
    return VK_SUCCESS;
}

VkResult GetPhysicalDeviceSurfaceCapabilitiesKHR(VkPhysicalDevice device, VkSurfaceKHR handle,
                                                 VkSurfaceCapabilitiesKHR* capabilities) {
    const Surface& surface = *Surface::from(handle);
    const hal::Extent3D size = surface.extent();
    const VkExtent2D extent = {size.width, size.height};
    const uint32_t limit = PhysicalDevice::from(device)->capabilities().max_image_size;
    const bool is_free = size == winsys::kAnyExtent;
    *capabilities = {.minImageCount = kMinImageCount,
                     .currentExtent = extent,
                     .minImageExtent = is_free ? VkExtent2D{1, 1} : extent,
                     .maxImageExtent = is_free ? VkExtent2D{limit, limit} : extent,
                     .maxImageArrayLayers = 1,
                     .supportedTransforms = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
                     .currentTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
                     .supportedCompositeAlpha = composite_alpha(surface.window->alpha_modes()),
                     .supportedUsageFlags = supported_usage(*PhysicalDevice::from(device))};
    return VK_SUCCESS;
}

VkResult GetPhysicalDeviceSurfaceCapabilities2KHR(VkPhysicalDevice device,
                                                  const VkPhysicalDeviceSurfaceInfo2KHR* info,
                                                  VkSurfaceCapabilities2KHR* capabilities) {
    answer<VkSurfaceProtectedCapabilitiesKHR>(capabilities->pNext, {.supportsProtected = false});
    return GetPhysicalDeviceSurfaceCapabilitiesKHR(device, info->surface, &capabilities->surfaceCapabilities);
}

VkResult GetPhysicalDeviceSurfaceFormatsKHR(VkPhysicalDevice, VkSurfaceKHR, uint32_t* count,
                                            VkSurfaceFormatKHR* formats) {
    return enumerate(kFormats, count, formats);
}

VkResult GetPhysicalDeviceSurfaceFormats2KHR(VkPhysicalDevice, const VkPhysicalDeviceSurfaceInfo2KHR*,
                                             uint32_t* count, VkSurfaceFormat2KHR* formats) {
    return enumerate(kFormats, count, formats,
                     [](auto& to, const auto& format) { to.surfaceFormat = format; });
}

VkResult GetPhysicalDeviceSurfacePresentModesKHR(VkPhysicalDevice, VkSurfaceKHR, uint32_t* count,
                                                 VkPresentModeKHR* modes) {
    return enumerate(kPresentModes, count, modes);
}

VkResult GetPhysicalDevicePresentRectanglesKHR(VkPhysicalDevice, VkSurfaceKHR surface, uint32_t* count,
                                               VkRect2D* rectangles) {
    const hal::Extent3D size = Surface::from(surface)->extent();
    const VkRect2D whole[] = {{{}, {size.width, size.height}}};
    return enumerate(whole, count, rectangles);
}

} // namespace tepui::vk

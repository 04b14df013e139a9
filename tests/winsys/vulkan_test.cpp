#ifdef TEPUI_X11
#include "winsys/x_server.h"
#define VK_USE_PLATFORM_XLIB_KHR
#endif

#include <gtest/gtest.h>
#include <vulkan/vulkan.h>

#define CHECK(call) EXPECT_EQ(call, VK_SUCCESS)

namespace {

class Swapchain : public testing::Test {
protected:
    void open(const char* platform) {
        const char* extensions[] = {"VK_KHR_surface", platform, "VK_KHR_swapchain"};
        const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                           .enabledExtensionCount = 2,
                                           .ppEnabledExtensionNames = extensions};
        CHECK(vkCreateInstance(&info, nullptr, &instance_));
        uint32_t count = 1;
        VkPhysicalDevice physical{};
        vkEnumeratePhysicalDevices(instance_, &count, &physical);
        const float priority = 1;
        const VkDeviceQueueCreateInfo queues = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                                .queueCount = 1,
                                                .pQueuePriorities = &priority};
        const VkDeviceCreateInfo device = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                           .queueCreateInfoCount = 1,
                                           .pQueueCreateInfos = &queues,
                                           .enabledExtensionCount = 1,
                                           .ppEnabledExtensionNames = &extensions[2]};
        CHECK(vkCreateDevice(physical, &device, nullptr, &device_));
        vkGetDeviceQueue(device_, 0, 0, &queue_);
    }

    void TearDown() override {
        vkDestroySwapchainKHR(device_, swapchain_, nullptr);
        vkDestroySurfaceKHR(instance_, surface_, nullptr);
        vkDestroyDevice(device_, nullptr);
        vkDestroyInstance(instance_, nullptr);
    }

    void recreate(uint32_t size, VkPresentModeKHR mode) {
        const VkSwapchainCreateInfoKHR info = {.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                               .surface = surface_,
                                               .minImageCount = 2,
                                               .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
                                               .imageExtent = {size, size},
                                               .imageArrayLayers = 1,
                                               .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                                               .presentMode = mode,
                                               .oldSwapchain = swapchain_};
        CHECK(vkCreateSwapchainKHR(device_, &info, nullptr, &swapchain_));
        vkDestroySwapchainKHR(device_, info.oldSwapchain, nullptr);
    }

    // The first result of ten frames that is no success.
    VkResult present_frames() const {
        VkResult result = VK_SUCCESS;
        for (uint32_t frame = 0, image = 0; frame < 10 && result == VK_SUCCESS; ++frame) {
            const VkPresentInfoKHR info = {.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                           .swapchainCount = 1,
                                           .pSwapchains = &swapchain_,
                                           .pImageIndices = &image};
            result = vkAcquireNextImageKHR(device_, swapchain_, UINT64_MAX, nullptr, nullptr, &image);
            result = result == VK_SUCCESS ? vkQueuePresentKHR(queue_, &info) : result;
        }
        return result;
    }

    VkInstance instance_{};
    VkDevice device_{};
    VkQueue queue_{};
    VkSurfaceKHR surface_{};
    VkSwapchainKHR swapchain_{};
};

TEST_F(Swapchain, AHeadlessSurfaceTakesEveryModeAndSize) {
    open("VK_EXT_headless_surface");
    const VkHeadlessSurfaceCreateInfoEXT info = {VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT};
    CHECK(vkCreateHeadlessSurfaceEXT(instance_, &info, nullptr, &surface_));
    for (uint32_t mode = 0; mode <= VK_PRESENT_MODE_FIFO_RELAXED_KHR; ++mode) {
        recreate(1 + 9 * mode, static_cast<VkPresentModeKHR>(mode));
        CHECK(present_frames());
    }
}

#ifdef TEPUI_X11
TEST_F(Swapchain, AWindowGoesOutOfDateAndThenIsLost) {
    open("VK_KHR_xlib_surface");
    const XServer& server = XServer::shared();
    const VkXlibSurfaceCreateInfoKHR info = {.sType = VK_STRUCTURE_TYPE_XLIB_SURFACE_CREATE_INFO_KHR,
                                             .dpy = server.display,
                                             .window = server.create_window(20, 20)};
    CHECK(vkCreateXlibSurfaceKHR(instance_, &info, nullptr, &surface_));
    recreate(20, VK_PRESENT_MODE_FIFO_KHR);
    CHECK(present_frames());
    XResizeWindow(server.display, info.window, 30, 30);
    XSync(server.display, False);
    EXPECT_EQ(present_frames(), VK_ERROR_OUT_OF_DATE_KHR);
    recreate(30, VK_PRESENT_MODE_FIFO_KHR);
    CHECK(present_frames());
    XDestroyWindow(server.display, info.window);
    XSync(server.display, False);
    EXPECT_EQ(present_frames(), VK_ERROR_SURFACE_LOST_KHR);
    EXPECT_TRUE(server.take_errors().empty());
}
#endif

} // namespace

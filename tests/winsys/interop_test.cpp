#include "gl/fixture.h"

#include <vulkan/vulkan.h>

#define GL_EXTENSION(name) reinterpret_cast<decltype(&name)>(eglGetProcAddress(#name))
#define VK_EXTENSION(name) reinterpret_cast<PFN_##name>(vkGetDeviceProcAddr(device_, #name))

namespace {

class Interop : public GlTest {
protected:
    static constexpr uint64_t kBytes = 4096;

    void SetUp() override {
        GlTest::SetUp();
        const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                               .apiVersion = VK_API_VERSION_1_1};
        const VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                               .pApplicationInfo = &application};
        ASSERT_EQ(vkCreateInstance(&instance, nullptr, &instance_), VK_SUCCESS);
        uint32_t count = 1;
        vkEnumeratePhysicalDevices(instance_, &count, &physical_);
        const char* extensions[] = {"VK_KHR_external_memory_fd", "VK_KHR_external_semaphore_fd"};
        const float priority = 1;
        const VkDeviceQueueCreateInfo queues = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                                .queueCount = 1,
                                                .pQueuePriorities = &priority};
        const VkDeviceCreateInfo device = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                           .queueCreateInfoCount = 1,
                                           .pQueueCreateInfos = &queues,
                                           .enabledExtensionCount = 2,
                                           .ppEnabledExtensionNames = extensions};
        ASSERT_EQ(vkCreateDevice(physical_, &device, nullptr, &device_), VK_SUCCESS);
    }

    void TearDown() override {
        vkDestroySemaphore(device_, semaphore_, nullptr);
        vkFreeMemory(device_, memory_, nullptr);
        vkDestroyDevice(device_, nullptr);
        vkDestroyInstance(instance_, nullptr);
        GlTest::TearDown();
    }

    GLuint share_memory() {
        const VkExportMemoryAllocateInfo exported = {VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, nullptr,
                                                     VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
        const VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &exported, kBytes};
        vkAllocateMemory(device_, &allocation, nullptr, &memory_);
        vkMapMemory(device_, memory_, 0, kBytes, 0, reinterpret_cast<void**>(&words_));
        const VkMemoryGetFdInfoKHR wanted = {VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, nullptr, memory_,
                                             VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
        int fd = -1;
        VK_EXTENSION(vkGetMemoryFdKHR)(device_, &wanted, &fd);
        GLuint name = 0;
        GL_EXTENSION(glCreateMemoryObjectsEXT)(1, &name);
        GL_EXTENSION(glImportMemoryFdEXT)(name, kBytes, GL_HANDLE_TYPE_OPAQUE_FD_EXT, fd);
        return name;
    }

    GLuint share_semaphore() {
        constexpr auto kType = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;
        const VkExportSemaphoreCreateInfo exported = {VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO, nullptr,
                                                      kType};
        const VkSemaphoreCreateInfo creation = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &exported};
        vkCreateSemaphore(device_, &creation, nullptr, &semaphore_);
        const VkSemaphoreGetFdInfoKHR wanted = {VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, nullptr,
                                                semaphore_, kType};
        int fd = -1;
        VK_EXTENSION(vkGetSemaphoreFdKHR)(device_, &wanted, &fd);
        GLuint name = 0;
        GL_EXTENSION(glGenSemaphoresEXT)(1, &name);
        GL_EXTENSION(glImportSemaphoreFdEXT)(name, GL_HANDLE_TYPE_OPAQUE_FD_EXT, fd);
        return name;
    }

    VkInstance instance_{};
    VkPhysicalDevice physical_{};
    VkDevice device_{};
    VkDeviceMemory memory_{};
    VkSemaphore semaphore_{};
    uint32_t* words_ = nullptr;
};

TEST_F(Interop, BothApisNameOneDevice) {
    VkPhysicalDeviceIDProperties ids = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceProperties2 properties = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &ids};
    vkGetPhysicalDeviceProperties2(physical_, &properties);
    std::array<GLubyte, GL_UUID_SIZE_EXT> uuid{};
    GL_EXTENSION(glGetUnsignedBytei_vEXT)(GL_DEVICE_UUID_EXT, 0, uuid.data());
    EXPECT_EQ(uuid, std::to_array(ids.deviceUUID));
    GL_EXTENSION(glGetUnsignedBytevEXT)(GL_DRIVER_UUID_EXT, uuid.data());
    EXPECT_EQ(uuid, std::to_array(ids.driverUUID));
}

TEST_F(Interop, VulkanSeesWhatGlWroteBeforeItsSignal) {
    const GLuint memory = share_memory();
    const GLuint semaphore = share_semaphore();
    glBindTexture(GL_TEXTURE_2D, 1);
    GL_EXTENSION(glTexStorageMem2DEXT)(GL_TEXTURE_2D, 1, GL_RGBA8, 64, 64, memory, 0);
    EXPECT_EQ(glGetError(), GLenum{GL_INVALID_VALUE});
    GL_EXTENSION(glTexStorageMem2DEXT)(GL_TEXTURE_2D, 1, GL_RGBA8, 4, 4, memory, 256);
    glClearTexImage(1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &kGreen);
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    GL_EXTENSION(glBufferStorageMemEXT)(GL_ARRAY_BUFFER, 8, memory, 16);
    glClearBufferSubData(GL_ARRAY_BUFFER, GL_RGBA8, 4, sizeof(kBlue), GL_RGBA, GL_UNSIGNED_BYTE, &kBlue);
    GL_EXTENSION(glSignalSemaphoreEXT)(semaphore, 0, nullptr, 0, nullptr, nullptr);

    VkQueue queue{};
    vkGetDeviceQueue(device_, 0, 0, &queue);
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkSubmitInfo submit = {
        VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, 1, &semaphore_, &stage, 0, nullptr, 1, &semaphore_};
    vkQueueSubmit(queue, 1, &submit, nullptr);
    GL_EXTENSION(glWaitSemaphoreEXT)(semaphore, 0, nullptr, 0, nullptr, nullptr);
    vkQueueWaitIdle(queue);
    EXPECT_EQ(words_[256 / 4], kGreen);
    EXPECT_EQ(words_[20 / 4], kBlue);
}

} // namespace

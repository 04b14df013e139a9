#pragma once

// Calibration builds this for other CPUs, without the C++ library.
#include <stddef.h>
#include <vulkan/vulkan.h>

namespace tepui::test {

constexpr VkFormat kColorFormat = VK_FORMAT_R8G8B8A8_UNORM, kDepthFormat = VK_FORMAT_D16_UNORM;

// Ends the program at an error.
void check(VkResult result);

struct Buffer {
    VkBuffer handle;
    uint8_t* bytes;
};

// In the general layout.
struct Image {
    VkImage handle;
    VkImageView view;
};

// The first device, by Vulkan 1.0 alone, with one command buffer that is being recorded. It owns what
// it makes.
class Device {
public:
    Device();
    ~Device();
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;

    template <typename Handle>
    using Destroy = void (*)(VkDevice, Handle, const VkAllocationCallbacks*);

    template <typename Handle>
    Handle own(Handle made, Destroy<Handle> destroy) const {
        keep(reinterpret_cast<void*>(made), reinterpret_cast<Destroy<void*>>(destroy));
        return made;
    }
    template <typename Info, typename Handle>
    Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                Destroy<Handle> destroy, const Info& info) const {
        Handle made{};
        check(create(handle, &info, nullptr, &made));
        return own(made, destroy);
    }
    // The contents may be null.
    Buffer make_buffer(size_t size, const void* contents) const;
    Image make_image(VkFormat format, VkExtent2D size, VkImageUsageFlags usage, uint32_t levels = 1,
                     VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT) const;
    VkImageView make_view(VkImage image, VkFormat format, uint32_t levels) const;
    VkPipelineShaderStageCreateInfo make_stage(VkShaderStageFlagBits stage, const uint32_t* code,
                                               size_t bytes) const;

    void barrier() const;
    void submit_and_wait() const;

    VkDevice handle{};
    VkCommandBuffer commands{};

private:
    struct Owned {
        void* object;
        Destroy<void*> destroy;
    };
    static constexpr size_t kMostOwned = 64;

    void keep(void* object, Destroy<void*> destroy) const;
    VkDeviceMemory allocate(const VkMemoryRequirements& requirements, VkMemoryPropertyFlags wanted) const;

    VkInstance instance_{};
    VkPhysicalDeviceMemoryProperties memory_{};
    mutable Owned owned_[kMostOwned]{};
    mutable size_t owned_count_ = 0;
};

} // namespace tepui::test

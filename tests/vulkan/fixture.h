#pragma once

#include <algorithm>
#include <functional>
#include <gtest/gtest.h>
#include <span>
#include <vector>
#include <vulkan/vulkan.h>

#define CHECK(call) EXPECT_EQ(call, VK_SUCCESS)
#define EXTENSION(name) reinterpret_cast<PFN_##name>(vkGetInstanceProcAddr(instance, #name))

namespace tepui::test {

using Words = std::vector<uint32_t>;

constexpr VkFormat kFormat = VK_FORMAT_R8G8B8A8_UNORM;
constexpr uint32_t kSize = 8; // of every image

struct Buffer {
    VkBuffer handle;
    std::span<uint32_t> words;

    Words read() const { return {words.begin(), words.end()}; }
};

// In the general layout.
struct Image {
    VkImage handle;
    VkImageView view;
};

struct ImageOptions {
    uint32_t levels = 1;
    uint32_t layers = 1;
    VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;
    VkImageCreateFlags flags = 0;
};

struct Resource {
    VkDescriptorType type;
    VkDescriptorBufferInfo buffer{};
    VkDescriptorImageInfo image{};
    VkBufferView texels = VK_NULL_HANDLE;
    bool has_immutable_sampler = false;
};

// One set that holds some resources, and a layout with it and 16 bytes of push constants.
struct Bindings {
    VkPipelineLayout layout;
    VkDescriptorSet set;
};

struct GraphicsOptions {
    const char* vertex = "cover.vert";
    const char* fragment = "constant.frag";
    VkPipelineLayout layout;
    VkRenderPass pass;
    uint32_t subpass = 0;
    VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;
    const void* next = nullptr;
    VkPipelineCreateFlags flags = 0;
    // With tessellation, patches of three vertices are drawn.
    const char* control = nullptr;
    const char* evaluation = nullptr;
    const char* geometry = nullptr;
    std::vector<VkDynamicState> dynamic;
};

Words module_words(std::string_view name);

// A device, through the system's loader and under the validation layer. Any message from it fails the test.
// What the helpers make is destroyed with the fixture.
class Vulkan : public testing::Test {
protected:
    void SetUp() override { open(true); }
    void TearDown() override;
    void open(bool validated);

    template <typename Info, typename Handle>
    Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
                const std::type_identity_t<Info>& info) {
        Handle handle{};
        CHECK(create(device, &info, nullptr, &handle));
        cleanups_.push_back([=, owner = device] { destroy(owner, handle, nullptr); });
        return handle;
    }

    void defer(std::function<void()> cleanup) { cleanups_.push_back(std::move(cleanup)); }
    // With every feature and extension that the tests use.
    VkDevice make_device();
    VkDeviceMemory allocate(const VkMemoryRequirements& requirements);
    Buffer make_buffer(const Words& contents);
    Image make_image(const ImageOptions& options = {});
    VkImageView make_view(VkImage image, VkImageViewType type, const VkImageSubresourceRange& range);
    VkSampler make_sampler();
    Bindings make_bindings(const std::vector<Resource>& resources);
    VkPipelineLayout make_layout(VkDescriptorSetLayout set_layout);
    VkPipelineShaderStageCreateInfo make_stage(VkShaderStageFlagBits stage, const Words& code);
    VkPipeline make_compute(const char* name, VkPipelineLayout layout,
                            const VkSpecializationInfo* constants = nullptr);
    VkPipeline make_pipeline(const VkComputePipelineCreateInfo& info, VkPipelineCache cache = nullptr,
                             VkResult expected = VK_SUCCESS);
    VkPipeline make_graphics(const GraphicsOptions& options);
    VkPipeline make_pipeline(const VkGraphicsPipelineCreateInfo& info);
    VkCommandBuffer begin_commands(VkCommandBufferLevel level = VK_COMMAND_BUFFER_LEVEL_PRIMARY);

    // Records commands, submits them and waits.
    void run(const std::function<void(VkCommandBuffer)>& record);
    static void barrier(VkCommandBuffer commands);
    static void transition(VkCommandBuffer commands, VkImage image, VkImageLayout from, VkImageLayout to,
                           const VkImageSubresourceRange& range);
    Words read_image(const Image& image, uint32_t layer = 0);

    VkInstance instance{};
    VkPhysicalDevice physical{};
    VkDevice device{};
    VkQueue queue{};

private:
    void open_instance(bool validated);

    VkCommandPool pool_{};
    std::vector<std::function<void()>> cleanups_;
};

} // namespace tepui::test

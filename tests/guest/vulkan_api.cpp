#include "guest/api.h"

#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <functional>
#include <map>
#include <sys/mman.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

// The prototypes only give the types: nothing is linked, so that the loader can be closed.
#define CALL(name) reinterpret_cast<PFN_##name>(dlsym(loader_, #name))
#define MAKE(Type, ...) make<Vk##Type##CreateInfo>(CALL(vkCreate##Type), CALL(vkDestroy##Type), __VA_ARGS__)

namespace tepui::test {
namespace {

constexpr char kPrelude[] = "#version 450\n#define gl_VertexID gl_VertexIndex\n"
                            "layout(push_constant) uniform Constants { vec4 parameters; };\n"
                            "layout(binding = 0) uniform sampler2D image;\n";
constexpr VkFormat kTargetFormat = VK_FORMAT_R32G32B32A32_SFLOAT;
constexpr VkImageSubresourceRange kWholeImage = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

// Remembered, so that a process compiles for the children that it then forks.
const std::vector<uint32_t>& spirv_of(const char* stage, const std::string& body) {
    static auto& modules = *new std::map<std::string, std::vector<uint32_t>>;
    std::vector<uint32_t>& words = modules[body];
    if (!words.empty())
        return words;
    const int file = memfd_create("module", 0);
    const std::string command =
        std::string(GLSLANG " -V --quiet --stdin -S ") + stage + " -o /proc/self/fd/" + std::to_string(file);
    FILE* compiler = popen(command.c_str(), "w");
    std::fputs((kPrelude + body).c_str(), compiler);
    REQUIRE(pclose(compiler) == 0);
    words.resize(lseek(file, 0, SEEK_END) / sizeof(uint32_t));
    REQUIRE(pread(file, words.data(), words.size() * sizeof(uint32_t), 0) > 0);
    close(file);
    return words;
}

class Instance {
public:
    explicit Instance(void* loader) : loader_(loader) {
        const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                               .apiVersion = VK_API_VERSION_1_3};
        const VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application};
        REQUIRE(CALL(vkCreateInstance)(&info, nullptr, &instance_) == VK_SUCCESS);
        REQUIRE(CALL(vkEnumeratePhysicalDevices)(instance_, &count, &physical) == VK_SUCCESS);
        VkPhysicalDeviceProperties properties;
        CALL(vkGetPhysicalDeviceProperties)(physical, &properties);
        REQUIRE(std::string(properties.deviceName).starts_with("Tepui"));
    }
    ~Instance() { CALL(vkDestroyInstance)(instance_, nullptr); }

    uint32_t count = 1;
    VkPhysicalDevice physical{};

private:
    void* loader_;
    VkInstance instance_{};
};

class VulkanContext final : public Context {
public:
    VulkanContext(void* loader, uint32_t size) : loader_(loader), instance_(loader), area_{{}, {size, size}} {
        open_device();
        target_ = make_image(kTargetFormat, size, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
        texture_ = make_image(VK_FORMAT_R8G8B8A8_UNORM, kTextureSize, VK_IMAGE_USAGE_SAMPLED_BIT);
        const std::vector<uint32_t> texels = texture_contents();
        for (size_t row = 0; row < kTextureSize; ++row)
            std::memcpy(texture_.row(row), &texels[row * kTextureSize], kTextureSize * sizeof(uint32_t));
        make_bindings();
        pool_ = MAKE(CommandPool, {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO});
        const VkCommandBufferAllocateInfo one = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                                 pool_, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
        REQUIRE(CALL(vkAllocateCommandBuffers)(device_, &one, &commands_) == VK_SUCCESS);
    }

    ~VulkanContext() override {
        CALL(vkDeviceWaitIdle)(device_);
        for (; !cleanups_.empty(); cleanups_.pop_back())
            cleanups_.back()();
        CALL(vkDestroyDevice)(device_, nullptr);
    }

    bool use(const Shaders& shaders, std::string&) override {
        const VkPipelineShaderStageCreateInfo stages[] = {
            make_stage(VK_SHADER_STAGE_VERTEX_BIT, spirv_of("vert", shaders.vertex)),
            make_stage(VK_SHADER_STAGE_FRAGMENT_BIT, spirv_of("frag", shaders.fragment))};
        const VkPipelineRenderingCreateInfo rendering = {VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                                         nullptr, 0, 1, &kTargetFormat};
        const VkPipelineVertexInputStateCreateInfo input = {
            VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
        const VkPipelineInputAssemblyStateCreateInfo assembly = {
            VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, nullptr, 0,
            VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
        const auto size = static_cast<float>(area_.extent.width);
        const VkViewport viewport = {0, 0, size, size, 0, 1};
        const VkPipelineViewportStateCreateInfo viewports = {
            VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &area_};
        const VkPipelineRasterizationStateCreateInfo raster = {
            .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
        const VkPipelineMultisampleStateCreateInfo multisample = {
            VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, nullptr, 0, VK_SAMPLE_COUNT_1_BIT};
        constexpr VkBlendFactor kOne = VK_BLEND_FACTOR_ONE;
        const VkPipelineColorBlendAttachmentState adding = {
            true, kOne, kOne, VK_BLEND_OP_ADD, kOne, kOne, VK_BLEND_OP_ADD, 0xf};
        const VkPipelineColorBlendStateCreateInfo blend = {
            .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
            .attachmentCount = 1,
            .pAttachments = &adding};
        const VkGraphicsPipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                                   .pNext = &rendering,
                                                   .stageCount = std::size(stages),
                                                   .pStages = stages,
                                                   .pVertexInputState = &input,
                                                   .pInputAssemblyState = &assembly,
                                                   .pViewportState = &viewports,
                                                   .pRasterizationState = &raster,
                                                   .pMultisampleState = &multisample,
                                                   .pColorBlendState = &blend,
                                                   .layout = layout_};
        VkPipeline pipeline{};
        if (CALL(vkCreateGraphicsPipelines)(device_, {}, 1, &info, nullptr, &pipeline) != VK_SUCCESS)
            return false;
        cleanups_.emplace_back([=, this] { CALL(vkDestroyPipeline)(device_, pipeline, nullptr); });
        pipeline_ = pipeline;
        return true;
    }

    void draw(const Drawing& drawing) override {
        begin();
        const VkRenderingAttachmentInfo attachment = {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                                      .imageView = target_.view,
                                                      .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                                      .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
        const VkRenderingInfo rendering = {
            VK_STRUCTURE_TYPE_RENDERING_INFO, nullptr, 0, area_, 1, 0, 1, &attachment};
        CALL(vkCmdBeginRendering)(commands_, &rendering);
        CALL(vkCmdBindPipeline)(commands_, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline_);
        CALL(vkCmdBindDescriptorSets)
        (commands_, VK_PIPELINE_BIND_POINT_GRAPHICS, layout_, 0, 1, &set_, 0, nullptr);
        const auto push_constants = CALL(vkCmdPushConstants);
        const auto draw_vertices = CALL(vkCmdDraw);
        for (uint32_t number = 0; number < drawing.draws; ++number) {
            Vec4 parameters = drawing.parameters;
            parameters.back() += static_cast<float>(number);
            push_constants(commands_, layout_, VK_SHADER_STAGE_ALL, 0, sizeof(parameters), &parameters);
            draw_vertices(commands_, drawing.vertices, 1, 0, 0);
        }
        CALL(vkCmdEndRendering)(commands_);
        submit();
    }

    std::vector<Vec4> read() override {
        REQUIRE(CALL(vkQueueWaitIdle)(queue_) == VK_SUCCESS);
        const size_t size = area_.extent.width;
        std::vector<Vec4> pixels(size * size);
        for (size_t row = 0; row < size; ++row)
            std::memcpy(&pixels[row * size], target_.row(row), size * sizeof(Vec4));
        return pixels;
    }

    bool runs_out_at(uint64_t bytes) override {
        const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, bytes};
        VkDeviceMemory memory{};
        const VkResult result = CALL(vkAllocateMemory)(device_, &info, nullptr, &memory);
        if (result == VK_SUCCESS)
            CALL(vkFreeMemory)(device_, memory, nullptr);
        return result == VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }

    void set_state_from(float number) override {
        MAKE(Sampler, {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, .minLod = number, .maxLod = number});
        begin();
        const VkClearColorValue color = {{number, number, number, number}};
        CALL(vkCmdClearColorImage)
        (commands_, texture_.handle, VK_IMAGE_LAYOUT_GENERAL, &color, 1, &kWholeImage);
        CALL(vkCmdSetBlendConstants)(commands_, color.float32);
        CALL(vkCmdSetDepthBias)(commands_, number, 0, number);
        submit();
    }

private:
    // Linear, and mapped.
    struct Image {
        VkImage handle{};
        VkImageView view{};
        void* texels = nullptr;
        VkSubresourceLayout layout{};

        void* row(size_t y) const { return static_cast<char*>(texels) + layout.offset + y * layout.rowPitch; }
    };

    template <typename Info, typename Handle>
    Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info) {
        Handle handle{};
        REQUIRE(create(device_, &info, nullptr, &handle) == VK_SUCCESS);
        cleanups_.push_back([=, this] { destroy(device_, handle, nullptr); });
        return handle;
    }

    void open_device() {
        const float priority = 1;
        const VkDeviceQueueCreateInfo queue = {
            VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
        const VkPhysicalDeviceDynamicRenderingFeatures features = {
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DYNAMIC_RENDERING_FEATURES, nullptr, true};
        const VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features, 0, 1, &queue};
        REQUIRE(CALL(vkCreateDevice)(instance_.physical, &info, nullptr, &device_) == VK_SUCCESS);
        CALL(vkGetDeviceQueue)(device_, 0, 0, &queue_);
    }

    Image make_image(VkFormat format, uint32_t size, VkImageUsageFlags usage) {
        Image image;
        image.handle = MAKE(Image, {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                    .imageType = VK_IMAGE_TYPE_2D,
                                    .format = format,
                                    .extent = {size, size, 1},
                                    .mipLevels = 1,
                                    .arrayLayers = 1,
                                    .samples = VK_SAMPLE_COUNT_1_BIT,
                                    .tiling = VK_IMAGE_TILING_LINEAR,
                                    .usage = usage | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                                    .initialLayout = VK_IMAGE_LAYOUT_PREINITIALIZED});
        VkMemoryRequirements requirements;
        CALL(vkGetImageMemoryRequirements)(device_, image.handle, &requirements);
        const VkDeviceMemory memory =
            make<VkMemoryAllocateInfo>(CALL(vkAllocateMemory), CALL(vkFreeMemory),
                                       {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, requirements.size});
        CALL(vkBindImageMemory)(device_, image.handle, memory, 0);
        REQUIRE(CALL(vkMapMemory)(device_, memory, 0, VK_WHOLE_SIZE, 0, &image.texels) == VK_SUCCESS);
        const VkImageSubresource whole = {VK_IMAGE_ASPECT_COLOR_BIT};
        CALL(vkGetImageSubresourceLayout)(device_, image.handle, &whole, &image.layout);
        image.view = MAKE(ImageView, {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                      nullptr,
                                      0,
                                      image.handle,
                                      VK_IMAGE_VIEW_TYPE_2D,
                                      format,
                                      {},
                                      kWholeImage});
        new_images_.push_back({VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, nullptr, 0, 0,
                               VK_IMAGE_LAYOUT_PREINITIALIZED, VK_IMAGE_LAYOUT_GENERAL, 0, 0, image.handle,
                               kWholeImage});
        return image;
    }

    void make_bindings() {
        constexpr VkDescriptorType kType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
        const VkDescriptorSetLayoutBinding binding = {0, kType, 1, VK_SHADER_STAGE_ALL};
        const VkDescriptorSetLayout set_layout =
            MAKE(DescriptorSetLayout,
                 {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 1, &binding});
        const VkPushConstantRange constants = {VK_SHADER_STAGE_ALL, 0, sizeof(Vec4)};
        layout_ = MAKE(PipelineLayout, {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1,
                                        &set_layout, 1, &constants});
        const VkDescriptorPoolSize one = {kType, 1};
        const VkDescriptorPool pool =
            MAKE(DescriptorPool, {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &one});
        const VkDescriptorSetAllocateInfo one_set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                                     pool, 1, &set_layout};
        REQUIRE(CALL(vkAllocateDescriptorSets)(device_, &one_set, &set_) == VK_SUCCESS);
        const VkSampler sampler = MAKE(
            Sampler, {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, nullptr, 0, VK_FILTER_LINEAR, VK_FILTER_LINEAR});
        const VkDescriptorImageInfo image = {sampler, texture_.view, VK_IMAGE_LAYOUT_GENERAL};
        const VkWriteDescriptorSet write = {
            VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set_, 0, 0, 1, kType, &image};
        CALL(vkUpdateDescriptorSets)(device_, 1, &write, 0, nullptr);
    }

    VkPipelineShaderStageCreateInfo make_stage(VkShaderStageFlagBits stage,
                                               const std::vector<uint32_t>& words) {
        const VkShaderModule module =
            MAKE(ShaderModule, {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                words.size() * sizeof(uint32_t), words.data()});
        return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, stage, module, "main"};
    }

    void barrier() {
        const VkMemoryBarrier everything = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                            VK_ACCESS_MEMORY_WRITE_BIT,
                                            VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
        CALL(vkCmdPipelineBarrier)
        (commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &everything, 0, nullptr,
         new_images_.size(), new_images_.data());
        new_images_.clear();
    }

    void begin() {
        REQUIRE(CALL(vkQueueWaitIdle)(queue_) == VK_SUCCESS);
        CALL(vkResetCommandPool)(device_, pool_, 0);
        const VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
        REQUIRE(CALL(vkBeginCommandBuffer)(commands_, &info) == VK_SUCCESS);
        barrier();
    }

    void submit() {
        barrier();
        REQUIRE(CALL(vkEndCommandBuffer)(commands_) == VK_SUCCESS);
        const VkSubmitInfo info = {
            .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands_};
        REQUIRE(CALL(vkQueueSubmit)(queue_, 1, &info, {}) == VK_SUCCESS);
    }

    void* loader_;
    Instance instance_;
    VkRect2D area_;
    VkDevice device_{};
    VkQueue queue_{};
    Image target_;
    Image texture_;
    std::vector<VkImageMemoryBarrier> new_images_;
    VkPipelineLayout layout_{};
    VkDescriptorSet set_{};
    VkPipeline pipeline_{};
    VkCommandPool pool_{};
    VkCommandBuffer commands_{};
    std::vector<std::function<void()>> cleanups_;
};

class Vulkan final : public Api {
public:
    Vulkan() { REQUIRE(loader_); }
    ~Vulkan() override { dlclose(loader_); }

    uint32_t count_devices() override { return Instance(loader_).count; }
    std::unique_ptr<Context> open(uint32_t size) override {
        return std::make_unique<VulkanContext>(loader_, size);
    }

private:
    void* loader_ = dlopen("libvulkan.so.1", RTLD_NOW);
};

} // namespace

std::unique_ptr<Api> load_vulkan() {
    return std::make_unique<Vulkan>();
}

void precompile_for_vulkan(const Shaders& shaders) {
    spirv_of("vert", shaders.vertex);
    spirv_of("frag", shaders.fragment);
}

} // namespace tepui::test

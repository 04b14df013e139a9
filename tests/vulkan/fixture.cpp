#include "vulkan/fixture.h"

#include "spirv/module.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace tepui::test {
namespace {

const Module kModules[] = {
#include "shaders.inc"
};

constexpr uint32_t kMostPlanes = 3;
constexpr VkAccessFlags kAnyAccess = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
constexpr VkImageSubresourceRange kWholeImage = {VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 0,
                                                 VK_REMAINING_ARRAY_LAYERS};

VkBool32 report(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                const VkDebugUtilsMessengerCallbackDataEXT* data, void*) {
    ADD_FAILURE() << data->pMessage;
    return false;
}

} // namespace

Words module_words(std::string_view name) {
    const std::string_view binary = std::ranges::find(kModules, name, &Module::name)->binary;
    Words words(binary.size() / sizeof(uint32_t));
    std::memcpy(words.data(), binary.data(), binary.size());
    return words;
}

void Vulkan::open_instance(bool validated) {
    const char* layer = "VK_LAYER_KHRONOS_validation";
    const char* extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME};
    const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                       .pApplicationInfo = &application,
                                       .enabledLayerCount = validated,
                                       .ppEnabledLayerNames = &layer,
                                       .enabledExtensionCount = std::size(extensions),
                                       .ppEnabledExtensionNames = extensions};
    ASSERT_EQ(vkCreateInstance(&info, nullptr, &instance), VK_SUCCESS)
        << "is the validation layer installed?";
    cleanups_.push_back([made = instance] { vkDestroyInstance(made, nullptr); });

    const VkDebugUtilsMessengerCreateInfoEXT listening = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity =
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType =
            VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
        .pfnUserCallback = report};
    VkDebugUtilsMessengerEXT messenger{};
    CHECK(EXTENSION(vkCreateDebugUtilsMessengerEXT)(instance, &listening, nullptr, &messenger));
    cleanups_.push_back([=, instance = instance] {
        EXTENSION(vkDestroyDebugUtilsMessengerEXT)(instance, messenger, nullptr);
    });

    uint32_t count = 1;
    ASSERT_EQ(vkEnumeratePhysicalDevices(instance, &count, &physical), VK_SUCCESS);
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(physical, &properties);
    ASSERT_TRUE(std::string_view(properties.deviceName).starts_with("Tepui")) << properties.deviceName;
}

VkDevice Vulkan::make_device() {
    // Room for any feature struct.
    struct Features {
        VkStructureType type;
        void* next = nullptr;
        std::array<VkBool32, 64> members{};
    };
#define FEATURES(name) {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name}
    Features chain[] = {FEATURES(FEATURES_2),
                        FEATURES(VULKAN_1_1_FEATURES),
                        FEATURES(VULKAN_1_2_FEATURES),
                        FEATURES(VULKAN_1_3_FEATURES),
                        FEATURES(BLEND_OPERATION_ADVANCED_FEATURES_EXT),
                        FEATURES(CONDITIONAL_RENDERING_FEATURES_EXT),
                        FEATURES(EXTENDED_DYNAMIC_STATE_3_FEATURES_EXT),
                        FEATURES(GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT),
                        FEATURES(MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_FEATURES_EXT),
                        FEATURES(PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR),
                        FEATURES(ROBUSTNESS_2_FEATURES_EXT),
                        FEATURES(TRANSFORM_FEEDBACK_FEATURES_EXT),
                        FEATURES(VERTEX_INPUT_DYNAMIC_STATE_FEATURES_EXT)};
#undef FEATURES
    for (size_t index = 1; index < std::size(chain); ++index)
        chain[index - 1].next = &chain[index];
    vkGetPhysicalDeviceFeatures2(physical, reinterpret_cast<VkPhysicalDeviceFeatures2*>(chain));
    std::vector<const char*> extensions = {"VK_EXT_blend_operation_advanced",
                                           "VK_EXT_conditional_rendering",
                                           "VK_EXT_extended_dynamic_state3",
                                           "VK_EXT_graphics_pipeline_library",
                                           "VK_EXT_multisampled_render_to_single_sampled",
                                           "VK_EXT_robustness2",
                                           "VK_EXT_transform_feedback",
                                           "VK_EXT_vertex_input_dynamic_state",
                                           "VK_KHR_external_fence_fd",
                                           "VK_KHR_external_memory_fd",
                                           "VK_KHR_external_semaphore_fd",
                                           "VK_KHR_pipeline_executable_properties",
                                           "VK_KHR_pipeline_library"};
    // A hardware driver lacks some.
    uint32_t count = 0;
    vkEnumerateDeviceExtensionProperties(physical, nullptr, &count, nullptr);
    std::vector<VkExtensionProperties> offered(count);
    vkEnumerateDeviceExtensionProperties(physical, nullptr, &count, offered.data());
    std::erase_if(extensions, [&](std::string_view name) {
        return std::ranges::none_of(offered, [&](const auto& one) { return name == one.extensionName; });
    });
    const float priority = 1;
    const VkDeviceQueueCreateInfo queues = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
    const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     .pNext = chain,
                                     .queueCreateInfoCount = 1,
                                     .pQueueCreateInfos = &queues,
                                     .enabledExtensionCount = uint32_t(extensions.size()),
                                     .ppEnabledExtensionNames = extensions.data()};
    VkDevice made{};
    CHECK(vkCreateDevice(physical, &info, nullptr, &made));
    defer([made] { vkDestroyDevice(made, nullptr); });
    return made;
}

void Vulkan::open(bool validated) {
    // The fixture asks for parts of Vulkan 1.3 that a hardware driver lacks and ignores.
    validated &= !std::getenv("TEPUI_DEVICE");
    ASSERT_NO_FATAL_FAILURE(open_instance(validated));
    device = make_device();
    ASSERT_TRUE(device);
    vkGetDeviceQueue(device, 0, 0, &queue);
    pool_ = make(vkCreateCommandPool, vkDestroyCommandPool, {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO});
}

void Vulkan::TearDown() {
    for (; !cleanups_.empty(); cleanups_.pop_back())
        cleanups_.back()();
}

VkDeviceMemory Vulkan::allocate(const VkMemoryRequirements& requirements) {
    const VkMemoryAllocateFlagsInfo addressed = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                                 VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    return make(vkAllocateMemory, vkFreeMemory,
                {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &addressed, requirements.size});
}

Buffer Vulkan::make_buffer(const Words& contents) {
    const VkBuffer buffer = make(
        vkCreateBuffer, vkDestroyBuffer,
        {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
         .size = contents.size() * sizeof(uint32_t),
         .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                  VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
                  VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                  VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT |
                  VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT |
                  VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT});
    VkMemoryRequirements requirements;
    vkGetBufferMemoryRequirements(device, buffer, &requirements);
    const VkDeviceMemory memory = allocate(requirements);
    CHECK(vkBindBufferMemory(device, buffer, memory, 0));
    void* mapped = nullptr;
    CHECK(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    std::ranges::copy(contents, static_cast<uint32_t*>(mapped));
    return {buffer, {static_cast<uint32_t*>(mapped), contents.size()}};
}

Image Vulkan::make_image(const ImageOptions& options) {
    const VkImage image =
        make(vkCreateImage, vkDestroyImage,
             {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
              .flags = options.flags,
              .imageType = VK_IMAGE_TYPE_2D,
              .format = kFormat,
              .extent = {kSize, kSize, 1},
              .mipLevels = options.levels,
              .arrayLayers = options.layers,
              .samples = options.samples,
              .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                       VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT |
                       VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT});
    VkMemoryRequirements requirements;
    vkGetImageMemoryRequirements(device, image, &requirements);
    CHECK(vkBindImageMemory(device, image, allocate(requirements), 0));
    run([&](VkCommandBuffer commands) {
        transition(commands, image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL, kWholeImage);
    });
    return {image, make_view(image, options.layers > 1 ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D,
                             kWholeImage)};
}

VkImageView Vulkan::make_view(VkImage image, VkImageViewType type, const VkImageSubresourceRange& range) {
    return make(vkCreateImageView, vkDestroyImageView,
                {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, nullptr, 0, image, type, kFormat, {}, range});
}

VkSampler Vulkan::make_sampler() {
    return make(vkCreateSampler, vkDestroySampler,
                {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                 .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR,
                 .maxLod = VK_LOD_CLAMP_NONE});
}

VkPipelineLayout Vulkan::make_layout(VkDescriptorSetLayout set_layout) {
    const VkPushConstantRange constants = {VK_SHADER_STAGE_ALL, 0, 16};
    return make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set_layout, 1, &constants});
}

Bindings Vulkan::make_bindings(const std::vector<Resource>& resources) {
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    std::vector<VkDescriptorPoolSize> sizes = {{VK_DESCRIPTOR_TYPE_SAMPLER, 1}};
    for (const Resource& resource : resources) {
        const bool is_input = resource.type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
        bindings.push_back({uint32_t(bindings.size()), resource.type, 1,
                            is_input ? VK_SHADER_STAGE_FRAGMENT_BIT : VK_SHADER_STAGE_ALL,
                            resource.has_immutable_sampler ? &resource.image.sampler : nullptr});
        sizes.push_back({resource.type, kMostPlanes});
    }
    const VkDescriptorSetLayout set_layout = make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                                                  {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                   nullptr, 0, uint32_t(bindings.size()), bindings.data()});
    const VkDescriptorPool pool = make(
        vkCreateDescriptorPool, vkDestroyDescriptorPool,
        {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, uint32_t(sizes.size()), sizes.data()});
    Bindings result = {make_layout(set_layout)};
    const VkDescriptorSetAllocateInfo one_set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                                 pool, 1, &set_layout};
    CHECK(vkAllocateDescriptorSets(device, &one_set, &result.set));
    for (uint32_t index = 0; index < resources.size(); ++index) {
        const Resource& resource = resources[index];
        const VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                            nullptr,
                                            result.set,
                                            index,
                                            0,
                                            1,
                                            resource.type,
                                            &resource.image,
                                            &resource.buffer,
                                            &resource.texels};
        vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
    }
    return result;
}

VkPipelineShaderStageCreateInfo Vulkan::make_stage(VkShaderStageFlagBits stage, const Words& code) {
    const VkShaderModule module = make(vkCreateShaderModule, vkDestroyShaderModule,
                                       {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                        code.size() * sizeof(uint32_t), code.data()});
    return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, stage, module, "main"};
}

VkPipeline Vulkan::make_compute(const char* name, VkPipelineLayout layout,
                                const VkSpecializationInfo* constants) {
    VkComputePipelineCreateInfo info = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr,
                                        VK_PIPELINE_CREATE_DISPATCH_BASE_BIT,
                                        make_stage(VK_SHADER_STAGE_COMPUTE_BIT, module_words(name)), layout};
    info.stage.pSpecializationInfo = constants;
    return make_pipeline(info);
}

VkPipeline Vulkan::make_pipeline(const VkComputePipelineCreateInfo& info, VkPipelineCache cache,
                                 VkResult expected) {
    VkPipeline pipeline{};
    EXPECT_EQ(vkCreateComputePipelines(device, cache, 1, &info, nullptr, &pipeline), expected);
    cleanups_.push_back([=, this] { vkDestroyPipeline(device, pipeline, nullptr); });
    return pipeline;
}

VkPipeline Vulkan::make_pipeline(const VkGraphicsPipelineCreateInfo& info) {
    VkPipeline pipeline{};
    CHECK(vkCreateGraphicsPipelines(device, nullptr, 1, &info, nullptr, &pipeline));
    cleanups_.push_back([=, this] { vkDestroyPipeline(device, pipeline, nullptr); });
    return pipeline;
}

VkPipeline Vulkan::make_graphics(const GraphicsOptions& options) {
    std::vector<VkPipelineShaderStageCreateInfo> stages;
    // In the order of the stages' bits.
    const char* names[] = {options.vertex, options.control, options.evaluation, options.geometry,
                           options.fragment};
    for (unsigned index = 0; index < std::size(names); ++index) {
        if (names[index])
            stages.push_back(make_stage(VkShaderStageFlagBits(1 << index), module_words(names[index])));
    }
    const VkViewport viewport = {0, 0, kSize, kSize, 0, 1};
    const VkRect2D scissor = {{}, {kSize, kSize}};
    const VkPipelineColorBlendAttachmentState unblended = {.colorWriteMask = 0xf};
    const VkPipelineVertexInputStateCreateInfo input = {
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    const VkPipelineInputAssemblyStateCreateInfo assembly = {
        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, nullptr, 0,
        options.control ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkPipelineTessellationStateCreateInfo patches = {
        VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO, nullptr, 0, 3};
    const VkPipelineDynamicStateCreateInfo dynamic = {VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                                      nullptr, 0, uint32_t(options.dynamic.size()),
                                                      options.dynamic.data()};
    const VkPipelineViewportStateCreateInfo viewports = {
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
    const VkPipelineRasterizationStateCreateInfo raster = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo multisample = {
        VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, nullptr, 0, options.samples};
    const VkPipelineColorBlendStateCreateInfo blend = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments = &unblended};
    return make_pipeline({VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, options.next, options.flags,
                          uint32_t(stages.size()), stages.data(), &input, &assembly, &patches, &viewports,
                          &raster, &multisample, nullptr, &blend, &dynamic, options.layout, options.pass,
                          options.subpass});
}

VkCommandBuffer Vulkan::begin_commands(VkCommandBufferLevel level) {
    const VkCommandBufferAllocateInfo one = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_,
                                             level, 1};
    const VkCommandBufferInheritanceInfo nothing = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
    const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                            VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, &nothing};
    VkCommandBuffer commands{};
    CHECK(vkAllocateCommandBuffers(device, &one, &commands));
    CHECK(vkBeginCommandBuffer(commands, &begin));
    return commands;
}

void Vulkan::run(const std::function<void(VkCommandBuffer)>& record) {
    const VkCommandBuffer commands = begin_commands();
    record(commands);
    barrier(commands);
    CHECK(vkEndCommandBuffer(commands));
    const VkFence fence = make(vkCreateFence, vkDestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
    const VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    CHECK(vkQueueSubmit(queue, 1, &submit, fence));
    CHECK(vkWaitForFences(device, 1, &fence, true, UINT64_MAX));
}

void Vulkan::barrier(VkCommandBuffer commands) {
    const VkMemoryBarrier everything = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                                        kAnyAccess};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &everything,
                         0, nullptr, 0, nullptr);
}

void Vulkan::transition(VkCommandBuffer commands, VkImage image, VkImageLayout from, VkImageLayout to,
                        const VkImageSubresourceRange& range) {
    const VkImageMemoryBarrier change = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                         nullptr,
                                         VK_ACCESS_MEMORY_WRITE_BIT,
                                         kAnyAccess,
                                         from,
                                         to,
                                         0,
                                         0,
                                         image,
                                         range};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
                         0, nullptr, 0, nullptr, 1, &change);
}

Words Vulkan::read_image(const Image& image, uint32_t layer) {
    const Buffer buffer = make_buffer(Words(kSize * kSize));
    run([&](VkCommandBuffer commands) {
        const VkBufferImageCopy region = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, layer, 1},
                                          .imageExtent = {kSize, kSize, 1}};
        constexpr VkImageLayout kSource = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
        transition(commands, image.handle, VK_IMAGE_LAYOUT_GENERAL, kSource, kWholeImage);
        vkCmdCopyImageToBuffer(commands, image.handle, kSource, buffer.handle, 1, &region);
        transition(commands, image.handle, kSource, VK_IMAGE_LAYOUT_GENERAL, kWholeImage);
    });
    return buffer.read();
}

} // namespace tepui::test

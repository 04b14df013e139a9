#include "vulkan/fixture.h"

#include <fstream>
#include <numeric>

namespace tepui::test {
namespace {

constexpr auto kCompute = VK_PIPELINE_BIND_POINT_COMPUTE;

void bind(VkCommandBuffer commands, VkPipeline pipeline, const Bindings& bindings,
          const Words& offsets = {}) {
    vkCmdBindPipeline(commands, kCompute, pipeline);
    vkCmdBindDescriptorSets(commands, kCompute, bindings.layout, 0, 1, &bindings.set, offsets.size(),
                            offsets.data());
}

Resource whole(const Buffer& buffer) {
    return {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, {buffer.handle, 0, VK_WHOLE_SIZE}};
}

class Compute : public Vulkan {
protected:
    void dispatch(const char* shader, const std::vector<Resource>& resources, uint32_t workgroups = 1) {
        const Bindings bindings = make_bindings(resources);
        const VkPipeline pipeline = make_compute(shader, bindings.layout);
        run([&](VkCommandBuffer commands) {
            bind(commands, pipeline, bindings);
            vkCmdDispatch(commands, workgroups, 1, 1);
        });
    }
};

TEST_F(Compute, SharedMemoryWithABarrierInALoop) {
    constexpr uint32_t kGroups = 5, kGroupSize = 64;
    Words values(kGroups * kGroupSize);
    std::iota(values.begin(), values.end(), 1);
    const Buffer buffer = make_buffer(values);
    dispatch("reduce.comp", {whole(buffer)}, kGroups);
    for (auto group = values.begin(); group != values.end(); group += kGroupSize)
        *group = std::accumulate(group, group + kGroupSize, 0u);
    EXPECT_EQ(buffer.read(), values);
}

TEST_F(Compute, WorkgroupsFromABaseStartWithZeros) {
    const Buffer buffer = make_buffer(Words(10, 9));
    const Bindings bindings = make_bindings({whole(buffer)});
    const VkPipeline pipeline = make_compute("fresh.comp", bindings.layout);
    run([&](VkCommandBuffer commands) {
        bind(commands, pipeline, bindings);
        vkCmdDispatchBase(commands, 2, 0, 0, 3, 1, 1);
        vkCmdDispatch(commands, 1, 1, 1);
    });
    EXPECT_EQ(buffer.read(), (Words{0, 0, 9, 9, 2, 2, 3, 3, 4, 4}));
}

TEST_F(Compute, SecondaryBuffersWithDynamicOffsetsAndConstants) {
    const Buffer buffer = make_buffer(Words(128));
    const Bindings bindings =
        make_bindings({{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, {buffer.handle, 0, 4}}});
    const uint32_t factor = 3;
    const VkSpecializationMapEntry entry = {0, 0, sizeof(factor)};
    const VkSpecializationInfo constants = {1, &entry, sizeof(factor), &factor};
    const VkPipeline pipeline = make_compute("add.comp", bindings.layout, &constants);
    const auto add = [&](VkCommandBuffer commands, uint32_t offset, uint32_t amount) {
        bind(commands, pipeline, bindings, {offset});
        vkCmdPushConstants(commands, bindings.layout, VK_SHADER_STAGE_ALL, 0, sizeof(amount), &amount);
        vkCmdDispatch(commands, 1, 1, 1);
        barrier(commands);
    };
    const VkCommandBuffer secondary = begin_commands(VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    add(secondary, 256, 10);
    CHECK(vkEndCommandBuffer(secondary));
    run([&](VkCommandBuffer commands) {
        vkCmdExecuteCommands(commands, 1, &secondary);
        add(commands, 0, 1);
        vkCmdExecuteCommands(commands, 1, &secondary);
    });
    EXPECT_EQ(buffer.words[0], 3u);
    EXPECT_EQ(buffer.words[64], 60u);
}

TEST_F(Compute, TheCpuRunsDispatchesInOrderWithoutABarrier) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(physical, &properties);
    if (properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU)
        GTEST_SKIP() << "a GPU needs the barrier";
    constexpr uint32_t kGroupSize = 64, kRounds = 20000;
    const Buffer buffer = make_buffer(Words(kGroupSize, 1));
    const Bindings bindings = make_bindings({whole(buffer)});
    const VkPipeline pipeline = make_compute("reduce.comp", bindings.layout);
    run([&](VkCommandBuffer commands) {
        bind(commands, pipeline, bindings);
        for (uint32_t round = 0; round < kRounds; ++round)
            vkCmdDispatch(commands, 1, 1, 1);
    });
    EXPECT_EQ(buffer.read()[0], 1 + kRounds * (kGroupSize - 1));
}

TEST_F(Compute, StrayBufferAccessesStayInsideTheRange) {
    constexpr uint32_t kGuard = 0x100, kFirst = 64, kCount = 16;
    Words expected(256, kGuard);
    std::fill_n(&expected[kFirst], kCount, 0);
    const Buffer buffer = make_buffer(expected);
    const VkDescriptorBufferInfo range = {buffer.handle, kFirst * sizeof(uint32_t),
                                          kCount * sizeof(uint32_t)};
    const VkBufferView texels = make(vkCreateBufferView, vkDestroyBufferView,
                                     {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, nullptr, 0, buffer.handle,
                                      VK_FORMAT_R32_UINT, range.offset, range.range});
    dispatch("stray_buffer.comp", {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, range},
                                   {.type = VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, .texels = texels}});
    EXPECT_EQ(buffer.words[kFirst] & kGuard, 0u);
    std::fill_n(&buffer.words[kFirst], kCount, 0);
    EXPECT_EQ(buffer.read(), expected);
}

TEST_F(Compute, StrayTexelAccessesStayInsideTheView) {
    const Image image = make_image({.layers = 3});
    const VkImageSubresourceRange all = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 3};
    const VkImageSubresourceRange middle = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 1, 1};
    const VkClearColorValue red = {{1, 0, 0, 0}}, green = {{0, 1, 0, 0}};
    run([&](VkCommandBuffer commands) {
        vkCmdClearColorImage(commands, image.handle, VK_IMAGE_LAYOUT_GENERAL, &red, 1, &all);
        barrier(commands);
        vkCmdClearColorImage(commands, image.handle, VK_IMAGE_LAYOUT_GENERAL, &green, 1, &middle);
    });
    const Buffer seen = make_buffer({1, 1, 1, 1});
    const VkDescriptorImageInfo view = {make_sampler(),
                                        make_view(image.handle, VK_IMAGE_VIEW_TYPE_2D_ARRAY, middle),
                                        VK_IMAGE_LAYOUT_GENERAL};
    dispatch("stray_image.comp", {whole(seen),
                                  {.type = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, .image = view},
                                  {.type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, .image = view}});
    EXPECT_EQ(seen.words[0], 0u) << "the shader read red";
    EXPECT_EQ(read_image(image, 0), Words(kSize * kSize, 0xff));
    EXPECT_EQ(read_image(image, 2), Words(kSize * kSize, 0xff));
}

TEST_F(Compute, ASubgroupHasTheSizeThatIsRequired) {
    VkPhysicalDeviceSubgroupSizeControlProperties sizes = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
    VkPhysicalDeviceProperties2 properties = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &sizes};
    vkGetPhysicalDeviceProperties2(physical, &properties);
    if (sizes.maxSubgroupSize <= 1)
        GTEST_SKIP() << "the driver has no subgroups";
    const Buffer counts = make_buffer(Words(32));
    const Bindings bindings = make_bindings({whole(counts)});
    for (uint32_t size = sizes.minSubgroupSize; size <= sizes.maxSubgroupSize; size *= 2) {
        const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required = {
            VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr, size};
        VkComputePipelineCreateInfo info = {
            VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, 0,
            make_stage(VK_SHADER_STAGE_COMPUTE_BIT, module_words("count_subgroup.comp")), bindings.layout};
        info.stage.pNext = &required;
        const VkPipeline pipeline = make_pipeline(info);
        run([&](VkCommandBuffer commands) {
            bind(commands, pipeline, bindings);
            vkCmdDispatch(commands, 1, 1, 1);
        });
        EXPECT_EQ(counts.read(), Words(32, 101 * size));
    }
}

TEST_F(Compute, ANullImageHasNoSize) {
    const Buffer size = make_buffer({7, 7});
    dispatch("image_size.comp", {whole(size), {.type = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE}});
    EXPECT_EQ(size.words[0], 0u);
    EXPECT_EQ(size.words[1], 0u);
}

TEST_F(Compute, ASubmitWaitsForTheHostAndSetsAnEvent) {
    const VkSemaphoreTypeCreateInfo timeline = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                                VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphore semaphore =
        make(vkCreateSemaphore, vkDestroySemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline});
    const VkEvent event = make(vkCreateEvent, vkDestroyEvent, {VK_STRUCTURE_TYPE_EVENT_CREATE_INFO});
    const VkFence fence = make(vkCreateFence, vkDestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
    const VkCommandBuffer commands = begin_commands();
    vkCmdSetEvent(commands, event, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    CHECK(vkEndCommandBuffer(commands));

    const VkSemaphoreSignalInfo signal = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, semaphore, 5};
    const VkTimelineSemaphoreSubmitInfo values = {VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, nullptr,
                                                  1, &signal.value};
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, &values, 1, &semaphore, &stage, 1, &commands};
    CHECK(vkQueueSubmit(queue, 1, &submit, fence));
    EXPECT_EQ(vkWaitForFences(device, 1, &fence, true, 1'000'000), VK_TIMEOUT);
    EXPECT_EQ(vkGetEventStatus(device, event), VK_EVENT_RESET);
    CHECK(vkSignalSemaphore(device, &signal));
    CHECK(vkWaitForFences(device, 1, &fence, true, UINT64_MAX));
    EXPECT_EQ(vkGetEventStatus(device, event), VK_EVENT_SET);
    CHECK(vkResetFences(device, 1, &fence));
    EXPECT_EQ(vkGetFenceStatus(device, fence), VK_NOT_READY);
}

TEST_F(Compute, AConditionSkipsDispatches) {
    const Buffer sum = make_buffer({0}), conditions = make_buffer({0, 7});
    const Bindings bindings = make_bindings({whole(sum)});
    const VkPipeline pipeline = make_compute("add.comp", bindings.layout);
    run([&](VkCommandBuffer commands) {
        bind(commands, pipeline, bindings);
        for (uint32_t turn = 0; turn < 4; ++turn) {
            const VkConditionalRenderingBeginInfoEXT condition = {
                VK_STRUCTURE_TYPE_CONDITIONAL_RENDERING_BEGIN_INFO_EXT, nullptr, conditions.handle,
                turn % 2 * 4, turn / 2 * VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT};
            const uint32_t amount = 1 << turn;
            vkCmdPushConstants(commands, bindings.layout, VK_SHADER_STAGE_ALL, 0, sizeof(amount), &amount);
            EXTENSION(vkCmdBeginConditionalRenderingEXT)(commands, &condition);
            vkCmdDispatch(commands, 1, 1, 1);
            EXTENSION(vkCmdEndConditionalRenderingEXT)(commands);
            barrier(commands);
        }
    });
    EXPECT_EQ(sum.words[0], 0b0110u);
}

TEST_F(Compute, AShaderFollowsAnAddress) {
    const Buffer target = make_buffer({1, 2, 3});
    const VkBufferDeviceAddressInfo info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                            target.handle};
    const VkDeviceAddress address = vkGetBufferDeviceAddress(device, &info) + sizeof(uint32_t);
    dispatch("address.comp", {whole(make_buffer({uint32_t(address), uint32_t(address >> 32)}))});
    EXPECT_EQ(target.read(), (Words{1, 2, 30}));
}

TEST_F(Compute, AShaderMayUseAsManyDescriptorsAsTheLimitsSay) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(physical, &properties);
    const VkPhysicalDeviceLimits& limits = properties.limits;
    const uint32_t images = std::min(limits.maxPerStageDescriptorStorageImages, 64u),
                   textures = std::min(limits.maxPerStageDescriptorSamplers, 64u);
    const uint32_t counts[] = {images, textures,
                               std::min(limits.maxPerStageResources - images - textures, 128u)};
    const VkDescriptorSetLayoutBinding bindings[] = {
        {0, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, counts[0], VK_SHADER_STAGE_COMPUTE_BIT},
        {1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, counts[1], VK_SHADER_STAGE_COMPUTE_BIT},
        {2, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, counts[2], VK_SHADER_STAGE_COMPUTE_BIT}};
    const VkDescriptorSetLayout layout =
        make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
             {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 3, bindings});
    const VkSpecializationMapEntry entries[] = {{0, 0, 4}, {1, 4, 4}, {2, 8, 4}};
    const VkSpecializationInfo sizes = {3, entries, sizeof(counts), counts};
    EXPECT_NE(make_compute("crowded.comp", make_layout(layout), &sizes), VK_NULL_HANDLE);
}

TEST_F(Compute, DescriptorsAreWrittenAfterTheirSetIsBound) {
    constexpr auto kType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    const VkDescriptorSetLayoutBinding binding = {0, kType, 1000, VK_SHADER_STAGE_ALL};
    const VkDescriptorBindingFlags flags = VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT |
                                           VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT |
                                           VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT;
    const VkDescriptorSetLayoutBindingFlagsCreateInfo flagged = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, nullptr, 1, &flags};
    const VkDescriptorSetLayout layout =
        make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
             {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, &flagged,
              VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT, 1, &binding});
    const VkDescriptorPoolSize size = {kType, 8};
    const VkDescriptorPool pool = make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                                       {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr,
                                        VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT, 1, 1, &size});
    const VkDescriptorSetVariableDescriptorCountAllocateInfo count = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO, nullptr, 1,
        &size.descriptorCount};
    const VkDescriptorSetAllocateInfo one = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, &count, pool, 1,
                                             &layout};
    Bindings bindings = {make_layout(layout)};
    CHECK(vkAllocateDescriptorSets(device, &one, &bindings.set));
    const VkPipeline pipeline = make_compute("scatter.comp", bindings.layout);
    const Buffer first = make_buffer({0}), second = make_buffer({0});
    run([&](VkCommandBuffer commands) {
        bind(commands, pipeline, bindings);
        vkCmdDispatch(commands, 1, 1, 1);
        const VkDescriptorBufferInfo buffers[] = {whole(first).buffer, whole(second).buffer};
        const VkWriteDescriptorSet write = {
            VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, bindings.set, 0, 6, 2, kType, nullptr, buffers};
        vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
    });
    EXPECT_EQ(first.words[0], 6u);
    EXPECT_EQ(second.words[0], 7u);
}

TEST_F(Compute, TwoPlanesOfNarrowBt601BecomeRed) {
    constexpr VkFormat kPlanar = VK_FORMAT_G8_B8R8_2PLANE_420_UNORM;
    constexpr VkImageSubresourceRange kAll = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
    const VkSamplerYcbcrConversionInfo conversion = {
        VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_INFO, nullptr,
        make(vkCreateSamplerYcbcrConversion, vkDestroySamplerYcbcrConversion,
             {VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO, nullptr, kPlanar,
              VK_SAMPLER_YCBCR_MODEL_CONVERSION_YCBCR_601, VK_SAMPLER_YCBCR_RANGE_ITU_NARROW})};
    const VkImage image = make(vkCreateImage, vkDestroyImage,
                               {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                nullptr,
                                0,
                                VK_IMAGE_TYPE_2D,
                                kPlanar,
                                {2, 2, 1},
                                1,
                                1,
                                VK_SAMPLE_COUNT_1_BIT,
                                VK_IMAGE_TILING_OPTIMAL,
                                VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT});
    VkMemoryRequirements requirements;
    vkGetImageMemoryRequirements(device, image, &requirements);
    CHECK(vkBindImageMemory(device, image, allocate(requirements), 0));
    // Y is 81, Cb 90 and Cr 240.
    const Buffer texels = make_buffer({0x51515151, 0xf05a});
    run([&](VkCommandBuffer commands) {
        const VkBufferImageCopy planes[] = {{0, 0, 0, {VK_IMAGE_ASPECT_PLANE_0_BIT, 0, 0, 1}, {}, {2, 2, 1}},
                                            {4, 0, 0, {VK_IMAGE_ASPECT_PLANE_1_BIT, 0, 0, 1}, {}, {1, 1, 1}}};
        constexpr VkImageLayout kTarget = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
        transition(commands, image, VK_IMAGE_LAYOUT_UNDEFINED, kTarget, kAll);
        vkCmdCopyBufferToImage(commands, texels.handle, image, kTarget, 2, planes);
        transition(commands, image, kTarget, VK_IMAGE_LAYOUT_GENERAL, kAll);
    });
    constexpr auto kClamp = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
    const VkDescriptorImageInfo sampled = {
        make(vkCreateSampler, vkDestroySampler,
             {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, &conversion, 0, {}, {}, {}, kClamp, kClamp, kClamp}),
        make(vkCreateImageView, vkDestroyImageView,
             {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
              &conversion,
              0,
              image,
              VK_IMAGE_VIEW_TYPE_2D,
              kPlanar,
              {},
              kAll}),
        VK_IMAGE_LAYOUT_GENERAL};
    dispatch("sample.comp", {whole(texels),
                             {.type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                              .image = sampled,
                              .has_immutable_sampler = true}});
    EXPECT_EQ(texels.words[0], 0xff0000feu);
}

TEST_F(Compute, TheProcessMapsNoGlLibrary) {
    dispatch("reduce.comp", {whole(make_buffer(Words(64)))});
    std::string maps;
    std::getline(std::ifstream("/proc/self/maps"), maps, '\0');
    EXPECT_NE(maps.find("/libvulkan_tepui.so"), std::string::npos);
    for (const char* library : {"/libtepui_gl", "/libGL", "/libEGL", "/libOpenGL", "/libvulkan_lvp"})
        EXPECT_EQ(maps.find(library), std::string::npos) << library;
}

// The validation layer would refuse these calls before they reach the driver.
class BadInput : public Vulkan {
protected:
    void SetUp() override { open(false); }

    std::string failure_of(const Words& code, const Bindings& bindings) {
        const VkComputePipelineCreateInfo info = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, 0,
                                                  make_stage(VK_SHADER_STAGE_COMPUTE_BIT, code),
                                                  bindings.layout};
        VkPipeline pipeline{};
        testing::internal::CaptureStderr();
        EXPECT_EQ(vkCreateComputePipelines(device, nullptr, 1, &info, nullptr, &pipeline), VK_ERROR_UNKNOWN);
        EXPECT_FALSE(pipeline);
        return testing::internal::GetCapturedStderr();
    }
};

TEST_F(BadInput, MalformedSpirvFailsCreation) {
    constexpr uint32_t kOpIAddOfFiveWords = 5 << 16 | 128;
    Words code = module_words("add.comp");
    const VkShaderModuleCreateInfo cut = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, 24,
                                          code.data()};
    VkShaderModule module{};
    testing::internal::CaptureStderr();
    EXPECT_EQ(vkCreateShaderModule(device, &cut, nullptr, &module), VK_ERROR_UNKNOWN);
    EXPECT_EQ(testing::internal::GetCapturedStderr(),
              "tepui: SPIR-V: word 5: OpCapability runs past the end of the module\n");

    const auto addition = std::ranges::find(code, kOpIAddOfFiveWords);
    addition[3] = 9999;
    EXPECT_EQ(failure_of(code, make_bindings({whole(make_buffer({0}))})),
              "tepui: SPIR-V: word " + std::to_string(addition - code.begin()) +
                  ": OpIAdd: %9999 is not defined before this use\n");
}

TEST_F(BadInput, ALayoutOfTheWrongKindFailsCreation) {
    const Bindings sampler = make_bindings({{.type = VK_DESCRIPTOR_TYPE_SAMPLER, .image = {make_sampler()}}});
    EXPECT_NE(failure_of(module_words("add.comp"), sampler).find("set 0, binding 0"), std::string::npos);
}

TEST_F(BadInput, AFailedAllocationFreesTheOthers) {
    struct Heap {
        int left = 3;
        int live = 0;
    } heap;
    const VkAllocationCallbacks callbacks = {
        .pUserData = &heap,
        .pfnAllocation =
            [](void* user, size_t size, size_t, VkSystemAllocationScope) {
                Heap& state = *static_cast<Heap*>(user);
                return state.left-- > 0 ? ++state.live, malloc(size) : nullptr;
            },
        .pfnFree =
            [](void* user, void* bytes) {
                --static_cast<Heap*>(user)->live;
                free(bytes);
            }};
    const VkCommandPoolCreateInfo info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    VkCommandPool pool{};
    CHECK(vkCreateCommandPool(device, &info, &callbacks, &pool));
    std::array<VkCommandBuffer, 4> buffers;
    const VkCommandBufferAllocateInfo four = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool,
                                              VK_COMMAND_BUFFER_LEVEL_PRIMARY, buffers.size()};
    EXPECT_EQ(vkAllocateCommandBuffers(device, &four, buffers.data()), VK_ERROR_OUT_OF_HOST_MEMORY);
    EXPECT_EQ(buffers, decltype(buffers){});
    EXPECT_EQ(heap.live, 1);
    vkDestroyCommandPool(device, pool, &callbacks);
    EXPECT_EQ(heap.live, 0);
}

TEST_F(BadInput, FreedSetsLeaveNoGaps) {
    const auto layout_of = [&](uint32_t count) {
        const VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_SAMPLER, count,
                                                      VK_SHADER_STAGE_ALL};
        return make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                    {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 1, &binding});
    };
    const VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_SAMPLER, 12};
    const VkDescriptorPool pool = make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                                       {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr,
                                        VK_DESCRIPTOR_POOL_CREATE_FREE_DESCRIPTOR_SET_BIT, 8, 1, &size});
    const auto allocate = [&](VkDescriptorSetLayout layout, VkDescriptorSet& set) {
        const VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                                  pool, 1, &layout};
        return vkAllocateDescriptorSets(device, &info, &set);
    };
    VkDescriptorSet sets[3], another;
    for (VkDescriptorSet& set : sets)
        CHECK(allocate(layout_of(4), set));
    EXPECT_EQ(allocate(layout_of(1), another), VK_ERROR_OUT_OF_POOL_MEMORY);
    CHECK(vkFreeDescriptorSets(device, pool, 1, &sets[0]));
    CHECK(vkFreeDescriptorSets(device, pool, 1, &sets[2]));
    EXPECT_EQ(allocate(layout_of(8), another), VK_ERROR_FRAGMENTED_POOL);
    CHECK(vkFreeDescriptorSets(device, pool, 1, &sets[1]));
    CHECK(allocate(layout_of(12), another));
}

} // namespace
} // namespace tepui::test

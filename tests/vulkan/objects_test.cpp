// Caches, listings, private data, allocation callbacks, and what devices share.

#include "vulkan/fixture.h"

#include <fcntl.h>
#include <unistd.h>

namespace tepui::test {
namespace {

using Bytes = std::vector<uint8_t>;

class Pipelines : public Vulkan {
protected:
    VkComputePipelineCreateInfo compute_info(VkPipelineCreateFlags flags) {
        const Buffer buffer = make_buffer({0});
        return {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, flags,
                make_stage(VK_SHADER_STAGE_COMPUTE_BIT, module_words("add.comp")),
                make_bindings({{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, {buffer.handle, 0, 4}}}).layout};
    }

    VkPipelineCache make_cache(const Bytes& data) {
        return make(vkCreatePipelineCache, vkDestroyPipelineCache,
                    {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO, nullptr, 0, data.size(), data.data()});
    }

    Bytes saved_cache() {
        const VkPipelineCache cache = make_cache({});
        make_pipeline(compute_info(0), cache);
        size_t size = 0;
        CHECK(vkGetPipelineCacheData(device, cache, &size, nullptr));
        Bytes data(size);
        CHECK(vkGetPipelineCacheData(device, cache, &size, data.data()));
        return data;
    }
};

TEST_F(Pipelines, ASavedCacheSparesTheCompiler) {
    const VkPipelineCache loaded = make_cache(saved_cache()), merged = make_cache({});
    VkComputePipelineCreateInfo info = compute_info(VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT);
    EXPECT_FALSE(make_pipeline(info, merged, VK_PIPELINE_COMPILE_REQUIRED));
    CHECK(vkMergePipelineCaches(device, merged, 1, &loaded));

    VkPipelineCreationFeedback whole{}, stage{};
    const VkPipelineCreationFeedbackCreateInfo feedback = {
        VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO, nullptr, &whole, 1, &stage};
    info.pNext = &feedback;
    EXPECT_TRUE(make_pipeline(info, merged));
    EXPECT_TRUE(whole.flags & stage.flags & VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT);

    const uint32_t factor = 2;
    const VkSpecializationMapEntry entry = {0, 0, sizeof(factor)};
    const VkSpecializationInfo constants = {1, &entry, sizeof(factor), &factor};
    info.stage.pSpecializationInfo = &constants;
    EXPECT_FALSE(make_pipeline(info, merged, VK_PIPELINE_COMPILE_REQUIRED));
}

TEST_F(Pipelines, DamagedCacheDataIsLeftOut) {
    const Bytes intact = saved_cache();
    const auto info = compute_info(VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT);
    for (size_t at = 0; at < intact.size(); at += 7) {
        Bytes flipped = intact;
        flipped[at] ^= 0x80;
        make_pipeline(info, make_cache(flipped), VK_PIPELINE_COMPILE_REQUIRED);
        make_pipeline(info, make_cache({intact.data(), intact.data() + at}), VK_PIPELINE_COMPILE_REQUIRED);
    }
}

TEST_F(Pipelines, AnExecutableShowsItsIrAndItsCode) {
    const VkPipelineExecutableInfoKHR first = {
        VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, nullptr,
        make_pipeline(compute_info(VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR)), 0};
    std::array<std::string, 2> texts = {std::string(1 << 16, ' '), std::string(8, ' ')};
    std::vector<VkPipelineExecutableInternalRepresentationKHR> shown;
    for (std::string& text : texts)
        shown.push_back({.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR,
                         .dataSize = text.size(),
                         .pData = text.data()});
    uint32_t count = shown.size();
    EXPECT_EQ(
        EXTENSION(vkGetPipelineExecutableInternalRepresentationsKHR)(device, &first, &count, shown.data()),
        VK_INCOMPLETE);
    EXPECT_NE(texts[0].find("store_memory"), std::string::npos) << texts[0].c_str();
    EXPECT_STREQ(shown[1].name, "Machine code");
    EXPECT_EQ(texts[1].find('\0'), 7u);
}

TEST_F(Pipelines, EveryFailedAllocationIsReportedAndLeaksNothing) {
    struct Heap {
        int left = 0;
        int live = 0;
    } heap;
    const auto allocate = [](void* user, size_t size, size_t, VkSystemAllocationScope) {
        Heap& state = *static_cast<Heap*>(user);
        return state.left-- > 0 ? ++state.live, malloc(size) : nullptr;
    };
    const auto reallocate = [](void*, void*, size_t, size_t, VkSystemAllocationScope) -> void* {
        return nullptr;
    };
    const auto release = [](void* user, void* bytes) {
        static_cast<Heap*>(user)->live -= bytes != nullptr;
        free(bytes);
    };
    const VkAllocationCallbacks callbacks = {&heap, allocate, reallocate, release};
    const VkComputePipelineCreateInfo infos[] = {compute_info(0), compute_info(0)};
    for (int allowed = 0; allowed <= 2; ++allowed) {
        heap.left = allowed;
        VkPipeline pipelines[2];
        EXPECT_EQ(vkCreateComputePipelines(device, nullptr, 2, infos, &callbacks, pipelines),
                  allowed < 2 ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_SUCCESS);
        EXPECT_EQ(heap.live, allowed);
        for (VkPipeline pipeline : pipelines)
            vkDestroyPipeline(device, pipeline, &callbacks);
        EXPECT_EQ(heap.live, 0);
    }
}

TEST_F(Vulkan, WidthsHaveStepsOnlyWithTheirFeatures) {
    VkPhysicalDeviceFeatures features;
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceFeatures(physical, &features);
    vkGetPhysicalDeviceProperties(physical, &properties);
    EXPECT_EQ(properties.limits.lineWidthGranularity > 0, features.wideLines);
    EXPECT_EQ(properties.limits.pointSizeGranularity > 0, features.largePoints);
}

TEST_F(Vulkan, PrivateDataBelongsToOneSlotAndOneObject) {
    const auto make_slot = [&] {
        return make(vkCreatePrivateDataSlot, vkDestroyPrivateDataSlot,
                    {VK_STRUCTURE_TYPE_PRIVATE_DATA_SLOT_CREATE_INFO});
    };
    const auto read = [&](VkSampler sampler, VkPrivateDataSlot slot) {
        uint64_t value = 1;
        vkGetPrivateData(device, VK_OBJECT_TYPE_SAMPLER, uint64_t(sampler), slot, &value);
        return value;
    };
    const VkPrivateDataSlot slot = make_slot();
    const VkSampler sampler = make_sampler();
    CHECK(vkSetPrivateData(device, VK_OBJECT_TYPE_SAMPLER, uint64_t(sampler), slot, 42));
    EXPECT_EQ(read(sampler, slot), 42u);
    EXPECT_EQ(read(sampler, make_slot()), 0u);
    EXPECT_EQ(read(make_sampler(), slot), 0u);
}

// Two devices, each with a driver of its own, as two processes have.
class Sharing : public Vulkan {
protected:
    void SetUp() override {
        ASSERT_NO_FATAL_FAILURE(open(false));
        first = device;
        first_queue = queue;
        open(false);
    }

    VkSemaphore share_semaphore(VkSemaphore& own) {
        constexpr auto kType = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;
        const VkExportSemaphoreCreateInfo exported = {VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO, nullptr,
                                                      kType};
        const VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &exported};
        own = make(vkCreateSemaphore, vkDestroySemaphore, info);
        VkImportSemaphoreFdInfoKHR import = {.sType = VK_STRUCTURE_TYPE_IMPORT_SEMAPHORE_FD_INFO_KHR,
                                             .handleType = kType};
        CHECK(vkCreateSemaphore(first, &info, nullptr, &import.semaphore));
        defer([=, this] { vkDestroySemaphore(first, import.semaphore, nullptr); });
        const VkSemaphoreGetFdInfoKHR get = {VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, nullptr, own,
                                             kType};
        CHECK(EXTENSION(vkGetSemaphoreFdKHR)(device, &get, &import.fd));
        CHECK(EXTENSION(vkImportSemaphoreFdKHR)(first, &import));
        return import.semaphore;
    }

    VkDevice first{};
    VkQueue first_queue{};
};

TEST_F(Sharing, MemoryIsTheSameOnBothSides) {
    constexpr auto kType = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
    const VkExportMemoryAllocateInfo exported = {VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, nullptr,
                                                 kType};
    const VkDeviceMemory own =
        make(vkAllocateMemory, vkFreeMemory, {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &exported, 64});
    const VkMemoryGetFdInfoKHR get = {VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, nullptr, own, kType};
    VkImportMemoryFdInfoKHR import = {VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR, nullptr, kType};
    CHECK(EXTENSION(vkGetMemoryFdKHR)(device, &get, &import.fd));

    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &import, 1 << 20};
    VkDeviceMemory other{};
    EXPECT_EQ(vkAllocateMemory(first, &info, nullptr, &other), VK_ERROR_INVALID_EXTERNAL_HANDLE);
    info.allocationSize = 64;
    CHECK(vkAllocateMemory(first, &info, nullptr, &other));
    void *written = nullptr, *read = nullptr;
    CHECK(vkMapMemory(device, own, 0, VK_WHOLE_SIZE, 0, &written));
    CHECK(vkMapMemory(first, other, 0, VK_WHOLE_SIZE, 0, &read));
    *static_cast<uint32_t*>(written) = 42;
    EXPECT_EQ(*static_cast<uint32_t*>(read), 42u);
    vkFreeMemory(first, other, nullptr);
}

TEST_F(Sharing, ABinarySemaphorePassesBackAndForth) {
    const VkSemaphoreTypeCreateInfo timeline = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                                VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphore gate =
        make(vkCreateSemaphore, vkDestroySemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline});
    const VkFence fence = make(vkCreateFence, vkDestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
    VkSemaphore own{};
    const VkSemaphore other = share_semaphore(own);
    const auto submit = [](VkQueue to, VkSemaphore waited, VkSemaphore signalled, VkFence done = nullptr) {
        const VkSemaphoreSubmitInfo wait = {VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, waited, 1};
        const VkSemaphoreSubmitInfo signal = {VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, signalled};
        const VkSubmitInfo2 info = {
            VK_STRUCTURE_TYPE_SUBMIT_INFO_2, nullptr, 0, 1, &wait, 0, nullptr, 1, &signal};
        CHECK(vkQueueSubmit2(to, 1, &info, done));
    };
    submit(queue, gate, own);
    submit(first_queue, other, other);
    submit(queue, own, own);
    submit(first_queue, other, other);
    submit(queue, own, own, fence);
    EXPECT_EQ(vkWaitForFences(device, 1, &fence, true, 1'000'000), VK_TIMEOUT);
    const VkSemaphoreSignalInfo go = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, gate, 1};
    CHECK(vkSignalSemaphore(device, &go));
    CHECK(vkWaitForFences(device, 1, &fence, true, UINT64_MAX));
    CHECK(vkQueueWaitIdle(first_queue));
}

TEST_F(Sharing, ATemporaryImportLastsUntilTheReset) {
    constexpr auto kType = VK_EXTERNAL_FENCE_HANDLE_TYPE_OPAQUE_FD_BIT;
    const VkExportFenceCreateInfo exported = {VK_STRUCTURE_TYPE_EXPORT_FENCE_CREATE_INFO, nullptr, kType};
    const VkFence signalled =
        make(vkCreateFence, vkDestroyFence,
             {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, &exported, VK_FENCE_CREATE_SIGNALED_BIT});
    const VkFence plain = make(vkCreateFence, vkDestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
    VkImportFenceFdInfoKHR import = {VK_STRUCTURE_TYPE_IMPORT_FENCE_FD_INFO_KHR,
                                     nullptr,
                                     plain,
                                     VK_FENCE_IMPORT_TEMPORARY_BIT,
                                     kType,
                                     ::open("/dev/null", O_RDWR)};
    EXPECT_EQ(EXTENSION(vkImportFenceFdKHR)(device, &import), VK_ERROR_INVALID_EXTERNAL_HANDLE);
    EXPECT_EQ(close(import.fd), 0);

    const VkFenceGetFdInfoKHR get = {VK_STRUCTURE_TYPE_FENCE_GET_FD_INFO_KHR, nullptr, signalled, kType};
    CHECK(EXTENSION(vkGetFenceFdKHR)(device, &get, &import.fd));
    CHECK(EXTENSION(vkImportFenceFdKHR)(device, &import));
    CHECK(vkGetFenceStatus(device, plain));
    CHECK(vkResetFences(device, 1, &plain));
    EXPECT_EQ(vkGetFenceStatus(device, plain), VK_NOT_READY);
    CHECK(vkGetFenceStatus(device, signalled));
}

} // namespace
} // namespace tepui::test

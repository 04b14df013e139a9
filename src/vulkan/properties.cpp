#include "vulkan/physical_device.h"

#include <cstdio>
#include <xxhash.h>

namespace tepui::vk {
namespace {

// For what only memory bounds.
constexpr uint32_t kPlenty = 1u << 30;
constexpr uint32_t kComponentsPerLocation = 4;
constexpr uint32_t kMaxDistances = 8;
constexpr uint32_t kMaxVertexStride = 2048;
constexpr uint32_t kMaxInlineUniformBlockSize = 4096;
constexpr uint32_t kMaxInlineUniformBlocks = 16;
constexpr uint32_t kMapAlignment = 64;

void set_resource_limits(const hal::Capabilities& caps, VkPhysicalDeviceLimits& limits) {
    limits.maxImageDimension1D = caps.max_image_size;
    limits.maxImageDimension2D = caps.max_image_size;
    limits.maxImageDimension3D = caps.max_image_size_3d;
    limits.maxImageDimensionCube = caps.max_image_size;
    limits.maxImageArrayLayers = caps.max_image_layers;
    limits.maxTexelBufferElements = caps.max_texel_buffer_elements;
    limits.maxUniformBufferRange = caps.max_buffer_range;
    limits.maxStorageBufferRange = caps.max_buffer_range;
    limits.maxMemoryAllocationCount = kPlenty;
    limits.maxSamplerAllocationCount = kPlenty;
    limits.bufferImageGranularity = 1;
    limits.minMemoryMapAlignment = kMapAlignment;
    limits.minTexelBufferOffsetAlignment = caps.buffer_alignment;
    limits.minUniformBufferOffsetAlignment = caps.buffer_alignment;
    limits.minStorageBufferOffsetAlignment = caps.buffer_alignment;
    limits.optimalBufferCopyOffsetAlignment = caps.buffer_alignment;
    limits.optimalBufferCopyRowPitchAlignment = caps.buffer_alignment;
    limits.nonCoherentAtomSize = kMapAlignment;
}

void set_descriptor_limits(const hal::Capabilities& caps, VkPhysicalDeviceLimits& limits) {
    // Dynamic buffers and input attachments take slots, as pushed descriptors do.
    const uint32_t slots = caps.max_slots - kMaxPushDescriptors;
    const uint32_t in_sets = caps.max_set_descriptors;
    limits.maxBoundDescriptorSets = hal::kMaxSets;
    limits.maxPerStageDescriptorSamplers = in_sets;
    limits.maxPerStageDescriptorUniformBuffers = in_sets;
    limits.maxPerStageDescriptorStorageBuffers = in_sets;
    limits.maxPerStageDescriptorSampledImages = in_sets;
    limits.maxPerStageDescriptorStorageImages = in_sets;
    limits.maxPerStageDescriptorInputAttachments = slots;
    limits.maxPerStageResources = in_sets;
    limits.maxDescriptorSetSamplers = in_sets;
    limits.maxDescriptorSetUniformBuffers = in_sets;
    limits.maxDescriptorSetUniformBuffersDynamic = slots;
    limits.maxDescriptorSetStorageBuffers = in_sets;
    limits.maxDescriptorSetStorageBuffersDynamic = slots;
    limits.maxDescriptorSetSampledImages = in_sets;
    limits.maxDescriptorSetStorageImages = in_sets;
    limits.maxDescriptorSetInputAttachments = slots;
}

void set_shader_limits(const hal::Capabilities& caps, VkPhysicalDeviceLimits& limits) {
    const uint32_t distances = caps.features.has(hal::Feature::ClipAndCullDistances) ? kMaxDistances : 0;
    limits.maxVertexInputAttributes = caps.max_vertex_attributes;
    limits.maxVertexInputBindings = std::min(caps.max_vertex_attributes, hal::kMaxVertexBuffers);
    limits.maxVertexInputAttributeOffset = kMaxVertexStride - 1;
    limits.maxVertexInputBindingStride = kMaxVertexStride;
    limits.maxVertexOutputComponents = caps.max_varying_locations * kComponentsPerLocation;
    limits.maxFragmentInputComponents = caps.max_varying_locations * kComponentsPerLocation;
    limits.maxFragmentOutputAttachments = caps.max_color_attachments;
    limits.maxFragmentDualSrcAttachments = caps.features.has(hal::Feature::DualSourceBlend);
    limits.maxFragmentCombinedOutputResources = caps.max_set_descriptors;
    limits.maxComputeSharedMemorySize = caps.max_shared_size;
    std::ranges::fill(limits.maxComputeWorkGroupCount, caps.max_workgroup_count);
    limits.maxComputeWorkGroupInvocations = caps.max_workgroup_invocations;
    std::ranges::fill(limits.maxComputeWorkGroupSize, caps.max_workgroup_invocations);
    limits.maxClipDistances = distances;
    limits.maxCullDistances = distances;
    limits.maxCombinedClipAndCullDistances = distances;
}

void set_sampling_limits(const hal::Capabilities& caps, VkPhysicalDeviceLimits& limits) {
    constexpr int32_t kOffsetRange = 32;
    limits.subTexelPrecisionBits = caps.subtexel_bits;
    limits.mipmapPrecisionBits = caps.subtexel_bits;
    limits.maxSamplerLodBias = caps.max_lod_bias;
    limits.maxSamplerAnisotropy = caps.max_anisotropy;
    limits.minTexelOffset = limits.minTexelGatherOffset = -kOffsetRange;
    limits.maxTexelOffset = limits.maxTexelGatherOffset = kOffsetRange - 1;
    limits.sampledImageColorSampleCounts = caps.sample_counts;
    limits.sampledImageIntegerSampleCounts = caps.sample_counts;
    limits.sampledImageDepthSampleCounts = caps.sample_counts;
    limits.sampledImageStencilSampleCounts = caps.sample_counts;
    limits.storageImageSampleCounts = caps.sample_counts;
}

void set_drawing_limits(const hal::Capabilities& caps, VkPhysicalDeviceLimits& limits) {
    constexpr uint32_t kInterpolationOffsetBits = 4;
    const float viewport_bound = 2.0f * caps.max_image_size;
    const float subpixel = 1.0f / (1u << caps.subpixel_bits);
    limits.subPixelPrecisionBits = caps.subpixel_bits;
    limits.maxDrawIndexedIndexValue = UINT32_MAX;
    limits.maxDrawIndirectCount = kPlenty;
    limits.maxViewports = 1;
    std::ranges::fill(limits.maxViewportDimensions, caps.max_image_size);
    limits.viewportBoundsRange[0] = -viewport_bound;
    limits.viewportBoundsRange[1] = viewport_bound - 1;
    limits.minInterpolationOffset = -0.5f;
    limits.maxInterpolationOffset = 0.5f - 1.0f / (1u << kInterpolationOffsetBits);
    limits.subPixelInterpolationOffsetBits = kInterpolationOffsetBits;
    limits.maxFramebufferWidth = caps.max_image_size;
    limits.maxFramebufferHeight = caps.max_image_size;
    limits.maxFramebufferLayers = caps.max_image_layers;
    limits.framebufferColorSampleCounts = caps.sample_counts;
    limits.framebufferDepthSampleCounts = caps.sample_counts;
    limits.framebufferStencilSampleCounts = caps.sample_counts;
    limits.framebufferNoAttachmentsSampleCounts = caps.sample_counts;
    limits.maxColorAttachments = caps.max_color_attachments;
    limits.maxSampleMaskWords = 1;
    limits.pointSizeRange[0] = limits.lineWidthRange[0] = 1;
    limits.pointSizeRange[1] = caps.max_point_size;
    limits.lineWidthRange[1] = caps.max_line_width;
    limits.pointSizeGranularity = subpixel;
    limits.lineWidthGranularity = 1;
    limits.standardSampleLocations = true;
}

VkPhysicalDeviceLimits limits_of(const PhysicalDevice& device) {
    const hal::Capabilities& caps = device.capabilities();
    VkPhysicalDeviceLimits limits = {.maxPushConstantsSize = kMaxPushConstantsSize,
                                     .timestampComputeAndGraphics = device.has(hal::Feature::Timestamps),
                                     .timestampPeriod = 1,
                                     .discreteQueuePriorities = 2};
    set_resource_limits(caps, limits);
    set_descriptor_limits(caps, limits);
    set_shader_limits(caps, limits);
    set_sampling_limits(caps, limits);
    set_drawing_limits(caps, limits);
    return limits;
}

uint32_t driver_version() {
    unsigned major = 0, minor = 0, patch = 0;
    std::sscanf(TEPUI_VERSION, "%u.%u.%u", &major, &minor, &patch);
    return VK_MAKE_API_VERSION(0, major, minor, patch);
}

void fill_uuid(std::span<uint8_t, VK_UUID_SIZE> uuid, std::string_view identity) {
    const XXH128_hash_t hash = XXH3_128bits(identity.data(), identity.size());
    std::memcpy(uuid.data(), &hash, uuid.size());
}

VkPhysicalDeviceIDProperties identity_of(const hal::Capabilities& caps) {
    VkPhysicalDeviceIDProperties identity{};
    fill_uuid(identity.deviceUUID, caps.name);
    fill_uuid(identity.driverUUID, "Tepui " TEPUI_VERSION);
    return identity;
}

void answer_extensions(const hal::Capabilities& caps, void* chain) {
    answer(chain, identity_of(caps));
    answer<VkPhysicalDeviceFloatControlsProperties>(
        chain, {.denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE,
                .roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE});
    answer<VkPhysicalDeviceMaintenance4Properties>(chain, {.maxBufferSize = kMaxAllocationSize});
    answer<VkPhysicalDeviceMultiDrawPropertiesEXT>(chain, {.maxMultiDrawCount = kPlenty});
    answer<VkPhysicalDevicePipelineRobustnessPropertiesEXT>(
        chain,
        {.defaultRobustnessStorageBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_EXT,
         .defaultRobustnessUniformBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_EXT,
         .defaultRobustnessVertexInputs = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_EXT,
         .defaultRobustnessImages = VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_DISABLED_EXT});
    answer<VkPhysicalDeviceShaderIntegerDotProductProperties>(
        chain, {.integerDotProduct8BitSignedAccelerated = false});
    answer<VkPhysicalDeviceProtectedMemoryProperties>(chain, {.protectedNoFault = false});
    answer<VkPhysicalDeviceRobustness2PropertiesEXT>(
        chain, {.robustStorageBufferAccessSizeAlignment = 4, .robustUniformBufferAccessSizeAlignment = 4});
    answer<VkPhysicalDeviceSubgroupProperties>(chain, {.subgroupSize = 1,
                                                       .supportedStages = VK_SHADER_STAGE_VERTEX_BIT |
                                                                          VK_SHADER_STAGE_FRAGMENT_BIT |
                                                                          VK_SHADER_STAGE_COMPUTE_BIT,
                                                       .supportedOperations = VK_SUBGROUP_FEATURE_BASIC_BIT});
    answer<VkPhysicalDeviceCustomBorderColorPropertiesEXT>(chain, {.maxCustomBorderColorSamplers = kPlenty});
    answer<VkPhysicalDeviceDepthStencilResolveProperties>(
        chain, {.supportedDepthResolveModes = VK_RESOLVE_MODE_SAMPLE_ZERO_BIT,
                .supportedStencilResolveModes = VK_RESOLVE_MODE_SAMPLE_ZERO_BIT,
                .independentResolveNone = true,
                .independentResolve = true});
    answer<VkPhysicalDeviceGraphicsPipelineLibraryPropertiesEXT>(
        chain, {.graphicsPipelineLibraryFastLinking = false,
                .graphicsPipelineLibraryIndependentInterpolationDecoration = true});
    answer<VkPhysicalDeviceInlineUniformBlockProperties>(
        chain, {.maxInlineUniformBlockSize = kMaxInlineUniformBlockSize,
                .maxPerStageDescriptorInlineUniformBlocks = kMaxInlineUniformBlocks,
                .maxPerStageDescriptorUpdateAfterBindInlineUniformBlocks = kMaxInlineUniformBlocks,
                .maxDescriptorSetInlineUniformBlocks = kMaxInlineUniformBlocks,
                .maxDescriptorSetUpdateAfterBindInlineUniformBlocks = kMaxInlineUniformBlocks});
    answer<VkPhysicalDeviceMaintenance3Properties>(chain, {.maxPerSetDescriptors = caps.max_set_descriptors,
                                                           .maxMemoryAllocationSize = kMaxAllocationSize});
    answer<VkPhysicalDeviceMultiviewProperties>(
        chain, {.maxMultiviewViewCount = kMaxMultiviewViews, .maxMultiviewInstanceIndex = INT32_MAX});
    answer<VkPhysicalDevicePointClippingProperties>(
        chain, {.pointClippingBehavior = VK_POINT_CLIPPING_BEHAVIOR_ALL_CLIP_PLANES});
    answer<VkPhysicalDeviceProvokingVertexPropertiesEXT>(chain, {.provokingVertexModePerPipeline = true});
    answer<VkPhysicalDevicePushDescriptorPropertiesKHR>(chain, {.maxPushDescriptors = kMaxPushDescriptors});
    answer<VkPhysicalDeviceTimelineSemaphoreProperties>(chain,
                                                        {.maxTimelineSemaphoreValueDifference = UINT64_MAX});
    answer<VkPhysicalDeviceVertexAttributeDivisorPropertiesEXT>(chain,
                                                                {.maxVertexAttribDivisor = UINT32_MAX});
}

} // namespace

VkPhysicalDeviceProperties PhysicalDevice::properties() const {
    const hal::Capabilities& caps = capabilities();
    VkPhysicalDeviceProperties result = {.apiVersion = kApiVersion,
                                         .driverVersion = driver_version(),
                                         .deviceType = caps.is_cpu ? VK_PHYSICAL_DEVICE_TYPE_CPU
                                                                   : VK_PHYSICAL_DEVICE_TYPE_OTHER,
                                         .limits = limits_of(*this)};
    caps.name.copy(result.deviceName, VK_MAX_PHYSICAL_DEVICE_NAME_SIZE - 1);
    fill_uuid(result.pipelineCacheUUID, caps.name + TEPUI_VERSION);
    return result;
}

void GetPhysicalDeviceProperties(VkPhysicalDevice handle, VkPhysicalDeviceProperties* properties) {
    *properties = PhysicalDevice::from(handle)->properties();
}

void GetPhysicalDeviceProperties2(VkPhysicalDevice handle, VkPhysicalDeviceProperties2* properties) {
    GetPhysicalDeviceProperties(handle, &properties->properties);
    answer_extensions(PhysicalDevice::from(handle)->capabilities(), properties->pNext);
}

} // namespace tepui::vk

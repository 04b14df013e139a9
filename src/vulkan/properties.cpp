// The properties of versions and extensions. Vulkan 1.0's limits are in limits.cpp.

#include "tepui/identity.h"
#include "vulkan/physical_device.h"

#include <cstdio>
#include <cstring>
#include <xxhash.h>

namespace tepui::vk {
namespace {

constexpr uint32_t kMaxInlineUniformBlocks = 16;
constexpr uint32_t kMaxCapturedBytes = 512; // of one vertex
constexpr uint32_t kMaxCaptureStride = 2048;

// An extension that a version took in has its properties from that version's struct.
struct VersionProperties {
    VkPhysicalDeviceVulkan11Properties of_VkPhysicalDeviceVulkan11Properties;
    VkPhysicalDeviceVulkan12Properties of_VkPhysicalDeviceVulkan12Properties;
    VkPhysicalDeviceVulkan13Properties of_VkPhysicalDeviceVulkan13Properties;
};

struct PromotedMember {
    VkStructureType type;
    uint16_t offset;
    uint16_t size;
    uint16_t source; // in VersionProperties
};

constexpr PromotedMember kPromotedMembers[] = {
#define PROMOTED(type, Struct, Version, member)                                                              \
    {type, offsetof(Struct, member), sizeof(Struct::member),                                                 \
     offsetof(VersionProperties, of_##Version.member)},
#include "vk_promoted.inc"
#undef PROMOTED
};

uint32_t driver_version() {
    unsigned major = 0, minor = 0, patch = 0;
    std::sscanf(TEPUI_VERSION, "%u.%u.%u", &major, &minor, &patch);
    return VK_MAKE_API_VERSION(0, major, minor, patch);
}

void fill_uuid(std::span<uint8_t, VK_UUID_SIZE> uuid, std::string_view identity) {
    const XXH128_hash_t hash = XXH3_128bits(identity.data(), identity.size());
    std::memcpy(uuid.data(), &hash, uuid.size());
}

VkShaderStageFlags shader_stages(const PhysicalDevice& device) {
    VkShaderStageFlags stages =
        VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT | VK_SHADER_STAGE_COMPUTE_BIT;
    if (device.has(hal::Feature::GeometryShaders))
        stages |= VK_SHADER_STAGE_GEOMETRY_BIT;
    if (device.has(hal::Feature::Tessellation))
        stages |= VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT | VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT;
    return stages;
}

// Without operations across a subgroup, each invocation is one.
uint32_t subgroup_size(const PhysicalDevice& device) {
    return device.has(hal::Feature::Subgroups) ? device.capabilities().subgroup_size : 1;
}

VkPhysicalDeviceVulkan11Properties properties_1_1(const PhysicalDevice& device) {
    constexpr VkSubgroupFeatureFlags kEveryOperation = (VK_SUBGROUP_FEATURE_QUAD_BIT << 1) - 1;
    constexpr VkSubgroupFeatureFlags kBasicOperations = VK_SUBGROUP_FEATURE_BASIC_BIT;
    const bool has_subgroups = device.has(hal::Feature::Subgroups);
    VkPhysicalDeviceVulkan11Properties result = {
        .subgroupSize = subgroup_size(device),
        .subgroupSupportedStages = shader_stages(device),
        .subgroupSupportedOperations = has_subgroups ? kEveryOperation : kBasicOperations,
        .subgroupQuadOperationsInAllStages = has_subgroups,
        .pointClippingBehavior = VK_POINT_CLIPPING_BEHAVIOR_ALL_CLIP_PLANES,
        .maxMultiviewViewCount = kMaxMultiviewViews,
        .maxMultiviewInstanceIndex = INT32_MAX,
        .maxPerSetDescriptors = device.capabilities().max_set_descriptors,
        .maxMemoryAllocationSize = kMaxAllocationSize};
    std::ranges::copy(hal::device_uuid(device.capabilities()), result.deviceUUID);
    std::ranges::copy(hal::driver_uuid(), result.driverUUID);
    return result;
}

// Khronos has given Tepui neither a driver ID nor a conformance version, so both are zero.
VkPhysicalDeviceVulkan12Properties properties_1_2(const PhysicalDevice& device) {
    const VkPhysicalDeviceLimits limits = device.limits();
    const bool has_halves = device.has(hal::Feature::SmallTypes);
    const bool has_doubles = device.has(hal::Feature::Float64);
    return {
        .driverName = "Tepui",
        .driverInfo = "Tepui " TEPUI_VERSION,
        .denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
        .roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
        .shaderSignedZeroInfNanPreserveFloat16 = has_halves,
        .shaderSignedZeroInfNanPreserveFloat32 = true,
        .shaderSignedZeroInfNanPreserveFloat64 = has_doubles,
        .shaderRoundingModeRTEFloat16 = has_halves,
        .shaderRoundingModeRTEFloat32 = true,
        .shaderRoundingModeRTEFloat64 = has_doubles,
        .maxUpdateAfterBindDescriptorsInAllPools = kPlenty,
        .robustBufferAccessUpdateAfterBind = true,
        .maxPerStageDescriptorUpdateAfterBindSamplers = limits.maxPerStageDescriptorSamplers,
        .maxPerStageDescriptorUpdateAfterBindUniformBuffers = limits.maxPerStageDescriptorUniformBuffers,
        .maxPerStageDescriptorUpdateAfterBindStorageBuffers = limits.maxPerStageDescriptorStorageBuffers,
        .maxPerStageDescriptorUpdateAfterBindSampledImages = limits.maxPerStageDescriptorSampledImages,
        .maxPerStageDescriptorUpdateAfterBindStorageImages = limits.maxPerStageDescriptorStorageImages,
        .maxPerStageDescriptorUpdateAfterBindInputAttachments = limits.maxDescriptorSetInputAttachments,
        .maxPerStageUpdateAfterBindResources = limits.maxPerStageResources,
        .maxDescriptorSetUpdateAfterBindSamplers = limits.maxDescriptorSetSamplers,
        .maxDescriptorSetUpdateAfterBindUniformBuffers = limits.maxDescriptorSetUniformBuffers,
        .maxDescriptorSetUpdateAfterBindUniformBuffersDynamic = limits.maxDescriptorSetUniformBuffersDynamic,
        .maxDescriptorSetUpdateAfterBindStorageBuffers = limits.maxDescriptorSetStorageBuffers,
        .maxDescriptorSetUpdateAfterBindStorageBuffersDynamic = limits.maxDescriptorSetStorageBuffersDynamic,
        .maxDescriptorSetUpdateAfterBindSampledImages = limits.maxDescriptorSetSampledImages,
        .maxDescriptorSetUpdateAfterBindStorageImages = limits.maxDescriptorSetStorageImages,
        .maxDescriptorSetUpdateAfterBindInputAttachments = limits.maxDescriptorSetInputAttachments,
        .supportedDepthResolveModes = VK_RESOLVE_MODE_SAMPLE_ZERO_BIT,
        .supportedStencilResolveModes = VK_RESOLVE_MODE_SAMPLE_ZERO_BIT,
        .independentResolveNone = true,
        .independentResolve = true,
        .filterMinmaxSingleComponentFormats = device.has(hal::Feature::MinMaxFilters),
        .filterMinmaxImageComponentMapping = device.has(hal::Feature::MinMaxFilters),
        .maxTimelineSemaphoreValueDifference = UINT64_MAX,
        .framebufferIntegerColorSampleCounts = limits.framebufferColorSampleCounts};
}

VkPhysicalDeviceVulkan13Properties properties_1_3(const PhysicalDevice& device) {
    const hal::Capabilities& caps = device.capabilities();
    const uint32_t smallest = caps.min_subgroup_size ? caps.min_subgroup_size : subgroup_size(device);
    return {.minSubgroupSize = smallest,
            .maxSubgroupSize = subgroup_size(device),
            .maxComputeWorkgroupSubgroups = caps.max_workgroup_invocations / smallest,
            .requiredSubgroupSizeStages = smallest == subgroup_size(device)
                                              ? shader_stages(device)
                                              : VkShaderStageFlags{VK_SHADER_STAGE_COMPUTE_BIT},
            .maxInlineUniformBlockSize = kMaxInlineUniformBlockSize,
            .maxPerStageDescriptorInlineUniformBlocks = kMaxInlineUniformBlocks,
            .maxPerStageDescriptorUpdateAfterBindInlineUniformBlocks = kMaxInlineUniformBlocks,
            .maxDescriptorSetInlineUniformBlocks = kMaxInlineUniformBlocks,
            .maxDescriptorSetUpdateAfterBindInlineUniformBlocks = kMaxInlineUniformBlocks,
            .maxInlineUniformTotalSize = kMaxInlineUniformBlocks * kMaxInlineUniformBlockSize,
            .storageTexelBufferOffsetAlignmentBytes = caps.buffer_alignment,
            .storageTexelBufferOffsetSingleTexelAlignment = true,
            .uniformTexelBufferOffsetAlignmentBytes = caps.buffer_alignment,
            .uniformTexelBufferOffsetSingleTexelAlignment = true,
            .maxBufferSize = kMaxAllocationSize};
}

void answer_versions(const PhysicalDevice& device, void* chain) {
    const VersionProperties versions = {properties_1_1(device), properties_1_2(device),
                                        properties_1_3(device)};
    const auto& [first, second, third] = versions;
    answer(chain, first);
    answer(chain, second);
    answer(chain, third);
    answer<VkPhysicalDeviceSubgroupProperties>(
        chain, {.supportedStages = first.subgroupSupportedStages,
                .supportedOperations = first.subgroupSupportedOperations,
                .quadOperationsInAllStages = first.subgroupQuadOperationsInAllStages});
    for (auto* link = static_cast<VkBaseOutStructure*>(chain); link; link = link->pNext) {
        for (const PromotedMember& member : kPromotedMembers) {
            if (member.type == link->sType)
                std::memcpy(reinterpret_cast<uint8_t*>(link) + member.offset,
                            reinterpret_cast<const uint8_t*>(&versions) + member.source, member.size);
        }
    }
}

void answer_drawing_extensions(const PhysicalDevice& device, void* chain) {
    const hal::Capabilities& caps = device.capabilities();
    const bool has_streams = device.has(hal::Feature::GeometryShaders);
    answer<VkPhysicalDeviceBlendOperationAdvancedPropertiesEXT>(
        chain, {.advancedBlendMaxColorAttachments = caps.max_color_attachments,
                .advancedBlendIndependentBlend = true,
                .advancedBlendNonPremultipliedSrcColor = true,
                .advancedBlendNonPremultipliedDstColor = true,
                .advancedBlendCorrelatedOverlap = true,
                .advancedBlendAllOperations = true});
    answer<VkPhysicalDeviceExtendedDynamicState3PropertiesEXT>(
        chain, {.dynamicPrimitiveTopologyUnrestricted = true});
    answer<VkPhysicalDeviceLineRasterizationPropertiesEXT>(chain,
                                                           {.lineSubPixelPrecisionBits = caps.subpixel_bits});
    answer<VkPhysicalDeviceMultiDrawPropertiesEXT>(chain, {.maxMultiDrawCount = kPlenty});
    answer<VkPhysicalDeviceProvokingVertexPropertiesEXT>(
        chain, {.provokingVertexModePerPipeline = true,
                .transformFeedbackPreservesTriangleFanProvokingVertex = true});
    answer<VkPhysicalDeviceTransformFeedbackPropertiesEXT>(
        chain, {.maxTransformFeedbackStreams = has_streams ? hal::kMaxStreams : 1,
                .maxTransformFeedbackBuffers = hal::kMaxCaptureBuffers,
                .maxTransformFeedbackBufferSize = caps.max_buffer_range,
                .maxTransformFeedbackStreamDataSize = kMaxCapturedBytes,
                .maxTransformFeedbackBufferDataSize = kMaxCapturedBytes,
                .maxTransformFeedbackBufferDataStride = kMaxCaptureStride,
                .transformFeedbackQueries = true,
                .transformFeedbackStreamsLinesTriangles = device.has(hal::Feature::StreamsOfStrips),
                .transformFeedbackRasterizationStreamSelect = has_streams,
                .transformFeedbackDraw = true});
    answer<VkPhysicalDeviceVertexAttributeDivisorPropertiesEXT>(chain,
                                                                {.maxVertexAttribDivisor = UINT32_MAX});
}

void answer_pipeline_extensions(void* chain) {
    constexpr auto kBounded = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_EXT;
    answer<VkPhysicalDevicePipelineRobustnessPropertiesEXT>(
        chain, {.defaultRobustnessStorageBuffers = kBounded,
                .defaultRobustnessUniformBuffers = kBounded,
                .defaultRobustnessVertexInputs = kBounded,
                .defaultRobustnessImages = VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_DISABLED_EXT});
    answer<VkPhysicalDeviceGraphicsPipelineLibraryPropertiesEXT>(
        chain, {.graphicsPipelineLibraryFastLinking = false,
                .graphicsPipelineLibraryIndependentInterpolationDecoration = true});
    VkPhysicalDeviceShaderModuleIdentifierPropertiesEXT identifiers{};
    fill_uuid(identifiers.shaderModuleIdentifierAlgorithmUUID, "Tepui: XXH3-128 of the module");
    answer(chain, identifiers);
}

void answer_resource_extensions(void* chain) {
    answer<VkPhysicalDeviceCustomBorderColorPropertiesEXT>(chain, {.maxCustomBorderColorSamplers = kPlenty});
    answer<VkPhysicalDeviceExternalMemoryHostPropertiesEXT>(
        chain, {.minImportedHostPointerAlignment = kHostPageSize});
    answer<VkPhysicalDevicePushDescriptorPropertiesKHR>(chain, {.maxPushDescriptors = kMaxPushDescriptors});
    answer<VkPhysicalDeviceRobustness2PropertiesEXT>(
        chain, {.robustStorageBufferAccessSizeAlignment = 4, .robustUniformBufferAccessSizeAlignment = 4});
}

} // namespace

VkPhysicalDeviceProperties PhysicalDevice::properties() const {
    const hal::Capabilities& caps = capabilities();
    VkPhysicalDeviceProperties result = {.apiVersion = highest_version(abilities),
                                         .driverVersion = driver_version(),
                                         .deviceType = caps.is_cpu ? VK_PHYSICAL_DEVICE_TYPE_CPU
                                                                   : VK_PHYSICAL_DEVICE_TYPE_OTHER,
                                         .limits = limits()};
    caps.name.copy(result.deviceName, VK_MAX_PHYSICAL_DEVICE_NAME_SIZE - 1);
    fill_uuid(result.pipelineCacheUUID, caps.name + TEPUI_VERSION);
    return result;
}

void GetPhysicalDeviceProperties(VkPhysicalDevice handle, VkPhysicalDeviceProperties* properties) {
    *properties = PhysicalDevice::from(handle)->properties();
}

void GetPhysicalDeviceProperties2(VkPhysicalDevice handle, VkPhysicalDeviceProperties2* properties) {
    const PhysicalDevice& device = *PhysicalDevice::from(handle);
    properties->properties = device.properties();
    answer_versions(device, properties->pNext);
    answer_drawing_extensions(device, properties->pNext);
    answer_pipeline_extensions(properties->pNext);
    answer_resource_extensions(properties->pNext);
}

} // namespace tepui::vk

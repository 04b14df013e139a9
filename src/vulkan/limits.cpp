#include "vulkan/physical_device.h"

namespace tepui::vk {
namespace {

constexpr uint32_t kComponentsPerLocation = 4;
constexpr uint32_t kMaxDistances = 8;
constexpr uint32_t kMaxVertexStride = 2048;
constexpr uint32_t kMapAlignment = 64;
constexpr uint32_t kSamplersInTables = 32, kImagesInTables = 16;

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
    // A driver that cannot index its sets freely may copy what a stage uses to tables, where an image or a
    // sampler can take several entries.
    const bool has_tables = !caps.features.has(hal::Feature::NonUniformResourceIndexing);
    const uint32_t in_stage = has_tables ? caps.max_slots : in_sets;
    limits.maxBoundDescriptorSets = hal::kMaxSets;
    limits.maxPerStageDescriptorSamplers = has_tables ? kSamplersInTables : in_sets;
    limits.maxPerStageDescriptorUniformBuffers = in_stage;
    limits.maxPerStageDescriptorStorageBuffers = in_stage;
    limits.maxPerStageDescriptorSampledImages = in_stage;
    limits.maxPerStageDescriptorStorageImages = has_tables ? kImagesInTables : in_sets;
    limits.maxPerStageDescriptorInputAttachments = slots;
    limits.maxPerStageResources = in_stage;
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

void set_tessellation_limits(const hal::Capabilities& caps, VkPhysicalDeviceLimits& limits) {
    const uint32_t components = caps.max_varying_locations * kComponentsPerLocation;
    limits.maxTessellationGenerationLevel = caps.max_tessellation_level;
    limits.maxTessellationPatchSize = hal::kMaxPatchSize;
    limits.maxTessellationControlPerVertexInputComponents = components;
    limits.maxTessellationControlPerVertexOutputComponents = components;
    limits.maxTessellationControlPerPatchOutputComponents = components;
    limits.maxTessellationControlTotalOutputComponents = components * hal::kMaxPatchSize;
    limits.maxTessellationEvaluationInputComponents = components;
    limits.maxTessellationEvaluationOutputComponents = components;
}

void set_geometry_limits(const hal::Capabilities& caps, VkPhysicalDeviceLimits& limits) {
    limits.maxGeometryShaderInvocations = caps.max_geometry_invocations;
    limits.maxGeometryInputComponents = caps.max_varying_locations * kComponentsPerLocation;
    limits.maxGeometryOutputComponents = caps.max_varying_locations * kComponentsPerLocation;
    limits.maxGeometryOutputVertices = caps.max_geometry_vertices;
    limits.maxGeometryTotalOutputComponents = caps.max_geometry_components;
}

void set_sampling_limits(const hal::Capabilities& caps, VkPhysicalDeviceLimits& limits) {
    limits.subTexelPrecisionBits = caps.subtexel_bits;
    limits.mipmapPrecisionBits = caps.subtexel_bits;
    limits.maxSamplerLodBias = caps.max_lod_bias;
    limits.maxSamplerAnisotropy = caps.max_anisotropy;
    limits.minTexelOffset = -caps.max_texel_offset - 1;
    limits.maxTexelOffset = caps.max_texel_offset;
    limits.minTexelGatherOffset = -hal::kMaxGatherOffset - 1;
    limits.maxTexelGatherOffset = hal::kMaxGatherOffset;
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
    limits.maxViewports = caps.max_viewports;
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

} // namespace

VkPhysicalDeviceLimits PhysicalDevice::limits() const {
    const hal::Capabilities& caps = capabilities();
    VkPhysicalDeviceLimits result = {.maxPushConstantsSize = kMaxPushConstantsSize,
                                     .timestampComputeAndGraphics = has(hal::Feature::Timestamps),
                                     .timestampPeriod = 1,
                                     .discreteQueuePriorities = 2};
    set_resource_limits(caps, result);
    set_descriptor_limits(caps, result);
    set_shader_limits(caps, result);
    set_sampling_limits(caps, result);
    set_drawing_limits(caps, result);
    if (!abilities.traits.has(Trait::WideLines)) {
        result.lineWidthRange[1] = 1;
        result.lineWidthGranularity = 0;
    }
    if (!abilities.traits.has(Trait::LargePoints)) {
        result.pointSizeRange[1] = 1;
        result.pointSizeGranularity = 0;
    }
    if (has(hal::Feature::Tessellation))
        set_tessellation_limits(caps, result);
    if (has(hal::Feature::GeometryShaders))
        set_geometry_limits(caps, result);
    return result;
}

} // namespace tepui::vk

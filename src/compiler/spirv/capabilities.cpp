#include "compiler/spirv/instructions.h"

#include <algorithm>

namespace tepui::spirv {
namespace {

constexpr spv::Capability kEverywhere[] = {
    spv::CapabilityMatrix,
    spv::CapabilityShader,
    spv::CapabilityGeometry,
    spv::CapabilityGeometryPointSize,
    spv::CapabilityGeometryStreams,
    spv::CapabilityTessellation,
    spv::CapabilityTessellationPointSize,
    spv::CapabilityTransformFeedback,
    spv::CapabilityMultiViewport,
    spv::CapabilityShaderLayer,
    spv::CapabilityShaderViewportIndex,
    spv::CapabilityShaderViewportIndexLayerEXT,
    spv::CapabilityClipDistance,
    spv::CapabilityCullDistance,
    spv::CapabilityDrawParameters,
    spv::CapabilityMultiView,
    spv::CapabilityDeviceGroup,

    spv::CapabilitySampleRateShading,
    spv::CapabilityDerivativeControl,
    spv::CapabilityInterpolationFunction,
    spv::CapabilityDemoteToHelperInvocation,
    spv::CapabilityStencilExportEXT,
    spv::CapabilitySampleMaskPostDepthCoverage,
    spv::CapabilityFragmentShaderPixelInterlockEXT,
    spv::CapabilityFragmentShaderSampleInterlockEXT,

    spv::CapabilityImageGatherExtended,
    spv::CapabilityStorageImageMultisample,
    spv::CapabilityImageCubeArray,
    spv::CapabilityInputAttachment,
    spv::CapabilityMinLod,
    spv::CapabilitySampled1D,
    spv::CapabilityImage1D,
    spv::CapabilitySampledCubeArray,
    spv::CapabilitySampledBuffer,
    spv::CapabilityImageBuffer,
    spv::CapabilityImageMSArray,
    spv::CapabilityStorageImageExtendedFormats,
    spv::CapabilityImageQuery,
    spv::CapabilityStorageImageReadWithoutFormat,
    spv::CapabilityStorageImageWriteWithoutFormat,

    spv::CapabilityUniformBufferArrayDynamicIndexing,
    spv::CapabilitySampledImageArrayDynamicIndexing,
    spv::CapabilityStorageBufferArrayDynamicIndexing,
    spv::CapabilityStorageImageArrayDynamicIndexing,
    spv::CapabilityInputAttachmentArrayDynamicIndexing,
    spv::CapabilityUniformTexelBufferArrayDynamicIndexing,
    spv::CapabilityStorageTexelBufferArrayDynamicIndexing,
    spv::CapabilityShaderNonUniform,
    spv::CapabilityRuntimeDescriptorArray,
    spv::CapabilityUniformBufferArrayNonUniformIndexing,
    spv::CapabilitySampledImageArrayNonUniformIndexing,
    spv::CapabilityStorageBufferArrayNonUniformIndexing,
    spv::CapabilityStorageImageArrayNonUniformIndexing,
    spv::CapabilityInputAttachmentArrayNonUniformIndexing,
    spv::CapabilityUniformTexelBufferArrayNonUniformIndexing,
    spv::CapabilityStorageTexelBufferArrayNonUniformIndexing,

    spv::CapabilityVariablePointersStorageBuffer,
    spv::CapabilityVariablePointers,
    spv::CapabilityPhysicalStorageBufferAddresses,
    spv::CapabilityWorkgroupMemoryExplicitLayoutKHR,
    spv::CapabilityVulkanMemoryModel,
    spv::CapabilityVulkanMemoryModelDeviceScope,
    spv::CapabilityAtomicFloat32AddEXT,
    spv::CapabilityAtomicFloat32MinMaxEXT,

    spv::CapabilityGroupNonUniform,
    spv::CapabilityGroupNonUniformVote,
    spv::CapabilityGroupNonUniformArithmetic,
    spv::CapabilityGroupNonUniformBallot,
    spv::CapabilityGroupNonUniformShuffle,
    spv::CapabilityGroupNonUniformShuffleRelative,
    spv::CapabilityGroupNonUniformClustered,
    spv::CapabilityGroupNonUniformQuad,
    spv::CapabilityGroupNonUniformRotateKHR,
    spv::CapabilitySubgroupBallotKHR,
    spv::CapabilitySubgroupVoteKHR,

    spv::CapabilityDotProduct,
    spv::CapabilityDotProductInputAll,
    spv::CapabilityDotProductInput4x8BitPacked,
    spv::CapabilitySignedZeroInfNanPreserve,
    spv::CapabilityRoundingModeRTE,
    spv::CapabilityShaderClockKHR,
    spv::CapabilityExpectAssumeKHR,
};

constexpr spv::Capability kOfOtherBitSizes[] = {
    spv::CapabilityInt8,
    spv::CapabilityInt16,
    spv::CapabilityInt64,
    spv::CapabilityFloat16,
    spv::CapabilityFloat64,
    spv::CapabilityStorageBuffer8BitAccess,
    spv::CapabilityUniformAndStorageBuffer8BitAccess,
    spv::CapabilityStoragePushConstant8,
    spv::CapabilityStorageBuffer16BitAccess,
    spv::CapabilityUniformAndStorageBuffer16BitAccess,
    spv::CapabilityStoragePushConstant16,
    spv::CapabilityStorageInputOutput16,
    spv::CapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR,
    spv::CapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR,
    spv::CapabilityDotProductInput4x8Bit,
    spv::CapabilityInt64Atomics,
    spv::CapabilityInt64ImageEXT,
    spv::CapabilityAtomicFloat64AddEXT,
    spv::CapabilityAtomicFloat64MinMaxEXT,
};

constexpr spv::Capability kOfOpenGl[] = {
    spv::CapabilityAtomicStorage,
    spv::CapabilityAtomicStorageOps,
    spv::CapabilitySampledRect,
    spv::CapabilityImageRect,
};

// A capability, and one that it declares implicitly. Only those that are asked for are listed.
constexpr std::pair<spv::Capability, spv::Capability> kImplied[] = {
    {spv::CapabilityInt64Atomics, spv::CapabilityInt64},
    {spv::CapabilityDotProductInput4x8Bit, spv::CapabilityInt8},
    {spv::CapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR,
     spv::CapabilityWorkgroupMemoryExplicitLayoutKHR},
    {spv::CapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR,
     spv::CapabilityWorkgroupMemoryExplicitLayoutKHR},
};

} // namespace

void declare_capability(Context& context, uint32_t capability) {
    const Options& options = context.options;
    const bool is_supported = std::ranges::count(kEverywhere, capability) ||
                              (options.all_bit_sizes && std::ranges::count(kOfOtherBitSizes, capability)) ||
                              (options.opengl && std::ranges::count(kOfOpenGl, capability));
    if (!is_supported)
        fail("capability %s is not supported", capability_name(capability));
    context.capabilities.insert(capability);
    for (const auto& [declared, implied] : kImplied) {
        if (declared == capability)
            context.capabilities.insert(implied);
    }
    // Hardly any other does without it.
    if (capability != spv::CapabilityMatrix)
        context.capabilities.insert(spv::CapabilityShader);
}

} // namespace tepui::spirv

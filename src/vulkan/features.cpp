#include "vulkan/extensions.h"
#include "vulkan/format.h"
#include "vulkan/physical_device.h"

namespace tepui::vk {
namespace {

// An extension's feature struct: a row of booleans after the usual two members.
struct FeatureStruct {
    VkStructureType type;
    uint32_t count;
    uint64_t offered;
    Extension provider;

    bool has(uint32_t index) const { return offered >> index & 1; }
};

constexpr FeatureStruct kFeatureStructs[] = {
#define FEATURES(type, count, offered, provider) {type, count, offered, Extension::provider},
#include "vk_features.inc"
#undef FEATURES
};

// Calls `visit(member, is_offered)` for each member of each feature struct in a chain.
template <typename Visitor>
void for_each_feature(const PhysicalDevice& device, const void* next, const Visitor& visit) {
    for (auto* link = static_cast<VkBaseOutStructure*>(const_cast<void*>(next)); link; link = link->pNext) {
        const auto* known = std::ranges::find(kFeatureStructs, link->sType, &FeatureStruct::type);
        for (uint32_t index = 0; known != std::end(kFeatureStructs) && index < known->count; ++index)
            visit(reinterpret_cast<VkBool32*>(link + 1)[index],
                  known->has(index) && is_offered(&device, known->provider));
    }
}

bool includes(const VkPhysicalDeviceFeatures& offered, const VkPhysicalDeviceFeatures& wanted) {
    using Members = std::array<VkBool32, sizeof(offered) / sizeof(VkBool32)>;
    return std::ranges::equal(
        std::bit_cast<Members>(offered), std::bit_cast<Members>(wanted),
        [](VkBool32 is_offered, VkBool32 is_wanted) { return is_offered || !is_wanted; });
}

bool filters_all(const PhysicalDevice& device, VkFormat first, VkFormat last) {
    for (int format = first; format <= last; ++format) {
        if (!format_features(device, static_cast<VkFormat>(format)).has(hal::FormatFeature::Filtered))
            return false;
    }
    return true;
}

bool stores_extended_formats(const PhysicalDevice& device) {
    constexpr VkFormat kExtended[] = {
        VK_FORMAT_R16G16_SFLOAT,
        VK_FORMAT_B10G11R11_UFLOAT_PACK32,
        VK_FORMAT_R16_SFLOAT,
        VK_FORMAT_R16G16B16A16_UNORM,
        VK_FORMAT_A2B10G10R10_UNORM_PACK32,
        VK_FORMAT_R16G16_UNORM,
        VK_FORMAT_R8G8_UNORM,
        VK_FORMAT_R16_UNORM,
        VK_FORMAT_R8_UNORM,
        VK_FORMAT_R16G16B16A16_SNORM,
        VK_FORMAT_R16G16_SNORM,
        VK_FORMAT_R8G8_SNORM,
        VK_FORMAT_R16_SNORM,
        VK_FORMAT_R8_SNORM,
        VK_FORMAT_R16G16_SINT,
        VK_FORMAT_R8G8_SINT,
        VK_FORMAT_R16_SINT,
        VK_FORMAT_R8_SINT,
        VK_FORMAT_A2B10G10R10_UINT_PACK32,
        VK_FORMAT_R16G16_UINT,
        VK_FORMAT_R8G8_UINT,
        VK_FORMAT_R16_UINT,
        VK_FORMAT_R8_UINT,
    };
    return std::ranges::all_of(kExtended, [&](VkFormat format) {
        return format_features(device, format).has(hal::FormatFeature::Storage);
    });
}

} // namespace

VkPhysicalDeviceFeatures PhysicalDevice::features() const {
    using enum hal::Feature;
    return {
        .robustBufferAccess = true,
        .fullDrawIndexUint32 = true,
        .imageCubeArray = has(CubeArrays),
        .independentBlend = has(IndependentBlend),
        .sampleRateShading = has(SampleShading),
        .dualSrcBlend = has(DualSourceBlend),
        .logicOp = has(LogicOp),
        .multiDrawIndirect = true,
        .drawIndirectFirstInstance = true,
        .depthClamp = has(DepthClamp),
        .depthBiasClamp = has(DepthBiasClamp),
        .fillModeNonSolid = has(PolygonModes),
        .depthBounds = has(DepthBounds),
        .wideLines = capabilities().max_line_width >= 8,
        .largePoints = capabilities().max_point_size >= 64,
        .alphaToOne = true,
        .samplerAnisotropy = has(Anisotropy),
        .textureCompressionETC2 =
            filters_all(*this, VK_FORMAT_ETC2_R8G8B8_UNORM_BLOCK, VK_FORMAT_EAC_R11G11_SNORM_BLOCK),
        .textureCompressionBC = filters_all(*this, VK_FORMAT_BC1_RGB_UNORM_BLOCK, VK_FORMAT_BC7_SRGB_BLOCK),
        .occlusionQueryPrecise = true,
        .vertexPipelineStoresAndAtomics = has(StoresInGraphics),
        .fragmentStoresAndAtomics = has(StoresInGraphics),
        .shaderImageGatherExtended = true,
        .shaderStorageImageExtendedFormats = stores_extended_formats(*this),
        .shaderStorageImageMultisample = true,
        .shaderStorageImageReadWithoutFormat = true,
        .shaderStorageImageWriteWithoutFormat = true,
        .shaderUniformBufferArrayDynamicIndexing = has(DynamicResourceIndexing),
        .shaderSampledImageArrayDynamicIndexing = has(DynamicResourceIndexing),
        .shaderStorageBufferArrayDynamicIndexing = has(DynamicResourceIndexing),
        .shaderStorageImageArrayDynamicIndexing = has(DynamicResourceIndexing),
        .shaderClipDistance = has(ClipAndCullDistances),
        .shaderCullDistance = has(ClipAndCullDistances),
        .shaderFloat64 = has_all_bit_sizes(),
        .shaderInt64 = has_all_bit_sizes(),
        .shaderInt16 = has_all_bit_sizes(),
        .shaderResourceMinLod = true,
        .variableMultisampleRate = true,
        .inheritedQueries = true,
    };
}

bool PhysicalDevice::has_features(const VkDeviceCreateInfo& info) const {
    const auto* chained = find_in_chain<VkPhysicalDeviceFeatures2>(info.pNext);
    const VkPhysicalDeviceFeatures* core = chained ? &chained->features : info.pEnabledFeatures;
    bool has_all = !core || includes(features(), *core);
    for_each_feature(*this, info.pNext,
                     [&](VkBool32 is_wanted, bool is_offered) { has_all &= is_offered || !is_wanted; });
    return has_all;
}

void GetPhysicalDeviceFeatures(VkPhysicalDevice handle, VkPhysicalDeviceFeatures* features) {
    *features = PhysicalDevice::from(handle)->features();
}

void GetPhysicalDeviceFeatures2(VkPhysicalDevice handle, VkPhysicalDeviceFeatures2* features) {
    GetPhysicalDeviceFeatures(handle, &features->features);
    for_each_feature(*PhysicalDevice::from(handle), features->pNext,
                     [](VkBool32& member, bool is_offered) { member = is_offered; });
}

} // namespace tepui::vk

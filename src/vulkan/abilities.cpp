#include "vulkan/abilities.h"

#include "vulkan/format.h"

namespace tepui::vk {
namespace {

using namespace ability_names;
using hal::FormatFeature;

struct Version {
    uint32_t number;
    Abilities needs;
};

constexpr Version kVersions[] = {
#define VERSION(major, minor, ...)                                                                           \
    {VK_MAKE_API_VERSION(0, major, minor, VK_HEADER_VERSION), Abilities::of(__VA_ARGS__)},
#include "vk_versions.inc"
#undef VERSION
};

// The least that the features wideLines, largePoints and multiViewport ask for.
constexpr float kWideLine = 8;
constexpr float kLargePoint = 64;
constexpr uint32_t kManyViewports = 16;

// A trait needs all of its rows: a feature of each format from the first to the last.
struct FormatRule {
    Trait trait;
    FormatFeature feature;
    VkFormat first;
    VkFormat last = first;
};

constexpr FormatRule kFormatRules[] = {
    {Etc2, FormatFeature::Filtered, VK_FORMAT_ETC2_R8G8B8_UNORM_BLOCK, VK_FORMAT_EAC_R11G11_SNORM_BLOCK},
    {Bc, FormatFeature::Filtered, VK_FORMAT_BC1_RGB_UNORM_BLOCK, VK_FORMAT_BC7_SRGB_BLOCK},
    {Astc, FormatFeature::Filtered, VK_FORMAT_ASTC_4x4_UNORM_BLOCK, VK_FORMAT_ASTC_12x12_SRGB_BLOCK},
    {FloatImageAtomics, FormatFeature::StorageAtomic, VK_FORMAT_R32_SFLOAT},
    {Int64ImageAtomics, FormatFeature::StorageAtomic, VK_FORMAT_R64_UINT, VK_FORMAT_R64_SINT},
    {ExtendedStorage, FormatFeature::Storage, VK_FORMAT_R8_UNORM, VK_FORMAT_R8_SNORM},
    {ExtendedStorage, FormatFeature::Storage, VK_FORMAT_R8_UINT, VK_FORMAT_R8_SINT},
    {ExtendedStorage, FormatFeature::Storage, VK_FORMAT_R8G8_UNORM, VK_FORMAT_R8G8_SNORM},
    {ExtendedStorage, FormatFeature::Storage, VK_FORMAT_R8G8_UINT, VK_FORMAT_R8G8_SINT},
    {ExtendedStorage, FormatFeature::Storage, VK_FORMAT_R16_UNORM, VK_FORMAT_R16_SNORM},
    {ExtendedStorage, FormatFeature::Storage, VK_FORMAT_R16_UINT, VK_FORMAT_R16G16_SNORM},
    {ExtendedStorage, FormatFeature::Storage, VK_FORMAT_R16G16_UINT, VK_FORMAT_R16G16_SFLOAT},
    {ExtendedStorage, FormatFeature::Storage, VK_FORMAT_R16G16B16A16_UNORM, VK_FORMAT_R16G16B16A16_SNORM},
    {ExtendedStorage, FormatFeature::Storage, VK_FORMAT_A2B10G10R10_UNORM_PACK32},
    {ExtendedStorage, FormatFeature::Storage, VK_FORMAT_A2B10G10R10_UINT_PACK32},
    {ExtendedStorage, FormatFeature::Storage, VK_FORMAT_B10G11R11_UFLOAT_PACK32},
};

bool holds(const hal::Device& driver, const FormatRule& rule) {
    for (int format = rule.first; format <= rule.last; ++format) {
        if (!format_features(driver, static_cast<VkFormat>(format)).has(rule.feature))
            return false;
    }
    return true;
}

} // namespace

Abilities abilities_of(const hal::Device& driver) {
    const hal::Capabilities& caps = driver.capabilities();
    Flags<Trait> traits = Flags<Trait>::all();
    traits.set(WideLines, caps.max_line_width >= kWideLine);
    traits.set(LargePoints, caps.max_point_size >= kLargePoint);
    traits.set(ManyViewports, caps.max_viewports >= kManyViewports);
    for (const FormatRule& rule : kFormatRules) {
        if (!holds(driver, rule))
            traits.set(rule.trait, false);
    }
    return {caps.features, traits};
}

uint32_t highest_version(const Abilities& abilities) {
    uint32_t highest = 0;
    for (const Version& version : kVersions) {
        if (!abilities.include(version.needs))
            break;
        highest = version.number;
    }
    return highest;
}

} // namespace tepui::vk

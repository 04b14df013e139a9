// Shows the driver's listings: each stage is an executable.

#include "vulkan/pipeline/pipeline.h"

namespace tepui::vk {
namespace {

struct Representation {
    std::string_view name;
    std::string_view description;
    std::string hal::Listing::*text;
};

constexpr Representation kRepresentations[] = {
    {"IR", "The shader as the back end takes it", &hal::Listing::ir},
    {"Machine code", "The shader's code under default state", &hal::Listing::machine_code},
};

// A library has none.
std::vector<hal::Listing> listings_of(VkPipeline handle) {
    const Ref<hal::Program>& code = Pipeline::from(handle)->program.code;
    return code ? code->listings() : std::vector<hal::Listing>();
}

hal::Listing listing_of(const VkPipelineExecutableInfoKHR& info) {
    std::vector<hal::Listing> listings = listings_of(info.pipeline);
    if (info.executableIndex >= listings.size())
        fail(VK_ERROR_UNKNOWN, "the pipeline has no executable %u", info.executableIndex);
    return std::move(listings[info.executableIndex]);
}

// Cuts the text short to leave room for its terminator. Returns whether all of it fitted.
bool copy_text(std::span<char> to, std::string_view text) {
    std::ranges::fill(to, '\0');
    return !to.empty() && text.copy(to.data(), to.size() - 1) == text.size();
}

VkShaderStageFlags stage_named(std::string_view name) {
    for (unsigned index = 0; index < ir::kStageCount; ++index) {
        if (const auto stage = static_cast<ir::Stage>(index); ir::stage_name(stage) == name)
            return stage_bit(stage);
    }
    return 0;
}

} // namespace

VkResult GetPipelineExecutablePropertiesKHR(VkDevice device, const VkPipelineInfoKHR* info, uint32_t* count,
                                            VkPipelineExecutablePropertiesKHR* properties) {
    return enumerate(listings_of(info->pipeline), count, properties,
                     [&](VkPipelineExecutablePropertiesKHR& to, const hal::Listing& listing) {
                         to.stages = stage_named(listing.stage);
                         copy_text(to.name, listing.stage);
                         copy_text(to.description, "The " + listing.stage + " shader");
                         to.subgroupSize = Device::from(device)->physical.capabilities().subgroup_size;
                     });
}

VkResult GetPipelineExecutableStatisticsKHR(VkDevice, const VkPipelineExecutableInfoKHR* info,
                                            uint32_t* count, VkPipelineExecutableStatisticKHR* statistics) {
    const hal::Listing listing = listing_of(*info);
    return enumerate(kRepresentations, count, statistics,
                     [&](VkPipelineExecutableStatisticKHR& to, const Representation& kind) {
                         copy_text(to.name, std::string(kind.name) + " lines");
                         copy_text(to.description, "The length of that representation");
                         to.format = VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR;
                         to.value.u64 = std::ranges::count(listing.*kind.text, '\n');
                     });
}

VkResult
GetPipelineExecutableInternalRepresentationsKHR(VkDevice, const VkPipelineExecutableInfoKHR* info,
                                                uint32_t* count,
                                                VkPipelineExecutableInternalRepresentationKHR* texts) {
    const hal::Listing listing = listing_of(*info);
    bool all_fitted = true;
    const auto assign = [&](VkPipelineExecutableInternalRepresentationKHR& to, const Representation& kind) {
        const std::string& text = listing.*kind.text;
        copy_text(to.name, kind.name);
        copy_text(to.description, kind.description);
        to.isText = true;
        to.dataSize = std::min(to.pData ? to.dataSize : SIZE_MAX, text.size() + 1);
        if (to.pData)
            all_fitted &= copy_text({static_cast<char*>(to.pData), to.dataSize}, text);
    };
    const VkResult result = enumerate(kRepresentations, count, texts, assign);
    return all_fitted ? result : VK_INCOMPLETE;
}

} // namespace tepui::vk

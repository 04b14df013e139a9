// VK_EXT_extended_dynamic_state3 has these commands even without their features, whose extensions we lack.

#include "vulkan/object.h"

namespace tepui::vk {
namespace {

[[noreturn]] void refuse(const char* command) {
    fail(VK_ERROR_FEATURE_NOT_PRESENT, "vk%s needs a feature that is not offered", command);
}

} // namespace

#define REFUSED(name, ...)                                                                                   \
    void name(VkCommandBuffer, __VA_ARGS__) {                                                                \
        refuse(#name);                                                                                       \
    }
REFUSED(CmdSetConservativeRasterizationModeEXT, VkConservativeRasterizationModeEXT)
REFUSED(CmdSetCoverageModulationModeNV, VkCoverageModulationModeNV)
REFUSED(CmdSetCoverageModulationTableEnableNV, VkBool32)
REFUSED(CmdSetCoverageModulationTableNV, uint32_t, const float*)
REFUSED(CmdSetCoverageReductionModeNV, VkCoverageReductionModeNV)
REFUSED(CmdSetCoverageToColorEnableNV, VkBool32)
REFUSED(CmdSetCoverageToColorLocationNV, uint32_t)
REFUSED(CmdSetExtraPrimitiveOverestimationSizeEXT, float)
REFUSED(CmdSetRepresentativeFragmentTestEnableNV, VkBool32)
REFUSED(CmdSetSampleLocationsEnableEXT, VkBool32)
REFUSED(CmdSetShadingRateImageEnableNV, VkBool32)
REFUSED(CmdSetViewportSwizzleNV, uint32_t, uint32_t, const VkViewportSwizzleNV*)
REFUSED(CmdSetViewportWScalingEnableNV, VkBool32)
#undef REFUSED

} // namespace tepui::vk

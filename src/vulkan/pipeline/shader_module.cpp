#include "vulkan/pipeline/shader_module.h"

#include "compiler/pipeline.h"
#include "compiler/spirv/translate.h"
#include "vulkan/pipeline/runtime_constants.h"

namespace tepui::vk {
namespace {

std::span<const uint8_t> code_of(const VkShaderModuleCreateInfo& info) {
    return {reinterpret_cast<const uint8_t*>(info.pCode), info.codeSize};
}

[[noreturn]] void reject(const std::string& error) {
    fail(VK_ERROR_UNKNOWN, "SPIR-V: %s", error.c_str());
}

struct ShaderModule : Object<ShaderModule, VkShaderModule> {
    ShaderModule(Device&, const VkShaderModuleCreateInfo& info) {
        const std::span<const uint8_t> given = code_of(info);
        if (const std::string error = spirv::check_framing(given); !error.empty())
            reject(error);
        code.assign(given.begin(), given.end());
    }

    std::vector<uint8_t> code;
};

std::span<const uint8_t> code_of(const VkPipelineShaderStageCreateInfo& stage) {
    if (stage.module)
        return ShaderModule::from(stage.module)->code;
    const auto* chained = find_in_chain<VkShaderModuleCreateInfo>(stage.pNext);
    return chained ? code_of(*chained) : std::span<const uint8_t>();
}

ir::Stage to_stage(VkShaderStageFlagBits stage) {
    switch (stage) {
    case VK_SHADER_STAGE_VERTEX_BIT: return ir::Stage::Vertex;
    case VK_SHADER_STAGE_FRAGMENT_BIT: return ir::Stage::Fragment;
    case VK_SHADER_STAGE_COMPUTE_BIT: return ir::Stage::Compute;
    default: fail(VK_ERROR_FEATURE_NOT_PRESENT, "shader stage 0x%x is not supported", stage);
    }
}

std::vector<spirv::Specialization> specializations(const VkSpecializationInfo* info) {
    std::vector<spirv::Specialization> result;
    if (!info)
        return result;
    static_assert(std::endian::native == std::endian::little);
    for (const VkSpecializationMapEntry& entry : std::span(info->pMapEntries, info->mapEntryCount)) {
        if (entry.offset > info->dataSize || entry.size > info->dataSize - entry.offset)
            fail(VK_ERROR_UNKNOWN, "specialization constant %u is outside its data", entry.constantID);
        uint64_t bits = 0;
        std::memcpy(&bits, static_cast<const uint8_t*>(info->pData) + entry.offset,
                    std::min(entry.size, sizeof(bits)));
        result.push_back({entry.constantID, bits});
    }
    return result;
}

} // namespace

std::unique_ptr<ir::Shader> compile_stage(const Device& device, const VkPipelineShaderStageCreateInfo& stage,
                                          VkPipelineCreateFlags flags) {
    const std::vector<spirv::Specialization> constants = specializations(stage.pSpecializationInfo);
    const spirv::Options options = {.stage = to_stage(stage.stage),
                                    .entry_point = stage.pName,
                                    .specializations = constants,
                                    .all_bit_sizes = device.physical.has_all_bit_sizes()};
    std::string error;
    std::unique_ptr<ir::Shader> shader = spirv::translate(code_of(stage), options, error);
    if (!shader)
        reject(error);
    compiler::dump(*shader, "from SPIR-V");
    apply_runtime_constants(*shader, kMaxPushConstantsSize, flags & VK_PIPELINE_CREATE_DISPATCH_BASE_BIT);
    if (!compiler::prepare(*shader, error))
        reject(error);
    return shader;
}

VkResult CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo* info,
                            const VkAllocationCallbacks* callbacks, VkShaderModule* module) {
    return create<ShaderModule>(device, callbacks, module, *info);
}

void DestroyShaderModule(VkDevice device, VkShaderModule module, const VkAllocationCallbacks* callbacks) {
    destroy<ShaderModule>(device, module, callbacks);
}

} // namespace tepui::vk

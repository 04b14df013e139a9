#include "vulkan/pipeline/shader_module.h"

#include "compiler/spirv/translate.h"

namespace tepui::vk {
namespace {

StageCode code_of(const VkShaderModuleCreateInfo& info) {
    const std::span code(reinterpret_cast<const uint8_t*>(info.pCode), info.codeSize);
    return {code, digest_of(code)};
}

struct ShaderModule : Object<ShaderModule, VkShaderModule> {
    ShaderModule(Device&, const VkShaderModuleCreateInfo& info) {
        const StageCode given = code_of(info);
        if (const std::string error = spirv::check_framing(given.code); !error.empty())
            reject_spirv(error);
        code.assign(given.code.begin(), given.code.end());
        identifier = given.identifier;
    }

    std::vector<uint8_t> code;
    Digest identifier;
};

void answer_identifier(const Digest& digest, VkShaderModuleIdentifierEXT& identifier) {
    identifier.identifierSize = digest.size();
    std::ranges::copy(digest, identifier.identifier);
}

} // namespace

void reject_spirv(const std::string& error) {
    fail(VK_ERROR_UNKNOWN, "SPIR-V: %s", error.c_str());
}

StageCode StageCode::of(const VkPipelineShaderStageCreateInfo& stage) {
    if (const ShaderModule* module = ShaderModule::from(stage.module))
        return {module->code, module->identifier};
    if (const auto* chained = find_in_chain<VkShaderModuleCreateInfo>(stage.pNext))
        return code_of(*chained);
    StageCode result;
    const auto* named = find_in_chain<VkPipelineShaderStageModuleIdentifierCreateInfoEXT>(stage.pNext);
    if (named && named->identifierSize == result.identifier.size())
        std::copy_n(named->pIdentifier, named->identifierSize, result.identifier.begin());
    return result;
}

VkResult CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo* info,
                            const VkAllocationCallbacks* callbacks, VkShaderModule* module) {
    return create<ShaderModule>(device, callbacks, module, *info);
}

void DestroyShaderModule(VkDevice device, VkShaderModule module, const VkAllocationCallbacks* callbacks) {
    destroy<ShaderModule>(device, module, callbacks);
}

void GetShaderModuleIdentifierEXT(VkDevice, VkShaderModule module, VkShaderModuleIdentifierEXT* identifier) {
    answer_identifier(ShaderModule::from(module)->identifier, *identifier);
}

void GetShaderModuleCreateInfoIdentifierEXT(VkDevice, const VkShaderModuleCreateInfo* info,
                                            VkShaderModuleIdentifierEXT* identifier) {
    answer_identifier(code_of(*info).identifier, *identifier);
}

} // namespace tepui::vk

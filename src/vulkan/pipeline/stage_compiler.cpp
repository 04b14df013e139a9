#include "vulkan/pipeline/stage_compiler.h"

#include "compiler/pipeline.h"
#include "compiler/spirv/translate.h"
#include "vulkan/pipeline/runtime_constants.h"
#include "vulkan/pipeline/shader_module.h"

#include <chrono>

namespace tepui::vk {
namespace {

uint64_t nanoseconds() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

VkPipelineCreationFeedback feedback_since(uint64_t start, bool is_hit) {
    constexpr VkFlags kHit = VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT;
    return {VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT | (is_hit ? kHit : 0), nanoseconds() - start};
}

ir::Stage to_stage(VkShaderStageFlagBits stage) {
    const unsigned index = std::countr_zero<uint32_t>(stage);
    if (index >= ir::kStageCount)
        fail(VK_ERROR_FEATURE_NOT_PRESENT, "shader stage 0x%x is not supported", stage);
    return static_cast<ir::Stage>(index);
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

// Of all that translate() reads, given the device.
Digest cache_key(const Digest& module, const spirv::Options& options, bool has_first_workgroup) {
    std::vector<uint64_t> words = {static_cast<uint64_t>(*options.stage), has_first_workgroup,
                                   options.specializations.size()};
    for (const spirv::Specialization& constant : options.specializations)
        words.insert(words.end(), {constant.id, constant.bits});
    words.insert(words.end(), module.begin(), module.end());
    words.insert(words.end(), options.entry_point.begin(), options.entry_point.end());
    return digest_of({reinterpret_cast<const uint8_t*>(words.data()), std::span(words).size_bytes()});
}

std::unique_ptr<ir::Shader> translate(std::span<const uint8_t> code, const spirv::Options& options,
                                      bool has_first_workgroup) {
    std::string error;
    std::unique_ptr<ir::Shader> shader = spirv::translate(code, options, error);
    if (!shader)
        reject_spirv(error);
    compiler::dump(*shader, "from SPIR-V");
    apply_runtime_constants(*shader, kMaxPushConstantsSize, has_first_workgroup);
    if (!compiler::prepare(*shader, error))
        reject_spirv(error);
    return shader;
}

} // namespace

StageCompiler::StageCompiler(const Device& device, PipelineCache* cache, VkPipelineCreateFlags flags,
                             const void* chain)
    : device_(device), cache_(cache), flags_(flags),
      feedback_(find_in_chain<VkPipelineCreationFeedbackCreateInfo>(chain)), start_(nanoseconds()) {
    if (feedback_) {
        *feedback_->pPipelineCreationFeedback = {};
        std::fill_n(feedback_->pPipelineStageCreationFeedbacks, feedback_->pipelineStageCreationFeedbackCount,
                    VkPipelineCreationFeedback{});
    }
}

std::unique_ptr<ir::Shader> StageCompiler::compile(const VkPipelineShaderStageCreateInfo& stage,
                                                   uint32_t index) {
    using enum hal::Feature;
    const uint64_t start = nanoseconds();
    const std::vector<spirv::Specialization> constants = specializations(stage.pSpecializationInfo);
    const spirv::Options options = {
        .stage = to_stage(stage.stage),
        .entry_point = stage.pName,
        .specializations = constants,
        .all_bit_sizes = device_.physical.abilities.features.has_any({SmallTypes, Int64, Float64})};
    const bool has_first_workgroup = flags_ & VK_PIPELINE_CREATE_DISPATCH_BASE_BIT;
    const StageCode module = StageCode::of(stage);
    const Digest key = cache_key(module.identifier, options, has_first_workgroup);

    std::unique_ptr<ir::Shader> shader = cache_ ? cache_->find(key) : nullptr;
    const bool is_hit = shader != nullptr;
    ++(is_hit ? hits_ : misses_);
    if (!is_hit) {
        if (flags_ & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT)
            throw Failure{VK_PIPELINE_COMPILE_REQUIRED};
        shader = translate(module.code, options, has_first_workgroup);
        if (cache_)
            cache_->insert(key, *shader);
    }
    if (feedback_ && index < feedback_->pipelineStageCreationFeedbackCount)
        feedback_->pPipelineStageCreationFeedbacks[index] = feedback_since(start, is_hit);
    return shader;
}

void StageCompiler::report() const {
    if (feedback_)
        *feedback_->pPipelineCreationFeedback = feedback_since(start_, hits_ > 0 && misses_ == 0);
}

} // namespace tepui::vk

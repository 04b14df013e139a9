#pragma once

#include "compiler/analysis/usage.h"
#include "compiler/pipeline.h"
#include "drivers/gpu_base/variant_cache.h"
#include "tepui/program.h"

namespace tepui::vulkan_tier {

struct LinkedStage {
    std::unique_ptr<ir::Shader> shader; // null if the program lacks the stage
    compiler::ShaderUsage usage;
};

// A program's stages, linked and lowered, and where they find their descriptors. The slots that it uses are
// gathered in a table, which is laid out as a set is. A subgroup is one invocation.
class LinkedProgram {
public:
    LinkedProgram(hal::ProgramDesc desc, const compiler::BackendOptions& options);

    const LinkedStage& operator[](ir::Stage stage) const { return stages_[static_cast<size_t>(stage)]; }
    // Of a `resource`'s first element, in its set or in the table of slots.
    uint32_t descriptor_index(const ir::Immediates& resource) const;

    std::vector<compiler::ResourceUsage> slots; // in the table's order
    uint32_t slot_count = 0;
    uint8_t set_mask = 0;
    uint32_t constants_size = 0; // the bytes that it may read; a larger size means all

private:
    std::array<LinkedStage, ir::kStageCount> stages_;
    std::array<std::vector<uint32_t>, hal::kMaxSets> sets_;
};

// A driver adds its variants. Several threads may record with one program.
class Program : public hal::Program {
public:
    Program(hal::ProgramDesc desc, const compiler::BackendOptions& options)
        : linked(std::move(desc), options) {}

    const LinkedProgram linked;
};

} // namespace tepui::vulkan_tier

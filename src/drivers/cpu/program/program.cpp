#include "drivers/cpu/program/program.h"

#include "compiler/ir/builder.h"
#include "compiler/pipeline.h"
#include "drivers/cpu/geometry/positions_first.h"

#include <algorithm>

namespace tepui::cpu {

namespace {

std::atomic<uint32_t> programs_created = 0;

uint32_t declared_constants_size(const ir::Shader& shader) {
    uint64_t size = 0;
    for (const auto& variable : shader.variables) {
        if (variable->mode == ir::Mode::mem_push_const)
            size = std::max(size, variable->type->explicit_size());
    }
    return size > 0 && size < Program::kMaxConstantsSize ? size : Program::kMaxConstantsSize;
}

bool is_buffer(ir::ResourceKind kind) {
    return kind == ir::ResourceKind::UniformBuffer || kind == ir::ResourceKind::StorageBuffer;
}

} // namespace

Program::Program(hal::ProgramDesc desc) : number(++programs_created) {
    for (unsigned set = 0; set < hal::kMaxSets; ++set)
        set_layouts_[set].assign(desc.sets[set].begin(), desc.sets[set].end());
    for (std::unique_ptr<ir::Shader>& shader : desc.shaders) {
        const ir::Stage stage = shader->stage;
        (stage == ir::Stage::Vertex     ? vertex
         : stage == ir::Stage::Fragment ? fragment
                                        : compute)
            .shader = std::move(shader);
    }

    if (vertex.shader)
        compiler::link_stages(*vertex.shader, fragment.shader.get());
    for (ProgramStage* stage : {&vertex, &fragment, &compute}) {
        if (stage->shader)
            lower(*stage);
    }

    vertex_format = VertexFormat(vertex.usage, fragment.usage);
    if (vertex.shader)
        positions_first = gains_from_positions_first(*vertex.shader, vertex.usage);
    if (fragment.shader)
        fragment_effects = FragmentEffects(*fragment.shader, fragment.usage);
    for (const compiler::IoUsage& input : vertex.usage.inputs)
        attributes |= 1u << input.location;
}

void Program::lower(ProgramStage& stage) {
    const uint32_t declared_size = declared_constants_size(*stage.shader);
    compiler::lower_for_backend(*stage.shader, {});
    stage.usage = compiler::gather_usage(*stage.shader);
    constants_size = std::max(constants_size, std::min(stage.usage.push_constant_bytes, declared_size));

    for (const compiler::ResourceUsage& resource : stage.usage.resources) {
        uint32_t& count = slot_counts[static_cast<unsigned>(resource.kind)];
        if (resource.set == ir::kSlotSet)
            count = std::max(count, resource.binding + resource.count);
    }
    ir::for_each_instr(stage.shader->entry->body, [&](const ir::Instr* instr) {
        if (instr->op != ir::Op::resource)
            return;
        const ir::Immediates& resource = instr->as<ir::Intrinsic>()->imm;
        const std::optional<uint64_t> element = ir::constant_bits(instr->source(0));
        if (is_buffer(resource.resource) || !element)
            return;
        DescriptorIndex index = locate(resource.resource, resource.set, resource.binding);
        index.element += std::min<uint64_t>(*element, resource.count - 1);
        if (std::ranges::find(stage.images, index) == stage.images.end())
            stage.images.push_back(index);
    });
}

DescriptorIndex Program::locate(ir::ResourceKind kind, uint32_t set, uint32_t binding) const {
    if (set == ir::kSlotSet)
        return {static_cast<uint32_t>(kind), binding};
    return {kSlotTables + set, set_layouts_[set][binding]};
}

} // namespace tepui::cpu

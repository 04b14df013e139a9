#include "drivers/amd/compiler/geometry_layout.h"

#include "compiler/ir/rewrite.h"
#include "compiler/lower/vertex_inputs.h"
#include "util/log.h"

#include <algorithm>

namespace tepui::amd {

namespace {

// Each of the four shader engines has a part of the ring, which must hold a wave's output in every stream.
constexpr uint32_t kMostStreamWords =
    kGeometryRingBytes / 4 / kWaveLanes / hal::kMaxStreams / sizeof(uint32_t);

} // namespace

GeometryLayout::GeometryLayout(const vulkan_tier::LinkedProgram& program) {
    const vulkan_tier::LinkedStage& stage = program[ir::Stage::Geometry];
    for (compiler::IoUsage input : stage.usage.inputs) {
        input.location %= compiler::kLocationsPerVertex;
        if (std::ranges::find(inputs, input) == inputs.end())
            inputs.push_back(input);
    }
    output_words = std::max<uint32_t>(stage.usage.outputs.size(), 1);
    output_vertices = std::max(stage.shader->info.output_vertices, 1u);
    ir::for_each_instr(*stage.shader, [&](const ir::Instr* instr) {
        if (instr->op == ir::Op::emit_vertex || instr->op == ir::Op::end_primitive)
            stream_count = std::max<uint32_t>(stream_count, instr->as<ir::Intrinsic>()->imm.stream + 1);
    });
    if (stream_words() > kMostStreamWords)
        throw CompileError{strprintf("the geometry shader emits more than %u components", kMostStreamWords)};
}

} // namespace tepui::amd

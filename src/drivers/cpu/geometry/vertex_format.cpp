#include "drivers/cpu/geometry/vertex_format.h"

#include <algorithm>

namespace tepui::cpu {

using ir::Builtin;

namespace {

uint8_t distance_mask(const compiler::ShaderUsage& usage, Builtin builtin) {
    const uint32_t location = ir::builtin_location(builtin);
    return usage.output_mask(location) | usage.output_mask(location + 1) << 4;
}

void add_once(RecordLayout& layout, uint32_t location) {
    if (slot_of(layout, location) == layout.size())
        layout.push_back(location);
}

} // namespace

VertexFormat::VertexFormat(ir::Stage stage, const compiler::ShaderUsage& outputs,
                           const compiler::ShaderUsage& fragment)
    : clip_mask(distance_mask(outputs, Builtin::ClipDistance)),
      cull_mask(distance_mask(outputs, Builtin::CullDistance)), stride(sizeof(Vertex)) {
    const auto writes = [&](Builtin builtin) {
        return outputs.output_mask(ir::builtin_location(builtin)) != 0;
    };
    const auto reserve = [this](size_t vectors) {
        return std::exchange(stride, stride + vectors * sizeof(Float4));
    };
    if (writes(Builtin::PointSize))
        point_size = reserve(1);
    if (clip_mask)
        clip_distances = reserve(2);
    if (cull_mask)
        cull_distances = reserve(2);
    has_layer = writes(Builtin::Layer);
    has_viewport = writes(Builtin::ViewportIndex);
    has_edge_flag = writes(Builtin::EdgeFlag) && stage == ir::Stage::Vertex;
    if (has_layer || has_viewport || has_edge_flag || stage == ir::Stage::Geometry)
        routing = reserve(1);

    for (const compiler::IoUsage& output : outputs.outputs) {
        if (output.location >= kCapturedLocations)
            add_once(captured_locations, output.location);
    }
    captured = reserve(captured_locations.size());

    // Unless a shader writes it, the primitive's own number is its id.
    for (const compiler::IoUsage& input : fragment.inputs) {
        if (input.location != ir::builtin_location(Builtin::PrimitiveId) || writes(Builtin::PrimitiveId))
            add_once(locations, input.location);
    }
    for (Builtin builtin : {Builtin::Layer, Builtin::ViewportIndex, Builtin::PrimitiveId}) {
        if (fragment.system_values.has(builtin) && writes(builtin))
            add_once(locations, ir::builtin_location(builtin));
    }
    varyings = reserve(locations.size());
}

VertexFormat::VertexFormat(const RecordLayout& layout)
    : locations(layout), stride(layout.size() * sizeof(Float4)) {}

uint32_t slot_of(const RecordLayout& layout, uint32_t location) {
    return std::ranges::find(layout, location) - layout.begin();
}

} // namespace tepui::cpu

#include "compiler/ir/builder.h"
#include "compiler/ir/empty_shader.h"
#include "compiler/ir/text.h"
#include "compiler/pass_table.h"
#include "drivers/amd/compiler/translator.h"
#include "util/log.h"

#include <algorithm>

namespace tepui::amd {

using ir::Builtin;
using ir::Stage;
using vulkan_tier::LinkedProgram;

namespace {

class ComputeTranslator final : public Translator {
public:
    explicit ComputeTranslator(const LinkedProgram& linked) : Translator(linked, Stage::Compute) {}

private:
    static constexpr unsigned kGroupId = ComputeUserData, kThreadId = kGroupId + 3;

    void build() override {
        begin(LLVMAMDGPUCSCallConv, std::vector(kThreadId + 1, i32), kThreadId);
        set_attribute("amdgpu-flat-work-group-size",
                      strprintf("%1$u,%1$u", shader->info.workgroup_invocations()));
        translate_stage(Stage::Compute);
    }

    Value load_input(const ir::Immediates&) override { return number(0); }

    // A workgroup is dispatched as one row of threads.
    Value system_value(Builtin builtin) override {
        switch (builtin) {
        case Builtin::LocalInvocationIndex: return argument(kThreadId);
        case Builtin::WorkgroupId:
            return join(std::array{argument(kGroupId), argument(kGroupId + 1), argument(kGroupId + 2)});
        case Builtin::WorkgroupCount:
            return load_constant(integers(32, 3), user_data(GroupCounts), number(0));
        default: throw CompileError{"a compute shader reads a system value that the GPU lacks"};
        }
    }
};

unsigned distance_mask(const compiler::ShaderUsage& usage, Builtin builtin) {
    return usage.output_mask(ir::builtin_location(builtin)) |
           usage.output_mask(ir::builtin_location(builtin) + 1) << 4;
}

} // namespace

bool writes(const compiler::ShaderUsage& usage, Builtin builtin) {
    return usage.output_mask(ir::builtin_location(builtin));
}

unsigned capture_mask(const ir::Shader& shader) {
    unsigned mask = 0;
    for (const ir::Capture& capture : shader.captures)
        mask |= 1u << capture.buffer;
    return mask;
}

const vulkan_tier::LinkedStage& last_vertex_stage(const LinkedProgram& program) {
    return program[program[Stage::Geometry].shader ? Stage::Geometry : Stage::Vertex];
}

bool numbers_primitives(const LinkedProgram& program) {
    return !program[Stage::Geometry].shader &&
           program[Stage::Fragment].usage.input_mask(kPrimitiveIdLocation);
}

std::vector<Varying> varyings_of(const LinkedProgram& program, const PixelKey& key) {
    const compiler::ShaderUsage& usage = program[Stage::Fragment].usage;
    std::vector<Varying> varyings;
    for (const compiler::IoUsage& input : usage.inputs) {
        const Varying varying{input.location, input.interpolation == ir::Interpolation::Flat};
        if (std::ranges::find(varyings, varying) == varyings.end())
            varyings.push_back(varying);
    }
    if (usage.system_values.has(Builtin::PointCoord) || key.smooths_points)
        varyings.push_back({kPointCoordLocation});
    return varyings;
}

std::vector<uint32_t> parameters_of(const LinkedProgram& program) {
    std::vector<uint32_t> locations;
    for (const Varying& varying : varyings_of(program)) {
        const bool is_written = last_vertex_stage(program).usage.output_mask(varying.location) ||
                                (varying.location == kPrimitiveIdLocation && numbers_primitives(program));
        if (is_written && (locations.empty() || locations.back() != varying.location))
            locations.push_back(varying.location);
    }
    return locations;
}

uint32_t attribute_mask(const LinkedProgram& program) {
    uint32_t mask = 0;
    for (const compiler::IoUsage& input : program[Stage::Vertex].usage.inputs)
        mask |= input.location < hal::kMaxVertexAttributes ? 1u << input.location : 0;
    return mask;
}

PaClVsOutCntl position_outputs(const LinkedProgram& program, const VertexKey& key) {
    const compiler::ShaderUsage& usage = last_vertex_stage(program).usage;
    PaClVsOutCntl control{.clip_mask = distance_mask(usage, Builtin::ClipDistance),
                          .point_size = key.exports_point_size,
                          .edge_flag = writes(usage, Builtin::EdgeFlag),
                          .layer = writes(usage, Builtin::Layer),
                          .viewport = writes(usage, Builtin::ViewportIndex),
                          .bypass_vertex_rate = true,
                          .bypass_primitive_rate = true};
    control.cull_mask =
        distance_mask(usage, Builtin::CullDistance) << std::bit_width(control.clip_mask) & UINT8_MAX;
    const unsigned distances = control.clip_mask | control.cull_mask;
    control.distance_vectors = (distances % 16 != 0) | (distances >= 16) << 1;
    control.has_misc_vector = control.point_size || control.edge_flag || control.layer || control.viewport;
    control.misc_side_bus = control.has_misc_vector || distances;
    return control;
}

unsigned depth_export_mask(const compiler::ShaderUsage& usage, const PixelKey& key) {
    return writes(usage, Builtin::FragDepth) | writes(usage, Builtin::FragStencil) << 1 |
           key.exports_mask << 2;
}

bool discards(const compiler::ShaderUsage& usage, const PixelKey& key) {
    return usage.discards || key.smooths_points;
}

bool needs_empty_export(const compiler::ShaderUsage& usage, const PixelKey& key) {
    return discards(usage, key) && !key.color_count() && !depth_export_mask(usage, key);
}

hal::ProgramDesc with_pixel_shader(hal::ProgramDesc desc) {
    if (desc.shaders.back()->stage < Stage::Fragment)
        desc.shaders.push_back(ir::empty_shader(Stage::Fragment));
    return desc;
}

Binary compile(const LinkedProgram& program, Stage stage, const ShaderKey& key, bool with_assembly) {
    switch (stage) {
    case Stage::Vertex: return compile_vertex(program, key.vertex, with_assembly);
    case Stage::Geometry: return compile_geometry(program, key.vertex.attributes, with_assembly);
    case Stage::Fragment: return compile_pixel(program, key.pixel, with_assembly);
    case Stage::Compute: return ComputeTranslator(program).run(with_assembly);
    default: throw CompileError{"the driver has no " + std::string(stage_name(stage)) + " shaders"};
    }
}

std::vector<hal::Listing> list(const LinkedProgram& program) {
    std::vector<hal::Listing> listings;
    for (unsigned index = 0; index < ir::kStageCount; ++index) {
        const auto stage = static_cast<Stage>(index);
        if (const ir::Shader* shader = program[stage].shader.get())
            listings.push_back(
                {std::string(stage_name(stage)), ir::print(*shader),
                 compile(program, stage, {.pixel = {{ExportFormat::Float16}}}, true).assembly});
    }
    return listings;
}

} // namespace tepui::amd

#include "gl/fixed/host_vertex.h"

#include "compiler/ir/interpret.h"
#include "compiler/pipeline.h"
#include "gl/fixed/compatibility.h"
#include "gl/program/combination.h"
#include "gl/program/fixed_stages.h"
#include "gl/program/selection.h"
#include "util/float_mode.h"

#include <algorithm>
#include <cmath>

namespace tepui::gl {
namespace {

constexpr size_t kMaxStages = 16;
constexpr size_t kVerticesAtOnce = 32;

struct HostStage : RefCounted {
    Ref<LinkedProgram> program;
    linker::FixedOperations operations;
    Executable executable;
    std::unique_ptr<ir::Shader> shader;
};

Ref<HostStage> make_stage(Context& context, const StagePrograms& programs,
                          const linker::FixedOperations& operations) {
    const DefaultFloatMode float_mode;
    const auto stage = make_ref<HostStage>();
    stage->program = programs[0];
    stage->operations = operations;
    std::string log;
    auto shaders = combine(context, programs, operations, stage->executable, log);
    if (shaders.empty() || !compiler::prepare(*shaders[0], log))
        invalid_operation("the vertex stage cannot run: %s", log.c_str());
    stage->shader = std::move(shaders[0]);
    compiler::optimize(*stage->shader);
    compiler::remove_unused_variables(*stage->shader, ir::Modes::all());
    return stage;
}

const HostStage& current_stage(Context& context, linker::HostOutputs outputs) {
    StagePrograms programs = graphics_programs(context);
    const linker::FixedOperations operations = add_host_vertex_stage(context, programs, outputs);
    std::vector<Ref<RefCounted>>& stages = context.compatibility->host_stages;
    for (const Ref<RefCounted>& each : stages) {
        const auto& stage = static_cast<const HostStage&>(*each);
        if (stage.program.get() == programs[0] && stage.operations == operations)
            return stage;
    }
    if (stages.size() == kMaxStages)
        stages.erase(stages.begin());
    return static_cast<const HostStage&>(*stages.emplace_back(make_stage(context, programs, operations)));
}

// It has the uniforms and their buffers. Textures read as zero.
class Host : public ir::InterpreterHost {
public:
    Host(Context& context, const Executable& executable) : context_(context), executable_(executable) {
        for (const auto& [values, offset] : executable.constants) {
            constants_.resize(std::max(constants_.size(), offset + values->constants.size()));
            std::ranges::copy(values->constants, constants_.begin() + offset);
            for (const BuiltinConstant& constant : values->builtin_constants)
                read_builtin_uniform(context, constant.source, &constants_[offset + constant.offset]);
        }
        push_constants = constants_;
    }

    std::span<uint8_t> buffer(ir::Mode mode, const ir::ResourceName& name) override {
        for (const ResourceSlot& slot : executable_.uniform_buffers) {
            const IndexedBinding& binding = context_.uniform_buffers[slot.unit()];
            if (mode != ir::Mode::mem_ubo || slot.index != name.binding + name.element || !binding.buffer)
                continue;
            const hal::BufferRange range = binding.buffer->range(binding.offset);
            return {const_cast<uint8_t*>(binding.buffer->read(context_.stream)) + range.offset, range.size};
        }
        return {};
    }

private:
    Context& context_;
    const Executable& executable_;
    std::vector<uint8_t> constants_;
};

HostVertex collect(ir::Locations& outputs) {
    HostVertex vertex;
    const auto read = [&](auto& value, uint32_t location) {
        std::memcpy(&value, &outputs.at(location), sizeof(value));
    };
    read(vertex.clip, ir::builtin_location(ir::Builtin::Position));
    read(vertex.clip_distances, ir::builtin_location(ir::Builtin::ClipDistance));
    read(vertex.colors[0], linker::kHostFrontColor);
    read(vertex.colors[1], linker::kHostBackColor);
    read(vertex.secondary_color, linker::kHostSecondaryColor);
    read(vertex.texture_coords, linker::kHostTexCoords);
    read(vertex.fog, linker::kHostFogCoord);
    return vertex;
}

} // namespace

std::vector<HostVertex> transform_vertices(Context& context, std::span<const uint32_t> indices,
                                           bool only_positions,
                                           FunctionRef<Vec4(unsigned attribute, uint32_t index)> fetch) {
    const HostStage& stage =
        current_stage(context, only_positions ? linker::HostOutputs::Position : linker::HostOutputs::All);
    Host host(context, stage.executable);
    std::vector<ir::Invocation> invocations(std::min(indices.size(), kVerticesAtOnce));
    std::vector<HostVertex> vertices;
    vertices.reserve(indices.size());
    for (; !indices.empty(); indices = indices.subspan(invocations.size())) {
        invocations.resize(std::min(indices.size(), kVerticesAtOnce));
        for (size_t lane = 0; lane < invocations.size(); ++lane) {
            ir::Locations& inputs = invocations[lane].inputs;
            inputs.at(ir::Builtin::VertexIndex) = indices[lane];
            for (const unsigned attribute : SetBits(stage.executable.attributes))
                std::memcpy(&inputs.at(attribute), fetch(attribute, indices[lane]).data(), sizeof(Vec4));
        }
        std::string error;
        if (!ir::interpret(*stage.shader, host, invocations, error))
            fail(GL_OUT_OF_MEMORY, "the vertex shader cannot run on the host: %s", error.c_str());
        for (ir::Invocation& invocation : invocations)
            vertices.push_back(collect(invocation.outputs[0]));
    }
    return vertices;
}

bool is_two_sided(const Context& context) {
    const State& state = context.state;
    if (program_of_stage(context, ir::Stage::Vertex) || state.has(Cap::VertexProgram))
        return state.has(Cap::ProgramTwoSide);
    return state.has(Cap::Lighting) && state.lighting.two_side;
}

float distance_inside(const State& state, const HostVertex& vertex, unsigned boundary) {
    const unsigned axis = boundary / 2;
    if (axis > 2) {
        const unsigned plane = boundary - 6;
        return state.clip_planes() >> plane & 1 ? vertex.clip_distances[plane] : 0;
    }
    if (axis == 2 && state.has(Cap::DepthClamp))
        return 0;
    if (axis == 2 && boundary % 2 && state.transform.clip_depth_mode == GL_ZERO_TO_ONE)
        return vertex.clip[axis];
    return vertex.clip[3] + (boundary % 2 ? vertex.clip[axis] : -vertex.clip[axis]);
}

bool is_inside(const State& state, const HostVertex& vertex) {
    const unsigned first = state.has(Cap::RasterPositionUnclipped) ? 4 : 0; // past the planes of x and y
    for (unsigned boundary = first; boundary < kClipBoundaries; ++boundary) {
        if (distance_inside(state, vertex, boundary) < 0)
            return false;
    }
    return vertex.clip[3] > 0;
}

Vec4 window_position(const State& state, const Vec4& clip) {
    const auto& [box, near, far] = state.viewports[0];
    const auto fraction = [&](float coordinate) { return 0.5 * coordinate / clip[3] + 0.5; };
    const float y = state.transform.clip_origin == GL_UPPER_LEFT ? -clip[1] : clip[1];
    const double depth =
        state.transform.clip_depth_mode == GL_ZERO_TO_ONE ? clip[2] / clip[3] : fraction(clip[2]);
    return {static_cast<float>(box.x + box.width * fraction(clip[0])),
            static_cast<float>(box.y + box.height * fraction(y)), std::lerp(near, far, saturate(depth)),
            clip[3]};
}

} // namespace tepui::gl

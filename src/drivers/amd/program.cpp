#include "drivers/amd/program.h"

#include "compiler/lower/vertex_inputs.h"
#include "drivers/amd/hardware/words.h"
#include "util/log.h"
#include "util/options.h"

#include <algorithm>

namespace tepui::amd {

using ir::Builtin;
using ir::Stage;

namespace {

constexpr uint32_t kCodeAlignment = 256;
// The hardware fetches this far past the last instruction.
constexpr uint32_t kPrefetchBytes = 256;
constexpr uint32_t kScratchWaves = 32;
constexpr uint32_t kSharedGranule = 1024;
constexpr uint32_t kFourComponents = 4;
constexpr uint32_t kGroupsInWave = 2, kUsualPrimitiveGroup = 128;
// The highest vector register that a stage is given.
constexpr uint32_t kAllInputs = 3;
enum Scenario : uint32_t { NoScenario = 0, NumbersPrimitives = 1, RunsGeometryShader = 3 };

class Loader {
public:
    Loader(drm::Node& node, std::initializer_list<const Binary*> binaries) {
        uint64_t size = kPrefetchBytes;
        for (const Binary* binary : binaries) {
            size += align_up(binary->bytes.size(), kCodeAlignment);
            ring_.wave_bytes = std::max(ring_.wave_bytes, binary->scratch_bytes);
        }
        pipeline->code = node.allocate(size);
        if (ring_.wave_bytes)
            pipeline->scratch = node.allocate(uint64_t{ring_.waves} * ring_.wave_bytes);
        if (!pipeline->code || (ring_.wave_bytes && !pipeline->scratch))
            throw std::bad_alloc();
    }

    template <typename Record>
    void set(Register<Record> which, const Record& value) {
        pipeline->settings.push_back({which.address, word_of(value)});
    }

    void load(const Binary& binary, Register<Word> address, Register<ShaderResources1> resources,
              uint32_t of_stage, Register<ScratchRing> ring) {
        uint8_t* bytes = pipeline->code->data() + used_;
        std::ranges::copy(binary.bytes, bytes);
        const uint64_t scratch = pipeline->scratch ? pipeline->scratch->address() : 0;
        const auto descriptor = words_of(
            BufferDescriptor{.low = low_word(scratch), .high = high_word(scratch), .swizzled = true});
        for (unsigned word = 0; word < binary.scratch_words.size(); ++word) {
            for (uint32_t place : binary.scratch_words[word])
                std::memcpy(bytes + place, &descriptor[word], sizeof(uint32_t));
        }
        const uint64_t start = (pipeline->code->address() + used_) >> kAddressShift;
        used_ += align_up(binary.bytes.size(), kCodeAlignment);
        set(address[0], {low_word(start)});
        set(address[1], {high_word(start)});
        ShaderResources1 value = binary.resources;
        value.sgpr_blocks = 0;
        value.of_stage = of_stage;
        set(resources, value);
        if (ring_.wave_bytes)
            set(ring, ring_);
    }

    const Ref<Pipeline> pipeline = make_ref<Pipeline>();

private:
    ScratchRing ring_{kScratchWaves};
    uint64_t used_ = 0;
};

hal::Topology topology_of(ir::Primitive emitted) {
    return emitted == ir::Primitive::Points      ? hal::Topology::Points
           : emitted == ir::Primitive::LineStrip ? hal::Topology::LineStrip
                                                 : hal::Topology::TriangleStrip;
}

void bypass_geometry_stage(Loader& loader, bool has_numbers) {
    loader.set(reg::kVgtShaderStagesEn, {.primitive_groups = kGroupsInWave});
    loader.set(reg::kGeCntl, {.primitive_group = kUsualPrimitiveGroup});
    loader.set(reg::kVgtGsMode, {.scenario = has_numbers ? NumbersPrimitives : NoScenario});
    loader.set(reg::kVgtPrimitiveidEn, {has_numbers});
}

void enable_geometry_stage(Loader& loader, const ir::ShaderInfo& info) {
    constexpr uint32_t kRunsVertexShader = 2, kCopiesFromRing = 2, kCutsWithin128 = 3, kCutsWithin256 = 2;
    loader.set(reg::kVgtShaderStagesEn, {kRunsVertexShader, true, kCopiesFromRing, kGroupsInWave});
    loader.set(reg::kVgtGsMode, {.scenario = RunsGeometryShader,
                                 .cut_mode = info.output_vertices <= 128 ? kCutsWithin128 : kCutsWithin256,
                                 .geometry_write_optimize = true,
                                 .on_chip = 1});
    loader.set(reg::kVgtPrimitiveidEn, {0});
    // The hardware ends a group only after the primitive that takes it past its limit of vertices.
    const uint32_t vertices = kWaveLanes + 1 - compiler::vertices_in(info.input_primitive);
    const uint32_t primitives = kWaveLanes / info.invocations;
    loader.set(reg::kVgtGsOnchipCntl, {vertices, primitives, primitives * info.invocations});
    loader.set(reg::kGeCntl, {primitives, vertices});
    loader.set(reg::kVgtGsInstanceCnt, {true, info.invocations});
    loader.set(reg::kVgtGsOutPrimType,
               {info.output_primitive == ir::Primitive::Points      ? OutputPrimitive::Points
                : info.output_primitive == ir::Primitive::LineStrip ? OutputPrimitive::LineStrip
                                                                    : OutputPrimitive::TriangleStrip});
}

void load_geometry_stage(Loader& loader, const Binary& binary, const GeometryLayout& layout, uint64_t ring) {
    loader.load(binary, reg::kSpiShaderPgmEs, reg::kSpiShaderPgmRsrc1Gs,
                to_word(GeometryResources{.ordered_memory = true, .inputs = kAllInputs}),
                reg::kSpiTmpringSize);
    const uint32_t shared_bytes = kWaveLanes * layout.input_stride() * sizeof(uint32_t);
    loader.set(reg::kSpiShaderPgmRsrc2Gs, {.scratch = binary.scratch_bytes != 0,
                                           .user_sgprs = VertexUserData,
                                           .vertex_inputs = kAllInputs,
                                           .lds_bytes = align_up(shared_bytes, kSharedGranule)});
    for (Register<Word> user_data : {reg::kSpiShaderUserDataGs, reg::kSpiShaderUserDataVs})
        loader.set(user_data[GeometryRing], {low_word(ring)});
    // With this size, the shader is told the lanes that have shaded its vertices.
    loader.set(reg::kVgtEsgsRingItemsize, {1});
    loader.set(reg::kVgtGsMaxVertOut, {layout.output_vertices});
    loader.set(reg::kVgtGsvsRingItemsize, {layout.stream_count * layout.stream_words()});
    for (uint32_t stream = 0; stream < hal::kMaxStreams; ++stream) {
        loader.set(reg::kVgtGsVertItemsize[stream], {stream < layout.stream_count ? layout.output_words : 0});
        if (stream > 0)
            loader.set(reg::kVgtGsvsRingOffset[stream - 1],
                       {std::min(stream, layout.stream_count) * layout.stream_words()});
    }
}

void connect_stages(Loader& loader, const vulkan_tier::LinkedProgram& linked, const PixelKey& key) {
    const std::vector<Varying> varyings = varyings_of(linked, key);
    const std::vector<uint32_t> parameters = parameters_of(linked);
    for (unsigned index = 0; index < varyings.size(); ++index) {
        const auto parameter = static_cast<uint32_t>(std::ranges::find(parameters, varyings[index].location) -
                                                     parameters.begin());
        const bool is_exported = parameter < parameters.size();
        loader.set(reg::kSpiPsInputCntl[index],
                   {.parameter = is_exported ? parameter : 0,
                    .uses_default = !is_exported,
                    .flat = is_exported && varyings[index].is_flat,
                    .point_coord = varyings[index].location == kPointCoordLocation});
    }
    loader.set(reg::kSpiVsOutConfig, {std::max<uint32_t>(parameters.size(), 1), parameters.empty()});
    loader.set(reg::kSpiPsInControl, {static_cast<uint32_t>(varyings.size())});
    const PaClVsOutCntl& outputs = loader.pipeline->outputs;
    uint32_t formats = 0;
    for (int index = 0; index <= outputs.has_misc_vector + std::popcount(outputs.distance_vectors); ++index)
        formats |= kFourComponents << 4 * index;
    loader.set(reg::kSpiShaderPosFormat, {formats});
}

void set_pixel_outputs(Loader& loader, const vulkan_tier::LinkedStage& stage, const PixelKey& key) {
    uint32_t formats = 0, mask = 0;
    for (unsigned attachment = key.formats.size(); attachment-- > 0;) {
        if (key.formats[attachment] == ExportFormat::None)
            continue;
        formats = formats << 4 | static_cast<uint32_t>(key.formats[attachment]);
        mask |= 0xfu << 4 * attachment;
    }
    if (needs_empty_export(stage.usage, key))
        formats = static_cast<uint32_t>(ExportFormat::R32);
    const unsigned exported = depth_export_mask(stage.usage, key);
    constexpr ExportFormat kByComponents[] = {ExportFormat::None, ExportFormat::R32, ExportFormat::Rg32,
                                              ExportFormat::Rgba32};
    loader.set(reg::kSpiShaderColFormat, {formats});
    loader.set(reg::kCbShaderMask, {mask});
    loader.set(reg::kSpiShaderZFormat, {static_cast<uint32_t>(kByComponents[std::bit_width(exported)])});
    const bool tests_first = stage.shader->info.early_fragment_tests,
               runs_always = stage.usage.writes_memory && !tests_first;
    loader.set(reg::kDbShaderControl, {.exports_depth = (exported & 1) && !tests_first,
                                       .exports_stencil = (exported & 2) && !tests_first,
                                       .order = runs_always ? DepthOrder::Late : DepthOrder::EarlyThenLate,
                                       .kills = discards(stage.usage, key),
                                       .exports_mask = key.exports_mask,
                                       .runs_if_hidden = runs_always,
                                       .runs_without_targets = stage.usage.writes_memory && tests_first,
                                       .tests_first = tests_first});
    constexpr uint32_t kAtSample = 2;
    loader.set(reg::kSpiBarycCntl, {.position_at = key.per_sample ? kAtSample : 0});
}

} // namespace

Program::Program(drm::Node& node, hal::ProgramDesc desc, Ref<drm::Buffer> geometry_ring)
    : vulkan_tier::Program(with_pixel_shader(std::move(desc)), kBackendOptions), node_(&node),
      geometry_ring_(std::move(geometry_ring)) {
    if (linked[Stage::Compute].shader) {
        pipelines_.get({}, [&] { return load_compute(); });
        return;
    }
    if (varyings_of(linked).size() > ir::kGenericLocations)
        throw CompileError{strprintf("the fragment shader has more than %u inputs", ir::kGenericLocations)};
    attributes = attribute_mask(linked);
    has_geometry_shader = linked[Stage::Geometry].shader != nullptr;
    if (has_geometry_shader) {
        geometry_layout_.emplace(linked);
        emitted_topology = topology_of(linked[Stage::Geometry].shader->info.output_primitive);
    }
    for (const ir::Capture& capture : last_vertex_stage(linked).shader->captures)
        capture_routes |= 1u << (hal::kMaxCaptureBuffers * capture.stream + capture.buffer);
    if (writes(last_vertex_stage(linked).usage, Builtin::ViewportIndex))
        viewport_count = hal::kMaxViewports;
    writes_point_size = writes(last_vertex_stage(linked).usage, Builtin::PointSize);
    const compiler::ShaderUsage& usage = linked[Stage::Fragment].usage;
    for (unsigned index = 0; index < hal::kMaxColorAttachments; ++index)
        color_outputs |= (usage.output_mask(index) || writes(usage, Builtin::FragColor)) << index;
    writes_sample_mask = writes(usage, Builtin::SampleMask);
    shades_samples = usage.system_values.has_any({Builtin::SampleId, Builtin::SamplePosition}) ||
                     std::ranges::count(usage.inputs, ir::Sampling::Sample, &compiler::IoUsage::sampling);
    depends_on_flip = usage.uses_derivatives || usage.system_values.has(Builtin::FragCoord);
}

Binary Program::compile(Stage stage, const ShaderKey& key) const {
    Binary binary = amd::compile(linked, stage, key, debug(Debug::Code));
    if (debug(Debug::Code))
        log_message("%s", binary.assembly.c_str());
    return binary;
}

Ref<Pipeline> Program::pipeline(const ShaderKey& key) {
    const std::lock_guard lock(mutex_);
    return pipelines_.get(key, [&]() -> Ref<Pipeline> {
        try {
            return load_graphics(key);
        } catch (const CompileError& error) {
            log_message("not drawing with this program: %s", error.message.c_str());
            return {};
        }
    });
}

Ref<Pipeline> Program::load_graphics(const ShaderKey& key) {
    if (varyings_of(linked, key.pixel).size() > ir::kGenericLocations)
        throw CompileError{"the fragment shader has too many inputs for smooth points"};
    const Binary& vertex = vertex_binaries_.get(key.vertex, [&] { return compile(Stage::Vertex, key); });
    const Binary& pixel = pixel_binaries_.get(key.pixel, [&] { return compile(Stage::Fragment, key); });
    const Binary no_code;
    const Binary& geometry =
        geometry_layout_
            ? geometry_binaries_.get(key.vertex.attributes, [&] { return compile(Stage::Geometry, key); })
            : no_code;
    const ir::Shader& last = *last_vertex_stage(linked).shader;
    Loader loader(*node_, {&geometry, &vertex, &pixel});
    if (geometry_layout_) {
        enable_geometry_stage(loader, last.info);
        load_geometry_stage(loader, geometry, *geometry_layout_, geometry_ring_->address());
    } else {
        bypass_geometry_stage(loader, numbers_primitives(linked));
    }
    loader.pipeline->outputs = position_outputs(linked, key.vertex);
    loader.load(vertex, reg::kSpiShaderPgmVs, reg::kSpiShaderPgmRsrc1Vs,
                to_word(VertexResources{.inputs = kAllInputs, .ordered_memory = true}), reg::kSpiTmpringSize);
    loader.set(reg::kSpiShaderPgmRsrc2Vs, {.scratch = vertex.scratch_bytes != 0,
                                           .user_sgprs = VertexUserData,
                                           .capture_buffers = key.vertex.captures ? capture_mask(last) : 0,
                                           .captures = key.vertex.captures});
    loader.load(pixel, reg::kSpiShaderPgmPs, reg::kSpiShaderPgmRsrc1Ps,
                to_word(PixelResources{.ordered_memory = true}), reg::kSpiTmpringSize);
    loader.set(reg::kSpiShaderPgmRsrc2Ps, {.scratch = pixel.scratch_bytes != 0, .user_sgprs = PixelUserData});
    loader.set(reg::kSpiPsInputEna, {pixel.enabled_inputs});
    loader.set(reg::kSpiPsInputAddr, {pixel.placed_inputs});
    for (const ir::Capture& capture : last.captures)
        loader.set(reg::kVgtStrmoutVtxStride[capture.buffer], {capture.stride / 4});
    connect_stages(loader, linked, key.pixel);
    set_pixel_outputs(loader, linked[Stage::Fragment], key.pixel);
    return loader.pipeline;
}

Ref<Pipeline> Program::load_compute() {
    const ir::ShaderInfo& info = linked[Stage::Compute].shader->info;
    const Binary binary = compile(Stage::Compute, {});
    Loader loader(*node_, {&binary});
    loader.load(binary, reg::kComputePgm, reg::kComputePgmRsrc1,
                to_word(ComputeResources{.ordered_memory = true}), reg::kComputeTmpringSize);
    loader.set(reg::kComputePgmRsrc2, {.scratch = binary.scratch_bytes != 0,
                                       .user_sgprs = ComputeUserData,
                                       .group_id_mask = 0b111,
                                       .thread_id_count = 1,
                                       .lds_bytes = align_up(info.shared_size, kSharedGranule)});
    for (unsigned axis = 0; axis < 3; ++axis)
        loader.set(reg::kComputeNumThread[axis], {axis ? 1 : info.workgroup_invocations()});
    return loader.pipeline;
}

} // namespace tepui::amd

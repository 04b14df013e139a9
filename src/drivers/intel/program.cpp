#include "drivers/intel/program.h"

#include "compiler/lower/vertex_inputs.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::intel {

using ir::Builtin;

namespace {

constexpr uint32_t kCodeAlignment = 64, kPrefetchedBytes = 128;
constexpr uint32_t kSmallestScratch = 1024, kScratchThreads = 384; // no stage of a GT2 numbers more
constexpr uint32_t kGeometryThreads = 336, kEightLaneDispatch = 3;
constexpr uint32_t kUrbBytes = 384 << 10, kVertexBytesWithGeometry = 128 << 10, kEntryAlignment = 64;
constexpr uint32_t kMostVertexEntries = 1856, kMostGeometryEntries = 640, kEntryMultiple = 8;
constexpr unsigned kVectorWords = 4, kMostCaptureEntries = 128;

Ref<drm::Buffer> allocate(drm::Node& node, uint64_t size) {
    Ref<drm::Buffer> buffer = node.allocate(size);
    if (!buffer)
        throw std::bad_alloc();
    return buffer;
}

Flags<vulkan_tier::DirtyBinding> origins_of(const Binding& binding) {
    using enum vulkan_tier::DirtyBinding;
    if (binding.source == Binding::Constants)
        return Constants;
    if (binding.source <= Binding::Parameters)
        return {Slots, Sets};
    return {};
}

// A sampler may have a border.
uint32_t heap_bytes_of(const LoadedStage* stage) {
    return !stage ? 0
                  : stage->bindings.size() * (kStateAlignment + sizeof(uint32_t)) +
                        stage->samplers.size() * (kStateAlignment + SamplerState::kBytes);
}

UrbSpace urb_space(UrbStage stage, uint32_t start, uint32_t end, uint32_t vectors, uint32_t most_entries) {
    const uint32_t bytes = align_up(vectors * kUrbVectorBytes, kEntryAlignment),
                   entries = std::min((end - start) / bytes, most_entries);
    return {stage, entries < kEntryMultiple ? entries : entries / kEntryMultiple * kEntryMultiple, bytes,
            start};
}

// Adds a word to a stream's list, in the last entry if it can.
void add_captured_word(std::vector<CaptureEntry>& entries, uint32_t buffer, std::optional<unsigned> word) {
    CaptureEntry* last = entries.empty() || entries.back().buffer != buffer ? nullptr : &entries.back();
    if (last && !word && last->is_hole && last->components != 0xf)
        last->components = last->components << 1 | 1;
    else if (last && word && !last->is_hole && last->vector == *word / kVectorWords &&
             last->components >> *word % kVectorWords == 0)
        last->components |= 1 << *word % kVectorWords;
    else
        entries.push_back(
            {1u << word.value_or(0) % kVectorWords, word.value_or(0) / kVectorWords, !word, buffer});
}

} // namespace

LoadedStage::LoadedStage(drm::Node& node, CompiledStage compiled) : CompiledStage(std::move(compiled)) {
    size_t size = align_up(constant_data.size(), kCodeAlignment);
    uint32_t scratch_bytes = 0;
    for (const Kernel& kernel : kernels) {
        code_addresses.push_back(size);
        size += align_up(kernel.code.size(), kCodeAlignment);
        scratch_bytes = std::max(scratch_bytes, kernel.scratch_bytes);
    }
    code_ = allocate(node, size + kPrefetchedBytes);
    constant_data_address = code_->address();
    std::ranges::copy(constant_data, code_->data());
    for (size_t index = 0; index < kernels.size(); ++index) {
        std::ranges::copy(std::exchange(kernels[index].code, {}), code_->data() + code_addresses[index]);
        code_addresses[index] += code_->address();
    }
    for (const PushedRange& range : pushed)
        pushed_from |= origins_of(range.buffer);
    for (const Binding& binding : bindings)
        table_from |= origins_of(binding);
    if (!scratch_bytes)
        return;
    scratch_size = std::bit_width((scratch_bytes - 1) / kSmallestScratch);
    scratch_ = allocate(node, uint64_t{kScratchThreads} * kSmallestScratch << scratch_size);
    scratch_address = scratch_->address();
}

Program::Program(drm::Node& node, hal::ProgramDesc desc)
    : vulkan_tier::Program(std::move(desc), {}), compiler(linked), node_(&node) {
    compute = load(ir::Stage::Compute);
    heap_bytes = heap_bytes_of(compute.get());
    if (compute)
        return;
    vertex = load(ir::Stage::Vertex);
    geometry = load(ir::Stage::Geometry);
    // The commonest variant, which also shows whether the shader fits. The others have the same resources.
    heap_bytes =
        heap_bytes_of(vertex.get()) + heap_bytes_of(geometry.get()) + heap_bytes_of(fragment({}).get());
    const auto writes = [&](Builtin builtin) {
        return linked[compiler.last_stage()].usage.output_mask(ir::builtin_location(builtin)) != 0;
    };
    viewport_count = writes(Builtin::ViewportIndex) ? hal::kMaxViewports : 1;
    writes_point_size = writes(Builtin::PointSize);
    writes_layer = writes(Builtin::Layer);
    describe_geometry();
    describe_captures();
    describe_attributes();
}

Ref<LoadedStage> Program::load(ir::Stage stage, const FragmentKey& key) const {
    return compiler.shader(stage) ? make_ref<LoadedStage>(*node_, compiler.compile(stage, key))
                                  : Ref<LoadedStage>();
}

Ref<LoadedStage> Program::fragment(FragmentKey key) {
    const compiler::ShaderUsage& usage = linked[ir::Stage::Fragment].usage;
    const auto is_per_sample = [](const compiler::IoUsage& input) {
        return input.sampling == ir::Sampling::Sample;
    };
    key.per_sample =
        key.samples > 1 &&
        (key.per_sample || usage.system_values.has_any({Builtin::SampleId, Builtin::SamplePosition}) ||
         std::ranges::any_of(usage.inputs, is_per_sample));
    key.flips_y &= usage.uses_derivatives || usage.system_values.has(Builtin::FragCoord);
    key.ignores_sample_mask &= usage.output_mask(ir::builtin_location(Builtin::SampleMask)) != 0;
    key.alpha_to_coverage &= key.targets > 1;
    const std::lock_guard lock(mutex_);
    return variants_.get(key, [&] { return load(ir::Stage::Fragment, key); });
}

void Program::describe_geometry() {
    const VertexMap& from_vertex = compiler.outputs(ir::Stage::Vertex);
    const uint32_t input_pairs =
        std::max(divide_up(std::popcount(vertex->attributes) + vertex->draw_vectors, 2), 1u);
    const uint32_t middle = geometry ? kConstantSpaceBytes + kVertexBytesWithGeometry : kUrbBytes;
    append(geometry_packets,
           urb_space(UrbStage::Vertex, kConstantSpaceBytes, middle,
                     std::max(2 * input_pairs, from_vertex.vector_count()), kMostVertexEntries));
    for (UrbStage unused : {UrbStage::Control, UrbStage::Evaluation})
        append(geometry_packets, urb_space(unused, kConstantSpaceBytes, kConstantSpaceBytes, 1, 0));
    append(geometry_packets, VertexShader{.code = vertex->code_addresses[0],
                                          .has_side_effects = vertex->has_side_effects,
                                          .scratch_size = vertex->scratch_size,
                                          .scratch = vertex->scratch_address,
                                          .read_length = input_pairs,
                                          .first_register = vertex->kernels[0].first_register,
                                          .enabled = true,
                                          .eight_lanes = true,
                                          .statistics = true,
                                          .max_threads = kGeometryThreads,
                                          .cull_distances = from_vertex.cull_mask()});
    if (!geometry) {
        append(geometry_packets,
               urb_space(UrbStage::Geometry, kConstantSpaceBytes, kConstantSpaceBytes, 1, 0));
        return append(geometry_packets, blank<GeometryShader>());
    }
    const ir::ShaderInfo& info = compiler.shader(ir::Stage::Geometry)->info;
    const VertexMap& outputs = compiler.outputs(ir::Stage::Geometry);
    const GeometryEntry entry(info, outputs, geometry->control_bits);
    const bool has_points = info.output_primitive == ir::Primitive::Points;
    append(geometry_packets,
           urb_space(UrbStage::Geometry, middle, kUrbBytes, 2 * entry.total_pairs, kMostGeometryEntries));
    append(geometry_packets, GeometryShader{.code = geometry->code_addresses[0],
                                            .input_vertices = compiler::vertices_in(info.input_primitive),
                                            .has_side_effects = geometry->has_side_effects,
                                            .scratch_size = geometry->scratch_size,
                                            .scratch = geometry->scratch_address,
                                            .first_register = geometry->kernels[0].first_register,
                                            .includes_handles = true,
                                            .output = has_points ? Primitives::Points
                                                      : info.output_primitive == ir::Primitive::LineStrip
                                                          ? Primitives::LineStrip
                                                          : Primitives::TriangleStrip,
                                            .vertex_vectors = 2 * entry.vertex_pairs,
                                            .enabled = true,
                                            .keeps_last_vertex = true,
                                            .includes_primitive_id = geometry->reads_primitive_id,
                                            .statistics = true,
                                            .dispatch_mode = kEightLaneDispatch,
                                            .invocations = info.invocations,
                                            .control_pairs = entry.control_pairs,
                                            .max_threads = kGeometryThreads,
                                            .controls_streams = has_points,
                                            .cull_distances = outputs.cull_mask(),
                                            .output_length = std::max(entry.vertex_pairs - 1, 1u),
                                            .output_offset = 1});
}

void Program::describe_captures() {
    std::vector<ir::Capture> captures = compiler.shader(compiler.last_stage())->captures;
    if (captures.empty())
        return;
    std::ranges::sort(captures, {}, [](const ir::Capture& one) { return std::pair(one.buffer, one.offset); });
    const VertexMap& outputs = compiler.outputs(compiler.last_stage());
    std::array<std::vector<CaptureEntry>, hal::kMaxStreams> streams;
    std::array<uint32_t, hal::kMaxCaptureBuffers> filled{};
    uint32_t* const strides[] = {&capture.stride0, &capture.stride1, &capture.stride2, &capture.stride3};
    CaptureList list;
    for (const ir::Capture& one : captures) {
        for (uint32_t& offset = filled[one.buffer]; offset < one.offset + one.count * sizeof(uint32_t);
             offset += sizeof(uint32_t)) {
            const uint32_t word = one.component + (offset - one.offset) / sizeof(uint32_t);
            add_captured_word(streams[one.stream], one.buffer,
                              offset < one.offset
                                  ? std::nullopt
                                  : outputs.word(one.location + word / kVectorWords, word % kVectorWords));
        }
        *strides[one.buffer] = one.stride;
        list.buffers_by_stream |= 1 << (one.stream * hal::kMaxCaptureBuffers + one.buffer);
    }
    const size_t rows = std::ranges::max(streams, {}, &std::vector<CaptureEntry>::size).size();
    if (rows > kMostCaptureEntries)
        throw CompileError{"a stream captures more than 128 vectors and gaps"};
    capture_packets.resize((CaptureList::kBytes + rows * hal::kMaxStreams * CaptureEntry::kBytes) /
                           sizeof(uint32_t));
    for (unsigned stream = 0; stream < hal::kMaxStreams; ++stream) {
        list.entries_by_stream |= streams[stream].size() << 8 * stream;
        for (size_t row = 0; row < streams[stream].size(); ++row)
            pack(streams[stream][row], capture_packets.data(),
                 CaptureList::kBits + (row * hal::kMaxStreams + stream) * CaptureEntry::kBits);
    }
    list.length = capture_packets.size() - kLengthBias;
    pack(list, capture_packets.data());
    capture.read_length0 = capture.read_length1 = capture.read_length2 = capture.read_length3 =
        divide_up(outputs.vector_count(), 2);
}

// Attribute n is the vector n places after the position.
void Program::describe_attributes() {
    const VertexMap& outputs = compiler.outputs(compiler.last_stage());
    const auto attribute_of = [&](uint32_t location) {
        const unsigned vector = outputs.word(location, 0).value_or(0) / kVectorWords;
        return vector < kClipDistanceVector ? 0 : 1u << (vector - kClipDistanceVector);
    };
    const uint32_t count = outputs.vector_count() - kClipDistanceVector,
                   primitive_id = ir::builtin_location(Builtin::PrimitiveId);
    attributes = {.read_offset = kClipDistanceVector / 2,
                  .read_length = std::max(divide_up(count, 2), 1u),
                  .count = count,
                  .forces_read_offset = true,
                  .forces_read_length = true,
                  .sprites = attribute_of(ir::builtin_location(Builtin::PointCoord)),
                  .flat = attribute_of(primitive_id),
                  .active_components = ~uint64_t{0}};
    if (attributes.flat && !linked[compiler.last_stage()].usage.output_mask(primitive_id)) {
        attributes.primitive_id_attribute = std::countr_zero(attributes.flat);
        attributes.primitive_id_components = 0xf;
    }
    for (Builtin builtin : kFlatBuiltins)
        attributes.flat |= attribute_of(ir::builtin_location(builtin));
    for (const compiler::IoUsage& input : linked[ir::Stage::Fragment].usage.inputs)
        attributes.flat |= input.interpolation == ir::Interpolation::Flat ? attribute_of(input.location) : 0;
}

} // namespace tepui::intel

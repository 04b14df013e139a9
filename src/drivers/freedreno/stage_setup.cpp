// Tells the hardware where a shader takes its inputs and leaves its outputs.

#include "drivers/freedreno/program.h"

#include "util/bits.h"

namespace tepui::freedreno {

namespace {

// With more, a core could hold too few waves of twice the width.
constexpr uint32_t kMostRegistersWhenDouble = 24, kDeepestBranchesWhenDouble = 32;
constexpr uint32_t kFlat = 1, kZero = 2;
constexpr uint32_t kPointS = 1, kPointT = 2, kPointOneMinusT = 3;
constexpr uint32_t kCoordinatesAtSample = 3;
constexpr uint32_t kAllDimensions = 3;

using TwoBitsEach = std::array<uint32_t, kVertexWords / 16>;

void set_two_bits(TwoBitsEach& words, uint32_t index, uint32_t value) {
    words[index / 16] |= value << index % 16 * 2;
}

void set_all(Commands& commands, Register<Word> first, std::span<const uint32_t> words) {
    for (uint32_t index = 0; index < words.size(); ++index)
        commands.set(first[index], {words[index]});
}

uint32_t branch_stack(const Binary& binary) {
    return divide_up(binary.branch_depth, 2);
}

void set_up_varyings(Commands& commands, const VertexLayout& layout) {
    TwoBitsEach modes{};
    std::array<uint32_t, kVertexWords / 32> unused{};
    for (uint32_t index = 0; index < kVertexWords; ++index) {
        if (index >= layout.varyings)
            unused[index / 32] |= 1u << index % 32;
        else if (!layout.words[index].is_written)
            set_two_bits(modes, index, index - layout.point_coordinates < 2 ? 0 : kZero);
        else if (layout.words[index].is_flat)
            set_two_bits(modes, index, kFlat);
    }
    set_all(commands, reg::kInterpolation, modes);
    set_all(commands, reg::kUnusedVaryings, unused);
    set_point_coordinates(commands, layout, false);
    commands.set(reg::kVaryingCount, {layout.varyings, kNoPlace, layout.varyings != 0, kNoPlace});
}

void set_up_fragment_inputs(Commands& commands, const Ports& inputs, bool has_varyings, bool is_per_sample) {
    const auto has = [&](uint32_t port) { return inputs[port].mask != 0; };
    const auto weights = [&](uint32_t index) { return inputs[kWeightsPort + index].number(); };
    const uint32_t coordinates = inputs[kCoordinatesPort].number();
    commands.set(reg::kPrefetchControl, {.omits_barycentrics = !has(kWeightsPort)});
    commands.set(reg::kValueRegisters, {inputs[kFacingPort].number(), inputs[kSamplePort].number(),
                                        inputs[kCoveragePort].number(), kNoRegister});
    commands.set(reg::kPixelRegisters, {weights(0), weights(3), weights(1), weights(4)});
    commands.set(reg::kSampleRegisters, {weights(2), weights(5), coordinates,
                                         has(kCoordinatesPort) ? coordinates + 2 : kNoRegister});
    // The coordinates and the facing come with the linear weights at the centre.
    Barycentrics enabled = {has(kWeightsPort),
                            has(kWeightsPort + 1),
                            has(kWeightsPort + 2),
                            has(kWeightsPort + 3) || has(kCoordinatesPort) || has(kFacingPort),
                            has(kWeightsPort + 4),
                            has(kWeightsPort + 5),
                            inputs[kCoordinatesPort].mask};
    commands.set(reg::kRasterBarycentrics, enabled);
    enabled.has_varyings = has_varyings;
    commands.set(reg::kBarycentrics, enabled);
    const uint32_t place = is_per_sample ? kCoordinatesAtSample : 0;
    commands.set(reg::kFragmentValues,
                 {has(kCoveragePort), false, has(kFacingPort), has(kSamplePort), place});
    commands.set(reg::kCoarseDepthInputs, {has(kSamplePort), place});
    commands.set(reg::kPerSample, {is_per_sample});
    commands.set(reg::kRasterPerSample, {is_per_sample});
}

} // namespace

void set_point_coordinates(Commands& commands, const VertexLayout& layout, bool is_flipped) {
    TwoBitsEach replaced{};
    if (layout.point_coordinates != kNoPlace) {
        set_two_bits(replaced, layout.point_coordinates, kPointS);
        set_two_bits(replaced, layout.point_coordinates + 1, is_flipped ? kPointOneMinusT : kPointT);
    }
    set_all(commands, reg::kPointCoordinates, replaced);
}

void set_up_vertex_stage(Commands& commands, const VertexLayout& layout, const Binary& binary) {
    commands.set(reg::kVertexControl, {0, binary.registers, branch_stack(binary), true});
    commands.set(reg::kVertexRegisters, {binary.inputs[kVertexPort].number(),
                                         binary.inputs[kInstancePort].number(), kNoRegister, kNoRegister});
    uint32_t attributes = 0;
    for (const PortRegisters& attribute : std::span(binary.inputs).first(hal::kMaxVertexAttributes)) {
        if (attribute.mask)
            commands.set(reg::kAttributeTarget[attributes++], {attribute.mask, attribute.number()});
    }
    commands.set(reg::kFetchCounts, {attributes, attributes});

    const uint32_t groups = layout.groups.size();
    std::array<uint32_t, 8> places{};
    commands.set(reg::kOutputCount, {groups});
    for (uint32_t group = 0; group < groups; ++group) {
        places[group / 4] |= layout.groups[group].first << group % 4 * 8;
        const PortRegisters &first = binary.outputs[group], &second = binary.outputs[group + 1];
        if (group % 2 == 0)
            commands.set(reg::kOutputPair[group / 2],
                         {first.number(), first.mask, second.number(), second.mask});
    }
    set_all(commands, reg::kOutputPlaces, std::span(places).first(divide_up(groups, 4)));
    commands.set(reg::kVertexPacking,
                 {static_cast<uint32_t>(layout.words.size()), layout.position, layout.point_size});
    const uint32_t distances = layout.clip_mask | layout.cull_mask;
    for (Register<DistancePacking> target : {reg::kDistancePacking, reg::kDistancePackingCopy})
        commands.set(target,
                     {distances, layout.distances, distances > 0xf ? layout.distances + 4 : kNoPlace});
    for (Register<LayerPacking> target : {reg::kLayerPacking, reg::kLayerPackingCopy})
        commands.set(target, {layout.layer, kNoPlace, kNoPlace});
    commands.set(reg::kLayerControl, {layout.layer != kNoPlace});
    set_up_varyings(commands, layout);
}

void set_up_fragment_stage(Commands& commands, const Program& program, const Binary& binary,
                           const VariantKey& key) {
    const bool has_varyings = program.layout.varyings != 0;
    const bool is_double =
        binary.registers <= kMostRegistersWhenDouble && binary.branch_depth <= kDeepestBranchesWhenDouble;
    commands.set(reg::kFragmentControl, {.registers = binary.registers,
                                         .branch_stack = branch_stack(binary),
                                         .is_double = is_double,
                                         .has_varyings = has_varyings,
                                         .runs_whole_quads = binary.needs_whole_quads,
                                         .overlaps_inputs = true,
                                         .runs_helpers = binary.needs_helpers,
                                         .merges_registers = true});
    commands.set(reg::kFragmentWaves, {is_double, has_varyings});
    set_up_fragment_inputs(commands, binary.inputs, has_varyings,
                           program.shades_samples || key.interpolates_at_samples);
    const Ports& outputs = binary.outputs;
    for (uint32_t target = 0; target < hal::kMaxColorAttachments; ++target)
        commands.set(reg::kColorOutput[target], {outputs[target].number(), outputs[target].first.is_half});
    commands.set(reg::kShaderOutputs, {program.has_second_color, outputs[kDepthPort].number(),
                                       outputs[kCoveragePort].number(), outputs[kStencilPort].number()});
    commands.set(reg::kWrittenOutputs, {program.has_second_color, outputs[kDepthPort].mask != 0,
                                        outputs[kCoveragePort].mask != 0, outputs[kStencilPort].mask != 0});
}

void set_up_compute_stage(Commands& commands, const ir::ShaderInfo& info, const Binary& binary) {
    constexpr uint32_t kKilobyte = 1024, kLeastKilobytes = 2;
    const auto [x, y, z] = info.workgroup_size;
    commands.set(
        reg::kComputeControl,
        {.registers = binary.registers, .branch_stack = branch_stack(binary), .merges_registers = true});
    commands.set(reg::kSharedMemorySize, {std::max(divide_up(info.shared_size, kKilobyte), kLeastKilobytes)});
    commands.set(reg::kWorkgroupSize, {kAllDimensions, x, y, z});
    commands.set(reg::kComputeRegisters,
                 {kFirstUniformRegister, kNoRegister, kNoRegister, binary.inputs[kLocalPort].number()});
    commands.set(reg::kComputeWaves, {kNoRegister});
    for (uint32_t axis = 0; axis < 3; ++axis)
        commands.set(reg::kWorkgroupStep[axis], {1});
    // On a miss in the cache of code, the hardware may check against the fragment stage's length, as another
    // context of registers has it.
    commands.set(reg::kFragmentCodeLength,
                 {static_cast<uint32_t>(divide_up(binary.code.size() * sizeof(uint64_t), kCodeUnit))});
    commands.signal(EventKind::Label);
}

void set_up_capture(Commands& commands, const VertexLayout& layout, const ir::Shader& shader) {
    uint32_t streams = 0;
    for (const ir::Capture& capture : shader.captures) {
        streams |= 1 << 3 * capture.buffer;
        commands.set(reg::kCaptureStride[capture.buffer], {capture.stride / 4});
    }
    commands.set(reg::kCaptureStreams, {streams, streams != 0});
    if (!streams)
        return;
    commands.set(reg::kCaptureCursor, {.clears = true});
    const auto at = [&](size_t index) {
        return index < layout.words.size() ? layout.words[index] : VertexLayout::Word{};
    };
    const auto buffer = [](const VertexLayout::Word& word) {
        return word.capture ? word.capture->buffer : 0u;
    };
    for (size_t index = 0; index < layout.words.size(); index += 2) {
        const VertexLayout::Word even = at(index), odd = at(index + 1);
        commands.set(reg::kCapturePair, {buffer(even), even.captured_word, even.capture != nullptr,
                                         buffer(odd), odd.captured_word, odd.capture != nullptr});
    }
}

} // namespace tepui::freedreno

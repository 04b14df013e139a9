// The packets for the groups of drawing state. A pass that flips y does so in the viewport.

#include "drivers/intel/encoder.h"
#include "drivers/vulkan_tier/depth_bias.h"

#include "drivers/gpu_base/viewport.h"
#include "drivers/intel/hardware/codes.h"
#include "tepui/sample_positions.h"
#include "util/bits.h"

#include <cmath>
#include <limits>

namespace tepui::intel {

using vulkan_tier::Dirty;

namespace {

constexpr float kGuardBand = 16384; // pixels from the origin
constexpr float kLargestPoint = 255.875f, kThinLine = 1.5f, kWidestLine = 7.375f;
constexpr uint32_t kFragmentThreads = 64, kNoMipTail = 15, kStippleUnits = 1 << 16;

uint32_t sample_bytes(unsigned count, unsigned first, bool flips_y) {
    uint32_t bytes = 0;
    for (unsigned sample = first; sample < std::min(count, first + 4); ++sample) {
        const auto [x, y] = hal::sample_position(count, sample);
        bytes |= static_cast<uint32_t>(x << 4 | (flips_y ? hal::kSampleGrid - y : y)) << 8 * (sample - first);
    }
    return bytes;
}

ViewportState viewport_state(const gpu_base::ViewportTransform& transform) {
    const auto& [scale, offset] = transform;
    ViewportState result{scale[0], scale[1], scale[2], offset[0], offset[1], offset[2]};
    result.guard_min_x = -(result.guard_max_x = transform.guard_band(0, kGuardBand));
    result.guard_min_y = -(result.guard_max_y = transform.guard_band(1, kGuardBand));
    result.min_x = std::max(0.0f, result.center_x - std::abs(result.scale_x));
    result.max_x = std::min(kGuardBand, result.center_x + std::abs(result.scale_x)) - 1;
    result.min_y = std::max(0.0f, result.center_y - std::abs(result.scale_y));
    result.max_y = std::min(kGuardBand, result.center_y + std::abs(result.scale_y)) - 1;
    return result;
}

ScissorState scissor_state(const hal::Rect& scissor, const hal::Rect& area, uint32_t flipped_height) {
    const hal::Rect box = gpu_base::in_memory(gpu_base::intersect(scissor, area), flipped_height);
    const uint32_t left = box.x, top = box.y;
    return box.width ? ScissorState{left, top, left + box.width - 1, top + box.height - 1}
                     : ScissorState{1, 1, 0, 0};
}

DepthBuffer depth_buffer(const View* view) {
    auto packet = blank<DepthBuffer>();
    packet.format = DepthFormat::Float32;
    packet.kind = view ? SurfaceKind::D2 : SurfaceKind::Null;
    packet.caching = kWriteBack;
    if (!view)
        return packet;
    const Image& image = view->source();
    packet.writes_stencil = image.stencil.size;
    packet.level = view->desc().first_level;
    packet.width = image.desc().extent.width;
    packet.height = image.desc().extent.height;
    packet.first_layer = view->desc().first_layer;
    packet.depth = packet.layer_count = view->desc().layer_count;
    if (image.main.size) {
        const unsigned bits = describe(image.desc().format).depth.bits;
        packet.format = bits == 16   ? DepthFormat::Unorm16
                        : bits == 24 ? DepthFormat::Unorm24
                                     : DepthFormat::Float32;
        packet.pitch = image.main.pitch;
        packet.writes_depth = true;
        packet.address = image.address(image.main);
        packet.mip_tail = kNoMipTail;
        packet.layer_rows = image.main.layer_rows;
    }
    return packet;
}

bool needs_second_color(const hal::AttachmentBlend& blend) {
    return std::max({blend.color.source, blend.color.destination, blend.alpha.source,
                     blend.alpha.destination}) >= hal::BlendFactor::Source1Color;
}

TargetBlend target_blend(const hal::BlendState& all, unsigned index, const hal::View* view,
                         const LoadedStage& code) {
    const hal::AttachmentBlend& blend = all.attachments[index];
    const unsigned kept = code.written_targets >> index & 1 ? ~blend.write_mask : 0xf;
    TargetBlend entry{.keeps_blue = !!(kept & 4),
                      .keeps_green = !!(kept & 2),
                      .keeps_red = !!(kept & 1),
                      .keeps_alpha = !!(kept & 8),
                      .clamps_after = true,
                      .clamps_before = true,
                      .clamp_range = ClampRange::Format};
    const FormatInfo& info = describe(view ? view->desc().format : Format::Undefined);
    if (all.logic_op) {
        entry.has_logic_op = !info.srgb && info.color[0].type < ChannelType::Float;
        entry.logic_op = to_hardware(kLogicOps, *all.logic_op);
    } else if (blend.enabled && view && !info.is_integer() &&
               (code.has_second_color || !needs_second_color(blend))) {
        // The hardware applies the factors to a minimum and a maximum too.
        const auto codes = [](const hal::BlendEquation& equation) {
            const bool is_plain = equation.op >= hal::BlendOp::Min;
            return std::tuple(static_cast<BlendFunction>(equation.op),
                              is_plain ? Factor::One : to_hardware(kFactors, equation.source),
                              is_plain ? Factor::One : to_hardware(kFactors, equation.destination));
        };
        entry.blends = true;
        std::tie(entry.function, entry.source, entry.destination) = codes(blend.color);
        std::tie(entry.alpha_function, entry.source_alpha, entry.destination_alpha) = codes(blend.alpha);
    }
    return entry;
}

} // namespace

uint32_t Encoder::pass_height() const {
    const auto color = std::ranges::find_if(pass.colors, &hal::ColorAttachment::view);
    const hal::View* view = color != pass.colors.end() ? color->view : pass.depth_stencil.view;
    return view ? view->image()->level_extent(view->desc().first_level).height
                : pass.area.y + pass.area.height;
}

void Encoder::emit_pass() {
    decltype(emitted_.attachments) attachments{pass.depth_stencil.view};
    std::ranges::transform(pass.colors, attachments.begin() + 1, &hal::ColorAttachment::view);
    // The caches of targets and of depth must be idle before their surfaces change.
    if (changes(emitted_.attachments, attachments))
        add(PipeControl{.flush_depth = true, .flush_targets = true, .stall_at_depth = true, .stall = true});
    const View* view = static_cast<View*>(pass.depth_stencil.view);
    const Image::Plane* stencil = view && view->source().stencil.size ? &view->source().stencil : nullptr;
    add(depth_buffer(view));
    add(stencil ? StencilBuffer{stencil->pitch, kWriteBack, true, view->source().address(*stencil),
                                stencil->layer_rows}
                : StencilBuffer{1, kWriteBack});
    add(DepthHierarchy{kWriteBack});
    add(DepthClearValue{});
    add(DrawingRectangle{.max_x = static_cast<uint32_t>(kGuardBand) - 1,
                         .max_y = static_cast<uint32_t>(kGuardBand) - 1});
    add(Multisample{static_cast<uint32_t>(std::countr_zero(pass.samples))});
    add(SamplePattern{.eight_high = sample_bytes(8, 4, pass.flip_y),
                      .eight_low = sample_bytes(8, 0, pass.flip_y),
                      .four = sample_bytes(4, 0, pass.flip_y),
                      .two = sample_bytes(2, 0, pass.flip_y),
                      .one = sample_bytes(1, 0, false)});
}

void Encoder::emit_viewports() {
    std::array<Packed<ViewportState>, hal::kMaxViewports> viewports;
    const uint32_t height = pass.flip_y ? pass_height() : 0, count = emitted_.viewport_count;
    for (uint32_t index = 0; index < count; ++index)
        viewports[index] = packed(viewport_state({state.viewports[index], state.raster, height}));
    add(ViewportPointer{place(viewports.data(), count * ViewportState::kBytes)});
}

void Encoder::emit_depth_ranges() {
    std::array<Packed<DepthRangeState>, hal::kMaxViewports> ranges;
    const float farthest = state.raster.depth_unrestricted ? std::numeric_limits<float>::max() : 1;
    for (uint32_t index = 0; index < emitted_.viewport_count; ++index) {
        const auto [near, far] =
            std::minmax(state.viewports[index].min_depth, state.viewports[index].max_depth);
        ranges[index] = packed(state.raster.depth_clamp ? DepthRangeState{near, far}
                                                        : DepthRangeState{1 - farthest, farthest});
    }
    add(DepthRangePointer{place(ranges.data(), emitted_.viewport_count * DepthRangeState::kBytes)});
}

void Encoder::emit_scissors() {
    std::array<Packed<ScissorState>, hal::kMaxViewports> scissors;
    const uint32_t height = pass.flip_y ? pass_height() : 0, count = emitted_.viewport_count;
    for (uint32_t index = 0; index < count; ++index)
        scissors[index] = packed(scissor_state(state.scissors[index], pass.area, height));
    add(ScissorPointer{place(scissors.data(), count * ScissorState::kBytes)});
}

void Encoder::emit_raster() {
    const hal::RasterState& raster = state.raster;
    const Program& bound = program();
    const bool is_multisampled = raster.multisample && pass.samples > 1,
               counts = !state.pauses_queries && !state.is_internal;
    const uint32_t last = raster.provoking_vertex_last,
                   weights = emitted_.fragment ? emitted_.fragment->weights : 0;
    const auto point_size = [](float size) {
        return static_cast<uint32_t>(size > 1 ? std::min(size, kLargestPoint) * kPointSizeUnits + 0.5f
                                              : kPointSizeUnits);
    };
    // A width of zero gives the thinnest line.
    const float line_width = is_multisampled                 ? raster.line_width
                             : raster.line_width < kThinLine ? 0
                                                             : std::round(raster.line_width);
    add(Clip{.statistics = counts,
             .forces_clip_distances = true,
             .culls_early = true,
             .fan_provoking = 1 + last,
             .line_provoking = last,
             .triangle_provoking = 2 * last,
             .has_linear_weights = weights >> 3 != 0,
             .mode = raster.discard ? ClipMode::RejectAll : ClipMode::Normal,
             .clip_distances = static_cast<uint32_t>(
                 raster.clip_distances & bound.compiler.outputs(bound.compiler.last_stage()).clip_mask()),
             .uses_guard_band = true,
             .clips_to_viewport = raster.points_clip_by_center,
             .depth_zero_to_one = raster.depth_zero_to_one,
             .enabled = true,
             .last_viewport = bound.viewport_count - 1,
             .ignores_layer = pass.layers == 1 || !bound.writes_layer,
             .max_point_size = point_size(kLargestPoint),
             .min_point_size = point_size(1)});
    add(Setup{.applies_viewport = true,
              .statistics = counts,
              .line_width = static_cast<uint32_t>(
                  line_width > 0 ? std::min(line_width, kWidestLine) * kLineWidthUnits : 0),
              .point_size = point_size(raster.point_size),
              .fixed_point_size = !raster.shader_point_size || !bound.writes_point_size,
              .true_line_distance = true,
              .fan_provoking = 1 + last,
              .line_provoking = last,
              .triangle_provoking = 2 * last});
    constexpr Cull kCulls[] = {Cull::None, Cull::Front, Cull::Back, Cull::Both};
    add(Raster{.clips_near = raster.depth_clip,
               .scissors = true,
               .back_fill = static_cast<Fill>(raster.polygon_mode[1]),
               .front_fill = static_cast<Fill>(raster.polygon_mode[0]),
               .biases_points = raster.depth_bias.has(hal::PolygonMode::Point),
               .biases_lines = raster.depth_bias.has(hal::PolygonMode::Line),
               .biases_solids = raster.depth_bias.has(hal::PolygonMode::Fill),
               .multisample = is_multisampled,
               .cull = kCulls[raster.cull.bits],
               .front_is_counter_clockwise = raster.front_is_positive == pass.flip_y,
               .clips_far = raster.depth_clip,
               .bias_constant = vulkan_tier::scaled_depth_bias(raster, pass),
               .bias_slope = raster.depth_bias_slope,
               .bias_clamp = raster.depth_bias_clamp});
    if (raster.line_stipple != hal::LineStipple{})
        add(LineStipple{raster.line_stipple.pattern, raster.line_stipple.factor,
                        kStippleUnits / raster.line_stipple.factor});
    Attributes attributes = bound.attributes;
    attributes.sprite_origin_is_lower = raster.point_coord_flipped != pass.flip_y;
    add(attributes);
    const FragmentTraits traits = emitted_.fragment ? emitted_.fragment->traits : FragmentTraits{};
    const bool tests_early =
        traits.valid && bound.compiler.shader(ir::Stage::Fragment)->info.early_fragment_tests;
    add(Windower{.points_round_right = true,
                 .stipples_lines = raster.line_stipple != hal::LineStipple{},
                 .weights = weights,
                 .position = traits.per_sample ? PixelPlace::Sample : PixelPlace::Center,
                 .always_shades = traits.has_side_effects || traits.discards,
                 .depth_timing = tests_early               ? DepthTiming::Early
                                 : traits.has_side_effects ? DepthTiming::AlwaysShade
                                                           : DepthTiming::Normal,
                 .statistics = counts});
    if (!emitted_.is_capturing || state.is_internal || bound.capture_packets.empty())
        return add(Capture{.read_length0 = 1, .read_length1 = 1, .read_length2 = 1, .read_length3 = 1});
    Capture capture = bound.capture;
    capture.enabled = true;
    capture.statistics = counts;
    capture.keeps_last_vertex = raster.provoking_vertex_last;
    capture.drawn_stream = raster.stream;
    add_words(bound.capture_packets);
    add(capture);
}

void Encoder::emit_fragment_shader() {
    const LoadedStage* code = emitted_.fragment;
    add(code ? code->traits : FragmentTraits{});
    if (!code)
        return add(FragmentShader{.max_threads = kFragmentThreads});
    // With a thread for each sample, Gen9 takes only one width.
    const bool has_wide = code->kernels.size() > 1 && !code->traits.per_sample;
    add(FragmentShader{.code0 = code->code_addresses[0],
                       .runs_helpers = true,
                       .scratch_size = code->scratch_size,
                       .scratch = code->scratch_address,
                       .eight_lanes = true,
                       .sixteen_lanes = has_wide,
                       .has_constants = !code->pushed.empty(),
                       .max_threads = kFragmentThreads,
                       .first_register2 = has_wide ? code->kernels[1].first_register : 0,
                       .first_register0 = code->kernels[0].first_register,
                       .code2 = has_wide ? code->code_addresses[1] : 0});
}

void Encoder::emit_depth_stencil() {
    const hal::DepthStencilState& tests = state.depth_stencil;
    const FormatInfo& info = describe(
        pass.depth_stencil.view ? pass.depth_stencil.view->image()->desc().format : Format::Undefined);
    const bool tests_depth = tests.depth_test && info.depth.bits,
               tests_stencil = tests.stencil_test && info.stencil.bits;
    const auto& [front, back] = tests.stencil;
    const auto action = [](hal::StencilOp op) { return to_hardware(kStencilActions, op); };
    add(DepthStencil{tests_depth && tests.depth_write,
                     tests_depth,
                     tests_stencil && (front.write_mask || back.write_mask),
                     tests_stencil,
                     true,
                     to_hardware(kComparisons, tests.depth_compare),
                     to_hardware(kComparisons, front.compare),
                     action(back.pass),
                     action(back.depth_fail),
                     action(back.fail),
                     to_hardware(kComparisons, back.compare),
                     action(front.pass),
                     action(front.depth_fail),
                     action(front.fail),
                     back.write_mask,
                     back.compare_mask,
                     front.write_mask,
                     front.compare_mask,
                     back.reference,
                     front.reference});
}

void Encoder::emit_blend() {
    const LoadedStage* code = emitted_.fragment;
    const bool is_multisampled = state.raster.multisample,
               covers = is_multisampled && state.multisample.alpha_to_coverage && code;
    add(SampleMask{static_cast<uint32_t>(state.multisample.sample_mask & low_bits(pass.samples))});
    struct {
        Packed<BlendState> head;
        std::array<Packed<TargetBlend>, hal::kMaxColorAttachments> targets;
    } table;
    table.head = packed(BlendState{.alpha_to_one = is_multisampled && state.multisample.alpha_to_one,
                                   .separate_alpha = true,
                                   .alpha_to_coverage = covers});
    const unsigned count = code ? std::bit_width(code->written_targets | 1u) : 0;
    TargetBlend first;
    for (unsigned index = count; index--;) {
        first = target_blend(state.blend, index, pass.colors[index].view, *code);
        table.targets[index] = packed(first);
    }
    const auto number = [](Factor factor) { return static_cast<uint32_t>(factor); };
    const auto& [red, green, blue, alpha] = state.blend.constant;
    add(BlendPointer{true, place(&table, BlendState::kBytes + count * TargetBlend::kBytes)});
    add(ColorConstantsPointer{
        true, place(ColorConstants{.red = red, .green = green, .blue = blue, .alpha = alpha})});
    add(BlendSummary{true, false, number(first.destination), number(first.source),
                     number(first.destination_alpha), number(first.source_alpha), first.blends,
                     code && code->written_targets, covers});
}

// Returns whether it is other code.
bool Encoder::choose_fragment_code(bool has_new_program) {
    FragmentKey key{0,
                    static_cast<uint8_t>(state.raster.multisample ? pass.samples : 1),
                    pass.flip_y,
                    state.multisample.sample_shading,
                    !state.raster.multisample,
                    state.multisample.alpha_to_coverage};
    for (unsigned index = 0; index < hal::kMaxColorAttachments; ++index)
        key.targets |= (pass.colors[index].view != nullptr) << index;
    if (!changes(emitted_.fragment_key, key) && !has_new_program)
        return false;
    Ref<LoadedStage> code = program().fragment(key);
    if (!changes(emitted_.fragment, code.get()))
        return false;
    keep(code);
    return true;
}

void Encoder::emit_pipeline_state() {
    const Program& bound = program();
    const bool has_new_program =
        bindings(hal::BindPoint::Graphics).dirty.has(vulkan_tier::DirtyBinding::Program);
    const bool has_new_pass = dirty.has(Dirty::Pass), is_new = has_new_program || has_new_pass;
    bool has_new_code = is_new, has_new_blend = has_new_pass;
    if (is_new || dirty.has_any({Dirty::Raster, Dirty::Multisample})) {
        has_new_code |= choose_fragment_code(has_new_program);
        const LoadedStage* code = emitted_.fragment;
        has_new_blend |=
            changes(emitted_.blend_inputs, {state.raster.multisample, code, code ? code->written_targets : 0,
                                            code && code->has_second_color});
    }
    if (has_new_pass)
        emit_pass();
    if (has_new_program)
        add_words(bound.geometry_packets);
    if (has_new_code)
        emit_fragment_shader();
    const hal::RasterState& raster = state.raster;
    const bool has_new_areas = changes(emitted_.viewport_count, bound.viewport_count) || has_new_pass;
    const bool has_new_viewports = has_new_areas || dirty.has(Dirty::Viewports);
    if (changes(emitted_.depth_zero_to_one, raster.depth_zero_to_one) || has_new_viewports)
        emit_viewports();
    if (changes(emitted_.depth_clamping, {raster.depth_clamp, raster.depth_unrestricted}) ||
        has_new_viewports)
        emit_depth_ranges();
    if (has_new_areas || dirty.has(Dirty::Scissors))
        emit_scissors();
    if (has_new_code || dirty.has_any({Dirty::Raster, Dirty::Counting}))
        emit_raster();
    if (has_new_pass || dirty.has(Dirty::DepthStencil))
        emit_depth_stencil();
    if (has_new_blend || dirty.has_any({Dirty::Blend, Dirty::Multisample}))
        emit_blend();
    if (!has_new_code && bindings(hal::BindPoint::Graphics).dirty.empty())
        return;
    bind_stage(Stage::Vertex, bound.vertex.get(), has_new_program);
    bind_stage(Stage::Geometry, bound.geometry.get(), has_new_program);
    bind_stage(Stage::Fragment, emitted_.fragment, has_new_code);
}

} // namespace tepui::intel

// The groups of drawing state, as registers and as a shader's key.

#include "drivers/amd/encoder.h"
#include "drivers/amd/format_table.h"
#include "drivers/amd/hardware/enums.h"
#include "drivers/vulkan_tier/depth_bias.h"
#include "tepui/sample_positions.h"

#include <algorithm>
#include <cmath>

namespace tepui::amd {

namespace {

constexpr float kSlopeSteps = 16;

bool uses_second_source(const hal::AttachmentBlend& blend) {
    return blend.enabled && std::max({blend.color.source, blend.color.destination, blend.alpha.source,
                                      blend.alpha.destination}) >= hal::BlendFactor::Source1Color;
}

// Halves hold any format of up to 10 bits, and floats of up to 16.
void choose_export(const FormatInfo& info, ExportFormat& format, uint8_t& clamped_bits) {
    const Channel& red = info.color[0];
    if (info.is_integer() && red.bits <= 16) {
        format = red.type == ChannelType::Uint ? ExportFormat::Uint16 : ExportFormat::Sint16;
        clamped_bits = red.bits < 16 ? red.bits : 0;
    } else {
        format = red.bits <= 11 || (red.bits == 16 && red.type == ChannelType::Float) ? ExportFormat::Float16
                                                                                      : ExportFormat::Rgba32;
    }
}

uint32_t half_size(float pixels) {
    return static_cast<uint32_t>(std::fmin(std::fmax(pixels, 0), kMaxPointSize) * 8);
}

// Minimum and maximum take no factors in either API.
void set_equation(const hal::BlendEquation& equation, Factor& source, Combine& combine, Factor& destination) {
    const bool has_factors = equation.op < hal::BlendOp::Min;
    source = has_factors ? to_hardware(kFactors, equation.source) : Factor::One;
    destination = has_factors ? to_hardware(kFactors, equation.destination) : Factor::One;
    combine = to_hardware(kCombines, equation.op);
}

} // namespace

hal::Topology Encoder::drawn_topology() {
    return program().has_geometry_shader ? program().emitted_topology : topology_;
}

// Polygons count as filled unless all that are not culled have one mode.
hal::PolygonMode Encoder::drawn_mode() {
    switch (drawn_topology()) {
    case hal::Topology::Points: return hal::PolygonMode::Point;
    case hal::Topology::Lines:
    case hal::Topology::LineStrip:
    case hal::Topology::LineLoop:
    case hal::Topology::LinesAdjacency:
    case hal::Topology::LineStripAdjacency: return hal::PolygonMode::Line;
    default: break;
    }
    const auto [front, back] = state.raster.polygon_mode;
    if (state.raster.cull.has(hal::Face::Front))
        return back;
    return front == back || state.raster.cull.has(hal::Face::Back) ? front : hal::PolygonMode::Fill;
}

AttributeKey Encoder::attribute_key() {
    AttributeKey key;
    for (unsigned location : SetBits(program().attributes)) {
        const hal::VertexAttribute& attribute = state.vertex_layout.attributes[location];
        if (attribute.format == Format::Undefined)
            continue;
        const hal::VertexBuffer& buffer = state.vertex_buffers[attribute.buffer];
        key.per_instance |= uint32_t{buffer.divisor > 0} << location;
        key.divided |= uint32_t{buffer.divisor > 1} << location;
        key.rebased |= uint32_t{buffer.first_vertex > 0} << location;
        if (!match(attribute.format).is_fetched_whole(buffer.range.offset + attribute.offset, buffer.stride))
            key.by_bytes[location] = attribute.format;
    }
    return key;
}

ShaderKey Encoder::shader_key() {
    const Program& bound = program();
    ShaderKey key{{.attributes = attribute_key(),
                   .exports_point_size = bound.writes_point_size && state.raster.shader_point_size,
                   .captures = bound.capture_routes && is_capturing_,
                   .drawn_stream = bound.has_geometry_shader ? state.raster.stream : uint8_t{0}}};

    PixelKey& pixel = key.pixel;
    const hal::PolygonMode mode = drawn_mode();
    const hal::LineMode line_mode =
        mode == hal::PolygonMode::Line ? state.raster.line_mode : hal::LineMode::Default;
    pixel.smooths_lines = line_mode == hal::LineMode::Smooth && pass.samples == 1;
    pixel.smooths_points = state.raster.smooth_points && mode == hal::PolygonMode::Point;
    pixel.alpha_to_one = state.multisample.alpha_to_one;
    const bool changes_alpha = pixel.smooths_lines || pixel.smooths_points || pixel.alpha_to_one;
    for (unsigned index : SetBits(bound.color_outputs)) {
        if (!pass.colors[index].view)
            continue;
        const FormatInfo& info = describe(pass.colors[index].view->desc().format);
        choose_export(info, pixel.formats[index], pixel.clamped_bits[index]);
        pixel.integer_colors |= (changes_alpha && info.is_integer()) << index;
    }
    if (state.multisample.alpha_to_coverage && pixel.formats[0] == ExportFormat::None)
        pixel.formats[0] = ExportFormat::Float16;
    pixel.dual_source = uses_second_source(state.blend.attachments[0]);
    if (pixel.dual_source)
        pixel.formats = {pixel.formats[0], pixel.formats[0]};
    const bool is_multisampled =
        pass.samples > 1 && state.raster.multisample && line_mode != hal::LineMode::Bresenham;
    pixel.samples = is_multisampled ? pass.samples : 1;
    pixel.flips_y = pass.flip_y && bound.depends_on_flip;
    pixel.per_sample = is_multisampled && (bound.shades_samples || state.multisample.sample_shading);
    pixel.exports_mask = bound.writes_sample_mask && state.raster.multisample;
    return key;
}

void Encoder::write_state(Flags<Dirty> changed) {
    using enum vulkan_tier::Dirty;
    const bool is_new_program =
        bindings(hal::BindPoint::Graphics).dirty.has(vulkan_tier::DirtyBinding::Program);
    if (changed.has(Pass)) {
        write_targets();
        changed = Flags<Dirty>::all();
    }
    if (is_new_program || changed.has_any({VertexLayout, vulkan_tier::Dirty::VertexBuffers, Raster,
                                           Multisample, Blend, Counting})) {
        const ShaderKey key = shader_key();
        if (is_new_program || key != key_) {
            key_ = key;
            use_pipeline(hal::BindPoint::Graphics,
                         static_cast<Program*>(bindings(hal::BindPoint::Graphics).program)->pipeline(key));
            set(reg::kVgtStrmoutBufferConfig, {key.vertex.captures ? program().capture_routes : 0});
            vertex_data_ =
                program().has_geometry_shader ? reg::kSpiShaderUserDataGs : reg::kSpiShaderUserDataVs;
            changed |= {Raster, Multisample, Blend, Counting};
        }
    }
    if (is_new_program || changed.has_any({VertexLayout, vulkan_tier::Dirty::VertexBuffers}))
        write_vertex_inputs();
    if (changed.has_any({Viewports, Scissors, Raster}))
        write_viewports();
    if (changed.has(Raster))
        write_raster();
    if (changed.has_any({Multisample, Raster}))
        write_multisample();
    if (changed.has(DepthStencil))
        write_depth_stencil();
    if (changed.has(Blend))
        write_blend();
    if (changed.has(Predicate))
        write_predicate();
    if (changed.has(Counting))
        write_counting();
}

void Encoder::write_raster() {
    const hal::RasterState& raster = state.raster;
    const auto [front, back] = raster.polygon_mode;
    const bool has_modes = front != hal::PolygonMode::Fill || back != hal::PolygonMode::Fill;
    set(reg::kPaSuScModeCntl, {.cull_front = raster.cull.has(hal::Face::Front),
                               .cull_back = raster.cull.has(hal::Face::Back),
                               .front_is_clockwise = raster.front_is_positive != pass.flip_y,
                               .has_face_modes = has_modes,
                               .front_mode = to_hardware(kFaceModes, front),
                               .back_mode = to_hardware(kFaceModes, back),
                               .bias_front = raster.depth_bias.has(front),
                               .bias_back = raster.depth_bias.has(back),
                               .provoking_vertex_last = raster.provoking_vertex_last,
                               .keep_together = has_modes});
    set(reg::kPaClClipCntl, {.depth_zero_to_one = raster.depth_zero_to_one,
                             .discard = raster.discard,
                             .linear_attributes = true,
                             .no_near_plane = !raster.depth_clip,
                             .no_far_plane = !raster.depth_clip});
    if (const Pipeline* pipeline = pipelines_[static_cast<size_t>(hal::BindPoint::Graphics)]) {
        PaClVsOutCntl outputs = pipeline->outputs;
        outputs.clip_mask &= raster.clip_distances;
        set(reg::kPaClVsOutCntl, outputs);
    }
    set(reg::kPaSuPointMinmax, {half_size(1), half_size(kMaxPointSize)});
    set(reg::kPaSuPointSize, {half_size(raster.point_size), half_size(raster.point_size)});
    const bool is_rectangular = raster.line_mode == hal::LineMode::Default
                                    ? key_.pixel.samples > 1
                                    : raster.line_mode != hal::LineMode::Bresenham;
    set(reg::kPaSuLineCntl,
        {half_size(is_rectangular ? raster.line_width : std::fmax(std::round(raster.line_width), 1.0f))});
    set(reg::kPaScLineCntl, {.expand_width = is_rectangular, .perpendicular_ends = is_rectangular});
    if (raster.line_stipple != hal::LineStipple{}) {
        constexpr uint32_t kEachPrimitive = 1, kEachStrip = 2;
        const hal::Topology topology = drawn_topology();
        const bool is_list = topology == hal::Topology::Lines || topology == hal::Topology::LinesAdjacency;
        set(reg::kPaScLineStipple, {.pattern = raster.line_stipple.pattern,
                                    .factor = raster.line_stipple.factor,
                                    .reset = is_list ? kEachPrimitive : kEachStrip});
    }
    // A point's coordinates are (s, t, 0, 1).
    set(reg::kSpiInterpControl, {true, true, 2 | 3 << 3 | 1 << 9, raster.point_coord_flipped != pass.flip_y});
    if (raster.depth_bias.empty())
        return;
    set(reg::kPaSuPolyOffsetClamp, {raster.depth_bias_clamp});
    for (unsigned index = 0; index < 4; ++index)
        set(reg::kPaSuPolyOffset[index], {index % 2 ? vulkan_tier::scaled_depth_bias(raster, pass)
                                                    : raster.depth_bias_slope * kSlopeSteps});
}

void Encoder::write_multisample() {
    constexpr uint32_t kFarthestSample[] = {0, 4, 6, 7};
    const uint32_t log_samples = std::countr_zero(pass.samples),
                   covered = key_.pixel.smooths_lines ? kSmoothingSamples : pass.samples,
                   log_covered = std::countr_zero(covered);
    const uint32_t mask = pass.samples == 1 ? state.multisample.sample_mask % 2 * UINT16_MAX
                                            : static_cast<uint16_t>(state.multisample.sample_mask);
    set(reg::kPaScModeCntl0, {.multisample = key_.pixel.samples > 1 || key_.pixel.smooths_lines,
                              .viewport_scissor = true,
                              .line_stipple = state.raster.line_stipple != hal::LineStipple{},
                              .alternate_backends = true});
    set(reg::kPaScModeCntl1,
        {.walk_tuning = 0x1bc, .sample_shading = key_.pixel.per_sample, .tuning = 0x301});
    set(reg::kPaScAaConfig, {log_covered, kFarthestSample[log_covered], log_covered, log_covered != 0});
    set(reg::kDbEqaa, {.log_anchor_samples = log_samples,
                       .log_shaded_samples = key_.pixel.per_sample ? log_samples : 0,
                       .log_mask_samples = log_samples,
                       .log_alpha_samples = log_samples,
                       .exact_intersections = true,
                       .incoherent_reads = true,
                       .static_anchors = true,
                       .overrasterization = log_covered - log_samples});
    set(reg::kDbAlphaToMask, {state.multisample.alpha_to_coverage});
    for (unsigned row = 0; row < 2; ++row)
        set(reg::kPaScAaMask[row], {mask << 16 | mask});
    if (covered > 1)
        write_sample_positions(covered);
}

void Encoder::write_sample_positions(unsigned count) {
    std::array<uint32_t, 2> places{};
    for (unsigned sample = 0; sample < count; ++sample) {
        const auto [x, y] = hal::sample_position(count, sample);
        const int centre = hal::kSampleGrid / 2;
        places[sample / 4] |= (((pass.flip_y ? centre - y : y - centre) & 0xfu) << 4 | ((x - centre) & 0xf))
                              << sample % 4 * 8;
    }
    for (unsigned pixel = 0; pixel < 4; ++pixel) {
        for (unsigned word = 0; word < places.size(); ++word)
            set(reg::kPaScAaSampleLocs[4 * pixel + word], {places[word]});
    }
    for (unsigned word = 0; word < 2; ++word)
        set(reg::kPaScCentroidPriority[word], {0x76543210 & 0x11111111 * (count - 1)});
}

void Encoder::write_depth_stencil() {
    const hal::DepthStencilState& tests = state.depth_stencil;
    const auto& [front, back] = tests.stencil;
    const auto action = [](hal::StencilOp op) { return to_hardware(kStencilActions, op); };
    set(reg::kDbDepthControl,
        {tests.stencil_test, tests.depth_test, tests.depth_test && tests.depth_write, tests.depth_bounds_test,
         static_cast<Compare>(tests.depth_compare), tests.stencil_test, static_cast<Compare>(front.compare),
         static_cast<Compare>(back.compare)});
    set(reg::kDbStencilControl, {action(front.fail), action(front.pass), action(front.depth_fail),
                                 action(back.fail), action(back.pass), action(back.depth_fail)});
    for (unsigned face = 0; face < 2; ++face)
        set(reg::kDbStencilRefMask[face], {tests.stencil[face].reference, tests.stencil[face].compare_mask,
                                           tests.stencil[face].write_mask, 1});
    set(reg::kDbDepthBounds[0], {tests.min_depth_bound});
    set(reg::kDbDepthBounds[1], {tests.max_depth_bound});
}

void Encoder::write_blend() {
    const hal::BlendState& blend = state.blend;
    uint32_t masks = 0;
    for (unsigned index = 0; index < (key_.pixel.dual_source ? 1 : pass.colors.size()); ++index) {
        const hal::AttachmentBlend& attachment = blend.attachments[index];
        const hal::View* view = pass.colors[index].view;
        if (!view || key_.pixel.formats[index] == ExportFormat::None)
            continue;
        const FormatInfo& info = describe(view->desc().format);
        masks |= uint32_t{attachment.write_mask} << 4 * index;
        CbBlendControl control{.no_logic_op = blend.logic_op && info.srgb};
        if (attachment.enabled && !blend.logic_op && !info.is_integer()) {
            control.enable = control.separate_alpha = true;
            set_equation(attachment.color, control.color_source, control.color_combine,
                         control.color_destination);
            set_equation(attachment.alpha, control.alpha_source, control.alpha_combine,
                         control.alpha_destination);
        }
        set(reg::kCbBlendControl[index], control);
    }
    const unsigned table = to_hardware(kReversedLogicOps, blend.logic_op.value_or(hal::LogicOp::Copy));
    set(reg::kCbTargetMask, {masks});
    set(reg::kCbColorControl, {key_.pixel.dual_source || blend.logic_op,
                               masks ? ColorMode::Normal : ColorMode::Disable, table << 4 | table});
    for (unsigned channel = 0; channel < 4; ++channel)
        set(reg::kCbBlendConstant[channel], {blend.constant[channel]});
}

} // namespace tepui::amd

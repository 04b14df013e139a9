// The groups of fixed state.

#include "drivers/freedreno/encoder.h"

#include "drivers/gpu_base/hardware_codes.h"
#include "drivers/gpu_base/viewport.h"
#include "drivers/vulkan_tier/depth_bias.h"
#include "util/bits.h"

#include <cmath>

namespace tepui::freedreno {

using gpu_base::to_hardware;

namespace {

constexpr float kSizeSteps = 16, kGuardBandPixels = 32767;
constexpr uint32_t kWidestBand = 0x1ff;

// A float of three bits of exponent and six of fraction: how many viewports fit the rasteriser's range.
uint32_t guard_band(const gpu_base::ViewportTransform& transform, unsigned axis) {
    const float band = transform.guard_band(axis, kGuardBandPixels);
    const int exponent = std::ilogb(band);
    return exponent > 7 ? kWidestBand
                        : exponent << 6 | (static_cast<uint32_t>(std::ldexp(band, 6 - exponent)) & 0x3f);
}

Factor factor_of(hal::BlendFactor factor, bool lacks_alpha) {
    using enum Factor;
    constexpr Factor kFactors[] = {Zero,
                                   One,
                                   Source,
                                   OneMinusSource,
                                   Target,
                                   OneMinusTarget,
                                   SourceAlpha,
                                   OneMinusSourceAlpha,
                                   TargetAlpha,
                                   OneMinusTargetAlpha,
                                   Constant,
                                   OneMinusConstant,
                                   ConstantAlpha,
                                   OneMinusConstantAlpha,
                                   Saturate,
                                   Second,
                                   OneMinusSecond,
                                   SecondAlpha,
                                   OneMinusSecondAlpha};
    return to_hardware(kFactors, lacks_alpha ? gpu_base::for_opaque_target(factor) : factor);
}

uint32_t exchanged(uint32_t channels) {
    return (channels & 0b1010) | (channels & 1) << 2 | (channels >> 2 & 1);
}

} // namespace

void Encoder::write_raster(Commands& commands) {
    const hal::RasterState& raster = state.raster;
    const VertexLayout& layout = program().layout;
    const bool has_samples = pass.samples > 1 && raster.multisample;
    const hal::PolygonMode mode = raster.polygon_mode[0];
    constexpr Fill kFills[] = {Fill::Solid, Fill::Lines, Fill::Points};
    commands.set(reg::kClipControl, {.keeps_near = !raster.depth_clip,
                                     .keeps_far = !raster.depth_clip,
                                     .clamps_depth = raster.depth_clamp,
                                     .depth_from_zero = raster.depth_zero_to_one,
                                     .ignores_viewport_codes = true});
    commands.set(reg::kDistances,
                 {static_cast<uint32_t>(layout.clip_mask & raster.clip_distances), layout.cull_mask});
    commands.set(reg::kSetupControl,
                 {raster.cull.has(hal::Face::Front), raster.cull.has(hal::Face::Back),
                  raster.front_is_positive != pass.flip_y,
                  static_cast<uint32_t>(std::lround(2 * std::clamp(raster.line_width, 0.5f, kWidestLine))),
                  raster.depth_bias.has(mode),
                  raster.line_mode == hal::LineMode::Default ? has_samples
                                                             : raster.line_mode != hal::LineMode::Bresenham});
    const auto steps = [](float size) {
        return static_cast<uint32_t>(std::lround(std::clamp(size, 1.0f, kLargestPoint) * kSizeSteps));
    };
    commands.set(reg::kPointLimits, {steps(1), steps(kLargestPoint)});
    commands.set(reg::kPointSize, {steps(raster.point_size)});
    commands.set(reg::kBiasSlope, {raster.depth_bias_slope});
    commands.set(reg::kBiasUnits, {vulkan_tier::scaled_depth_bias(raster, pass)});
    commands.set(reg::kBiasClamp, {raster.depth_bias_clamp});
    for (Register<Samples> target :
         {reg::kRasterTargetSamples, reg::kTargetSamples, reg::kTextureTargetSamples})
        commands.set(target, {static_cast<SampleCount>(std::countr_zero(pass.samples)), !has_samples});
    commands.set(reg::kDiscardAfterCapture, {raster.discard});
    commands.set(reg::kVaryingFillMode, {to_hardware(kFills, mode)});
    commands.set(reg::kFillMode, {to_hardware(kFills, mode)});
    commands.set(reg::kVertexContents,
                 {.words = static_cast<uint32_t>(layout.words.size()),
                  .point_size = raster.shader_point_size && layout.point_size != kNoPlace,
                  .layer = layout.layer != kNoPlace,
                  .distances = static_cast<uint32_t>(layout.clip_mask | layout.cull_mask)});
    if (layout.point_coordinates != kNoPlace)
        set_point_coordinates(commands, layout, raster.point_coord_flipped != pass.flip_y);
}

void Encoder::write_viewport(Commands& commands) {
    const hal::Viewport& viewport = state.viewports[0];
    const hal::RasterState& raster = state.raster;
    const gpu_base::ViewportTransform transform(viewport, raster, plan_.flipped_height);
    commands.set(reg::kGuardBand, {guard_band(transform, 0), guard_band(transform, 1)});
    for (uint32_t axis = 0; axis < transform.scale.size(); ++axis) {
        commands.set(reg::kViewports[2 * axis], {transform.offset[axis]});
        commands.set(reg::kViewports[2 * axis + 1], {transform.scale[axis]});
    }
    for (Register<Real> range : {reg::kViewportDepths, reg::kDepthClamp}) {
        commands.set(range[0], {raster.depth_clamp ? std::min(viewport.min_depth, viewport.max_depth) : 0});
        commands.set(range[1], {raster.depth_clamp ? std::max(viewport.min_depth, viewport.max_depth) : 1});
    }
    for (const auto& [target, rect] : {std::pair(reg::kScissors, state.scissors[0]),
                                       {reg::kViewportScissors, gpu_base::pixels_of(viewport)}}) {
        const hal::Rect box = gpu_base::in_memory(gpu_base::intersect(rect, pass.area), plan_.flipped_height);
        commands.set_corners(target, box.x, box.y, box.width, box.height);
    }
}

void Encoder::write_tests(Commands& commands) {
    const hal::DepthStencilState& tests = state.depth_stencil;
    const vulkan_tier::LinkedStage& fragment = program().linked[ir::Stage::Fragment];
    const Ports& outputs = pipeline_->last().outputs;
    const bool shader_decides = fragment.usage.discards || fragment.usage.writes_memory ||
                                outputs[kDepthPort].mask || outputs[kStencilPort].mask ||
                                outputs[kCoveragePort].mask || state.multisample.alpha_to_coverage;
    const DepthOrder order = {
        shader_decides && !fragment.shader->info.early_fragment_tests ? TestOrder::Late : TestOrder::Early};
    commands.set(reg::kRasterDepthOrder, order);
    commands.set(reg::kDepthOrder, order);

    const bool has_depth = tests.depth_test && plan_.planes[kDepthPlane].exists();
    const bool has_stencil =
        tests.stencil_test && (plan_.planes[kStencilPlane].exists() ||
                               plan_.planes[kDepthPlane].format == Format::D24_UNORM_S8_UINT);
    commands.set(reg::kDepthControl,
                 {has_depth, has_depth && tests.depth_write, static_cast<Comparison>(tests.depth_compare),
                  state.raster.depth_clamp || !state.raster.depth_unrestricted, has_depth});
    commands.set(reg::kRasterDepthTest, {has_depth});
    commands.set(reg::kRasterStencilTest, {has_stencil});
    const auto& [front, back] = tests.stencil;
    const auto action = [](hal::StencilOp op) {
        return to_hardware(gpu_base::kStencilOps<StencilAction>, op);
    };
    commands.set(reg::kStencilControl,
                 {has_stencil, has_stencil, has_stencil, static_cast<Comparison>(front.compare),
                  action(front.fail), action(front.pass), action(front.depth_fail),
                  static_cast<Comparison>(back.compare), action(back.fail), action(back.pass),
                  action(back.depth_fail)});
    commands.set(reg::kStencilReference, {front.reference, back.reference});
    commands.set(reg::kStencilMask, {front.compare_mask, back.compare_mask});
    commands.set(reg::kStencilWriteMask, {front.write_mask, back.write_mask});
    plan_.reads_attachments |= !state.is_internal && (has_depth || has_stencil);
}

void Encoder::write_blending(Commands& commands) {
    const hal::BlendState& blend = state.blend;
    const bool has_second = program().has_second_color;
    const Ports& outputs = pipeline_->last().outputs;
    uint32_t channels = has_second ? 0xf0 : 0, read = 0;
    for (uint32_t index = 0; index < (has_second ? 1 : hal::kMaxColorAttachments); ++index) {
        const AttachedPlane& plane = plan_.planes[index];
        const hal::AttachmentBlend& target = blend.attachments[index];
        if (!plane.exists() || !outputs[index].mask)
            continue;
        const FormatInfo& info = describe(plane.format);
        const bool has_logic_op = blend.logic_op && info.color[0].type < ChannelType::Float && !info.srgb;
        const bool blends = target.enabled && !blend.logic_op && !info.is_integer();
        const uint32_t mask =
            plan_.exchanged_targets >> index & 1 ? exchanged(target.write_mask) : target.write_mask;
        const auto factor = [&](hal::BlendFactor which) {
            return factor_of(which, match(plane.format).lacks_alpha);
        };
        commands.set(reg::kColorControl[index],
                     {blends, blends, has_logic_op,
                      to_hardware(gpu_base::kReversedLogicOps, blend.logic_op.value_or(hal::LogicOp::Copy)),
                      mask});
        if (blends)
            commands.set(reg::kBlendFunctions[index],
                         {factor(target.color.source), static_cast<Equation>(target.color.op),
                          factor(target.color.destination), factor(target.alpha.source),
                          static_cast<Equation>(target.alpha.op), factor(target.alpha.destination)});
        channels |= outputs[index].mask << 4 * index;
        read |= (blends || has_logic_op) << index;
    }
    const hal::MultisampleState& samples = state.multisample;
    const uint32_t targets =
        std::max<uint32_t>(divide_up(std::bit_width(channels), 4), samples.alpha_to_coverage);
    commands.set(reg::kTargetCount, {targets});
    commands.set(reg::kTargetChannels, {channels});
    commands.set(reg::kShaderChannels, {channels});
    commands.set(reg::kShaderTargetCount, {targets});
    // There is one constant, so it follows the first target that is blended.
    const bool exchanges = read && plan_.exchanged_targets >> std::countr_zero(read) & 1;
    for (uint32_t channel = 0; channel < 4; ++channel)
        commands.set(reg::kBlendConstant[channel],
                     {blend.constant[exchanges && channel % 2 == 0 ? 2 - channel : channel]});
    commands.set(reg::kBlendControl, {read, true, has_second, samples.alpha_to_coverage, samples.alpha_to_one,
                                      samples.sample_mask & 0xffff});
    commands.set(reg::kShaderBlendControl, {read, true, has_second, samples.alpha_to_coverage});
    plan_.reads_attachments |= read != 0;
}

} // namespace tepui::freedreno

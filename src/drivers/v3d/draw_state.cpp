// The packets of the fixed stages. Each is added only where it differs from the job's last.

#include "drivers/gpu_base/hardware_codes.h"
#include "drivers/v3d/encoder.h"
#include "util/bits.h"

#include <cmath>

namespace tepui::v3d {
namespace {

constexpr float kStepsInPixel = 256, kCoarseStep = 64;
// With less, the clipper does not cut at the near and far planes.
constexpr float kLeastDepthScale = 0.0005f;
constexpr unsigned kFlagsInPacket = 24;

StencilMode stencil_mode(const hal::StencilFace& face, bool is_front) {
    const auto action = [](hal::StencilOp op) {
        return gpu_base::to_hardware(gpu_base::kStencilOps<StencilAction>, op);
    };
    return {face.reference,
            face.compare_mask,
            static_cast<Comparison>(face.compare),
            action(face.fail),
            action(face.depth_fail),
            action(face.pass),
            is_front,
            !is_front,
            face.write_mask};
}

BlendWeight weight_of(hal::BlendFactor factor, bool has_alpha) {
    factor = has_alpha ? factor : gpu_base::for_opaque_target(factor);
    return factor > hal::BlendFactor::SourceAlphaSaturate ? BlendWeight::Zero
                                                          : static_cast<BlendWeight>(factor);
}

uint32_t upper_half(float value) {
    return (std::bit_cast<uint32_t>(value) + 0x8000) & 0xffff0000;
}

template <typename None, typename Some, typename Predicate>
void set_flags(ControlList& list, std::span<const compiler::IoUsage> varyings, Predicate has_flag) {
    list.add(None{});
    for (uint32_t first = 0; first < varyings.size(); first += kFlagsInPacket) {
        uint32_t flags = 0;
        for (uint32_t index = first; index < std::min<size_t>(first + kFlagsInPacket, varyings.size());
             ++index)
            flags |= has_flag(varyings[index]) << (index - first);
        if (flags)
            list.add(Some{.group = first / kFlagsInPacket, .higher = OtherFlags::Cleared, .flags = flags});
    }
}

} // namespace

gpu_base::ViewportTransform Encoder::viewport_transform() const {
    gpu_base::ViewportTransform transform(state.viewports[0], state.raster, own_.open.flipped_height);
    transform.scale[0] *= kStepsInPixel;
    transform.scale[1] *= kStepsInPixel;
    return transform;
}

void Encoder::set_viewport_state(ControlList& list) const {
    const auto [scale, offset] = viewport_transform();
    list.set(ViewportScale{scale[0], scale[1]});
    const auto coarse = [](float center) {
        return static_cast<int32_t>(std::floor(std::min(center, 0.0f) / kCoarseStep));
    };
    const auto fine = [&](float center) {
        return static_cast<uint32_t>(
            std::round((center - static_cast<float>(coarse(center)) * kCoarseStep) * kStepsInPixel));
    };
    list.set(ViewportCenter{fine(offset[0]), coarse(offset[0]), fine(offset[1]), coarse(offset[1])});
    const float depth_scale = std::copysign(std::max(std::abs(scale[2]), kLeastDepthScale), scale[2]);
    const float near = offset[2] - (state.raster.depth_zero_to_one ? 0 : depth_scale),
                far = offset[2] + depth_scale;
    list.set(DepthTransform{depth_scale, offset[2]});
    list.set(DepthPlanes{std::min(near, far), std::max(near, far)});

    using namespace gpu_base;
    const hal::Rect box =
        in_memory(intersect(intersect(state.scissors[0], pass.area), pixels_of(state.viewports[0])),
                  own_.open.flipped_height);
    list.set(ClipWindow{static_cast<uint32_t>(box.x), static_cast<uint32_t>(box.y), box.width, box.height});
}

// The coarse buffer bounds the depths from one side, which the frame names. Once a draw could cross that
// bound, no later one in the job may use it.
void Encoder::choose_early_depth(Part& part) const {
    using enum hal::CompareOp;
    const hal::DepthStencilState& tests = state.depth_stencil;
    const hal::CompareOp compare = tests.depth_compare;
    const bool is_greater = compare == Greater || compare == GreaterEqual;
    std::optional<bool>& direction = part.frame.early_depth_is_greater;
    const bool counts_failures =
        part.raster_mode.tests_stencil &&
        std::ranges::any_of(tests.stencil, [](const hal::StencilFace& face) {
            return face.fail != hal::StencilOp::Keep || face.depth_fail != hal::StencilOp::Keep;
        });
    // It is loaded wrongly from a frame of odd size, or of several samples.
    const bool is_loaded =
        own_.open.present & (kDepth | kStencil) & ~(own_.open.cleared | own_.open.undefined);
    const bool loads_wrongly =
        is_loaded && ((part.frame.size().width | part.frame.size().height) % 2 || pass.samples > 1);
    part.has_no_early_depth |= compare == Always || compare == NotEqual || counts_failures || loads_wrongly ||
                               part.fragment->kernel.computes_depth ||
                               (compare != Never && compare != Equal && direction == !is_greater);
    if (!part.has_no_early_depth && (direction || (compare != Never && compare != Equal))) {
        direction = direction.value_or(is_greater);
        part.raster_mode.tests_early_depth = part.raster_mode.updates_early_depth = true;
    }
}

void Encoder::set_tests(Part& part) {
    OpenJobs& open = own_.open;
    const hal::DepthStencilState& tests = state.depth_stencil;
    RasterMode& mode = part.raster_mode;
    mode.tests_stencil = tests.stencil_test && open.present & kStencil;
    if (mode.tests_stencil) {
        for (unsigned face = 0; face < tests.stencil.size(); ++face)
            part.binning.set(stencil_mode(tests.stencil[face], face == 0), face);
        open.read |= kStencil;
        open.written |= tests.stencil[0].write_mask | tests.stencil[1].write_mask ? kStencil : 0;
    }
    if (tests.depth_test && open.present & kDepth) {
        mode.depth_comparison = static_cast<Comparison>(tests.depth_compare);
        mode.writes_depth = tests.depth_write;
        open.read |= kDepth;
        open.written |= tests.depth_write ? kDepth : 0;
        choose_early_depth(part);
    }
    const hal::RasterState& raster = state.raster;
    // Its step is 2^-24 for any fixed-point depth, and rounding can lose one of the format's own.
    const DepthType type = part.frame.depth_type;
    const float steps_in_unit = type == DepthType::Float32 ? 1 : type == DepthType::Unorm24 ? 2 : 512;
    if (!raster.depth_bias.empty())
        part.binning.set(DepthBias{upper_half(raster.depth_bias_slope),
                                   upper_half(raster.depth_bias_constant * steps_in_unit),
                                   raster.depth_bias_clamp});
}

void Encoder::set_blending(Part& part) {
    uint32_t blended = 0, written = 0;
    for (unsigned target = 0; target < kTargets; ++target) {
        const unsigned attachment = part.first_output + target;
        const auto* view = static_cast<const View*>(pass.colors[attachment].view);
        const hal::AttachmentBlend& blend = state.blend.attachments[attachment];
        if (!target_key(attachment).words)
            continue;
        own_.open.written |= 1 << attachment;
        written |= (blend.write_mask & (view->is_packed_stencil() ? 0x1 : 0xf)) << 4 * target;
        const FormatInfo& info = describe(view->desc().format);
        if (!blend.enabled || state.blend.logic_op || info.is_integer() ||
            lacks_blending(view->desc().format))
            continue;
        const auto weight = [&](hal::BlendFactor factor) { return weight_of(factor, info.color[3].bits); };
        blended |= 1 << target;
        part.binning.set(BlendMode{static_cast<BlendOperation>(blend.alpha.op), weight(blend.alpha.source),
                                   weight(blend.alpha.destination),
                                   static_cast<BlendOperation>(blend.color.op), weight(blend.color.source),
                                   weight(blend.color.destination), 1u << target},
                         target);
    }
    part.binning.set(MaskedChannels{~written & UINT16_MAX});
    part.raster_mode.blends = blended != 0;
    if (blended) {
        const auto [red, green, blue, alpha] = state.blend.constant;
        part.binning.set(BlendedTargets{blended});
        part.binning.set(BlendConstant{red, green, blue, alpha});
    }
}

void Encoder::set_varyings(ControlList& list) {
    using Varying = const compiler::IoUsage&;
    const std::span varyings(program(hal::BindPoint::Graphics).compiler.varyings);
    set_flags<NoFlatVaryings, FlatVaryings>(
        list, varyings, [](Varying each) { return each.interpolation == ir::Interpolation::Flat; });
    set_flags<NoLinearVaryings, LinearVaryings>(
        list, varyings, [](Varying each) { return each.interpolation == ir::Interpolation::NoPerspective; });
    set_flags<NoCentroidVaryings, CentroidVaryings>(
        list, varyings, [](Varying each) { return each.sampling == ir::Sampling::Centroid; });
}

void Encoder::set_state(Part& part) {
    const hal::RasterState& raster = state.raster;
    ControlList& list = part.binning;
    part.raster_mode = {.front_is_negative = raster.front_is_positive == pass.flip_y,
                        .multisampled = pass.samples > 1 && raster.multisample,
                        .depth_comparison = Comparison::Always};
    set_viewport_state(list);
    set_tests(part);
    set_blending(part);
    if (const Program* bound = &program(hal::BindPoint::Graphics);
        std::exchange(part.program, bound) != bound)
        set_varyings(list);
    list.set(PointSize{std::clamp(raster.point_size, 1.0f, kLargestPoint)});
    list.set(LineWidth{raster.line_width});
    list.set(SampleMode{static_cast<uint32_t>(
        (part.raster_mode.multisampled ? state.multisample.sample_mask : ~0u) & low_bits(kSamples))});
}

} // namespace tepui::v3d

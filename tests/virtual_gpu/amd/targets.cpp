#include "virtual_gpu/amd/targets.h"

#include "drivers/amd/hardware/enums.h"
#include "drivers/amd/hardware/formats.h"
#include "format/convert.h"

#include <cmath>

namespace tepui::amd {

namespace {

constexpr unsigned kCopyTable = 0xc;

hal::StencilFace stencil_face(Compare compare, std::array<StencilAction, 3> actions,
                              const DbStencilRefMask& values) {
    const auto op = [&](unsigned index) {
        if (actions[index] >= StencilAction::Increment && actions[index] != StencilAction::Invert &&
            values.step != 1)
            fault("a stencil step of %u is unknown", values.step);
        return from_hardware<hal::StencilOp>(kStencilActions, actions[index]);
    };
    return {static_cast<hal::CompareOp>(compare),
            op(0),
            op(1),
            op(2),
            static_cast<uint8_t>(values.reference),
            static_cast<uint8_t>(values.compare_mask),
            static_cast<uint8_t>(values.write_mask)};
}

TargetView depth_view(const Engine& engine, bool is_stencil) {
    const DbZInfo info = engine[reg::kDbZInfo];
    const DbDepthSizeXy size = engine[reg::kDbDepthSizeXy];
    const DbDepthView view = engine[reg::kDbDepthView];
    const SurfaceShape shape{is_stencil ? engine[reg::kDbStencilInfo].swizzle_mode : info.swizzle_mode,
                             false,
                             is_stencil                            ? 1u
                             : info.format == DepthFormat::Unorm16 ? 2
                                                                   : 4,
                             size.width,
                             size.height,
                             info.levels,
                             1u << info.log_samples};
    const uint64_t address =
        engine.shifted_address(reg::kDbReadBase[is_stencil], reg::kDbReadBaseHi[is_stencil]);
    if (shape.mode != SwizzleMode::Depth64kXor)
        fault("a depth buffer has swizzle mode %u", static_cast<unsigned>(shape.mode));
    if (address != engine.shifted_address(reg::kDbWriteBase[is_stencil], reg::kDbWriteBaseHi[is_stencil]))
        fault("a depth buffer is read and written in different places");
    return {{engine.memory, address, shape},
            shape,
            view.level,
            view.first_layer,
            view.last_layer_high << 11 | view.last_layer};
}

hal::BlendEquation equation(Combine combine, Factor source, Factor destination) {
    return {from_hardware<hal::BlendOp>(kCombines, combine),
            from_hardware<hal::BlendFactor>(kFactors, source),
            from_hardware<hal::BlendFactor>(kFactors, destination)};
}

const ElementFormat& color_format(const CbColorInfo& info) {
    for (const ElementFormat& format : element_formats()) {
        if (format.color == info.format && format.number_type() == info.number)
            return format;
    }
    fault("colour format %u with numbers of type %u is unknown", static_cast<unsigned>(info.format),
          static_cast<unsigned>(info.number));
}

} // namespace

uint8_t* TargetView::locate(const SampleAddress& at) const {
    const bool is_inside = at.x << level < shape.width && at.y << level < shape.height;
    return is_inside ? surface.element(level, at.x, at.y, std::min(first_layer + at.layer, last_layer),
                                       at.sample & (shape.samples - 1))
                     : nullptr;
}

DepthTarget::DepthTarget(const Engine& engine) : format_(engine[reg::kDbZInfo].format) {
    const DbDepthControl control = engine[reg::kDbDepthControl];
    if (format_ != DepthFormat::None && (control.depth_test || control.bounds_test)) {
        depth_.emplace(depth_view(engine, false));
        state_ = {control.depth_test, control.depth_write && !engine[reg::kDbDepthView].depth_read_only,
                  static_cast<hal::CompareOp>(control.depth_compare)};
        state_.depth_bounds_test = control.bounds_test;
        state_.min_depth_bound = engine[reg::kDbDepthBounds[0]];
        state_.max_depth_bound = engine[reg::kDbDepthBounds[1]];
    }
    if (!engine[reg::kDbStencilInfo].present || !control.stencil_test)
        return;
    stencil_.emplace(depth_view(engine, true));
    const DbStencilControl ops = engine[reg::kDbStencilControl];
    state_.stencil_test = true;
    state_.stencil.fill(stencil_face(control.front_compare,
                                     {ops.front_fail, ops.front_depth_fail, ops.front_pass},
                                     engine[reg::kDbStencilRefMask[0]]));
    if (control.two_sided)
        state_.stencil[1] =
            stencil_face(control.back_compare, {ops.back_fail, ops.back_depth_fail, ops.back_pass},
                         engine[reg::kDbStencilRefMask[1]]);
}

uint32_t DepthTarget::to_units(float depth) const {
    if (format_ == DepthFormat::Float32)
        return virtual_gpu::ordered_depth(depth);
    return std::lrint(std::fmin(std::fmax(depth, 0), 1) *
                      static_cast<double>(low_bits(format_ == DepthFormat::Unorm16 ? 16 : 24)));
}

bool DepthTarget::test(const SampleAddress& at, bool is_front, float depth,
                       std::optional<uint8_t> reference) {
    uint8_t* depth_bytes = depth_ ? depth_->locate(at) : nullptr;
    uint8_t* stencil_byte = stencil_ ? stencil_->locate(at) : nullptr;
    if (!depth_bytes && !stencil_byte)
        return !depth_ && !stencil_;
    const unsigned bits = format_ == DepthFormat::Unorm16 ? 16 : format_ == DepthFormat::Unorm24 ? 24 : 32;
    virtual_gpu::DepthStencilSample stored{depth_bytes ? read_bits(depth_bytes, 0, bits) : 0,
                                           stencil_byte ? *stencil_byte : uint8_t{}};
    if (format_ == DepthFormat::Float32)
        stored.depth = to_units(std::bit_cast<float>(stored.depth));
    if (state_.depth_bounds_test &&
        (stored.depth < to_units(state_.min_depth_bound) || stored.depth > to_units(state_.max_depth_bound)))
        return false;
    if (reference)
        state_.stencil[!is_front].reference = *reference;
    const bool passes =
        test_depth_stencil(state_, is_front ? hal::Face::Front : hal::Face::Back, to_units(depth), stored);
    if (stencil_byte)
        *stencil_byte = stored.stencil;
    if (passes && state_.depth_test && state_.depth_write)
        write_bits(depth_bytes, 0, bits,
                   format_ == DepthFormat::Float32 ? std::bit_cast<uint32_t>(depth) : stored.depth);
    return passes;
}

std::optional<ColorTarget> ColorTarget::of(const Engine& engine, unsigned index) {
    const CbColorInfo info = engine[reg::kCbColorInfo[index]];
    if (info.format == ColorFormat::None)
        return {};
    const ElementFormat& format = color_format(info);
    engine.usage.note(describe(format.format).name);
    const CbColorAttrib2 size = engine[reg::kCbColorAttrib2[index]];
    const CbColorAttrib3 layout = engine[reg::kCbColorAttrib3[index]];
    const CbColorView view = engine[reg::kCbColorView[index]];
    const SurfaceShape shape{layout.swizzle_mode,
                             layout.type == ResourceType::D3,
                             describe(format.format).block_bytes,
                             size.width,
                             size.height,
                             size.levels,
                             1u << engine[reg::kCbColorAttrib[index]].log_fragments};
    const uint64_t address = engine.shifted_address(reg::kCbColorBase[index], reg::kCbColorBaseExt[index]);

    virtual_gpu::ColorWrite state{format.format};
    const Swizzle4 channels = ordered_channels(info.order, format.component_count());
    for (unsigned component = 0; component < 4; ++component)
        state.stored[static_cast<unsigned>(format.channels[component])] = channels[component];
    const CbBlendControl blend = engine[reg::kCbBlendControl[index]];
    state.blend = {blend.enable && !info.bypasses_blending,
                   static_cast<uint8_t>(engine[reg::kCbTargetMask] >> 4 * index & 0xf),
                   equation(blend.color_combine, blend.color_source, blend.color_destination)};
    state.blend.alpha = blend.separate_alpha
                            ? equation(blend.alpha_combine, blend.alpha_source, blend.alpha_destination)
                            : state.blend.color;
    if (engine[reg::kCbColorAttrib[index]].alpha_is_one)
        std::ranges::replace(state.stored, Swizzle::W, Swizzle::One);
    for (unsigned channel = 0; channel < 4; ++channel)
        state.constant[channel] = engine[reg::kCbBlendConstant[channel]];
    const unsigned table = engine[reg::kCbColorControl].truth_table % 16;
    if (table != kCopyTable && !blend.no_logic_op && info.number != NumberType::Float)
        state.logic_op = from_hardware<hal::LogicOp>(kReversedLogicOps, table);
    return ColorTarget{
        {{engine.memory, address, shape}, shape, view.level, view.first_layer, view.last_layer}, state};
}

void ColorTarget::resolve(const ColorTarget& from, SampleAddress at) const {
    uint8_t* texel = view.locate(at);
    virtual_gpu::Rgba mean{};
    for (at.sample = 0; at.sample < from.view.shape.samples && from.view.locate(at); ++at.sample) {
        const virtual_gpu::Rgba color = unpack_color(from.state.format, from.view.locate(at)).floats();
        for (unsigned channel = 0; channel < 4; ++channel)
            mean[channel] += color[channel] / static_cast<float>(from.view.shape.samples);
    }
    if (texel)
        pack_color(state.format, Color::from_floats(mean), texel);
}

} // namespace tepui::amd

#include "virtual_gpu/freedreno/targets.h"

#include "drivers/freedreno/hardware/layout.h"
#include "drivers/gpu_base/hardware_codes.h"
#include "util/bits.h"

#include <algorithm>
#include <cmath>

namespace tepui::virtual_gpu::adreno {

namespace {

constexpr uint32_t kTileSizeBits = 0x7fff, kSampleCountBits = 3;

hal::BlendFactor factor_of(Factor factor) {
    using enum hal::BlendFactor;
    switch (factor) {
    case Factor::Zero: return Zero;
    case Factor::One: return One;
    case Factor::Source: return SourceColor;
    case Factor::OneMinusSource: return OneMinusSourceColor;
    case Factor::SourceAlpha: return SourceAlpha;
    case Factor::OneMinusSourceAlpha: return OneMinusSourceAlpha;
    case Factor::Target: return DestinationColor;
    case Factor::OneMinusTarget: return OneMinusDestinationColor;
    default: break;
    }
    // The rest are in the same order, but for a gap before the second colour.
    const auto code = static_cast<uint32_t>(factor);
    const auto [hardware, ours] = factor >= Factor::Second ? std::pair(Factor::Second, Source1Color)
                                                           : std::pair(Factor::TargetAlpha, DestinationAlpha);
    return static_cast<hal::BlendFactor>(code - static_cast<uint32_t>(hardware) +
                                         static_cast<uint32_t>(ours));
}

hal::StencilFace face_of(Comparison comparison, StencilAction fail, StencilAction depth_fail,
                         StencilAction pass) {
    return {static_cast<hal::CompareOp>(comparison), static_cast<hal::StencilOp>(fail),
            static_cast<hal::StencilOp>(depth_fail), static_cast<hal::StencilOp>(pass)};
}

} // namespace

Targets::Targets(Engine& engine)
    : samples(sample_count(engine.get(reg::kSamples).count)), engine_(engine), tile_(engine.get(reg::kTile)) {
    engine.require_equal(reg::kTile.address, reg::kRasterTile.address, kTileSizeBits);
    for (Register<Samples> other :
         {reg::kTargetSamples, reg::kRasterSamples, reg::kRasterTargetSamples, reg::kTextureSamples})
        engine.require_equal(reg::kSamples.address, other.address, kSampleCountBits);
    const CachePlaces caches = engine.get(reg::kCachePlaces);
    if (caches.color_offset >= kGmemBytes || caches.color_offset == caches.depth_offset)
        fault("the cache of colours is outside GMEM, or on that of depths");
    for (uint32_t target = 0; target < std::min(engine.value(reg::kTargetCount), hal::kMaxColorAttachments);
         ++target)
        read_color(target);
    read_tests();
}

void Targets::read_color(uint32_t target) {
    const uint32_t channels =
        (engine_.value(reg::kTargetChannels) & engine_.value(reg::kShaderChannels)) >> 4 * target;
    if (!(channels & 0xf) || (target == 1 && engine_.get(reg::kWrittenOutputs).second_color))
        return;
    const ColorControl control = engine_.get(reg::kColorControl[target]);
    if (!(channels & control.mask))
        return;
    const ColorFormat image = engine_.get(reg::kColorFormat[target]);
    if (image.format == kNoFormatCode || image.format == 0)
        return;
    const bool is_ordered = tile_.is_direct && image.tiling == Tiling::Linear;
    const TexelFormat format(engine_.chip.usage, FormatUse::Written, image.format,
                             is_ordered ? image.order : ChannelOrder::Rgba,
                             engine_.value(reg::kSrgbTargets) >> target & 1);
    ColorWrite& write = writes_[target] = {format.format, format.stored};
    write.blend.write_mask = channels & control.mask;
    if (control.has_logic_op && format.info->color[0].type != ChannelType::Float && !format.info->srgb)
        write.logic_op = static_cast<hal::LogicOp>(gpu_base::kReversedLogicOps[control.logic_op]);
    if (control.blends_color) {
        if (!(engine_.get(reg::kBlendControl).reads_targets >> target & 1))
            fault("target %u is blended, and not read", target);
        const BlendFunctions functions = engine_.get(reg::kBlendFunctions[target]);
        write.blend.enabled = true;
        write.blend.color = {static_cast<hal::BlendOp>(functions.color), factor_of(functions.color_source),
                             factor_of(functions.color_target)};
        write.blend.alpha = {static_cast<hal::BlendOp>(functions.alpha), factor_of(functions.alpha_source),
                             factor_of(functions.alpha_target)};
        for (uint32_t channel = 0; channel < 4; ++channel)
            write.constant[channel] = engine_.value(reg::kBlendConstant[channel]);
    }
    colors_[target] = {{reg::kColorAddress[target], reg::kColorPitch[target], reg::kColorLayerPitch[target],
                        reg::kColorInGmem[target]},
                       format.info,
                       image.tiling,
                       Cache::Color};
    color_mask_ |= 1 << target;
}

void Targets::read_tests() {
    depth_type_ = engine_.get_agreed(reg::kDepthFormat, reg::kRasterDepthFormat).type;
    const DepthControl depth = engine_.get(reg::kDepthControl);
    if (depth_type_ != DepthType::None) {
        depth_ = {{reg::kDepthAddress, reg::kDepthPitch, reg::kDepthLayerPitch, reg::kDepthInGmem},
                  &describe(depth_type_ == DepthType::Unorm16 ? Format::R16_UINT : Format::R32_UINT)};
        tests_.depth_test = depth.tests;
        tests_.depth_write = depth.writes;
        tests_.depth_compare = static_cast<hal::CompareOp>(depth.comparison);
        if (depth.tests && !depth.reads && depth.comparison != Comparison::Always &&
            depth.comparison != Comparison::Never)
            fault("depth is compared, and not read");
        if (depth.tests && depth.clamps)
            depth_clamp_ = {engine_.value(reg::kDepthClamp[0]), engine_.value(reg::kDepthClamp[1])};
        if (depth.tests_bounds)
            fault("the model has no test of depth bounds");
    }
    const StencilControl stencil = engine_.get(reg::kStencilControl);
    if (!stencil.tests)
        return;
    if (engine_.get(reg::kStencilIsSeparate).on)
        stencil_ = {{reg::kStencilAddress, reg::kStencilPitch, reg::kStencilLayerPitch, reg::kStencilInGmem},
                    &describe(Format::R8_UINT)};
    tests_.stencil_test = stencil_.format || depth_type_ == DepthType::Unorm24;
    tests_.stencil = {
        face_of(stencil.comparison, stencil.fail, stencil.depth_fail, stencil.pass),
        face_of(stencil.back_comparison, stencil.back_fail, stencil.back_depth_fail, stencil.back_pass)};
    for (bool is_back : {false, true}) {
        const auto value = [&](Register<StencilValues> source) {
            return static_cast<uint8_t>(is_back ? engine_.get(source).back : engine_.get(source).front);
        };
        tests_.stencil[is_back].reference = value(reg::kStencilReference);
        tests_.stencil[is_back].compare_mask = value(reg::kStencilMask);
        tests_.stencil[is_back].write_mask = value(reg::kStencilWriteMask);
    }
    if (!stencil.has_back)
        tests_.stencil[1] = tests_.stencil[0];
}

uint8_t* Targets::find(Plane& plane, const SamplePlace& place, bool writes) {
    const PlaneRegisters& registers = plane.registers;
    if (plane.layer != place.layer && !tile_.is_direct) {
        if (place.layer)
            fault("a tile has one layer");
        plane.surface = {engine_.tile_memory(engine_.value(registers.in_gmem)),
                         *plane.format,
                         samples,
                         tile_.width * samples * plane.format->block_bytes,
                         Tiling::Gmem,
                         engine_.get(reg::kTileOrigin)};
    } else if (plane.layer != place.layer) {
        const uint64_t first = engine_.value(registers.address);
        const uint64_t address =
            first + uint64_t{place.layer} * (place.layer ? engine_.get(registers.layer_pitch).bytes : 0);
        if (address % kPitchUnit)
            fault("an attachment at 0x%lx is misaligned", address);
        plane.surface = {engine_.bytes_from(address, true, "an attachment"), *plane.format, samples,
                         engine_.get(registers.pitch).bytes, plane.tiling};
        if (writes)
            engine_.hold_in(plane.cache, first, engine_.rectangle(reg::kScissors));
    }
    plane.layer = place.layer;
    return plane.surface.at(place.x, place.y, place.sample);
}

double Targets::depth_unit(double deepest) const {
    if (depth_type_ != DepthType::Float)
        return std::ldexp(1.0, depth_type_ == DepthType::Unorm16 ? -16 : -24);
    return deepest > 0 ? std::ldexp(1.0, std::ilogb(deepest) - 23) : 0;
}

bool Targets::test(const SamplePlace& place, hal::Face face, float depth, std::optional<uint8_t> reference) {
    const bool is_packed = depth_type_ == DepthType::Unorm24, is_float = depth_type_ == DepthType::Float;
    const bool has_packed_stencil = tests_.stencil_test && !stencil_.format;
    const bool needs_depth = tests_.depth_test || has_packed_stencil;
    const bool writes_stencil =
        tests_.stencil_test && (tests_.stencil[0].write_mask || tests_.stencil[1].write_mask);
    uint8_t* depth_bytes =
        needs_depth ? find(depth_, place, tests_.depth_write || (has_packed_stencil && writes_stencil))
                    : nullptr;
    uint8_t* stencil_byte = stencil_.format      ? find(stencil_, place, writes_stencil)
                            : has_packed_stencil ? depth_bytes + 3
                                                 : nullptr;
    const size_t size = is_packed ? 3 : is_float ? 4 : 2;
    const auto largest = static_cast<double>(low_bits(8 * size));
    uint32_t bits = 0;
    if (depth_bytes)
        std::memcpy(&bits, depth_bytes, size);
    if (depth_clamp_)
        depth = std::fmin(std::fmax(depth, (*depth_clamp_)[0]), (*depth_clamp_)[1]);
    const auto incoming =
        is_float ? ordered_depth(depth)
                 : static_cast<uint32_t>(std::lrint(std::fmin(std::fmax(depth, 0.0f), 1.0f) * largest));
    DepthStencilSample stored = {is_float ? ordered_depth(std::bit_cast<float>(bits)) : bits,
                                 stencil_byte ? *stencil_byte : uint8_t{0}};
    if (reference)
        tests_.stencil[static_cast<size_t>(face)].reference = *reference;
    const bool passes = test_depth_stencil(tests_, face, incoming, stored);
    if (stencil_byte)
        *stencil_byte = stored.stencil;
    if (passes && tests_.depth_test && tests_.depth_write) {
        bits = is_float ? std::bit_cast<uint32_t>(depth) : incoming;
        std::memcpy(depth_bytes, &bits, size);
    }
    engine_.chip.samples_passed += passes;
    return passes;
}

void Targets::write(unsigned target, const SamplePlace& place, const Rgba& color, const Rgba& second) {
    write_color(writes_[target], color, second, find(colors_[target], place, true));
}

} // namespace tepui::virtual_gpu::adreno

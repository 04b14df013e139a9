#include "virtual_gpu/intel/targets.h"

#include "drivers/intel/hardware/codes.h"
#include "util/bits.h"

#include <cmath>

namespace tepui::intel::model {

namespace {

constexpr int kFloatMantissaBits = 24;

SurfaceState surface_of(const DepthBuffer& buffer, Format format) {
    const bool is_stencil = format == Format::R8_UINT;
    return {.tiling = is_stencil ? Tiling::W : Tiling::Y,
            .align_x = describe(format).block_bytes < 4 ? 2u : 1u,
            .align_y = is_stencil ? 2u : 1u,
            .format = hardware_format(format)->code,
            .kind = SurfaceKind::D2,
            .layer_rows = buffer.layer_rows,
            .width = buffer.width,
            .height = buffer.height,
            .pitch = buffer.pitch,
            .depth = buffer.depth,
            .interleaves_samples = true,
            .first_level = buffer.level,
            .address = buffer.address};
}

hal::StencilFace face_of(Comparison compare, std::array<StencilAction, 3> actions,
                         std::array<uint32_t, 3> bytes) {
    const auto action = [&](unsigned index) {
        return meaning<hal::StencilOp>(kStencilActions, actions[index]);
    };
    return {meaning<hal::CompareOp>(kComparisons, compare),
            action(0),
            action(1),
            action(2),
            static_cast<uint8_t>(bytes[0]),
            static_cast<uint8_t>(bytes[1]),
            static_cast<uint8_t>(bytes[2])};
}

unsigned bits_of(DepthFormat format) {
    return format == DepthFormat::Unorm16 ? 16 : 24;
}

} // namespace

DepthTester::DepthTester(const Machine& machine) : buffer_(machine.get<DepthBuffer>()) {
    const auto test = machine.get<DepthStencil>();
    const auto stencil = machine.get<StencilBuffer>();
    const uint32_t log2_samples = machine.get<Multisample>().log2_samples;
    if (buffer_.has_hierarchy)
        fault("the model has no hierarchical depth");
    if (buffer_.kind != SurfaceKind::Null && buffer_.address && (test.tests_depth || test.writes_depth)) {
        SurfaceState state = surface_of(buffer_, buffer_.format == DepthFormat::Unorm16 ? Format::R16_UNORM
                                                                                        : Format::R32_SFLOAT);
        state.log2_samples = log2_samples;
        depths_.emplace(machine, state);
    }
    if (buffer_.kind != SurfaceKind::Null && stencil.enabled && test.tests_stencil) {
        SurfaceState state = surface_of(buffer_, Format::R8_UINT);
        std::tie(state.log2_samples, state.pitch, state.layer_rows, state.address) =
            std::tie(log2_samples, stencil.pitch, stencil.layer_rows, stencil.address);
        stencils_.emplace(machine, state);
    }
    const uint32_t writable = test.writes_stencil && buffer_.writes_stencil ? ~0u : 0;
    const hal::StencilFace front =
        face_of(test.front_compare, {test.front_fail, test.front_depth_fail, test.front_pass},
                {test.front_reference, test.front_compare_mask, test.front_write_mask & writable});
    const hal::StencilFace back =
        face_of(test.back_compare, {test.back_fail, test.back_depth_fail, test.back_pass},
                {test.back_reference, test.back_compare_mask, test.back_write_mask & writable});
    state_ = {depths_.has_value(),
              test.writes_depth && buffer_.writes_depth,
              test.tests_depth ? meaning<hal::CompareOp>(kComparisons, test.depth_compare)
                               : hal::CompareOp::Always,
              stencils_.has_value(),
              {front, test.two_sided ? back : front}};
}

double DepthTester::unit(double depth) const {
    int exponent = 0;
    std::frexp(depth, &exponent);
    return buffer_.format == DepthFormat::Float32 ? std::ldexp(1, exponent - kFloatMantissaBits)
                                                  : 1.0 / low_bits(bits_of(buffer_.format));
}

bool DepthTester::test(Texel texel, hal::Face face, float depth, std::optional<uint8_t> stencil) const {
    texel.level = buffer_.level;
    texel.layer = buffer_.first_layer + (texel.layer < buffer_.layer_count ? texel.layer : 0);
    const hal::Extent3D extent = (depths_ ? depths_ : stencils_)->extent(texel.level);
    if (texel.x >= extent.width || texel.y >= extent.height)
        return true;
    const bool is_float = buffer_.format == DepthFormat::Float32;
    const unsigned bits = is_float ? 32 : bits_of(buffer_.format);
    uint8_t* depth_bytes = depths_ ? depths_->bytes(texel) : nullptr;
    uint8_t* stencil_byte = stencils_ ? stencils_->bytes(texel) : nullptr;
    virtual_gpu::DepthStencilSample stored{depth_bytes ? read_bits(depth_bytes, 0, bits) : 0,
                                           stencil_byte ? *stencil_byte : uint8_t{0}};
    if (is_float)
        stored.depth = virtual_gpu::ordered_depth(std::bit_cast<float>(stored.depth));
    const uint32_t old = stored.depth;
    hal::DepthStencilState state = state_;
    for (hal::StencilFace& side : state.stencil)
        side.reference = stencil.value_or(side.reference);
    const uint32_t incoming =
        is_float ? virtual_gpu::ordered_depth(depth) : std::lround(std::clamp(depth, 0.0f, 1.0f) / unit(1));
    const bool passes = virtual_gpu::test_depth_stencil(state, face, incoming, stored);
    if (stored.depth != old)
        write_bits(depth_bytes, 0, bits, is_float ? std::bit_cast<uint32_t>(depth) : incoming);
    if (stencil_byte)
        *stencil_byte = stored.stencil;
    return passes;
}

virtual_gpu::ColorWrite color_write(const Machine& machine, const Surface& target, uint32_t index) {
    const uint32_t offset = machine.get<BlendPointer>().offset;
    const auto entry = machine.dynamic<TargetBlend>(offset + BlendState::kBytes, index);
    target.require(entry.blends ? Blends : Renders, entry.blends ? "blended" : "rendered to");
    if (entry.blends && entry.has_logic_op)
        fault("a target has both blending and a logic op");
    virtual_gpu::ColorWrite write{target.layout.format,
                                  {Swizzle::Zero, Swizzle::Zero, Swizzle::Zero, Swizzle::One}};
    // The swizzles work backwards, and the first channel to name one wins.
    const ChannelSource selects[] = {target.state.red, target.state.green, target.state.blue,
                                     target.state.alpha};
    for (unsigned channel = 4; channel--;) {
        const auto selected = static_cast<unsigned>(meaning<Swizzle>(kChannelSources, selects[channel]));
        if (selected < 4 && target.own_swizzle[selected] <= Swizzle::W)
            write.stored[static_cast<unsigned>(target.own_swizzle[selected])] = static_cast<Swizzle>(channel);
    }
    write.blend.write_mask =
        0xf ^ (entry.keeps_red | entry.keeps_green << 1 | entry.keeps_blue << 2 | entry.keeps_alpha << 3);
    if (entry.has_logic_op)
        write.logic_op = meaning<hal::LogicOp>(kLogicOps, entry.logic_op);
    if (!entry.blends)
        return write;
    const auto equation = [](BlendFunction function, Factor source, Factor destination) {
        return hal::BlendEquation{static_cast<hal::BlendOp>(function),
                                  meaning<hal::BlendFactor>(kFactors, source),
                                  meaning<hal::BlendFactor>(kFactors, destination)};
    };
    write.blend.enabled = true;
    write.blend.color = equation(entry.function, entry.source, entry.destination);
    write.blend.alpha = machine.dynamic<BlendState>(offset).separate_alpha
                            ? equation(entry.alpha_function, entry.source_alpha, entry.destination_alpha)
                            : write.blend.color;
    const auto constants = machine.dynamic<ColorConstants>(machine.get<ColorConstantsPointer>().offset);
    write.constant = {constants.red, constants.green, constants.blue, constants.alpha};
    return write;
}

} // namespace tepui::intel::model

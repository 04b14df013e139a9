// What a fragment shader does where the tile buffer cannot: logic operations, the blending of 32-bit floats,
// and all of a normalised format that it holds as integers.

#include "compiler/ir/library.h"
#include "drivers/v3d/compiler/lowering.h"
#include "drivers/v3d/hardware/formats.h"

namespace tepui::v3d {
namespace {

using namespace ir;
using Rgba = std::array<Value, 4>;

constexpr unsigned kAlpha = 3;

class Blender {
public:
    Blender(Variant& variant, const FragmentKey& key, unsigned target)
        : variant_(variant), b(variant.b), key_(key.targets[target]), logic_op_(key.logic_op),
          format_(describe(key_.format)), is_converted_(format_of_target(key_.format) != key_.format) {
        if (format_.srgb || format_.color[0].type == ChannelType::Float ||
            format_.color[0].type == ChannelType::Ufloat)
            logic_op_.reset();
    }

    bool reads_target() const {
        return key_.format != Format::Undefined && (logic_op_ || key_.blend.enabled);
    }

    void write(uint32_t location, Rgba color) {
        Rgba stored{b.imm(0), b.imm(0), b.imm(0), b.imm_float(1)};
        for (uint8_t channel = 0; channel < stored.size() && reads_target(); ++channel) {
            if (format_.color[channel].bits)
                stored[channel] =
                    b.intrinsic(Op::load_attachment, {}, {.location = location, .component = channel}, 1);
        }
        color = logic_op_ && reads_target() ? combine_bits(color, stored)
                : reads_target()            ? blend(color, stored)
                                            : color;
        for (uint8_t channel = 0; channel < key_.words * (1 + key_.has_halves); ++channel) {
            const bool converts = is_converted_ && !logic_op_;
            color[channel] = converts ? to_field(b, color[channel], format_.color[channel]) : color[channel];
            variant_.store_output(location, channel, color[channel]);
        }
    }

private:
    Value clamped(Value value) {
        switch (format_.color[0].type) {
        case ChannelType::Unorm: return b.fsat(value);
        case ChannelType::Snorm: return library::clamp(b, value, b.imm_float(-1), b.imm_float(1));
        default: return value;
        }
    }

    Value weighted(Value value, hal::BlendFactor factor, unsigned channel, const Rgba& source,
                   const Rgba& stored) {
        using enum hal::BlendFactor;
        const Value one = b.imm_float(1);
        if (factor <= One)
            return factor == One ? value : b.imm_float(0);
        if (factor >= SourceAlphaSaturate)
            return channel == kAlpha ? value
                                     : b.fmul(value, b.fmin(source[kAlpha], b.fsub(one, stored[kAlpha])));
        // Each of the others is followed by one minus it.
        const auto plain = static_cast<hal::BlendFactor>(static_cast<unsigned>(factor) & ~1u);
        const unsigned from =
            plain == SourceAlpha || plain == DestinationAlpha || plain == ConstantAlpha ? kAlpha : channel;
        const Value weight = plain >= ConstantColor
                                 ? clamped(variant_.uniform({UniformKind::BlendConstant, from}))
                             : plain == SourceColor || plain == SourceAlpha ? source[from]
                                                                            : stored[from];
        return b.fmul(value, plain == factor ? weight : b.fsub(one, weight));
    }

    Rgba blend(Rgba source, Rgba stored) {
        Rgba result;
        for (unsigned channel = 0; channel < result.size(); ++channel) {
            source[channel] = clamped(source[channel]);
            stored[channel] = from_field(b, stored[channel], format_.color[channel]);
        }
        for (unsigned channel = 0; channel < result.size(); ++channel) {
            const hal::BlendEquation& equation = channel == kAlpha ? key_.blend.alpha : key_.blend.color;
            const Value incoming = weighted(source[channel], equation.source, channel, source, stored),
                        old = weighted(stored[channel], equation.destination, channel, source, stored);
            switch (equation.op) {
            case hal::BlendOp::Add: result[channel] = b.fadd(incoming, old); break;
            case hal::BlendOp::Subtract: result[channel] = b.fsub(incoming, old); break;
            case hal::BlendOp::ReverseSubtract: result[channel] = b.fsub(old, incoming); break;
            case hal::BlendOp::Min: result[channel] = b.fmin(source[channel], stored[channel]); break;
            case hal::BlendOp::Max: result[channel] = b.fmax(source[channel], stored[channel]); break;
            }
        }
        return result;
    }

    // The result is as the tile buffer holds it.
    Rgba combine_bits(Rgba color, const Rgba& stored) {
        for (unsigned index = 0; index < color.size(); ++index) {
            const Channel& channel = format_.color[index];
            if (!channel.bits)
                continue;
            const Value source = to_field(b, color[index], channel);
            const Value old = is_converted_ ? stored[index] : to_field(b, stored[index], channel);
            Value bits = b.imm(0);
            for (unsigned row = 0; row < 4; ++row) {
                if (static_cast<unsigned>(*logic_op_) >> row & 1)
                    bits =
                        b.ior(bits, b.iand(row & 2 ? b.inot(source) : source, row & 1 ? b.inot(old) : old));
            }
            const Value unused = b.imm(32 - channel.bits);
            const bool is_signed = channel.type == ChannelType::Sint || channel.type == ChannelType::Snorm;
            bits = is_signed ? b.ishr(b.ishl(bits, unused), unused) : b.ushr(b.ishl(bits, unused), unused);
            color[index] = is_converted_ ? bits : from_field(b, bits, channel);
        }
        return color;
    }

    Variant& variant_;
    Builder& b;
    const TargetKey& key_;
    std::optional<hal::LogicOp> logic_op_;
    const FormatInfo& format_;
    const bool is_converted_;
};

} // namespace

Format format_of_target(Format format) {
    using enum Format;
    switch (format) {
    case R8_SNORM: return R8_SINT;
    case R8G8_SNORM: return R8G8_SINT;
    case R8G8B8A8_SNORM:
    case A8B8G8R8_SNORM_PACK32: return R8G8B8A8_SINT;
    case R16_UNORM: return R16_UINT;
    case R16G16_UNORM: return R16G16_UINT;
    case R16G16B16A16_UNORM: return R16G16B16A16_UINT;
    case R16_SNORM: return R16_SINT;
    case R16G16_SNORM: return R16G16_SINT;
    case R16G16B16A16_SNORM: return R16G16B16A16_SINT;
    default: return format;
    }
}

void write_color(Variant& variant, const FragmentKey& key, unsigned target,
                 const std::array<Value, 4>& color) {
    Blender blender(variant, key, target);
    Rgba source = color;
    const TargetKey& target_key = key.targets[target];
    const bool holds_floats = target_key.has_halves || (target_key.format != Format::Undefined &&
                                                        !describe(target_key.format).is_integer());
    if (key.alpha_to_one && holds_floats)
        source[kAlpha] = variant.b.imm_float(1);
    if (!key.is_multisampled || !blender.reads_target())
        return blender.write(target, source);
    for (unsigned sample = 0; sample < kSamples; ++sample)
        blender.write(target + kTargets * (1 + sample), source);
}

} // namespace tepui::v3d

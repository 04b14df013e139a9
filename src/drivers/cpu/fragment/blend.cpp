#include "drivers/cpu/fragment/blend.h"

#include "drivers/cpu/fragment/advanced_blend.h"
#include "util/bits.h"

namespace tepui::cpu {

using hal::BlendFactor;
using hal::BlendOp;
using simd::Value;

namespace {

constexpr unsigned kAlpha = 3;

class Blender {
public:
    Blender(simd::Builder& builder, Format format, const BlendSources& sources, const Words& stored)
        : b(builder), type_(describe(format).color[0].type), destination_(unpack_texel(b, format, stored)) {
        for (unsigned channel = 0; channel < 4; ++channel) {
            source_[channel] = clamp(sources.first[channel]);
            second_[channel] = clamp(sources.second[channel]);
            constant_[channel] =
                clamp(fragment_constant(b, offsetof(FragmentConstants, blend) + channel * sizeof(float)));
        }
    }

    Components blend(const hal::AttachmentBlend& state) {
        if (state.advanced != hal::AdvancedBlend::None)
            return blend_advanced(b, state, source_, destination_);
        return {blend(state.color, 0), blend(state.color, 1), blend(state.color, 2),
                blend(state.alpha, kAlpha)};
    }

private:
    Value blend(const hal::BlendEquation& equation, unsigned channel) {
        const Value source = source_[channel];
        const Value destination = destination_[channel];
        switch (equation.op) {
        case BlendOp::Min: return b.fmin(source, destination);
        case BlendOp::Max: return b.fmax(source, destination);
        case BlendOp::Subtract:
            return b.fsub(scale(source, equation.source, channel),
                          scale(destination, equation.destination, channel));
        case BlendOp::ReverseSubtract:
            return b.fsub(scale(destination, equation.destination, channel),
                          scale(source, equation.source, channel));
        case BlendOp::Add: break;
        }
        const Value weighted = scale(source, equation.source, channel);
        if (equation.destination == BlendFactor::Zero)
            return weighted;
        return b.fma(destination, factor(equation.destination, channel), weighted);
    }

    Value clamp(Value value) {
        if (type_ != ChannelType::Unorm && type_ != ChannelType::Snorm)
            return value;
        return b.fclamp(value, type_ == ChannelType::Snorm ? -1 : 0, 1);
    }

    Value scale(Value value, BlendFactor by, unsigned channel) {
        if (by == BlendFactor::Zero)
            return b.imm(0);
        return by == BlendFactor::One ? value : b.fmul(value, factor(by, channel));
    }

    Value one_minus(Value value) { return b.fsub(b.imm_float(1), value); }

    Value factor(BlendFactor which, unsigned channel) {
        switch (which) {
        case BlendFactor::Zero: return b.imm(0);
        case BlendFactor::One: break;
        case BlendFactor::SourceColor: return source_[channel];
        case BlendFactor::OneMinusSourceColor: return one_minus(source_[channel]);
        case BlendFactor::DestinationColor: return destination_[channel];
        case BlendFactor::OneMinusDestinationColor: return one_minus(destination_[channel]);
        case BlendFactor::SourceAlpha: return source_[kAlpha];
        case BlendFactor::OneMinusSourceAlpha: return one_minus(source_[kAlpha]);
        case BlendFactor::DestinationAlpha: return destination_[kAlpha];
        case BlendFactor::OneMinusDestinationAlpha: return one_minus(destination_[kAlpha]);
        case BlendFactor::ConstantColor: return constant_[channel];
        case BlendFactor::OneMinusConstantColor: return one_minus(constant_[channel]);
        case BlendFactor::ConstantAlpha: return constant_[kAlpha];
        case BlendFactor::OneMinusConstantAlpha: return one_minus(constant_[kAlpha]);
        case BlendFactor::Source1Color: return second_[channel];
        case BlendFactor::OneMinusSource1Color: return one_minus(second_[channel]);
        case BlendFactor::Source1Alpha: return second_[kAlpha];
        case BlendFactor::OneMinusSource1Alpha: return one_minus(second_[kAlpha]);
        case BlendFactor::SourceAlphaSaturate:
            if (channel != kAlpha)
                return b.fmin(source_[kAlpha], one_minus(destination_[kAlpha]));
            break;
        }
        return b.imm_float(1);
    }

    simd::Builder& b;
    ChannelType type_;
    Components destination_;
    Components source_;
    Components second_;
    Components constant_;
};

Value logic_op(simd::Builder& b, hal::LogicOp op, Value source, Value destination) {
    const Value minterms[] = {b.iand(source, destination), b.and_not(source, destination),
                              b.and_not(destination, source),
                              b.and_not(b.imm(~0u), b.ior(source, destination))};
    Value result = b.imm(0);
    for (unsigned term : SetBits(static_cast<unsigned>(op)))
        result = b.ior(result, minterms[term]);
    return result;
}

// Floats and sRGB have no logic operations.
bool takes_logic_op(const FormatInfo& format) {
    const ChannelType type = format.color[0].type;
    return !format.srgb && type != ChannelType::Float && type != ChannelType::Ufloat;
}

} // namespace

std::array<uint32_t, kMaxTexelWords> written_bits(Format format, uint8_t write_mask) {
    std::array<uint32_t, kMaxTexelWords> bits{~0u, ~0u, ~0u, ~0u};
    for (unsigned index : SetBits(~write_mask & 0xf)) {
        const Channel& channel = describe(format).color[index];
        bits[channel.offset / 32] &= ~(low_bits(channel.bits) << channel.offset % 32);
    }
    return bits;
}

void write_color(simd::Builder& b, const Quads& quads, const FragmentKey& key, unsigned attachment,
                 Value planes, const BlendSources& sources, Value covered) {
    const Format format = key.layout.formats[attachment];
    const hal::AttachmentBlend& state = key.blend[attachment];
    const unsigned word_count = key.layout.words(attachment);
    Words stored;
    for (unsigned word = 0; word < word_count; ++word)
        stored[word] = quads.load(planes, key.layout.offset(attachment, word));

    const Components color = state.enabled ? Blender(b, format, sources, stored).blend(state) : sources.first;
    const Words packed = pack_texel(b, format, color);
    const auto written = written_bits(format, state.write_mask);
    for (unsigned word = 0; word < word_count; ++word) {
        Value bits = packed[word];
        if (key.logic_op != hal::LogicOp::Copy && takes_logic_op(describe(format)))
            bits = logic_op(b, key.logic_op, bits, stored[word]);
        if (written[word] != ~0u)
            bits = b.ior(b.iand(bits, b.imm(written[word])), b.iand(stored[word], b.imm(~written[word])));
        quads.store(planes, key.layout.offset(attachment, word), b.select(covered, bits, stored[word]));
    }
}

} // namespace tepui::cpu

#include "drivers/vc4/compiler/translator.h"
#include "util/bits.h"

#include <algorithm>
#include <cmath>

namespace tepui::vc4 {

namespace {

using hal::BlendFactor;

constexpr uint32_t kAlphaByte = 0xff000000;

std::optional<uint32_t> constant_bytes(const Components& color) {
    uint32_t bytes = 0;
    for (unsigned byte = 0; byte < color.size(); ++byte) {
        if (color[byte] != literal(color[byte].index))
            return std::nullopt;
        bytes |= std::lround(std::fmin(std::fmax(std::bit_cast<float>(color[byte].index), 0), 1) * 255)
                 << 8 * byte;
    }
    return bytes;
}

// Works on words of four bytes, with alpha in the highest.
class Blender {
public:
    Blender(Emitter& emitter, const FragmentKey& key, const Components& color)
        : e_(emitter), key_(key), alpha_(color[3]), source_(pack(color)) {}

    Operand run() {
        Operand result = source_;
        if (key_.logic_op) {
            result = logic(static_cast<unsigned>(*key_.logic_op));
        } else if (key_.blend.enabled) {
            result = equation(key_.blend.color);
            if (key_.has_alpha && (key_.blend.alpha != key_.blend.color ||
                                   key_.blend.alpha.source == BlendFactor::SourceAlphaSaturate))
                result = merge(equation(without_saturation(key_.blend.alpha)), result, kAlphaByte);
        }
        uint32_t written = key_.has_alpha ? 0 : kAlphaByte;
        for (unsigned channel : SetBits(key_.blend.write_mask))
            written |= 0xffu << 8 * (key_.swaps_red_and_blue && channel % 2 == 0 ? 2 - channel : channel);
        return written == ~0u ? result : merge(result, destination(), written);
    }

private:
    static hal::BlendEquation without_saturation(hal::BlendEquation equation) {
        for (BlendFactor* factor : {&equation.source, &equation.destination})
            *factor = *factor == BlendFactor::SourceAlphaSaturate ? BlendFactor::One : *factor;
        return equation;
    }

    Operand pack(const Components& color) {
        if (const std::optional<uint32_t> bytes = constant_bytes(color))
            return literal(*bytes);
        // The commonest value fills the word.
        const auto count = [&](const Operand& value) { return std::ranges::count(color, value); };
        const Operand common = *std::ranges::max_element(color, {}, count), word = e_.variable();
        e_.pack_color(word, Pack::AllBytes, common);
        for (unsigned byte = 0; byte < color.size(); ++byte) {
            if (color[byte] != common)
                e_.pack_color(word, Pack{static_cast<uint32_t>(Pack::Byte0) + byte}, color[byte]);
        }
        return word;
    }

    Operand destination() {
        if (!destination_) {
            e_.signal(Signal::LoadColor);
            destination_ = e_.copy(accumulator(Mux::R4));
        }
        return *destination_;
    }

    Operand complement(Operand word) { return e_.alu(AddOp::Not, word); }

    Operand merge(Operand inside, Operand outside, uint32_t mask) {
        const Operand kept = e_.alu(AddOp::And, inside, literal(mask));
        return e_.alu(AddOp::Or, kept, e_.alu(AddOp::And, outside, literal(~mask)));
    }

    Operand factor(BlendFactor which) {
        switch (which) {
        case BlendFactor::SourceColor: return source_;
        case BlendFactor::DestinationColor: return destination();
        case BlendFactor::ConstantColor: return uniform(UniformKind::BlendColor);
        case BlendFactor::ConstantAlpha: return uniform(UniformKind::BlendAlpha);
        case BlendFactor::SourceAlpha:
            if (!source_alpha_)
                source_alpha_ = pack({alpha_, alpha_, alpha_, alpha_});
            return *source_alpha_;
        case BlendFactor::DestinationAlpha:
            return key_.has_alpha ? e_.copy(destination().unpacked(Unpack::AllBytes)) : literal(~0u);
        case BlendFactor::SourceAlphaSaturate: {
            const Operand room = factor(BlendFactor::OneMinusDestinationAlpha);
            return e_.alu(MulOp::V8min, factor(BlendFactor::SourceAlpha), room);
        }
        case BlendFactor::OneMinusSourceColor:
        case BlendFactor::OneMinusDestinationColor:
        case BlendFactor::OneMinusSourceAlpha:
        case BlendFactor::OneMinusDestinationAlpha:
        case BlendFactor::OneMinusConstantColor:
        case BlendFactor::OneMinusConstantAlpha:
            return complement(factor(static_cast<BlendFactor>(static_cast<uint8_t>(which) - 1)));
        default: return literal(0);
        }
    }

    Operand weigh(Operand word, BlendFactor which) {
        if (which == BlendFactor::Zero || which == BlendFactor::One)
            return which == BlendFactor::One ? word : literal(0);
        return e_.alu(MulOp::V8muld, word, factor(which));
    }

    Operand equation(const hal::BlendEquation& equation) {
        if (equation.op == hal::BlendOp::Min || equation.op == hal::BlendOp::Max)
            return e_.alu(equation.op == hal::BlendOp::Min ? MulOp::V8min : MulOp::V8max, source_,
                          destination());
        Operand first = weigh(source_, equation.source), second = weigh(destination(), equation.destination);
        if (equation.op == hal::BlendOp::ReverseSubtract)
            std::swap(first, second);
        return e_.alu(equation.op == hal::BlendOp::Add ? MulOp::V8adds : MulOp::V8subs, first, second);
    }

    // The sum of the rows of the truth table that are set.
    Operand logic(unsigned table) {
        Operand sum = literal(0);
        for (unsigned row : SetBits(table)) {
            const Operand source = row & 2 ? complement(source_) : source_;
            const Operand term =
                e_.alu(AddOp::And, source, row & 1 ? complement(destination()) : destination());
            sum = e_.alu(AddOp::Or, sum, term);
        }
        return sum;
    }

    Emitter& e_;
    const FragmentKey& key_;
    Operand alpha_, source_;
    std::optional<Operand> source_alpha_, destination_;
};

} // namespace

Operand blend(Emitter& emitter, const FragmentKey& key, Components color) {
    for (unsigned channel = 0; channel < 3 && key.is_srgb; ++channel)
        color[channel] = emitter.encode_srgb(color[channel]);
    if (key.swaps_red_and_blue)
        std::swap(color[0], color[2]);
    return Blender(emitter, key, color).run();
}

} // namespace tepui::vc4

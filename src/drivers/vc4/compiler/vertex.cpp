#include "drivers/vc4/compiler/translator.h"
#include "drivers/vc4/packets_table.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::vc4 {

namespace {

constexpr unsigned kWordBits = 32;
// The conversion to an integer truncates. With this added it rounds, and the excess is above the 16 bits
// kept.
constexpr float kRoundingBias = 0x1p16f + 0.5f;
constexpr float kFixedScale = 0x1p-16f;

// Attributes arrive as raw words in the vertex memory, and the vertex leaves through it.
class VertexTranslator final : public Translator {
public:
    VertexTranslator(const ir::Shader& shader, const LinkedProgram& program, const VertexKey& key)
        : Translator(shader, key.textures), program_(program), key_(key) {}

    Binary run(bool is_coordinate) {
        read_attributes();
        move(port(Write::VpmReadOrWriteSetup, File::B), literal(to_word(VpmSetup{})));
        translate_body();
        write_position(is_coordinate);
        if (key_.writes_point_size)
            write(alu(AddOp::Fmax, get(output(ir::builtin_location(ir::Builtin::PointSize))), number(1)));
        for (const compiler::IoUsage& varying : program_.fragment_usage.inputs) {
            if (!is_coordinate)
                write(get(output(varying.location, varying.component)));
        }
        Binary binary = assemble(std::move(code), ir::Stage::Vertex);
        binary.attribute_words = word_counts_;
        return binary;
    }

private:
    size_t attribute_at(uint32_t location) const {
        return std::ranges::find(program_.attributes, location) - program_.attributes.begin();
    }

    const Channel& channel_of(uint32_t location, unsigned component) const {
        return describe(key_.formats[attribute_at(location)]).color[component];
    }

    void read_attributes() {
        for (const compiler::IoUsage& input : compiler::gather_usage(shader_).inputs) {
            const Channel& channel = channel_of(input.location, input.component);
            uint8_t& count = word_counts_[attribute_at(input.location)];
            count = std::max<uint8_t>(count, divide_up(channel.offset + channel.bits, kWordBits));
        }
        // The hardware wants every shader to read something.
        if (std::ranges::max(word_counts_) == 0)
            word_counts_[0] = 1;
        std::vector<Operand*> reads;
        for (unsigned attribute = 0; attribute < kMaxAttributes; ++attribute) {
            for (Operand& word : std::span(words_[attribute]).first(word_counts_[attribute]))
                reads.push_back(&word);
        }
        for (uint32_t row = 0; row < reads.size(); ++row) {
            const uint32_t count =
                std::min<uint32_t>(reads.size() - row, kVpmReadsPerSetup) % kVpmReadsPerSetup;
            if (row % kVpmReadsPerSetup == 0)
                move(port(Write::VpmReadOrWriteSetup, File::A), literal(to_word(VpmSetup{row, count})));
            *reads[row] = copy(port(Read::Vpm));
        }
    }

    Operand extract(Operand word, const Channel& channel, bool is_signed) {
        const unsigned above = kWordBits - channel.offset % kWordBits - channel.bits;
        if (above)
            word = alu(AddOp::Shl, word, literal(above));
        if (channel.bits < kWordBits)
            word = alu(is_signed ? AddOp::Asr : AddOp::Shr, word, literal(kWordBits - channel.bits));
        return alu(AddOp::Itof, word);
    }

    Operand load_input(const ir::Immediates& input) override {
        const Channel& channel = channel_of(input.location, input.component);
        const Operand word = words_[attribute_at(input.location)][channel.offset / kWordBits];
        const auto scaled = [&](Operand value, unsigned bits) {
            return fmul(value, number(1 / static_cast<float>(low_bits(bits))));
        };
        switch (channel.type) {
        case ChannelType::Float: return word;
        case ChannelType::Fixed: return fmul(extract(word, channel, true), number(kFixedScale));
        case ChannelType::Uscaled: return extract(word, channel, false);
        case ChannelType::Sscaled: return extract(word, channel, true);
        case ChannelType::Snorm:
            return alu(AddOp::Fmax, scaled(extract(word, channel, true), channel.bits - 1), number(-1));
        case ChannelType::Unorm:
            return channel.bits == 8 ? color_channel(word, channel.offset / 8)
                                     : scaled(extract(word, channel, false), channel.bits);
        default: return number(input.component == 3 ? 1 : 0);
        }
    }

    void write(Operand value) { move(port(Write::Vpm), value); }

    void write_position(bool is_coordinate) {
        Components clip;
        for (unsigned axis = 0; axis < clip.size(); ++axis) {
            clip[axis] = get(output(ir::builtin_location(ir::Builtin::Position), axis));
            if (is_coordinate)
                write(clip[axis]);
        }
        const bool is_affine = clip[3] == number(1);
        const Operand inverse_w = is_affine ? clip[3] : reciprocal(clip[3]);
        const auto projected = [&](unsigned axis) {
            const Operand scaled = fmul(clip[axis], uniform(UniformKind::ViewportScale, axis));
            return is_affine ? scaled : fmul(scaled, inverse_w);
        };
        const Operand subpixels = variable();
        for (unsigned axis : {0, 1}) {
            const Operand position = fadd(projected(axis), number(kRoundingBias));
            emit(AddOp::Ftoi, subpixels, position, position).pack = axis ? Pack::High16 : Pack::Low16;
        }
        write(subpixels);
        write(fadd(projected(2), uniform(UniformKind::DepthOffset)));
        write(inverse_w);
    }

    const LinkedProgram& program_;
    const VertexKey& key_;
    std::array<uint8_t, kMaxAttributes> word_counts_{};
    std::array<Components, kMaxAttributes> words_;
};

} // namespace

Binary compile_vertex(const LinkedProgram& program, const VertexKey& key, bool is_coordinate) {
    const auto shader = specialize(is_coordinate ? *program.coordinate : *program.vertex, key.textures);
    return VertexTranslator(*shader, program, key).run(is_coordinate);
}

} // namespace tepui::vc4

#include "drivers/vc4/compiler/translator.h"

namespace tepui::vc4 {

namespace {

constexpr float kMaxDepth = 0xffffff;
constexpr Operand kW = {Operand::Kind::Variable, Code::kPayloadW};
constexpr Operand kZ = {Operand::Kind::Variable, Code::kPayloadZ};

class FragmentTranslator final : public Translator {
public:
    FragmentTranslator(const ir::Shader& shader, const compiler::ShaderUsage& usage, const FragmentKey& key)
        : Translator(shader, key.textures), usage_(usage), key_(key) {
        flips_y_ = key.flips_y;
    }

    Binary run() {
        // The hardware wants every varying read, in order.
        for (unsigned index = 0; index < key_.generated_varyings; ++index)
            point_coord_[index] = read_varying();
        for (const compiler::IoUsage& input : usage_.inputs)
            varyings_[{input.location, input.component}] = read_varying();
        if (usage_.discards)
            discarded_ = copy(literal(0));
        translate_body();
        write_outputs();
        return assemble(std::move(code), ir::Stage::Fragment);
    }

private:
    Operand read_varying() { return fadd(fmul(port(Read::Varying), kW), accumulator(Mux::R5)); }

    Operand load_input(const ir::Immediates& input) override {
        return varyings_.at({input.location, input.component});
    }

    Components load_system_value(ir::Builtin builtin) override {
        switch (builtin) {
        case ir::Builtin::FrontFacing:
            return {alu(AddOp::Sub, copy(port(Read::SamplesOrReverse, File::B)), literal(1))};
        // The hardware's t falls as y grows.
        case ir::Builtin::PointCoord:
            return {point_coord_[0],
                    key_.flips_point_coord ? point_coord_[1] : fsub(number(1), point_coord_[1])};
        case ir::Builtin::FragCoord: {
            const Operand x = alu(AddOp::Itof, port(Read::PixelXOrY, File::A));
            const Operand y = alu(AddOp::Itof, port(Read::PixelXOrY, File::B));
            return {fadd(x, number(0.5f)),
                    key_.flips_y ? fsub(uniform(UniformKind::FlippedOrigin), y) : fadd(y, number(0.5f)),
                    fmul(alu(AddOp::Itof, kZ), number(1 / kMaxDepth)), reciprocal(kW)};
        }
        default: return Translator::load_system_value(builtin);
        }
    }

    Components color() {
        Components channels;
        for (unsigned channel = 0; channel < channels.size(); ++channel) {
            ir::Value value = output(ir::builtin_location(ir::Builtin::FragColor), channel);
            value = value ? value : output(0, channel);
            // Packing saturates.
            channels[channel] = get(value && value->op == ir::Op::fsat ? value->source(0) : value);
        }
        return channels;
    }

    void write_outputs() {
        const Operand word = blend(*this, key_, color());
        Operand depth = kZ;
        if (const ir::Value written = output(ir::builtin_location(ir::Builtin::FragDepth)))
            depth = alu(AddOp::Ftoi, fmul(saturate(get(written)), number(kMaxDepth)));
        for (unsigned index = 0; index < key_.stencil_words; ++index)
            move(port(Write::StencilSetup), uniform(UniformKind::Stencil, index));
        if (discarded_)
            set_flags(AddOp::Or, *discarded_, *discarded_);
        const Condition kept = discarded_ ? Condition::Zero : Condition::Always;
        if (key_.tests_depth_or_stencil)
            move(port(Write::Depth), depth, kept);
        move(port(Write::Color), word, kept);
    }

    const compiler::ShaderUsage& usage_;
    const FragmentKey& key_;
    std::array<Operand, 2> point_coord_ = {number(0), number(0)};
    std::map<std::pair<uint32_t, unsigned>, Operand> varyings_;
};

} // namespace

Binary compile_fragment(const LinkedProgram& program, const FragmentKey& key) {
    const auto shader = specialize(*program.fragment, key.textures);
    return FragmentTranslator(*shader, program.fragment_usage, key).run();
}

} // namespace tepui::vc4

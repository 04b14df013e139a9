// Fragment shaders: their payload, and their writes to the targets.

#include "drivers/intel/compiler/translator.h"

#include "compiler/ir/rewrite.h"
#include "tepui/sample_positions.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::intel {

using ir::Builtin;
using ir::builtin_location;
using ir::Op;

namespace {

// Of the second register: where the quads' positions and the lit pixels are, in 16-bit words.
constexpr unsigned kQuadRegister = 1, kFirstQuadHalf = 4, kLitPixelsHalf = 14;
// A nibble for each lane of two quads.
constexpr uint32_t kPixelOffsets[] = {0x10101010, 0x11001100}, kSampleShifts = 0x44440000;
constexpr unsigned kTargetWord = 2, kPixelMaskHalf = 30; // of the header
constexpr unsigned kPlaneBytes = 16, kLinearWeights = 3;

class FragmentTranslator final : public Translator {
public:
    FragmentTranslator(const ir::Shader& shader, unsigned lanes, CompiledStage& stage,
                       const VertexMap& inputs, const FragmentKey& key)
        : Translator(shader, lanes, stage), inputs_(inputs), key_(key), traits_(stage.traits) {
        describe();
        if (lanes > kLanesPerRegister && (stage.has_second_color || traits_.writes_stencil))
            throw TooWide{};
        const auto take = [&](bool is_present) {
            return std::exchange(next_, next_ + is_present * e_.value_registers);
        };
        next_ = kQuadRegister + 1 + 2 * std::popcount(stage.weights) * e_.value_registers;
        depth_register_ = take(traits_.reads_depth);
        w_register_ = take(traits_.reads_w);
        coverage_register_ = take(traits_.coverage != CoverageInput::None);
        first_plane_ = place_constants(next_);
        has_live_flag_ =
            usage_.discards || usage_.writes_memory || usage_.system_values.has(Builtin::HelperInvocation);
        if (has_live_flag_)
            e_.emit_unmasked(1, Opcode::Mov, flag_register(kLiveFlag),
                             {scalar(general(kQuadRegister, Type::UW), kLitPixelsHalf)});
        has_running_flag_ = contains(Op::terminate) && contains(Op::loop);
        if (has_running_flag_)
            e_.emit_unmasked(1, Opcode::Mov, flag_register(kRunningFlag), {immediate(UINT16_MAX, Type::UW)});
    }

private:
    bool contains(Op op) const {
        bool found = false;
        ir::for_each_instr(shader_, [&](const ir::Instr* instr) { found |= instr->op == op; });
        return found;
    }
    bool writes(Builtin builtin) const { return usage_.output_mask(builtin_location(builtin)); }

    unsigned weights_of(ir::Interpolation interpolation, ir::Sampling sampling) const {
        const ir::Sampling place = traits_.per_sample ? ir::Sampling::Sample
                                   : key_.samples > 1 ? sampling
                                                      : ir::Sampling::Center;
        return static_cast<unsigned>(place) +
               (interpolation == ir::Interpolation::NoPerspective ? kLinearWeights : 0);
    }

    // Whether anything reads that component of FragCoord.
    bool reads_position(unsigned component) const {
        bool found = false;
        ir::for_each_instr(shader_, [&](ir::Instr* instr) {
            if (instr->op != Op::load_system_value ||
                instr->as<ir::Intrinsic>()->imm.builtin != Builtin::FragCoord)
                return;
            for (const ir::Use* use = instr->first_use; use; use = use->next) {
                const ir::Swizzle* part = use->user->as<ir::Swizzle>();
                found |= !part ||
                         std::count(part->lanes.begin(), part->lanes.begin() + part->components, component);
            }
        });
        return found;
    }

    void describe() {
        traits_ = {.coverage = usage_.system_values.has(Builtin::SampleMaskIn) ? CoverageInput::Normal
                                                                               : CoverageInput::None,
                   .has_side_effects = usage_.writes_memory,
                   .writes_stencil = writes(Builtin::FragStencil),
                   .per_sample = key_.per_sample,
                   .has_attributes = inputs_.vector_count() > kClipDistanceVector,
                   .reads_w = reads_position(3),
                   .reads_depth = reads_position(2),
                   .depth = writes(Builtin::FragDepth) && !shader_.info.early_fragment_tests
                                ? DepthOutput::Any
                                : DepthOutput::None,
                   .discards = usage_.discards,
                   .writes_coverage = writes(Builtin::SampleMask) && !key_.ignores_sample_mask,
                   .valid = true};
        for (const compiler::IoUsage& input : usage_.inputs) {
            if (input.interpolation != ir::Interpolation::Flat)
                stage_.weights |= 1 << weights_of(input.interpolation, input.sampling);
        }
        if (usage_.system_values.has(Builtin::PointCoord))
            stage_.weights |= 1 << weights_of(ir::Interpolation::Smooth, ir::Sampling::Center);
        stage_.has_second_color = usage_.output_mask(0, 1);
        for (unsigned target : SetBits(stage_.has_second_color ? key_.targets & 1 : key_.targets))
            stage_.written_targets |= (writes(Builtin::FragColor) || usage_.output_mask(target)) << target;
    }

    Operand attribute(uint32_t location, unsigned component, ir::Interpolation interpolation,
                      ir::Sampling sampling = {}) {
        const auto word = inputs_.word(location, component);
        if (!word || *word < kClipDistanceVector * ir::kMaxComponents)
            return immediate(0);
        const Operand plane =
            shifted(general(first_plane_, Type::F),
                    static_cast<int>((*word - kClipDistanceVector * ir::kMaxComponents) * kPlaneBytes));
        if (interpolation == ir::Interpolation::Flat)
            return scalar(plane, 3);
        const unsigned earlier =
            std::popcount(stage_.weights & low_bits(weights_of(interpolation, sampling)));
        return e_.compute(
            Opcode::Pln,
            {scalar(plane), general(kQuadRegister + 1 + 2 * earlier * e_.value_registers, Type::F)});
    }

    Operand input(const ir::Intrinsic& load) override {
        if (load.imm.location == kHeightLocation)
            return *pushed_word({Binding::Height}, 0);
        return attribute(load.imm.location, load.imm.component, load.imm.interpolation, load.imm.sampling);
    }

    // x and y are of the pixel's corner.
    Operand position(unsigned component) {
        if (component >= 2) {
            if (!(component == 2 ? traits_.reads_depth : traits_.reads_w))
                return immediate(0);
            if (component == 2)
                return general(depth_register_);
            e_.compute(Opcode::Math, {general(w_register_, Type::F)});
            e_.last().function = MathFunction::Inv;
            return e_.last().target;
        }
        const Operand quads =
            region(scalar(general(kQuadRegister, Type::UW), kFirstQuadHalf + component), 2, 4, 0);
        const Operand pixels = e_.emit(Opcode::Add, e_.registers(1, Type::UW),
                                       {quads, immediate(kPixelOffsets[component], Type::V)})
                                   .target;
        return e_.emit(Opcode::Mov, e_.value(Type::F), {pixels}).target;
    }

    Operand sample_number() {
        if (!traits_.per_sample)
            return immediate(0);
        const Operand bytes = region(general(kQuadRegister, Type::UB), 1, kLanesPerRegister, 0);
        const Operand nibbles =
            e_.emit(Opcode::Shr, e_.registers(1, Type::UW), {bytes, immediate(kSampleShifts, Type::V)})
                .target;
        return e_.emit(Opcode::And, e_.value(), {nibbles, immediate(0xf, Type::UW)}).target;
    }

    Operand system_value(Builtin builtin, unsigned component) override {
        switch (builtin) {
        case Builtin::FragCoord: return position(component);
        case Builtin::FrontFacing:
            return e_.compute(Opcode::Not, {e_.emit(Opcode::Asr, e_.value(Type::D),
                                                    {scalar(general(0, Type::W)), immediate(15, Type::D)})
                                                .target});
        case Builtin::PointCoord:
            return attribute(builtin_location(builtin), component, ir::Interpolation::Smooth);
        case Builtin::SampleId: return sample_number();
        case Builtin::SampleMaskIn:
            if (!traits_.per_sample)
                return general(coverage_register_);
            return e_.compute(Opcode::And, {general(coverage_register_),
                                            e_.compute(Opcode::Shl, {immediate(1), sample_number()})});
        case Builtin::HelperInvocation:
            e_.compute(Opcode::Sel, {immediate(0), immediate(~0u)});
            e_.last().predicate = Predicate::Lane;
            e_.last().flag = kLiveFlag;
            return e_.last().target;
        default: return attribute(builtin_location(builtin), component, ir::Interpolation::Flat);
        }
    }

    // The pixel goes on as a helper.
    void stage_operation(const ir::Intrinsic& operation) override {
        if (operation.op != Op::terminate && operation.op != Op::demote)
            refuse(operation);
        const auto clear = [&](uint8_t flag) {
            e_.compare(Condition::Equal, read(operation.source(0), Type::D), immediate(0, Type::D));
            e_.last().predicate = Predicate::Lane;
            e_.last().flag = flag;
        };
        clear(kLiveFlag);
        if (has_running_flag_ && operation.op == Op::terminate)
            clear(kRunningFlag);
    }

    Operand output(uint32_t location, unsigned component = 0, unsigned blend_index = 0) const {
        const auto found = outputs_.find({location, component, blend_index});
        return found != outputs_.end() ? found->second : special(Special::Null);
    }
    Operand color(unsigned target, unsigned channel, unsigned blend_index = 0) const {
        return output(writes(Builtin::FragColor) && !blend_index ? builtin_location(Builtin::FragColor)
                                                                 : target,
                      channel, blend_index);
    }

    Piece target_header(unsigned target, bool has_first_alpha) {
        const Operand header =
            e_.emit_unmasked(2 * kLanesPerRegister, Opcode::Mov, e_.registers(2), {general(0)}).target;
        if (const uint32_t bits = to_word(FragmentHeader{has_first_alpha, traits_.writes_stencil}))
            e_.emit_unmasked(1, Opcode::Or, header, {general(0), immediate(bits)});
        if (target)
            e_.set_word(header, kTargetWord, immediate(target));
        if (traits_.discards)
            e_.emit_unmasked(1, Opcode::Mov, scalar(retyped(header, Type::UW), kPixelMaskHalf),
                             {flag_register(kLiveFlag)});
        return {header, 2};
    }

    // The low part of each lane's word, side by side.
    Piece packed(Builtin builtin, Type type) {
        const auto step = static_cast<uint8_t>(sizeof(uint32_t) / size_of(type));
        const Operand words = e_.move(e_.value(), output(builtin_location(builtin))).target;
        return {e_.emit(Opcode::Mov, e_.registers(1, type),
                        {region(retyped(words, type), kLanesPerRegister * step, kLanesPerRegister, step)})
                    .target,
                1};
    }

    void write_target(unsigned target, bool is_last) {
        const bool has_first_alpha = target && key_.alpha_to_coverage;
        const bool has_header =
            target || stage_.written_targets > 1 || stage_.has_second_color || traits_.writes_stencil;
        std::vector<Piece> pieces;
        if (has_header)
            pieces.push_back(target_header(target, has_first_alpha));
        if (has_first_alpha)
            pieces.push_back({color(0, 3)});
        if (traits_.writes_coverage)
            pieces.push_back(packed(Builtin::SampleMask, Type::UW));
        const size_t split = pieces.size();
        for (unsigned word = 0; word < ir::kMaxComponents << stage_.has_second_color; ++word)
            pieces.push_back({color(target, word % ir::kMaxComponents, word / ir::kMaxComponents)});
        if (traits_.depth != DepthOutput::None)
            pieces.push_back({output(builtin_location(Builtin::FragDepth))});
        if (traits_.writes_stencil)
            pieces.push_back(packed(Builtin::FragStencil, Type::UB));
        const TargetLayout layout = stage_.has_second_color         ? TargetLayout::DualLow
                                    : e_.lanes == kLanesPerRegister ? TargetLayout::Eight
                                                                    : TargetLayout::Sixteen;
        const TargetWrite message{binding_index({.source = Binding::Target, .binding = target}), layout,
                                  is_last};
        Operation& write =
            e_.send({Unit::RenderCache, to_word(message), has_header, 0, true, is_last}, pieces, split);
        if (traits_.discards) {
            write.predicate = Predicate::Lane;
            write.flag = kLiveFlag;
        }
    }

    // With no colours, one write still carries the rest.
    void end_thread() override {
        const unsigned targets = std::max<unsigned>(stage_.written_targets, 1);
        for (unsigned target : SetBits(targets))
            write_target(target, targets >> target == 1);
    }

    const VertexMap& inputs_;
    const FragmentKey key_;
    FragmentTraits& traits_;
    unsigned next_ = 0, depth_register_ = 0, w_register_ = 0, coverage_register_ = 0, first_plane_ = 0;
};

ir::Value position_of_sample(ir::Builder& b, ir::Value sample, unsigned count) {
    std::array<ir::Value, 2> axes{};
    for (unsigned axis = 0; axis < 2; ++axis) {
        uint32_t nibbles = 0;
        for (unsigned index = 0; index < count; ++index)
            nibbles |= (axis ? hal::sample_position(count, index).y : hal::sample_position(count, index).x)
                       << 4 * index;
        const ir::Value shift = count == 1 ? b.imm(0) : b.ishl(sample, b.imm(2));
        axes[axis] = b.fmul(b.u2f(b.iand(b.ushr(b.imm(nibbles), shift), b.imm(0xf))),
                            b.imm_float(1.0 / hal::kSampleGrid));
    }
    return b.vec(axes);
}

} // namespace

std::unique_ptr<Translator> fragment_translator(const ir::Shader& shader, unsigned lanes,
                                                CompiledStage& stage, const VertexMap& inputs,
                                                const FragmentKey& key) {
    return std::make_unique<FragmentTranslator>(shader, lanes, stage, inputs, key);
}

bool lower_fragment_coordinates(ir::Shader& shader, const FragmentKey& key) {
    return ir::rewrite_instrs(shader, [&](ir::Builder& b, ir::Instr* instr) {
        const auto system_value = [&](Builtin builtin, unsigned components) {
            return b.intrinsic(Op::load_system_value, {}, {.builtin = builtin}, components);
        };
        const auto own_position = [&] {
            return position_of_sample(b, system_value(Builtin::SampleId, 1),
                                      key.per_sample ? key.samples : 1);
        };
        const Builtin builtin =
            instr->op == Op::load_system_value ? instr->as<ir::Intrinsic>()->imm.builtin : Builtin::None;
        ir::Value replacement = nullptr;
        b.move_before(instr);
        if (instr->op == Op::sample_position) {
            replacement = position_of_sample(b, instr->source(0), key.samples);
        } else if (builtin == Builtin::SamplePosition) {
            replacement = own_position();
        } else if (instr->op == Op::ddy && key.flips_y) {
            replacement =
                b.fneg(b.intrinsic(Op::ddy, {instr->source(0)}, instr->as<ir::Intrinsic>()->imm, 1));
        } else if (builtin == Builtin::FragCoord) {
            const ir::Value corner = system_value(builtin, 4), within = own_position();
            ir::Value row = b.channel(corner, 1);
            if (key.flips_y) {
                const ir::Value height =
                    b.intrinsic(Op::load_input, {},
                                {.location = kHeightLocation, .interpolation = ir::Interpolation::Flat}, 1);
                row = b.fsub(b.fsub(height, b.imm_float(1)), row);
            }
            replacement =
                b.vec({b.fadd(b.channel(corner, 0), b.channel(within, 0)), b.fadd(row, b.channel(within, 1)),
                       b.channel(corner, 2), b.channel(corner, 3)});
        }
        if (replacement)
            ir::replace(instr, replacement);
        return replacement != nullptr;
    });
}

} // namespace tepui::intel

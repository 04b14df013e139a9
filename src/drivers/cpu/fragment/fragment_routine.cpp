#include "drivers/cpu/fragment/fragment_routine.h"

#include "drivers/cpu/fragment/blend.h"
#include "drivers/cpu/fragment/depth_stencil.h"
#include "drivers/cpu/fragment/interpolation.h"
#include "drivers/cpu/job.h"
#include "util/bits.h"

#include <algorithm>
#include <map>

namespace tepui::cpu {

using ir::Builtin;
using simd::Value;

namespace {

// The body of the loop, for one vector of quads.
class FragmentStage final : public StageInterface {
public:
    FragmentStage(simd::Builder& builder, const FragmentShader& shader, const FragmentKey& key,
                  const Quads& quads)
        : b(builder), shader_(shader), key_(key), quads_(quads), interpolator_(builder, quads) {
        const Value planes = job_pointer(b, offsetof(FragmentJob, planes));
        if (key.per_sample) {
            const Value offset = b.s_mul(job_scalar(b, offsetof(FragmentJob, sample)), b.scalar(kPlaneBytes));
            add_sample(
                job_word(b, offsetof(FragmentJob, sample)), b.s_add(planes, offset),
                {job_word(b, offsetof(FragmentJob, sample_x)), job_word(b, offsetof(FragmentJob, sample_y))});
            return;
        }
        for (unsigned sample : SetBits(key.sample_mask))
            add_sample(b.imm(sample), b.s_add(planes, b.scalar(sample * kPlaneBytes)), sample_offset(sample));
    }

    void emit() {
        const FragmentEffects& effects = shader_.effects;
        const bool coverage_changes = effects.changes_coverage || key_.alpha_to_coverage || key_.smooth;
        // A failed stencil test may write, which a discarded fragment must not.
        const bool tests_late = !effects.forces_early_tests &&
                                (effects.needs_late_tests || (coverage_changes && key_.writes_stencil()));
        const bool writes_early = effects.forces_early_tests || (!tests_late && !coverage_changes);

        if (!tests_late)
            test();
        if (writes_early)
            write_depth_stencil();
        const auto rest = [&] {
            shade();
            if (tests_late)
                test();
            if (!writes_early)
                write_depth_stencil();
            write_colors();
        };
        if (!tests_late && (key_.uses_depth() || key_.uses_stencil()) && shader_.shader)
            b.if_(b.any(any_sample_alive()), rest);
        else
            rest();
    }

    Value load_input(const ir::Immediates& input) override {
        const unsigned slot = slot_of(shader_.vertex_format.locations, input.location);
        if (slot == shader_.vertex_format.locations.size())
            return input.location == ir::builtin_location(Builtin::PrimitiveId)
                       ? quads_.primitive_word(offsetof(Primitive, id))
                       : b.imm(0);
        const bool centroid = input.sampling == ir::Sampling::Centroid && samples_.size() > 1;
        return interpolator_.varying(slot, input.component, input.interpolation,
                                     centroid ? centroid_offset() : shading_offset());
    }

    Value load_system_value(Builtin builtin, unsigned component) override {
        const PixelOffset at = shading_offset();
        switch (builtin) {
        case Builtin::FragCoord:
            if (component < 2)
                return component == 0 ? b.fadd(quads_.x(), at.x) : b.fadd(quads_.y(), at.y);
            return interpolator_.plane(component == 2 ? kPlaneZ : kPlaneInverseW, at);
        case Builtin::FrontFacing:
            return b.mask_not(b.sign_mask(quads_.primitive_word(offsetof(Primitive, back_facing))));
        case Builtin::PointCoord: return interpolator_.weight(component, ir::Interpolation::Smooth, at);
        case Builtin::Layer:
        case Builtin::ViewportIndex:
        case Builtin::PrimitiveId:
            return load_input(
                {.location = ir::builtin_location(builtin), .interpolation = ir::Interpolation::Flat});
        case Builtin::SampleId: return samples_[0].index;
        case Builtin::SamplePosition: return component == 0 ? at.x : at.y;
        case Builtin::SampleMaskIn: return coverage_bits();
        default: return b.imm(0);
        }
    }

    Value load_attachment(const ir::Immediates& color) override {
        if (!(key_.fetched_attachments(shader_.effects) >> color.location & 1))
            return b.imm(0);
        Words stored;
        for (unsigned word = 0; word < key_.layout.words(color.location); ++word)
            stored[word] = quads_.load(samples_[0].planes, key_.layout.offset(color.location, word));
        return unpack_texel(b, key_.layout.formats[color.location], stored)[color.component];
    }

    Value load_sample_position(Value samples, unsigned axis) override {
        Value coordinate = b.imm_float(0.5f);
        for (unsigned sample = 0; sample < key_.layout.samples; ++sample) {
            const PixelOffset at = sample_offset(sample);
            coordinate = b.select(b.ieq(samples, b.imm(sample)), axis == 0 ? at.x : at.y, coordinate);
        }
        return coordinate;
    }

    void store_output(const ir::Immediates& output, Value value) override {
        BlendSources& sources = outputs_[output.location];
        (output.blend_index ? sources.second : sources.first)[output.component] = value;
    }

private:
    struct Sample {
        Value index;
        Value planes;
        PixelOffset offset;
        Value rasterized;
        Value covered; // less what the shader removes
        Value passed;  // the tests, once they have run
        std::optional<DepthStencilTest> test;
    };

    void add_sample(Value index, Value planes, const PixelOffset& offset) {
        const Value covered = quads_.coverage(index);
        samples_.push_back({index, planes, offset, covered, covered, b.mask(true), std::nullopt});
    }

    PixelOffset sample_offset(unsigned sample) {
        const SamplePosition position = sample_position(key_.layout.samples, sample);
        return {b.imm_float(static_cast<float>(position.x) / kSubpixels),
                b.imm_float(static_cast<float>(position.y) / kSubpixels)};
    }

    PixelOffset shading_offset() {
        return key_.per_sample ? samples_[0].offset : PixelOffset{b.imm_float(0.5f), b.imm_float(0.5f)};
    }

    // The centre of a pixel that is all covered or not at all, and else its first covered sample.
    PixelOffset centroid_offset() {
        Value whole = b.mask(true);
        for (const Sample& sample : samples_)
            whole = b.mask_and(whole, sample.rasterized);
        PixelOffset at = shading_offset();
        for (auto sample = samples_.rbegin(); sample != samples_.rend(); ++sample) {
            const Value chosen = b.mask_and_not(sample->rasterized, whole);
            at = {b.select(chosen, sample->offset.x, at.x), b.select(chosen, sample->offset.y, at.y)};
        }
        return at;
    }

    Value sample_bit(const Sample& sample) { return b.shl(b.imm(1), sample.index); }
    Value alive(const Sample& sample) { return b.mask_and(sample.covered, sample.passed); }

    Value coverage_bits() {
        Value bits = b.imm(0);
        for (const Sample& sample : samples_) {
            const Value covered =
                shader_.shader->info.post_depth_coverage ? alive(sample) : sample.rasterized;
            bits = b.ior(bits, b.select(covered, sample_bit(sample), b.imm(0)));
        }
        return bits;
    }

    Value any_sample_alive() {
        Value any = b.mask(false);
        for (const Sample& sample : samples_)
            any = b.mask_or(any, alive(sample));
        return any;
    }

    Value builtin_output(Builtin builtin) { return outputs_[ir::builtin_location(builtin)].first[0]; }

    BlendSources color_output(unsigned attachment) {
        const auto broadcast = outputs_.find(ir::builtin_location(Builtin::FragColor));
        BlendSources sources = broadcast != outputs_.end() ? broadcast->second : outputs_[attachment];
        std::ranges::replace(sources.first, Value{}, b.imm(0));
        std::ranges::replace(sources.second, Value{}, b.imm(0));
        return sources;
    }

    // The share of the pixel that a smooth line or point covers, by the distance of its centre from the
    // outline.
    Value smooth_coverage() {
        const auto field = [this](size_t offset) {
            return quads_.primitive_word(shader_.vertex_format.primitive_bytes() + offset);
        };
        const auto fade = [&](size_t extent, Value distance) {
            return b.fclamp(b.fsub(b.fadd(field(extent), b.imm_float(0.5f)), b.fabs(distance)), 0, 1);
        };
        const Value x = b.fsub(b.fadd(quads_.x(), b.imm_float(0.5f)), field(offsetof(Smoothing, x)));
        const Value y = b.fsub(b.fadd(quads_.y(), b.imm_float(0.5f)), field(offsetof(Smoothing, y)));
        const Value direction_x = field(offsetof(Smoothing, direction_x));
        const Value direction_y = field(offsetof(Smoothing, direction_y));
        const Value along =
            fade(offsetof(Smoothing, half_length), b.fma(x, direction_x, b.fmul(y, direction_y)));
        const Value across =
            fade(offsetof(Smoothing, half_width), b.fsub(b.fmul(y, direction_x), b.fmul(x, direction_y)));
        const Value disc = fade(offsetof(Smoothing, half_width), b.fsqrt(b.fma(x, x, b.fmul(y, y))));
        return b.select(b.sign_mask(field(offsetof(Smoothing, is_disc))), disc, b.fmul(along, across));
    }

    void test() {
        if (!key_.uses_depth() && !key_.uses_stencil())
            return;
        const Value shader_depth = builtin_output(Builtin::FragDepth);
        for (Sample& sample : samples_) {
            const Value depth = shader_depth ? shader_depth : interpolator_.plane(kPlaneZ, sample.offset);
            sample.test.emplace(b, quads_, key_, sample.planes, depth, builtin_output(Builtin::FragStencil));
            sample.passed = sample.test->passed();
        }
    }

    void write_depth_stencil() {
        for (Sample& sample : samples_) {
            if (sample.test)
                sample.test->write(sample.covered);
            if (key_.counts_samples) {
                const Value counter = job_pointer(b, offsetof(FragmentJob, samples_passed));
                const Value count = b.load_scalar(counter, sizeof(uint64_t), simd::Load::Ordered);
                b.store_scalar(counter, sizeof(uint64_t),
                               b.s_add(count, b.s_popcount(b.mask_to_bits(alive(sample)))));
            }
        }
    }

    void shade() {
        if (key_.smooth) {
            for (Sample& sample : samples_)
                sample.covered = b.mask_and(sample.covered, b.flt(b.imm(0), smooth_coverage()));
        }
        if (!shader_.shader)
            return;
        const Value bindings = job_pointer(b, offsetof(FragmentJob, bindings));
        const Value kept =
            translate_shader(b, *shader_.shader, shader_.environment, *this, bindings, any_sample_alive());
        const Value mask =
            key_.overrides.has(Override::NoSampleMask) ? Value() : builtin_output(Builtin::SampleMask);
        for (Sample& sample : samples_) {
            if (shader_.effects.changes_coverage)
                sample.covered = b.mask_and(sample.covered, kept);
            if (mask)
                sample.covered =
                    b.mask_and_not(sample.covered, b.ieq(b.iand(mask, sample_bit(sample)), b.imm(0)));
            if (key_.alpha_to_coverage) {
                const Value steps = b.fadd(b.i2f(sample.index), b.imm_float(0.5f));
                const Value threshold =
                    b.fmul(steps, b.imm_float(1.0f / static_cast<float>(key_.layout.samples)));
                sample.covered = b.mask_and(sample.covered, b.fle(threshold, color_output(0).first[3]));
            }
        }
    }

    void write_colors() {
        for (unsigned attachment = 0; attachment < hal::kMaxColorAttachments; ++attachment) {
            if (!key_.blend[attachment].write_mask)
                continue;
            BlendSources sources = color_output(attachment);
            const bool has_float_alpha = !describe(key_.layout.formats[attachment]).is_integer();
            if (key_.smooth && has_float_alpha)
                sources.first[3] = b.fmul(sources.first[3], smooth_coverage());
            if (key_.overrides.has(Override::AlphaToOne) && has_float_alpha)
                sources.first[3] = sources.second[3] = b.imm_float(1);
            for (const Sample& sample : samples_)
                write_color(b, quads_, key_, attachment, sample.planes, sources, alive(sample));
        }
    }

    simd::Builder& b;
    const FragmentShader& shader_;
    const FragmentKey& key_;
    const Quads& quads_;
    Interpolator interpolator_;
    std::vector<Sample> samples_;
    std::map<uint32_t, BlendSources> outputs_;
};

} // namespace

FragmentEffects::FragmentEffects(const ir::Shader& shader, const compiler::ShaderUsage& usage)
    : forces_early_tests(shader.info.early_fragment_tests || shader.info.post_depth_coverage),
      is_interlocked(shader.info.interlocked) {
    const auto writes = [&](Builtin builtin) {
        return usage.output_mask(ir::builtin_location(builtin)) != 0;
    };
    needs_late_tests = !forces_early_tests &&
                       (writes(Builtin::FragDepth) || writes(Builtin::FragStencil) || usage.writes_memory);
    changes_coverage = usage.discards || writes(Builtin::SampleMask);
    runs_per_sample =
        usage.system_values.has_any({Builtin::SampleId, Builtin::SamplePosition}) ||
        std::ranges::count(usage.inputs, ir::Sampling::Sample, &compiler::IoUsage::sampling) > 0;
    for (unsigned attachment = 0; attachment < hal::kMaxColorAttachments; ++attachment) {
        if (writes(Builtin::FragColor) || usage.output_mask(attachment))
            colors_written |= 1 << attachment;
    }
    ir::for_each_instr(shader.entry->body, [this](const ir::Instr* instr) {
        if (instr->op == ir::Op::load_attachment)
            colors_read |= 1 << instr->as<ir::Intrinsic>()->imm.location;
    });
}

uint8_t FragmentKey::fetched_attachments(const FragmentEffects& effects) const {
    uint8_t present = 0;
    for (unsigned attachment : SetBits(effects.colors_read))
        present |= (layout.formats[attachment] != Format::Undefined) << attachment;
    return present;
}

void build_fragment_routine(simd::Builder& b, const FragmentShader& shader, const FragmentKey& key,
                            Batch batch) {
    Quads::for_each(b, batch, key.layout.samples,
                    [&](Quads& quads) { FragmentStage(b, shader, key, quads).emit(); });
}

} // namespace tepui::cpu

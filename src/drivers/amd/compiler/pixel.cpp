#include "drivers/amd/compiler/translator.h"
#include "tepui/sample_positions.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::amd {

namespace {

using ir::Builtin;
using ir::Op;

class PixelTranslator final : public Translator {
public:
    PixelTranslator(const vulkan_tier::LinkedProgram& linked, const PixelKey& key)
        : Translator(linked, ir::Stage::Fragment), key_(key), varyings_(varyings_of(linked, key)) {}

private:
    static constexpr unsigned kPrimitives = PixelUserData, kFirstInput = kPrimitives + 1, kInputCount = 16;

    Value input(PixelInput which) const { return argument(kFirstInput + static_cast<unsigned>(which)); }

    void build() override {
        std::vector<Type> arguments(kFirstInput + kInputCount, i32);
        std::fill_n(&arguments[kFirstInput], static_cast<unsigned>(PixelInput::LineStipple), integers(32, 2));
        arguments[kFirstInput + static_cast<unsigned>(PixelInput::PullModel)] = integers(32, 3);
        begin(LLVMAMDGPUPSCallConv, arguments, kFirstInput);
        set_attribute("amdgpu-color-export",
                      key_.color_count() || needs_empty_export(*usage, key_) ? "1" : "0");
        set_attribute("amdgpu-depth-export", depth_export_mask(*usage, key_) ? "1" : "0");
        if (key_.smooths_lines)
            covered_ = line_coverage();
        else if (key_.smooths_points)
            covered_ = point_coverage();
        translate_stage(ir::Stage::Fragment);
        export_outputs();
    }

    Value line_coverage() {
        return binary(LLVMFMul, cast(LLVMUIToFP, apply("ctpop", {input(PixelInput::Coverage)}), f32),
                      real(1.0 / kSmoothingSamples));
    }

    // It falls from 1 to 0 across the pixel at the disc's rim. What is outside is discarded.
    Value point_coverage() {
        const Value coord = system_value(Builtin::PointCoord);
        const Value s = binary(LLVMFSub, part(coord, 0), real(0.5)),
                    t = binary(LLVMFSub, part(coord, 1), real(0.5));
        const Value diameter = reciprocal(apply("fabs", {derivative(s, false, true)}));
        const Value inside =
            binary(LLVMFSub, real(0.5), apply("amdgcn.sqrt", {apply("fma", {s, s, binary(LLVMFMul, t, t)})}));
        const Value covered = apply("minnum", {apply("fma", {inside, diameter, real(0.5)}), real(1)});
        call("amdgcn.wqm.demote", nothing, {compare(LLVMRealOGT, covered, real(0))});
        return covered;
    }

    Value load_input(const ir::Immediates& imm) override {
        const bool is_flat = imm.interpolation == ir::Interpolation::Flat;
        const Value index =
            number(std::ranges::find(varyings_, Varying{imm.location, is_flat}) - varyings_.begin());
        const Value component = number(imm.component), primitives = argument(kPrimitives);
        constexpr unsigned kFirstCorner = 2;
        if (is_flat)
            return apply("amdgcn.wqm", {call("amdgcn.interp.mov", f32,
                                             {number(kFirstCorner), component, index, primitives})});
        const PixelInput place = key_.per_sample ? PixelInput::PerspectiveSample
                                 : imm.sampling == ir::Sampling::Centroid && key_.samples > 1
                                     ? PixelInput::PerspectiveCentroid
                                     : PixelInput::PerspectiveCenter;
        const PixelInput kind = imm.interpolation == ir::Interpolation::NoPerspective
                                    ? PixelInput::LinearSample
                                    : PixelInput::PerspectiveSample;
        const Value weights = as_float(
            input(static_cast<PixelInput>(static_cast<unsigned>(kind) + static_cast<unsigned>(place))));
        const Value partial = call("amdgcn.interp.p1", f32, {part(weights, 0), component, index, primitives});
        return call("amdgcn.interp.p2", f32, {partial, part(weights, 1), component, index, primitives});
    }

    Value sample_id() { return key_.per_sample ? field(input(PixelInput::Ancillary), 8, 4) : number(0); }

    Value sample_position(Value sample) {
        uint32_t xs = 0, ys = 0;
        // Without samples, any number gives the centre.
        for (unsigned index = 0; index < 8; ++index) {
            const auto [x, y] = hal::sample_position(key_.samples, index % key_.samples);
            xs |= static_cast<uint32_t>(x) << 4 * index;
            ys |= static_cast<uint32_t>(y) << 4 * index;
        }
        const auto pick = [&](uint32_t all) {
            const Value steps =
                field(binary(LLVMLShr, number(all), multiply(field(sample, 0, 3), number(4))), 0, 4);
            return binary(LLVMFMul, cast(LLVMUIToFP, steps, f32), real(1.0 / hal::kSampleGrid));
        };
        return join(std::array{pick(xs), pick(ys)});
    }

    Value system_value(Builtin builtin) override {
        switch (builtin) {
        case Builtin::FragCoord: {
            const Value y = as_float(input(PixelInput::Y));
            return join(std::array{as_float(input(PixelInput::X)),
                                   key_.flips_y ? binary(LLVMFSub, as_float(user_data(FlippedHeight)), y) : y,
                                   as_float(input(PixelInput::Z)),
                                   reciprocal(as_float(input(PixelInput::W)))});
        }
        case Builtin::FrontFacing:
            return compare(LLVMRealOGT, as_float(input(PixelInput::FrontFace)), real(0));
        case Builtin::PointCoord:
            return join(std::array{load_input({.location = kPointCoordLocation}),
                                   load_input({.location = kPointCoordLocation, .component = 1})});
        case Builtin::SampleId: return sample_id();
        case Builtin::SamplePosition: return sample_position(sample_id());
        case Builtin::SampleMaskIn:
            if (key_.smooths_lines)
                return number(1);
            return key_.per_sample
                       ? binary(LLVMAnd, input(PixelInput::Coverage), binary(LLVMShl, number(1), sample_id()))
                       : input(PixelInput::Coverage);
        case Builtin::HelperInvocation: return LLVMBuildNot(builder, is_live(), "");
        case Builtin::Layer: return field(input(PixelInput::Ancillary), 16, 13);
        default: throw CompileError{"a fragment shader reads a system value that the GPU lacks"};
        }
    }

    Value is_live() { return call("amdgcn.live.mask", integers(1), {}); }

    Value translate_special(const ir::Intrinsic& intrinsic) override {
        const Value source = intrinsic.source_count ? get(intrinsic.source(0)) : nullptr;
        switch (intrinsic.op) {
        case Op::ddx: return as_integer(derivative(source, false, intrinsic.imm.fine));
        case Op::ddy:
            return as_integer(
                binary(LLVMFMul, derivative(source, true, intrinsic.imm.fine), real(key_.flips_y ? -1 : 1)));
        case Op::sample_position: return as_integer(sample_position(source));
        case Op::terminate: return call("amdgcn.kill", nothing, {LLVMBuildNot(builder, source, "")});
        case Op::demote: return call("amdgcn.wqm.demote", nothing, {LLVMBuildNot(builder, source, "")});
        default: return Translator::translate_special(intrinsic);
        }
    }

    std::array<Value, 4> color(unsigned attachment) {
        std::array<Value, 4> channels;
        for (unsigned index = 0; index < 4; ++index) {
            channels[index] = writes(*usage, Builtin::FragColor) ? output(Builtin::FragColor, index)
                              : key_.dual_source                 ? output(0, index, attachment)
                                                                 : output(attachment, index);
            if (!channels[index])
                channels[index] = number(0);
        }
        if (key_.integer_colors >> attachment & 1)
            return channels;
        if (covered_)
            channels[3] = as_integer(binary(LLVMFMul, as_float(channels[3]), covered_));
        if (key_.alpha_to_one)
            channels[3] = as_integer(real(1));
        return channels;
    }

    Value pack(ExportFormat format, Value low, Value high) {
        if (format == ExportFormat::Float16)
            return call("amdgcn.cvt.pkrtz", floats(16, 2), {as_float(low), as_float(high)});
        return as_float(call(format == ExportFormat::Uint16 ? "amdgcn.cvt.pk.u16" : "amdgcn.cvt.pk.i16",
                             integers(16, 2), {low, high}));
    }

    void export_color(unsigned attachment, unsigned target, bool is_last) {
        const ExportFormat format = key_.formats[attachment];
        std::array<Value, 4> channels = color(attachment);
        if (format == ExportFormat::Rgba32)
            return export_words(target, channels, is_last, is_last);
        for (unsigned index = 0; index < 4 && key_.clamped_bits[attachment]; ++index) {
            // Ten bits of colour come with two of alpha.
            const unsigned bits =
                index == 3 && key_.clamped_bits[attachment] == 10 ? 2 : key_.clamped_bits[attachment];
            Value& value = channels[index];
            value = format == ExportFormat::Uint16
                        ? apply("umin", {value, number(low_bits(bits))})
                        : apply("smax", {apply("smin", {value, number(low_bits(bits - 1))}),
                                         number(low_word(~low_bits(bits - 1)))});
        }
        call("amdgcn.exp.compr.v2f16", nothing,
             {number(target), number(0xf), pack(format, channels[0], channels[1]),
              pack(format, channels[2], channels[3]), number(is_last, 1), number(is_last, 1)});
    }

    void export_outputs() {
        const unsigned colors = key_.color_count();
        if (depth_export_mask(*usage, key_))
            export_words(kDepthTarget,
                         {output(Builtin::FragDepth), output(Builtin::FragStencil),
                          key_.exports_mask ? output(Builtin::SampleMask) : nullptr},
                         !colors, !colors);
        else if (!colors)
            export_words(kNullTarget, {}, true, true);
        for (unsigned attachment = 0, target = 0; target < colors; ++attachment) {
            if (key_.formats[attachment] == ExportFormat::None)
                continue;
            export_color(attachment, target, target + 1 == colors);
            ++target;
        }
    }

    const PixelKey& key_;
    const std::vector<Varying> varyings_;
    Value covered_ = nullptr; // by a smooth point or line
};

} // namespace

Binary compile_pixel(const vulkan_tier::LinkedProgram& program, const PixelKey& key, bool with_assembly) {
    return PixelTranslator(program, key).run(with_assembly);
}

} // namespace tepui::amd

#include "virtual_gpu/amd/pixels.h"

#include "util/half.h"

#include <cmath>

namespace tepui::amd {

namespace {

using virtual_gpu::Fragment;
using virtual_gpu::Quad;
using virtual_gpu::Rgba;
using virtual_gpu::SamplePosition;

constexpr uint32_t kOne = std::bit_cast<uint32_t>(1.0f);
constexpr unsigned kPositionAtSample = 2;
// The components of the depth export.
enum DepthComponent { Depth, Stencil, Mask, Alpha };

uint32_t bits(double value) {
    return std::bit_cast<uint32_t>(static_cast<float>(value));
}

ExportFormat format_in(uint32_t formats, unsigned slot) {
    return static_cast<ExportFormat>(formats >> 4 * slot & 0xf);
}

bool is_packed(ExportFormat format) {
    return format >= ExportFormat::Float16 && format <= ExportFormat::Sint16;
}

uint32_t widen(ExportFormat format, uint16_t half) {
    switch (format) {
    case ExportFormat::Float16: return bits(half_to_float(half));
    case ExportFormat::Unorm16: return bits(half / double{UINT16_MAX});
    case ExportFormat::Snorm16: return bits(static_cast<int16_t>(half) / double{INT16_MAX});
    case ExportFormat::Sint16: return static_cast<int16_t>(half);
    default: return half;
    }
}

} // namespace

PixelStage::PixelStage(Engine& engine)
    : GraphicsStage(engine), control_(engine[reg::kDbShaderControl]),
      front_is_positive_(engine[reg::kPaSuScModeCntl].front_is_clockwise),
      counts_samples_(engine[reg::kDbCountControl].counts_passed && !engine[reg::kDbCountControl].disable),
      alpha_to_mask_(engine[reg::kDbAlphaToMask].enable && !control_.no_alpha_to_mask),
      samples_(std::min(1u << engine[reg::kPaScAaConfig].log_samples, kMaxSamples)),
      is_multisampled_(samples_ > 1 && engine[reg::kPaScModeCntl0].multisample), depth_(engine) {
    for (unsigned sample = 0; sample < samples_; ++sample) {
        const uint32_t place =
            is_multisampled_ ? engine[reg::kPaScAaSampleLocs[sample / 4]] >> sample % 4 * 8 : 0;
        positions_.push_back({0.5 + sign_extend(place, 4) / 16.0, 0.5 + sign_extend(place >> 4, 4) / 16.0});
    }
    if (is_multisampled_ && engine[reg::kPaScModeCntl1].sample_shading)
        shaded_samples_ = std::min(1u << engine[reg::kDbEqaa].log_shaded_samples, samples_);
    overrasterizes_ = is_multisampled_ && engine[reg::kDbEqaa].overrasterization;
    clamps_depth_ = !engine[reg::kDbRenderOverride].no_viewport_clamp;
    find_outputs();
    const bool affects_tests = control_.kills || control_.exports_depth || control_.exports_stencil ||
                               control_.exports_mask || alpha_to_mask_;
    tests_early_ = control_.tests_first || (!affects_tests && !control_.runs_if_hidden);
    runs_shader_ = !is_resolve_ && (!outputs_.empty() || affects_tests || control_.runs_without_targets ||
                                    control_.runs_if_hidden);
    if (!runs_shader_)
        return;
    const SpiPsInControl inputs = engine[reg::kSpiPsInControl];
    wave_.emplace(engine.memory, engine.usage, *this, inputs.wave32 ? 32 : 64,
                  engine[reg::kSpiShaderPgmRsrc1Ps]);
    for (unsigned index = 0; index < std::min(inputs.inputs, 32u); ++index)
        inputs_.push_back(engine[reg::kSpiPsInputCntl[index]]);
    enabled_inputs_ = engine[reg::kSpiPsInputEna];
    placed_inputs_ = engine[reg::kSpiPsInputAddr];
    barycentrics_ = engine[reg::kSpiBarycCntl];
    interpolation_ = engine[reg::kSpiInterpControl];
    if (enabled_inputs_ & ~placed_inputs_ ||
        !(enabled_inputs_ & low_bits(static_cast<unsigned>(PixelInput::X))))
        fault("SpiPsInputEna needs a pair of weights, and no input that SpiPsInputAddr lacks");
}

// Exports leave out the targets that the shader does not write.
void PixelStage::find_outputs() {
    const ColorMode mode = engine_[reg::kCbColorControl].mode;
    const uint32_t formats = engine_[reg::kSpiShaderColFormat], written = engine_[reg::kCbShaderMask];
    is_resolve_ = mode == ColorMode::Resolve;
    for (unsigned index = 0, slot = 0; index < hal::kMaxColorAttachments && mode != ColorMode::Disable;
         ++index) {
        const uint32_t mask = is_resolve_ ? index < 2 : written >> 4 * index & 0xf;
        if (!mask)
            continue;
        const ExportFormat format = format_in(formats, slot++);
        if (!is_resolve_ &&
            (format == ExportFormat::None || !(engine_[reg::kCbTargetMask] >> 4 * index & 0xf)))
            continue;
        if (std::optional<ColorTarget> target = ColorTarget::of(engine_, index)) {
            const bool gives_integers = format == ExportFormat::Uint16 || format == ExportFormat::Sint16;
            if (!is_resolve_ && is_packed(format) &&
                gives_integers != describe(target->state.format).is_integer())
                fault("target %u and its export differ in whether they are integers", index);
            target->state.blend.write_mask &= mask;
            outputs_.push_back({*target, slot - 1, format});
        }
    }
    if (is_resolve_ && outputs_.size() != 2)
        fault("a resolve needs two targets");
}

std::vector<SamplePosition> PixelStage::coverage_positions() const {
    return positions_;
}

void PixelStage::add(const Primitive& primitive, const Quad& quad) {
    WaitingQuad waiting{primitive, primitive.count < 3 || quad.is_positive == front_is_positive_};
    uint32_t any = 0;
    for (unsigned index = 0; index < 4; ++index) {
        Pixel& pixel = waiting.pixels[index];
        pixel.at = {quad.x + index % 2, quad.y + index / 2, primitive.layer, 0};
        pixel.coverage =
            quad.fragments[index].coverage & engine_[reg::kPaScAaMask[index / 2]] >> index % 2 * 16;
        for (unsigned sample = 0; sample < samples_; ++sample)
            pixel.depths[sample] = static_cast<float>(quad.depth_at(index, positions_[sample]));
        if (overrasterizes_) {
            pixel.coverage = pixel.coverage != 0;
            pixel.depths[0] = static_cast<float>(quad.fragments[index].z);
        }
        if (tests_early_)
            pixel.coverage = test(waiting, pixel, {}, {});
        if (is_resolve_ && pixel.coverage)
            outputs_[1].target.resolve(outputs_[0].target, pixel.at);
        any |= pixel.coverage;
    }
    for (unsigned first = 0; first < shaded_samples_ && runs_shader_; ++first) {
        uint32_t group = 0;
        for (unsigned sample = first; sample < samples_; sample += shaded_samples_)
            group |= 1u << sample;
        if (!(any & group))
            continue;
        WaitingQuad part = waiting;
        for (Pixel& pixel : part.pixels) {
            pixel.at.sample = first;
            pixel.coverage &= group;
        }
        queue(part, quad);
    }
}

void PixelStage::start_wave() {
    const PixelResources2 resources = engine_[reg::kSpiShaderPgmRsrc2Ps];
    wave_->start(engine_.shifted_address(reg::kSpiShaderPgmPs[0], reg::kSpiShaderPgmPs[1]), 0);
    const unsigned next = engine_.load_user_data(*wave_, reg::kSpiShaderUserDataPs,
                                                 resources.user_sgprs + 32 * resources.user_sgprs_32);
    // The shader copies this to m0, which tells the hardware where each quad's primitive is.
    wave_->set_scalar(next, 0);
    if (resources.scratch)
        wave_->set_scalar(next + 1, engine_.scratch_offset(reg::kSpiTmpringSize, 0));
    valid_lanes_ = 0;
}

void PixelStage::queue(const WaitingQuad& waiting, const Quad& quad) {
    if (waiting_.empty())
        start_wave();
    for (unsigned pixel = 0; pixel < 4; ++pixel) {
        const unsigned lane = waiting_.size() * 4 + pixel;
        valid_lanes_ |= uint64_t{waiting.pixels[pixel].coverage != 0} << lane;
        load_inputs(waiting, quad, pixel, lane);
    }
    waiting_.push_back(waiting);
    if (waiting_.size() * 4 == wave_->lane_count)
        flush();
}

void PixelStage::load_inputs(const WaitingQuad& waiting, const Quad& quad, unsigned index, unsigned lane) {
    using enum PixelInput;
    const Pixel& pixel = waiting.pixels[index];
    const uint32_t covered = quad.fragments[index].coverage;
    const SamplePosition at_sample = shaded_samples_ > 1 ? positions_[pixel.at.sample] : SamplePosition{};
    const SamplePosition centroid =
        covered && covered != low_bits(samples_) ? positions_[std::countr_zero(covered)] : SamplePosition{};
    const SamplePosition position =
        barycentrics_.position_at == kPositionAtSample ? at_sample : SamplePosition{};
    const auto fragment_at = [&](const SamplePosition& place) {
        return is_multisampled_ ? quad.at(index, place) : quad.fragments[index];
    };
    // The weights of the second and third corners. Those of a point are its coordinates.
    const auto weights = [&](const SamplePosition& place, bool is_linear) -> std::array<uint32_t, 3> {
        const Fragment fragment = fragment_at(place);
        const std::array<float, 3>& all = is_linear ? fragment.linear_weights : fragment.weights;
        if (waiting.primitive.count == 1)
            return {bits(fragment.point_coord[0]), bits(fragment.point_coord[1])};
        if (waiting.primitive.is_mirrored)
            return {bits(all[2] + all[0]), bits(all[1] + all[0])};
        return {bits(all[1]), bits(all[2])};
    };
    const double corner = barycentrics_.position_at_corner ? 0.5 : 0;
    const auto value = [&](PixelInput which) -> std::array<uint32_t, 3> {
        switch (which) {
        case PerspectiveSample:
        case LinearSample: return weights(at_sample, which == LinearSample);
        case PerspectiveCenter:
        case LinearCenter: return weights({}, which == LinearCenter);
        case PerspectiveCentroid:
        case LinearCentroid: return weights(centroid, which == LinearCentroid);
        case X: return {bits(pixel.at.x + position.x - corner)};
        case Y: return {bits(pixel.at.y + position.y - corner)};
        case Z: return {bits(fragment_at(position).z)};
        case W: return {bits(1 / fragment_at(position).inverse_w)};
        case FrontFace:
            return {barycentrics_.front_face_all_bits ? waiting.is_front : bits(waiting.is_front ? 1 : -1)};
        case PixelInput::Ancillary:
            return {low_word(to_word(amd::Ancillary{pixel.at.sample, pixel.at.layer % (1 << 13)}))};
        case Coverage: return {covered};
        case FixedPosition: return {pixel.at.y << 16 | pixel.at.x};
        default: fault("pixel input %u is unknown", static_cast<unsigned>(which));
        }
    };
    unsigned next = 0;
    for (unsigned bit : SetBits(placed_inputs_)) {
        const auto which = static_cast<PixelInput>(bit);
        const unsigned count = which == PullModel ? 3 : which < LineStipple ? 2 : 1;
        if (enabled_inputs_ >> bit & 1) {
            const std::array<uint32_t, 3> words = value(which);
            for (unsigned word = 0; word < count; ++word)
                wave_->target(next + word)[lane] = words[word];
        }
        next += count;
    }
}

std::array<uint32_t, 3> PixelStage::input(unsigned lane, unsigned index, unsigned component) const {
    if (index >= inputs_.size())
        fault("input %u is past those of SpiPsInControl", index);
    const SpiPsInputCntl& control = inputs_[index];
    const Primitive& primitive = waiting_[std::min<size_t>(lane / 4, waiting_.size() - 1)].primitive;
    if (control.point_coord && interpolation_.point_sprites && primitive.count == 1) {
        const bool is_flipped = interpolation_.sprite_top_is_one;
        const std::array<uint32_t, 3> choices[] = {
            {}, {kOne, kOne, kOne}, {0, kOne, 0}, {is_flipped * kOne, is_flipped * kOne, !is_flipped * kOne}};
        return choices[interpolation_.sprite_components >> 3 * component & 3];
    }
    std::array<uint32_t, 3> corners;
    if (control.uses_default) {
        corners.fill((control.default_value >> (component < 3) & 1) * kOne);
        return corners;
    }
    if (control.parameter >= primitive.vertices[0]->parameters.size())
        return {virtual_gpu::kPoison, virtual_gpu::kPoison, virtual_gpu::kPoison};
    for (unsigned corner = 0; corner < 3; ++corner)
        corners[corner] =
            (control.flat && interpolation_.flat_shading ? primitive.provoking : primitive.vertices[corner])
                ->parameters[control.parameter][component];
    return corners;
}

// Without it the hardware skips every export, and so discards nothing.
bool PixelStage::has_room_for_exports() const {
    return engine_[reg::kSpiShaderColFormat] || engine_[reg::kSpiShaderZFormat];
}

void PixelStage::take_export(const Wave& wave, const Export& data) {
    if (data.target > kNullTarget || std::exchange(has_ended_exports_, data.is_last))
        fault("a pixel shader exports to target %u, or after its last export", data.target);
    if (data.sets_valid_lanes && has_room_for_exports()) {
        if (valid_lanes_ & ~wave.exec() && !control_.kills)
            fault("a pixel shader discards, and DbShaderControl does not say so");
        valid_lanes_ &= wave.exec();
    }
    if (data.target == kNullTarget || !data.mask)
        return;
    const ExportFormat format = data.target == kDepthTarget
                                    ? format_in(engine_[reg::kSpiShaderZFormat], 0)
                                    : format_in(engine_[reg::kSpiShaderColFormat], data.target);
    if (format != ExportFormat::None && data.is_packed != is_packed(format))
        fault("export %u is not packed as its format says", data.target);
    for (unsigned index = 0; index < 4; ++index) {
        for (unsigned lane : SetBits(data.values[index] ? wave.exec() : 0))
            exports_[data.target][index][lane] = (*data.values[index])[lane];
    }
}

Rgba PixelStage::exported_color(unsigned slot, ExportFormat format, unsigned lane) const {
    const std::array<Lanes, 4>& values = exports_[slot];
    const auto channel = [&](unsigned index) -> uint32_t {
        if (is_packed(format))
            return widen(format, values[index / 2][lane] >> index % 2 * 16);
        if (format == ExportFormat::Rgba32 || index == 0)
            return values[index][lane];
        if (format == (index == Alpha ? ExportFormat::Ra32 : ExportFormat::Rg32) && index != 2)
            return values[1][lane];
        return index == Alpha ? kOne : 0;
    };
    return Color{{channel(0), channel(1), channel(2), channel(3)}}.floats();
}

uint32_t PixelStage::test(const WaitingQuad& quad, const Pixel& pixel, std::optional<float> exported,
                          std::optional<uint8_t> reference) {
    const Register<Float> range = reg::kPaScVportZ[2 * quad.primitive.viewport];
    uint32_t passed = 0;
    for (unsigned sample : SetBits(pixel.coverage)) {
        float depth = exported.value_or(pixel.depths[sample]);
        if (clamps_depth_)
            depth = std::min(std::max(depth, engine_[range[0]]), engine_[range[1]]);
        passed |= uint32_t{depth_.test({pixel.at.x, pixel.at.y, pixel.at.layer, sample}, quad.is_front, depth,
                                       reference)}
                  << sample;
    }
    engine_.hardware.samples_passed += counts_samples_ ? std::popcount(passed) : 0;
    return passed;
}

void PixelStage::finish(const WaitingQuad& quad, Pixel pixel, unsigned lane) {
    const std::array<Lanes, 4>& values = exports_[kDepthTarget];
    const bool is_short = is_packed(format_in(engine_[reg::kSpiShaderZFormat], 0));
    if (control_.exports_mask)
        pixel.coverage &= values[is_short ? 1 : Mask][lane];
    if (alpha_to_mask_) {
        const float alpha = exported_color(0, format_in(engine_[reg::kSpiShaderColFormat], 0), lane)[Alpha];
        pixel.coverage &= low_bits(std::lround(std::fmin(std::fmax(alpha, 0), 1) * samples_));
    }
    if (!tests_early_) {
        const uint8_t reference = is_short ? values[0][lane] >> 16 : values[Stencil][lane];
        pixel.coverage = test(
            quad, pixel,
            control_.exports_depth ? std::optional(std::bit_cast<float>(values[Depth][lane])) : std::nullopt,
            control_.exports_stencil ? std::optional(reference) : std::nullopt);
    }
    for (const Output& output : outputs_) {
        const Rgba color = exported_color(output.slot, output.format, lane);
        const Rgba second =
            output.target.state.blend.enabled ? exported_color(1, output.format, lane) : Rgba{};
        const uint32_t stored = output.target.view.shape.samples;
        // Without multisampling, a pixel stands for all of its samples.
        for (unsigned sample : SetBits(samples_ == 1 && pixel.coverage ? low_bits(stored)
                                                                       : pixel.coverage & low_bits(stored))) {
            pixel.at.sample = sample;
            if (uint8_t* texel = output.target.view.locate(pixel.at))
                write_color(output.target.state, color, second, texel);
        }
    }
}

void PixelStage::flush() {
    if (waiting_.empty())
        return;
    for (auto& values : exports_) {
        for (Lanes& lanes : values)
            lanes.fill(virtual_gpu::kPoison);
    }
    has_ended_exports_ = false;
    wave_->set_mask(kExec, valid_lanes_);
    engine_.count(&Statistics::pixel_invocations, std::popcount(valid_lanes_));
    engine_.hardware.programs.run(*wave_, wave_->next);
    if (!has_ended_exports_ && has_room_for_exports())
        fault("a pixel shader ends without a last export");
    for (unsigned lane : SetBits(valid_lanes_))
        finish(waiting_[lane / 4], waiting_[lane / 4].pixels[lane % 4], lane);
    waiting_.clear();
}

} // namespace tepui::amd

#include "virtual_gpu/freedreno/fragments.h"

#include "util/bits.h"
#include "util/half.h"

#include <algorithm>
#include <cmath>

namespace tepui::virtual_gpu::adreno {

namespace {

constexpr uint32_t kBarycentricBits = 0x3ff;
constexpr double kCoordinateUnit = 16;

enum Interpolation : uint32_t { kSmooth, kFlat, kZero, kOne };
enum PointCoordinate : uint32_t { kNone, kS, kT, kOneMinusT };

uint32_t two_bits(const std::array<uint32_t, 8>& words, uint32_t index) {
    return words[index / 16] >> index % 16 * 2 & 3;
}

uint32_t bits_of(double value) {
    return std::bit_cast<uint32_t>(static_cast<float>(value));
}

} // namespace

Fragments::Fragments(Engine& engine, Targets& targets, std::span<const SamplePosition> samples)
    : engine_(engine), targets_(targets), samples_(samples), stage_(engine, ShaderStage::Fragment),
      wave_(stage_), values_(engine.get(reg::kValueRegisters)),
      coordinates_(engine.get(reg::kSampleRegisters)), outputs_(engine.get(reg::kShaderOutputs)),
      blending_(engine.get(reg::kBlendControl)), alpha_test_(engine.get(reg::kAlphaTest)),
      varying_count_(engine.get(reg::kVaryingCount)),
      tests_early_(engine.get_agreed(reg::kDepthOrder, reg::kRasterDepthOrder).order == TestOrder::Early),
      is_per_sample_(engine.get_agreed(reg::kPerSample, reg::kRasterPerSample).on),
      front_is_positive_(engine.get(reg::kSetupControl).front_is_positive),
      has_coordinates_at_sample_(engine.get(reg::kFragmentValues).coordinates_at_sample) {
    wave_.varyings = this;
    read_inputs();
    const WrittenOutputs written = engine.get(reg::kWrittenOutputs);
    if (written.depth != (outputs_.depth != kNoRegister) ||
        written.coverage != (outputs_.coverage != kNoRegister) ||
        written.stencil != (outputs_.stencil != kNoRegister))
        fault("the shader and the attachments disagree on what is written");
    if (engine.get(reg::kFragmentWaves).is_double != stage_.control.is_double)
        fault("the sequencer and the shader disagree on the size of a wave");
    has_second_color_ = written.second_color && engine.value(reg::kShaderTargetCount) > 1;
    const bool needs_alpha = blending_.alpha_to_coverage || alpha_test_.on;
    for (unsigned output : SetBits(targets.color_mask() | (has_second_color_ ? 2 : 0) | needs_alpha)) {
        const bool is_target = targets.color_mask() >> output & 1;
        const OutputFormat format = is_target ? engine.get(reg::kOutputFormat[output]) : OutputFormat{};
        colors_[output] = {engine.get(reg::kColorOutput[output]), format.is_signed     ? NumberKind::Signed
                                                                  : format.is_unsigned ? NumberKind::Unsigned
                                                                                       : NumberKind::Float};
    }
}

void Fragments::read_inputs() {
    engine_.require_equal(reg::kBarycentrics.address, reg::kRasterBarycentrics.address, kBarycentricBits);
    const Barycentrics enabled = engine_.get(reg::kBarycentrics);
    const PixelRegisters pixel = engine_.get(reg::kPixelRegisters);
    const FragmentValues values = engine_.get(reg::kFragmentValues);
    const auto is_wanted = [](uint32_t number, bool is_enabled) {
        if (number != kNoRegister && !is_enabled)
            fault("register %u is given an input that the rasteriser does not make", number);
        return number != kNoRegister;
    };
    const std::pair<Barycentric, bool> kinds[] = {
        {{pixel.pixel, false, Barycentric::Centre}, enabled.pixel},
        {{pixel.linear_pixel, true, Barycentric::Centre}, enabled.linear_pixel},
        {{pixel.centroid, false, Barycentric::Centroid}, enabled.centroid},
        {{pixel.linear_centroid, true, Barycentric::Centroid}, enabled.linear_centroid},
        {{coordinates_.sample, false, Barycentric::Sample}, enabled.sample},
        {{coordinates_.linear_sample, true, Barycentric::Sample}, enabled.linear_sample}};
    for (const auto& [kind, is_enabled] : kinds) {
        if (is_wanted(kind.first_register, is_enabled))
            barycentrics_.push_back(kind);
    }
    is_wanted(values_.facing, values.facing);
    is_wanted(values_.sample, values.sample);
    is_wanted(values_.coverage, values.coverage);
    is_wanted(values_.centre_w, values.centre_w);
    coordinate_mask_ = enabled.coordinates;
    inverts_point_coordinates_ = engine_.get(reg::kInvertsPointCoordinates).on;
    for (uint32_t index = 0; index < divide_up(std::min(varying_count_.words, kVertexWords), 16); ++index) {
        interpolation_[index] = engine_.value(reg::kInterpolation[index]);
        point_coordinates_[index] = engine_.value(reg::kPointCoordinates[index]);
        unused_varyings_[index / 2] = engine_.value(reg::kUnusedVaryings[index / 2]);
    }
}

// Nothing is kSmooth here.
uint32_t Fragments::fixed_varying(const Facet& facet, uint32_t word) const {
    switch (two_bits(interpolation_, word)) {
    case kZero: return 0;
    case kOne: return bits_of(1);
    case kFlat: return word == varying_count_.primitive_id ? facet.id : facet.provoking[word];
    default: return kPoison;
    }
}

uint32_t Fragments::flat(unsigned lane, uint32_t word) const {
    const Facet& facet = pending_[lane / 4].facet;
    if (word >= std::min<size_t>({varying_count_.words, facet.provoking.size(), kVertexWords}) ||
        unused_varyings_[word / 32] >> word % 32 & 1 || !stage_.control.has_varyings)
        fault("a shader reads varying %u, which is not enabled", word);
    return fixed_varying(facet, word);
}

uint32_t Fragments::interpolate(unsigned lane, uint32_t word, float i, float j) const {
    const Facet& facet = pending_[lane / 4].facet;
    const uint32_t fixed = flat(lane, word),
                   replaced = facet.is_point ? two_bits(point_coordinates_, word) : kNone;
    if (replaced != kNone)
        return bits_of(replaced == kS ? i : (replaced == kT) != inverts_point_coordinates_ ? j : 1 - j);
    if (two_bits(interpolation_, word) != kSmooth)
        return fixed;
    const auto at = [&](size_t corner) { return double{std::bit_cast<float>(facet.vertices[corner][word])}; };
    const auto change = [&](size_t corner) { return at(corner) == at(0) ? 0 : at(corner) - at(0); };
    return bits_of(at(0) + i * change(1) + j * change(2));
}

void Fragments::add(const Quad& quad, const Facet& facet) {
    Pending pending = {facet, quad.x, quad.y,
                       quad.is_positive == front_is_positive_ ? hal::Face::Front : hal::Face::Back};
    if (facet.is_point || facet.vertices[2].data() == facet.vertices[0].data())
        pending.face = hal::Face::Front;
    for (unsigned pixel = 0; pixel < 4; ++pixel) {
        pending.coverage[pixel] = quad.fragments[pixel].coverage & blending_.sample_mask;
        for (unsigned sample : SetBits(pending.coverage[pixel])) {
            auto depth = static_cast<float>(quad.depth_at(pixel, samples_[sample]));
            if (facet.depth_range)
                depth = std::fmin(std::fmax(depth, (*facet.depth_range)[0]), (*facet.depth_range)[1]);
            pending.depths[pixel][sample] = depth;
            const SamplePlace place = {quad.x + pixel % 2, quad.y + pixel / 2, facet.layer, sample};
            if (tests_early_ && !targets_.test(place, pending.face, depth, {}))
                pending.coverage[pixel] &= ~(1u << sample);
        }
    }
    if (!is_per_sample_)
        return enqueue(quad, pending, 0);
    for (uint32_t sample = 0; sample < samples_.size(); ++sample) {
        Pending one = pending;
        for (uint32_t& coverage : one.coverage)
            coverage &= 1u << sample;
        enqueue(quad, one, sample);
    }
}

void Fragments::set_input(uint32_t number, unsigned lane, uint32_t value, bool is_half) {
    if (number < kNoRegister)
        inputs_.push_back({number, value, static_cast<uint8_t>(lane), is_half});
}

void Fragments::enqueue(const Quad& quad, const Pending& pending, uint32_t sample) {
    if (pending.coverage == std::array<uint32_t, 4>{})
        return;
    const SamplePosition own = is_per_sample_ ? samples_[sample] : SamplePosition{};
    for (unsigned pixel = 0; pixel < 4; ++pixel) {
        const unsigned lane = pending_.size() * 4 + pixel;
        const Fragment& centre = quad.fragments[pixel];
        const auto weights_of = [&](const Fragment& fragment, bool is_linear) {
            const std::array<float, 3>& weights = is_linear ? fragment.linear_weights : fragment.weights;
            return pending.facet.is_point ? fragment.point_coord : std::array{weights[1], weights[2]};
        };
        centre_weights_[lane] = weights_of(centre, false);
        const bool is_partial = centre.coverage && centre.coverage != low_bits(samples_.size());
        for (const auto& [first, is_linear, at] : barycentrics_) {
            std::array<float, 2> weights = weights_of(centre, is_linear);
            if (is_per_sample_ && at != Barycentric::Centre)
                weights = weights_of(quad.at(pixel, own), is_linear);
            else if (at == Barycentric::Centroid && is_partial)
                weights = weights_of(quad.at(pixel, samples_[std::countr_zero(centre.coverage)]), is_linear);
            set_input(first, lane, bits_of(weights[0]));
            set_input(first + 1, lane, bits_of(weights[1]));
        }
        const SamplePosition place = has_coordinates_at_sample_ ? own : SamplePosition{};
        const auto fixed = [](double value) { return static_cast<uint32_t>(value * kCoordinateUnit); };
        for (unsigned axis : SetBits(coordinate_mask_)) {
            const uint32_t values[] = {fixed(quad.x + pixel % 2 + place.x),
                                       fixed(quad.y + (pixel >> 1) + place.y),
                                       bits_of(quad.depth_at(pixel, place)), bits_of(centre.inverse_w)};
            set_input((axis < 2 ? coordinates_.xy : coordinates_.zw) + axis % 2, lane, values[axis]);
        }
        set_input(values_.facing, lane, pending.face == hal::Face::Front ? 0 : ~0u, true);
        set_input(values_.sample, lane, sample, true);
        set_input(values_.coverage, lane, pending.coverage[pixel]);
        set_input(values_.centre_w, lane, bits_of(1 / centre.inverse_w));
    }
    pending_.push_back(pending);
    if (pending_.size() * 4 == kWaveLanes)
        flush();
}

void Fragments::run_prefetches() {
    for (uint32_t index = 0; index < engine_.get(reg::kPrefetchControl).count; ++index) {
        const Prefetch lookup = engine_.get(reg::kPrefetch[index]);
        std::array<Lanes, 2> coordinates;
        for (unsigned lane = 0; lane < pending_.size() * 4; ++lane) {
            for (uint32_t axis = 0; axis < 2; ++axis)
                coordinates[axis][lane] = interpolate(lane, lookup.varying + axis, centre_weights_[lane][0],
                                                      centre_weights_[lane][1]);
        }
        Handle texture = {false, 0, lookup.texture}, sampler = {false, 0, lookup.sampler};
        if (lookup.is_bindless) {
            const BindlessPrefetch indices = engine_.get(reg::kBindlessPrefetch[index]);
            texture = {true, lookup.texture, indices.texture};
            sampler = {true, lookup.sampler, indices.sampler};
        }
        wave_.prefetch(lookup, texture, sampler, coordinates[0], coordinates[1]);
    }
}

Rgba Fragments::color(uint32_t output, unsigned lane) const {
    const auto& [source, kind] = colors_[output];
    Rgba color;
    for (uint32_t channel = 0; channel < color.size(); ++channel) {
        uint32_t bits = wave_.get(source.first + channel, lane, source.is_half);
        if (source.is_half && kind != NumberKind::Unsigned)
            bits = kind == NumberKind::Float ? bits_of(half_to_float(bits)) : static_cast<int16_t>(bits);
        color[channel] = std::bit_cast<float>(bits);
    }
    return color;
}

void Fragments::finish(const Pending& pending, unsigned lane) {
    const unsigned pixel = lane % 4;
    uint32_t coverage = pending.coverage[pixel];
    if (outputs_.coverage != kNoRegister)
        coverage &= wave_.get(outputs_.coverage, lane);
    if (blending_.alpha_to_coverage || alpha_test_.on) {
        const float alpha = std::fmin(std::fmax(color(0, lane)[3], 0.0f), 1.0f);
        if (blending_.alpha_to_coverage)
            coverage &= low_bits(std::lround(alpha * static_cast<float>(samples_.size())));
        if (alpha_test_.on && !compare(static_cast<hal::CompareOp>(alpha_test_.comparison),
                                       std::rint(alpha * UINT8_MAX), alpha_test_.reference))
            return;
    }
    SamplePlace place = {pending.x + pixel % 2, pending.y + pixel / 2, pending.facet.layer, 0};
    for (unsigned sample : SetBits(tests_early_ ? 0 : coverage)) {
        place.sample = sample;
        const float depth = outputs_.depth != kNoRegister
                                ? std::bit_cast<float>(wave_.get(outputs_.depth, lane))
                                : pending.depths[pixel][sample];
        const auto reference = outputs_.stencil != kNoRegister
                                   ? std::optional<uint8_t>(wave_.get(outputs_.stencil, lane))
                                   : std::nullopt;
        if (!targets_.test(place, pending.face, depth, reference))
            coverage &= ~(1u << sample);
    }
    for (unsigned target : SetBits(coverage ? targets_.color_mask() : 0)) {
        Rgba first = color(target, lane), second = has_second_color_ ? color(1, lane) : Rgba{};
        if (blending_.alpha_to_one && colors_[target].second == NumberKind::Float)
            first[3] = second[3] = 1;
        for (unsigned sample : SetBits(coverage)) {
            place.sample = sample;
            targets_.write(target, place, first, second);
        }
    }
}

void Fragments::flush() {
    const unsigned lanes = pending_.size() * 4;
    if (lanes == 0)
        return;
    LaneMask helpers = 0;
    for (unsigned lane = 0; lane < lanes; ++lane)
        helpers |= LaneMask{pending_[lane / 4].coverage[lane % 4] == 0} << lane;
    wave_.start(lanes, helpers);
    for (const Input& input : inputs_)
        wave_.set(input.number, input.lane, input.value, input.is_half);
    run_prefetches();
    if (!wave_.run())
        fault("a fragment shader has a barrier");
    for (unsigned lane : SetBits(wave_.live() & low_bits(lanes)))
        finish(pending_[lane / 4], lane);
    pending_.clear();
    inputs_.clear();
}

} // namespace tepui::virtual_gpu::adreno

// From quads to threads and their payloads.

#include "virtual_gpu/intel/fragments.h"

#include "util/bits.h"

namespace tepui::intel::model {

namespace {

using virtual_gpu::SamplePosition;

constexpr unsigned kGrid = 16, kSwizzledAttributes = 16, kStippleSide = 32;
// Of the second register.
constexpr unsigned kSamplesWord = 0, kFirstQuadWord = 2, kPixelMaskWord = 7;
constexpr PixelPlace kWeightPlaces[] = {PixelPlace::Center, PixelPlace::Centroid, PixelPlace::Sample};

std::vector<SamplePosition> positions_of(const Machine& machine) {
    const unsigned log2_samples = machine.get<Multisample>().log2_samples;
    std::vector<SamplePosition> positions(1 << log2_samples);
    if (!log2_samples || !machine.get<Raster>().multisample)
        return positions;
    const auto pattern = machine.get<SamplePattern>();
    const uint64_t patterns[] = {pattern.two, pattern.four,
                                 pattern.eight_low | uint64_t{pattern.eight_high} << 32, pattern.sixteen_low,
                                 pattern.sixteen_high};
    for (unsigned sample = 0; sample < positions.size(); ++sample) {
        const uint32_t byte = read_bits(&patterns[log2_samples - 1], 8 * sample, 8);
        positions[sample] = {static_cast<double>(byte >> 4) / kGrid,
                             static_cast<double>(byte % kGrid) / kGrid};
    }
    return positions;
}

uint32_t bits(float value) {
    return std::bit_cast<uint32_t>(value);
}

} // namespace

Fragments::Fragments(const Machine& gpu)
    : Environment(gpu), windower_(gpu.get<Windower>()), traits_(gpu.get<FragmentTraits>()),
      shader_(gpu.get<FragmentShader>()), tester_(gpu),
      front_is_negative_(gpu.get<Raster>().front_is_counter_clockwise),
      sample_mask_(gpu.get<SampleMask>().mask), positions_(positions_of(gpu)) {
    if (!traits_.valid)
        return;
    const auto summary = machine.get<BlendSummary>();
    const bool changes_coverage =
        traits_.discards || traits_.writes_coverage || summary.tests_alpha || summary.alpha_to_coverage;
    const bool decides_test =
        changes_coverage || traits_.depth != DepthOutput::None || traits_.writes_stencil;
    const bool always_shades = windower_.depth_timing == DepthTiming::AlwaysShade;
    shades_ = summary.has_writable_target || decides_test || traits_.has_side_effects || always_shades ||
              windower_.always_shades;
    if (!shades_)
        return;
    if (shader_.clears_fast || shader_.resolves || (!shader_.eight_lanes && !shader_.sixteen_lanes))
        fault("a fragment shader has a mode that the model lacks");
    tests_early_ = windower_.depth_timing == DepthTiming::Early || (!decides_test && !always_shades);
    blend_ = machine.dynamic<BlendState>(machine.get<BlendPointer>().offset);
    bind(Stage::Fragment, shader_.scratch, shader_.scratch_size);
    if (!shader_.has_constants)
        constants.clear();
    // Each that is enabled is loaded, so that the totals of code do not depend on the picture.
    if (shader_.eight_lanes)
        narrow_ = load_program(machine, shader_.code0);
    if (shader_.sixteen_lanes)
        wide_ = load_program(machine,
                             shader_.eight_lanes || shader_.thirty_two_lanes ? shader_.code2 : shader_.code0);
}

void Fragments::add(const Primitive& primitive, const virtual_gpu::Quad& quad) {
    if (!slots_.empty() && slots_[0].is_positive != quad.is_positive)
        flush(primitive);
    const bool per_sample = shades_ && traits_.per_sample;
    for (uint32_t sample = 0; sample < (per_sample ? positions_.size() : 1); ++sample) {
        primitive_ = &primitive;
        Slot slot{quad, sample};
        uint32_t any = 0;
        for (unsigned pixel = 0; pixel < 4; ++pixel) {
            uint32_t& coverage = slot.fragments[pixel].coverage;
            coverage &= sample_mask_ & (per_sample ? 1u << sample : ~0u);
            const Texel at = texel(slot, pixel);
            if (windower_.stipples_polygons && primitive.count == 3 &&
                !(machine.words<StipplePattern>()[1 + at.y % kStippleSide] >>
                      (kStippleSide - 1 - at.x % kStippleSide) &
                  1))
                coverage = 0;
            slot.rasterized[pixel] = coverage;
            if (tests_early_)
                test(slot, pixel, {});
            any |= coverage;
        }
        if (any && shades_)
            slots_.push_back(slot);
        if (slots_.size() == (shader_.sixteen_lanes ? 4 : 2))
            flush(primitive);
    }
}

void Fragments::flush(const Primitive& primitive) {
    primitive_ = &primitive;
    if (!slots_.empty()) {
        const bool is_wide = slots_.size() > 2 || !shader_.eight_lanes;
        const bool is_first = !is_wide || (!shader_.eight_lanes && !shader_.thirty_two_lanes);
        uint32_t lit = 0;
        for (unsigned lane = 0; lane < 4 * slots_.size(); ++lane)
            lit |= uint32_t{slots_[lane / 4].fragments[lane % 4].coverage != 0} << lane;
        Thread thread(*this, is_wide ? *wide_ : *narrow_,
                      shader_.runs_helpers ? low_bits(4 * slots_.size()) : lit);
        thread.dispatch_mask = lit;
        fill_header(thread);
        const unsigned first = is_first ? shader_.first_register0 : shader_.first_register2;
        if (fill_pixel_values(thread, is_wide ? 16 : 8) > first)
            fault("a fragment shader's constants start inside its payload");
        fill_attributes(thread, thread.add_constants(first));
        thread.run();
        machine.count(Register::FragmentInvocations, windower_.statistics ? std::popcount(lit) : 0);
        slots_.clear();
    }
    if (windower_.statistics && passed_)
        machine.count(Register::SamplesPassed, std::exchange(passed_, 0));
}

void Fragments::fill_header(Thread& thread) const {
    // Its low bits name the topology, and Mesa counts on their not being zero.
    thread.payload(0)[0] =
        static_cast<uint32_t>(Primitives::Triangles) |
        to_word(FragmentHeader{.is_back_face = face(slots_[0]) == hal::Face::Back && primitive_->count == 3,
                               .layer = primitive_->layer % 2048,
                               .viewport = primitive_->viewport});
    uint32_t* words = thread.payload(1);
    std::fill_n(words, kRegisterWords, 0);
    for (unsigned index = 0; index < slots_.size(); ++index) {
        words[kSamplesWord] |= slots_[index].sample << 4 * index;
        words[kFirstQuadWord + index] = slots_[index].x | slots_[index].y << 16;
    }
    words[kPixelMaskWord] = thread.dispatch_mask | thread.dispatch_mask << 16;
}

SamplePosition Fragments::position(unsigned lane, PixelPlace place) const {
    const Slot& slot = slots_[lane / 4];
    const uint32_t coverage = slot.rasterized[lane % 4];
    if (place == PixelPlace::Sample && traits_.per_sample)
        return positions_[slot.sample];
    const bool is_partial = coverage && coverage != low_bits(positions_.size());
    return place == PixelPlace::Centroid && is_partial ? positions_[std::countr_zero(coverage)]
                                                       : SamplePosition{};
}

// A point's weights are its coordinates.
Fragments::Weights Fragments::weights(unsigned lane, SamplePosition at) const {
    const Slot& slot = slots_[lane / 4];
    const auto linear = [&](auto value) {
        const auto& pixels = slot.fragments;
        return static_cast<float>(value(pixels[lane % 4]) +
                                  (value(pixels[1]) - value(pixels[0])) * (at.x - 0.5) +
                                  (value(pixels[2]) - value(pixels[0])) * (at.y - 0.5));
    };
    using virtual_gpu::Fragment;
    const Fragment& own = slot.fragments[lane % 4];
    const bool is_center = at.x == 0.5 && at.y == 0.5;
    Weights result{{own.weights[1], own.weights[2]},
                   {own.linear_weights[1], own.linear_weights[2]},
                   static_cast<float>(slot.depth_at(lane % 4, at)),
                   1 / linear([](const Fragment& pixel) { return pixel.inverse_w; })};
    for (unsigned axis = 0; axis < 2 && (!is_center || primitive_->count == 1); ++axis) {
        result.perspective[axis] =
            linear([&](const Fragment& pixel) { return pixel.weights[axis + 1] * pixel.inverse_w; }) *
            result.w;
        result.linear[axis] = linear([&](const Fragment& pixel) { return pixel.linear_weights[axis + 1]; });
        if (primitive_->count == 1)
            result.perspective[axis] = result.linear[axis] =
                linear([&](const Fragment& pixel) { return pixel.point_coord[axis]; });
    }
    return result;
}

unsigned Fragments::fill_pixel_values(Thread& thread, unsigned lanes) const {
    const unsigned registers = lanes / kRegisterWords, used = 4 * slots_.size();
    unsigned next = 2;
    for (unsigned mode : SetBits(windower_.weights)) {
        uint32_t* words = thread.payload(std::exchange(next, next + 2 * registers));
        for (unsigned lane = 0; lane < used; ++lane) {
            const Weights all = weights(lane, position(lane, kWeightPlaces[mode % 3]));
            for (unsigned axis = 0; axis < 2; ++axis)
                words[lane + (lane & kRegisterWords) + axis * kRegisterWords] =
                    bits((mode < 3 ? all.perspective : all.linear)[axis]);
        }
    }
    const auto add_row = [&](bool is_present, auto value) {
        for (unsigned lane = 0; is_present && lane < used; ++lane)
            thread.payload(next)[lane] = value(lane);
        next += is_present ? registers : 0;
    };
    add_row(traits_.reads_depth,
            [&](unsigned lane) { return bits(weights(lane, position(lane, windower_.position)).depth); });
    add_row(traits_.reads_w,
            [&](unsigned lane) { return bits(weights(lane, position(lane, windower_.position)).w); });
    if (shader_.position_offsets != PixelPlace::Center) {
        auto* bytes = reinterpret_cast<uint8_t*>(thread.payload(next++));
        for (unsigned lane = 0; lane < used; ++lane) {
            *bytes++ = static_cast<uint8_t>(position(lane, shader_.position_offsets).x * kGrid);
            *bytes++ = static_cast<uint8_t>(position(lane, shader_.position_offsets).y * kGrid);
        }
    }
    add_row(traits_.coverage != CoverageInput::None, [&](unsigned lane) {
        return traits_.coverage == CoverageInput::Normal ? slots_[lane / 4].rasterized[lane % 4]
                                                         : slots_[lane / 4].fragments[lane % 4].coverage;
    });
    return next;
}

// Each component is a plane: its changes towards the second and third corners, a gap, and its first value.
void Fragments::fill_attributes(Thread& thread, unsigned first) const {
    if (!traits_.has_attributes)
        return;
    const auto state = machine.get<Attributes>();
    uint32_t* plane = thread.payload(first, 2 * state.count);
    for (unsigned index = 0; index < state.count; ++index) {
        AttributeSource source{.vector = index};
        if (state.swizzles && index < kSwizzledAttributes)
            source = machine.usage.decode<AttributeSource>(machine.words<AttributeSources>().data(),
                                                           AttributeSources::kBits +
                                                               index * AttributeSource::kBits);
        const unsigned read = source.vector + (source.next_for_back_faces &&
                                               face(slots_[0]) == hal::Face::Back && primitive_->count == 3);
        const unsigned vector = read < 2 * state.read_length ? 2 * state.read_offset + read : ~0u >> 4;
        for (unsigned component = 0; component < 4; ++component, plane += 4) {
            const bool is_flat = state.flat >> index & 1 || primitive_->count == 1;
            const auto corner = [&](unsigned which) {
                return primitive_->corners[which < primitive_->count ? which : 0]->real(vector, component);
            };
            std::array<uint32_t, 4> values{0, 0, 0, primitive_->provoking->at(vector, component)};
            if (!is_flat)
                values = {bits(corner(1) - corner(0)),
                          primitive_->count == 3 ? bits(corner(2) - corner(0)) : 0, 0, bits(corner(0))};
            const bool is_id =
                index == state.primitive_id_attribute && state.primitive_id_components >> component & 1;
            if (const uint32_t choices[] = {0, bits(component == 3), bits(1), primitive_->number};
                is_id || source.constant_components >> component & 1)
                values = {0, 0, 0,
                          is_id ? primitive_->number : choices[static_cast<size_t>(source.constant)]};
            if (state.sprites >> index & 1 && primitive_->count == 1) {
                const bool is_flipped = component == 1 && state.sprite_origin_is_lower;
                values = {bits(component == 0), bits(is_flipped ? -1.0f : component == 1), 0,
                          bits(is_flipped || component == 3)};
            }
            std::ranges::copy(values, plane);
        }
    }
}

void Fragments::interpolate(const Request& request) const {
    const auto message = machine.usage.decode<InterpolatorMessage>(&request.lengths.control);
    if (!traits_.asks_for_weights)
        fault("a fragment shader asks for weights, and has not said that it would");
    const auto shifted = [](uint32_t offset) {
        return 0.5 + static_cast<double>(sign_extend(offset, 4)) / kGrid;
    };
    for (unsigned lane : SetBits(request.mask)) {
        SamplePosition at = {shifted(message.x), shifted(message.y)};
        if (message.at == InterpolateAt::Sample)
            at = positions_[message.y % positions_.size()];
        else if (message.at == InterpolateAt::Centroid)
            at = position(request.first_lane + lane, PixelPlace::Centroid);
        else if (message.at == InterpolateAt::LaneOffsets)
            at = {shifted(request.word(lane)), shifted(request.word(request.lanes + lane))};
        const Weights all = weights(request.first_lane + lane, at);
        for (unsigned axis = 0; axis < 2; ++axis)
            request.respond(lane + (lane & kRegisterWords) + axis * kRegisterWords,
                            bits((message.is_linear ? all.linear : all.perspective)[axis]));
    }
}

void Fragments::send(const Request& request) {
    if (request.unit == Unit::Interpolator)
        return interpolate(request);
    if (request.unit != Unit::RenderCache)
        return Environment::send(request);
    request.response.empty() ? write_target(request) : read_target(request);
}

} // namespace tepui::intel::model

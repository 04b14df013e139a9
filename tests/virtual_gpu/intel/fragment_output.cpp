// What becomes of a fragment thread's writes to its targets.

#include "drivers/intel/hardware/codes.h"
#include "util/bits.h"
#include "virtual_gpu/intel/fragments.h"

#include <cmath>
#include <cstring>

namespace tepui::intel::model {

namespace {

constexpr unsigned kPixelMaskWord = 15; // of the header

} // namespace

void Fragments::Writer::write(const Rgba& color, const Rgba& second_color, std::span<uint8_t> texel) {
    if (last_color == Color::from_floats(color)) {
        std::memcpy(texel.data(), last_bytes.data(), texel.size());
        return;
    }
    virtual_gpu::write_color(state, color, second_color, texel.data());
    if (!state.blend.enabled && !state.logic_op && state.blend.write_mask == 0xf &&
        state.stored == kIdentitySwizzle) {
        last_color = Color::from_floats(color);
        std::memcpy(last_bytes.data(), texel.data(), texel.size());
    }
}

Texel Fragments::texel(const Slot& slot, unsigned pixel) const {
    return {slot.x + pixel % 2, slot.y + pixel / 2, primitive_->layer};
}

void Fragments::test(Slot& slot, unsigned pixel, const Output& output) {
    uint32_t& coverage = slot.fragments[pixel].coverage;
    slot.tested |= 1 << pixel;
    if (tester_.is_off()) {
        passed_ += std::popcount(coverage);
        return;
    }
    const auto [range, is_new] = depth_ranges_.try_emplace(primitive_->viewport);
    if (is_new)
        range->second =
            machine.dynamic<DepthRangeState>(machine.get<DepthRangePointer>().offset, primitive_->viewport);
    Texel at = texel(slot, pixel);
    for (unsigned sample : SetBits(coverage)) {
        at.sample = sample;
        const float depth = output.depth.value_or(slot.depth_at(pixel, positions_[sample]));
        const hal::Face side = primitive_->count == 3 ? face(slot) : hal::Face::Front;
        if (!tester_.test(at, side, std::fmin(std::fmax(depth, range->second.min), range->second.max),
                          output.stencil))
            coverage &= ~(1u << sample);
    }
    passed_ += std::popcount(coverage);
}

uint32_t Fragments::alpha_coverage(float alpha) const {
    if (blend_.tests_alpha) {
        const auto constants = machine.dynamic<ColorConstants>(machine.get<ColorConstantsPointer>().offset);
        const double reference = constants.alpha_is_float ? std::bit_cast<float>(constants.alpha_reference)
                                                          : constants.alpha_reference / 255.0;
        if (!virtual_gpu::compare(meaning<hal::CompareOp>(kComparisons, blend_.alpha_compare), alpha,
                                  reference))
            return 0;
    }
    return blend_.alpha_to_coverage
               ? low_bits(std::lround(std::fmin(std::fmax(alpha, 0), 1) * positions_.size()))
               : ~0u;
}

std::optional<Texel> Fragments::target_texel(const Surface& target, unsigned lane) const {
    Texel at = texel(slots_[lane / 4], lane % 4);
    at.level = target.state.levels;
    at.layer = target.state.first_layer + (at.layer < target.state.layer_count ? at.layer : 0);
    const hal::Extent3D extent = target.extent(at.level);
    return target.is_null() || at.x >= extent.width || at.y >= extent.height ? std::nullopt
                                                                             : std::optional(at);
}

void Fragments::write_target(const Request& request) {
    const auto message = machine.usage.decode<TargetWrite>(&request.lengths.control);
    const bool has_header = !request.header.empty(),
               is_replicated = message.layout == TargetLayout::Replicated;
    const bool is_dual = message.layout == TargetLayout::DualLow || message.layout == TargetLayout::DualHigh;
    const unsigned lanes = message.layout <= TargetLayout::Replicated ? 16 : 8,
                   first_lane = request.first_lane;
    const auto header = from_word<FragmentHeader>(has_header ? request.header[0] : 0);
    // The parts of the payload, in words.
    const size_t masks = header.has_first_alpha ? lanes : 0,
                 colors = masks + (traits_.writes_coverage ? kRegisterWords : 0);
    const size_t depths = colors + (is_replicated ? kRegisterWords : 4 * lanes << is_dual);
    const size_t stencils = depths + (traits_.depth != DepthOutput::None ? lanes : 0);
    if (lanes != request.lanes ||
        request.payload.size() != stencils + (traits_.writes_stencil ? kRegisterWords : 0))
        fault("a write to a target has other lanes or parts than the state says");
    const Surface& target = surface(message.surface);
    const uint32_t index = has_header ? request.header[kOptionsWord] : 0;
    if (!target.is_null() &&
        target.state.log2_samples != static_cast<uint32_t>(std::countr_zero(positions_.size())))
        fault("a target has other samples than the rasteriser");
    if (!target.is_null() && !writers_.contains(index))
        writers_[index] = {color_write(machine, target, index)};
    Writer* writer = target.is_null() ? nullptr : &writers_[index];

    const auto real = [&](size_t word) { return std::bit_cast<float>(request.payload[word]); };
    for (unsigned lane :
         SetBits(request.mask & (has_header ? request.header[kPixelMaskWord] >> first_lane : ~0u) &
                 low_bits(4 * slots_.size()) >> first_lane)) {
        Slot& slot = slots_[(first_lane + lane) / 4];
        Output output;
        for (unsigned channel = 0; channel < 4; ++channel) {
            output.color[channel] = real(colors + (is_replicated ? channel : channel * lanes + lane));
            output.second_color[channel] = is_dual ? real(colors + (4 + channel) * lanes + lane) : 0;
        }
        if (traits_.depth != DepthOutput::None)
            output.depth = real(depths + lane);
        if (traits_.writes_stencil)
            output.stencil = read_bits(&request.payload[stencils], 8 * lane, 8);
        uint32_t& coverage = slot.fragments[lane % 4].coverage;
        if (traits_.writes_coverage)
            coverage &= read_bits(&request.payload[masks], 16 * (first_lane + lane), 16);
        coverage &= alpha_coverage(header.has_first_alpha ? real(lane) : output.color[3]);
        if (!(slot.tested >> lane % 4 & 1))
            test(slot, lane % 4, output);
        if (blend_.alpha_to_one && !target.info->is_integer())
            output.color[3] = 1;
        std::optional<Texel> at = target_texel(target, first_lane + lane);
        for (unsigned sample : SetBits(at ? coverage : 0)) {
            at->sample = sample;
            writer->write(output.color, output.second_color, {target.bytes(*at), target.info->block_bytes});
        }
    }
}

void Fragments::read_target(const Request& request) {
    const auto message = machine.usage.decode<TargetRead>(&request.lengths.control);
    const Surface& target = surface(message.surface);
    for (unsigned lane : SetBits(request.mask)) {
        std::optional<Texel> at = target_texel(target, request.first_lane + lane);
        if (at && message.per_sample)
            at->sample = slots_[(request.first_lane + lane) / 4].sample;
        const Color color = at ? Color::from_floats(target.read(*at)) : Color{};
        for (unsigned channel = 0; channel < 4; ++channel)
            request.respond(channel * request.lanes + lane, color.bits[channel]);
    }
}

} // namespace tepui::intel::model

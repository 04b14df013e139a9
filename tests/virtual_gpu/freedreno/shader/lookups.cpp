// The texture unit's instructions, which also take derivatives.

#include "virtual_gpu/freedreno/shader/wave.h"

#include "tepui/sample_positions.h"
#include "util/bits.h"

#include <algorithm>
#include <cmath>

namespace tepui::virtual_gpu::adreno {

namespace {

using enum Operation;

constexpr float kLodUnit = 256;
constexpr uint32_t kHandleBaseBits = 3;
constexpr LaneMask kFirstOfEachQuad = 0x1111111111111111;

Rgba of_integers(const std::array<uint32_t, 4>& words) {
    return std::bit_cast<Rgba>(words);
}

Rgba query(const Instruction& instruction, const Image& image, uint32_t level) {
    const ImageDescriptor& descriptor = image.descriptor;
    const auto shrink = [&](uint32_t size) { return level < 32 ? std::max(size >> level, 1u) : 1; };
    if (image.is_null())
        return {};
    if (instruction.operation == QueryElements)
        return of_integers({image.elements()});
    if (instruction.operation == QueryCounts)
        return of_integers({0, 0, image.levels, sample_count(descriptor.samples)});
    return of_integers(
        {shrink(descriptor.width), shrink(descriptor.height), shrink(descriptor.depth), descriptor.depth});
}

} // namespace

// A lane's coordinates, in their order: the axes, the reference, the layer and the divisor.
struct Wave::Place {
    TexCoord coord{};
    float reference = 0;
    uint32_t layer = 0;
};

Wave::Place Wave::place_of(const Instruction& instruction, const Image& image, unsigned lane) const {
    uint32_t index = 0;
    const auto next = [&] {
        return std::bit_cast<float>(word(instruction.sources[0], index++, lane, NumberKind::Float));
    };
    Place place;
    for (unsigned axis = 0; axis < (instruction.is_3d ? 3u : 2u); ++axis)
        place.coord[axis] = next();
    if (instruction.compares)
        place.reference = next();
    if (instruction.is_array) {
        const float last = static_cast<float>(std::max(image.descriptor.depth, 1u) - 1);
        place.layer = static_cast<uint32_t>(std::fmin(std::fmax(next(), 0.0f), last));
    }
    if (instruction.projects) {
        const float divisor = next();
        for (float& value : place.coord)
            value /= divisor;
        place.reference /= divisor;
    }
    return place;
}

float Wave::lod_of(const Instruction& instruction, const Image& image, unsigned lane) const {
    const auto real = [&](const Operand& source, uint32_t index) {
        return std::bit_cast<float>(word(source, index, lane, NumberKind::Float));
    };
    const auto& [coordinates, extras, handles, handle] = instruction.sources;
    if (instruction.operation == SampleLevel)
        return real(extras, extras.count - 1);
    if (instruction.has_slopes()) {
        const uint32_t axes = instruction.is_3d ? 3 : 2;
        std::array<TexCoord, 2> slopes{};
        for (uint32_t index = 0; index < 2 * axes; ++index)
            slopes[index / axes][index % axes] = real(coordinates, coordinates.count - 2 * axes + index);
        for (TexCoord& slope : slopes)
            slope = image.dim == ir::Dim::Cube
                        ? cube_gradient(place_of(instruction, image, lane).coord, slope)
                        : slope;
        return image.level_of_detail(slopes[0], slopes[1]);
    }
    const float bias = instruction.operation == SampleBias ? real(extras, extras.count - 1) : 0;
    if (!varyings)
        return bias;
    std::array<TexCoord, 4> quad{};
    for (unsigned corner = 0; corner < quad.size(); ++corner)
        quad[corner] = place_of(instruction, image, lane / 4 * 4 + corner).coord;
    return image.level_of_detail(quad, lane % 4) + bias;
}

Rgba Wave::sample(const Instruction& instruction, Image& image, unsigned lane) const {
    if (image.descriptor.shape == Shape::Buffer || instruction.is_3d != (image.dim != ir::Dim::D2))
        fault("a lookup does not suit the shape of its texture");
    const Place place = place_of(instruction, image, lane);
    Lookup lookup =
        image.dim == ir::Dim::Cube ? cube_lookup(place.coord, place.layer) : Lookup{place.coord, place.layer};
    for (uint32_t axis = 0; instruction.has_offsets && axis < (instruction.is_3d ? 3u : 2u); ++axis)
        lookup.offset[axis] =
            static_cast<int32_t>(word(instruction.sources[1], axis, lane, NumberKind::Signed));
    const bool holds_floats = image.format.info->color[0].type == ChannelType::Float;
    lookup.reference = holds_floats ? place.reference : std::clamp(place.reference, 0.0f, 1.0f);
    image.sampler.compare = instruction.compares ? std::optional(image.comparison) : std::nullopt;
    if (instruction.is_between(Gather0, Gather3)) {
        const Selector selectors[] = {image.descriptor.x, image.descriptor.y, image.descriptor.z,
                                      image.descriptor.w};
        const Selector chosen =
            selectors[static_cast<size_t>(instruction.operation) - static_cast<size_t>(Gather0)];
        const float fixed = chosen == Selector::One ? image.format.one() : 0;
        return chosen <= Selector::W ? image.gather(lookup, static_cast<unsigned>(chosen))
                                     : Rgba{fixed, fixed, fixed, fixed};
    }
    const hal::SamplerDesc& sampler = image.sampler;
    const bool needs_lod =
        image.levels > 1 || sampler.min_filter != sampler.mag_filter || instruction.operation == QueryLod;
    const float lod = needs_lod ? lod_of(instruction, image, lane) : 0;
    if (instruction.operation != QueryLod)
        return image.swizzled(image.sample(lookup, lod));
    const float biased = std::fmin(std::fmax(lod + sampler.lod_bias, -128.0f), 127.0f);
    float level =
        std::min({std::max(biased, sampler.min_lod), sampler.max_lod, static_cast<float>(image.levels - 1)});
    if (sampler.mip_filter != hal::MipFilter::Linear)
        level = sampler.mip_filter == hal::MipFilter::None ? 0 : std::ceil(level + 0.5f) - 1;
    const auto fixed = [](float value) { return static_cast<uint32_t>(std::lround(value * kLodUnit)); };
    return of_integers({fixed(level), fixed(biased)});
}

Rgba Wave::fetch_texel(const Instruction& instruction, const Image& image, unsigned lane) const {
    const auto& [coordinates, extras, handles, handle] = instruction.sources;
    const uint32_t axes = instruction.is_3d ? 3 : 2;
    std::array<uint32_t, 3> at{};
    for (uint32_t axis = 0; axis < axes; ++axis)
        at[axis] = word(coordinates, axis, lane, NumberKind::Signed) +
                   (instruction.has_offsets ? word(extras, axis, lane, NumberKind::Signed) : 0);
    if (instruction.is_array)
        at[2] = word(coordinates, axes, lane, NumberKind::Signed);
    const uint32_t level = instruction.operation == FetchLevel ? word(extras, extras.count - 1, lane) : 0;
    const uint32_t sample =
        instruction.operation == FetchSample ? word(coordinates, coordinates.count - 1, lane) : 0;
    const uint8_t* block = image.find(level, at[0], at[1], at[2], sample);
    if (!block)
        return {};
    const FormatInfo& info = *image.format.info;
    return image.swizzled(image.format.read(block, at[0] % info.block_width, at[1] % info.block_height));
}

Image& Wave::texture_of(const Instruction& instruction, unsigned lane) {
    const auto& [coordinates, extras, handles, handle] = instruction.sources;
    Handle texture = {instruction.is_bindless, instruction.base, instruction.texture};
    Handle sampler = {instruction.is_bindless, instruction.base, instruction.sampler};
    if (handle.kind == Operand::Register) {
        sampler.base = word(handle, 0, lane) & low_bits(kHandleBaseBits);
        texture.index = word(handle, 0, lane) >> kHandleBaseBits;
    }
    if (handles.kind == Operand::Register) {
        texture.index = word(handles, !instruction.is_bindless, lane);
        sampler.index = word(handles, instruction.is_bindless, lane);
    }
    const bool filters = instruction.info().kind == NumberKind::Float;
    return stage_.texture(texture, filters ? std::optional(sampler) : std::nullopt);
}

void Wave::find_slopes(const Instruction& instruction, Texels& results) const {
    const bool is_fine = instruction.is_between(FineSlopeX, FineSlopeY);
    const unsigned step = instruction.operation == SlopeX || instruction.operation == FineSlopeX ? 1 : 2;
    for (unsigned channel : SetBits(instruction.mask)) {
        for (unsigned lane = 0; lane < lanes_; ++lane) {
            const auto at = [&](unsigned other) {
                return std::bit_cast<float>(word(instruction.sources[0], channel, other, NumberKind::Float));
            };
            const unsigned first = lane & ~(is_fine ? step : 3);
            results[channel][lane] = std::bit_cast<uint32_t>(at(first + step) - at(first));
        }
    }
}

void Wave::store_texels(const Operand& target, uint32_t mask, NumberKind kind, const Texels& texels,
                        LaneMask lanes) {
    for (unsigned channel : SetBits(mask))
        store(target, channel, kind, texels[channel], lanes);
}

void Wave::look_up(const Instruction& instruction) {
    const Operation operation = instruction.operation;
    Texels results;
    LaneMask lanes = enabled();
    if (instruction.is_between(SlopeX, SlopeY) || instruction.is_between(FineSlopeX, FineSlopeY)) {
        find_slopes(instruction, results);
        // A fine slope takes two instructions, of which the second writes.
        if (operation < FineSlopeX || instruction.projects)
            store_texels(instruction.target, instruction.mask, NumberKind::Float, results, lanes);
        return;
    }
    if (operation == SampleSlopes && stage_.registers.block == StateBlock::VertexShader)
        fault("a vertex shader must look up with slopes one lane of each quad at a time");
    if (instruction.is_between(SampleSlopes0, SampleSlopes3))
        lanes &=
            kFirstOfEachQuad << (static_cast<unsigned>(operation) - static_cast<unsigned>(SampleSlopes0));
    Image* image = nullptr;
    for (unsigned lane : SetBits(lanes)) {
        if (operation < SampleOffset && (!image || instruction.is_divergent))
            image = &texture_of(instruction, lane);
        Rgba texel{};
        if (operation >= SampleOffset) {
            const uint32_t samples = sample_count(stage_.engine.get(reg::kTextureSamples).count);
            const auto offset = [](int steps) { return static_cast<float>(steps) / hal::kSampleGrid - 0.5f; };
            const uint32_t index = operation == SampleOffset ? word(instruction.sources[0], 0, lane) : 0;
            const auto [x, y] = hal::sample_position(samples, index % samples);
            texel = operation == SampleOffset ? Rgba{offset(x), offset(y)} : of_integers({samples});
        } else if (instruction.is_between(QuerySize, QueryCounts)) {
            texel = query(instruction, *image,
                          operation == QuerySize ? word(instruction.sources[0], 0, lane) : 0);
        } else if (!image->is_null()) {
            texel = operation <= FetchSample ? fetch_texel(instruction, *image, lane)
                                             : sample(instruction, *image, lane);
        }
        for (size_t channel = 0; channel < texel.size(); ++channel)
            results[channel][lane] = std::bit_cast<uint32_t>(texel[channel]);
    }
    store_texels(instruction.target, instruction.mask, kind_of(instruction.type), results, lanes);
}

void Wave::prefetch(const Prefetch& lookup, const Handle& texture, const Handle& sampler, const Lanes& s,
                    const Lanes& t) {
    constexpr uint32_t kSampling = 1;
    if (lookup.operation != kSampling)
        fault("the model prefetches only by sampling");
    Image& image = stage_.texture(texture, sampler);
    image.sampler.compare.reset();
    Texels results{};
    const auto coord = [&](unsigned lane) {
        return TexCoord{std::bit_cast<float>(s[lane]), std::bit_cast<float>(t[lane])};
    };
    for (unsigned lane = 0; lane < lanes_ && !image.is_null(); ++lane) {
        const unsigned first = lane / 4 * 4;
        const float lod = image.level_of_detail(
            {coord(first), coord(first + 1), coord(first + 2), coord(first + 3)}, lane - first);
        const Rgba texel = image.swizzled(image.sample(Lookup{coord(lane)}, lod));
        for (size_t channel = 0; channel < texel.size(); ++channel)
            results[channel][lane] = std::bit_cast<uint32_t>(texel[channel]);
    }
    const bool is_integer = !image.is_null() && image.format.info->is_integer();
    store_texels({Operand::Register, lookup.target, lookup.is_half}, lookup.mask,
                 is_integer ? NumberKind::Bits : NumberKind::Float, results, low_bits(lanes_));
}

} // namespace tepui::virtual_gpu::adreno

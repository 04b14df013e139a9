#pragma once

#include "drivers/cpu/resource/descriptors.h"
#include "drivers/cpu/sampler/emit.h"

namespace tepui::cpu {

// The level that each lane reads.
struct Level {
    std::array<simd::Value, 3> size; // the third counts slices or layers
    simd::Value row_pitch;
    simd::Value layer_pitch;
    simd::Value offset;
};

// Carries components out of branches and loops. Those that are empty at first stay so.
class ComponentVariables {
public:
    ComponentVariables(simd::Builder& b, const Components& initial);

    Components get() const;
    void set(const Components& values) const;

private:
    simd::Builder& b_;
    std::array<std::optional<simd::Variable>, 4> variables_;
};

// The view and sampler of a request whose classes are known, as the code for it sees them.
struct Texture {
    Texture(simd::Builder& builder, const ImageRequest& image_request);

    simd::Builder& b;
    const ImageRequest& request;
    const ir::ImageShape& shape;
    const ViewClass view;
    const SamplerClass sampler;
    const FormatInfo& format;
    // Red, green, blue and alpha before the swizzle. Depth or stencil is red.
    const std::array<Channel, 4> channels;
    // The axes that are filtered: two for a cube.
    const unsigned axes;

    simd::Value source(ir::ImageSource which, unsigned component = 0) const {
        return request[which][component];
    }
    // Four bytes of the ViewData or the SamplerData, in every lane.
    simd::Value view_field(size_t offset) const;
    simd::Value sampler_field(size_t offset) const;
    simd::Value last_level() const;
    simd::Value texels() const;

    bool is_layered() const {
        return shape.arrayed || shape.dim == ir::Dim::Cube || shape.dim == ir::Dim::D3;
    }
    // The lanes that usually lie side by side in a row.
    unsigned run_length() const { return request.has_quads ? 2 : simd::kQuadLanes; }
    bool is_unnormalized() const { return sampler.unnormalized || shape.dim == ir::Dim::Rect; }
    bool is_integer() const {
        return channels[0].type == ChannelType::Uint || channels[0].type == ChannelType::Sint;
    }
    bool may_be_infinite() const {
        return (channels[0].type == ChannelType::Float || channels[0].type == ChannelType::Ufloat) &&
               !compares();
    }
    bool compares() const { return source(ir::ImageSource::Comparator) && sampler.compares; }
    // One bit for each of `channels` that exists and that the result depends on.
    unsigned needed_channels() const;
    // Zero in those channels, and empty in the rest.
    Components zeros() const;

    Level first_level() const;
    // The numbers are those of levels that the view has.
    Level level(simd::Value numbers) const;
    // Call it before reading that level's texels.
    Level make_readable(Level level, simd::Value numbers) const;
    // Parts of a texel's offset, for indices inside the level. An empty index is 0.
    simd::Value column_offset(simd::Value x) const;
    simd::Value row_offset(const Level& level, simd::Value y) const;
    simd::Value plane_offset(const Level& level, simd::Value z) const;

    Words load(simd::Value offsets, simd::Load kind = simd::Load::Constant) const;
    // As `load`, and quicker where neighbouring lanes read neighbouring texels.
    Words load_coherent(simd::Value offsets, simd::Load kind = simd::Load::Constant) const;
    // The texels at the offsets, and whatever follows each in memory.
    std::array<Words, 2> load_pairs(simd::Value offsets) const;
    Components unpack(const Words& words) const;
    // Adds the channels that the format lacks, and applies the view's swizzle.
    Components swizzle(const Components& color) const;
};

} // namespace tepui::cpu

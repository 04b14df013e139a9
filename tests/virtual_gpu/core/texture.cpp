#include "virtual_gpu/core/texture.h"

#include "format/convert.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

namespace tepui::virtual_gpu {
namespace {

constexpr int32_t kBorder = -1;
constexpr uint32_t kFaces = 6;
// Beyond this a float has no fraction left, and conversion to an integer would overflow.
constexpr float kLargestTexel = 1 << 24;

TexCoord project_on_face(const TexCoord& direction, uint32_t face) {
    const auto [s, t, major] = turn_to_face(direction, face);
    return {(s / major + 1) / 2, (t / major + 1) / 2, 0};
}

// The part of wrapping that acts on the coordinate, in texels.
float limit(hal::Wrap wrap, float texels, float size) {
    using enum hal::Wrap;
    texels = std::isnan(texels) ? 0 : std::clamp(texels, -kLargestTexel, kLargestTexel);
    if (wrap == MirrorClampToEdge || wrap == MirrorClampToBorder || wrap == MirrorClamp)
        texels = std::abs(texels);
    return wrap == Clamp || wrap == MirrorClamp ? std::clamp(texels, 0.0f, std::nextafter(size, 0.0f))
                                                : texels;
}

int32_t wrap_texel(hal::Wrap wrap, int32_t texel, int32_t size) {
    using enum hal::Wrap;
    const auto modulo = [texel](int32_t period) { return (texel % period + period) % period; };
    switch (wrap) {
    case Repeat: return modulo(size);
    case MirroredRepeat: return std::min(modulo(2 * size), 2 * size - 1 - modulo(2 * size));
    case ClampToEdge:
    case MirrorClampToEdge: return std::clamp(texel, 0, size - 1);
    case MirrorClampToBorder: return texel < size ? std::max(texel, 0) : kBorder;
    default: return texel >= 0 && texel < size ? texel : kBorder;
    }
}

// Two texels along an axis, and the weight of the second.
struct Taps {
    std::array<int32_t, 2> texels{};
    float weight = 0;
};

Taps find_taps(hal::Wrap wrap, hal::Filter filter, float texels, int32_t size) {
    const bool is_linear = filter == hal::Filter::Linear;
    const float position = limit(wrap, texels, static_cast<float>(size)) - (is_linear ? 0.5f : 0);
    const auto first = static_cast<int32_t>(std::floor(position));
    return {{wrap_texel(wrap, first, size), wrap_texel(wrap, first + 1, size)},
            is_linear ? position - static_cast<float>(first) : 0};
}

unsigned axis_count(ir::Dim dim) {
    return dim == ir::Dim::D1 ? 1 : dim == ir::Dim::D3 ? 3 : 2;
}

float scale(const Texture& texture, unsigned axis, uint32_t size) {
    return texture.sampler.unnormalized && axis < 2 ? 1 : static_cast<float>(size);
}

std::array<uint32_t, 3> level_size(const hal::Extent3D& extent, uint32_t level) {
    return {std::max(extent.width >> level, 1u), std::max(extent.height >> level, 1u),
            std::max(extent.depth >> level, 1u)};
}

// The texels of one level around a place.
class Footprint {
public:
    Footprint(const Texture& texture, hal::Filter filter, uint32_t level, const Lookup& lookup)
        : texture_(texture), lookup_(lookup), level_(level), size_(level_size(texture.extent, level)),
          crosses_faces_(texture.dim == ir::Dim::Cube && texture.sampler.seamless_cube &&
                         filter == hal::Filter::Linear) {
        const bool is_seamless = texture.dim == ir::Dim::Cube && texture.sampler.seamless_cube;
        taps_[2].texels[0] = static_cast<int32_t>(lookup.slice);
        for (unsigned axis = 0; axis < axis_count(texture.dim); ++axis) {
            const float texels = lookup.coord[axis] * scale(texture, axis, size_[axis]) +
                                 static_cast<float>(lookup.offset[axis]);
            const auto size = static_cast<int32_t>(size_[axis]);
            // A texel of the next face is numbered -1 or the size, here one more.
            if (crosses_faces_)
                taps_[axis] = find_taps(hal::Wrap::ClampToEdge, filter, texels + 1, size + 2);
            else
                taps_[axis] = find_taps(is_seamless ? hal::Wrap::ClampToEdge : texture.sampler.wrap[axis],
                                        filter, texels, size);
        }
    }

    // A corner has a bit for each axis.
    float weight(unsigned corner) const {
        float product = 1;
        for (unsigned axis = 0; axis < 3; ++axis)
            product *= corner >> axis & 1 ? taps_[axis].weight : 1 - taps_[axis].weight;
        return product;
    }

    Rgba texel(unsigned corner) const {
        const int32_t x = taps_[0].texels[corner & 1], y = taps_[1].texels[corner >> 1 & 1],
                      z = taps_[2].texels[corner >> 2];
        if (crosses_faces_)
            return cube_texel(x - 1, y - 1);
        const bool is_border = x == kBorder || y == kBorder || z == kBorder;
        return compared(is_border ? texture_.sampler.border.floats() : texture_.fetch(level_, x, y, z));
    }

private:
    Rgba compared(Rgba texel) const {
        if (texture_.sampler.compare)
            texel.fill(compare(*texture_.sampler.compare, lookup_.reference, texel[0]));
        return texel;
    }

    Rgba cube_texel(int32_t x, int32_t y) const {
        const auto size = static_cast<int32_t>(size_[0]);
        const int32_t inner_x = std::clamp(x, 0, size - 1), inner_y = std::clamp(y, 0, size - 1);
        if (x == inner_x && y == inner_y)
            return compared(texture_.fetch(level_, x, y, lookup_.slice));
        if (x != inner_x && y != inner_y) {
            Rgba mean{};
            for (const Rgba& texel :
                 {cube_texel(inner_x, y), cube_texel(x, inner_y), cube_texel(inner_x, inner_y)}) {
                for (unsigned channel = 0; channel < 4; ++channel)
                    mean[channel] += texel[channel] / 3;
            }
            return mean;
        }
        const auto side = static_cast<float>(size);
        const auto centre = [&](int32_t texel) { return static_cast<float>(2 * texel + 1) / side - 1; };
        const Lookup next = cube_lookup(direction_through(centre(x), centre(y), lookup_.slice % kFaces),
                                        lookup_.slice / kFaces);
        const auto nearest = [&](float coord) {
            return std::clamp(static_cast<int32_t>(coord * side), 0, size - 1);
        };
        return compared(texture_.fetch(level_, nearest(next.coord[0]), nearest(next.coord[1]), next.slice));
    }

    const Texture& texture_;
    const Lookup& lookup_;
    const uint32_t level_;
    const std::array<uint32_t, 3> size_;
    const bool crosses_faces_;
    std::array<Taps, 3> taps_;
};

// Combines weighted texels as the sampler says.
class Reducer {
public:
    explicit Reducer(hal::Reduction reduction) : reduction_(reduction) {}

    void add(const Rgba& texel, float weight) {
        for (unsigned channel = 0; channel < 4; ++channel) {
            float& value = result[channel];
            if (reduction_ == hal::Reduction::Average)
                value += texel[channel] * weight;
            else if (is_empty_ || (texel[channel] < value) == (reduction_ == hal::Reduction::Min))
                value = texel[channel];
        }
        is_empty_ = false;
    }

    Rgba result{};

private:
    const hal::Reduction reduction_;
    bool is_empty_ = true;
};

Rgba filter_level(const Texture& texture, hal::Filter filter, uint32_t level, const Lookup& lookup) {
    const Footprint footprint(texture, filter, level, lookup);
    if (filter == hal::Filter::Nearest)
        return footprint.texel(0);
    Reducer reducer(texture.sampler.reduction);
    for (unsigned corner = 0; corner < 1u << axis_count(texture.dim); ++corner) {
        if (const float weight = footprint.weight(corner); weight != 0)
            reducer.add(footprint.texel(corner), weight);
    }
    return reducer.result;
}

} // namespace

uint32_t cube_face(const TexCoord& direction) {
    const float x = std::abs(direction[0]), y = std::abs(direction[1]), z = std::abs(direction[2]);
    const uint32_t axis = z >= x && z >= y ? 2 : y >= x ? 1 : 0;
    return axis * 2 + (direction[axis] < 0);
}

TexCoord turn_to_face(const TexCoord& direction, uint32_t face) {
    const auto [x, y, z] = direction;
    const TexCoord faces[] = {{-z, -y, x}, {z, -y, -x}, {x, z, y}, {x, -z, -y}, {x, -y, z}, {-x, -y, -z}};
    return faces[face];
}

TexCoord direction_through(float s, float t, uint32_t face) {
    const TexCoord faces[] = {{1, -t, -s}, {-1, -t, s}, {s, 1, t}, {s, -1, -t}, {s, -t, 1}, {-s, -t, -1}};
    return faces[face];
}

Lookup cube_lookup(const TexCoord& direction, uint32_t layer) {
    const uint32_t face = cube_face(direction);
    return {project_on_face(direction, face), layer * kFaces + face};
}

TexCoord cube_gradient(const TexCoord& direction, const TexCoord& change) {
    const uint32_t face = cube_face(direction);
    const auto [s, t, major] = turn_to_face(direction, face);
    const auto [ds, dt, dmajor] = turn_to_face(change, face);
    return {(ds - s * dmajor / major) / (2 * major), (dt - t * dmajor / major) / (2 * major), 0};
}

Rgba read_texel(Format format, const uint8_t* block, uint32_t x, uint32_t y) {
    // Most texels are these, and the general conversion is slow.
    if (format == Format::R8G8B8A8_UNORM) {
        const auto channel = [block](unsigned index) { return static_cast<float>(block[index]) / UINT8_MAX; };
        return {channel(0), channel(1), channel(2), channel(3)};
    }
    const FormatInfo& info = describe(format);
    // A conversion would change the bits of a signalling NaN.
    if (Rgba floats{0, 0, 0, 1}; info.color[0].type == ChannelType::Float && info.color[0].bits == 32) {
        std::memcpy(floats.data(), block, info.block_bytes);
        return floats;
    }
    if (!info.is_compressed())
        return unpack_color(format, block).floats();
    const Format decoded = decoded_format(format);
    const ptrdiff_t texel_size = describe(decoded).block_bytes, pitch = texel_size * info.block_width;
    std::vector<uint8_t> texels(pitch * info.block_height);
    convert({decoded, texels.data(), pitch}, {format, block, info.block_bytes}, info.block_width,
            info.block_height);
    return unpack_color(decoded, &texels[y * pitch + x * texel_size]).floats();
}

float Texture::level_of_detail(const TexCoord& dx, const TexCoord& dy) const {
    const std::array<uint32_t, 3> size = level_size(extent, 0);
    float longest = 0;
    for (const TexCoord& change : {dx, dy}) {
        float squares = 0;
        for (unsigned axis = 0; axis < axis_count(dim); ++axis) {
            const float step = change[axis] * scale(*this, axis, size[axis]);
            squares += step * step;
        }
        longest = std::max(longest, squares);
    }
    return std::log2(longest) / 2;
}

float Texture::level_of_detail(const std::array<TexCoord, 4>& quad, unsigned pixel) const {
    const auto at = [&](unsigned other) {
        return dim == ir::Dim::Cube ? project_on_face(quad[other], cube_face(quad[pixel])) : quad[other];
    };
    const auto change_to = [&](unsigned other) {
        const TexCoord from = at(0), to = at(other);
        return TexCoord{to[0] - from[0], to[1] - from[1], to[2] - from[2]};
    };
    return level_of_detail(change_to(1), change_to(2));
}

Rgba Texture::sample(const Lookup& lookup, float lod) const {
    lod = std::fmin(std::fmax(lod + sampler.lod_bias, sampler.min_lod), sampler.max_lod);
    if (lod <= 0)
        return filter_level(*this, sampler.mag_filter, 0, lookup);
    lod = sampler.mip_filter == hal::MipFilter::None ? 0 : std::min(lod, static_cast<float>(levels - 1));
    if (sampler.mip_filter == hal::MipFilter::Nearest)
        lod = std::ceil(lod + 0.5f) - 1;
    const auto level = static_cast<uint32_t>(lod);
    const Rgba color = filter_level(*this, sampler.min_filter, level, lookup);
    const float weight = lod - static_cast<float>(level);
    if (weight <= 0)
        return color;
    Reducer reducer(sampler.reduction);
    reducer.add(color, 1 - weight);
    reducer.add(filter_level(*this, sampler.min_filter, level + 1, lookup), weight);
    return reducer.result;
}

Rgba Texture::sample(TexCoord coord, float lod) const {
    return sample(dim == ir::Dim::Cube ? cube_lookup(coord) : Lookup{coord}, lod);
}

Rgba Texture::gather(const Lookup& lookup, unsigned channel, uint32_t level) const {
    const Footprint footprint(*this, hal::Filter::Linear, level, lookup);
    return {footprint.texel(2)[channel], footprint.texel(3)[channel], footprint.texel(1)[channel],
            footprint.texel(0)[channel]};
}

} // namespace tepui::virtual_gpu

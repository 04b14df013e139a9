#include "virtual_gpu/core/texture.h"

#include <algorithm>
#include <cmath>

namespace tepui::virtual_gpu {
namespace {

constexpr int32_t kBorder = -1;
// Beyond this a float has no fraction left, and conversion to an integer would overflow.
constexpr float kLargestTexel = 1 << 24;

uint32_t cube_face(const TexCoord& direction) {
    const float x = std::abs(direction[0]), y = std::abs(direction[1]), z = std::abs(direction[2]);
    const uint32_t axis = z >= x && z >= y ? 2 : y >= x ? 1 : 0;
    return axis * 2 + (direction[axis] < 0);
}

TexCoord project_on_face(const TexCoord& direction, uint32_t face) {
    const auto [x, y, z] = direction;
    const TexCoord faces[] = {{-z, -y, x}, {z, -y, -x}, {x, z, y}, {x, -z, -y}, {x, -y, z}, {-x, -y, -z}};
    const auto [s, t, major] = faces[face];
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

Rgba filter_level(const Texture& texture, hal::Filter filter, uint32_t level, const TexCoord& coord,
                  uint32_t face) {
    const std::array<uint32_t, 3> size = level_size(texture.extent, level);
    const unsigned axes = axis_count(texture.dim);
    std::array<Taps, 3> taps{Taps{}, Taps{}, Taps{{static_cast<int32_t>(face)}}};
    for (unsigned axis = 0; axis < axes; ++axis)
        taps[axis] =
            find_taps(texture.sampler.wrap[axis], filter, coord[axis] * scale(texture, axis, size[axis]),
                      static_cast<int32_t>(size[axis]));
    Rgba sum{};
    for (unsigned corner = 0; corner < 1u << axes; ++corner) {
        std::array<int32_t, 3> at;
        float weight = 1;
        for (unsigned axis = 0; axis < 3; ++axis) {
            const unsigned side = corner >> axis & 1;
            at[axis] = taps[axis].texels[side];
            weight *= side ? taps[axis].weight : 1 - taps[axis].weight;
        }
        if (weight == 0)
            continue;
        const bool is_border = at[0] == kBorder || at[1] == kBorder || at[2] == kBorder;
        const Rgba texel =
            is_border ? texture.sampler.border.floats() : texture.fetch(level, at[0], at[1], at[2]);
        for (unsigned channel = 0; channel < 4; ++channel)
            sum[channel] += texel[channel] * weight;
    }
    return sum;
}

} // namespace

float Texture::level_of_detail(const std::array<TexCoord, 4>& quad) const {
    const std::array<uint32_t, 3> size = level_size(extent, 0);
    const auto at = [&](unsigned pixel) {
        return dim == ir::Dim::Cube ? project_on_face(quad[pixel], cube_face(quad[0])) : quad[pixel];
    };
    float longest = 0;
    for (unsigned neighbour : {1, 2}) {
        float squares = 0;
        for (unsigned axis = 0; axis < axis_count(dim); ++axis) {
            const float step = (at(neighbour)[axis] - at(0)[axis]) * scale(*this, axis, size[axis]);
            squares += step * step;
        }
        longest = std::max(longest, squares);
    }
    return std::log2(longest) / 2;
}

Rgba Texture::sample(TexCoord coord, float lod) const {
    const uint32_t face = dim == ir::Dim::Cube ? cube_face(coord) : 0;
    if (dim == ir::Dim::Cube)
        coord = project_on_face(coord, face);
    lod = std::fmin(std::fmax(lod + sampler.lod_bias, sampler.min_lod), sampler.max_lod);
    if (lod <= 0)
        return filter_level(*this, sampler.mag_filter, 0, coord, face);
    lod = sampler.mip_filter == hal::MipFilter::None ? 0 : std::min(lod, static_cast<float>(levels - 1));
    if (sampler.mip_filter == hal::MipFilter::Nearest)
        lod = std::ceil(lod + 0.5f) - 1;
    const auto level = static_cast<uint32_t>(lod);
    Rgba color = filter_level(*this, sampler.min_filter, level, coord, face);
    if (const float weight = lod - static_cast<float>(level); weight > 0) {
        const Rgba next = filter_level(*this, sampler.min_filter, level + 1, coord, face);
        for (unsigned channel = 0; channel < 4; ++channel)
            color[channel] = std::lerp(color[channel], next[channel], weight);
    }
    return color;
}

} // namespace tepui::virtual_gpu

#include "cpu/sampler/reference.h"

#include "format/convert.h"

#include <algorithm>
#include <cmath>

namespace tepui::cpu::test {
namespace {

using hal::Wrap;
using ir::ImageSource;
using Vector = std::array<double, 3>;
using Texel = std::array<double, 4>;
using Index = std::array<int, 3>;

constexpr double kTexelMargin = 1.0 / 128;
constexpr double kLodMargin = 0.05;

// The directions of each face's s, t and normal.
constexpr Vector kFaces[6][3] = {{{0, 0, -1}, {0, -1, 0}, {1, 0, 0}}, {{0, 0, 1}, {0, -1, 0}, {-1, 0, 0}},
                                 {{1, 0, 0}, {0, 0, 1}, {0, 1, 0}},   {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
                                 {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}},  {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};

double dot(const Vector& a, const Vector& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

int face_of(const Vector& direction) {
    int best = 0;
    for (int face = 1; face < 6; ++face)
        best = dot(direction, kFaces[face][2]) > dot(direction, kFaces[best][2]) ? face : best;
    return best;
}

Vector project(const Vector& direction, int face) {
    const double scale = 0.5 / dot(direction, kFaces[face][2]);
    return {dot(direction, kFaces[face][0]) * scale + 0.5, dot(direction, kFaces[face][1]) * scale + 0.5, 0};
}

int wrap_index(Wrap wrap, int index, int size, bool linear) {
    const auto modulo = [](int a, int b) { return (a % b + b) % b; };
    const auto mirror = [](int a) { return a >= 0 ? a : -1 - a; };
    switch (wrap) {
    case Wrap::Repeat: return modulo(index, size);
    case Wrap::MirroredRepeat: return size - 1 - mirror(modulo(index, 2 * size) - size);
    case Wrap::MirrorClampToEdge: return std::min(mirror(index), size - 1);
    case Wrap::MirrorClampToBorder:
    case Wrap::ClampToBorder: return index;
    default: return wrap != Wrap::ClampToEdge && linear ? index : std::clamp(index, 0, size - 1);
    }
}

class Sample {
public:
    Sample(const GuardedImage& image, const hal::SamplerDesc& sampler, const Invocations& invocations,
           unsigned lane)
        : image_(image), view_(invocations.descriptor.view->desc()), sampler_(sampler), in_(invocations),
          lane_(lane), is_cube_(in_.image.shape.dim == ir::Dim::Cube),
          axes_(is_cube_ ? 2 : in_.image.shape.dimensions()),
          face_(is_cube_ ? face_of(vector(ImageSource::Coord, lane)) : 0),
          coord_(on_face(vector(ImageSource::Coord, lane), face_)) {
        const int per_element = is_cube_ ? 6 : 1;
        const float layer = in_.get_float(ImageSource::Coord, in_.image.shape.dimensions(), lane);
        if (in_.image.shape.arrayed)
            layer_ = per_element * std::clamp<int>(std::lrint(layer), 0, view_.layer_count / per_element - 1);
    }

    Expected evaluate() {
        result_.color = in_.op == ir::Op::tex_gather ? gather() : swizzle(sample());
        return result_;
    }

private:
    Vector vector(ImageSource which, unsigned lane) const {
        return {in_.get_float(which, 0, lane), in_.get_float(which, 1, lane), in_.get_float(which, 2, lane)};
    }
    Vector on_face(const Vector& coord, int face) const { return is_cube_ ? project(coord, face) : coord; }
    Index size(int level) const {
        const hal::Extent3D extent = image_.get()->level_extent(view_.first_level + level);
        return {int(extent.width), int(extent.height), int(extent.depth)};
    }
    void avoid(double distance, double margin) { result_.is_ambiguous |= std::abs(distance) < margin; }

    // In texels, of a step along the screen's x or y.
    double step_length(unsigned side) const {
        constexpr double kFraction = 1e-4;
        const unsigned first = lane_ / 4 * 4;
        const Vector given = vector(side ? ImageSource::Ddy : ImageSource::Ddx, lane_);
        Vector moved = vector(ImageSource::Coord, lane_);
        for (unsigned i = 0; i < 3; ++i) {
            const double across =
                vector(ImageSource::Coord, first + 1 + side)[i] - vector(ImageSource::Coord, first)[i];
            moved[i] += kFraction * (in_.has(ImageSource::Ddx) ? given[i] : across);
        }
        Vector step{};
        for (unsigned i = 0; i < axes_; ++i)
            step[i] = (on_face(moved, face_)[i] - coord_[i]) * size(0)[i] / kFraction;
        return std::sqrt(dot(step, step));
    }

    Texel sample() {
        const bool is_given = in_.has(ImageSource::Lod);
        const double margin = is_given ? kTexelMargin : kLodMargin;
        double lod = is_given ? in_.get_float(ImageSource::Lod, 0, lane_)
                              : std::log2(std::max(step_length(0), step_length(1)));
        lod += sampler_.lod_bias + in_.get_float(ImageSource::Bias, 0, lane_);
        lod = std::clamp<double>(lod, sampler_.min_lod, sampler_.max_lod);
        const double threshold = sampler_.minifies_late ? 0.5 : 0;
        if (sampler_.min_filter != sampler_.mag_filter)
            avoid(lod - threshold, margin);
        lod = lod <= threshold ? 0 : lod;
        const bool linear = (lod <= 0 ? sampler_.mag_filter : sampler_.min_filter) == hal::Filter::Linear;
        const double level =
            sampler_.mip_filter == hal::MipFilter::None ? 0 : std::clamp(lod, 0.0, view_.level_count - 1.0);
        if (sampler_.mip_filter != hal::MipFilter::Linear) {
            avoid(level - std::floor(level) - 0.5, margin);
            return filter(std::lround(level), linear);
        }
        result_.tolerance += margin;
        const Texel lower = filter(std::floor(level), linear);
        Texel color = filter(std::ceil(level), linear);
        for (unsigned i = 0; i < 4; ++i)
            color[i] = std::lerp(lower[i], color[i], level - std::floor(level));
        return color;
    }

    double texel_coord(int level, unsigned axis) const {
        const Wrap wrap = is_cube_ && sampler_.seamless_cube ? Wrap::ClampToEdge : sampler_.wrap[axis];
        double coord = sampler_.unnormalized ? coord_[axis] : coord_[axis] * size(level)[axis];
        coord += static_cast<int>(in_.get(ImageSource::Offset, axis, lane_));
        if (wrap == Wrap::MirrorClamp || wrap == Wrap::MirrorClampToBorder)
            coord = std::max(std::abs(coord), 0.5);
        const bool clamps = wrap == Wrap::Clamp || wrap == Wrap::MirrorClamp;
        return clamps ? std::clamp<double>(coord, 0, size(level)[axis]) : coord;
    }

    Texel filter(int level, bool linear) {
        Texel sum{};
        for (unsigned corner = 0; corner < (linear ? 1u << axes_ : 1); ++corner) {
            Index index{};
            double weight = 1;
            for (unsigned axis = 0; axis < axes_; ++axis) {
                const double position = texel_coord(level, axis) - (linear ? 0.5 : 0);
                const double fraction = position - std::floor(position);
                index[axis] = static_cast<int>(std::floor(position)) + (corner >> axis & 1);
                if (linear)
                    weight *= corner >> axis & 1 ? fraction : 1 - fraction;
                else
                    avoid(position - std::round(position), kTexelMargin);
            }
            const Texel texel = fetch(level, index, linear);
            for (unsigned i = 0; i < 4; ++i)
                sum[i] += weight * texel[i];
        }
        result_.tolerance += linear ? axes_ / 512.0 : 0;
        return sum;
    }

    Texel gather() {
        Index first{};
        for (unsigned axis = 0; axis < 2; ++axis) {
            const double position = texel_coord(0, axis) - 0.5;
            avoid(position - std::round(position), kTexelMargin);
            first[axis] = static_cast<int>(std::floor(position));
        }
        const auto at = [&](int x, int y) {
            return swizzle(fetch(0, {first[0] + x, first[1] + y, 0}, true))[in_.image.gather_component];
        };
        return {at(0, 1), at(1, 1), at(1, 0), at(0, 0)};
    }

    Texel fetch(int level, Index index, bool linear) {
        if (is_cube_ && sampler_.seamless_cube)
            return fetch_seamless(level, index[0], index[1]);
        bool is_border = false;
        for (unsigned axis = 0; axis < axes_; ++axis) {
            index[axis] = wrap_index(sampler_.wrap[axis], index[axis], size(level)[axis], linear);
            is_border |= index[axis] < 0 || index[axis] >= size(level)[axis];
        }
        return compare(is_border ? border() : stored(level, index[0], index[1], index[2] + face_));
    }

    // A texel past an edge is the one that the direction to its centre meets.
    Texel fetch_seamless(int level, int x, int y) {
        const int side = size(level)[0];
        const int inner_x = std::clamp(x, 0, side - 1);
        const int inner_y = std::clamp(y, 0, side - 1);
        if (x != inner_x && y != inner_y) {
            const Texel around[] = {fetch_seamless(level, inner_x, y), fetch_seamless(level, x, inner_y),
                                    fetch_seamless(level, inner_x, inner_y)};
            Texel mean;
            for (unsigned i = 0; i < 4; ++i)
                mean[i] = (around[0][i] + around[1][i] + around[2][i]) / 3;
            result_.is_ambiguous |= in_.image.shape.texel != ir::Scalar::Float;
            return mean;
        }
        const auto& [s, t, normal] = kFaces[face_];
        Vector direction;
        for (unsigned i = 0; i < 3; ++i)
            direction[i] = normal[i] + s[i] * ((2 * x + 1.0) / side - 1) + t[i] * ((2 * y + 1.0) / side - 1);
        const Vector point = project(direction, face_of(direction));
        return compare(stored(level, int(point[0] * side), int(point[1] * side), face_of(direction)));
    }

    Texel stored(int level, int x, int y, int z) const {
        return read_texel(view_,
                          image_.texel(view_.first_level + level, x, y, view_.first_layer + layer_ + z));
    }

    Texel border() const {
        Texel texel{0, 0, 0, 1};
        for (unsigned i = 0; i < 4 && (i == 0 || describe(view_.format).color[i].bits); ++i)
            texel[i] = in_.image.shape.texel == ir::Scalar::Float ? sampler_.border.floats()[i]
                                                                  : sampler_.border.bits[i];
        return texel;
    }

    Texel compare(const Texel& texel) const {
        if (!sampler_.compare)
            return texel;
        const double reference = in_.get_float(ImageSource::Comparator, 0, lane_);
        const unsigned relation = reference < texel[0] ? 0 : reference == texel[0] ? 1 : 2;
        return {double(static_cast<unsigned>(*sampler_.compare) >> relation & 1)};
    }

    Texel swizzle(const Texel& texel) const {
        const double choices[] = {texel[0], texel[1], texel[2], texel[3], 0, 1};
        Texel result;
        for (unsigned i = 0; i < 4; ++i)
            result[i] = choices[static_cast<unsigned>(view_.swizzle[i])];
        return result;
    }

    const GuardedImage& image_;
    const hal::ViewDesc& view_;
    const hal::SamplerDesc& sampler_;
    const Invocations& in_;
    unsigned lane_;
    bool is_cube_;
    unsigned axes_;
    int face_;
    Vector coord_;
    int layer_ = 0;
    Expected result_;
};

} // namespace

Expected reference_sample(const GuardedImage& image, const hal::SamplerDesc& sampler,
                          const Invocations& invocations, unsigned lane) {
    return Sample(image, sampler, invocations, lane).evaluate();
}

std::array<double, 4> read_texel(const hal::ViewDesc& view, const uint8_t* texel) {
    if (view.aspect != hal::Aspect::Color)
        return {view.aspect == hal::Aspect::Depth ? unpack_depth(view.format, texel)
                                                  : unpack_stencil(view.format, texel),
                0, 0, 1};
    const Color color = unpack_color(view.format, texel);
    Texel result;
    for (unsigned i = 0; i < 4; ++i)
        result[i] = describe(view.format).is_integer() ? color.bits[i] : color.floats()[i];
    return result;
}

} // namespace tepui::cpu::test

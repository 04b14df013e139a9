#include "virtual_gpu/core/rasterizer.h"

#include <algorithm>
#include <cmath>

namespace tepui::virtual_gpu {
namespace {

using Position = std::array<double, 4>;

constexpr int64_t kOne = 256; // a pixel, in fixed point

// What is linear across the screen. The weights are divided by w.
enum Linear { Weight0, Weight1, Weight2, Depth, InverseW, PointS, PointT, LinearCount };

struct ScreenVertex {
    double x = 0;
    double y = 0;
    std::array<double, LinearCount> values{};
};

struct Point {
    int64_t x;
    int64_t y;
};

int64_t cross(Point origin, Point a, Point b) {
    return (a.x - origin.x) * (b.y - origin.y) - (a.y - origin.y) * (b.x - origin.x);
}

// Of a convex polygon with positive area.
bool covers(std::span<const Point> corners, Point sample, bool larger_y_owns_ties) {
    Point from = corners.back();
    for (const Point to : corners) {
        const bool owns_ties = to.y < from.y || (to.y == from.y && (to.x > from.x) != larger_y_owns_ties);
        if (cross(from, to, sample) < (owns_ties ? 0 : 1))
            return false;
        from = to;
    }
    return true;
}

// A value at the first corner, and its slopes.
struct Gradient {
    double start = 0;
    double dx = 0;
    double dy = 0;
};

class Scanner final : public Interpolator {
public:
    Scanner(const RasterSetup& setup, std::span<const Position> vertices,
            FunctionRef<void(const Quad&)> shade)
        : setup_(setup), vertices_(vertices), shade_(shade) {}

    void point(const ScreenVertex& center) {
        const auto corner = [&](double s, double t) {
            ScreenVertex vertex = moved(center, (s - 0.5) * setup_.point_size, (t - 0.5) * setup_.point_size);
            vertex.values[PointS] = s;
            vertex.values[PointT] = t;
            return vertex;
        };
        flat_shape<4>({corner(0, 0), corner(1, 0), corner(1, 1), corner(0, 1)});
    }

    void line(ScreenVertex from, ScreenVertex to) {
        const double dx = to.x - from.x;
        const double dy = to.y - from.y;
        if (dx == 0 && dy == 0)
            return;
        const double half = setup_.line_width / 2;
        const bool is_x_major = std::abs(dx) >= std::abs(dy);
        double x = is_x_major ? 0 : half;
        double y = is_x_major ? half : 0;
        if (setup_.line_shape == LineShape::HalfOpen) {
            const double back = -1.0 / kOne / std::max(std::abs(dx), std::abs(dy));
            from = moved(from, dx * back, dy * back);
            to = moved(to, dx * back, dy * back);
        } else if (setup_.line_shape == LineShape::Rectangle) {
            x = -dy * half / std::hypot(dx, dy);
            y = dx * half / std::hypot(dx, dy);
        }
        flat_shape<4>({moved(from, -x, -y), moved(to, -x, -y), moved(to, x, y), moved(from, x, y)});
    }

    // A clipped triangle.
    void face(std::vector<ScreenVertex> corners) {
        int64_t area = 0, largest = 0;
        for (size_t last = 2; last < corners.size(); ++last) {
            const int64_t part = cross(snap(corners[0]), snap(corners[last - 1]), snap(corners[last]));
            area += part;
            if (std::abs(part) > largest && find_gradients({corners[0], corners[last - 1], corners[last]}))
                largest = std::abs(part);
        }
        is_positive_ = area > 0;
        if (is_positive_ ? setup_.cull_positive : setup_.cull_negative)
            return;
        const double bias = depth_bias();
        for (ScreenVertex& corner : corners)
            corner.values[Depth] += bias;
        const hal::PolygonMode mode = setup_.polygon_mode[is_positive_];
        if (mode == hal::PolygonMode::Fill)
            return polygon(corners);
        for (size_t index = 0; index < corners.size(); ++index) {
            const ScreenVertex &from = corners[index], &to = corners[(index + 1) % corners.size()];
            if (!is_drawn_edge(from, to))
                continue;
            if (mode == hal::PolygonMode::Line)
                line(from, to);
            else
                point(from);
        }
    }

    Fragment at(double x, double y) const override {
        const auto value = [&](size_t index) {
            return gradients_[index].start + gradients_[index].dx * (x - origin_x_) +
                   gradients_[index].dy * (y - origin_y_);
        };
        Fragment fragment;
        const double inverse_w = value(InverseW);
        for (size_t corner = 0; corner < vertices_.size(); ++corner) {
            const double weight = value(Weight0 + corner);
            fragment.weights[corner] = static_cast<float>(weight / inverse_w);
            fragment.linear_weights[corner] = static_cast<float>(weight * vertices_[corner][3]);
        }
        fragment.z = value(Depth);
        fragment.inverse_w = static_cast<float>(inverse_w);
        fragment.point_coord = {static_cast<float>(value(PointS)), static_cast<float>(value(PointT))};
        return fragment;
    }

private:
    double depth_bias() const {
        const Gradient& depth = gradients_[Depth];
        const double bias =
            setup_.depth_bias + setup_.depth_bias_slope * std::max(std::abs(depth.dx), std::abs(depth.dy));
        const double limit = setup_.depth_bias_clamp;
        return limit > 0 ? std::min(bias, limit) : limit < 0 ? std::max(bias, limit) : bias;
    }

    // Along an edge, the opposite vertex has no weight. An edge that clipping has made is drawn.
    bool is_drawn_edge(const ScreenVertex& from, const ScreenVertex& to) const {
        for (unsigned edge = 0; edge < 3; ++edge) {
            const unsigned opposite = Weight0 + (edge + 2) % 3;
            if (from.values[opposite] == 0 && to.values[opposite] == 0)
                return setup_.edges >> edge & 1;
        }
        return true;
    }

    void polygon(const std::vector<ScreenVertex>& corners) {
        for (size_t last = 2; last < corners.size(); ++last)
            flat_shape<3>({corners[0], corners[last - 1], corners[last]});
    }

    static ScreenVertex moved(ScreenVertex vertex, double x, double y) {
        vertex.x += x;
        vertex.y += y;
        return vertex;
    }

    Point snap(const ScreenVertex& vertex) const {
        const int64_t steps = int64_t{1} << setup_.subpixel_bits;
        return {std::llround(vertex.x * steps) * (kOne / steps),
                std::llround(vertex.y * steps) * (kOne / steps)};
    }

    // A triangle, or a parallelogram. That is scanned whole, so that each of its pixels is shaded once.
    template <size_t kCount>
    void flat_shape(const std::array<ScreenVertex, kCount>& vertices) {
        std::array<Point, kCount> corners;
        std::ranges::transform(vertices, corners.begin(),
                               [&](const ScreenVertex& vertex) { return snap(vertex); });
        if (!find_gradients({vertices[0], vertices[1], vertices[2]}))
            return;
        if (cross(corners[0], corners[1], corners[2]) < 0)
            std::ranges::reverse(corners);
        const Gradient& depth = gradients_[Depth];
        scan(corners,
             {.is_positive = is_positive_, .dz_dx = depth.dx, .dz_dy = depth.dy, .interpolator = this});
    }

    // False if the triangle has no area.
    bool find_gradients(const std::array<ScreenVertex, 3>& vertices) {
        const std::array<Point, 3> corners{snap(vertices[0]), snap(vertices[1]), snap(vertices[2])};
        const int64_t area = cross(corners[0], corners[1], corners[2]);
        if (area == 0)
            return false;
        origin_x_ = double(corners[0].x) / kOne;
        origin_y_ = double(corners[0].y) / kOne;
        const Point first{corners[1].x - corners[0].x, corners[1].y - corners[0].y};
        const Point second{corners[2].x - corners[0].x, corners[2].y - corners[0].y};
        for (unsigned index = 0; index < LinearCount; ++index) {
            const double start = vertices[0].values[index];
            const double along_first = vertices[1].values[index] - start;
            const double along_second = vertices[2].values[index] - start;
            gradients_[index] = {start, (along_first * second.y - along_second * first.y) * kOne / area,
                                 (along_second * first.x - along_first * second.x) * kOne / area};
        }
        return true;
    }

    void scan(std::span<const Point> corners, Quad quad) {
        const hal::Rect& bounds = setup_.bounds;
        const int64_t low_x = std::ranges::min(corners, {}, &Point::x).x,
                      high_x = std::ranges::max(corners, {}, &Point::x).x;
        const int64_t low_y = std::ranges::min(corners, {}, &Point::y).y,
                      high_y = std::ranges::max(corners, {}, &Point::y).y;
        const auto left = static_cast<int32_t>(std::max<int64_t>(low_x / kOne, bounds.x));
        const auto top = static_cast<int32_t>(std::max<int64_t>(low_y / kOne, bounds.y));
        const int64_t right = std::min(high_x / kOne + 1, int64_t{bounds.x} + bounds.width);
        const int64_t bottom = std::min(high_y / kOne + 1, int64_t{bounds.y} + bounds.height);
        for (quad.y = top & ~1; quad.y < bottom; quad.y += 2) {
            for (quad.x = left & ~1; quad.x < right; quad.x += 2) {
                uint32_t any = 0;
                for (int index = 0; index < 4; ++index) {
                    const int32_t x = quad.x + index % 2;
                    const int32_t y = quad.y + index / 2;
                    const bool is_inside = x >= left && x < right && y >= top && y < bottom;
                    any |= quad.fragments[index].coverage = is_inside ? coverage(corners, x, y) : 0;
                }
                if (!any)
                    continue;
                for (unsigned index = 0; index < 4; ++index) {
                    const uint32_t covered = quad.fragments[index].coverage;
                    quad.fragments[index] = quad.at(index, {});
                    quad.fragments[index].coverage = covered;
                }
                shade_(quad);
            }
        }
    }

    uint32_t coverage(std::span<const Point> corners, int32_t x, int32_t y) const {
        uint32_t mask = 0;
        for (size_t index = 0; index < setup_.samples.size(); ++index) {
            const SamplePosition& sample = setup_.samples[index];
            const Point at{static_cast<int64_t>((x + sample.x) * kOne),
                           static_cast<int64_t>((y + sample.y) * kOne)};
            mask |= uint32_t{covers(corners, at, setup_.larger_y_owns_ties)} << index;
        }
        return mask;
    }

    const RasterSetup& setup_;
    std::span<const Position> vertices_;
    FunctionRef<void(const Quad&)> shade_;
    std::array<Gradient, LinearCount> gradients_;
    double origin_x_ = 0, origin_y_ = 0; // where the gradients start
    bool is_positive_ = true;
};

ScreenVertex project(const ClipVertex& vertex) {
    const auto& [x, y, z, w] = vertex.position;
    return {
        x / w, y / w, {vertex.weights[0] / w, vertex.weights[1] / w, vertex.weights[2] / w, z / w, 1 / w}};
}

} // namespace

void rasterize(const RasterSetup& setup, std::span<const Position> positions,
               std::span<const PlaneDistances> planes, FunctionRef<void(const Quad&)> shade) {
    std::vector<ClipVertex> unclipped;
    for (const Position& position : positions) {
        ClipVertex vertex{position};
        vertex.weights[unclipped.size()] = 1;
        unclipped.push_back(vertex);
    }
    std::vector<ScreenVertex> corners;
    for (const ClipVertex& vertex : clip(std::move(unclipped), planes))
        corners.push_back(project(vertex));
    if (corners.size() < positions.size())
        return;
    Scanner scanner(setup, positions, shade);
    if (positions.size() == 1)
        scanner.point(corners[0]);
    else if (positions.size() == 2)
        scanner.line(corners[0], corners[1]);
    else
        scanner.face(std::move(corners));
}

void rasterize(const RasterSetup& setup, std::span<const WindowVertex> vertices,
               FunctionRef<void(const Quad&)> shade) {
    std::array<Position, 3> positions;
    std::array<PlaneDistances, 2> planes{};
    for (size_t corner = 0; corner < vertices.size(); ++corner) {
        const auto& [x, y, z, w] = vertices[corner];
        positions[corner] = {x * w, y * w, z * w, w};
        planes[0][corner] = (z - setup.clip_depths.near) * w;
        planes[1][corner] = (setup.clip_depths.far - z) * w;
    }
    rasterize(setup, std::span(positions).first(vertices.size()), planes, shade);
}

} // namespace tepui::virtual_gpu

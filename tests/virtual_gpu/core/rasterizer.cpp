#include "virtual_gpu/core/rasterizer.h"

#include <algorithm>
#include <cmath>

namespace tepui::virtual_gpu {
namespace {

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

// Of a triangle with positive area.
bool covers(const std::array<Point, 3>& corners, Point sample) {
    for (unsigned edge = 0; edge < 3; ++edge) {
        const Point from = corners[edge];
        const Point to = corners[(edge + 1) % 3];
        const bool owns_ties = to.y < from.y || (to.y == from.y && to.x > from.x);
        if (cross(from, to, sample) < (owns_ties ? 0 : 1))
            return false;
    }
    return true;
}

// A value at the first corner, and its slopes.
struct Gradient {
    double start = 0;
    double dx = 0;
    double dy = 0;
};

class Scanner {
public:
    Scanner(const RasterSetup& setup, std::span<const WindowVertex> vertices,
            FunctionRef<void(const Quad&)> shade)
        : setup_(setup), vertices_(vertices), shade_(shade) {}

    void point(const ScreenVertex& center) {
        const auto corner = [&](double s, double t) {
            ScreenVertex vertex = moved(center, (s - 0.5) * setup_.point_size, (t - 0.5) * setup_.point_size);
            vertex.values[PointS] = s;
            vertex.values[PointT] = t;
            return vertex;
        };
        polygon({corner(0, 0), corner(1, 0), corner(1, 1), corner(0, 1)});
    }

    void line(const ScreenVertex& from, const ScreenVertex& to) {
        const double dx = to.x - from.x;
        const double dy = to.y - from.y;
        if (dx == 0 && dy == 0)
            return;
        const double half = setup_.line_width / 2;
        const bool is_x_major = std::abs(dx) >= std::abs(dy);
        double x = is_x_major ? 0 : half;
        double y = is_x_major ? half : 0;
        if (setup_.line_shape == LineShape::Rectangle) {
            x = -dy * half / std::hypot(dx, dy);
            y = dx * half / std::hypot(dx, dy);
        }
        polygon({moved(from, -x, -y), moved(to, -x, -y), moved(to, x, y), moved(from, x, y)});
    }

    void polygon(const std::vector<ScreenVertex>& corners) {
        for (size_t last = 2; last < corners.size(); ++last)
            triangle({corners[0], corners[last - 1], corners[last]});
    }

private:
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

    void triangle(const std::array<ScreenVertex, 3>& vertices) {
        std::array<Point, 3> corners{snap(vertices[0]), snap(vertices[1]), snap(vertices[2])};
        const int64_t area = cross(corners[0], corners[1], corners[2]);
        const bool is_polygon = vertices_.size() == 3;
        if (area == 0 || (is_polygon && (area > 0 ? setup_.cull_positive : setup_.cull_negative)))
            return;
        find_gradients(vertices, corners, area);
        Gradient& depth = gradients_[Depth];
        if (is_polygon)
            depth.start += setup_.depth_bias +
                           setup_.depth_bias_slope * std::max(std::abs(depth.dx), std::abs(depth.dy));
        if (area < 0)
            std::swap(corners[1], corners[2]);
        scan(corners, {.is_positive = area > 0 || !is_polygon, .dz_dx = depth.dx, .dz_dy = depth.dy});
    }

    void find_gradients(const std::array<ScreenVertex, 3>& vertices, const std::array<Point, 3>& corners,
                        int64_t area) {
        const Point first{corners[1].x - corners[0].x, corners[1].y - corners[0].y};
        const Point second{corners[2].x - corners[0].x, corners[2].y - corners[0].y};
        for (unsigned index = 0; index < LinearCount; ++index) {
            const double start = vertices[0].values[index];
            const double along_first = vertices[1].values[index] - start;
            const double along_second = vertices[2].values[index] - start;
            gradients_[index] = {start, (along_first * second.y - along_second * first.y) * kOne / area,
                                 (along_second * first.x - along_first * second.x) * kOne / area};
        }
    }

    void scan(const std::array<Point, 3>& corners, Quad quad) {
        const hal::Rect& bounds = setup_.bounds;
        const auto [low_x, high_x] = std::minmax({corners[0].x, corners[1].x, corners[2].x});
        const auto [low_y, high_y] = std::minmax({corners[0].y, corners[1].y, corners[2].y});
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
                for (int index = 0; index < 4; ++index)
                    interpolate(quad.fragments[index], quad.x + index % 2 + 0.5 - double(corners[0].x) / kOne,
                                quad.y + (index >> 1) + 0.5 - double(corners[0].y) / kOne);
                shade_(quad);
            }
        }
    }

    uint32_t coverage(const std::array<Point, 3>& corners, int32_t x, int32_t y) const {
        uint32_t mask = 0;
        for (size_t index = 0; index < setup_.samples.size(); ++index) {
            const SamplePosition& sample = setup_.samples[index];
            const Point at{static_cast<int64_t>((x + sample.x) * kOne),
                           static_cast<int64_t>((y + sample.y) * kOne)};
            mask |= uint32_t{covers(corners, at)} << index;
        }
        return mask;
    }

    // x and y are measured from the first corner.
    void interpolate(Fragment& fragment, double x, double y) const {
        const auto value = [&](size_t index) {
            return gradients_[index].start + gradients_[index].dx * x + gradients_[index].dy * y;
        };
        const double inverse_w = value(InverseW);
        for (size_t corner = 0; corner < vertices_.size(); ++corner) {
            const double weight = value(Weight0 + corner);
            fragment.weights[corner] = static_cast<float>(weight / inverse_w);
            fragment.linear_weights[corner] = static_cast<float>(weight * vertices_[corner].w);
        }
        fragment.z = value(Depth);
        fragment.inverse_w = static_cast<float>(inverse_w);
        fragment.point_coord = {static_cast<float>(value(PointS)), static_cast<float>(value(PointT))};
    }

    const RasterSetup& setup_;
    std::span<const WindowVertex> vertices_;
    FunctionRef<void(const Quad&)> shade_;
    std::array<Gradient, LinearCount> gradients_;
};

ScreenVertex project(const ClipVertex& vertex) {
    const auto& [x, y, z, w] = vertex.position;
    return {
        x / w, y / w, {vertex.weights[0] / w, vertex.weights[1] / w, vertex.weights[2] / w, z / w, 1 / w}};
}

} // namespace

void rasterize(const RasterSetup& setup, std::span<const WindowVertex> vertices,
               FunctionRef<void(const Quad&)> shade) {
    std::vector<ClipVertex> unclipped;
    for (const auto& [x, y, z, w] : vertices) {
        ClipVertex vertex{{x * w, y * w, z * w, w}};
        vertex.weights[unclipped.size()] = 1;
        unclipped.push_back(vertex);
    }
    std::vector<ScreenVertex> corners;
    for (const ClipVertex& vertex : clip(std::move(unclipped), setup.clip_depths))
        corners.push_back(project(vertex));
    if (corners.size() < vertices.size())
        return;
    Scanner scanner(setup, vertices, shade);
    if (vertices.size() == 1)
        scanner.point(corners[0]);
    else if (vertices.size() == 2)
        scanner.line(corners[0], corners[1]);
    else
        scanner.polygon(corners);
}

} // namespace tepui::virtual_gpu

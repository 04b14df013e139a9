#include "drivers/cpu/geometry/tessellator.h"

#include <algorithm>
#include <cmath>

namespace tepui::cpu {

namespace {

using ir::Spacing;

// Coordinates are in fixed point, so that x and 1 - x are both exact as floats.
using Fixed = int32_t;
constexpr Fixed kOne = 1 << 22;
// A segment never vanishes, and a third of it is not zero either.
constexpr Fixed kShortest = 16;

struct Point {
    Fixed u;
    Fixed v;
};

// The cuts along an edge, from 0 to kOne and symmetric about its middle.
class Cuts {
public:
    Cuts(Spacing spacing, float level) {
        const float lowest = spacing == Spacing::FractionalEven ? 2 : 1;
        const float highest = kMaxTessellationLevel - (spacing == Spacing::FractionalOdd);
        level = std::fmin(std::fmax(level, lowest), highest);
        count_ = static_cast<int>(std::ceil(level));
        if (spacing == Spacing::Equal)
            level = static_cast<float>(count_);
        else if (count_ % 2 != (spacing == Spacing::FractionalOdd))
            ++count_;

        // The two shorter segments of a fractional level lie next to the middle.
        const int half = count_ / 2;
        for (int cut = 0; cut < half; ++cut)
            at_[cut] = static_cast<Fixed>(std::lrint(kOne * (cut / double{level})));
        if (half > 0) {
            const Fixed middle = count_ % 2 ? static_cast<Fixed>(std::lrint(kOne / 2.0 / level)) : 0;
            at_[half] = kOne / 2 - middle;
            if (half > 1)
                at_[half - 1] = std::min(at_[half - 1], at_[half] - kShortest);
            at_[half] = std::max(at_[half], kShortest);
        }
        for (int cut = 0; cut <= half; ++cut)
            at_[count_ - cut] = kOne - at_[cut];
    }

    int count() const { return count_; } // of segments
    Fixed operator[](int cut) const { return at_[cut]; }

private:
    int count_;
    std::array<Fixed, kMaxTessellationLevel + 1> at_{};
};

// The points along one side of a ring, and how far along the outer edge each lies.
struct Side {
    int count = 0;
    std::array<uint16_t, kMaxTessellationLevel + 1> points;
    std::array<Fixed, kMaxTessellationLevel + 1> places;

    void add(uint16_t point, Fixed place) {
        points[count] = point;
        places[count++] = place;
    }
};

class Tessellator {
public:
    Tessellator(Spacing spacing, const TessellationLevels& levels, Tessellation& result)
        : spacing_(spacing), levels_(levels), result_(result) {}

    void cut_isolines() {
        const Cuts lines(Spacing::Equal, levels_.outer[0]);
        const Cuts along(spacing_, levels_.outer[1]);
        for (int line = 0; line < lines.count(); ++line) {
            uint16_t previous = add_point({0, lines[line]});
            for (int cut = 1; cut <= along.count(); ++cut) {
                const uint16_t next = add_point({along[cut], lines[line]});
                result_.corners.insert(result_.corners.end(), {std::exchange(previous, next), next});
            }
        }
    }

    void cut_triangle() {
        constexpr std::array<Point, 3> kCorners{{{0, 0}, {kOne, 0}, {0, kOne}}};
        std::array<Side, 3> outer = outer_ring(kCorners, {1, 2, 0});
        if (is_uncut(3, 1))
            return add_triangle(outer[0].points[0], outer[1].points[0], outer[2].points[0]);
        const Cuts cuts = inner_cuts(0);
        for (int ring = 1; 2 * ring <= cuts.count(); ++ring) {
            const std::array<Side, 3> inner = triangle_ring(cuts, ring);
            for (size_t side = 0; side < inner.size(); ++side)
                stitch(outer[side], inner[side]);
            outer = inner;
        }
        if (cuts.count() % 2)
            add_triangle(outer[0].points[0], outer[1].points[0], outer[2].points[0]);
    }

    void cut_quad() {
        constexpr std::array<Point, 4> kCorners{{{0, 0}, {kOne, 0}, {kOne, kOne}, {0, kOne}}};
        const std::array<Side, 4> outer = outer_ring(kCorners, {1, 2, 3, 0});
        if (is_uncut(4, 2))
            return add_quad({outer[0].points[0], outer[1].points[0], outer[2].points[0], outer[3].points[0]},
                            0);
        const Cuts across = inner_cuts(0);
        const Cuts up = inner_cuts(1);
        const int columns = across.count() - 1;
        const int rows = up.count() - 1;
        const auto grid = [columns, first = result_.u.size()](int column, int row) {
            return static_cast<uint16_t>(first + (row - 1) * columns + column - 1);
        };
        for (int row = 1; row <= rows; ++row) {
            for (int column = 1; column <= columns; ++column) {
                add_point({across[column], up[row]});
                if (row == 1 || column == 1)
                    continue;
                // Diagonals point at the centre, so that the pattern is the same from each corner.
                const bool rises = (2 * column <= across.count()) == (2 * row <= up.count());
                add_quad({grid(column - 1, row - 1), grid(column, row - 1), grid(column, row),
                          grid(column - 1, row)},
                         rises ? 0 : 1);
            }
        }
        std::array<Side, 4> inner;
        for (int step = 1; step <= columns; ++step) {
            inner[0].add(grid(step, 1), across[step]);
            inner[2].add(grid(columns + 1 - step, rows), across[step]);
        }
        for (int step = 1; step <= rows; ++step) {
            inner[1].add(grid(columns, step), up[step]);
            inner[3].add(grid(1, rows + 1 - step), up[step]);
        }
        for (size_t side = 0; side < inner.size(); ++side)
            stitch(outer[side], inner[side]);
    }

private:
    uint16_t add_point(const Point& point) {
        result_.u.push_back(static_cast<float>(point.u) / kOne);
        result_.v.push_back(static_cast<float>(point.v) / kOne);
        return static_cast<uint16_t>(result_.u.size() - 1);
    }

    void add_triangle(uint16_t a, uint16_t b, uint16_t c) {
        result_.corners.insert(result_.corners.end(), {a, b, c});
    }

    // Its diagonal starts at corner 0 or 1.
    void add_quad(const std::array<uint16_t, 4>& corners, size_t from) {
        add_triangle(corners[from], corners[from + 1], corners[from + 2]);
        add_triangle(corners[from], corners[from + 2], corners[(from + 3) % corners.size()]);
    }

    bool is_uncut(size_t outer_count, size_t inner_count) const {
        const auto is_whole = [this](float level) { return Cuts(spacing_, level).count() == 1; };
        return std::ranges::all_of(std::span(levels_.outer).first(outer_count), is_whole) &&
               std::ranges::all_of(std::span(levels_.inner).first(inner_count), is_whole);
    }

    // In a patch that is cut at all, an inner level of 1 counts as just above it.
    Cuts inner_cuts(size_t axis) const {
        return {spacing_, std::fmax(levels_.inner[axis], std::nextafter(1.0f, 2.0f))};
    }

    // Side n runs counter-clockwise from corner n, and has the outer level that `levels` names.
    template <size_t kSides>
    std::array<Side, kSides> outer_ring(const std::array<Point, kSides>& corners,
                                        const std::array<int, kSides>& levels) {
        std::array<Side, kSides> ring;
        for (size_t side = 0; side < kSides; ++side) {
            const Point& from = corners[side];
            const Point& to = corners[(side + 1) % kSides];
            const Cuts cuts(spacing_, levels_.outer[levels[side]]);
            for (int cut = 0; cut < cuts.count(); ++cut) {
                const Point point{from.u + (to.u - from.u) / kOne * cuts[cut],
                                  from.v + (to.v - from.v) / kOne * cuts[cut]};
                ring[side].add(add_point(point), cuts[cut]);
            }
        }
        close(ring, kOne);
        return ring;
    }

    // Each point lies on the perpendicular through a cut of the outer edge.
    std::array<Side, 3> triangle_ring(const Cuts& cuts, int depth) {
        const Fixed third = (cuts[depth] + 1) / 3;
        const Fixed inset = 2 * third;
        std::array<Side, 3> ring;
        if (2 * depth == cuts.count()) {
            const uint16_t centre = add_point({inset, inset});
            for (Side& side : ring)
                side.add(centre, cuts[depth]);
            return ring;
        }
        for (size_t side = 0; side < ring.size(); ++side) {
            for (int cut = depth; cut < cuts.count() - depth; ++cut) {
                // The weights of the corners that the side runs to and from.
                const Fixed to = cut == depth ? inset : cuts[cut] - third;
                const Fixed from = kOne - inset - to;
                const std::array<Point, 3> on_side{{{to, inset}, {from, to}, {inset, from}}};
                ring[side].add(add_point(on_side[side]), cuts[cut]);
            }
        }
        close(ring, kOne - cuts[depth]);
        return ring;
    }

    // Ends each side at the start of the next.
    static void close(std::span<Side> ring, Fixed place) {
        for (size_t side = 0; side < ring.size(); ++side)
            ring[side].add(ring[(side + 1) % ring.size()].points[0], place);
    }

    // Takes the segments of two parallel sides in the order of their middles, and makes a triangle of each.
    void stitch(const Side& outer, const Side& inner) {
        const auto next_middle = [](const Side& side, int at) {
            return at + 1 < side.count ? side.places[at] + side.places[at + 1] : INT32_MAX;
        };
        for (int out = 0, in = 0; out + in + 2 < outer.count + inner.count;) {
            if (next_middle(outer, out) <= next_middle(inner, in)) {
                add_triangle(outer.points[out], outer.points[out + 1], inner.points[in]);
                ++out;
            } else {
                add_triangle(outer.points[out], inner.points[in + 1], inner.points[in]);
                ++in;
            }
        }
    }

    Spacing spacing_;
    const TessellationLevels& levels_;
    Tessellation& result_;
};

} // namespace

void tessellate(ir::Primitive domain, Spacing spacing, const TessellationLevels& levels,
                Tessellation& result) {
    result.u.clear();
    result.v.clear();
    result.corners.clear();
    const size_t edges = domain == ir::Primitive::Isolines ? 2 : domain == ir::Primitive::Quads ? 4 : 3;
    if (!std::ranges::all_of(std::span(levels.outer).first(edges), [](float level) { return level > 0; }))
        return;
    Tessellator tessellator(spacing, levels, result);
    if (domain == ir::Primitive::Isolines)
        tessellator.cut_isolines();
    else if (domain == ir::Primitive::Quads)
        tessellator.cut_quad();
    else
        tessellator.cut_triangle();
}

} // namespace tepui::cpu

#include "drivers/cpu/geometry/setup.h"

#include <algorithm>
#include <cmath>

namespace tepui::cpu {

namespace {

constexpr int32_t kHalfPixel = kSubpixels / 2;

// The first pixel whose centre is not before the coordinate.
int32_t pixel_from(int32_t subpixels) {
    return (subpixels + kHalfPixel - 1) >> kSubpixelBits;
}

// From `start` to `end`, and as far as `across` to each side.
void add_rectangle(const Setup& setup, const Source& source, const Planes& planes, const Corner& start,
                   const Corner& end, int32_t across_x, int32_t across_y) {
    const Corner a{start.x - across_x, start.y - across_y};
    const Corner b{end.x - across_x, end.y - across_y};
    const Corner c{end.x + across_x, end.y + across_y};
    const Corner d{start.x + across_x, start.y + across_y};
    add_triangle(setup, source, planes, {a, b, c});
    add_triangle(setup, source, planes, {a, c, d});
}

// The diamond-exit rule (OpenGL 4.6, 14.5.1) along the major axis: the column that a line at this point has
// yet to leave. A diamond's boundary is outside it, so a line between pixel edges fills just the pixels
// between.
int32_t next_column(int32_t major, int32_t minor, int32_t direction) {
    const auto from_centre = [](int32_t subpixels) { return (subpixels & (kSubpixels - 1)) - kHalfPixel; };
    const bool in_diamond = std::abs(from_centre(major)) + std::abs(from_centre(minor)) < kHalfPixel;
    const bool past_centre = from_centre(major) * direction > 0;
    return (major >> kSubpixelBits) + (past_centre && !in_diamond ? direction : 0);
}

bool is_x_major(const Corner& start, const Corner& end) {
    return std::abs(end.x - start.x) >= std::abs(end.y - start.y);
}

// Without multisampling, a line has `width` pixels in each column of its major axis.
Outline aliased_line(const Corner& start, const Corner& end, int32_t width) {
    const bool x_major = is_x_major(start, end);
    const auto major = [x_major](const Corner& corner) { return x_major ? corner.x : corner.y; };
    const auto minor = [x_major](const Corner& corner) { return x_major ? corner.y : corner.x; };
    const int32_t direction = major(end) > major(start) ? 1 : -1;
    const int32_t half_width = width * kHalfPixel;
    const int32_t first = next_column(major(start), minor(start) - half_width + kHalfPixel, direction);
    const int32_t past = next_column(major(end), minor(end) - half_width + kHalfPixel, direction);
    const int32_t major_begin = direction > 0 ? first : past + 1;
    const int32_t major_end = direction > 0 ? past : first + 1;
    const int32_t minor_begin = pixel_from(std::min(minor(start), minor(end)) - half_width) - 1;
    const int32_t minor_end = pixel_from(std::max(minor(start), minor(end)) + half_width) + 1;

    // The band lies on the positive side of its first edge.
    const int32_t side = (x_major ? direction : -direction) * half_width;
    const std::array<int32_t, 3> majors{major(start), major(end), major(end)};
    const std::array<int32_t, 3> minors{minor(start) - side, minor(end) - side, minor(end) + side};
    if (x_major)
        return {Shape::Band, {major_begin, minor_begin, major_end, minor_end}, majors, minors};
    return {Shape::Band, {minor_begin, major_begin, minor_end, major_end}, minors, majors};
}

Corner point_along(const Corner& start, const Corner& end, float fraction) {
    const auto between = [fraction](int32_t from, int32_t to) {
        return from + static_cast<int32_t>(std::lrint(static_cast<float>(to - from) * fraction));
    };
    return {between(start.x, end.x), between(start.y, end.y)};
}

// Gives the parts of a line of this many pixels that the stipple leaves on, and moves the pattern past it.
void for_each_dash(const Setup& setup, float length, FunctionRef<void(float begin, float end)> visit) {
    constexpr unsigned kPatternBits = 16;
    const hal::LineStipple& stipple = setup.state.raster.line_stipple;
    if (stipple.pattern == hal::LineStipple{}.pattern)
        return visit(0, length);
    const float factor = std::max<uint16_t>(stipple.factor, 1);
    const float position = setup.chunk.stipple_position;
    const auto start_of = [&](unsigned bit) { return static_cast<float>(bit) * factor - position; };
    const auto is_on = [&](unsigned bit) { return stipple.pattern >> bit % kPatternBits & 1; };
    for (auto bit = static_cast<unsigned>(position / factor); start_of(bit) < length; ++bit) {
        const unsigned first = bit;
        while (is_on(bit))
            ++bit;
        if (bit != first)
            visit(std::max(start_of(first), 0.0f), std::min(start_of(bit), length));
    }
    setup.chunk.stipple_position = std::fmod(position + length, factor * kPatternBits);
}

void add_aliased_line(const Setup& setup, const Source& source, const Planes& planes, const Corner& start,
                      const Corner& end, float width) {
    const Outline whole = aliased_line(start, end, static_cast<int32_t>(std::lround(width)));
    const bool x_major = is_x_major(start, end);
    const bool ascends = x_major ? end.x > start.x : end.y > start.y;
    const int32_t low = x_major ? whole.bounds.x0 : whole.bounds.y0;
    const int32_t high = x_major ? whole.bounds.x1 : whole.bounds.y1;
    for_each_dash(setup, static_cast<float>(std::max(high - low, 0)), [&](float begin, float past) {
        Outline dash = whole;
        (x_major ? dash.bounds.x0 : dash.bounds.y0) = ascends ? low + int32_t(begin) : high - int32_t(past);
        (x_major ? dash.bounds.x1 : dash.bounds.y1) = ascends ? low + int32_t(past) : high - int32_t(begin);
        dash.bounds = dash.bounds & setup.state.scissor;
        add_primitive(setup, source, planes, dash);
    });
}

// A smooth line is drawn half a pixel larger all round, to where its coverage has faded.
void add_rectangular_line(const Setup& setup, Source source, const Planes& planes, const Corner& start,
                          const Corner& end, float width) {
    const auto dx = static_cast<float>(end.x - start.x) / kSubpixels;
    const auto dy = static_cast<float>(end.y - start.y) / kSubpixels;
    const float length = std::sqrt(dx * dx + dy * dy);
    const bool is_smooth = setup.state.raster.line_mode == hal::LineMode::Smooth;
    const float margin = is_smooth ? 0.5f : 0;
    const float across = (width / 2 + margin) * kSubpixels / length;
    for_each_dash(setup, length, [&](float begin, float past) {
        const Corner centre = point_along(start, end, (begin + past) / 2 / length);
        const Smoothing smoothing{static_cast<float>(centre.x) / kSubpixels,
                                  static_cast<float>(centre.y) / kSubpixels,
                                  dx / length,
                                  dy / length,
                                  (past - begin) / 2,
                                  width / 2};
        source.smoothing = is_smooth ? &smoothing : nullptr;
        add_rectangle(setup, source, planes, point_along(start, end, (begin - margin) / length),
                      point_along(start, end, (past + margin) / length),
                      static_cast<int32_t>(std::lrint(-dy * across)),
                      static_cast<int32_t>(std::lrint(dx * across)));
    });
}

} // namespace

void add_line(const Setup& setup, const Source& source, const Corner& start, const Corner& end) {
    const hal::RasterState& raster = setup.state.raster;
    const bool is_aliased = raster.line_mode == hal::LineMode::Bresenham ||
                            (raster.line_mode == hal::LineMode::Default && setup.state.samples == 1);
    auto dx = static_cast<float>(end.x - start.x);
    auto dy = static_cast<float>(end.y - start.y);
    if (is_aliased && raster.lines_follow_major_axis)
        (is_x_major(start, end) ? dy : dx) = 0;
    const float length_squared = dx * dx + dy * dy;
    if (length_squared == 0)
        return;
    const float scale = kSubpixels / length_squared;
    const Planes planes{start, end.values, start.values, dx * scale, dy * scale};
    const float width = std::fmin(std::fmax(raster.line_width, 1.0f), kMaxLineWidth);
    if (is_aliased)
        add_aliased_line(setup, source, planes, start, end, width);
    else
        add_rectangular_line(setup, source, planes, start, end, width);
}

// The two weights, which a point has no other use for, are its PointCoord. Its varyings are those of
// `sized_by` alone.
void add_point(const Setup& setup, const Source& source, const Corner& centre, const Vertex& sized_by) {
    const hal::RasterState& raster = setup.state.raster;
    const bool from_shader = raster.shader_point_size && setup.format.point_size;
    const float wanted = from_shader ? *sized_by.at<float>(setup.format.point_size) : raster.point_size;
    const float size = std::fmin(std::fmax(wanted, 1.0f), kMaxPointSize);
    const auto radius =
        static_cast<int32_t>(std::lrint(size * kHalfPixel)) + (raster.smooth_points ? kHalfPixel : 0);

    const float z = centre.values[kPlaneZ];
    const float q = centre.values[kPlaneInverseW];
    const float t_per_y = (raster.point_coord_flipped ? -1.0f : 1.0f) / size;
    const Planes planes{{centre.x, centre.y, {z, q, q / 2, q / 2}},
                        {z, q, q * 1.5f, q / 2},
                        {z, q, q / 2, q * 1.5f},
                        1 / size,
                        0,
                        0,
                        t_per_y};
    const Smoothing disc{.x = static_cast<float>(centre.x) / kSubpixels,
                         .y = static_cast<float>(centre.y) / kSubpixels,
                         .half_width = size / 2,
                         .is_disc = -1};
    const Source point{{&sized_by, &sized_by, &sized_by},
                       source.number,
                       source.back_facing,
                       raster.smooth_points ? &disc : nullptr};

    if (setup.state.samples > 1)
        return add_rectangle(setup, point, planes, {centre.x - radius, centre.y},
                             {centre.x + radius, centre.y}, 0, radius);
    const Box bounds{pixel_from(centre.x - radius), pixel_from(centre.y - radius),
                     pixel_from(centre.x + radius), pixel_from(centre.y + radius)};
    add_primitive(setup, point, planes, {Shape::Box, bounds & setup.state.scissor});
}

} // namespace tepui::cpu

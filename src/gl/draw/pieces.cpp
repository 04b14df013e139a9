// Turns a draw into lists of the points, lines and triangles that it is rasterised as. They name the
// application's own vertices, so the host runs the vertex stage only to find faces, lengths and flat colours.

#include "gl/capture/transform_feedback.h"
#include "gl/context/scoped.h"
#include "gl/draw/draw.h"
#include "gl/fixed/compatibility.h"
#include "gl/fixed/host_vertex.h"
#include "gl/state/value.h"
#include "util/bits.h"

#include <algorithm>
#include <cmath>

namespace tepui::gl {
namespace {

constexpr float kPatternBits = 16;
constexpr float kLeastW = 0x1p-10f;
constexpr unsigned kMostDepthBits = 24; // a float near 1 has as many
constexpr DirtyFlags kFollowsPiece{Dirty::FixedFunction, Dirty::BuiltinUniforms, Dirty::Viewport,
                                   Dirty::Raster};

// A polygon becomes a fan around its provoking corner.
void append(std::vector<uint32_t>& list, const State& state, const Primitive& primitive,
            std::span<const uint32_t> elements) {
    const std::span corners = primitive.corners;
    if (corners.size() < 3) {
        for (const uint32_t corner : corners)
            list.push_back(elements[corner]);
        return;
    }
    const size_t pivot = std::ranges::find(corners, primitive.provoking) - corners.begin();
    const auto corner = [&](size_t distance) {
        return elements[corners[(pivot + distance) % corners.size()]];
    };
    for (size_t last = 2; last < corners.size(); ++last) {
        if (state.lighting.provoking_vertex == GL_FIRST_VERTEX_CONVENTION)
            list.insert(list.end(), {corner(0), corner(last - 1), corner(last)});
        else
            list.insert(list.end(), {corner(last - 1), corner(last), corner(0)});
    }
}

// A segment's end, moved towards the other until it is before the eye.
Vec4 before_eye(const Vec4& end, const Vec4& other) {
    if (end[3] > 0)
        return end;
    const float weight = std::lerp(end[3] / (end[3] - other[3]), 1.0f, kLeastW);
    Vec4 moved;
    std::ranges::transform(end, other, moved.begin(),
                           [=](float x, float y) { return std::lerp(x, y, weight); });
    return moved;
}

class Splitter {
public:
    Splitter(Context& context, const DrawCall& call)
        : context_(context), state_(context.state), call_(call),
          reads_facing_(context.draw.executable->reads_facing),
          stipples_(state_.has(Cap::LineStipple) &&
                    !context.capabilities.features.has(hal::Feature::LineStipple)),
          gives_colors_(state_.lighting.shade_model == GL_FLAT && call.mode >= GL_TRIANGLES) {}

    void add_run(std::span<const uint32_t> elements) {
        elements_ = elements;
        const auto fetch = [&](unsigned attribute, uint32_t index) {
            return fetch_attribute(context_, attribute, index);
        };
        vertices_ = needs_vertices() ? transform_vertices(context_, elements, !gives_colors_, fetch)
                                     : std::vector<HostVertex>(elements.size());
        for_each_primitive(state_, call_.mode, elements.size(), [&](const Primitive& primitive) {
            pixels_ = primitive.continues ? pixels_ : 0;
            if (call_.mode < GL_TRIANGLES)
                add_line({}, primitive.corners[0], primitive.corners[1]);
            else
                add_polygon(primitive);
        });
    }

    void draw() {
        if (list_.empty())
            return;
        const ScopedDirty dirty(context_, kFollowsPiece);
        const ScopedValue piece(context_.compatibility->piece, piece_);
        draw_list(context_, call_, piece_.mode, std::exchange(list_, {}));
    }

private:
    bool needs_vertices() const {
        const PolygonState& polygon = state_.polygon;
        return stipples_ || gives_colors_ || reads_facing_ || polygon.modes[0] != polygon.modes[1] ||
               state_.enabled.has_any({Cap::CullFace, Cap::PolygonOffsetLine, Cap::PolygonOffsetPoint});
    }

    void add(Piece piece, GLenum mode, const Primitive& primitive) {
        piece.is_active = true;
        piece.mode = mode;
        if (piece != piece_)
            draw();
        piece_ = piece;
        append(list_, state_, primitive, elements_);
    }

    // The pattern advances by one for each pixel along the major axis.
    void add_line(Piece piece, uint32_t from, uint32_t to) {
        if (stipples_) {
            const Vec4 &first = vertices_[from].clip, &second = vertices_[to].clip;
            const Vec4 start = window_position(state_, before_eye(first, second));
            const Vec4 end = window_position(state_, before_eye(second, first));
            const unsigned axis = std::abs(end[1] - start[1]) > std::abs(end[0] - start[0]);
            const double sign = end[axis] < start[axis] ? -1 : 1;
            const double period = kPatternBits * state_.line.stipple_factor;
            const double skipped = std::ceil(sign * start[axis] - 0.5),
                         ended = std::ceil(sign * end[axis] - 0.5);
            const double offset = pixels_ - skipped + (sign < 0 ? -0.5 : 0.5);
            piece.is_stippled = true;
            piece.stipple_counter = {0, 0, static_cast<float>(std::fmod(offset, period)),
                                     static_cast<float>(1 / period)};
            piece.stipple_counter[axis] = static_cast<float>(sign);
            pixels_ = std::isfinite(ended - skipped) ? pixels_ + ended - skipped : 0;
        }
        add(piece, GL_LINES, {std::array{from, to}});
    }

    // Of w and two other clip coordinates, summed over a fan. With x and y it has the sign of the visible
    // part's area, even if a corner is behind the eye.
    double determinant(std::span<const uint32_t> corners, unsigned first, unsigned second) const {
        double sum = 0;
        for (size_t last = 2; last < corners.size(); ++last) {
            const uint32_t triangle[] = {corners[0], corners[last - 1], corners[last]};
            for (unsigned row = 0; row < 3; ++row) {
                const Vec4 &x = vertices_[triangle[(row + 1) % 3]].clip,
                           &y = vertices_[triangle[(row + 2) % 3]].clip;
                sum += vertices_[triangle[row]].clip[3] *
                       (double{x[first]} * y[second] - double{y[first]} * x[second]);
            }
        }
        return sum;
    }

    float depth_offset(std::span<const uint32_t> corners) const {
        const auto& [box, near, far] = state_.viewports[0];
        const PolygonState& polygon = state_.polygon;
        const double area = determinant(corners, 0, 1);
        const double range = (far - near) * (state_.transform.clip_depth_mode == GL_ZERO_TO_ONE ? 2 : 1);
        const double steepest = std::max(std::abs(determinant(corners, 2, 1) / box.width),
                                         std::abs(determinant(corners, 0, 2) / box.height));
        // A unit is two of the attachment's steps, since rounding can undo one.
        const double unit = std::ldexp(2, -std::min<int>(context_.draw.depth_bits, kMostDepthBits));
        const auto offset =
            static_cast<float>((area ? steepest * std::abs(range / area) : 0) * polygon.offset_factor +
                               unit * polygon.offset_units);
        if (polygon.offset_clamp == 0)
            return offset;
        return polygon.offset_clamp > 0 ? std::min(offset, polygon.offset_clamp)
                                        : std::max(offset, polygon.offset_clamp);
    }

    void add_polygon(const Primitive& polygon) {
        const std::span corners = polygon.corners;
        const unsigned face = (determinant(corners, 0, 1) > 0) != (state_.polygon.front_face == GL_CCW);
        if (is_culled(state_, face))
            return;
        const GLenum form = state_.polygon.modes[face];
        if (form == GL_FILL)
            return add({}, GL_TRIANGLES, polygon);

        Piece piece{.is_back_facing = reads_facing_ && face == 1, .has_colors = gives_colors_};
        if (const HostVertex& provoking = vertices_[polygon.provoking]; gives_colors_)
            piece.colors = {provoking.colors[face == 1 && is_two_sided(context_)], provoking.secondary_color};
        if (context_.draw.depth_bits &&
            state_.has(form == GL_LINE ? Cap::PolygonOffsetLine : Cap::PolygonOffsetPoint))
            piece.depth_offset = depth_offset(corners);
        for (size_t index = 0; index < corners.size(); ++index) {
            if (!starts_edge(context_, call_.mode, elements_[corners[index]]))
                continue;
            if (form == GL_LINE)
                add_line(piece, corners[index], corners[(index + 1) % corners.size()]);
            else
                add(piece, GL_POINTS, {corners.subspan(index, 1)});
        }
    }

    Context& context_;
    const State& state_;
    const DrawCall& call_;
    const bool reads_facing_, stipples_, gives_colors_;

    // Of the run between two restarts.
    std::span<const uint32_t> elements_;
    std::vector<HostVertex> vertices_;
    double pixels_ = 0; // that the pattern has passed

    Piece piece_;
    std::vector<uint32_t> list_;
};

} // namespace

void draw_in_pieces(Context& context, const DrawCall& call) {
    Splitter splitter(context, call);
    // The primitives that are captured and counted are the application's.
    if (is_capturing(context) || !context.active_queries.empty()) {
        const ScopedDirty dirty(context, Dirty::Raster);
        const ScopedValue enabled(context.state.enabled, context.state.enabled | Cap::RasterizerDiscard);
        draw(context, call);
    }
    const ScopedDirty dirty(context, {Dirty::Capture, Dirty::Query});
    const ScopedValue is_internal(context.draw.is_internal, true);
    for_each_run(context, call, [&](std::span<const uint32_t> elements) { splitter.add_run(elements); });
    splitter.draw();
}

void draw_as_list(Context& context, const DrawCall& call) {
    std::vector<uint32_t> list;
    for_each_run(context, call, [&](std::span<const uint32_t> elements) {
        for_each_primitive(context.state, call.mode, elements.size(), [&](const Primitive& primitive) {
            append(list, context.state, primitive, elements);
        });
    });
    draw_list(context, call, kPrimitiveModes[call.mode].captured_as, std::move(list));
}

} // namespace tepui::gl

#include "gl/fixed/compatibility.h"
#include "gl/state/value.h"

#include <algorithm>
#include <cmath>

namespace tepui::gl {
namespace {

enum Kind : unsigned { Color, Index, Normal, Coord1, Coord2, Coord3, Coord4, Vertex3, Vertex4 };

constexpr unsigned kComponents[kMapKinds] = {4, 1, 3, 1, 2, 3, 4, 3, 4};
constexpr unsigned kEvaluatedAttributes[] = {kColorAttribute, kColorIndexAttribute, kNormalAttribute,
                                             kFirstTexCoordAttribute};
constexpr GLenum kFirstTokens[] = {GL_MAP1_COLOR_4, GL_MAP2_COLOR_4};

std::vector<Vec4> points_of(const EvaluatorMap& map, unsigned kind) {
    const Vec4 initial =
        kind == Color ? kWhite : Vec4{kind == Index ? 1.0f : 0.0f, 0, kind == Normal ? 1.0f : 0.0f, 1};
    return map.points.empty() ? std::vector{initial} : map.points;
}

struct CurvePoint {
    Vec4 value;
    Vec4 tangent{}; // of any length
};

// De Casteljau's construction, which overwrites the points.
CurvePoint evaluate_curve(std::span<Vec4> points, float t) {
    Vec4 tangent{};
    for (size_t count = points.size() - 1; count > 0; --count) {
        for (size_t index = 0; index < count; ++index) {
            for (unsigned axis = 0; axis < 4; ++axis) {
                tangent[axis] = points[index + 1][axis] - points[index][axis];
                points[index][axis] += t * tangent[axis];
            }
        }
    }
    return {points[0], tangent};
}

struct PatchPoint {
    Vec4 value, along_u, along_v;
};

PatchPoint evaluate(const EvaluatorMap& map, unsigned kind, float u, float v) {
    const auto [u1, u2, v1, v2] = map.domain;
    std::vector<Vec4> points = points_of(map, kind);
    std::vector<Vec4> values, tangents;
    for (GLint row = 0; row < map.order[0]; ++row) {
        const CurvePoint point =
            evaluate_curve(std::span(points).subspan(row * map.order[1], map.order[1]), (v - v1) / (v2 - v1));
        values.push_back(point.value);
        tangents.push_back(point.tangent);
    }
    const CurvePoint point = evaluate_curve(values, (u - u1) / (u2 - u1));
    return {point.value, point.tangent, evaluate_curve(tangents, (u - u1) / (u2 - u1)).value};
}

Vec4 surface_normal(const PatchPoint& point) {
    const auto projected = [&](const Vec4& tangent, unsigned axis) {
        return tangent[axis % 3] * point.value[3] - tangent[3] * point.value[axis % 3];
    };
    Vec3 cross;
    for (unsigned axis = 0; axis < 3; ++axis) {
        cross[axis] = projected(point.along_u, axis + 1) * projected(point.along_v, axis + 2) -
                      projected(point.along_u, axis + 2) * projected(point.along_v, axis + 1);
    }
    const Vec3 normal = normalized(cross);
    return {normal[0], normal[1], normal[2], 1};
}

// Evaluated attributes leave the current values as they were.
void emit_vertex(Context& context, unsigned dimensions, float u, float v) {
    const auto& maps = context.compatibility->evaluator_maps[dimensions - 1];
    const auto& enabled = context.state.evaluator.enabled[dimensions - 1];
    if (!enabled[Vertex3] && !enabled[Vertex4])
        return;
    const unsigned position_kind = enabled[Vertex4] ? Vertex4 : Vertex3;
    const PatchPoint position = evaluate(maps[position_kind], position_kind, u, v);
    const auto saved = context.state.current.attributes;
    for (unsigned kind = Color; kind <= Coord4; ++kind) {
        if (enabled[kind])
            set_current_attribute(context, kEvaluatedAttributes[std::min<unsigned>(kind, Coord1)],
                                  evaluate(maps[kind], kind, u, v).value);
    }
    if (dimensions == 2 && context.state.has(Cap::AutoNormal))
        set_current_attribute(context, kNormalAttribute, surface_normal(position));
    api::Vertex4f(context, position.value[0], position.value[1], position.value[2], position.value[3]);
    for (const unsigned attribute : kEvaluatedAttributes)
        set_current_attribute(context, attribute, saved[attribute]);
}

float grid_coordinate(const EvaluatorGrid& grid, GLint index) {
    return std::lerp(grid.start, grid.end, static_cast<float>(index) / static_cast<float>(grid.segments));
}

EvaluatorGrid checked_grid(GLint segments, double start, double end) {
    if (segments < 1)
        invalid_value("the grid has %d segments", segments);
    return {segments, static_cast<float>(start), static_cast<float>(end)};
}

template <typename T>
void define_map(Context& context, unsigned dimensions, GLenum target, const std::array<T, 4>& domain,
                std::array<GLint, 2> stride, std::array<GLint, 2> order, const T* values) {
    const GLenum first = kFirstTokens[dimensions - 1];
    const unsigned kind = in_range("map", target, first, first + kMapKinds - 1) - first;
    for (unsigned axis = 0; axis < dimensions; ++axis) {
        check_index("the order less one", order[axis] - 1u, kMaxEvaluatorOrder);
        if (domain[2 * axis] == domain[2 * axis + 1] ||
            stride[axis] < static_cast<GLint>(kComponents[kind]) || !values)
            invalid_value("the domain is empty, the stride is too small, or the points are null");
    }
    if (context.state.texture.active_unit != 0)
        invalid_operation("the active texture unit is not 0");
    EvaluatorMap map{order, {}, std::vector(order[0] * order[1], kOpaqueBlack)};
    std::copy(domain.begin(), domain.end(), map.domain.begin());
    for (size_t index = 0; index < map.points.size(); ++index)
        std::copy_n(values + index / order[1] * stride[0] + index % order[1] * stride[1], kComponents[kind],
                    map.points[index].begin());
    context.compatibility->evaluator_maps[dimensions - 1][kind] = std::move(map);
}

template <typename T>
void get_map(Context& context, GLenum target, GLenum query, T* values, GLsizei capacity = INT32_MAX) {
    const unsigned components = map_components(target);
    if (components == 0)
        invalid_enum("map", target);
    const unsigned dimensions = target < GL_MAP2_COLOR_4 ? 1 : 2;
    const unsigned kind = target - kFirstTokens[dimensions - 1];
    const EvaluatorMap& map = context.compatibility->evaluator_maps[dimensions - 1][kind];
    const auto append = [&](const auto& numbers, unsigned count) {
        for (unsigned index = 0; values && index < count; ++index)
            Value(numbers[index]).store(values++);
    };
    one_of("query", query, {GL_COEFF, GL_ORDER, GL_DOMAIN});
    const size_t count = query == GL_ORDER    ? dimensions
                         : query == GL_DOMAIN ? 2 * dimensions
                                              : points_of(map, kind).size() * components;
    if (static_cast<int64_t>(count * sizeof(T)) > capacity)
        fail(GL_INVALID_OPERATION, "the result takes %zu bytes, and bufSize is %d", count * sizeof(T),
             capacity);
    if (query == GL_ORDER)
        return append(map.order, dimensions);
    if (query == GL_DOMAIN)
        return append(map.domain, 2 * dimensions);
    for (const Vec4& point : points_of(map, kind))
        append(point, components);
}

// One primitive for each value of the outer index.
template <typename Emit>
void draw_mesh(Context& context, GLenum mode, int64_t first_outer, int64_t last_outer, int64_t first,
               int64_t last, Emit emit) {
    if (last - first > kMaxMeshSegments || last_outer - first_outer > kMaxMeshSegments)
        fail(GL_OUT_OF_MEMORY, "the mesh is past the limit of %u segments", kMaxMeshSegments);
    for (int64_t outer = first_outer; outer <= last_outer; ++outer) {
        api::Begin(context, mode);
        for (int64_t inner = first; inner <= last; ++inner)
            emit(static_cast<GLint>(outer), static_cast<GLint>(inner));
        api::End(context);
    }
}

} // namespace

unsigned map_components(GLenum target) {
    for (const GLenum first : kFirstTokens) {
        if (target - first < kMapKinds)
            return kComponents[target - first];
    }
    return 0;
}

void api::Map1f(Context& context, GLenum target, GLfloat u1, GLfloat u2, GLint stride, GLint order,
                const GLfloat* points) {
    define_map(context, 1, target, {u1, u2, 0, 1}, {stride, 0}, {order, 1}, points);
}

void api::Map1d(Context& context, GLenum target, GLdouble u1, GLdouble u2, GLint stride, GLint order,
                const GLdouble* points) {
    define_map(context, 1, target, {u1, u2, 0, 1}, {stride, 0}, {order, 1}, points);
}

void api::Map2f(Context& context, GLenum target, GLfloat u1, GLfloat u2, GLint u_stride, GLint u_order,
                GLfloat v1, GLfloat v2, GLint v_stride, GLint v_order, const GLfloat* points) {
    define_map(context, 2, target, {u1, u2, v1, v2}, {u_stride, v_stride}, {u_order, v_order}, points);
}

void api::Map2d(Context& context, GLenum target, GLdouble u1, GLdouble u2, GLint u_stride, GLint u_order,
                GLdouble v1, GLdouble v2, GLint v_stride, GLint v_order, const GLdouble* points) {
    define_map(context, 2, target, {u1, u2, v1, v2}, {u_stride, v_stride}, {u_order, v_order}, points);
}

void api::GetMapdv(Context& context, GLenum target, GLenum query, GLdouble* values) {
    get_map(context, target, query, values);
}

void api::GetMapfv(Context& context, GLenum target, GLenum query, GLfloat* values) {
    get_map(context, target, query, values);
}

void api::GetMapiv(Context& context, GLenum target, GLenum query, GLint* values) {
    get_map(context, target, query, values);
}

void api::GetnMapdv(Context& context, GLenum target, GLenum query, GLsizei capacity, GLdouble* values) {
    get_map(context, target, query, values, capacity);
}

void api::GetnMapfv(Context& context, GLenum target, GLenum query, GLsizei capacity, GLfloat* values) {
    get_map(context, target, query, values, capacity);
}

void api::GetnMapiv(Context& context, GLenum target, GLenum query, GLsizei capacity, GLint* values) {
    get_map(context, target, query, values, capacity);
}

void api::MapGrid1d(Context& context, GLint segments, GLdouble u1, GLdouble u2) {
    context.state.evaluator.curve = checked_grid(segments, u1, u2);
}

void api::MapGrid1f(Context& context, GLint segments, GLfloat u1, GLfloat u2) {
    MapGrid1d(context, segments, u1, u2);
}

void api::MapGrid2d(Context& context, GLint u_segments, GLdouble u1, GLdouble u2, GLint v_segments,
                    GLdouble v1, GLdouble v2) {
    context.state.evaluator.patch = {checked_grid(u_segments, u1, u2), checked_grid(v_segments, v1, v2)};
}

void api::MapGrid2f(Context& context, GLint u_segments, GLfloat u1, GLfloat u2, GLint v_segments, GLfloat v1,
                    GLfloat v2) {
    MapGrid2d(context, u_segments, u1, u2, v_segments, v1, v2);
}

void api::EvalCoord1f(Context& context, GLfloat u) {
    emit_vertex(context, 1, u, 0);
}

void api::EvalCoord2f(Context& context, GLfloat u, GLfloat v) {
    emit_vertex(context, 2, u, v);
}

void api::EvalPoint1(Context& context, GLint i) {
    EvalCoord1f(context, grid_coordinate(context.state.evaluator.curve, i));
}

void api::EvalPoint2(Context& context, GLint i, GLint j) {
    const auto& [u, v] = context.state.evaluator.patch;
    EvalCoord2f(context, grid_coordinate(u, i), grid_coordinate(v, j));
}

void api::EvalMesh1(Context& context, GLenum mode, GLint i1, GLint i2) {
    const bool is_line = one_of("mode", mode, {GL_POINT, GL_LINE}) == GL_LINE;
    draw_mesh(context, is_line ? GL_LINE_STRIP : GL_POINTS, 0, 0, i1, i2,
              [&](GLint, GLint i) { EvalPoint1(context, i); });
}

void api::EvalMesh2(Context& context, GLenum mode, GLint i1, GLint i2, GLint j1, GLint j2) {
    if (one_of("mode", mode, {GL_POINT, GL_LINE, GL_FILL}) == GL_FILL) {
        return draw_mesh(context, GL_QUAD_STRIP, j1, j2 - int64_t{1}, i1, i2, [&](GLint j, GLint i) {
            EvalPoint2(context, i, j);
            EvalPoint2(context, i, j + 1);
        });
    }
    draw_mesh(context, mode == GL_LINE ? GL_LINE_STRIP : GL_POINTS, j1, j2, i1, i2,
              [&](GLint j, GLint i) { EvalPoint2(context, i, j); });
    if (mode == GL_LINE)
        draw_mesh(context, GL_LINE_STRIP, i1, i2, j1, j2,
                  [&](GLint i, GLint j) { EvalPoint2(context, i, j); });
}

} // namespace tepui::gl

#pragma once

#include "gl/dispatch/types.h"
#include "tepui/encoder.h"
#include "util/function_ref.h"

namespace tepui::gl {

class Context;
struct State;

struct PrimitiveMode {
    hal::Topology topology;
    GLenum primitive; // as a geometry shader names its input; or GL_QUADS, or GL_PATCHES
    GLenum captured_as;
    GLenum rasterized_as;
};

// By token.
constexpr PrimitiveMode kPrimitiveModes[] = {
    {hal::Topology::Points, GL_POINTS, GL_POINTS, GL_POINT},
    {hal::Topology::Lines, GL_LINES, GL_LINES, GL_LINE},
    {hal::Topology::LineLoop, GL_LINES, GL_LINES, GL_LINE},
    {hal::Topology::LineStrip, GL_LINES, GL_LINES, GL_LINE},
    {hal::Topology::Triangles, GL_TRIANGLES, GL_TRIANGLES, GL_FILL},
    {hal::Topology::TriangleStrip, GL_TRIANGLES, GL_TRIANGLES, GL_FILL},
    {hal::Topology::TriangleFan, GL_TRIANGLES, GL_TRIANGLES, GL_FILL},
    {hal::Topology::Quads, GL_QUADS, GL_TRIANGLES, GL_FILL},
    {hal::Topology::QuadStrip, GL_QUADS, GL_TRIANGLES, GL_FILL},
    {hal::Topology::Polygon, GL_QUADS, GL_TRIANGLES, GL_FILL},
    {hal::Topology::LinesAdjacency, GL_LINES_ADJACENCY, GL_LINES, GL_LINE},
    {hal::Topology::LineStripAdjacency, GL_LINES_ADJACENCY, GL_LINES, GL_LINE},
    {hal::Topology::TrianglesAdjacency, GL_TRIANGLES_ADJACENCY, GL_TRIANGLES, GL_FILL},
    {hal::Topology::TriangleStripAdjacency, GL_TRIANGLES_ADJACENCY, GL_TRIANGLES, GL_FILL},
    {hal::Topology::Patches, GL_PATCHES, GL_PATCHES, GL_FILL},
};

// A point, a line or a polygon, by the places of its vertices in a run.
struct Primitive {
    std::span<const uint32_t> corners; // in the order of their winding
    uint32_t provoking = 0;
    bool continues = false; // a strip of lines
};
void for_each_primitive(const State& state, GLenum mode, uint32_t count,
                        FunctionRef<void(const Primitive&)> visit);
// Whether an outline has the edge that starts at this element of the arrays.
bool starts_edge(Context& context, GLenum mode, uint32_t element);
// The front is face 0.
bool is_culled(const State& state, unsigned face);

// Throws for a mode that the context lacks.
void check_primitive_mode(const Context& context, GLenum mode);

// For DrawCache::allowed_modes; and the error for a mode that is not among them.
uint32_t find_allowed_modes(const Context& context);
[[noreturn]] void refuse_mode(const Context& context, GLenum mode);

// ES without geometry shaders captures only what glDrawArrays draws, and only if all of it fits.
bool has_limited_capture(const Context& context);
void reserve_captured_vertices(Context& context, const hal::Draw& draw);

} // namespace tepui::gl

#include "gl/context/scoped.h"
#include "gl/dispatch/slots.h"
#include "gl/fixed/compatibility.h"
#include "gl/fixed/lighting.h"
#include "gl/framebuffer/framebuffer.h"
#include "util/bits.h"

namespace tepui::gl {
namespace {

constexpr Slot kAllowedInside[] = {
    Slot::Vertex4f,
    Slot::VertexAttrib4f,
    Slot::Color4f,
    Slot::SecondaryColor3f,
    Slot::Normal3f,
    Slot::FogCoordf,
    Slot::Indexf,
    Slot::EdgeFlag,
    Slot::EdgeFlagv,
    Slot::TexCoord4f,
    Slot::MultiTexCoord4f,
    Slot::Materialf,
    Slot::Materialfv,
    Slot::Materiali,
    Slot::Materialiv,
    Slot::ArrayElement,
    Slot::CallList,
    Slot::CallLists,
    Slot::End,
    Slot::EvalCoord1f,
    Slot::EvalCoord2f,
    Slot::EvalPoint1,
    Slot::EvalPoint2,
};

DispatchTable make_table(const DispatchTable& execute) {
    DispatchTable table(execute.size());
    for (size_t slot = 0; slot < table.size(); ++slot)
        table[slot] = is_conversion(static_cast<Slot>(slot)) ? execute[slot] : nullptr;
    for (const Slot slot : kAllowedInside)
        table[static_cast<size_t>(slot)] = execute[static_cast<size_t>(slot)];
    return table;
}

size_t vertex_count(const Immediate& immediate) {
    return immediate.values[kPositionAttribute].size();
}

void forget_vertices(Immediate& immediate) {
    for (const unsigned attribute : SetBits(immediate.varying))
        immediate.values[attribute].clear();
}

void draw_vertices(Context& context, Immediate& immediate) {
    if (!is_rendering(context))
        return report_immediate_vertices(context);
    VertexArray& arrays = *immediate.arrays;
    arrays.enabled = immediate.varying;
    for (const unsigned attribute : SetBits(immediate.varying))
        arrays.point(attribute, {}, nullptr, 0, immediate.values[attribute].data());
    const ScopedValue binding(context.vertex_array, immediate.arrays);
    const ScopedDirty dirty(context, Dirty::VertexArrays);
    draw_arrays(context, immediate.mode, 0, vertex_count(immediate));
}

// Zero for a mode whose primitives share vertices.
unsigned vertices_in_primitive(GLenum mode) {
    switch (mode) {
    case GL_POINTS: return 1;
    case GL_LINES: return 2;
    case GL_TRIANGLES: return 3;
    case GL_QUADS: return 4;
    default: return 0;
    }
}

} // namespace

void set_current_attribute(Context& context, unsigned attribute, const Vec4& value) {
    Vec4& current = context.state.current.attributes[attribute];
    Immediate& immediate = context.compatibility->immediate;
    if (immediate.is_active && !(immediate.varying >> attribute & 1)) {
        immediate.values[attribute].assign(vertex_count(immediate), current);
        immediate.varying |= 1u << attribute;
    }
    current = value;
    context.dirty.set(Dirty::VertexArrays);
    if (attribute == kColorAttribute)
        track_color_material(context);
}

void draw_finished_primitives(Context& context) {
    Immediate& immediate = context.compatibility->immediate;
    const unsigned size = vertices_in_primitive(immediate.mode);
    if (!immediate.is_active || size == 0 || vertex_count(immediate) % size != 0)
        return;
    draw_vertices(context, immediate);
    forget_vertices(immediate);
}

void api::Begin(Context& context, GLenum mode) {
    check_primitive_mode(context, mode);
    check_complete(context, *context.draw_framebuffer);
    Immediate& immediate = context.compatibility->immediate;
    if (!immediate.arrays) {
        immediate.table = make_table(context.execute_table);
        immediate.arrays = make_ref<VertexArray>(0);
    }
    forget_vertices(immediate);
    immediate.varying = 1u << kPositionAttribute;
    immediate.mode = mode;
    immediate.is_active = true;
    choose_dispatch_table(context);
}

void api::End(Context& context) {
    Immediate& immediate = context.compatibility->immediate;
    if (!std::exchange(immediate.is_active, false))
        invalid_operation("there was no glBegin");
    choose_dispatch_table(context);
    draw_vertices(context, immediate);
}

void api::Vertex4f(Context& context, GLfloat x, GLfloat y, GLfloat z, GLfloat w) {
    Immediate& immediate = context.compatibility->immediate;
    if (!immediate.is_active)
        return;
    // The position goes last, so that no array is shorter than it if memory runs out.
    for (const unsigned attribute : SetBits(immediate.varying & ~(1u << kPositionAttribute)))
        immediate.values[attribute].push_back(context.state.current.attributes[attribute]);
    immediate.values[kPositionAttribute].push_back({x, y, z, w});
}

void api::VertexAttrib4f(Context& context, GLuint index, GLfloat x, GLfloat y, GLfloat z, GLfloat w) {
    check_index("the attribute", index, kMaxGenericAttributes);
    if (index == 0 && context.compatibility->immediate.is_active)
        Vertex4f(context, x, y, z, w);
    else
        set_current_attribute(context, index, {x, y, z, w});
}

void api::Rectf(Context& context, GLfloat x1, GLfloat y1, GLfloat x2, GLfloat y2) {
    Begin(context, GL_POLYGON);
    for (const auto& [x, y] : {std::pair{x1, y1}, {x2, y1}, {x2, y2}, {x1, y2}})
        Vertex4f(context, x, y, 0, 1);
    End(context);
}

} // namespace tepui::gl

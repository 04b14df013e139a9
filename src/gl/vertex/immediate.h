#pragma once

#include "gl/dispatch/table.h"
#include "gl/draw/primitives.h"
#include "gl/state/math.h"
#include "gl/vertex/vertex_array.h"

namespace tepui::gl {

// The vertices since glBegin, which glEnd draws as client arrays.
struct Immediate {
    bool is_active = false;
    GLenum mode = GL_POINTS;
    uint32_t varying = 0; // the attributes that have been given since glBegin
    std::array<std::vector<Vec4>, kAttributeCount> values;
    Ref<VertexArray> arrays;
    DispatchTable table;
};

// Before a change to the state between glBegin and glEnd, such as glMaterial's.
void draw_finished_primitives(Context& context);

// A draw as glBegin, glArrayElement and glEnd, which is how lists, selection and feedback take it.
void send_arrays(Context& context, GLenum mode, GLint first, GLsizei count);
void send_elements(Context& context, GLenum mode, GLsizei count, GLenum type, const void* indices,
                   GLint base_vertex);

// glDrawArrays, once its arguments are checked, and whether or not a list is open.
void draw_arrays(Context& context, GLenum mode, uint32_t first, uint32_t count);

} // namespace tepui::gl

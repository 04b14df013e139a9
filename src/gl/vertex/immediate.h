#pragma once

#include "gl/dispatch/table.h"
#include "gl/draw/primitives.h"
#include "gl/vertex/batch.h"
#include "gl/vertex/vertex_array.h"

namespace tepui::gl {

// What every function that can stand between glBegin and glEnd comes to.
struct VertexCommand {
    // Below these, it is the attribute that takes the value.
    enum Kind : uint8_t { kBegin = kBatchAttributeCount, kRestart, kEnd };

    uint32_t kind;
    GLenum mode = GL_POINTS;
    Vec4 value{};
};

// The batch outlasts glEnd, until a function that `table` lacks is called.
struct Immediate {
    bool is_waiting() const { return !batch.primitives().empty() || drawn_mode; }

    bool is_active = false; // between glBegin and glEnd
    // With shaders, a primitive of this mode has been drawn in the present state, and so others have no
    // error.
    std::optional<GLenum> drawn_mode;
    VertexBatch batch;
    JoinedRuns joined;
    DispatchTable table;
    Ref<VertexArray> arrays;
    uint16_t varying_materials = 0; // while a batch is drawn
};

// Records it in the open list, or runs it, or both.
void send_vertex_command(Context& context, const VertexCommand& command);
void run_vertex_command(Context& context, const VertexCommand& command);
// Whether a function does nothing but send them.
bool sends_vertex_commands(unsigned slot);

// Draws the primitives that wait, unless one is open. It reports its errors itself.
void flush_immediate(Context& context);

// An element of the attribute's array, or else its current value. Attribute 0 is also the position.
Vec4 fetch_attribute(Context& context, unsigned attribute, uint32_t index);

// glDrawArrays, once its arguments are checked, and whether or not a list is open.
void draw_arrays(Context& context, GLenum mode, uint32_t first, uint32_t count);

} // namespace tepui::gl

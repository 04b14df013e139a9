#pragma once

#include "gl/draw/prepare.h"
#include "gl/fixed/compatibility.h"

namespace tepui::gl {

constexpr Caps kRestarts{Cap::PrimitiveRestart, Cap::PrimitiveRestartFixedIndex};

// A draw whose arguments are valid.
struct DrawCall {
    GLenum mode;
    uint32_t first = 0;
    uint32_t count = 0;
    GLenum index_type = GL_NONE;
    const void* indices = nullptr; // an offset, if there is an element buffer
    int32_t base_vertex = 0;
    uint32_t instance_count = 1;
    uint32_t base_instance = 0;
    uint32_t draw_index = 0;
};

void draw(Context& context, const DrawCall& call);

// Draws these elements of the arrays in place of the call's own primitives.
void draw_list(Context& context, DrawCall call, GLenum mode, std::vector<uint32_t> elements);

// Calls with the vertices between two restarts, as elements of the arrays.
void for_each_run(Context& context, const DrawCall& call, FunctionRef<void(std::span<const uint32_t>)> visit);
// A draw, as a list, selection or feedback takes it.
void send_vertices(Context& context, const DrawCall& call);

// For a list, selection or feedback.
inline bool needs_single_vertices(const Context& context) {
    return context.compatibility->lists.is_recording || context.compatibility->render_mode.mode != GL_RENDER;
}

// Throws for a token that is no type of index.
uint8_t index_size_of(GLenum type);
std::optional<uint32_t> restart_index(const State& state, uint8_t index_size);
// With the restart index that the state gives.
void set_index_buffer(Context& context, const hal::BufferRange& range, uint8_t index_size);

} // namespace tepui::gl

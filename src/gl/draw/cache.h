#pragma once

#include "gl/program/executable.h"

namespace tepui::gl {

// What the last draw worked out, which holds until a dirty flag says otherwise.
struct DrawCache {
    Ref<Executable> executable;
    uint32_t allowed_modes = 0;        // a bit for each primitive mode that suits the program and the capture
    uint32_t client_attributes = 0;    // those that each draw uploads
    uint32_t converted_attributes = 0; // those of them that it also converts to floats
    uint32_t vertex_limit = 0;         // where the longest array in a buffer ends
    hal::IndexBuffer index_buffer;
    // Another draw of this mode needs nothing but recording. So does one with indices of this type, if it
    // takes them from the first `plain_indices` of the element buffer.
    std::optional<GLenum> plain_mode;
    GLenum plain_index_type = GL_NONE;
    uint32_t plain_indices = 0;
    uint8_t plain_draws = 0;                                         // counts them, and wraps
    std::array<Format, hal::kMaxVertexAttributes> fetched_formats{}; // by location, one that the device has
    hal::Rect area;
    uint32_t samples = 1;
    uint8_t colors = 0; // a bit for each draw buffer that has an image
    uint8_t integer_colors = 0;
    uint8_t colors_without_alpha = 0;
    uint8_t depth_bits = 0;
    bool has_stencil = false;
    bool has_limited_capture = false;
    // The draws stand for pixels and not for the application's primitives, so nothing captures or counts
    // those.
    bool is_internal = false;
};

} // namespace tepui::gl

#pragma once

#include "gl/dispatch/types.h"
#include "gl/state/math.h"

#include <span>
#include <vector>

// Selection and feedback, which report primitives in place of drawing them.
namespace tepui::gl {

class Context;

constexpr unsigned kMaxNameStackDepth = 64;

// The application's array, and how much has been written to it, or would have been.
template <typename T>
struct ResultBuffer {
    void append(T value) {
        if (used < storage.size())
            storage[used] = value;
        ++used;
    }

    std::span<T> storage;
    size_t used = 0;
    bool is_set = false;
};

struct RenderModeState {
    GLenum mode = GL_RENDER;

    ResultBuffer<GLfloat> feedback;
    GLenum feedback_type = GL_2D;

    ResultBuffer<GLuint> selection;
    std::vector<GLuint> names;
    GLint hit_count = 0;
    // The depths of the hits since the names last changed; in the wrong order if there were none.
    float nearest_hit = 1;
    float farthest_hit = 0;
};

struct ReportedVertex {
    Vec4 window;
    Vec4 color;
    Vec4 texture_coords;
};

bool is_rendering(const Context& context);

// A primitive that clipping and culling have left, under its feedback token.
void report_primitive(Context& context, GLenum token, std::span<const ReportedVertex> vertices);
// The raster position, for glBitmap and the like.
void report_raster_position(Context& context, GLenum token);
// Transforms, clips and reports a draw of the bound arrays.
void report_elements(Context& context, GLenum mode, std::span<const uint32_t> indices);

} // namespace tepui::gl

#include "gl/fixed/compatibility.h"
#include "gl/state/value.h"

namespace tepui::gl {
namespace {

void append_vertex(RenderModeState& state, const ReportedVertex& vertex) {
    const auto append = [&](const Vec4& values, size_t count) {
        for (const float value : std::span(values).first(count))
            state.feedback.append(value);
    };
    const GLenum type = state.feedback_type;
    append(vertex.window, type == GL_2D ? 2 : type == GL_4D_COLOR_TEXTURE ? 4 : 3);
    append(vertex.color, type >= GL_3D_COLOR ? 4 : 0);
    append(vertex.texture_coords, type >= GL_3D_COLOR_TEXTURE ? 4 : 0);
}

void write_hit_record(RenderModeState& state) {
    if (state.nearest_hit > state.farthest_hit)
        return;
    state.selection.append(state.names.size());
    for (const double depth : {std::exchange(state.nearest_hit, 1), std::exchange(state.farthest_hit, 0)})
        state.selection.append(static_cast<GLuint>(depth * UINT32_MAX));
    for (const GLuint name : state.names)
        state.selection.append(name);
    ++state.hit_count;
}

// Null outside selection, where the functions of the name stack do nothing.
RenderModeState* selecting(Context& context) {
    RenderModeState& state = context.compatibility->render_mode;
    return state.mode == GL_SELECT ? &state : nullptr;
}

template <typename T>
ResultBuffer<T> checked_buffer(const RenderModeState& state, GLenum mode, GLsizei size, T* values) {
    check_not_negative("the size", size);
    if (state.mode == mode)
        invalid_operation("the buffer is in use");
    return {{values, values ? static_cast<size_t>(size) : 0}, 0, true};
}

} // namespace

bool is_rendering(const Context& context) {
    return context.compatibility->render_mode.mode == GL_RENDER;
}

void report_primitive(Context& context, GLenum token, std::span<const ReportedVertex> vertices) {
    RenderModeState& state = context.compatibility->render_mode;
    if (state.mode == GL_SELECT) {
        for (const ReportedVertex& vertex : vertices) {
            state.nearest_hit = std::min(state.nearest_hit, saturate(vertex.window[2]));
            state.farthest_hit = std::max(state.farthest_hit, saturate(vertex.window[2]));
        }
        return;
    }
    state.feedback.append(static_cast<float>(token));
    if (token == GL_POLYGON_TOKEN)
        state.feedback.append(static_cast<float>(vertices.size()));
    for (const ReportedVertex& vertex : vertices)
        append_vertex(state, vertex);
}

void report_raster_position(Context& context, GLenum token) {
    const RasterPosition& raster = context.state.current.raster;
    const ReportedVertex vertex{raster.window, raster.color, raster.texture_coords[0]};
    // Setting the position is a hit, and drawing at it is feedback.
    if (context.compatibility->render_mode.mode == (token == GL_POINT_TOKEN ? GL_SELECT : GL_FEEDBACK))
        report_primitive(context, token, {&vertex, 1});
}

GLint api::RenderMode(Context& context, GLenum mode) {
    RenderModeState& state = context.compatibility->render_mode;
    one_of("render mode", mode, {GL_RENDER, GL_SELECT, GL_FEEDBACK});
    if ((mode == GL_SELECT && !state.selection.is_set) || (mode == GL_FEEDBACK && !state.feedback.is_set))
        invalid_operation("%s has no buffer", token_name(mode).c_str());
    write_hit_record(state);
    const bool overflowed = state.selection.used > state.selection.storage.size() ||
                            state.feedback.used > state.feedback.storage.size();
    const GLint result = overflowed ? -1 : state.hit_count + static_cast<GLint>(state.feedback.used);
    state.selection.used = state.feedback.used = state.hit_count = 0;
    state.names.clear();
    state.mode = mode;
    return result;
}

void api::FeedbackBuffer(Context& context, GLsizei size, GLenum type, GLfloat* values) {
    RenderModeState& state = context.compatibility->render_mode;
    in_range("feedback type", type, GL_2D, GL_4D_COLOR_TEXTURE);
    state.feedback = checked_buffer(state, GL_FEEDBACK, size, values);
    state.feedback_type = type;
}

void api::SelectBuffer(Context& context, GLsizei size, GLuint* values) {
    RenderModeState& state = context.compatibility->render_mode;
    state.selection = checked_buffer(state, GL_SELECT, size, values);
}

void api::PassThrough(Context& context, GLfloat token) {
    RenderModeState& state = context.compatibility->render_mode;
    if (state.mode != GL_FEEDBACK)
        return;
    state.feedback.append(GL_PASS_THROUGH_TOKEN);
    state.feedback.append(token);
}

void api::InitNames(Context& context) {
    if (RenderModeState* state = selecting(context)) {
        write_hit_record(*state);
        state->names.clear();
    }
}

void api::PushName(Context& context, GLuint name) {
    if (RenderModeState* state = selecting(context)) {
        if (state->names.size() == kMaxNameStackDepth)
            fail(GL_STACK_OVERFLOW, "the stack holds its limit of %u names", kMaxNameStackDepth);
        write_hit_record(*state);
        state->names.push_back(name);
    }
}

void api::PopName(Context& context) {
    if (RenderModeState* state = selecting(context)) {
        if (state->names.empty())
            fail(GL_STACK_UNDERFLOW, "no name has been pushed");
        write_hit_record(*state);
        state->names.pop_back();
    }
}

void api::LoadName(Context& context, GLuint name) {
    if (RenderModeState* state = selecting(context)) {
        if (state->names.empty())
            invalid_operation("no name has been pushed");
        write_hit_record(*state);
        state->names.back() = name;
    }
}

} // namespace tepui::gl

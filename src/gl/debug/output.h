#pragma once

#include "gl/dispatch/types.h"

#include <deque>
#include <optional>
#include <string>
#include <vector>

namespace tepui::gl {

class Context;

constexpr unsigned kMaxDebugMessageLength = 4096; // with its final null
constexpr unsigned kMaxLoggedMessages = 64;
constexpr unsigned kMaxDebugGroups = 64;

struct DebugMessage {
    GLenum source = GL_DEBUG_SOURCE_API;
    GLenum type = GL_DEBUG_TYPE_ERROR;
    GLuint id = 0;
    GLenum severity = GL_DEBUG_SEVERITY_HIGH;
    std::string text;
};

// One call of glDebugMessageControl. A later rule overrides an earlier one.
struct DebugRule {
    GLenum source = GL_DONT_CARE;
    GLenum type = GL_DONT_CARE;
    GLenum severity = GL_DONT_CARE;
    std::optional<GLuint> id;
    bool enabled = false;

    // Whether it speaks of every message that the other does.
    bool covers(const DebugRule& other) const;
};

struct DebugGroup {
    DebugMessage message;
    std::vector<DebugRule> rules;
};

struct DebugState {
    explicit DebugState(bool is_debug_context);

    bool enabled;
    bool synchronous = false; // which it always is
    GLDEBUGPROC callback = nullptr;
    const void* user_parameter = nullptr;
    std::vector<DebugGroup> groups;
    std::deque<DebugMessage> log;
};

// Gives the message to the callback or the log, if it is enabled.
void send_debug_message(Context& context, DebugMessage message);

// The part of glGetPointerv that is about the callback.
std::optional<void*> debug_pointer(const Context& context, GLenum name);

} // namespace tepui::gl

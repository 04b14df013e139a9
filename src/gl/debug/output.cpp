#include "gl/debug/output.h"

#include "gl/context/context.h"
#include "gl/state/get.h"

#include <algorithm>
#include <cstring>

namespace tepui::gl {
namespace {

void check_type(GLenum type) {
    if (type < GL_DEBUG_TYPE_MARKER || type > GL_DEBUG_TYPE_POP_GROUP)
        in_range("type", type, GL_DEBUG_TYPE_ERROR, GL_DEBUG_TYPE_OTHER);
}

void check_severity(GLenum severity) {
    if (severity != GL_DEBUG_SEVERITY_NOTIFICATION)
        in_range("severity", severity, GL_DEBUG_SEVERITY_HIGH, GL_DEBUG_SEVERITY_LOW);
}

void check_own_source(GLenum source) {
    one_of("source", source, {GL_DEBUG_SOURCE_APPLICATION, GL_DEBUG_SOURCE_THIRD_PARTY});
}

std::string checked_text(const GLchar* text, GLsizei length) {
    const size_t size = !text ? 0 : length < 0 ? std::strlen(text) : length;
    if (size >= kMaxDebugMessageLength)
        invalid_value("the message has %zu characters, and must have fewer than %u", size,
                      kMaxDebugMessageLength);
    return {text, text + size};
}

bool is_wanted(const DebugState& debug, const DebugMessage& message) {
    const DebugRule exact{message.source, message.type, message.severity, message.id};
    bool wanted = true;
    for (const DebugRule& rule : debug.groups.back().rules)
        wanted = rule.covers(exact) ? rule.enabled : wanted;
    return wanted;
}

void add_rule(DebugState& debug, const DebugRule& rule) {
    std::vector<DebugRule>& rules = debug.groups.back().rules;
    std::erase_if(rules, [&](const DebugRule& earlier) { return rule.covers(earlier); });
    rules.push_back(rule);
}

template <typename T>
void append(T*& values, std::type_identity_t<T> value) {
    if (values)
        *values++ = value;
}

} // namespace

bool DebugRule::covers(const DebugRule& other) const {
    const auto matches = [](GLenum own, GLenum others) { return own == GL_DONT_CARE || own == others; };
    return matches(source, other.source) && matches(type, other.type) && matches(severity, other.severity) &&
           (!id || id == other.id);
}

DebugState::DebugState(bool is_debug_context)
    : enabled(is_debug_context), groups{{.rules = {{.severity = GL_DEBUG_SEVERITY_LOW}}}} {}

void send_debug_message(Context& context, DebugMessage message) {
    DebugState& debug = *context.debug;
    if (!debug.enabled || !is_wanted(debug, message))
        return;
    message.text.resize(std::min<size_t>(message.text.size(), kMaxDebugMessageLength - 1));
    if (debug.callback) {
        debug.callback(message.source, message.type, message.id, message.severity,
                       static_cast<GLsizei>(message.text.size()), message.text.c_str(), debug.user_parameter);
    } else if (debug.log.size() < kMaxLoggedMessages) {
        debug.log.push_back(std::move(message));
    }
}

std::optional<void*> debug_pointer(const Context& context, GLenum name) {
    switch (name) {
    case GL_DEBUG_CALLBACK_FUNCTION: return reinterpret_cast<void*>(context.debug->callback);
    case GL_DEBUG_CALLBACK_USER_PARAM: return const_cast<void*>(context.debug->user_parameter);
    default: return {};
    }
}

std::optional<Value> get_debug_state(Context& context, GLenum name) {
    const DebugState& debug = *context.debug;
    switch (name) {
    case GL_DEBUG_LOGGED_MESSAGES: return debug.log.size();
    case GL_DEBUG_NEXT_LOGGED_MESSAGE_LENGTH:
        return debug.log.empty() ? 0 : debug.log.front().text.size() + 1;
    case GL_DEBUG_GROUP_STACK_DEPTH: return debug.groups.size();
    case GL_MAX_DEBUG_MESSAGE_LENGTH: return kMaxDebugMessageLength;
    case GL_MAX_DEBUG_LOGGED_MESSAGES: return kMaxLoggedMessages;
    case GL_MAX_DEBUG_GROUP_STACK_DEPTH: return kMaxDebugGroups;
    case GL_MAX_LABEL_LENGTH: return kMaxLabelLength;
    default: return {};
    }
}

void api::DebugMessageCallback(Context& context, GLDEBUGPROC callback, const void* user_parameter) {
    context.debug->callback = callback;
    context.debug->user_parameter = user_parameter;
}

void api::DebugMessageControl(Context& context, GLenum source, GLenum type, GLenum severity, GLsizei count,
                              const GLuint* ids, GLboolean enabled) {
    if (source != GL_DONT_CARE)
        in_range("source", source, GL_DEBUG_SOURCE_API, GL_DEBUG_SOURCE_OTHER);
    if (type != GL_DONT_CARE)
        check_type(type);
    if (severity != GL_DONT_CARE)
        check_severity(severity);
    check_not_negative("the count", count);
    if (count > 0 && (source == GL_DONT_CARE || type == GL_DONT_CARE || severity != GL_DONT_CARE))
        invalid_operation("ids need a source and a type, and GL_DONT_CARE as the severity");
    if (count == 0)
        add_rule(*context.debug, {source, type, severity, {}, enabled != GL_FALSE});
    for (GLsizei index = 0; ids && index < count; ++index)
        add_rule(*context.debug, {source, type, severity, ids[index], enabled != GL_FALSE});
}

void api::DebugMessageInsert(Context& context, GLenum source, GLenum type, GLuint id, GLenum severity,
                             GLsizei length, const GLchar* text) {
    check_own_source(source);
    check_type(type);
    check_severity(severity);
    send_debug_message(context, {source, type, id, severity, checked_text(text, length)});
}

GLuint api::GetDebugMessageLog(Context& context, GLuint count, GLsizei room, GLenum* sources, GLenum* types,
                               GLuint* ids, GLenum* severities, GLsizei* lengths, GLchar* texts) {
    if (texts)
        check_not_negative("the size of the buffer", room);
    std::deque<DebugMessage>& log = context.debug->log;
    GLuint fetched = 0;
    for (; fetched < count && !log.empty(); ++fetched) {
        const DebugMessage& message = log.front();
        const auto length = static_cast<GLsizei>(message.text.size() + 1);
        if (texts) {
            if (length > room)
                break;
            texts = std::copy_n(message.text.c_str(), length, texts);
            room -= length;
        }
        append(sources, message.source);
        append(types, message.type);
        append(ids, message.id);
        append(severities, message.severity);
        append(lengths, length);
        log.pop_front();
    }
    return fetched;
}

void api::PushDebugGroup(Context& context, GLenum source, GLuint id, GLsizei length, const GLchar* text) {
    check_own_source(source);
    const DebugMessage message{source, GL_DEBUG_TYPE_PUSH_GROUP, id, GL_DEBUG_SEVERITY_NOTIFICATION,
                               checked_text(text, length)};
    std::vector<DebugGroup>& groups = context.debug->groups;
    if (groups.size() == kMaxDebugGroups)
        fail(GL_STACK_OVERFLOW, "the stack holds its limit of %u groups", kMaxDebugGroups);
    groups.push_back({message, groups.back().rules});
    send_debug_message(context, message);
}

void api::PopDebugGroup(Context& context) {
    std::vector<DebugGroup>& groups = context.debug->groups;
    if (groups.size() == 1)
        fail(GL_STACK_UNDERFLOW, "no group has been pushed");
    DebugMessage message = std::move(groups.back().message);
    message.type = GL_DEBUG_TYPE_POP_GROUP;
    groups.pop_back();
    send_debug_message(context, std::move(message));
}

} // namespace tepui::gl

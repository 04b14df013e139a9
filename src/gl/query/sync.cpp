#include "gl/query/sync.h"

#include "gl/command/stream.h"
#include "gl/context/objects.h"
#include "gl/state/value.h"

namespace tepui::gl {

namespace {

Sync* find_sync(const Context& context, GLsync handle) {
    const auto name = reinterpret_cast<uintptr_t>(handle);
    return name <= UINT32_MAX ? context.shared->syncs.find(static_cast<GLuint>(name)) : nullptr;
}

GLint parameter(Context& context, const Sync& sync, GLenum name) {
    switch (name) {
    case GL_OBJECT_TYPE: return GL_SYNC_FENCE;
    case GL_SYNC_CONDITION: return GL_SYNC_GPU_COMMANDS_COMPLETE;
    case GL_SYNC_FLAGS: return 0;
    case GL_SYNC_STATUS: return context.stream.wait(sync.step, 0) ? GL_SIGNALED : GL_UNSIGNALED;
    default: invalid_enum("sync parameter", name);
    }
}

} // namespace

Sync& checked_sync(const Context& context, GLsync handle) {
    Sync* sync = find_sync(context, handle);
    if (!sync)
        invalid_value("%p is no sync object", static_cast<void*>(handle));
    return *sync;
}

GLsync api::FenceSync(Context& context, GLenum condition, GLbitfield flags) {
    one_of("condition", condition, {GL_SYNC_GPU_COMMANDS_COMPLETE});
    if (flags != 0)
        invalid_value("the flags are not zero");
    const GLuint name = context.shared->syncs.generate();
    context.shared->syncs.insert(make_ref<Sync>(name, context.stream.last_step()));
    return reinterpret_cast<GLsync>(uintptr_t{name});
}

GLboolean api::IsSync(Context& context, GLsync handle) {
    return find_sync(context, handle) != nullptr;
}

void api::DeleteSync(Context& context, GLsync handle) {
    if (handle)
        context.shared->syncs.erase(checked_sync(context, handle).name);
}

GLenum api::ClientWaitSync(Context& context, GLsync handle, GLbitfield flags, GLuint64 timeout) try {
    const Step step = checked_sync(context, handle).step;
    if (flags & ~GL_SYNC_FLUSH_COMMANDS_BIT)
        invalid_value("the flags 0x%x have unknown bits", flags);
    if (context.stream.is_done(step))
        return GL_ALREADY_SIGNALED;
    if (!context.stream.wait(step, timeout))
        return GL_TIMEOUT_EXPIRED;
    return timeout == 0 ? GL_ALREADY_SIGNALED : GL_CONDITION_SATISFIED;
} catch (const Error& error) {
    report_error(context, error);
    return GL_WAIT_FAILED;
}

// The contexts of a share group have one stream, so the fence is already ahead of whatever comes next.
void api::WaitSync(Context& context, GLsync handle, GLbitfield flags, GLuint64 timeout) {
    checked_sync(context, handle);
    if (flags != 0 || timeout != GL_TIMEOUT_IGNORED)
        invalid_value("the flags must be zero, and the timeout GL_TIMEOUT_IGNORED");
}

void api::GetSynciv(Context& context, GLsync handle, GLenum name, GLsizei count, GLsizei* length,
                    GLint* values) {
    check_not_negative("the count", count);
    const GLint value = parameter(context, checked_sync(context, handle), name);
    store_result(count > 0 ? values : nullptr, value);
    store_result(length, count > 0 ? 1 : 0);
}

} // namespace tepui::gl

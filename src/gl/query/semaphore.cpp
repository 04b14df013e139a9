// EXT_semaphore. Such a semaphore is a shared timeline that counts its signals, as Vulkan's binary ones do.

#include "gl/command/stream.h"
#include "gl/context/objects.h"
#include "gl/state/value.h"

#include <unistd.h>

namespace tepui::gl {
namespace {

class Semaphore : public Object {
public:
    using Object::Object;

    Ref<hal::Timeline> timeline;
};

Semaphore& checked_semaphore(const Context& context, GLuint name) {
    Object* object = context.shared->semaphores.find(name);
    if (!object)
        invalid_value("%u is not the name of a semaphore", name);
    return static_cast<Semaphore&>(*object);
}

hal::Timeline& imported_timeline(const Context& context, GLuint name) {
    const Semaphore& semaphore = checked_semaphore(context, name);
    if (!semaphore.timeline)
        invalid_operation("semaphore %u has imported nothing", name);
    return *semaphore.timeline;
}

} // namespace

void api::GenSemaphoresEXT(Context& context, GLsizei n, GLuint* names) {
    generate_names(context.shared->semaphores, n, names);
    for (GLsizei index = 0; names && index < n; ++index)
        context.shared->semaphores.insert(make_ref<Semaphore>(names[index]));
}

void api::DeleteSemaphoresEXT(Context& context, GLsizei n, const GLuint* names) {
    delete_objects(context.shared->semaphores, n, names, [](Object&) {});
}

GLboolean api::IsSemaphoreEXT(Context& context, GLuint name) {
    return context.shared->semaphores.find(name) != nullptr;
}

// Only Direct3D's fences have parameters.
void api::SemaphoreParameterui64vEXT(Context&, GLuint, GLenum parameter, const GLuint64*) {
    invalid_enum("parameter of a semaphore", parameter);
}

void api::GetSemaphoreParameterui64vEXT(Context&, GLuint, GLenum parameter, GLuint64*) {
    invalid_enum("parameter of a semaphore", parameter);
}

void api::ImportSemaphoreFdEXT(Context& context, GLuint name, GLenum type, GLint fd) {
    one_of("handle type", type, {GL_HANDLE_TYPE_OPAQUE_FD_EXT});
    Semaphore& semaphore = checked_semaphore(context, name);
    const Ref<hal::Timeline> timeline = fd < 0 ? nullptr : context.device->open_shared_timeline(fd);
    if (!timeline)
        invalid_value("descriptor %d is not a semaphore of this driver", fd);
    semaphore.timeline = timeline;
    close(fd);
}

// The host waits and signals in the device's place, which orders all memory; and images have no layouts.
void api::WaitSemaphoreEXT(Context& context, GLuint name, GLuint, const GLuint*, GLuint, const GLuint*,
                           const GLenum*) {
    hal::Timeline& timeline = imported_timeline(context, name);
    const hal::TimelinePoint signalled{&timeline, timeline.last_submitted()};
    context.device->wait({&signalled, 1}, false, hal::kForever);
}

void api::SignalSemaphoreEXT(Context& context, GLuint name, GLuint, const GLuint*, GLuint, const GLuint*,
                             const GLenum*) {
    hal::Timeline& timeline = imported_timeline(context, name);
    context.stream.finish();
    timeline.signal(timeline.last_submitted() + 1);
}

} // namespace tepui::gl

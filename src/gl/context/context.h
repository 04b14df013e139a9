#pragma once

#include "gl/context/dirty.h"
#include "gl/context/error.h"
#include "gl/context/limits.h"
#include "gl/context/share_group.h"
#include "gl/dispatch/api.h"
#include "gl/dispatch/table.h"
#include "gl/program/executable.h"

namespace tepui::gl {

// Everything that an entry point works on.
class Context {
public:
    static constexpr uint16_t kIdle = 0xffff;

    const Function* dispatch = nullptr;
    std::atomic<uint16_t> running = kIdle; // the slot of the function that is being called
    GLenum error = GL_NO_ERROR;
    DirtyFlags dirty = DirtyFlags::all();

    const Ref<hal::Device> device;
    const Ref<ShareGroup> shared;
    const Profile profile;

    ProgramState programs;
};

// The calling thread's, or null.
[[gnu::tls_model("initial-exec"), gnu::visibility("hidden")]] inline thread_local Context* current_context;

} // namespace tepui::gl

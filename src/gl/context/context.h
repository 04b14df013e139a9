#pragma once

#include "gl/buffer/bindings.h"
#include "gl/context/dirty.h"
#include "gl/context/error.h"
#include "gl/context/share_group.h"
#include "gl/context_desc.h"
#include "gl/dispatch/api.h"
#include "gl/dispatch/table.h"
#include "gl/draw/cache.h"
#include "gl/framebuffer/bindings.h"
#include "gl/program/executable.h"
#include "gl/query/bindings.h"
#include "gl/state/state.h"
#include "gl/texture/bindings.h"
#include "tepui/hal.h"

namespace tepui::gl {

class TransformFeedback;
class VertexArray;
struct Compatibility;
struct DebugState;

// Everything that an entry point works on. Each kind of object keeps its part in a header of its folder.
class Context : public ContextBuffers,
                public ContextTextures,
                public ContextFramebuffers,
                public ContextQueries {
public:
    Context(hal::Device& context_device, const ContextDesc& desc);
    ~Context();

    // Changes a value of the state, and notes it only if it differs.
    template <typename T>
    void update(T& value, const std::type_identity_t<T>& new_value, DirtyFlags flags) {
        if (value == new_value)
            return;
        value = new_value;
        dirty |= flags;
    }

    const Function* dispatch = nullptr;
    uint16_t running = 0; // the slot of the function that is being called
    GLenum error = GL_NO_ERROR;
    DirtyFlags dirty = DirtyFlags::all();

    const Ref<hal::Device> device;
    const hal::Capabilities& capabilities;
    const Ref<ShareGroup> shared;
    Stream& stream;
    DrawCache draw;

    State state;
    Matrices matrices;
    PixelStore pack;
    PixelStore unpack;
    ProgramState programs;

    NameTable<VertexArray> vertex_arrays;
    Ref<VertexArray> default_vertex_array;
    Ref<VertexArray> vertex_array;
    unsigned client_active_unit = 0;

    NameTable<TransformFeedback> transform_feedbacks;
    Ref<TransformFeedback> default_transform_feedback;
    Ref<TransformFeedback> transform_feedback;

    const std::unique_ptr<DebugState> debug;

    // The larger parts of the compatibility profile.
    const std::unique_ptr<Compatibility> compatibility;

    const ContextOptions options;
    const Profile profile;
    const DispatchTable execute_table;
    const std::string extension_string;
    const std::string version_string;
    const std::string language_string;
};

// The calling thread's, or null.
[[gnu::tls_model("initial-exec"), gnu::visibility("hidden")]] inline thread_local Context* current_context;

} // namespace tepui::gl

#pragma once

#include "gl/context/dirty.h"
#include "gl/context/error.h"
#include "gl/context/share_group.h"
#include "gl/dispatch/api.h"
#include "gl/dispatch/table.h"
#include "gl/program/executable.h"
#include "gl/state/state.h"

namespace tepui::gl {

class Framebuffer;
class Query;
class Surface;
class VertexArray;
struct Compatibility;

// What the last draw worked out, which holds until a dirty flag says otherwise.
struct DrawCache {
    Ref<Executable> executable;
    uint32_t client_attributes = 0; // those that each draw uploads
    uint32_t vertex_limit = 0;      // where the longest array in a buffer ends
    hal::IndexBuffer index_buffer;
    hal::Rect area;
    uint32_t samples = 1;
    uint8_t colors_without_alpha = 0;
    bool has_depth = false;
    bool has_stencil = false;
};

using TextureBindings = std::array<Ref<Texture>, kTextureTargetCount>;

// Everything that an entry point works on.
class Context {
public:
    Context(hal::Device& context_device, const Profile& context_profile, ShareGroup* share);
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

    Ref<Buffer> array_buffer;
    Ref<Buffer> pack_buffer;
    Ref<Buffer> unpack_buffer;
    Ref<Buffer> copy_read_buffer;
    Ref<Buffer> copy_write_buffer;

    NameTable<VertexArray> vertex_arrays;
    Ref<VertexArray> default_vertex_array;
    Ref<VertexArray> vertex_array;
    unsigned client_active_unit = 0;

    std::array<TextureBindings, kMaxTextureUnits> texture_units;
    TextureBindings default_textures;
    TextureBindings proxy_textures;
    TextureBindings black_textures; // which stand in for incomplete ones

    NameTable<Framebuffer> framebuffers;
    Ref<Framebuffer> default_framebuffer;
    Ref<Framebuffer> draw_framebuffer;
    Ref<Framebuffer> read_framebuffer;
    Ref<Renderbuffer> renderbuffer;
    Ref<Surface> draw_surface;
    Ref<Surface> read_surface;
    bool has_had_surface = false;

    NameTable<Query> queries;
    Ref<Query> occlusion_query;

    // The larger parts of the compatibility profile.
    const std::unique_ptr<Compatibility> compatibility;

    const Profile profile;
    const DispatchTable execute_table;
    const std::string extension_string;
    const std::string version_string;
};

// The calling thread's, or null.
[[gnu::tls_model("initial-exec"), gnu::visibility("hidden")]] inline thread_local Context* current_context;

} // namespace tepui::gl

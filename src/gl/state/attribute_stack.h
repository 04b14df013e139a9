#pragma once

#include "gl/context/context.h"
#include "gl/texture/texture.h"
#include "gl/vertex/vertex_array.h"

namespace tepui::gl {

struct SavedTexture {
    unsigned unit;
    Ref<Texture> texture;
    TextureParameters parameters;
};

// All of the state is saved. The mask says what to restore.
struct SavedAttributes {
    GLbitfield mask;
    State state;
    std::array<GLenum, hal::kMaxColorAttachments> draw_buffers;
    GLenum read_buffer;
    std::vector<SavedTexture> textures; // the default ones, and then the others that are bound
};

struct SavedClientAttributes {
    GLbitfield mask;
    PixelStore pack;
    PixelStore unpack;
    Ref<Buffer> pack_buffer;
    Ref<Buffer> unpack_buffer;
    Ref<Buffer> array_buffer;
    Ref<VertexArray> vertex_array;
    VertexArrayState arrays;
    unsigned client_active_unit;
    bool primitive_restart;
    GLuint restart_index;
};

} // namespace tepui::gl

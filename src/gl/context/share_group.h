#pragma once

#include "gl/context/name_table.h"

#include <atomic>
#include <mutex>

namespace tepui::gl {

class Buffer;
class Renderbuffer;
class Texture;

// The objects that contexts share. Once there are two contexts, the stubs hold the lock through every call,
// so no code under an entry point locks anything.
class ShareGroup : public RefCounted {
public:
    std::recursive_mutex mutex;
    std::atomic<bool> has_several_contexts = false;

    NameTable<Buffer> buffers;
    NameTable<Texture> textures;
    NameTable<Renderbuffer> renderbuffers;
    NameTable<Object> shaders_and_programs;
};

} // namespace tepui::gl

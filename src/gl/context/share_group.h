#pragma once

#include "gl/context/name_table.h"

#include <atomic>
#include <memory>
#include <mutex>

namespace tepui::hal {
class Device;
}

namespace tepui::gl {

class AssemblyProgram;
class AtiShader;
class Buffer;
class DisplayList;
class Renderbuffer;
class Sampler;
class Stream;
class Sync;
class Texture;

struct SharedObjects {
    NameTable<Buffer> buffers;
    NameTable<Texture> textures;
    NameTable<Sampler> samplers;
    NameTable<Renderbuffer> renderbuffers;
    NameTable<Sync> syncs;
    NameTable<DisplayList> display_lists;
    NameTable<AssemblyProgram> assembly_programs;
    NameTable<AtiShader> ati_shaders;
    NameTable<Object> shaders_and_programs;
    NameTable<Object> memory_objects;
    NameTable<Object> semaphores;
    std::unordered_map<std::string, std::string> named_strings; // by path
};

// What contexts share. Once two threads could use it, the stubs hold the lock through every call, so no code
// under an entry point locks anything.
class ShareGroup : public RefCounted, public SharedObjects {
public:
    explicit ShareGroup(hal::Device& device);
    ~ShareGroup() override;

    // Returns once no call is running without the lock. The caller must not be in one.
    void start_locking();
    void add_context();
    // The objects go with the last context, although a window may still hold the group for its stream.
    void remove_context();

    std::recursive_mutex mutex;
    std::atomic<bool> needs_lock = false;
    std::atomic<bool> in_unlocked_call = false;
    const std::unique_ptr<Stream> stream;

private:
    unsigned context_count_ = 0;
};

} // namespace tepui::gl

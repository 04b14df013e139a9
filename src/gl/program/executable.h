#pragma once

#include "gl/context/name_table.h"
#include "gl/state/builtin_uniforms.h"
#include "gl/texture/target.h"
#include "tepui/hal.h"

namespace tepui::gl {

struct SamplerSlot {
    TextureTarget target = TextureTarget::D2;
    bool shadow = false;
    bool active = false;      // a slot that no shader reads needs no texture, and conflicts with none
    bool in_geometry = false; // a stage before rasterisation reads it
    uint8_t unit = 0;
};

struct BuiltinConstant {
    BuiltinUniform source;
    uint32_t offset = 0; // in the constants
};

// What a draw needs of a linked program. Whoever changes the current one sets Dirty::Constants, or
// Dirty::Textures for a sampler's unit. Other contexts see a change when they bind the program again.
class Executable : public RefCounted {
public:
    Ref<hal::Program> program;
    std::vector<uint8_t> constants;
    std::vector<BuiltinConstant> builtin_constants; // which the draw fills in
    std::vector<SamplerSlot> samplers;              // by texture slot
    uint32_t attributes = 0;                        // the input locations that it reads
    bool generated_vertex_stage = false;
};

// A context's part of the program objects.
struct ProgramState {
    Ref<Object> current;             // GL_CURRENT_PROGRAM
    Ref<Executable> without_shaders; // what draws when there is none
    GLenum rasterized_as = GL_FILL;  // or GL_POINT or GL_LINE, by the last draw's primitive
};

// A texture unit that samplers of two types use, which makes drawing an error.
std::optional<unsigned> find_contested_unit(std::span<const SamplerSlot> slots);

// What to draw with, or null to draw nothing; it may throw an Error. A draw calls it after Dirty::Program or
// Dirty::FixedFunction, and holds the result.
Executable* select_executable(Context& context);

// Called before the context goes, to finish the deletion of its current program.
void release_programs(Context& context);

} // namespace tepui::gl

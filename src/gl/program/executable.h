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

// A slot of the driver that shaders use.
struct ResourceSlot {
    uint8_t index = 0;
    hal::PipelineStages stages;
    bool written = false;
    const uint8_t* unit_value = nullptr; // among the program's uniforms

    // The texture unit, image unit or buffer binding point that fills it.
    unsigned unit() const { return *unit_value; }
};

// The input location that reads bytes 16 to 31 of an attribute with three or four 64-bit numbers.
struct UpperHalf {
    uint8_t location = 0;
    uint8_t attribute = 0;
};

// Bytes from one vertex to the next, for each buffer of transform feedback; 0 if it gets nothing.
using CaptureStrides = std::array<uint32_t, hal::kMaxCaptureBuffers>;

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

    std::vector<ResourceSlot> uniform_buffers;
    std::vector<ResourceSlot> storage_buffers;
    std::vector<ResourceSlot> counter_buffers;
    std::vector<UpperHalf> upper_halves;
    bool writes_viewport_index = false;
    std::optional<GLenum> tessellation_output;
    std::optional<GLenum> geometry_input;
    std::optional<GLenum> geometry_output;
    uint32_t advanced_blending = 0;
};

// A context's part of the program objects.
struct ProgramState {
    NameTable<Object> pipelines;
    Ref<Object> current;             // GL_CURRENT_PROGRAM
    Ref<Executable> without_shaders; // what draws when there is none
    GLenum rasterized_as = GL_FILL;  // or GL_POINT or GL_LINE, by the last draw's primitive
};

// A texture unit that samplers of two types use, which makes drawing an error.
std::optional<unsigned> find_contested_unit(std::span<const SamplerSlot> slots);

// What to draw with, or null to draw nothing; it may throw an Error. A draw calls it after Dirty::Program or
// Dirty::FixedFunction, and holds the result.
Executable* select_executable(Context& context);

// Throws if no compute shader is in use.
Executable& select_compute_executable(Context& context);

// Gives the encoder the uniforms. The built-in ones are read again only if `read_state` is set.
void set_constants(Context& context, Executable& executable, hal::BindPoint point, bool read_state);

// What glBeginTransformFeedback would record: the program object with the last stage before rasterisation.
struct CaptureSource {
    Object* program = nullptr;
    CaptureStrides strides{};
    std::array<uint8_t, hal::kMaxCaptureBuffers> streams{};
};
CaptureSource find_capture_source(Context& context);

// Called before the context goes, to finish the deletion of its current program.
void release_programs(Context& context);

} // namespace tepui::gl

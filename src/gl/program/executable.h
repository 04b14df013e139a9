#pragma once

#include "gl/command/resource.h"
#include "gl/context/name_table.h"
#include "gl/state/builtin_uniforms.h"
#include "gl/texture/target.h"
#include "tepui/hal.h"

namespace tepui::gl {

// A slot of the driver that shaders use.
struct ResourceSlot {
    uint8_t index = 0;
    hal::PipelineStages stages;
    bool written = false;
    const uint8_t* unit_value = nullptr; // among the program's uniforms

    // The texture unit, image unit or buffer binding point that fills it.
    unsigned unit() const { return *unit_value; }
};

// Of a sampler or an image.
struct TextureSlot : ResourceSlot {
    TextureTarget target = TextureTarget::D2;
    bool shadow = false;
    uint8_t scalar = 0;      // an ir::Scalar
    bool is_fetched = false; // by texelFetch, which always decodes sRGB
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

// The values of one program's uniforms. Whoever changes them sets Dirty::Constants, or for a unit
// Dirty::Textures or Dirty::ShaderBuffers. Other contexts see a change when they bind the program again.
class UniformValues : public RefCounted {
public:
    std::vector<uint8_t> constants;
    std::vector<BuiltinConstant> builtin_constants; // which the draw fills in
    std::array<std::vector<uint8_t>, 5> units;      // by ir::ResourceKind and slot

    std::vector<uint8_t>& units_of(ir::ResourceKind kind) { return units[static_cast<unsigned>(kind)]; }
};

// What a draw or a dispatch needs of the programs in use.
class Executable : public RefCounted {
public:
    struct Constants {
        Ref<UniformValues> values;
        uint32_t offset = 0;
    };

    Ref<hal::Program> program;
    Step last_use = 0;
    std::vector<Constants> constants;

    std::vector<TextureSlot> samplers;
    std::vector<TextureSlot> images;
    std::vector<ResourceSlot> uniform_buffers;
    std::vector<ResourceSlot> storage_buffers;
    std::vector<ResourceSlot> counter_buffers; // slots of storage buffers too

    // The attributes that it reads, each at the input location of its number. 64-bit numbers are read as
    // words.
    uint32_t attributes = 0;
    std::vector<UpperHalf> upper_halves;

    bool generated_vertex_stage = false;
    bool has_control_stage = false;
    bool has_fragment_stage = false;
    bool writes_viewport_index = false;
    bool reads_facing = false;
    bool smooths = false;            // lines or points, in place of the device
    bool numbers_primitives = false; // or vertices, so that it sees where a draw starts
    // GL_POINTS, GL_LINES, GL_TRIANGLES or, for the input, their adjacency forms; nothing without the stage.
    std::optional<GLenum> tessellation_output;
    std::optional<GLenum> geometry_input;
    std::optional<GLenum> geometry_output;
    CaptureStrides capture_strides{};

    uint8_t color_outputs = 0;      // the locations that it writes; all for gl_FragColor
    bool has_second_color = false;  // for dual-source blending
    uint32_t advanced_blending = 0; // a bit for each hal::AdvancedBlend after None
};

// A context's part of the program objects.
struct ProgramState {
    Ref<Object> current;            // GL_CURRENT_PROGRAM
    Ref<Object> pipeline;           // which counts only if there is no current program
    Ref<RefCounted> fixed_stages;   // what stands in for missing shaders
    GLenum rasterized_as = GL_FILL; // or GL_POINT or GL_LINE, by the last draw's primitive
    GLuint compiler_threads = UINT32_MAX;
    NameTable<Object> pipelines;
    std::array<std::vector<uint32_t>, 6> subroutines; // by ir::Stage and location

    uint32_t subroutine(unsigned stage, unsigned location) const {
        return location < subroutines[stage].size() ? subroutines[stage][location] : 0;
    }
};

// A texture unit that samplers of two types use, which makes drawing an error.
std::optional<unsigned> find_contested_unit(std::span<const TextureSlot> slots);

// What to draw with, or null to draw nothing; it may throw an Error. A draw calls it after Dirty::Program or
// Dirty::FixedFunction, and holds the result.
Executable* select_executable(Context& context);
// Throws if no compute shader is in use.
Executable& select_compute_executable(Context& context);

// Gives the encoder the uniforms. The built-in ones are read again only if `read_state` is set.
void set_constants(Context& context, const Executable& executable, hal::BindPoint point, bool read_state);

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

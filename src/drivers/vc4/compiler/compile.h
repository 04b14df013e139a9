#pragma once

#include "compiler/analysis/usage.h"
#include "compiler/lower/texture_state.h"
#include "drivers/gpu_base/compile_error.h"
#include "tepui/program.h"

// The QPU back end. The hardware leaves vertex formats, blending and some of sampling to shaders, so a
// program is compiled for keys of that state.
namespace tepui::vc4 {

constexpr unsigned kMaxAttributes = 8;
constexpr unsigned kMaxVaryings = 32; // scalars
constexpr unsigned kMaxTextures = 16;

// What the driver writes into a shader's stream of uniforms.
enum class UniformKind : uint8_t {
    Literal,  // `data` itself
    Constant, // the word of the constants at `data`
    // For loads at a computed offset, from the constants or, if `data` is 1, from the shader's own table.
    MemoryAddress,
    MemoryLimit, // the offset of the last word
    StreamAddress,
    ViewportScale, // along axis `data`
    DepthOffset,
    FlippedOrigin, // FragCoord.y in the first row of memory
    BlendColor,
    BlendAlpha,
    Stencil, // word `data` of the setup
    // Of slot `data`.
    TextureBase,
    TextureSampling,
    TextureCube,
    TextureCubeAndLevel,
    Border,
    LodBias,
    TexelWidth,
    TexelHeight,
};

struct Uniform {
    UniformKind kind = UniformKind::Literal;
    uint32_t data = 0;

    bool operator==(const Uniform&) const = default;
};

struct TextureKey {
    compiler::TextureState state;
    bool is_depth = false;
    bool has_border = false;
    bool has_bias = false;
    std::array<bool, 2> saturates{}; // s and t, for GL_CLAMP

    bool operator==(const TextureKey&) const = default;
};
using TextureKeys = std::array<TextureKey, kMaxTextures>;

struct VertexKey {
    TextureKeys textures;
    std::array<Format, kMaxAttributes> formats{}; // in the order of LinkedProgram::attributes
    bool writes_point_size = false;

    bool operator==(const VertexKey&) const = default;
};

struct FragmentKey {
    TextureKeys textures;
    hal::AttachmentBlend blend;
    std::optional<hal::LogicOp> logic_op;
    uint8_t generated_varyings = 0; // that come first: two for a point, and one for a line
    uint8_t stencil_words = 0;
    bool tests_depth_or_stencil = false;
    bool swaps_red_and_blue = false;
    bool has_alpha = true;
    bool is_srgb = false;
    bool flips_y = false;
    bool flips_point_coord = false;

    bool operator==(const FragmentKey&) const = default;
};

struct Binary {
    std::vector<uint64_t> code;
    std::vector<Uniform> uniforms;
    std::array<uint8_t, kMaxAttributes> attribute_words{}; // how many of each it reads
    unsigned registers = 0;                                // the most in use at once
};

// A limit of the hardware that a shader exceeds.
using gpu_base::CompileError;

// Lowered stages. The binner runs the coordinate shader, which is the vertex shader less its varyings.
struct LinkedProgram {
    // Throws CompileError, as do the functions below.
    explicit LinkedProgram(hal::ProgramDesc desc);

    std::unique_ptr<ir::Shader> vertex, coordinate, fragment;
    compiler::ShaderUsage vertex_usage, fragment_usage;
    std::vector<uint32_t> attributes; // the locations that are read
};

Binary compile_vertex(const LinkedProgram& program, const VertexKey& key, bool is_coordinate);
Binary compile_fragment(const LinkedProgram& program, const FragmentKey& key);

// With four floats in each attribute.
VertexKey plain_vertex_key();

// The three shaders for the plainest state, with their statistics.
std::vector<hal::Listing> list(const LinkedProgram& program);
std::string print(const Binary& binary);

} // namespace tepui::vc4

#pragma once

#include "compiler/ir/shader.h"

#include <map>
#include <optional>

// The assembly languages of ARB_vertex_program and ARB_fragment_program.
namespace tepui::arb {

struct Limits {
    uint32_t instructions = 16384;
    uint32_t temporaries = 256;
    uint32_t address_registers = 1;
    uint32_t parameters = 2048;
    uint32_t attributes = 16;
    uint32_t environment_parameters = 256;
    uint32_t local_parameters = 1024;
    uint32_t program_matrices = 8;
    uint32_t lights = 8;
    uint32_t clip_planes = 8;
    uint32_t texture_coords = 8;
    uint32_t texture_units = 16;
    uint32_t draw_buffers = 8;
    uint32_t vertex_units = 1; // without ARB_vertex_blend
};

enum class Opcode : uint8_t {
#define OPCODE(name, ...) name,
#include "compiler/arb/opcodes.def"
#undef OPCODE
};

// What a binding stands for: one vector of a built-in variable, under GLSL's name where GLSL has one.
struct Binding {
    std::string_view variable; // empty for a constant
    std::string_view member;
    std::string_view suffix; // of a matrix's name, such as "Inverse"
    uint32_t element = 0;
    uint32_t column = 0;
    std::array<float, 4> constant{};

    bool operator==(const Binding&) const = default;
};

enum class File : uint8_t { Temporary, Address, Attribute, Parameter, Result };
constexpr unsigned kFileCount = 5;

struct Register {
    File file = File::Temporary;
    int32_t index = 0;
    std::optional<uint8_t> address; // the register that is added to the index
};

struct Source {
    static constexpr uint8_t kZero = 4;
    static constexpr uint8_t kOne = 5;

    Register from;
    std::array<uint8_t, 4> swizzle{0, 1, 2, 3};
    uint8_t negated = 0; // a bit for each component
};

struct Instruction {
    Opcode opcode = Opcode::MOV;
    bool saturate = false;
    uint8_t write_mask = 0xf;
    uint8_t texture_unit = 0;
    Register destination;
    std::vector<Source> sources;
};

enum class Option : uint8_t {
    PositionInvariant,
    Fastest,
    Nicest,
    LinearFog,
    ExpFog,
    Exp2Fog,
    Shadow,
    DrawBuffers,
    OriginUpperLeft,
    PixelCenterInteger,
};

struct Program {
    const std::vector<Binding>& bound(File file) const { return bindings[static_cast<unsigned>(file)]; }

    ir::Stage stage = ir::Stage::Vertex;
    Flags<Option> options;
    std::vector<Instruction> instructions;
    std::array<std::vector<Binding>, kFileCount> bindings; // of attributes, parameters and results
    std::map<uint32_t, ir::ImageShape> textures;           // by unit
    uint32_t temporaries = 0;
    uint32_t address_registers = 0;
};

struct Diagnostic {
    size_t position = 0; // in bytes
    std::string message; // "LINE(COLUMN): error: what"
};

// Empty, with the first fault in `error`, if the text is not a valid program within the limits.
std::optional<Program> parse(std::string_view text, ir::Stage stage, const Limits& limits, Diagnostic& error);

// What ARB_fragment_program counts, where KIL is a texture instruction.
struct TextureUse {
    uint32_t instructions = 0;
    uint32_t indirections = 1;
};
TextureUse count_texture_use(const Program& program);

// The shader has the variables that GLSL would give it. Its parameters are the uniform array
// gl_VertexParameters or gl_FragmentParameters, and a sampler's name ends in its texture unit.
std::unique_ptr<ir::Shader> translate(const Program& program);

} // namespace tepui::arb

#pragma once

#include "compiler/ir/shader.h"
#include "compiler/lower/texture_state.h"
#include "drivers/lima/compiler/uniforms.h"

namespace tepui::lima {

// What compiling throws for a shader that the hardware cannot run. The text names the limit.
struct Unsupported {
    std::string reason;
};

[[noreturn, gnu::format(printf, 1, 2)]] void refuse(const char* format, ...);
[[noreturn]] void refuse_operation(const ir::Instr& instr);

// A shader reads the colour attachment as if it were bound here.
constexpr uint32_t kAttachmentSlot = ~0u;

struct Varyings {
    uint32_t count = 0;
    uint32_t flat = 0; // a bit for each
};

// Its outputs are the position, the varyings, and then any point size.
struct VertexCode {
    std::vector<uint8_t> bytes;
    UniformTable uniforms;
    std::vector<uint32_t> attributes; // the location of each stream
    uint32_t last_attribute_read = 0;
    uint32_t varying_count = 0;
    uint32_t flat_varyings = 0;
    bool writes_point_size = false;
};

struct FragmentCode {
    std::vector<uint8_t> bytes;
    UniformTable uniforms;
    std::vector<uint32_t> textures; // the slot of each
    uint32_t rectangles = 0;        // a bit for each of those that is sampled in texels
    uint32_t instruction_count = 0;
    uint32_t stack_vectors = 0;
    uint32_t color_register = 0;
    std::optional<uint32_t> depth_register;
    bool discards = false;
};

// Lowers two prepared shaders, and numbers the varyings that are read from 0.
Varyings link(ir::Shader& vertex, ir::Shader& fragment);

// These consume a linked shader.
VertexCode compile_vertex(ir::Shader& shader, Varyings varyings);
FragmentCode compile_fragment(ir::Shader& shader, std::span<const compiler::TextureState> textures,
                              bool has_logic_op);

// Two shaders that the driver needs: one that gives texture 0 at varying 0, and one that gives white.
FragmentCode texel_shader();
FragmentCode white_shader();

// A line of statistics, and then the instructions.
std::string disassemble(const VertexCode& code);
std::string disassemble(const FragmentCode& code);

} // namespace tepui::lima

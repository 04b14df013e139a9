#pragma once

#include "gl/assembly/state.h"
#include "gl/program/variant_key.h"

#include <optional>

// ATI_fragment_shader, whose instructions become GLSL as they are given.
namespace tepui::gl {

constexpr unsigned kAtiRegisters = 6;

// What a definition has said so far.
struct AtiCode {
    // A pass has routing instructions and then arithmetic.
    enum class Phase : uint8_t { FirstRouting, FirstArithmetic, SecondRouting, SecondArithmetic };

    // Statements that change `registers[]`, with `before[]` for scratch and sampleN(vec3) for unit N.
    std::string text;
    Phase phase = Phase::FirstRouting;
    unsigned pairs = 0;              // in this pass
    GLenum unpaired_color = GL_NONE; // the last instruction, if it was for colour
    std::string color_result;        // of that instruction, before its modifiers
    uint8_t routed = 0;              // the registers of this pass
    uint8_t sampled = 0;
    uint8_t coordinates_with_r = 0;
    uint8_t coordinates_with_q = 0;
    bool first_pass_reads_colors = false;
    bool is_valid = false;
    std::array<std::optional<Vec4>, kAtiConstants> constants;
};

class AtiShader : public Object {
public:
    using Object::Object;

    AtiCode code;
    ProgramsByKey<FixedFragmentKey> linked;
};

AtiShader& bound_ati_shader(const Context& context);
// Null if it is disabled or not valid.
AtiShader* enabled_ati_shader(const Context& context);
Vec4 ati_constant(const Context& context, unsigned index);

} // namespace tepui::gl

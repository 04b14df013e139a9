// The fixed fragment functions of GL 2.1, sections 3.8.13 to 3.10, as GLSL.

#include "gl/assembly/ati_shader.h"
#include "gl/program/variant_key.h"
#include "util/bits.h"
#include "util/log.h"

namespace tepui::gl {

namespace {

constexpr char kHeader[] = "#version 120\n#extension GL_ARB_texture_rectangle : enable\n";

// By TextureTarget, as in the names of sampler types and texture functions.
constexpr const char* kTargetNames[kFixedTargetCount] = {"1D", "2D", "2DRect", "3D", "Cube"};

std::string declare_sampler(const TextureUnitKey& key, unsigned unit) {
    return strprintf("uniform sampler%s%s Texture%u;\n", kTargetNames[static_cast<unsigned>(key.target)],
                     key.shadow ? "Shadow" : "", unit);
}

std::string sample(const TextureUnitKey& key, unsigned unit) {
    const bool is_cube = key.target == TextureTarget::Cube;
    return strprintf("    vec4 texel%u = %s%s%s(Texture%u, gl_TexCoord[%u]%s);\n", unit,
                     key.shadow ? "shadow" : "texture", kTargetNames[static_cast<unsigned>(key.target)],
                     is_cube ? "" : "Proj", unit, unit, is_cube ? ".xyz" : "");
}

std::string source(const FixedFragmentKey& key, unsigned unit, GLenum token) {
    switch (token) {
    case GL_ZERO: return "vec4(0)";
    case GL_ONE: return "vec4(1)";
    case GL_PREVIOUS: return "color";
    case GL_PRIMARY_COLOR: return "gl_Color";
    case GL_CONSTANT: return strprintf("gl_TextureEnvColor[%u]", unit);
    case GL_TEXTURE: return strprintf("texel%u", unit);
    }
    // A unit that is not enabled gives an undefined value.
    const unsigned other = token - GL_TEXTURE0;
    return other < kMaxTextureCoords && key.enabled_units >> other & 1 ? strprintf("texel%u", other)
                                                                       : "vec4(1)";
}

std::string argument(const FixedFragmentKey& key, unsigned unit, const CombinerKey& combiner,
                     unsigned index) {
    const GLenum operand = combiner.operands[index];
    const bool inverted = operand == GL_ONE_MINUS_SRC_COLOR || operand == GL_ONE_MINUS_SRC_ALPHA;
    const bool of_alpha = operand == GL_SRC_ALPHA || operand == GL_ONE_MINUS_SRC_ALPHA;
    return strprintf("(%s%s%s)", inverted ? "1.0 - " : "", source(key, unit, combiner.sources[index]).c_str(),
                     of_alpha ? ".aaaa" : "");
}

// A vec4, of which the caller takes the colour or the alpha.
std::string combine(const FixedFragmentKey& key, unsigned unit, const CombinerKey& combiner) {
    const auto arg = [&](unsigned index) { return argument(key, unit, combiner, index); };
    if (combiner.adds_products && (combiner.function == GL_ADD || combiner.function == GL_ADD_SIGNED))
        return arg(0) + " * " + arg(1) + " + " + arg(2) + " * " + arg(3) +
               (combiner.function == GL_ADD ? "" : " - 0.5");
    switch (combiner.function) {
    case GL_REPLACE: return arg(0);
    case GL_MODULATE: return arg(0) + " * " + arg(1);
    case GL_ADD: return arg(0) + " + " + arg(1);
    case GL_ADD_SIGNED: return arg(0) + " + " + arg(1) + " - 0.5";
    case GL_SUBTRACT: return arg(0) + " - " + arg(1);
    case GL_MODULATE_ADD_ATI: return arg(0) + " * " + arg(2) + " + " + arg(1);
    case GL_MODULATE_SIGNED_ADD_ATI: return arg(0) + " * " + arg(2) + " + " + arg(1) + " - 0.5";
    case GL_MODULATE_SUBTRACT_ATI: return arg(0) + " * " + arg(2) + " - " + arg(1);
    case GL_INTERPOLATE: return "mix(" + arg(1) + ", " + arg(0) + ", " + arg(2) + ")";
    default: return "vec4(4.0 * dot(" + arg(0) + ".rgb - 0.5, " + arg(1) + ".rgb - 0.5))";
    }
}

unsigned scale_of(const CombinerKey& combiner) {
    return combiner.function == GL_DOT3_RGB_EXT || combiner.function == GL_DOT3_RGBA_EXT ? 1 : combiner.scale;
}

std::string apply_unit(const FixedFragmentKey& key, unsigned unit) {
    const CombinerKey& rgb = key.units[unit].rgb;
    const CombinerKey& alpha =
        rgb.function == GL_DOT3_RGBA || rgb.function == GL_DOT3_RGBA_EXT ? rgb : key.units[unit].alpha;
    return strprintf("    color = limit(vec4((%s).rgb * %u.0, (%s).a * %u.0));\n",
                     combine(key, unit, rgb).c_str(), scale_of(rgb), combine(key, unit, alpha).c_str(),
                     scale_of(alpha));
}

const char* fog_factor(FogMode mode) {
    switch (mode) {
    case kLinearFog: return "(gl_Fog.end - gl_FogFragCoord) * gl_Fog.scale";
    case kExpFog: return "exp(-gl_Fog.density * gl_FogFragCoord)";
    default: return "exp(-gl_Fog.density * gl_Fog.density * gl_FogFragCoord * gl_FogFragCoord)";
    }
}

std::string declarations(const FixedFragmentKey& key) {
    std::string text = kHeader;
    text +=
        key.unclamped ? "#define limit(color) (color)\n" : "#define limit(color) clamp(color, 0.0, 1.0)\n";
    for (const unsigned unit : SetBits(key.enabled_units))
        text += declare_sampler(key.units[unit], unit);
    return text;
}

// The end of main, from `color`.
std::string finish(const FixedFragmentKey& key) {
    std::string text;
    if (key.color_sum)
        text += "    color.rgb = limit(color.rgb + gl_SecondaryColor.rgb);\n";
    if (key.fog_mode)
        text += strprintf("    color.rgb = mix(gl_Fog.color.rgb, limit(color.rgb), clamp(%s, 0.0, 1.0));\n",
                          fog_factor(key.fog_mode));
    return text + "    gl_FragColor = color;\n}\n";
}

} // namespace

std::string fixed_fragment_source(const FixedFragmentKey& key) {
    std::string text = declarations(key) + "void main() {\n    vec4 color = gl_Color;\n";
    for (const unsigned unit : SetBits(key.enabled_units))
        text += sample(key.units[unit], unit);
    for (const unsigned unit : SetBits(key.enabled_units))
        text += apply_unit(key, unit);
    return text + finish(key);
}

std::string ati_fragment_source(const FixedFragmentKey& key, const std::string& instructions) {
    constexpr const char* kCoordinates[kFixedTargetCount] = {"s", "st", "st", "stp", "stp"};
    std::string text = declarations(key) + strprintf("uniform vec4 AtiConstants[%u];\n", kAtiConstants);
    for (unsigned unit = 0; unit < kAtiRegisters; ++unit) {
        const auto target = static_cast<unsigned>(key.units[unit].target);
        const std::string texel =
            key.enabled_units >> unit & 1
                ? strprintf("texture%s(Texture%u, at.%s)", kTargetNames[target], unit, kCoordinates[target])
                : "vec4(0, 0, 0, 1)";
        text += strprintf("vec4 sample%u(vec3 at) { return %s; }\n", unit, texel.c_str());
    }
    text += strprintf("void main() {\n    vec4 registers[%u], before[%u];\n", kAtiRegisters, kAtiRegisters);
    for (unsigned index = 0; index < kAtiRegisters; ++index)
        text += strprintf("    registers[%u] = vec4(0);\n", index);
    return text + instructions + "    vec4 color = registers[0];\n" + finish(key);
}

} // namespace tepui::gl

// The gl_Max* constants.
#include "compiler/glsl/builtins/variables.h"

namespace tepui::glsl {
namespace {

struct Row {
    std::string_view name;
    int Limits::*limit;
    Availability available;
    int divisor = 1;
};

constexpr Availability kVectorLimits{410, 100, {ARB_ES2_compatibility}};

constexpr Row kRows[] = {
    {"gl_MaxVertexAttribs", &Limits::vertex_attribs, kAlways},
    {"gl_MaxVertexTextureImageUnits", &Limits::vertex_texture_units, kAlways},
    {"gl_MaxCombinedTextureImageUnits", &Limits::combined_texture_units, kAlways},
    {"gl_MaxTextureImageUnits", &Limits::fragment_texture_units, kAlways},
    {"gl_MaxDrawBuffers", &Limits::draw_buffers, kAlways},
    {"gl_MaxVertexUniformComponents", &Limits::vertex_uniform_components, kDesktop},
    {"gl_MaxFragmentUniformComponents", &Limits::fragment_uniform_components, kDesktop},
    {"gl_MaxVaryingFloats", &Limits::varying_components, kDesktop.until(420, 0)},
    {"gl_MaxVertexUniformVectors", &Limits::vertex_uniform_components, kVectorLimits, 4},
    {"gl_MaxFragmentUniformVectors", &Limits::fragment_uniform_components, kVectorLimits, 4},
    {"gl_MaxVaryingVectors", &Limits::varying_components, kVectorLimits.until(0, 300), 4},
    {"gl_MaxLights", &Limits::lights, kCompatibility},
    {"gl_MaxClipPlanes", &Limits::clip_planes, kCompatibility},
    {"gl_MaxTextureUnits", &Limits::texture_units, kCompatibility},
    {"gl_MaxTextureCoords", &Limits::texture_coords, kCompatibility},
};

} // namespace

Symbol* declare_builtin_constant(Context& c, Name& name) {
    for (const Row& row : kRows) {
        if (row.name != name.text || !c.has(row.available))
            continue;
        return c.arena.make<Symbol>(Symbol{
            .name = &name,
            .type = int_type(),
            .storage = Storage::Const,
            .precision = c.language.es ? ir::Precision::Medium : ir::Precision::None,
            .constant = make_scalar_constant(c, int_type(), c.limits().*row.limit / row.divisor).constant});
    }
    return nullptr;
}

} // namespace tepui::glsl

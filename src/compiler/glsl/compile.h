#pragma once

#include "compiler/ir/shader.h"

namespace tepui::glsl {

// The values of the gl_Max* constants.
struct Limits {
    int vertex_attribs = 16;
    int vertex_uniform_components = 16384;
    int fragment_uniform_components = 16384;
    int varying_components = 128;
    int vertex_texture_units = 16;
    int fragment_texture_units = 16;
    int combined_texture_units = 32;
    int draw_buffers = 8;
    int texture_units = 8;
    int texture_coords = 8;
    int lights = 8;
    int clip_planes = 8;
    int min_texel_offset = -8;
    int max_texel_offset = 7;
    int min_gather_offset = -32;
    int max_gather_offset = 31;
};

struct Options {
    bool es_context = false;   // a source without #version is ES 1.00, not 1.10
    bool core_context = false; // refuses the compatibility profile
    // The highest versions that the context accepts; 0 for none.
    unsigned desktop_version = 120;
    unsigned es_version = 100;
    // Whether the context offers an extension, named as in #extension. Null offers all that we know.
    bool (*has_extension)(const void* context, std::string_view name) = nullptr;
    const void* context = nullptr;
    Limits limits;
};

// One compiled shader object, for the linker. Nothing is optimised, and calls to other shaders of the stage
// are unresolved. Locations and bindings are -1 unless the source gives them.
//
// Built-ins that have no ir::Builtin are ordinary variables under their GLSL names, present only if used:
// uniforms such as gl_DepthRange, attributes such as gl_Vertex, varyings such as gl_TexCoord, and gl_FragData
// (at location 0). Initialisers of globals that are not constant run in a function of their own.
struct Unit {
    std::unique_ptr<ir::Shader> shader; // null if compilation failed
    std::string log;                    // lines of "STRING:LINE(COLUMN): error: message", and warnings
    unsigned version = 0;
    bool es = false;
    // To be called before main; or null.
    ir::Function* global_initializer = nullptr;
    // Global arrays declared without a size. Their type has the largest index used, plus one.
    std::vector<ir::Variable*> implicitly_sized;
    // The outputs that the source assigns to, even if only in dead code.
    std::vector<ir::Variable*> written_outputs;
};

// `strings` are those of glShaderSource, which messages and __FILE__ count.
Unit compile(std::span<const std::string_view> strings, ir::Stage stage, const Options& options);

} // namespace tepui::glsl

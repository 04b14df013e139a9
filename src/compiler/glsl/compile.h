#pragma once

#include "compiler/glsl/interface.h"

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

    int dual_source_draw_buffers = 1;
    int samples = 4;
    int viewports = 16;
    int uniform_locations = 4096;
    int uniform_buffer_bindings = 84;
    int storage_buffer_bindings = 96;
    int subroutines = 256;
    int subroutine_uniform_locations = 1024;
    int xfb_buffers = 4;
    int xfb_interleaved_components = 128;

    // Geometry, tessellation and compute shaders have the vertex stage's uniforms and texture units.
    int geometry_output_vertices = 256;
    int geometry_total_output_components = 1024;
    int geometry_invocations = 32;
    int vertex_streams = 4;
    int patch_vertices = 32;
    int patch_components = 120;
    int patch_total_output_components = 4096;
    int tessellation_level = 64;
    std::array<int, 3> workgroup_count{65535, 65535, 65535};
    std::array<int, 3> workgroup_size{1024, 1024, 64};
    int workgroup_invocations = 1024;

    // Every stage has as many of these as all stages together.
    int atomic_counters = 4096;
    int atomic_counter_bindings = 8;
    int atomic_counter_buffer_size = 16384;
    int image_units = 16;
    int image_samples = 4;
    int output_resources = 32;
};

// Departures from the specifications that some programs need. docs/configuration.md describes them.
enum class Workaround : uint8_t {
    CompatibilityShaders,
    AllExtensions,
    LateExtensionDirectives,
    BuiltinRedeclaration,
    InterpolationMismatch,
    ZeroVariables,
    AbsoluteRoots,
    InvariantPosition,
};
using Workarounds = Flags<Workaround>;

struct Options {
    bool es_context = false;   // a source without #version is ES 1.00, not 1.10
    bool core_context = false; // refuses the compatibility profile
    // The highest versions that the context accepts; 0 for none.
    unsigned desktop_version = 120;
    unsigned es_version = 100;
    // Whether the context offers an extension, named as in #extension. Null offers all that we know.
    bool (*has_extension)(const void* context, std::string_view name) = nullptr;
    // The string of ARB_shading_language_include with this absolute path, or null. It outlives the
    // compilation.
    const std::string* (*find_named_string)(const void* context, const std::string& path) = nullptr;
    const void* context = nullptr;
    std::span<const std::string> include_paths; // absolute
    Limits limits;
    unsigned default_desktop_version = 0; // of a source without #version, in place of 1.10
    Workarounds workarounds;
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
    Workarounds workarounds; // the linker applies some
    // To be called before main; or null.
    ir::Function* global_initializer = nullptr;
    // Global arrays declared without a size. Their type has the largest index used, plus one.
    std::vector<ir::Variable*> implicitly_sized;
    // The outputs that the source assigns to, even if only in dead code.
    std::vector<ir::Variable*> written_outputs;
    // By #pragma STDGL invariant(all). The next stage's inputs may then be invariant or not.
    bool invariant_outputs = false;
    // Whether the primary or secondary colour is redeclared `smooth`, which overrides the shade model.
    std::array<bool, 2> smooth_colors{};

    StageLayout layout;
    std::vector<Block> blocks;
    std::vector<VariableLayout> variable_layouts; // only of the variables that have any
    std::vector<SubroutineType> subroutine_types;
    std::vector<Subroutine> subroutines;
};

// `strings` are those of glShaderSource, which messages and __FILE__ count.
Unit compile(std::span<const std::string_view> strings, ir::Stage stage, const Options& options);

} // namespace tepui::glsl

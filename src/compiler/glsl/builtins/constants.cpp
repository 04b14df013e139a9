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

constexpr Availability kDesktopImages{420, 0, {ARB_shader_image_load_store}};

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
    {"gl_MaxVaryingComponents", &Limits::varying_components, {130}},
    {"gl_MaxClipDistances", &Limits::clip_planes, kClipDistances},
    {"gl_MaxCullDistances", &Limits::clip_planes, kCullDistances},
    {"gl_MaxCombinedClipAndCullDistances", &Limits::clip_planes, kCullDistances},
    {"gl_MinProgramTexelOffset", &Limits::min_texel_offset, kGpuShader4},
    {"gl_MaxProgramTexelOffset", &Limits::max_texel_offset, kGpuShader4},
    {"gl_MaxVertexOutputVectors", &Limits::varying_components, {0, 300}, 4},
    {"gl_MaxFragmentInputVectors", &Limits::varying_components, {0, 300}, 4},
    {"gl_MaxVertexOutputComponents", &Limits::varying_components, {150}},
    {"gl_MaxFragmentInputComponents", &Limits::varying_components, {150}},
    {"gl_MaxDualSourceDrawBuffersEXT", &Limits::dual_source_draw_buffers, {0, 0, {EXT_blend_func_extended}}},
    {"gl_MaxSamples", &Limits::samples, {450, 320, {ARB_ES3_1_compatibility, OES_sample_variables}}},
    {"gl_MaxViewports", &Limits::viewports, kViewportArrays},
    {"gl_MaxTransformFeedbackBuffers", &Limits::xfb_buffers, kEnhancedLayouts},
    {"gl_MaxTransformFeedbackInterleavedComponents", &Limits::xfb_interleaved_components, kEnhancedLayouts},
    {"gl_MaxGeometryVaryingComponents", &Limits::varying_components, {150}},
    {"gl_MaxGeometryOutputVertices", &Limits::geometry_output_vertices, kGeometryShaders},
    {"gl_MaxGeometryTotalOutputComponents", &Limits::geometry_total_output_components, kGeometryShaders},
    {"gl_MaxTessControlTotalOutputComponents", &Limits::patch_total_output_components, kTessellationShaders},
    {"gl_MaxTessPatchComponents", &Limits::patch_components, kTessellationShaders},
    {"gl_MaxPatchVertices", &Limits::patch_vertices, kTessellationShaders},
    {"gl_MaxTessGenLevel", &Limits::tessellation_level, kTessellationShaders},
    {"gl_MaxAtomicCounterBindings", &Limits::atomic_counter_bindings, kAtomicCounters},
    {"gl_MaxAtomicCounterBufferSize", &Limits::atomic_counter_buffer_size, kAtomicCounters},
    {"gl_MaxImageUnits", &Limits::image_units, kImages},
    {"gl_MaxImageSamples", &Limits::image_samples, kDesktopImages},
    {"gl_MaxCombinedImageUnitsAndFragmentOutputs", &Limits::output_resources, kDesktopImages},
    {"gl_MaxCombinedShaderOutputResources", &Limits::output_resources, {430, 310, {ARB_ES3_1_compatibility}}},
};

// Many names are "gl_Max", a stage and one of these.
constexpr Row kResources[] = {
    {"AtomicCounters", &Limits::atomic_counters, kAtomicCounters},
    {"AtomicCounterBuffers", &Limits::atomic_counter_bindings, kAtomicCounters},
    {"ImageUniforms", &Limits::image_units, kImages},
};

// These only follow the stages that came after the vertex and fragment stages.
constexpr Row kLaterStageResources[] = {
    {"UniformComponents", &Limits::vertex_uniform_components, kAlways},
    {"TextureImageUnits", &Limits::vertex_texture_units, kAlways},
    {"InputComponents", &Limits::varying_components, kAlways},
    {"OutputComponents", &Limits::varying_components, kAlways},
};

struct StagePrefix {
    std::string_view text;
    Availability available;
    unsigned later_resources; // how many of them it has
};

constexpr StagePrefix kStages[] = {
    {"gl_MaxVertex", kAlways},
    {"gl_MaxFragment", kAlways},
    {"gl_MaxCombined", kAlways},
    {"gl_MaxGeometry", kGeometryShaders, 4},
    {"gl_MaxTessControl", kTessellationShaders, 4},
    {"gl_MaxTessEvaluation", kTessellationShaders, 4},
    {"gl_MaxCompute", kComputeShaders, 2},
};

const Row* find_in(const Context& c, std::span<const Row> rows, std::string_view name) {
    for (const Row& row : rows) {
        if (row.name == name && c.has(row.available))
            return &row;
    }
    return nullptr;
}

const Row* find_row(const Context& c, std::string_view name) {
    const Row* row = find_in(c, kRows, name);
    for (const StagePrefix& stage : kStages) {
        if (row || !name.starts_with(stage.text))
            continue;
        const std::string_view rest = name.substr(stage.text.size());
        // The desktop names the atomic counters and images of stages that a version lacks.
        if (c.has(stage.available) || !c.language.es)
            row = find_in(c, kResources, rest);
        if (!row && c.has(stage.available))
            row = find_in(c, {kLaterStageResources, stage.later_resources}, rest);
    }
    return row;
}

template <typename Value>
Symbol* make_constant(Context& c, Name& name, const Type* type, const Value* values) {
    const std::span<uint64_t> bits = allocate_constant(c, type);
    for (uint64_t& scalar : bits)
        scalar = static_cast<uint32_t>(*values++);
    const ir::Precision precision = type->is_scalar() ? ir::Precision::Medium : ir::Precision::High;
    return c.arena.make<Symbol>(Symbol{.name = &name,
                                       .type = type,
                                       .storage = Storage::Const,
                                       .precision = c.language.es ? precision : ir::Precision::None,
                                       .constant = bits.data()});
}

} // namespace

Symbol* declare_builtin_constant(Context& c, Name& name) {
    if (const Row* row = find_row(c, name.text)) {
        const int value = c.limits().*row->limit / row->divisor;
        return make_constant(c, name, int_type(), &value);
    }
    if (name.text == "gl_MaxComputeWorkGroupCount" && c.has(kComputeShaders))
        return make_constant(c, name, int_type(3), c.limits().workgroup_count.data());
    if (name.text == "gl_MaxComputeWorkGroupSize" && c.has(kComputeShaders))
        return make_constant(c, name, int_type(3), c.limits().workgroup_size.data());
    if (name.text != "gl_WorkGroupSize" || !c.is_stage(kCompute))
        return nullptr;
    if (!c.unit.layout.workgroup_size)
        c.fail("gl_WorkGroupSize is used before a layout declares the size");
    return make_constant(c, name, uint_type(3), c.unit.layout.workgroup_size->data());
}

} // namespace tepui::glsl

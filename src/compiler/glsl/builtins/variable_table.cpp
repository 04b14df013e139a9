#include "compiler/glsl/builtins/variable_table.h"

#include "compiler/glsl/builtins/words.h"

namespace tepui::glsl {
namespace {

using B = ir::Builtin;
using Row = VariableRow;
using ir::Precision;
using enum VariableRole;
using enum Redeclaration;

constexpr Availability kOldVertex = kCompatibility.in(kVertex);
constexpr Availability kOldOutput = kCompatibility.in(kBeforeRaster);
constexpr Availability kPointSizeExtension = Availability{150, 0, {OES_geometry_point_size}}.in(kGeometry);
constexpr Availability kLayerOutput{0, 0, {ARB_shader_viewport_layer_array, AMD_vertex_shader_layer}};
constexpr Availability kViewportOutput{
    0, 0, {ARB_shader_viewport_layer_array, AMD_vertex_shader_viewport_index}};
constexpr Availability kDrawParameters = Availability{460}.in(kVertex);
constexpr Availability kDrawParametersArb = Availability{0, 0, {ARB_shader_draw_parameters}}.in(kVertex);
constexpr Availability kSamples = kSampleVariables.in(kFragment);
constexpr Availability kSecondColor =
    Availability{0, 0, {EXT_blend_func_extended}}.until(0, 300).in(kFragment);
constexpr Availability kInCompute = kAlways.in(kCompute);
constexpr Availability kOldFragment = kCompatibility.in(kFragment);
constexpr Availability kFragmentColors = kAlways.until(420, 300).in(kFragment);

constexpr Row old_uniform(std::string_view name, std::string_view type, int Limits::*length = nullptr) {
    return {name, type, Uniform, kCompatibility, B::None, Nothing, length};
}

constexpr Row mediump(Row row) {
    row.precision = Precision::Medium;
    return row;
}

// Of the rows with one name, the first that is available counts.
constexpr Row kRows[] = {
    {"gl_Position", "vec4", PerVertex, kAlways.in(kBeforeRaster), B::Position, Invariance},
    mediump({"gl_PointSize", "float", PerVertex, Availability{0, 100}.until(0, 300).in(kVertex), B::PointSize,
             Invariance}),
    {"gl_PointSize", "float", PerVertex, kAlways.in(kVertex), B::PointSize, Invariance},
    {"gl_PointSize", "float", PerVertex, kPointSizeExtension, B::PointSize, Invariance},
    {"gl_PointSize", "float", PerVertex,
     Availability{150, 0, {OES_tessellation_point_size}}.in(kTessellation), B::PointSize, Invariance},
    {"gl_ClipDistance", "float[]", PerVertex, kClipDistances.in(kBeforeRaster), B::ClipDistance, Size,
     &Limits::clip_planes},
    {"gl_CullDistance", "float[]", PerVertex, kCullDistances.in(kBeforeRaster), B::CullDistance, Size,
     &Limits::clip_planes},
    {"gl_Layer", "int", Output, kAlways.in(kGeometry), B::Layer},
    {"gl_Layer", "int", Output, kLayerOutput.in(kVertex | kTessEvaluation), B::Layer},
    {"gl_ViewportIndex", "int", Output, kViewportArrays.in(kGeometry), B::ViewportIndex},
    {"gl_ViewportIndex", "int", Output, kViewportOutput.in(kVertex | kTessEvaluation), B::ViewportIndex},

    {"gl_VertexID", "int", System, kGpuShader4.in(kVertex), B::VertexIndex},
    {"gl_InstanceID", "int", System,
     Availability{140, 300, {ARB_draw_instanced, EXT_gpu_shader4}}.in(kVertex), B::InstanceIndex},
    {"gl_InstanceIDARB", "int", System, Availability{0, 0, {ARB_draw_instanced}}.in(kVertex),
     B::InstanceIndex},
    {"gl_InstanceIDEXT", "int", System, Availability{0, 0, {EXT_draw_instanced}}.in(kVertex),
     B::InstanceIndex},
    {"gl_BaseVertex", "int", System, kDrawParameters, B::IndexedBaseVertex},
    {"gl_BaseInstance", "int", System, kDrawParameters, B::BaseInstance},
    {"gl_DrawID", "int", System, kDrawParameters, B::DrawIndex},
    {"gl_BaseVertexARB", "int", System, kDrawParametersArb, B::IndexedBaseVertex},
    {"gl_BaseInstanceARB", "int", System, kDrawParametersArb, B::BaseInstance},
    {"gl_DrawIDARB", "int", System, kDrawParametersArb, B::DrawIndex},

    {"gl_PatchVerticesIn", "int", System, kAlways.in(kTessellation), B::PatchVertices},
    {"gl_PrimitiveID", "int", System, kAlways.in(kTessellation), B::PrimitiveId},
    {"gl_InvocationID", "int", System, kAlways.in(kTessControl), B::InvocationId},
    {"gl_TessCoord", "vec3", System, kAlways.in(kTessEvaluation), B::TessCoord},
    {"gl_TessLevelOuter", "float[4]", PatchOutput, kAlways.in(kTessControl), B::TessLevelOuter},
    {"gl_TessLevelInner", "float[2]", PatchOutput, kAlways.in(kTessControl), B::TessLevelInner},
    {"gl_TessLevelOuter", "float[4]", PatchInput, kAlways.in(kTessEvaluation), B::TessLevelOuter},
    {"gl_TessLevelInner", "float[2]", PatchInput, kAlways.in(kTessEvaluation), B::TessLevelInner},

    {"gl_BoundingBox", "vec4[2]", PatchOutput, Availability{0, 320}.in(kTessControl)},
    {"gl_BoundingBoxARB", "vec4[2]", PatchOutput,
     Availability{0, 0, {ARB_ES3_2_compatibility}}.in(kTessControl)},
    {"gl_BoundingBoxOES", "vec4[2]", PatchOutput,
     Availability{0, 0, {OES_primitive_bounding_box}}.in(kTessControl)},
    {"gl_BoundingBoxEXT", "vec4[2]", PatchOutput,
     Availability{0, 0, {EXT_primitive_bounding_box}}.in(kTessControl)},

    {"gl_PrimitiveIDIn", "int", System, kAlways.in(kGeometry), B::PrimitiveId},
    {"gl_PrimitiveID", "int", Output, kAlways.in(kGeometry), B::PrimitiveId},
    {"gl_InvocationID", "int", System, kGeometryInvocations, B::InvocationId},

    {"gl_NumWorkGroups", "uvec3", System, kInCompute, B::WorkgroupCount},
    {"gl_WorkGroupID", "uvec3", System, kInCompute, B::WorkgroupId},
    {"gl_LocalInvocationID", "uvec3", System, kInCompute, B::LocalInvocationId},
    {"gl_GlobalInvocationID", "uvec3", System, kInCompute, B::GlobalInvocationId},
    {"gl_LocalInvocationIndex", "uint", System, kInCompute, B::LocalInvocationIndex},

    {"gl_SubGroupSizeARB", "uint", System, kBallots, B::SubgroupSize},
    {"gl_SubGroupInvocationARB", "uint", System, kBallots, B::SubgroupInvocation},
    {"gl_SubGroupEqMaskARB", "uint64_t", Derived, kBallots},
    {"gl_SubGroupGeMaskARB", "uint64_t", Derived, kBallots},
    {"gl_SubGroupGtMaskARB", "uint64_t", Derived, kBallots},
    {"gl_SubGroupLeMaskARB", "uint64_t", Derived, kBallots},
    {"gl_SubGroupLtMaskARB", "uint64_t", Derived, kBallots},

    mediump({"gl_FragCoord", "vec4", System, Availability{0, 100}.until(0, 300).in(kFragment), B::FragCoord}),
    {"gl_FragCoord", "vec4", System, kAlways.in(kFragment), B::FragCoord, Conventions},
    {"gl_FrontFacing", "bool", System, kAlways.in(kFragment), B::FrontFacing},
    mediump({"gl_PointCoord", "vec2", System, kAlways.in(kFragment), B::PointCoord}),
    {"gl_ClipDistance", "float[]", Input, kClipDistances.in(kFragment), B::ClipDistance, Size,
     &Limits::clip_planes},
    {"gl_CullDistance", "float[]", Input, kCullDistances.in(kFragment), B::CullDistance, Size,
     &Limits::clip_planes},
    {"gl_PrimitiveID", "int", FlatInput,
     Availability{150, 320, {OES_geometry_shader, EXT_gpu_shader4}}.in(kFragment), B::PrimitiveId},
    {"gl_Layer", "int", FlatInput,
     Availability{430, 320, {ARB_fragment_layer_viewport, OES_geometry_shader}}.in(kFragment), B::Layer},
    {"gl_ViewportIndex", "int", FlatInput,
     Availability{430, 0, {ARB_fragment_layer_viewport, OES_viewport_array}}.in(kFragment), B::ViewportIndex},
    {"gl_HelperInvocation", "bool", System, Availability{450, 310, {ARB_ES3_1_compatibility}}.in(kFragment),
     B::HelperInvocation},
    {"gl_SampleID", "int", System, kSamples, B::SampleId, Nothing, nullptr, Precision::Low},
    mediump({"gl_SamplePosition", "vec2", System, kSamples, B::SamplePosition}),
    {"gl_SampleMaskIn", "int[1]", System,
     Availability{400, 320, {ARB_gpu_shader5, OES_sample_variables}}.in(kFragment), B::SampleMaskIn},
    {"gl_SampleMask", "int[1]", Output, kSamples, B::SampleMask},
    {"gl_NumSamples", "int", Uniform, kSampleVariables, B::None, Nothing, nullptr, Precision::Low},
    {"gl_FragStencilRefARB", "int", Output, Availability{0, 0, {ARB_shader_stencil_export}}.in(kFragment),
     B::FragStencil},
    {"gl_FragStencilRefAMD", "int", Output, Availability{0, 0, {AMD_shader_stencil_export}}.in(kFragment),
     B::FragStencil},
    mediump({"gl_SecondaryFragColorEXT", "vec4", Output, kSecondColor}),
    mediump({"gl_SecondaryFragDataEXT", "vec4[N]", Output, kSecondColor, B::None, Nothing,
             &Limits::dual_source_draw_buffers}),
    mediump({"gl_FragColor", "vec4", Output, kFragmentColors, B::FragColor}),
    mediump({"gl_FragData", "vec4[N]", Output, kFragmentColors, B::None, Nothing, &Limits::draw_buffers}),
    mediump({"gl_LastFragData", "vec4[N]", Derived, kFramebufferFetch.until(420, 300), B::None, Coherence,
             &Limits::draw_buffers}),
    {"gl_FragDepth", "float", Output, Availability{110, 300}.in(kFragment), B::FragDepth, Depth},
    {"gl_FragDepthEXT", "float", Output, Availability{0, 0, {EXT_frag_depth}}.in(kFragment), B::FragDepth},
    {"gl_DepthRange", "gl_DepthRangeParameters", Uniform, kAlways},

    {"gl_Vertex", "vec4", Input, kOldVertex},
    {"gl_Normal", "vec3", Input, kOldVertex},
    {"gl_Color", "vec4", Input, kOldVertex},
    {"gl_SecondaryColor", "vec4", Input, kOldVertex},
    {"gl_FogCoord", "float", Input, kOldVertex},
    {"gl_MultiTexCoord0", "vec4", Input, kOldVertex},
    {"gl_MultiTexCoord1", "vec4", Input, kOldVertex},
    {"gl_MultiTexCoord2", "vec4", Input, kOldVertex},
    {"gl_MultiTexCoord3", "vec4", Input, kOldVertex},
    {"gl_MultiTexCoord4", "vec4", Input, kOldVertex},
    {"gl_MultiTexCoord5", "vec4", Input, kOldVertex},
    {"gl_MultiTexCoord6", "vec4", Input, kOldVertex},
    {"gl_MultiTexCoord7", "vec4", Input, kOldVertex},

    {"gl_ClipVertex", "vec4", PerVertex, kOldOutput},
    {"gl_FrontColor", "vec4", PerVertex, kOldOutput, B::None, Interpolation},
    {"gl_BackColor", "vec4", PerVertex, kOldOutput, B::None, Interpolation},
    {"gl_FrontSecondaryColor", "vec4", PerVertex, kOldOutput, B::None, Interpolation},
    {"gl_BackSecondaryColor", "vec4", PerVertex, kOldOutput, B::None, Interpolation},
    {"gl_TexCoord", "vec4[]", PerVertex, kOldOutput, B::None, Size, &Limits::texture_coords},
    {"gl_FogFragCoord", "float", PerVertex, kOldOutput},
    {"gl_Color", "vec4", Input, kOldFragment, B::None, Interpolation},
    {"gl_SecondaryColor", "vec4", Input, kOldFragment, B::None, Interpolation},
    {"gl_TexCoord", "vec4[]", Input, kOldFragment, B::None, Size, &Limits::texture_coords},
    {"gl_FogFragCoord", "float", Input, kOldFragment},

    // Each mat4 also has its Inverse, Transpose and InverseTranspose.
    old_uniform("gl_ModelViewMatrix", "mat4"),
    old_uniform("gl_ProjectionMatrix", "mat4"),
    old_uniform("gl_ModelViewProjectionMatrix", "mat4"),
    old_uniform("gl_TextureMatrix", "mat4[N]", &Limits::texture_coords),
    old_uniform("gl_NormalMatrix", "mat3"),
    old_uniform("gl_NormalScale", "float"),
    old_uniform("gl_ClipPlane", "vec4[N]", &Limits::clip_planes),
    old_uniform("gl_Point", "gl_PointParameters"),
    old_uniform("gl_FrontMaterial", "gl_MaterialParameters"),
    old_uniform("gl_BackMaterial", "gl_MaterialParameters"),
    old_uniform("gl_LightSource", "gl_LightSourceParameters[N]", &Limits::lights),
    old_uniform("gl_LightModel", "gl_LightModelParameters"),
    old_uniform("gl_FrontLightModelProduct", "gl_LightModelProducts"),
    old_uniform("gl_BackLightModelProduct", "gl_LightModelProducts"),
    old_uniform("gl_FrontLightProduct", "gl_LightProducts[N]", &Limits::lights),
    old_uniform("gl_BackLightProduct", "gl_LightProducts[N]", &Limits::lights),
    old_uniform("gl_TextureEnvColor", "vec4[N]", &Limits::texture_units),
    old_uniform("gl_EyePlaneS", "vec4[N]", &Limits::texture_coords),
    old_uniform("gl_EyePlaneT", "vec4[N]", &Limits::texture_coords),
    old_uniform("gl_EyePlaneR", "vec4[N]", &Limits::texture_coords),
    old_uniform("gl_EyePlaneQ", "vec4[N]", &Limits::texture_coords),
    old_uniform("gl_ObjectPlaneS", "vec4[N]", &Limits::texture_coords),
    old_uniform("gl_ObjectPlaneT", "vec4[N]", &Limits::texture_coords),
    old_uniform("gl_ObjectPlaneR", "vec4[N]", &Limits::texture_coords),
    old_uniform("gl_ObjectPlaneQ", "vec4[N]", &Limits::texture_coords),
    old_uniform("gl_Fog", "gl_FogParameters"),
};

struct StructRow {
    std::string_view name;
    std::string_view members; // each type is that of the names after it
    Availability available = kCompatibility;
};

constexpr StructRow kStructs[] = {
    {"gl_DepthRangeParameters", "float near far diff", kAlways},
    {"gl_PointParameters", "float size sizeMin sizeMax fadeThresholdSize distanceConstantAttenuation "
                           "distanceLinearAttenuation distanceQuadraticAttenuation"},
    {"gl_MaterialParameters", "vec4 emission ambient diffuse specular float shininess"},
    {"gl_LightSourceParameters",
     "vec4 ambient diffuse specular position halfVector vec3 spotDirection float spotExponent spotCutoff "
     "spotCosCutoff constantAttenuation linearAttenuation quadraticAttenuation"},
    {"gl_LightModelParameters", "vec4 ambient"},
    {"gl_LightModelProducts", "vec4 sceneColor"},
    {"gl_LightProducts", "vec4 ambient diffuse specular"},
    {"gl_FogParameters", "vec4 color float density start end scale"},
};

} // namespace

bool VariableRow::has_name(std::string_view wanted) const {
    if (!wanted.starts_with(name))
        return false;
    const std::string_view rest = wanted.substr(name.size());
    return rest.empty() || (type.starts_with("mat4") &&
                            (rest == "Inverse" || rest == "Transpose" || rest == "InverseTranspose"));
}

std::span<const Row> variable_rows() {
    return kRows;
}

const Type* find_builtin_struct(const Context& c, std::string_view name) {
    for (const StructRow& row : kStructs) {
        if (row.name != name || !c.has(row.available))
            continue;
        std::vector<ir::Member> members;
        const Type* type = nullptr;
        for (std::string_view rest = row.members; !rest.empty();) {
            const std::string_view word = take_word(rest);
            if (const Type* named = find_builtin_type(word).type)
                type = named;
            else
                members.push_back(
                    {std::string(word), type, c.language.es ? Precision::High : Precision::None});
        }
        return ir::struct_type(std::string(name), std::move(members));
    }
    return nullptr;
}

const Row* find_variable_row(const Context& c, std::string_view name) {
    for (const Row& row : kRows) {
        if (row.has_name(name) && c.has(row.available))
            return &row;
    }
    return nullptr;
}

const Type* type_of(const Context& c, const Row& row) {
    const size_t bracket = row.type.find('[');
    const std::string_view name = row.type.substr(0, bracket);
    const Type* type = name.starts_with("gl_") ? find_builtin_struct(c, name) : find_builtin_type(name).type;
    if (bracket == std::string_view::npos)
        return type;
    const char size = row.type[bracket + 1];
    return ir::array_type(type, size == ']' ? 0 : size == 'N' ? c.limits().*row.length : size - '0');
}

} // namespace tepui::glsl

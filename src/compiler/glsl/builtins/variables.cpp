#include "compiler/glsl/builtins/variables.h"

#include "compiler/glsl/builtins/words.h"
#include "compiler/glsl/sema/blocks.h"
#include "compiler/glsl/sema/declarations.h"
#include "compiler/glsl/sema/expressions.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

using B = ir::Builtin;
using ir::Precision;

// A member of gl_PerVertex is an output, and an element of gl_in or gl_out where a stage has those.
enum class Role : uint8_t { Input, FlatInput, PatchInput, System, Output, PatchOutput, PerVertex, Uniform };
using enum Role;

// What a redeclaration may change.
enum class Change : uint8_t { Nothing, Size, Interpolation, Conventions, Depth, Invariance };

struct Row {
    std::string_view name;
    std::string_view type; // ends in "[]" if the shader gives the size, or in "[N]" if `length` does
    Role role;
    Availability available;
    B builtin = B::None;
    Change change = Change::Nothing;
    int Limits::*length = nullptr;
    Precision precision = Precision::High;
};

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
    return {name, type, Uniform, kCompatibility, B::None, Change::Nothing, length};
}

constexpr Row mediump(Row row) {
    row.precision = Precision::Medium;
    return row;
}

// Of the rows with one name, the first that is available counts.
constexpr Row kRows[] = {
    {"gl_Position", "vec4", PerVertex, kAlways.in(kBeforeRaster), B::Position, Change::Invariance},
    mediump({"gl_PointSize", "float", PerVertex, Availability{0, 100}.until(0, 300).in(kVertex), B::PointSize,
             Change::Invariance}),
    {"gl_PointSize", "float", PerVertex, kAlways.in(kVertex), B::PointSize, Change::Invariance},
    {"gl_PointSize", "float", PerVertex, kPointSizeExtension, B::PointSize, Change::Invariance},
    {"gl_PointSize", "float", PerVertex,
     Availability{150, 0, {OES_tessellation_point_size}}.in(kTessellation), B::PointSize, Change::Invariance},
    {"gl_ClipDistance", "float[]", PerVertex, kClipDistances.in(kBeforeRaster), B::ClipDistance, Change::Size,
     &Limits::clip_planes},
    {"gl_CullDistance", "float[]", PerVertex, kCullDistances.in(kBeforeRaster), B::CullDistance, Change::Size,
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
    {"gl_BaseVertex", "int", System, kDrawParameters, B::BaseVertex},
    {"gl_BaseInstance", "int", System, kDrawParameters, B::BaseInstance},
    {"gl_DrawID", "int", System, kDrawParameters, B::DrawIndex},
    {"gl_BaseVertexARB", "int", System, kDrawParametersArb, B::BaseVertex},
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

    mediump({"gl_FragCoord", "vec4", System, Availability{0, 100}.until(0, 300).in(kFragment), B::FragCoord}),
    {"gl_FragCoord", "vec4", System, kAlways.in(kFragment), B::FragCoord, Change::Conventions},
    {"gl_FrontFacing", "bool", System, kAlways.in(kFragment), B::FrontFacing},
    mediump({"gl_PointCoord", "vec2", System, kAlways.in(kFragment), B::PointCoord}),
    {"gl_ClipDistance", "float[]", Input, kClipDistances.in(kFragment), B::ClipDistance, Change::Size,
     &Limits::clip_planes},
    {"gl_CullDistance", "float[]", Input, kCullDistances.in(kFragment), B::CullDistance, Change::Size,
     &Limits::clip_planes},
    {"gl_PrimitiveID", "int", FlatInput,
     Availability{150, 320, {OES_geometry_shader, EXT_gpu_shader4}}.in(kFragment), B::PrimitiveId},
    {"gl_Layer", "int", FlatInput,
     Availability{430, 320, {ARB_fragment_layer_viewport, OES_geometry_shader}}.in(kFragment), B::Layer},
    {"gl_ViewportIndex", "int", FlatInput,
     Availability{430, 0, {ARB_fragment_layer_viewport, OES_viewport_array}}.in(kFragment), B::ViewportIndex},
    {"gl_HelperInvocation", "bool", System, Availability{450, 310, {ARB_ES3_1_compatibility}}.in(kFragment),
     B::HelperInvocation},
    {"gl_SampleID", "int", System, kSamples, B::SampleId, Change::Nothing, nullptr, Precision::Low},
    mediump({"gl_SamplePosition", "vec2", System, kSamples, B::SamplePosition}),
    {"gl_SampleMaskIn", "int[1]", System,
     Availability{400, 320, {ARB_gpu_shader5, OES_sample_variables}}.in(kFragment), B::SampleMaskIn},
    {"gl_SampleMask", "int[1]", Output, kSamples, B::SampleMask},
    {"gl_NumSamples", "int", Uniform, kSampleVariables, B::None, Change::Nothing, nullptr, Precision::Low},
    {"gl_FragStencilRefARB", "int", Output, Availability{0, 0, {ARB_shader_stencil_export}}.in(kFragment),
     B::FragStencil},
    {"gl_FragStencilRefAMD", "int", Output, Availability{0, 0, {AMD_shader_stencil_export}}.in(kFragment),
     B::FragStencil},
    mediump({"gl_SecondaryFragColorEXT", "vec4", Output, kSecondColor}),
    mediump({"gl_SecondaryFragDataEXT", "vec4[N]", Output, kSecondColor, B::None, Change::Nothing,
             &Limits::dual_source_draw_buffers}),
    mediump({"gl_FragColor", "vec4", Output, kFragmentColors, B::FragColor}),
    mediump(
        {"gl_FragData", "vec4[N]", Output, kFragmentColors, B::None, Change::Nothing, &Limits::draw_buffers}),
    {"gl_FragDepth", "float", Output, Availability{110, 300}.in(kFragment), B::FragDepth, Change::Depth},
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
    {"gl_FrontColor", "vec4", PerVertex, kOldOutput, B::None, Change::Interpolation},
    {"gl_BackColor", "vec4", PerVertex, kOldOutput, B::None, Change::Interpolation},
    {"gl_FrontSecondaryColor", "vec4", PerVertex, kOldOutput, B::None, Change::Interpolation},
    {"gl_BackSecondaryColor", "vec4", PerVertex, kOldOutput, B::None, Change::Interpolation},
    {"gl_TexCoord", "vec4[]", PerVertex, kOldOutput, B::None, Change::Size, &Limits::texture_coords},
    {"gl_FogFragCoord", "float", PerVertex, kOldOutput},
    {"gl_Color", "vec4", Input, kOldFragment, B::None, Change::Interpolation},
    {"gl_SecondaryColor", "vec4", Input, kOldFragment, B::None, Change::Interpolation},
    {"gl_TexCoord", "vec4[]", Input, kOldFragment, B::None, Change::Size, &Limits::texture_coords},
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

const Type* find_struct(const Context& c, std::string_view name) {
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

bool has_name(const Row& row, std::string_view name) {
    if (!name.starts_with(row.name))
        return false;
    const std::string_view rest = name.substr(row.name.size());
    return rest.empty() || (row.type.starts_with("mat4") &&
                            (rest == "Inverse" || rest == "Transpose" || rest == "InverseTranspose"));
}

const Row* find_row(const Context& c, std::string_view name) {
    for (const Row& row : kRows) {
        if (has_name(row, name) && c.has(row.available))
            return &row;
    }
    return nullptr;
}

const Type* type_of(const Context& c, const Row& row) {
    const size_t bracket = row.type.find('[');
    const std::string_view name = row.type.substr(0, bracket);
    const Type* type = name.starts_with("gl_") ? find_struct(c, name) : find_builtin_type(name).type;
    if (bracket == std::string_view::npos)
        return type;
    const char size = row.type[bracket + 1];
    return ir::array_type(type, size == ']' ? 0 : size == 'N' ? c.limits().*row.length : size - '0');
}

Storage storage_of(const Row& row) {
    return Flags<Role>{Output, PatchOutput, PerVertex}.has(row.role) ? Storage::Out
           : row.role == Uniform                                     ? Storage::Uniform
                                                                     : Storage::In;
}

void describe_symbol(const Context& c, Symbol& symbol, const Row& row) {
    if (c.language.es && is_numeric(symbol.type->without_arrays()))
        symbol.precision = row.precision;
    if (row.length)
        symbol.max_length = c.limits().*row.length;
}

// Whether the row is a member of gl_PerVertex, or of gl_PerFragment in that stage.
bool is_in_block(const Context& c, const Row& row) {
    return c.is_stage(kFragment) ? row.role == Input : row.role == PerVertex;
}

// The extensions that give the layer and the viewport to earlier stages also add them to the block.
bool may_be_in_block(const Context& c, const Row& row, Storage storage) {
    const bool is_added = row.builtin == B::Layer || row.builtin == B::ViewportIndex;
    return is_in_block(c, row) || (is_added && storage == Storage::Out && !c.is_stage(kGeometry));
}

Symbol* declare_row(Context& c, Name& name, const Row& row) {
    name.symbol =
        c.arena.make<Symbol>(Symbol{.name = &name, .type = type_of(c, row), .storage = storage_of(row)});
    describe_symbol(c, *name.symbol, row);
    create_builtin_variable(c, *name.symbol);
    return name.symbol;
}

// gl_in or gl_out. Its members get their variables when they are used.
Symbol* declare_vertex_array(Context& c, Name& name, std::span<const Row* const> rows, uint32_t length) {
    std::vector<ir::Member> members;
    for (const Row* row : rows)
        members.push_back({std::string(row->name), type_of(c, *row)});
    const Type* type = ir::array_type(ir::struct_type("gl_PerVertex", std::move(members)), length);
    name.symbol = &make_instance(c, name, name.text == "gl_in" ? Storage::In : Storage::Out, type);
    for (Symbol* member : name.symbol->members)
        describe_symbol(c, *member, *rows[member->member_index]);
    declare_per_vertex(c, *name.symbol);
    return name.symbol;
}

std::vector<const Row*> block_rows(const Context& c) {
    std::vector<const Row*> rows;
    for (const Row& row : kRows) {
        if (is_in_block(c, row) && find_row(c, row.name) == &row)
            rows.push_back(&row);
    }
    return rows;
}

} // namespace

void create_builtin_variable(Context& c, Symbol& symbol) {
    const Row& row = *find_row(c, symbol.name->text);
    ir::Variable& variable = create_variable(c, symbol);
    variable.builtin = row.builtin;
    variable.patch = row.role == PatchInput || row.role == PatchOutput;
    if (row.role == System)
        variable.mode = ir::Mode::system_value;
    if (row.role == FlatInput)
        variable.interpolation = ir::Interpolation::Flat;
    variable.blend_index = row.name.starts_with("gl_SecondaryFrag");
    if (row.name == "gl_FragData" || variable.blend_index)
        variable.location = 0;
}

// It is global whatever the current scope is, and nothing can hide it.
Symbol* declare_builtin(Context& c, Name& name) {
    if (const Row* row = find_row(c, name.text)) {
        const bool is_hidden = c.is_stage(kTessControl) || c.redeclared_builtin_blocks.has(storage_of(*row));
        return is_in_block(c, *row) && is_hidden ? nullptr : declare_row(c, name, *row);
    }
    if ((name.text == "gl_in" && is_per_vertex(c, Storage::In, false)) ||
        (name.text == "gl_out" && is_per_vertex(c, Storage::Out, false)))
        return declare_vertex_array(c, name, block_rows(c), 0);
    if (const Type* type = find_struct(c, name.text))
        return name.symbol = c.arena.make<Symbol>(Symbol{Symbol::Kind::Struct, &name, type});
    return name.symbol = declare_builtin_constant(c, name);
}

std::vector<Symbol*> restrict_builtin_block(Context& c, Storage storage, std::span<Name* const> members,
                                            uint32_t length) {
    std::vector<const Row*> rows;
    for (const Name* name : members) {
        rows.push_back(find_row(c, name->text));
        if (!rows.back() || !may_be_in_block(c, *rows.back(), storage))
            c.fail("'%s' is not a member of the built-in block", name->c_str());
    }
    if (is_per_vertex(c, storage, false)) {
        Name& name = *c.names.intern(storage == Storage::In ? "gl_in" : "gl_out");
        if (name.symbol)
            c.fail("'%s' must be redeclared before it is used", name.c_str());
        const std::span<Symbol*> symbols = declare_vertex_array(c, name, rows, length)->members;
        for (Symbol* symbol : symbols)
            create_builtin_variable(c, *symbol);
        return {symbols.begin(), symbols.end()};
    }
    for (const Row* row : block_rows(c)) {
        if (c.names.intern(row->name)->symbol)
            c.fail("the built-in block must be redeclared before '%s' is used", row->name.data());
    }
    c.redeclared_builtin_blocks.set(storage);
    std::vector<Symbol*> symbols;
    for (size_t index = 0; index < rows.size(); ++index)
        symbols.push_back(members[index]->symbol ? members[index]->symbol
                                                 : declare_row(c, *members[index], *rows[index]));
    return symbols;
}

void explain_missing_builtin(const Context& c, const Name& name) {
    const Row* closest = nullptr;
    for (const Row& row : kRows) {
        if (has_name(row, name.text) && (!closest || c.is_stage(row.available.stages)))
            closest = &row;
    }
    if (closest)
        c.require(closest->available, ("'" + std::string(name.text) + "'").c_str());
}

Operand builtin_operand(Context& c, Symbol& symbol) {
    const Operand operand = place_of(c, symbol);
    if (!symbol.variable || symbol.variable->builtin != B::InstanceIndex)
        return operand;
    // GL counts instances from the first of the draw.
    ir::Variable* base = c.shader.find_builtin(ir::Mode::system_value, B::BaseInstance);
    if (!base) {
        base = c.shader.add_variable(ir::Mode::system_value, int_type());
        base->builtin = B::BaseInstance;
    }
    const ir::Value index = load(c, operand);
    return make_result(c, int_type(), c.b().isub(index, c.b().load(c.b().deref(base))), operand);
}

Keywords redeclarable_qualifiers(const Context& c, const Symbol& symbol) {
    const Row* row = symbol.variable ? find_row(c, symbol.name->text) : nullptr;
    if (!row || (is_in_block(c, *row) && c.redeclared_builtin_blocks.has(symbol.storage)))
        return {};
    const Keywords basic =
        kStorageWords | kPrecisionWords | Keywords{Keyword::Invariant, Keyword::Precise, Keyword::Layout};
    const Keywords interpolated = basic | kAuxiliaryWords | kInterpolationWords;
    switch (row->change) {
    case Change::Size: return interpolated;
    case Change::Interpolation: return c.has(kGlsl130) ? interpolated : Keywords();
    case Change::Conventions: return c.has(kFragCoordConventions) ? basic : Keywords();
    case Change::Depth: return c.has(kConservativeDepth) ? basic : Keywords();
    case Change::Invariance: return c.has(kVaryingLocations) ? basic : Keywords();
    default: return {};
    }
}

} // namespace tepui::glsl

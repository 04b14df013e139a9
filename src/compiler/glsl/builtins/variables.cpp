#include "compiler/glsl/builtins/variables.h"

#include "compiler/glsl/builtins/words.h"
#include "compiler/glsl/sema/declarations.h"
#include "compiler/glsl/sema/expressions.h"

namespace tepui::glsl {
namespace {

using B = ir::Builtin;
using ir::Precision;

enum class Role : uint8_t { Input, FlatInput, System, Output, Uniform };
using enum Role;

// What a redeclaration may change.
enum class Change : uint8_t { Nothing, Size, Interpolation, Layout, Invariance };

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
    mediump({"gl_PointSize", "float", Output, Availability{0, 100}.until(0, 300).in(kVertex), B::PointSize,
             Change::Invariance}),
    {"gl_Position", "vec4", Output, kAlways.in(kBeforeRaster), B::Position, Change::Invariance},
    {"gl_PointSize", "float", Output, kAlways.in(kVertex), B::PointSize, Change::Invariance},
    {"gl_ClipDistance", "float[]", Output, kClipDistances.in(kBeforeRaster), B::ClipDistance, Change::Size,
     &Limits::clip_planes},
    {"gl_VertexID", "int", System, kGlsl130.in(kVertex), B::VertexIndex},
    {"gl_InstanceID", "int", System, Availability{140, 300, {ARB_draw_instanced}}.in(kVertex),
     B::InstanceIndex},

    mediump({"gl_FragCoord", "vec4", System, Availability{0, 100}.until(0, 300).in(kFragment), B::FragCoord}),
    {"gl_FragCoord", "vec4", System, kAlways.in(kFragment), B::FragCoord, Change::Layout},
    {"gl_FrontFacing", "bool", System, kAlways.in(kFragment), B::FrontFacing},
    mediump({"gl_PointCoord", "vec2", System, kAlways.in(kFragment), B::PointCoord}),
    {"gl_ClipDistance", "float[]", Input, kClipDistances.in(kFragment), B::ClipDistance, Change::Size,
     &Limits::clip_planes},
    mediump({"gl_FragColor", "vec4", Output, kFragmentColors, B::FragColor}),
    mediump(
        {"gl_FragData", "vec4[N]", Output, kFragmentColors, B::None, Change::Nothing, &Limits::draw_buffers}),
    {"gl_FragDepth", "float", Output, Availability{110, 300}.in(kFragment), B::FragDepth, Change::Layout},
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

    {"gl_ClipVertex", "vec4", Output, kOldOutput},
    {"gl_FrontColor", "vec4", Output, kOldOutput, B::None, Change::Interpolation},
    {"gl_BackColor", "vec4", Output, kOldOutput, B::None, Change::Interpolation},
    {"gl_FrontSecondaryColor", "vec4", Output, kOldOutput, B::None, Change::Interpolation},
    {"gl_BackSecondaryColor", "vec4", Output, kOldOutput, B::None, Change::Interpolation},
    {"gl_TexCoord", "vec4[]", Output, kOldOutput, B::None, Change::Size, &Limits::texture_coords},
    {"gl_FogFragCoord", "float", Output, kOldOutput},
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

const Row* find_row(const Context& c, const Name& name) {
    for (const Row& row : kRows) {
        if (has_name(row, name.text) && c.has(row.available))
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

void declare_row(Context& c, Symbol& symbol, const Row& row) {
    symbol.storage = row.role == Output ? Storage::Out : row.role == Uniform ? Storage::Uniform : Storage::In;
    if (c.language.es && is_numeric(symbol.type->without_arrays()))
        symbol.precision = row.precision;
    if (row.length)
        symbol.max_length = c.limits().*row.length;
    ir::Variable& variable = create_variable(c, symbol);
    variable.builtin = row.builtin;
    if (row.role == System)
        variable.mode = ir::Mode::system_value;
    if (row.role == FlatInput)
        variable.interpolation = ir::Interpolation::Flat;
    if (row.name == "gl_FragData")
        variable.location = 0;
}

} // namespace

// It is global whatever the current scope is, and nothing can hide it.
Symbol* declare_builtin(Context& c, Name& name) {
    if (const Row* row = find_row(c, name)) {
        name.symbol = c.arena.make<Symbol>(Symbol{.name = &name, .type = type_of(c, *row)});
        declare_row(c, *name.symbol, *row);
    } else if (const Type* type = find_struct(c, name.text)) {
        name.symbol = c.arena.make<Symbol>(Symbol{Symbol::Kind::Struct, &name, type});
    } else {
        name.symbol = declare_builtin_constant(c, name);
    }
    return name.symbol;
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
    if (symbol.variable->builtin != B::InstanceIndex)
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
    const Row* row = symbol.variable ? find_row(c, *symbol.name) : nullptr;
    const Keywords basic = kStorageWords | kPrecisionWords | Keywords{Keyword::Invariant, Keyword::Precise};
    switch (row ? row->change : Change::Nothing) {
    case Change::Size: return basic | kAuxiliaryWords | kInterpolationWords;
    case Change::Interpolation:
        return c.has(kGlsl130) ? basic | kAuxiliaryWords | kInterpolationWords : Keywords();
    default: return {};
    }
}

} // namespace tepui::glsl

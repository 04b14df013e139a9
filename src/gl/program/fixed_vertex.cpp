// The fixed vertex functions of GL 2.1, sections 2.11 to 2.14, as GLSL. What goes unused is dropped in
// linking.

#include "gl/fixed/lighting.h"
#include "gl/program/variant_key.h"
#include "gl/vertex/attribute.h"
#include "util/bits.h"
#include "util/log.h"

namespace tepui::gl {

namespace {

constexpr char kHeader[] = R"(#version 120
struct Sums { vec3 ambient, diffuse, specular; };

void add_light(inout Sums sums, int light, vec3 normal, vec3 to_light, vec3 to_eye, float strength, float shininess) {
    float facing = dot(normal, to_light);
    float alignment = max(dot(normal, normalize(to_light + to_eye)), 0.0);
    sums.ambient += strength * gl_LightSource[light].ambient.rgb;
    sums.diffuse += strength * max(facing, 0.0) * gl_LightSource[light].diffuse.rgb;
    sums.specular += (facing > 0.0 ? strength * pow(alignment, shininess) : 0.0) * gl_LightSource[light].specular.rgb;
}

float attenuation(int light, float distance) {
    return 1.0 / (gl_LightSource[light].constantAttenuation + distance *
                  (gl_LightSource[light].linearAttenuation + distance * gl_LightSource[light].quadraticAttenuation));
}

float spot(int light, vec3 to_light) {
    float cosine = -dot(to_light, normalize(gl_LightSource[light].spotDirection));
    return cosine >= gl_LightSource[light].spotCosCutoff ? pow(cosine, gl_LightSource[light].spotExponent) : 0.0;
}

)";

constexpr char kStart[] = R"(
void main() {
    vec4 eye = gl_ModelViewMatrix * gl_Vertex;
    vec3 normal = gl_NormalMatrix * gl_Normal;
)";

constexpr char kReflection[] = R"(
    vec3 reflection = reflect(normalize(eye.xyz), normal);
    vec2 sphere = reflection.xy / (2.0 * length(reflection + vec3(0, 0, 1))) + 0.5;
)";

constexpr char kPointSize[] = R"(
    float range = length(eye.xyz);
    float divisor = gl_Point.distanceConstantAttenuation +
                    range * (gl_Point.distanceLinearAttenuation + range * gl_Point.distanceQuadraticAttenuation);
    gl_PointSize = clamp(size * inversesqrt(divisor), gl_Point.sizeMin, gl_Point.sizeMax);
)";

constexpr const char* kFaces[] = {"Front", "Back"};

unsigned face_count(const FixedVertexKey& key) {
    return key.two_sided ? 2 : 1;
}

// A member of a face's material, which may follow the vertex's colour or come with the vertex.
std::string material(const FixedVertexKey& key, unsigned face, GLenum parameter, const char* member) {
    const bool is_one_of_both =
        key.color_material == GL_AMBIENT_AND_DIFFUSE && (parameter == GL_AMBIENT || parameter == GL_DIFFUSE);
    if (key.color_material_faces >> face & 1 && (key.color_material == parameter || is_one_of_both))
        return "gl_Color";
    if (const unsigned bit = material_bits(GL_FRONT + face, parameter) & key.varying_materials)
        return strprintf("Attribute%u%s", kFirstMaterialLocation + std::countr_zero(bit),
                         parameter == GL_SHININESS ? ".x" : "");
    return strprintf("gl_%sMaterial.%s", kFaces[face], member);
}

std::string light_source(const FixedVertexKey& key, unsigned light) {
    std::string text = strprintf("    position = gl_LightSource[%u].position;\n", light);
    if (key.positional_lights >> light & 1) {
        text += "    to_light = position.xyz / position.w - eye.xyz / eye.w;\n";
        text += strprintf("    strength = attenuation(%u, length(to_light));\n", light);
    } else {
        text += "    to_light = position.xyz;\n    strength = 1.0;\n";
    }
    text += "    to_light = normalize(to_light);\n";
    if (key.spot_lights >> light & 1)
        text += strprintf("    strength *= spot(%u, to_light);\n", light);
    for (unsigned face = 0; face < face_count(key); ++face) {
        text += strprintf("    add_light(%s, %u, %snormal, to_light, to_eye, strength, %s);\n", kFaces[face],
                          light, face ? "-" : "", material(key, face, GL_SHININESS, "shininess").c_str());
    }
    return text;
}

std::string face_colors(const FixedVertexKey& key, unsigned face) {
    const char* name = kFaces[face];
    const std::string diffuse = material(key, face, GL_DIFFUSE, "diffuse");
    return strprintf("    gl_%sColor = vec4(%s.rgb + %s.ambient * %s.rgb + %s.diffuse * %s.rgb, %s.a);\n",
                     name, material(key, face, GL_EMISSION, "emission").c_str(), name,
                     material(key, face, GL_AMBIENT, "ambient").c_str(), name, diffuse.c_str(),
                     diffuse.c_str()) +
           strprintf("    gl_%sSecondaryColor = vec4(0, 0, 0, 1);\n", name) +
           strprintf("    gl_%s%sColor.rgb += %s.specular * %s.rgb;\n", name,
                     key.separate_specular ? "Secondary" : "", name,
                     material(key, face, GL_SPECULAR, "specular").c_str());
}

std::string colors(const FixedVertexKey& key) {
    if (!key.lighting)
        return "    gl_FrontColor = gl_Color;\n    gl_FrontSecondaryColor = gl_SecondaryColor;\n";
    std::string text = "    Sums Front = Sums(gl_LightModel.ambient.rgb, vec3(0), vec3(0)), Back = Front;\n"
                       "    vec4 position;\n    vec3 to_light;\n    float strength;\n";
    text += strprintf("    vec3 to_eye = %s;\n",
                      key.local_viewer ? "-normalize(eye.xyz / eye.w)" : "vec3(0, 0, 1)");
    for (const unsigned light : SetBits(key.lights))
        text += light_source(key, light);
    for (unsigned face = 0; face < face_count(key); ++face)
        text += face_colors(key, face);
    return text;
}

std::string coordinate(GLenum mode, unsigned unit, unsigned axis) {
    const char plane = "STRQ"[axis];
    switch (mode) {
    case GL_OBJECT_LINEAR: return strprintf("dot(gl_Vertex, gl_ObjectPlane%c[%u])", plane, unit);
    case GL_EYE_LINEAR: return strprintf("dot(eye, gl_EyePlane%c[%u])", plane, unit);
    case GL_SPHERE_MAP: return strprintf("sphere[%u]", axis);
    case GL_REFLECTION_MAP: return strprintf("reflection[%u]", axis);
    case GL_NORMAL_MAP: return strprintf("normal[%u]", axis);
    default: return strprintf("gl_MultiTexCoord%u[%u]", unit, axis);
    }
}

std::string texture_coordinates(const FixedVertexKey& key) {
    std::string text = kReflection;
    for (const unsigned unit : SetBits(key.tex_coords)) {
        text += strprintf("    gl_TexCoord[%u] = ", unit);
        text += key.passes_through ? "vec4(" : strprintf("gl_TextureMatrix[%u] * vec4(", unit);
        for (unsigned axis = 0; axis < 4; ++axis)
            text += coordinate(key.generation[unit][axis], unit, axis) + (axis < 3 ? ", " : ");\n");
    }
    return text;
}

const char* fog_coordinate(GLenum source) {
    switch (source) {
    case GL_FOG_COORD: return "gl_FogCoord";
    case GL_EYE_RADIAL_NV: return "length(eye.xyz)";
    case GL_EYE_PLANE: return "eye.z";
    default: return "abs(eye.z)";
    }
}

std::string declare_attributes(const FixedVertexKey& key) {
    std::string text =
        key.point_size_array ? strprintf("attribute float Attribute%u;\n", kPointSizeAttribute) : "";
    for (const unsigned index : SetBits(key.varying_materials))
        text += strprintf("attribute vec4 Attribute%u;\n", kFirstMaterialLocation + index);
    return text;
}

} // namespace

std::string fixed_vertex_source(const FixedVertexKey& key) {
    std::string text = kHeader + declare_attributes(key) + kStart;
    text += key.passes_through ? "    gl_Position = gl_Vertex;\n" : "    gl_Position = ftransform();\n";
    if (key.normalize)
        text += "    normal *= inversesqrt(max(dot(normal, normal), 1e-37));\n";
    else if (key.rescale)
        text += "    normal *= gl_NormalScale;\n";
    text += colors(key) + texture_coordinates(key);
    if (key.fog_source)
        text += strprintf("    gl_FogFragCoord = %s;\n", fog_coordinate(key.fog_source));
    if (key.point_size_array)
        text += strprintf("    float size = Attribute%u;", kPointSizeAttribute) + kPointSize;
    else if (key.attenuated_points)
        text += std::string("    float size = gl_Point.size;") + kPointSize;
    return text + "}\n";
}

} // namespace tepui::gl

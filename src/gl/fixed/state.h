#pragma once

#include "gl/context/limits.h"
#include "gl/dispatch/types.h"
#include "gl/state/math.h"

#include <vector>

// The state of the fixed functions. Positions, directions and planes are in eye coordinates.
namespace tepui::gl {

constexpr unsigned kMaxProgramMatrices = 8;
constexpr float kMaxLightExponent = 128;

constexpr Vec4 kOpaqueBlack{0, 0, 0, 1};
constexpr Vec4 kWhite{1, 1, 1, 1};

struct Light {
    Vec4 ambient = kOpaqueBlack;
    Vec4 diffuse = kOpaqueBlack;
    Vec4 specular = kOpaqueBlack;
    Vec4 position{0, 0, 1, 0};
    Vec3 spot_direction{0, 0, -1};
    float spot_exponent = 0;
    float spot_cutoff = 180;
    Vec3 attenuation{1, 0, 0}; // constant, linear, quadratic
};

struct Material {
    Vec4 ambient{0.2f, 0.2f, 0.2f, 1};
    Vec4 diffuse{0.8f, 0.8f, 0.8f, 1};
    Vec4 specular = kOpaqueBlack;
    Vec4 emission = kOpaqueBlack;
    Vec4 shininess{}; // in the first component
    Vec4 color_indexes{0, 1, 1};
};

struct LightingState {
    std::array<Light, kMaxLights> lights{Light{.diffuse = kWhite, .specular = kWhite}};
    std::array<Material, 2> materials; // front, back
    Vec4 model_ambient{0.2f, 0.2f, 0.2f, 1};
    bool local_viewer = false;
    bool two_side = false;
    GLenum color_control = GL_SINGLE_COLOR;
    GLenum color_material_face = GL_FRONT_AND_BACK;
    GLenum color_material_parameter = GL_AMBIENT_AND_DIFFUSE;
    GLenum shade_model = GL_SMOOTH;
    GLenum clamp_vertex = GL_TRUE;
    GLenum provoking_vertex = GL_LAST_VERTEX_CONVENTION;
};

struct FogState {
    GLenum mode = GL_EXP;
    GLenum coordinate_source = GL_FRAGMENT_DEPTH;
    GLenum distance_mode = GL_EYE_PLANE_ABSOLUTE_NV;
    Vec4 color{};
    float density = 1;
    float start = 0;
    float end = 1;
    float index = 0;
};

// NV_texture_env_combine4 has the fourth.
constexpr unsigned kCombinerArguments = 4;

struct Combiner {
    GLenum function = GL_MODULATE;
    std::array<GLenum, kCombinerArguments> sources{GL_TEXTURE, GL_PREVIOUS, GL_CONSTANT, GL_ZERO};
    std::array<GLenum, kCombinerArguments> operands{GL_SRC_ALPHA, GL_SRC_ALPHA, GL_SRC_ALPHA,
                                                    GL_ONE_MINUS_SRC_ALPHA};
    float scale = 1;
};

struct TextureEnvironment {
    GLenum mode = GL_MODULATE;
    Vec4 color{};
    Combiner rgb{.operands = {GL_SRC_COLOR, GL_SRC_COLOR, GL_SRC_ALPHA, GL_ONE_MINUS_SRC_COLOR}};
    Combiner alpha;
    bool coord_replace = false;
};

// For s, t, r and q.
struct TextureGeneration {
    std::array<bool, 4> enabled{};
    std::array<GLenum, 4> modes{GL_EYE_LINEAR, GL_EYE_LINEAR, GL_EYE_LINEAR, GL_EYE_LINEAR};
    std::array<Vec4, 4> object_planes{Vec4{1, 0, 0, 0}, Vec4{0, 1, 0, 0}};
    std::array<Vec4, 4> eye_planes{Vec4{1, 0, 0, 0}, Vec4{0, 1, 0, 0}};
};

struct FixedTextureUnit {
    std::array<bool, 5> enabled{}; // by TextureTarget
    TextureEnvironment environment;
    TextureGeneration generation;
};

struct EvaluatorGrid {
    GLint segments = 1;
    float start = 0;
    float end = 1;
};

constexpr unsigned kMapKinds = GL_MAP1_VERTEX_4 - GL_MAP1_COLOR_4 + 1;

struct EvaluatorState {
    std::array<std::array<bool, kMapKinds>, 2> enabled{}; // of curves and of patches, by token
    EvaluatorGrid curve;
    std::array<EvaluatorGrid, 2> patch;
};

struct MatrixStack {
    Matrix top = kIdentity;
    std::vector<Matrix> saved;
};

struct Matrices {
    MatrixStack modelview;
    MatrixStack projection;
    std::array<MatrixStack, kMaxTextureCoords> texture;
    std::array<MatrixStack, kMaxProgramMatrices> program;
};

} // namespace tepui::gl

#include "gl/program/type_tokens.h"

#include "gl/texture/target.h"

namespace tepui::gl {

namespace {

#define VECTORS(scalar, suffix)                                                                              \
    {                                                                                                        \
        GL_##scalar##suffix, GL_##scalar##_VEC2##suffix, GL_##scalar##_VEC3##suffix,                         \
            GL_##scalar##_VEC4##suffix                                                                       \
    }

// By ir::Scalar, by whether it has 64 bits, and by components.
constexpr GLenum kVectors[][2][4] = {
    {VECTORS(BOOL, )},
    {VECTORS(INT, ), VECTORS(INT64, _ARB)},
    {VECTORS(UNSIGNED_INT, ), VECTORS(UNSIGNED_INT64, _ARB)},
    {VECTORS(FLOAT, ), VECTORS(DOUBLE, )},
};

// By whether it has 64 bits, by columns and by rows.
constexpr GLenum kMatrices[2][3][3] = {
    {{GL_FLOAT_MAT2, GL_FLOAT_MAT2x3, GL_FLOAT_MAT2x4},
     {GL_FLOAT_MAT3x2, GL_FLOAT_MAT3, GL_FLOAT_MAT3x4},
     {GL_FLOAT_MAT4x2, GL_FLOAT_MAT4x3, GL_FLOAT_MAT4}},
    {{GL_DOUBLE_MAT2, GL_DOUBLE_MAT2x3, GL_DOUBLE_MAT2x4},
     {GL_DOUBLE_MAT3x2, GL_DOUBLE_MAT3, GL_DOUBLE_MAT3x4},
     {GL_DOUBLE_MAT4x2, GL_DOUBLE_MAT4x3, GL_DOUBLE_MAT4}},
};

struct OpaqueTokens {
    GLenum samplers[4]; // by ir::Scalar
    GLenum images[4];
    GLenum shadow;
};

#define BY_SCALAR(kind)                                                                                      \
    { GL_NONE, GL_INT_##kind, GL_UNSIGNED_INT_##kind, GL_##kind }
#define OPAQUE(shape, shadow)                                                                                \
    { BY_SCALAR(SAMPLER_##shape), BY_SCALAR(IMAGE_##shape), shadow }

constexpr OpaqueTokens kOpaque[kTextureTargetCount] = {
    OPAQUE(1D, GL_SAMPLER_1D_SHADOW),
    OPAQUE(2D, GL_SAMPLER_2D_SHADOW),
    OPAQUE(2D_RECT, GL_SAMPLER_2D_RECT_SHADOW),
    OPAQUE(3D, GL_NONE),
    OPAQUE(CUBE, GL_SAMPLER_CUBE_SHADOW),
    OPAQUE(1D_ARRAY, GL_SAMPLER_1D_ARRAY_SHADOW),
    OPAQUE(2D_ARRAY, GL_SAMPLER_2D_ARRAY_SHADOW),
    OPAQUE(CUBE_MAP_ARRAY, GL_SAMPLER_CUBE_MAP_ARRAY_SHADOW),
    OPAQUE(BUFFER, GL_NONE),
    OPAQUE(2D_MULTISAMPLE, GL_NONE),
    OPAQUE(2D_MULTISAMPLE_ARRAY, GL_NONE),
    {{GL_NONE, GL_NONE, GL_NONE, GL_SAMPLER_EXTERNAL_OES}},
};

// By ir::Primitive.
constexpr GLenum kPrimitives[] = {
    GL_POINTS,     GL_LINES,          GL_LINES_ADJACENCY, GL_TRIANGLES, GL_TRIANGLES_ADJACENCY,
    GL_LINE_STRIP, GL_TRIANGLE_STRIP, GL_QUADS,           GL_ISOLINES};

} // namespace

GLenum primitive_token(ir::Primitive primitive) {
    return kPrimitives[static_cast<unsigned>(primitive)];
}

GLenum type_token(const ir::Type& type) {
    const bool is_wide = type.bit_size == 64;
    if (type.is_vector())
        return kVectors[static_cast<unsigned>(type.scalar)][is_wide][type.components - 1];
    if (type.is_matrix())
        return kMatrices[is_wide][type.length - 2][type.components - 2];
    if (type.kind == ir::Type::Kind::AtomicCounter)
        return GL_UNSIGNED_INT_ATOMIC_COUNTER;
    const OpaqueTokens& tokens = kOpaque[static_cast<unsigned>(texture_target(type.image))];
    const auto scalar = static_cast<unsigned>(type.image.texel);
    if (type.kind == ir::Type::Kind::Image)
        return tokens.images[scalar];
    return type.image.shadow ? tokens.shadow : tokens.samplers[scalar];
}

} // namespace tepui::gl

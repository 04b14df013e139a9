#include "gl/pixel/client_format.h"

#include "gl/context/error.h"
#include "gl/texture/internal_format.h"

#include <algorithm>

namespace tepui::gl {
namespace {

using enum Format;
using enum Swizzle;

struct ArrayType {
    GLenum token;
    std::array<Format, 4> normalized; // by the number of components
    std::array<Format, 4> scaled;
};

#define VECTORS(bits, kind)                                                                                  \
    {                                                                                                        \
        R##bits##_##kind, R##bits##G##bits##_##kind, R##bits##G##bits##B##bits##_##kind,                     \
            R##bits##G##bits##B##bits##A##bits##_##kind                                                      \
    }
constexpr ArrayType kArrayTypes[] = {
    {GL_FLOAT, VECTORS(32, SFLOAT), VECTORS(32, SFLOAT)},
    {GL_UNSIGNED_BYTE, VECTORS(8, UNORM), VECTORS(8, USCALED)},
    {GL_BYTE, VECTORS(8, SNORM), VECTORS(8, SSCALED)},
    {GL_UNSIGNED_SHORT, VECTORS(16, UNORM), VECTORS(16, USCALED)},
    {GL_SHORT, VECTORS(16, SNORM), VECTORS(16, SSCALED)},
    {GL_UNSIGNED_INT, VECTORS(32, UNORM), VECTORS(32, USCALED)},
    {GL_INT, VECTORS(32, SNORM), VECTORS(32, SSCALED)},
    {GL_HALF_FLOAT, VECTORS(16, SFLOAT), VECTORS(16, SFLOAT)},
    {GL_HALF_FLOAT_OES, VECTORS(16, SFLOAT), VECTORS(16, SFLOAT)},
    {GL_FIXED, VECTORS(32, SFIXED), VECTORS(32, SFIXED)},
    {GL_DOUBLE, VECTORS(64, SFLOAT), VECTORS(64, SFLOAT)},
};

struct PackedType {
    GLenum token;
    unsigned count;
    Format texel;
    Swizzle4 order = kIdentitySwizzle; // the texel's channel for each component in turn; its own inverse
};

constexpr PackedType kPackedTypes[] = {
    {GL_UNSIGNED_BYTE_3_3_2, 3, R3G3B2_UNORM_PACK8},
    {GL_UNSIGNED_BYTE_2_3_3_REV, 3, B2G3R3_UNORM_PACK8},
    {GL_UNSIGNED_SHORT_5_6_5, 3, R5G6B5_UNORM_PACK16},
    {GL_UNSIGNED_SHORT_5_6_5_REV, 3, B5G6R5_UNORM_PACK16},
    {GL_UNSIGNED_SHORT_4_4_4_4, 4, R4G4B4A4_UNORM_PACK16},
    {GL_UNSIGNED_SHORT_4_4_4_4_REV, 4, A4B4G4R4_UNORM_PACK16},
    {GL_UNSIGNED_SHORT_5_5_5_1, 4, R5G5B5A1_UNORM_PACK16},
    {GL_UNSIGNED_SHORT_1_5_5_5_REV, 4, A1R5G5B5_UNORM_PACK16, {Z, Y, X, W}},
    {GL_UNSIGNED_INT_8_8_8_8, 4, R8G8B8A8_UNORM, {W, Z, Y, X}},
    {GL_UNSIGNED_INT_8_8_8_8_REV, 4, R8G8B8A8_UNORM},
    {GL_UNSIGNED_INT_10_10_10_2, 4, R10G10B10A2_UNORM_PACK32},
    {GL_UNSIGNED_INT_2_10_10_10_REV, 4, A2B10G10R10_UNORM_PACK32},
    {GL_UNSIGNED_INT_10F_11F_11F_REV, 3, B10G11R11_UFLOAT_PACK32},
    {GL_UNSIGNED_INT_5_9_9_9_REV, 3, E5B9G9R9_UFLOAT_PACK32},
    {GL_FLOAT_32_UNSIGNED_INT_24_8_REV, 2, D32_SFLOAT_S8_UINT},
    // Only the size is that of this format: stencil is in the low byte.
    {GL_UNSIGNED_INT_24_8, 2, D24_UNORM_S8_UINT},
};

struct Components {
    GLenum token;
    GLenum integer_token;
    unsigned count;
    Swizzle4 to_rgba = kIdentitySwizzle;
    Swizzle4 from_rgba = kIdentitySwizzle;
};

constexpr Components kComponents[] = {
    {GL_RGBA, GL_RGBA_INTEGER, 4},
    {GL_RGB, GL_RGB_INTEGER, 3},
    {GL_RG, GL_RG_INTEGER, 2},
    {GL_RED, GL_RED_INTEGER, 1},
    {GL_BGRA, GL_BGRA_INTEGER, 4, {Z, Y, X, W}, {Z, Y, X, W}},
    {GL_BGR, GL_BGR_INTEGER, 3, {Z, Y, X, W}, {Z, Y, X, W}},
    {GL_ABGR_EXT, GL_NONE, 4, {W, Z, Y, X}, {W, Z, Y, X}},
    {GL_GREEN, GL_GREEN_INTEGER, 1, {Zero, X, Zero, One}, {Y, Y, Z, W}},
    {GL_BLUE, GL_BLUE_INTEGER, 1, {Zero, Zero, X, One}, {Z, Y, Z, W}},
    {GL_ALPHA, GL_ALPHA_INTEGER, 1, {Zero, Zero, Zero, X}, {W, Y, Z, W}},
    {GL_LUMINANCE, GL_LUMINANCE_INTEGER_EXT, 1, {X, X, X, One}},
    {GL_LUMINANCE_ALPHA, GL_LUMINANCE_ALPHA_INTEGER_EXT, 2, {X, X, X, Y}, {X, W, Z, W}},
    {GL_COLOR_INDEX, GL_NONE, 1},
    {GL_STENCIL_INDEX, GL_NONE, 1},
    {GL_DEPTH_COMPONENT, GL_NONE, 1},
    {GL_DEPTH_STENCIL, GL_NONE, 2},
};

template <typename Row, size_t count>
const Row* find(const Row (&rows)[count], GLenum token) {
    for (const Row& row : rows) {
        if (row.token == token)
            return &row;
    }
    return nullptr;
}

const Components& find_components(GLenum format) {
    for (const Components& row : kComponents) {
        if (format != GL_NONE && (row.token == format || row.integer_token == format))
            return row;
    }
    invalid_enum("pixel format", format);
}

[[noreturn]] void refuse_pair(GLenum format, GLenum type) {
    invalid_operation("%s does not go with %s", token_name(type).c_str(), token_name(format).c_str());
}

ClientFormat packed_format(GLenum format, const Components& components, const PackedType& packed) {
    const FormatInfo& texel = describe(packed.texel);
    if (format == GL_DEPTH_STENCIL && !texel.is_depth_stencil())
        invalid_enum("type for depth and stencil", packed.token);
    if (packed.count != components.count || components.token == GL_BGR ||
        texel.is_depth_stencil() != (format == GL_DEPTH_STENCIL))
        refuse_pair(format, packed.token);
    return {format,
            packed.token,
            packed.texel,
            compose(packed.order, components.to_rgba),
            compose(components.from_rgba, packed.order),
            texel.block_bytes,
            std::min<uint32_t>(texel.block_bytes, sizeof(GLuint))};
}

ClientFormat unpacked_format(GLenum format, const Components& components, GLenum type) {
    const bool is_index = format == GL_COLOR_INDEX || format == GL_STENCIL_INDEX;
    if (type == GL_BITMAP && is_index)
        return {format, type, Undefined, kIdentitySwizzle, kIdentitySwizzle, 0, 1};
    if (!find(kArrayTypes, type) || type == GL_FIXED || type == GL_DOUBLE || format == GL_DEPTH_STENCIL)
        invalid_enum("pixel type", type);
    const Format texel = array_format(type, components.count, !is_index);
    const uint32_t bytes = describe(texel).block_bytes;
    return {format, type, texel, components.to_rgba, components.from_rgba, bytes, bytes / components.count};
}

} // namespace

hal::Aspects ClientFormat::aspects() const {
    switch (format) {
    case GL_DEPTH_COMPONENT: return hal::Aspect::Depth;
    case GL_STENCIL_INDEX: return hal::Aspect::Stencil;
    case GL_DEPTH_STENCIL: return {hal::Aspect::Depth, hal::Aspect::Stencil};
    default: return hal::Aspect::Color;
    }
}

Format array_format(GLenum type, unsigned count, bool normalized) {
    const ArrayType& row = *find(kArrayTypes, type);
    return (normalized ? row.normalized : row.scaled)[count - 1];
}

Format vector_format(Channel channel, unsigned count) {
    for (unsigned index = 0; index < static_cast<unsigned>(Format::Count); ++index) {
        const FormatInfo& info = describe(static_cast<Format>(index));
        const Channel red = info.color[0];
        if (red.type == channel.type && red.bits == channel.bits && info.block_bytes * 8 == red.bits * count)
            return static_cast<Format>(index);
    }
    return Undefined;
}

ClientFormat client_format(GLenum format, GLenum type) {
    const Components& components = find_components(format);
    const PackedType* packed = find(kPackedTypes, type);
    ClientFormat result =
        packed ? packed_format(format, components, *packed) : unpacked_format(format, components, type);
    result.is_integer = format == components.integer_token;
    const ChannelType channels = describe(result.texel).color[0].type;
    if (result.is_integer && channels != ChannelType::Unorm && channels != ChannelType::Snorm)
        refuse_pair(format, type);
    return result;
}

ClientFormat client_format(const Profile& profile, GLenum format, GLenum type) {
    // The token of alpha is also a swizzle's.
    if (!profile.knows(format) || (profile.is_core() && format == GL_ALPHA) ||
        (profile.is_es() && (format == GL_GREEN || format == GL_BLUE)))
        invalid_enum("pixel format", format);
    if (!profile.knows(type))
        invalid_enum("pixel type", type);
    if (!profile.is_es() && (type == GL_FLOAT || type == GL_HALF_FLOAT) &&
        find_components(format).token != format)
        invalid_enum("type for integers", type);
    const bool ignores_alpha = format == GL_RGB && type == GL_UNSIGNED_INT_2_10_10_10_REV &&
                               profile.has(Ext::EXT_texture_type_2_10_10_10_REV);
    ClientFormat result = client_format(ignores_alpha ? GL_RGBA : format, type);
    result.format = format;
    return result;
}

} // namespace tepui::gl

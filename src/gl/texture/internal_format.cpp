#include "gl/texture/internal_format.h"

#include "util/log.h"

namespace tepui::gl {
namespace {

using enum Swizzle;
using enum Format;

constexpr BaseFormat kBaseFormats[] = {
    {GL_RGBA, {X, Y, Z, W}, {X, Y, Z, W}, {X, Y, Z, W}},
    {GL_RGB, {X, Y, Z, One}, {X, Y, Z, One}, {X, Y, Z, One}},
    {GL_RG, {X, Y, Zero, One}, {X, Y, Z, W}, {X, Y, Zero, One}},
    {GL_RED, {X, Zero, Zero, One}, {X, Y, Z, W}, {X, Zero, Zero, One}},
    {GL_ALPHA, {Zero, Zero, Zero, X}, {W, Y, Z, W}, {Zero, Zero, Zero, X}},
    {GL_LUMINANCE, {X, X, X, One}, {X, Y, Z, W}, {X, Zero, Zero, One}},
    {GL_LUMINANCE_ALPHA, {X, X, X, Y}, {X, W, Z, W}, {X, Zero, Zero, Y}},
    {GL_INTENSITY, {X, X, X, X}, {X, Y, Z, W}, {X, Zero, Zero, One}},
    {GL_DEPTH_COMPONENT, kIdentitySwizzle, kIdentitySwizzle, kIdentitySwizzle},
    {GL_DEPTH_STENCIL, kIdentitySwizzle, kIdentitySwizzle, kIdentitySwizzle},
    {GL_STENCIL_INDEX, kIdentitySwizzle, kIdentitySwizzle, kIdentitySwizzle},
};

// Alpha of sRGB is linear, so it must stay in the fourth channel.
constexpr BaseFormat kSrgbLuminanceAlpha{GL_LUMINANCE_ALPHA, {X, X, X, W}, {X, X, X, W}, {X, Zero, Zero, W}};

constexpr InternalFormat kInternalFormats[] = {
#define INTERNAL_FORMAT(...) {__VA_ARGS__},
#include "gl/texture/internal_formats.def"
#undef INTERNAL_FORMAT
};

struct EffectiveFormat {
    GLenum format;
    GLenum type;
    GLenum sized;
    Ext extension = Ext::None;
};

// Packed types get 8 bits a channel, which is what is fastest to sample.
constexpr EffectiveFormat kEffectiveFormats[] = {
    {GL_RGBA, GL_UNSIGNED_BYTE, GL_RGBA8},
    {GL_RGBA, GL_UNSIGNED_SHORT_4_4_4_4, GL_RGBA8},
    {GL_RGBA, GL_UNSIGNED_SHORT_5_5_5_1, GL_RGBA8},
    {GL_RGB, GL_UNSIGNED_BYTE, GL_RGB8},
    {GL_RGB, GL_UNSIGNED_SHORT_5_6_5, GL_RGB8},
    {GL_LUMINANCE_ALPHA, GL_UNSIGNED_BYTE, GL_LUMINANCE8_ALPHA8},
    {GL_LUMINANCE, GL_UNSIGNED_BYTE, GL_LUMINANCE8},
    {GL_ALPHA, GL_UNSIGNED_BYTE, GL_ALPHA8},
    {GL_BGRA, GL_UNSIGNED_BYTE, GL_RGBA8, Ext::EXT_texture_format_BGRA8888},
    {GL_RG, GL_UNSIGNED_BYTE, GL_RG8, Ext::EXT_texture_rg},
    {GL_RED, GL_UNSIGNED_BYTE, GL_R8, Ext::EXT_texture_rg},
    {GL_RGBA, GL_HALF_FLOAT_OES, GL_RGBA16F, Ext::OES_texture_half_float},
    {GL_RGB, GL_HALF_FLOAT_OES, GL_RGB16F, Ext::OES_texture_half_float},
    {GL_RG, GL_HALF_FLOAT_OES, GL_RG16F, Ext::OES_texture_half_float},
    {GL_RED, GL_HALF_FLOAT_OES, GL_R16F, Ext::OES_texture_half_float},
    {GL_LUMINANCE_ALPHA, GL_HALF_FLOAT_OES, GL_LUMINANCE_ALPHA16F_ARB, Ext::OES_texture_half_float},
    {GL_LUMINANCE, GL_HALF_FLOAT_OES, GL_LUMINANCE16F_ARB, Ext::OES_texture_half_float},
    {GL_ALPHA, GL_HALF_FLOAT_OES, GL_ALPHA16F_ARB, Ext::OES_texture_half_float},
    {GL_RGBA, GL_FLOAT, GL_RGBA32F, Ext::OES_texture_float},
    {GL_RGB, GL_FLOAT, GL_RGB32F, Ext::OES_texture_float},
    {GL_RG, GL_FLOAT, GL_RG32F, Ext::OES_texture_float},
    {GL_RED, GL_FLOAT, GL_R32F, Ext::OES_texture_float},
    {GL_LUMINANCE_ALPHA, GL_FLOAT, GL_LUMINANCE_ALPHA32F_ARB, Ext::OES_texture_float},
    {GL_LUMINANCE, GL_FLOAT, GL_LUMINANCE32F_ARB, Ext::OES_texture_float},
    {GL_ALPHA, GL_FLOAT, GL_ALPHA32F_ARB, Ext::OES_texture_float},
    {GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT, GL_DEPTH_COMPONENT16, Ext::OES_depth_texture},
    {GL_DEPTH_COMPONENT, GL_UNSIGNED_INT, GL_DEPTH_COMPONENT24, Ext::OES_depth_texture},
    {GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, GL_DEPTH24_STENCIL8, Ext::OES_packed_depth_stencil},
};

const InternalFormat* find_row(GLenum token) {
    for (const InternalFormat& format : kInternalFormats) {
        if (format.token == token)
            return &format;
    }
    return nullptr;
}

} // namespace

hal::Aspects BaseFormat::aspects() const {
    hal::Aspects aspects;
    aspects.set(hal::Aspect::Color, is_color());
    aspects.set(hal::Aspect::Depth, has_depth());
    aspects.set(hal::Aspect::Stencil, has_stencil());
    return aspects;
}

const BaseFormat& base_format(GLenum token) {
    if (token == GL_SLUMINANCE_ALPHA)
        return kSrgbLuminanceAlpha;
    for (const BaseFormat& base : kBaseFormats) {
        if (base.token == token)
            return base;
    }
    internal_error("0x%x is no base format", token);
}

const InternalFormat* find_internal_format(const Profile& profile, GLenum token) {
    const bool is_component_count = token >= 1 && token <= 4;
    const InternalFormat* format = find_row(token);
    if (!format || !(is_component_count ? profile.is_compatibility() : profile.knows(token)))
        return nullptr;
    return format;
}

const InternalFormat* find_effective_format(const Profile& profile, GLenum format, GLenum type) {
    for (const EffectiveFormat& row : kEffectiveFormats) {
        if (row.format == format && row.type == type &&
            (row.extension == Ext::None || profile.has(row.extension)))
            return find_row(row.sized);
    }
    return nullptr;
}

std::vector<GLenum> compressed_formats(const Profile& profile) {
    std::vector<GLenum> tokens;
    for (const InternalFormat& format : kInternalFormats) {
        if (format.is_compressed() && profile.knows(format.token))
            tokens.push_back(format.token);
    }
    return tokens;
}

GLenum reported_format(const InternalFormat& format) {
    constexpr GLenum kSrgbFormats[] = {GL_SRGB, GL_SRGB_ALPHA, GL_SLUMINANCE, GL_SLUMINANCE_ALPHA};
    if (format.token >= GL_COMPRESSED_SRGB && format.token <= GL_COMPRESSED_SLUMINANCE_ALPHA)
        return kSrgbFormats[format.token - GL_COMPRESSED_SRGB];
    const bool is_generic = (format.token >= GL_COMPRESSED_ALPHA && format.token <= GL_COMPRESSED_RGBA) ||
                            format.token == GL_COMPRESSED_RED || format.token == GL_COMPRESSED_RG;
    return is_generic ? format.base : format.token;
}

Format storage_format(const hal::Device& device, const InternalFormat& format) {
    using hal::FormatFeature;
    const bool is_color = base_format(format.base).is_color();
    const hal::FormatFeatures needed =
        is_color ? hal::FormatFeatures{FormatFeature::Sampled, FormatFeature::ColorAttachment}
                 : FormatFeature::DepthStencilAttachment;
    if (device.format_features(format.storage).has_all(needed))
        return format.storage;
    if (!is_color)
        return D24_UNORM_S8_UINT;
    const FormatInfo& info = describe(format.storage);
    if (info.color[0].type == ChannelType::Float)
        return R32G32B32A32_SFLOAT;
    return info.srgb ? R8G8B8A8_SRGB : R8G8B8A8_UNORM;
}

Swizzle4 compose(const Swizzle4& first, const Swizzle4& second) {
    Swizzle4 result = second;
    for (Swizzle& channel : result) {
        if (channel <= W)
            channel = first[static_cast<unsigned>(channel)];
    }
    return result;
}

} // namespace tepui::gl

#include "gl/texture/internal_format.h"

#include "format/convert.h"
#include "gl/es1/paletted_texture.h"
#include "util/log.h"

namespace tepui::gl {
namespace {

using enum Swizzle;
using enum Format;
using enum FormatTrait;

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

constexpr BaseFormat kWithAlphaInPlace[] = {
    {GL_ALPHA, {Zero, Zero, Zero, W}, {Zero, Zero, Zero, W}, {Zero, Zero, Zero, W}},
    {GL_LUMINANCE_ALPHA, {X, X, X, W}, {X, X, X, W}, {X, Zero, Zero, W}},
};

constexpr FormatTraits kGeneric{Unsized, Generic};
constexpr FormatTraits kEsUnsized{Es, Unsized};
constexpr FormatTraits kEsBuffer{Es, TexelBuffer};
constexpr FormatTraits kView{Es, View};
constexpr FormatTraits kListed = kView | Listed;
constexpr FormatTraits kBuffer = kView | TexelBuffer;
constexpr FormatTraits kImage = kView | ShaderImage;
constexpr FormatTraits kTexel = kBuffer | ShaderImage;

constexpr InternalFormat kInternalFormats[] = {
#define INTERNAL_FORMAT(...) {__VA_ARGS__},
#include "gl/texture/internal_formats.def"
#undef INTERNAL_FORMAT
};

// By the bytes of a texel.
constexpr std::pair<unsigned, GLenum> kTexelClasses[] = {
    {1, GL_VIEW_CLASS_8_BITS},   {2, GL_VIEW_CLASS_16_BITS},   {3, GL_VIEW_CLASS_24_BITS},
    {4, GL_VIEW_CLASS_32_BITS},  {6, GL_VIEW_CLASS_48_BITS},   {8, GL_VIEW_CLASS_64_BITS},
    {12, GL_VIEW_CLASS_96_BITS}, {16, GL_VIEW_CLASS_128_BITS},
};

// Compressed formats come in pairs of one class, and so do runs of classes. These are the first of each run.
constexpr std::pair<Format, GLenum> kBlockClasses[] = {
    {ASTC_4x4_UNORM_BLOCK, GL_VIEW_CLASS_ASTC_4x4_RGBA}, {EAC_R11_UNORM_BLOCK, GL_VIEW_CLASS_EAC_R11},
    {ETC2_R8G8B8_UNORM_BLOCK, GL_VIEW_CLASS_ETC2_RGB},   {BC7_UNORM_BLOCK, GL_VIEW_CLASS_BPTC_UNORM},
    {BC6H_UFLOAT_BLOCK, GL_VIEW_CLASS_BPTC_FLOAT},       {BC1_RGB_UNORM_BLOCK, GL_VIEW_CLASS_S3TC_DXT1_RGB},
};

const InternalFormat* find_row(GLenum token) {
    for (const InternalFormat& format : kInternalFormats) {
        if (format.token == token)
            return &format;
    }
    return nullptr;
}

bool is_bgra(const InternalFormat& format) {
    return format.token == GL_BGRA || format.token == GL_BGRA8_EXT;
}

bool is_offered(const Profile& profile, const InternalFormat& format) {
    if (is_bgra(format))
        return profile.has(Ext::EXT_texture_format_BGRA8888);
    if (format.token <= 4)
        return profile.is_compatibility();
    if (profile.is_es() ? !format.is(Es) : profile.is_core() && base_format(format.base).is_legacy())
        return false;
    return profile.knows(format.token);
}

bool is_renderable_in_es(const Profile& profile, const InternalFormat& format) {
    const FormatInfo& info = describe(format.storage);
    const Channel red = info.color[0];
    if (base_format(format.base).is_legacy() || (info.srgb && format.base != GL_RGBA))
        return false;
    const bool has_floats = profile.has(Ext::EXT_color_buffer_float);
    const bool is_padded = format.base == GL_RGB && info.color[3].bits;
    switch (red.type) {
    case ChannelType::Ufloat: return has_floats;
    case ChannelType::Float:
        return (has_floats && !is_padded) ||
               (red.bits == 16 && profile.has(Ext::EXT_color_buffer_half_float));
    case ChannelType::Snorm: return !is_padded && profile.has(Ext::EXT_render_snorm);
    default: return !is_padded;
    }
}

} // namespace

unsigned BaseFormat::component_count() const {
    switch (token) {
    case GL_RGBA: return 4;
    case GL_RGB: return 3;
    case GL_RG:
    case GL_LUMINANCE_ALPHA: return 2;
    default: return 1;
    }
}

hal::Aspects BaseFormat::aspects() const {
    hal::Aspects aspects;
    aspects.set(hal::Aspect::Color, is_color());
    aspects.set(hal::Aspect::Depth, has_depth());
    aspects.set(hal::Aspect::Stencil, has_stencil());
    return aspects;
}

const BaseFormat& base_format(GLenum token, Format storage) {
    for (const BaseFormat& base : kWithAlphaInPlace) {
        if (base.token == token && describe(storage).color[3].bits)
            return base;
    }
    for (const BaseFormat& base : kBaseFormats) {
        if (base.token == token)
            return base;
    }
    internal_error("0x%x is no base format", token);
}

GLenum InternalFormat::pixel_format() const {
    constexpr GLenum kIntegers[] = {GL_RED_INTEGER, GL_RG_INTEGER, GL_RGB_INTEGER, GL_RGBA_INTEGER};
    if (is_bgra(*this))
        return GL_BGRA;
    return is_integer() ? kIntegers[base_format(base).component_count() - 1] : base;
}

unsigned InternalFormat::texel_bytes() const {
    const FormatInfo& info = describe(storage);
    const unsigned bits = info.color[0].bits;
    const bool has_whole_channels = bits && bits % 8 == 0 && !info.is_compressed();
    return has_whole_channels ? bits / 8 * base_format(base).component_count() : info.block_bytes;
}

GLenum InternalFormat::view_class() const {
    if (!is(View))
        return GL_NONE;
    for (const auto& [first, token_of_first] : kBlockClasses) {
        if (is_compressed() && storage >= first)
            return token_of_first + (static_cast<unsigned>(storage) - static_cast<unsigned>(first)) / 2;
    }
    for (const auto& [bytes, texel_class] : kTexelClasses) {
        if (bytes == texel_bytes())
            return texel_class;
    }
    return GL_NONE;
}

const InternalFormat* find_internal_format(const Profile& profile, GLenum token) {
    const InternalFormat* format = find_row(token);
    return format && is_offered(profile, *format) ? format : nullptr;
}

const InternalFormat& internal_format(GLenum token) {
    return *find_row(token);
}

std::vector<GLenum> compressed_formats(const Profile& profile) {
    std::vector<GLenum> tokens;
    for (const InternalFormat& format : kInternalFormats) {
        if (format.is_compressed() && (profile.is_es() || format.is(Listed)) && is_offered(profile, format))
            tokens.push_back(format.token);
    }
    for (GLenum token = kFirstPalettedFormat; token <= kLastPalettedFormat && profile.knows(token); ++token)
        tokens.push_back(token);
    return tokens;
}

GLenum reported_format(const InternalFormat& format) {
    constexpr GLenum kSrgbFormats[] = {GL_SRGB, GL_SRGB_ALPHA, GL_SLUMINANCE, GL_SLUMINANCE_ALPHA};
    if (!format.is(Generic))
        return format.token;
    return describe(format.storage).srgb ? kSrgbFormats[format.token - GL_COMPRESSED_SRGB] : format.base;
}

bool is_renderable(const Profile& profile, const InternalFormat& format) {
    const FormatInfo& info = describe(format.storage);
    if (info.layout != FormatLayout::Plain)
        return false;
    return info.is_depth_stencil() || !profile.is_es() || is_renderable_in_es(profile, format);
}

bool suits_renderbuffers(const Profile& profile, const InternalFormat& format) {
    const bool needs_size = profile.is_es() && !is_bgra(format);
    return is_renderable(profile, format) && format.token > 4 && !format.is(needs_size ? Unsized : Generic);
}

bool have_one_class(const InternalFormat& first, const InternalFormat& second) {
    return &first == &second || (first.is(View) && first.view_class() == second.view_class());
}

Format storage_format(const hal::Device& device, const InternalFormat& format) {
    using enum hal::FormatFeature;
    const FormatInfo& info = describe(format.storage);
    const auto has = [&](Format candidate, hal::FormatFeatures needed) {
        return device.format_features(candidate).has_all(needed);
    };
    if (info.is_depth_stencil())
        return has(format.storage, DepthStencilAttachment) ? format.storage : D24_UNORM_S8_UINT;
    if (info.layout != FormatLayout::Plain && has(format.storage, Sampled))
        return format.storage;
    return drawable_format(device, format.storage);
}

Format drawable_format(const hal::Device& device, Format format) {
    using enum hal::FormatFeature;
    const FormatInfo& info = describe(format);
    if (device.format_features(decoded_format(format)).has_all({Sampled, ColorAttachment}))
        return decoded_format(format);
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

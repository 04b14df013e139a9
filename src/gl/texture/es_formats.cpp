#include "gl/texture/es_formats.h"

#include "gl/context/error.h"

#include <algorithm>

namespace tepui::gl {
namespace {

struct EffectiveFormat {
    GLenum format;
    GLenum type;
    GLenum sized;
    Ext extension = Ext::None;
};

// Of unsized textures. Those of 16-bit pixels get 8 bits a channel, which is what is fastest to sample.
constexpr EffectiveFormat kEffectiveFormats[] = {
    {GL_RGBA, GL_UNSIGNED_BYTE, GL_RGBA8},
    {GL_RGBA, GL_UNSIGNED_SHORT_4_4_4_4, GL_RGBA8},
    {GL_RGBA, GL_UNSIGNED_SHORT_5_5_5_1, GL_RGBA8},
    {GL_RGB, GL_UNSIGNED_BYTE, GL_RGB8},
    {GL_RGB, GL_UNSIGNED_SHORT_5_6_5, GL_RGB8},
    {GL_LUMINANCE_ALPHA, GL_UNSIGNED_BYTE, GL_LUMINANCE_ALPHA},
    {GL_LUMINANCE, GL_UNSIGNED_BYTE, GL_LUMINANCE},
    {GL_ALPHA, GL_UNSIGNED_BYTE, GL_ALPHA},
    {GL_BGRA, GL_UNSIGNED_BYTE, GL_RGBA8, Ext::EXT_texture_format_BGRA8888},
    {GL_RG, GL_UNSIGNED_BYTE, GL_RG8, Ext::EXT_texture_rg},
    {GL_RED, GL_UNSIGNED_BYTE, GL_R8, Ext::EXT_texture_rg},
    {GL_RGBA, GL_UNSIGNED_INT_2_10_10_10_REV, GL_RGB10_A2, Ext::EXT_texture_type_2_10_10_10_REV},
    {GL_RGB, GL_UNSIGNED_INT_2_10_10_10_REV, GL_RGB10, Ext::EXT_texture_type_2_10_10_10_REV},
    {GL_RGBA, GL_HALF_FLOAT, GL_RGBA16F, Ext::OES_texture_half_float},
    {GL_RGB, GL_HALF_FLOAT, GL_RGB16F, Ext::OES_texture_half_float},
    {GL_RG, GL_HALF_FLOAT, GL_RG16F, Ext::OES_texture_half_float},
    {GL_RED, GL_HALF_FLOAT, GL_R16F, Ext::OES_texture_half_float},
    {GL_LUMINANCE_ALPHA, GL_HALF_FLOAT, GL_LUMINANCE_ALPHA16F_ARB, Ext::OES_texture_half_float},
    {GL_LUMINANCE, GL_HALF_FLOAT, GL_LUMINANCE16F_ARB, Ext::OES_texture_half_float},
    {GL_ALPHA, GL_HALF_FLOAT, GL_ALPHA16F_ARB, Ext::OES_texture_half_float},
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

// The types that sized formats take besides their own. Those of half floats also take floats.
constexpr std::pair<GLenum, GLenum> kWiderTypes[] = {
    {GL_RGBA4, GL_UNSIGNED_BYTE},
    {GL_RGB5_A1, GL_UNSIGNED_BYTE},
    {GL_RGB5_A1, GL_UNSIGNED_INT_2_10_10_10_REV},
    {GL_RGB565, GL_UNSIGNED_BYTE},
    {GL_RGB565, GL_UNSIGNED_INT_2_10_10_10_REV},
    {GL_RGB8, GL_UNSIGNED_INT_2_10_10_10_REV},
    {GL_R11F_G11F_B10F, GL_HALF_FLOAT},
    {GL_R11F_G11F_B10F, GL_FLOAT},
    {GL_RGB9_E5, GL_HALF_FLOAT},
    {GL_RGB9_E5, GL_FLOAT},
    {GL_DEPTH_COMPONENT16, GL_UNSIGNED_INT},
};

GLenum plain_type(GLenum type) {
    return type == GL_HALF_FLOAT_OES ? GL_HALF_FLOAT : type;
}

const InternalFormat* find_sized_format(const Profile& profile, const InternalFormat& named, GLenum type) {
    if (!named.is(FormatTrait::Unsized)) {
        const bool fits = type == named.type || (type == GL_FLOAT && named.type == GL_HALF_FLOAT) ||
                          std::ranges::count(kWiderTypes, std::pair(named.token, type));
        return fits ? &named : nullptr;
    }
    for (const EffectiveFormat& row : kEffectiveFormats) {
        if (row.format == named.token && row.type == type &&
            (row.extension == Ext::None || profile.has(row.extension)))
            return &internal_format(row.sized);
    }
    return nullptr;
}

bool keeps_values(const Image& to, const Image& from) {
    if (describe(to.format).srgb != describe(from.format).srgb)
        return false;
    if (to.is_unsized())
        return from.channel(GL_RED).bits <= 8;
    return std::ranges::all_of(std::array{GL_RED, GL_GREEN, GL_BLUE, GL_ALPHA}, [&](GLenum component) {
        const unsigned bits = to.channel(component).bits;
        return bits == 0 || bits == from.channel(component).bits;
    });
}

// The pair that every implementation can read the image as.
std::pair<GLenum, GLenum> required_read_format(const Image& image) {
    const bool is_wide = image.channel(GL_RED).bits == 16;
    switch (image.component_type()) {
    case GL_FLOAT: return {GL_RGBA, GL_FLOAT};
    case GL_INT: return {GL_RGBA_INTEGER, GL_INT};
    case GL_UNSIGNED_INT: return {GL_RGBA_INTEGER, GL_UNSIGNED_INT};
    case GL_SIGNED_NORMALIZED: return {GL_RGBA, is_wide ? GL_SHORT : GL_BYTE};
    default: return {GL_RGBA, is_wide ? GL_UNSIGNED_SHORT : GL_UNSIGNED_BYTE};
    }
}

bool can_read(const Profile& profile, const Image& image, GLenum format, GLenum type) {
    const bool is_float = image.component_type() == GL_FLOAT;
    switch (format) {
    case GL_DEPTH_COMPONENT:
        return profile.has(Ext::NV_read_depth) &&
               (is_float ? type == GL_FLOAT : type == GL_UNSIGNED_SHORT || type == GL_UNSIGNED_INT);
    case GL_STENCIL_INDEX: return profile.has(Ext::NV_read_stencil) && type == GL_UNSIGNED_BYTE;
    case GL_DEPTH_STENCIL:
        return profile.has(Ext::NV_read_depth_stencil) && is_float != (type == GL_UNSIGNED_INT_24_8);
    }
    const std::pair pair(format, type);
    if (pair == required_read_format(image) || pair == preferred_read_format(profile, image))
        return true;
    if (image.component_type() != GL_UNSIGNED_NORMALIZED)
        return false;
    return (format == GL_RGBA && type == GL_UNSIGNED_BYTE) ||
           (format == GL_BGRA && (type == GL_UNSIGNED_BYTE || type == GL_UNSIGNED_SHORT_4_4_4_4_REV ||
                                  type == GL_UNSIGNED_SHORT_1_5_5_5_REV));
}

} // namespace

const InternalFormat& es_texture_format(const Profile& profile, const InternalFormat& named,
                                        const ClientFormat& client) {
    if (named.is_compressed())
        return named;
    const InternalFormat* sized = find_sized_format(profile, named, plain_type(client.type));
    if (!sized || named.pixel_format() != client.format) {
        invalid_operation("%s cannot be given as %s and %s", token_name(named.token).c_str(),
                          token_name(client.format).c_str(), token_name(client.type).c_str());
    }
    return *sized;
}

void check_es_copy(const Profile& profile, const Image& to, const Image& from) {
    const auto color_count = [](const BaseFormat& base) {
        return base.is_rgba() ? std::min(base.component_count(), 3u) : 1;
    };
    const bool has_components = to.base->is_color() && (!to.base->has_alpha() || from.base->has_alpha()) &&
                                color_count(*to.base) <= color_count(*from.base);
    if (!has_components || describe(to.kind->storage).layout != FormatLayout::Plain ||
        (profile.version() >= 30 && to.component_type() != from.component_type()) ||
        (profile.version() >= 30 && !to.storage && !keeps_values(to, from))) {
        invalid_operation("%s cannot be copied to %s", token_name(from.internal_format).c_str(),
                          token_name(to.internal_format).c_str());
    }
}

void check_es_read(const Profile& profile, const Image& image, const ClientFormat& client) {
    if (!can_read(profile, image, client.format, client.type))
        invalid_operation("the buffer cannot be read as %s and %s", token_name(client.format).c_str(),
                          token_name(client.type).c_str());
}

std::pair<GLenum, GLenum> preferred_read_format(const Profile& profile, const Image& image) {
    if (image.format == Format::R5G6B5_UNORM_PACK16)
        return {GL_RGB, GL_UNSIGNED_SHORT_5_6_5};
    const InternalFormat& kind = *image.kind;
    if (kind.type == GL_HALF_FLOAT && !profile.knows(GL_HALF_FLOAT))
        return {kind.base == GL_RGB ? GL_RGBA : kind.base, GL_HALF_FLOAT_OES};
    if (kind.is(FormatTrait::ShaderImage))
        return {kind.pixel_format(), kind.type};
    return required_read_format(image);
}

} // namespace tepui::gl

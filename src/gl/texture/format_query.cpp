#include "gl/context/context.h"
#include "gl/framebuffer/framebuffer.h"
#include "gl/texture/buffer_texture.h"
#include "gl/texture/level_parameters.h"
#include "gl/texture/specification.h"

#include <algorithm>

// glGetInternalformat*. Every answer about a resource that cannot exist is zero, or no values at all.
namespace tepui::gl {
namespace {

// The tokens of ARB_internalformat_query2's names are these runs, and a few more.
constexpr std::pair<GLenum, GLenum> kNames[] = {
    {GL_INTERNALFORMAT_SUPPORTED, GL_IMAGE_PIXEL_TYPE},
    {GL_SIMULTANEOUS_TEXTURE_AND_DEPTH_TEST, GL_SIMULTANEOUS_TEXTURE_AND_STENCIL_WRITE},
    {GL_TEXTURE_COMPRESSED_BLOCK_WIDTH, GL_VIEW_COMPATIBILITY_CLASS},
};
constexpr GLenum kOtherNames[] = {GL_TEXTURE_COMPRESSED, GL_IMAGE_FORMAT_COMPATIBILITY_TYPE, GL_CLEAR_TEXTURE,
                                  GL_TEXTURE_REDUCTION_MODE_ARB};

// By the bits of the first channel, then from four channels down to one.
GLenum image_class(const InternalFormat& format) {
    const unsigned bits = describe(format.storage).color[0].bits;
    const unsigned step = 2 - std::countr_zero(base_format(format.base).component_count());
    switch (bits) {
    case 32: return GL_IMAGE_CLASS_4_X_32 + step;
    case 16: return GL_IMAGE_CLASS_4_X_16 + step;
    case 8: return GL_IMAGE_CLASS_4_X_8 + step;
    default: return bits == 11 ? GL_IMAGE_CLASS_11_11_10 : GL_IMAGE_CLASS_10_10_10_2;
    }
}

GLenum support(bool is_supported) {
    return is_supported ? GL_FULL_SUPPORT : GL_NONE;
}

// A texture or a renderbuffer of a format that it can have.
class Subject {
public:
    Subject(const Context& context, std::optional<TextureTarget> target, const InternalFormat& format)
        : context_(context), target_(target), format_(format),
          info_(describe(target.value_or(TextureTarget::D2Multisample))),
          image_(target == TextureTarget::Buffer ? describe_texels(format, 1)
                                                 : Image::make(*context.device, format, {})) {}

    std::vector<int64_t> sample_counts() const {
        std::vector<int64_t> counts;
        const bool has_none =
            !info_.is_multisampled() || (format_.is_integer() && !context_.profile.is_at_least(0, 31));
        for (uint32_t count = max_samples(context_); count > 1 && !has_none; count /= 2) {
            if (context_.capabilities.sample_counts & count)
                counts.push_back(count);
        }
        return counts;
    }

    int64_t answer(GLenum name) const {
        if (const std::optional<Value> value =
                find_component_parameter(image_, ComponentQuery::Format, name)) {
            GLint64 number = 0;
            value->store(&number);
            return number;
        }
        return limit(name) | use(name) | layout(name);
    }

private:
    // Each of these gives zero for a name that is not its own.
    int64_t limit(GLenum name) const {
        const hal::Extent3D extent = max_texture_extent(context_, target_.value_or(TextureTarget::D2));
        switch (name) {
        case GL_NUM_SAMPLE_COUNTS: return std::ssize(sample_counts());
        case GL_MAX_WIDTH: return extent.width;
        case GL_MAX_HEIGHT: return info_.dimensions > 1 ? extent.height : 0;
        case GL_MAX_DEPTH: return info_.dimensions > 2 ? extent.depth : 0;
        case GL_MAX_LAYERS: return info_.is_array() ? context_.capabilities.max_image_layers : 0;
        case GL_MAX_COMBINED_DIMENSIONS:
            return int64_t{extent.width} * extent.height * extent.depth * (info_.is_cube() ? kCubeFaces : 1) *
                   (target_ && info_.is_multisampled() ? max_samples(context_) : 1);
        default: return 0;
        }
    }

    GLenum use(GLenum name) const {
        const BaseFormat& base = *image_.base;
        const bool renders = is_renderable(context_.profile, format_);
        const bool attaches = renders && base.can_be_drawn() && info_.dimensions > 0;
        const bool filters = info_.takes_pixels() && !format_.is_integer() && base.token != GL_STENCIL_INDEX;
        const bool gathers = info_.takes_pixels() && info_.texel_axes() == 2;
        const bool generates = filters && info_.has_mipmaps() && !base.has_stencil() && can_encode(format_);
        const bool is_srgb = describe(image_.format).srgb;
        switch (name) {
        case GL_INTERNALFORMAT_SUPPORTED: return true;
        case GL_COLOR_RENDERABLE: return renders && base.is_color();
        case GL_DEPTH_RENDERABLE:
        case GL_DEPTH_COMPONENTS: return base.has_depth();
        case GL_STENCIL_RENDERABLE:
        case GL_STENCIL_COMPONENTS: return base.has_stencil();
        case GL_COLOR_COMPONENTS: return base.is_color();
        case GL_MIPMAP: return info_.has_mipmaps();
        case GL_TEXTURE_REDUCTION_MODE_ARB: return filters;
        case GL_FRAMEBUFFER_RENDERABLE:
        case GL_READ_PIXELS: return support(attaches);
        case GL_FRAMEBUFFER_RENDERABLE_LAYERED: return support(attaches && info_.is_layered());
        case GL_FRAMEBUFFER_BLEND: return support(attaches && base.is_color() && !format_.is_integer());
        case GL_MANUAL_GENERATE_MIPMAP: return support(generates);
        case GL_AUTO_GENERATE_MIPMAP: return support(generates && context_.profile.is_compatibility());
        case GL_SRGB_READ: return support(is_srgb);
        case GL_SRGB_WRITE: return support(is_srgb && attaches);
        case GL_SRGB_DECODE_ARB: return support(is_srgb && target_);
        case GL_FILTER: return support(filters);
        case GL_VERTEX_TEXTURE:
        case GL_FRAGMENT_TEXTURE: return support(target_.has_value());
        case GL_TESS_CONTROL_TEXTURE:
        case GL_TESS_EVALUATION_TEXTURE: return support(target_ && context_.profile.knows(GL_PATCH_VERTICES));
        case GL_GEOMETRY_TEXTURE: return support(target_ && context_.profile.knows(GL_GEOMETRY_SHADER));
        case GL_COMPUTE_TEXTURE: return support(target_ && context_.profile.knows(GL_COMPUTE_SHADER));
        case GL_TEXTURE_SHADOW: return support(filters && base.has_depth());
        case GL_TEXTURE_GATHER: return support(gathers);
        case GL_TEXTURE_GATHER_SHADOW: return support(gathers && base.has_depth());
        case GL_SHADER_IMAGE_LOAD:
        case GL_SHADER_IMAGE_STORE: return support(is_image());
        case GL_SHADER_IMAGE_ATOMIC:
            return support(is_image() && image_class(format_) == GL_IMAGE_CLASS_1_X_32);
        case GL_SIMULTANEOUS_TEXTURE_AND_DEPTH_TEST: return support(target_ && base.has_depth());
        case GL_SIMULTANEOUS_TEXTURE_AND_STENCIL_TEST: return support(target_ && base.has_stencil());
        case GL_CLEAR_BUFFER: return support(target_ == TextureTarget::Buffer);
        case GL_CLEAR_TEXTURE: return support(has_images() && !format_.is_compressed());
        case GL_TEXTURE_VIEW: return support(has_images() && !format_.is(FormatTrait::Unsized));
        default: return 0;
        }
    }

    GLenum layout(GLenum name) const {
        const FormatInfo& blocks = describe(format_.storage);
        const bool is_compressed = format_.is_compressed();
        const bool reads = is_renderable(context_.profile, format_) && info_.dimensions > 0;
        switch (name) {
        case GL_INTERNALFORMAT_PREFERRED: return format_.token;
        case GL_COLOR_ENCODING: return !image_.base->is_color() ? GL_NONE : blocks.srgb ? GL_SRGB : GL_LINEAR;
        case GL_READ_PIXELS_FORMAT: return reads ? pixels().first : GL_NONE;
        case GL_READ_PIXELS_TYPE: return reads ? pixels().second : GL_NONE;
        case GL_TEXTURE_IMAGE_FORMAT:
            return info_.takes_pixels() && format_.base != GL_STENCIL_INDEX ? pixels().first : GL_NONE;
        case GL_GET_TEXTURE_IMAGE_FORMAT: return info_.takes_pixels() ? pixels().first : GL_NONE;
        case GL_TEXTURE_IMAGE_TYPE:
        case GL_GET_TEXTURE_IMAGE_TYPE: return info_.takes_pixels() ? pixels().second : GL_NONE;
        case GL_IMAGE_TEXEL_SIZE: return is_image() ? 8 * format_.texel_bytes() : 0;
        case GL_IMAGE_COMPATIBILITY_CLASS: return is_image() ? image_class(format_) : GL_NONE;
        case GL_IMAGE_PIXEL_FORMAT: return is_image() ? format_.pixel_format() : GL_NONE;
        case GL_IMAGE_PIXEL_TYPE: return is_image() ? format_.type : GL_NONE;
        case GL_IMAGE_FORMAT_COMPATIBILITY_TYPE:
            return has_images() ? GL_IMAGE_FORMAT_COMPATIBILITY_BY_SIZE : GL_NONE;
        case GL_TEXTURE_COMPRESSED: return is_compressed;
        case GL_TEXTURE_COMPRESSED_BLOCK_WIDTH: return is_compressed ? blocks.block_width : 0;
        case GL_TEXTURE_COMPRESSED_BLOCK_HEIGHT: return is_compressed ? blocks.block_height : 0;
        case GL_TEXTURE_COMPRESSED_BLOCK_SIZE: return is_compressed ? blocks.block_bytes : 0;
        case GL_VIEW_COMPATIBILITY_CLASS: return has_images() ? format_.view_class() : GL_NONE;
        default: return 0;
        }
    }

    bool has_images() const { return target_ && info_.dimensions > 0; }
    bool is_image() const { return target_ && format_.is(FormatTrait::ShaderImage); }

    // A format and a type that lose nothing.
    std::pair<GLenum, GLenum> pixels() const {
        if (format_.type != GL_NONE && !image_.base->is_legacy() && format_.token != GL_RGB10)
            return {format_.pixel_format(), format_.type};
        if (!image_.base->is_color())
            return {format_.base, GL_UNSIGNED_INT};
        return format_.is_integer() ? std::pair{GL_RGBA_INTEGER, GL_INT} : std::pair{GL_RGBA, GL_FLOAT};
    }

    const Context& context_;
    std::optional<TextureTarget> target_; // none for a renderbuffer
    const InternalFormat& format_;
    const TargetInfo& info_;
    Image image_;
};

void check_name(const Profile& profile, GLenum name) {
    if (name == GL_SAMPLES || name == GL_NUM_SAMPLE_COUNTS)
        return;
    const auto has_name = [&](const auto& run) { return name >= run.first && name <= run.second; };
    if (!profile.has(Ext::ARB_internalformat_query2) || !profile.knows(name) ||
        !(std::ranges::any_of(kNames, has_name) || std::ranges::count(kOtherNames, name)))
        invalid_enum("property of a format", name);
}

bool can_have(const Profile& profile, std::optional<TextureTarget> target, const InternalFormat& format) {
    if (target == TextureTarget::Buffer)
        return find_texel_buffer_format(profile, format.token);
    return target_takes(profile, target.value_or(TextureTarget::D2Multisample), format);
}

// Of a texture in a memory object.
constexpr GLenum kTilings[] = {GL_OPTIMAL_TILING_EXT, GL_LINEAR_TILING_EXT};

std::vector<int64_t> query(const Context& context, GLenum token, GLenum format_token, GLenum name) {
    const Profile& profile = context.profile;
    const bool answers_all = profile.has(Ext::ARB_internalformat_query2);
    const std::optional<TextureTarget> target = find_texture_target(context, token);
    // The one target that a context with all the queries may lack.
    const bool is_lacking = answers_all && !target && token == GL_TEXTURE_CUBE_MAP_ARRAY;
    if (token != GL_RENDERBUFFER && !is_lacking &&
        !(target && (answers_all || describe(*target).is_multisampled())))
        invalid_enum("target", token);
    if (name == GL_NUM_TILING_TYPES_EXT && profile.knows(name))
        return {std::ssize(kTilings)};
    if (name == GL_TILING_TYPES_EXT && profile.knows(name))
        return {std::begin(kTilings), std::end(kTilings)};
    check_name(profile, name);
    const InternalFormat* format = find_internal_format(profile, format_token);
    if (!answers_all && !(format && is_renderable(profile, *format)))
        invalid_enum("renderable format", format_token);
    if (!format || is_lacking || (answers_all && !can_have(profile, target, *format)))
        return std::vector<int64_t>(name == GL_SAMPLES ? 0 : 1);
    const Subject subject(context, target, *format);
    return name == GL_SAMPLES ? subject.sample_counts() : std::vector{subject.answer(name)};
}

template <typename T>
void store(const std::vector<int64_t>& answer, GLsizei count, T* values) {
    check_not_negative("the count", count);
    for (size_t index = 0; values && index < std::min<size_t>(answer.size(), count); ++index)
        Value(answer[index]).store(&values[index]);
}

} // namespace

void api::GetInternalformativ(Context& context, GLenum target, GLenum format, GLenum name, GLsizei count,
                              GLint* values) {
    store(query(context, target, format, name), count, values);
}

void api::GetInternalformati64v(Context& context, GLenum target, GLenum format, GLenum name, GLsizei count,
                                GLint64* values) {
    store(query(context, target, format, name), count, values);
}

} // namespace tepui::gl

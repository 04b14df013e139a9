#include "gl/command/stream.h"
#include "gl/context/objects.h"
#include "gl/framebuffer/framebuffer.h"
#include "gl/state/value.h"
#include "gl/texture/specification.h"
#include "util/bits.h"

namespace tepui::gl {
namespace {

Renderbuffer& bound_renderbuffer(Context& context, GLenum target) {
    one_of("renderbuffer target", target, {GL_RENDERBUFFER});
    if (!context.renderbuffer)
        invalid_operation("no renderbuffer is bound");
    return *context.renderbuffer;
}

const InternalFormat& renderbuffer_format(const Context& context, GLenum token) {
    const InternalFormat* format = find_internal_format(context.profile, token);
    const auto suits_es = [&] {
        const BaseFormat& base = base_format(format->base);
        return format->base != token && (base.is_rgba() || !base.is_color());
    };
    if (!format || token <= 4 || format->is_compressed() || reported_format(*format) != token ||
        (context.profile.is_es() && !suits_es()))
        invalid_enum("format for a renderbuffer", token);
    return *format;
}

// The least count that the device has, of those that are multisampled and at least as many.
uint32_t supported_samples(const Context& context, GLsizei samples) {
    for (const unsigned bit : SetBits(context.capabilities.sample_counts)) {
        if (samples > 0 && 1 << bit >= std::max(samples, 2))
            return 1u << bit;
    }
    return 1;
}

void bind(Context& context, GLenum target, GLuint name, bool must_be_generated) {
    one_of("renderbuffer target", target, {GL_RENDERBUFFER});
    context.renderbuffer =
        name ? find_or_create(context.shared->renderbuffers, name, must_be_generated) : nullptr;
}

Value parameter(Context& context, GLenum target, GLenum name) {
    const Image& image = bound_renderbuffer(context, target).image;
    switch (context.profile.knows(name) ? name : GL_NONE) {
    case GL_RENDERBUFFER_WIDTH: return image.extent.width;
    case GL_RENDERBUFFER_HEIGHT: return image.extent.height;
    case GL_RENDERBUFFER_SAMPLES: return image.samples > 1 ? image.samples : 0;
    case GL_RENDERBUFFER_RED_SIZE: return image.channel(GL_RED).bits;
    case GL_RENDERBUFFER_GREEN_SIZE: return image.channel(GL_GREEN).bits;
    case GL_RENDERBUFFER_BLUE_SIZE: return image.channel(GL_BLUE).bits;
    case GL_RENDERBUFFER_ALPHA_SIZE: return image.channel(GL_ALPHA).bits;
    case GL_RENDERBUFFER_DEPTH_SIZE: return image.channel(GL_DEPTH).bits;
    case GL_RENDERBUFFER_STENCIL_SIZE: return image.channel(GL_STENCIL).bits;
    case GL_RENDERBUFFER_INTERNAL_FORMAT:
        return image.is_defined() ? image.internal_format : context.profile.is_es() ? GL_RGBA4 : GL_RGBA;
    default: invalid_enum("renderbuffer parameter", name);
    }
}

} // namespace

uint32_t max_samples(const Context& context) {
    return std::bit_floor(context.capabilities.sample_counts);
}

void api::GenRenderbuffers(Context& context, GLsizei n, GLuint* names) {
    generate_names(context.shared->renderbuffers, n, names);
}

void api::DeleteRenderbuffers(Context& context, GLsizei n, const GLuint* names) {
    delete_objects(context.shared->renderbuffers, n, names, [&](Renderbuffer& renderbuffer) {
        if (context.renderbuffer.get() == &renderbuffer)
            context.renderbuffer = nullptr;
        detach_from_bound_framebuffers(context, renderbuffer);
    });
}

GLboolean api::IsRenderbuffer(Context& context, GLuint name) {
    return context.shared->renderbuffers.find(name) != nullptr;
}

void api::BindRenderbuffer(Context& context, GLenum target, GLuint name) {
    bind(context, target, name, context.profile.flavor() == Flavor::Core);
}

void api::BindRenderbufferEXT(Context& context, GLenum target, GLuint name) {
    bind(context, target, name, false);
}

void api::RenderbufferStorageMultisample(Context& context, GLenum target, GLsizei samples,
                                         GLenum internal_format, GLsizei width, GLsizei height) {
    Renderbuffer& renderbuffer = bound_renderbuffer(context, target);
    Image image = Image::make(*context.device, renderbuffer_format(context, internal_format),
                              Size{width, height}.checked());
    const uint32_t limit = context.capabilities.max_image_size;
    if (std::max(image.extent.width, image.extent.height) > limit)
        invalid_value("%d x %d is past the limit of %u", width, height, limit);
    check_index("the number of samples", samples, max_samples(context) + 1);
    image.samples = supported_samples(context, samples);
    image.allocate(*context.device);
    renderbuffer.image = image;
    context.stream.invalidate(Dirty::Framebuffer);
}

void api::RenderbufferStorage(Context& context, GLenum target, GLenum internal_format, GLsizei width,
                              GLsizei height) {
    RenderbufferStorageMultisample(context, target, 0, internal_format, width, height);
}

void api::GetRenderbufferParameteriv(Context& context, GLenum target, GLenum name, GLint* values) {
    parameter(context, target, name).store(values);
}

} // namespace tepui::gl

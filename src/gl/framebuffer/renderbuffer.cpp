#include "gl/command/stream.h"
#include "gl/context/objects.h"
#include "gl/framebuffer/framebuffer.h"
#include "gl/texture/level_parameters.h"
#include "gl/texture/shared_image.h"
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

Renderbuffer& named_renderbuffer(const Context& context, GLuint name) {
    return existing_object(context.shared->renderbuffers, name, "renderbuffer");
}

void allocate(Context& context, Renderbuffer& renderbuffer, GLsizei samples, GLenum token, const Size& size) {
    // Its extension lets a renderbuffer have this format, although no framebuffer can use it.
    const bool is_tolerated = token == GL_RGB9_E5 && context.profile.has(Ext::EXT_texture_shared_exponent);
    const InternalFormat& format =
        is_tolerated ? internal_format(token) : renderbuffer_format(context, token);
    Image image = Image::make(*context.device, format, size.checked());
    const uint32_t limit = context.capabilities.max_image_size;
    if (std::max(image.extent.width, image.extent.height) > limit)
        invalid_value("%d x %d is past the limit of %u", size.width, size.height, limit);
    image.samples = supported_samples(context, samples);
    if (samples > 0 && format.is_integer() && !context.profile.is_at_least(0, 31))
        invalid_operation("integers cannot be multisampled");
    image.allocate(*context.device);
    renderbuffer.image = image;
    context.stream.invalidate(Dirty::Framebuffer);
}

void bind(Context& context, GLenum target, GLuint name, bool must_be_generated) {
    one_of("renderbuffer target", target, {GL_RENDERBUFFER});
    context.renderbuffer =
        name ? find_or_create(context.shared->renderbuffers, name, must_be_generated) : nullptr;
}

Value parameter(const Context& context, const Image& image, GLenum name) {
    if (const std::optional<Value> value =
            find_component_parameter(image, ComponentQuery::Renderbuffer, name))
        return *value;
    switch (context.profile.knows(name) ? name : GL_NONE) {
    case GL_RENDERBUFFER_WIDTH: return image.extent.width;
    case GL_RENDERBUFFER_HEIGHT: return image.extent.height;
    case GL_RENDERBUFFER_SAMPLES: return image.samples > 1 ? image.samples : 0;
    case GL_RENDERBUFFER_INTERNAL_FORMAT:
        return image.is_defined() ? image.internal_format : context.profile.is_es() ? GL_RGBA4 : GL_RGBA;
    default: invalid_enum("renderbuffer parameter", name);
    }
}

} // namespace

uint32_t max_samples(const Context& context) {
    return std::bit_floor(context.capabilities.sample_counts);
}

uint32_t supported_samples(const Context& context, GLsizei samples) {
    check_not_negative("the number of samples", samples);
    for (const unsigned bit : SetBits(context.capabilities.sample_counts)) {
        if (1 << bit >= (samples == 1 ? 2 : samples))
            return 1u << bit;
    }
    fail(context.profile.is_at_least(32, 30) ? GL_INVALID_OPERATION : GL_INVALID_VALUE,
         "%d samples are past the limit of %u", samples, max_samples(context));
}

const InternalFormat& renderbuffer_format(const Context& context, GLenum token) {
    const InternalFormat* format = find_internal_format(context.profile, token);
    if (!format || !suits_renderbuffers(context.profile, *format))
        invalid_enum("format to draw to", token);
    return *format;
}

void api::CreateRenderbuffers(Context& context, GLsizei n, GLuint* names) {
    create_objects(context.shared->renderbuffers, n, names);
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
    allocate(context, bound_renderbuffer(context, target), samples, internal_format, {width, height});
}

void api::NamedRenderbufferStorageMultisample(Context& context, GLuint renderbuffer, GLsizei samples,
                                              GLenum internal_format, GLsizei width, GLsizei height) {
    allocate(context, named_renderbuffer(context, renderbuffer), samples, internal_format, {width, height});
}

void api::NamedRenderbufferStorage(Context& context, GLuint renderbuffer, GLenum internal_format,
                                   GLsizei width, GLsizei height) {
    NamedRenderbufferStorageMultisample(context, renderbuffer, 0, internal_format, width, height);
}

void api::RenderbufferStorage(Context& context, GLenum target, GLenum internal_format, GLsizei width,
                              GLsizei height) {
    RenderbufferStorageMultisample(context, target, 0, internal_format, width, height);
}

void api::EGLImageTargetRenderbufferStorageOES(Context& context, GLenum target, GLeglImageOES handle) {
    Renderbuffer& renderbuffer = bound_renderbuffer(context, target);
    const Image image = find_shared_image(context, handle);
    if (!is_renderable(context.profile, *image.kind))
        invalid_operation("%s cannot be drawn to", token_name(image.internal_format).c_str());
    renderbuffer.image = image;
    context.stream.invalidate(Dirty::Framebuffer);
}

void api::GetRenderbufferParameteriv(Context& context, GLenum target, GLenum name, GLint* values) {
    parameter(context, bound_renderbuffer(context, target).image, name).store(values);
}

void api::GetNamedRenderbufferParameteriv(Context& context, GLuint renderbuffer, GLenum name, GLint* values) {
    parameter(context, named_renderbuffer(context, renderbuffer).image, name).store(values);
}

} // namespace tepui::gl

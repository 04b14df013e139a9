#include "gl/context/context.h"
#include "gl/framebuffer/framebuffer.h"

namespace tepui::gl {
namespace {

struct Parameter {
    GLint FramebufferParameters::*value;
    uint32_t limit; // zero for a switch
};

Parameter find_parameter(const Context& context, const Framebuffer& framebuffer, GLenum name) {
    using P = FramebufferParameters;
    const hal::Capabilities& limits = context.capabilities;
    Parameter parameter;
    switch (context.profile.knows(name) ? name : GL_NONE) {
    case GL_FRAMEBUFFER_DEFAULT_WIDTH: parameter = {&P::width, limits.max_image_size}; break;
    case GL_FRAMEBUFFER_DEFAULT_HEIGHT: parameter = {&P::height, limits.max_image_size}; break;
    case GL_FRAMEBUFFER_DEFAULT_LAYERS: parameter = {&P::layers, limits.max_image_layers}; break;
    case GL_FRAMEBUFFER_DEFAULT_SAMPLES: parameter = {&P::samples, max_samples(context)}; break;
    case GL_FRAMEBUFFER_DEFAULT_FIXED_SAMPLE_LOCATIONS: parameter = {&P::fixed_sample_locations}; break;
    case GL_FRAMEBUFFER_FLIP_Y_MESA: parameter = {&P::flip_y}; break;
    default: invalid_enum("framebuffer parameter", name);
    }
    if (framebuffer.is_default())
        invalid_operation("the default framebuffer has no %s", token_name(name).c_str());
    return parameter;
}

void set(Context& context, Framebuffer& framebuffer, GLenum name, GLint value) {
    const Parameter parameter = find_parameter(context, framebuffer, name);
    if (parameter.limit && static_cast<uint32_t>(value) > parameter.limit)
        invalid_value("the value is %d, and must be 0 to %u", value, parameter.limit);
    context.update(framebuffer.parameters.*parameter.value, parameter.limit ? value : value != 0,
                   Dirty::Framebuffer);
}

Value get(Context& context, const Framebuffer& framebuffer, GLenum name) {
    const std::optional<Value> value =
        context.profile.is_es() ? std::nullopt : find_dependent_state(context, framebuffer, name);
    return value ? *value : framebuffer.parameters.*find_parameter(context, framebuffer, name).value;
}

} // namespace

void api::FramebufferParameteri(Context& context, GLenum target, GLenum name, GLint value) {
    set(context, bound_framebuffer(context, target), name, value);
}

void api::NamedFramebufferParameteri(Context& context, GLuint framebuffer, GLenum name, GLint value) {
    set(context, named_framebuffer(context, framebuffer), name, value);
}

void api::GetFramebufferParameteriv(Context& context, GLenum target, GLenum name, GLint* values) {
    get(context, bound_framebuffer(context, target), name).store(values);
}

void api::GetNamedFramebufferParameteriv(Context& context, GLuint framebuffer, GLenum name, GLint* values) {
    get(context, named_framebuffer(context, framebuffer), name).store(values);
}

} // namespace tepui::gl

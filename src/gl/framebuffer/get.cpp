#include "gl/state/get.h"
#include "gl/context/objects.h"
#include "gl/framebuffer/surface.h"
#include "gl/framebuffer/targets.h"
#include "gl/pixel/transfer.h"

namespace tepui::gl {
namespace {

using hal::Aspect;

unsigned bits(const Context& context, Aspect aspect, GLenum component) {
    return describe_draw_image(context, aspect).channel(component).bits;
}

unsigned samples(const Context& context) {
    const uint32_t count = framebuffer_samples(context, *context.draw_framebuffer);
    return count > 1 ? count : 0;
}

} // namespace

std::optional<Value> get_framebuffer_state(Context& context, GLenum name) {
    if (name - GL_DRAW_BUFFER0 < max_color_attachments(context))
        return context.draw_framebuffer->draw_buffers[name - GL_DRAW_BUFFER0];
    const hal::Capabilities& capabilities = context.capabilities;
    switch (name) {
    case GL_DRAW_FRAMEBUFFER_BINDING: return name_of(context.draw_framebuffer);
    case GL_READ_FRAMEBUFFER_BINDING: return name_of(context.read_framebuffer);
    case GL_RENDERBUFFER_BINDING: return name_of(context.renderbuffer);
    case GL_DRAW_BUFFER: return context.draw_framebuffer->draw_buffers[0];
    case GL_READ_BUFFER: return context.read_framebuffer->read_buffer;
    case GL_RED_BITS: return bits(context, Aspect::Color, GL_RED);
    case GL_GREEN_BITS: return bits(context, Aspect::Color, GL_GREEN);
    case GL_BLUE_BITS: return bits(context, Aspect::Color, GL_BLUE);
    case GL_ALPHA_BITS: return bits(context, Aspect::Color, GL_ALPHA);
    case GL_DEPTH_BITS: return bits(context, Aspect::Depth, GL_DEPTH);
    case GL_STENCIL_BITS: return bits(context, Aspect::Stencil, GL_STENCIL);
    case GL_INDEX_BITS: return 0;
    case GL_ACCUM_RED_BITS: return 0;
    case GL_ACCUM_GREEN_BITS: return 0;
    case GL_ACCUM_BLUE_BITS: return 0;
    case GL_ACCUM_ALPHA_BITS: return 0;
    case GL_AUX_BUFFERS: return 0;
    case GL_RGBA_MODE: return true;
    case GL_INDEX_MODE: return false;
    case GL_STEREO: return false;
    case GL_DOUBLEBUFFER:
        return context.draw_framebuffer->is_default() && context.draw_surface &&
               context.draw_surface->config().double_buffered;
    case GL_SAMPLES: return samples(context);
    case GL_SAMPLE_BUFFERS: return samples(context) ? 1 : 0;
    case GL_IMPLEMENTATION_COLOR_READ_FORMAT:
        return preferred_read_format(image_to_read(context, Aspect::Color)).first;
    case GL_IMPLEMENTATION_COLOR_READ_TYPE:
        return preferred_read_format(image_to_read(context, Aspect::Color)).second;
    case GL_MAX_RENDERBUFFER_SIZE: return capabilities.max_image_size;
    case GL_MAX_COLOR_ATTACHMENTS: return max_color_attachments(context);
    case GL_MAX_DRAW_BUFFERS: return max_color_attachments(context);
    case GL_MAX_SAMPLES: return max_samples(context);
    default: return {};
    }
}

} // namespace tepui::gl

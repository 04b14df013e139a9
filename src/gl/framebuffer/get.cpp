#include "gl/state/get.h"
#include "format/channel.h"
#include "gl/context/objects.h"
#include "gl/framebuffer/surface.h"
#include "gl/framebuffer/targets.h"
#include "gl/pixel/accumulation.h"
#include "gl/texture/es_formats.h"
#include "tepui/sample_positions.h"

namespace tepui::gl {
namespace {

using hal::Aspect;

unsigned bits(const Context& context, Aspect aspect, GLenum component) {
    return describe_draw_image(context, aspect).channel(component).bits;
}

std::array<bool, 4> signed_components(const Image& image) {
    const ChannelType type = describe(image.format).color[0].type;
    std::array<bool, 4> result{};
    for (unsigned index = 0; index < result.size() && (is_signed(type) || type == ChannelType::Float);
         ++index)
        result[index] = image.base->sampled[index] <= Swizzle::W;
    return result;
}

unsigned samples(const Context& context, const Framebuffer& framebuffer) {
    const uint32_t count = framebuffer_samples(context, framebuffer);
    return count > 1 ? count : 0;
}

std::pair<GLenum, GLenum> read_format(Context& context, const Framebuffer& framebuffer) {
    const bool is_complete = framebuffer_status(context, framebuffer) == GL_FRAMEBUFFER_COMPLETE;
    const Image image = is_complete ? find_read_image(context, framebuffer, Aspect::Color) : Image{};
    if (!image.is_defined())
        invalid_operation("framebuffer %u is incomplete, or has no colour buffer to read", framebuffer.name);
    return preferred_read_format(context.profile, image);
}

} // namespace

std::optional<Value> find_dependent_state(Context& context, const Framebuffer& framebuffer, GLenum name) {
    switch (name) {
    case GL_STEREO: return false;
    // A shader that fetches runs for each sample.
    case GL_FRAGMENT_SHADER_DISCARDS_SAMPLES_EXT: return true;
    case GL_DOUBLEBUFFER:
        return framebuffer.is_default() && context.draw_surface &&
               context.draw_surface->config().double_buffered;
    case GL_SAMPLES: return samples(context, framebuffer);
    case GL_SAMPLE_BUFFERS: return samples(context, framebuffer) ? 1 : 0;
    case GL_IMPLEMENTATION_COLOR_READ_FORMAT: return read_format(context, framebuffer).first;
    case GL_IMPLEMENTATION_COLOR_READ_TYPE: return read_format(context, framebuffer).second;
    default: return {};
    }
}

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
    case GL_ACCUM_RED_BITS:
    case GL_ACCUM_GREEN_BITS:
    case GL_ACCUM_BLUE_BITS:
    case GL_ACCUM_ALPHA_BITS: return accumulation_bits(context);
    case GL_AUX_BUFFERS: return 0;
    case GL_RGBA_MODE: return true;
    case GL_INDEX_MODE: return false;
    case GL_RGBA_INTEGER_MODE_EXT: return describe_draw_image(context, Aspect::Color).is_integer();
    case GL_RGBA_FLOAT_MODE_ARB:
        return describe_draw_image(context, Aspect::Color).component_type() == GL_FLOAT;
    case GL_RGBA_SIGNED_COMPONENTS_EXT: return signed_components(describe_draw_image(context, Aspect::Color));
    case GL_FRAMEBUFFER_SRGB_CAPABLE_EXT:
        return describe(describe_draw_image(context, Aspect::Color).format).srgb;
    case GL_IMPLEMENTATION_COLOR_READ_FORMAT:
    case GL_IMPLEMENTATION_COLOR_READ_TYPE:
        return find_dependent_state(context, *context.read_framebuffer, name);
    case GL_MAX_FRAMEBUFFER_WIDTH:
    case GL_MAX_FRAMEBUFFER_HEIGHT:
    case GL_MAX_RENDERBUFFER_SIZE: return capabilities.max_image_size;
    case GL_MAX_FRAMEBUFFER_LAYERS: return capabilities.max_image_layers;
    case GL_MAX_COLOR_ATTACHMENTS: return max_color_attachments(context);
    case GL_MAX_DRAW_BUFFERS: return max_color_attachments(context);
    case GL_MAX_COLOR_TEXTURE_SAMPLES:
    case GL_MAX_DEPTH_TEXTURE_SAMPLES:
    case GL_MAX_IMAGE_SAMPLES:
    case GL_MAX_INTEGER_SAMPLES:
    case GL_MAX_FRAMEBUFFER_SAMPLES:
    case GL_MAX_SAMPLES: return max_samples(context);
    default: return find_dependent_state(context, *context.draw_framebuffer, name);
    }
}

void api::GetMultisamplefv(Context& context, GLenum name, GLuint index, GLfloat* values) {
    one_of("name", name, {GL_SAMPLE_POSITION});
    const uint32_t count = framebuffer_samples(context, *context.draw_framebuffer);
    check_index("the sample", index, count);
    const auto [x, y] = hal::sample_position(count, index);
    Value(std::array{x / double{hal::kSampleGrid}, y / double{hal::kSampleGrid}}).store(values);
}

} // namespace tepui::gl

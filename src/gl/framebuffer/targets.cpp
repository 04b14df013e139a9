#include "gl/framebuffer/targets.h"

#include "gl/context/context.h"
#include "gl/framebuffer/surface.h"
#include "gl/texture/specification.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::gl {
namespace {

using hal::Aspect;

// ES calls a surface's only buffer the back one.
Sides selected_sides(const Context& context, const Surface& surface, GLenum buffer) {
    const bool is_only_buffer = context.profile.is_es() && !surface.config().double_buffered;
    return is_only_buffer && buffer == GL_BACK ? Side::Front : surface.sides(buffer);
}

Image attached_image(const Framebuffer& framebuffer, Aspect aspect, GLenum buffer) {
    if (aspect == Aspect::Color && buffer == GL_NONE)
        return {};
    const unsigned index = aspect == Aspect::Color   ? buffer - GL_COLOR_ATTACHMENT0
                           : aspect == Aspect::Depth ? kDepthAttachment
                                                     : kStencilAttachment;
    Image image = framebuffer.attachments[index].image();
    image.flip_y = framebuffer.parameters.flip_y;
    return image;
}

Image if_it_has(Image image, Aspect aspect) {
    return image.is_defined() && image.base->aspects().has(aspect) ? std::move(image) : Image{};
}

DrawTargets surface_targets(Context& context, Surface& surface) {
    DrawTargets targets;
    const auto& buffers = context.default_framebuffer->draw_buffers;
    for (unsigned index = 0; index < buffers.size(); ++index) {
        // Only the first draw buffer can name both sides, and then it is the only one.
        unsigned output = index;
        for (const unsigned bit : SetBits(selected_sides(context, surface, buffers[index]).bits)) {
            const auto side = static_cast<Side>(bit);
            if (surface.config().samples > 1)
                targets.resolves[output] = surface.color(side);
            targets.colors[output++] = surface.multisampled_color(side);
            if (side == Side::Front)
                surface.note_front_drawn();
        }
        targets.has_both_sides |= output > index + 1;
    }
    targets.depth = if_it_has(surface.depth_stencil(), Aspect::Depth);
    targets.stencil = if_it_has(surface.depth_stencil(), Aspect::Stencil);
    const Image description = surface.describe_color();
    targets.area = {0, 0, description.extent.width, description.extent.height};
    targets.samples = surface.config().samples;
    targets.flip_y = description.flip_y;
    return targets;
}

DrawTargets attached_targets(const Context& context, const Framebuffer& framebuffer) {
    const FramebufferParameters& parameters = framebuffer.parameters;
    DrawTargets targets{.depth = attached_image(framebuffer, Aspect::Depth, GL_NONE),
                        .stencil = attached_image(framebuffer, Aspect::Stencil, GL_NONE),
                        .flip_y = parameters.flip_y != 0};
    for (unsigned index = 0; index < targets.colors.size(); ++index)
        targets.colors[index] = attached_image(framebuffer, Aspect::Color, framebuffer.draw_buffers[index]);
    std::optional<hal::Extent3D> common;
    for (const Attachment& attachment : framebuffer.attachments) {
        if (!attachment.is_attached())
            continue;
        const Image image = attachment.image();
        const auto [width, height, depth] = common.value_or(image.extent);
        common = {std::min(width, image.extent.width), std::min(height, image.extent.height),
                  std::min(depth, image.extent.depth)};
        targets.samples = image.samples;
        targets.is_layered = attachment.layered;
    }
    if (!common) {
        common = Size{parameters.width, parameters.height, std::max(parameters.layers, 1)}.checked();
        targets.samples = supported_samples(context, parameters.samples);
    }
    targets.area = {0, 0, common->width, common->height};
    targets.layers = common->depth;
    return targets;
}

} // namespace

DrawTargets draw_targets(Context& context) {
    const Framebuffer& framebuffer = *context.draw_framebuffer;
    check_complete(context, framebuffer);
    return framebuffer.is_default() ? surface_targets(context, *context.draw_surface)
                                    : attached_targets(context, framebuffer);
}

bool converts_srgb(const Context& context) {
    return context.state.has(Cap::FramebufferSrgb);
}

Pass describe_pass(Context& context, const DrawTargets& targets) {
    Pass pass{{.area = targets.area,
               .layers = targets.layers,
               .samples = targets.samples,
               .flip_y = targets.flip_y}};
    const bool encodes_srgb = converts_srgb(context);
    ImageStorage** next_storage = pass.storage.data();
    const auto view_of = [&](const Image& image) -> hal::View* {
        if (!image.storage)
            return nullptr;
        *next_storage++ = image.storage.get();
        const bool is_1d = image.storage->image->desc().dim == ir::Dim::D1;
        return image.storage->view(*context.device,
                                   {.dim = is_1d ? ir::Dim::D1 : ir::Dim::D2,
                                    .arrayed = targets.layers > 1,
                                    .format = encodes_srgb ? image.format : linear_format(image.format),
                                    .aspect = static_cast<Aspect>(*SetBits(image.base->aspects().bits)),
                                    .first_level = image.level,
                                    .first_layer = image.layer,
                                    .layer_count = targets.layers});
    };
    for (unsigned index = 0; index < targets.colors.size(); ++index) {
        pass.desc.colors[index].view = view_of(targets.colors[index]);
        pass.desc.colors[index].resolve = view_of(targets.resolves[index]);
    }
    pass.desc.depth_stencil.view = view_of(targets.depth_or_stencil());
    return pass;
}

void open_pass(Context& context, const DrawTargets& targets) {
    Stream& stream = context.stream;
    stream.claim(context.dirty);
    const Pass pass = describe_pass(context, targets);
    if (stream.is_open(pass))
        return;
    stream.end_pass();
    stream.begin_pass(pass);
}

hal::Rect intersect(const hal::Rect& area, const Box& box) {
    const int64_t left = std::max(area.x, box.x);
    const int64_t bottom = std::max(area.y, box.y);
    const int64_t right = std::min(int64_t{area.x} + area.width, int64_t{box.x} + box.width);
    const int64_t top = std::min(int64_t{area.y} + area.height, int64_t{box.y} + box.height);
    if (left >= right || bottom >= top)
        return {};
    return {static_cast<int32_t>(left), static_cast<int32_t>(bottom), static_cast<uint32_t>(right - left),
            static_cast<uint32_t>(top - bottom)};
}

hal::Rect scissored(const Context& context, const hal::Rect& area, unsigned viewport) {
    const ScissorState& scissor = context.state.scissor;
    return scissor.enabled >> viewport & 1 ? intersect(area, scissor.boxes[viewport]) : area;
}

Image find_read_image(Context& context, const Framebuffer& framebuffer, Aspect aspect) {
    check_complete(context, framebuffer);
    if (!framebuffer.is_default())
        return attached_image(framebuffer, aspect, framebuffer.read_buffer);
    Surface& surface = *context.read_surface;
    if (aspect != Aspect::Color)
        return if_it_has(surface.depth_stencil(), aspect);
    const Sides sides = selected_sides(context, surface, framebuffer.read_buffer);
    return sides.empty() ? Image{} : surface.color_to_read(sides.has(Side::Front) ? Side::Front : Side::Back);
}

Image image_to_read(Context& context, hal::Aspects aspects) {
    constexpr const char* kNames[] = {"colour", "depth", "stencil"};
    Image image;
    for (const unsigned aspect : SetBits(aspects.bits)) {
        image = find_read_image(context, *context.read_framebuffer, static_cast<Aspect>(aspect));
        if (!image.is_defined())
            invalid_operation("there is no %s buffer to read", kNames[aspect]);
    }
    if (image.samples > 1 && !context.read_framebuffer->is_default())
        invalid_operation("the read framebuffer is multisampled");
    return image;
}

Image describe_draw_image(const Context& context, Aspect aspect) {
    const Framebuffer& framebuffer = *context.draw_framebuffer;
    if (!framebuffer.is_default())
        return attached_image(framebuffer, aspect, framebuffer.draw_buffers[0]);
    if (!context.draw_surface)
        return {};
    return aspect == Aspect::Color ? context.draw_surface->describe_color()
                                   : context.draw_surface->describe_depth_stencil();
}

uint32_t framebuffer_samples(const Context& context, const Framebuffer& framebuffer) {
    if (framebuffer_status(context, framebuffer) != GL_FRAMEBUFFER_COMPLETE)
        return 1;
    return framebuffer.is_default() ? context.draw_surface->config().samples
                                    : attached_targets(context, framebuffer).samples;
}

} // namespace tepui::gl

#include "gl/framebuffer/scoped_binding.h"
#include "gl/framebuffer/targets.h"
#include "gl/query/condition.h"

#include <algorithm>
#include <cmath>

namespace tepui::gl {
namespace {

using hal::Aspect;

// One axis of a blit.
struct Span {
    int64_t from_start, from_end, to_start, to_end;

    bool is_empty() const { return from_start == from_end || to_start == to_end; }
    bool is_scaled() const { return std::abs(from_end - from_start) != std::abs(to_end - to_start); }
    bool is_in_place() const { return from_start == to_start && from_end == to_end; }

    // The destination's pixels whose centres map into a source of this size: their start, and how many.
    std::pair<GLint, GLsizei> covered(uint32_t source_size) const {
        const double scale =
            static_cast<double>(to_end - to_start) / static_cast<double>(from_end - from_start);
        const auto edge = [&](int64_t from) {
            const double to = static_cast<double>(to_start) + static_cast<double>(from - from_start) * scale;
            const auto [low, high] = std::minmax(to_start, to_end);
            const double inside = std::clamp(to, static_cast<double>(low), static_cast<double>(high));
            return static_cast<GLint>(std::ceil(std::max(inside, 0.0) - 0.5));
        };
        const GLint first = edge(0);
        const GLint last = edge(source_size);
        return {std::min(first, last), std::abs(last - first)};
    }
};

void blit_image(Context& context, const Image& to, const Image& from, const hal::Rect& area, const Span& x,
                const Span& y, meta::Blit blit) {
    if (!to.storage || !from.storage)
        return;
    const auto [left, width] = x.covered(from.extent.width);
    const auto [bottom, height] = y.covered(from.extent.height);
    hal::Rect rect = intersect(area, {left, bottom, width, height});
    if (rect.width == 0)
        return;
    rect.y = to.region({rect.x, rect.y}, {rect.width, rect.height}, {}).offset.y;
    const auto corner = [](int64_t at_x, int64_t at_y, int32_t z) {
        return hal::Offset3D{static_cast<int32_t>(at_x), static_cast<int32_t>(at_y), z};
    };
    blit.to = to.blit_box(corner(x.to_start, y.to_start, 0), corner(x.to_end, y.to_end, 1));
    blit.from = from.blit_box(corner(x.from_start, y.from_start, 0), corner(x.from_end, y.from_end, 1));
    if (converts_srgb(context)) {
        blit.to.format = to.format;
        blit.from.format = from.format;
    }
    blit.swizzle = from.base->sampled;
    blit.scissor = rect;
    context.stream.blit(*to.storage, *from.storage, blit);
}

// A linear filter needs the samples averaged first.
Image resolved(Context& context, const Image& image) {
    Image copy{
        .base = image.base, .format = image.format, .extent = {image.extent.width, image.extent.height}};
    copy.allocate(*context.device);
    const auto whole = [](uint32_t size) { return Span{0, size, 0, size}; };
    blit_image(context, copy, image, {0, 0, copy.extent.width, copy.extent.height}, whole(copy.extent.width),
               whole(copy.extent.height), {});
    return copy;
}

bool have_like_channels(const Image& to, const Image& from, GLenum component) {
    const Channel first = to.channel(component);
    const Channel second = from.channel(component);
    return first.bits == second.bits && first.type == second.type;
}

void check_distinct(const Context& context, const Image& to, const Image& from) {
    if (context.profile.is_es() && to.storage == from.storage && to.level == from.level &&
        to.layer == from.layer)
        invalid_operation("the source and the destination are one image");
}

void check_colors(const Context& context, const Image& to, const Image& from, GLenum filter) {
    check_distinct(context, to, from);
    if ((to.is_integer() || from.is_integer()) && to.component_type() != from.component_type())
        invalid_operation("integers go only to integers of their own sign");
    if (from.is_integer() && filter != GL_NEAREST)
        invalid_operation("integers cannot be filtered");
    if (context.profile.is_es() && from.samples > 1 &&
        !(have_like_channels(to, from, GL_RED) && have_like_channels(to, from, GL_GREEN) &&
          have_like_channels(to, from, GL_BLUE)))
        invalid_operation("a resolve cannot change the format");
}

// The aspects of depth and stencil that both sides have.
hal::Aspects shared_aspects(Context& context, const DrawTargets& targets, GLbitfield mask, Image& source) {
    hal::Aspects aspects;
    for (const Aspect aspect : {Aspect::Depth, Aspect::Stencil}) {
        const bool is_depth = aspect == Aspect::Depth;
        const Image& to = is_depth ? targets.depth : targets.stencil;
        const Image from = find_read_image(context, *context.read_framebuffer, aspect);
        if (!(mask & (is_depth ? GL_DEPTH_BUFFER_BIT : GL_STENCIL_BUFFER_BIT)) || !to.storage ||
            !from.storage)
            continue;
        check_distinct(context, to, from);
        if (to.base->has_depth() && from.base->has_depth() && !have_like_channels(to, from, GL_DEPTH))
            invalid_operation("the formats of depth differ");
        aspects.set(aspect);
        source = from;
    }
    return aspects;
}

bool is_scaled_resolve(GLenum filter) {
    return filter == GL_SCALED_RESOLVE_FASTEST_EXT || filter == GL_SCALED_RESOLVE_NICEST_EXT;
}

void check_samples(const Context& context, uint32_t to, const Span& x, const Span& y, GLenum filter) {
    const uint32_t from = framebuffer_samples(context, *context.read_framebuffer);
    if (is_scaled_resolve(filter)) {
        if (from == 1 || to > 1)
            invalid_operation("a scaled resolve goes from many samples to one");
    } else if (context.profile.is_es()) {
        if (to > 1 || (from > 1 && !(x.is_in_place() && y.is_in_place())))
            invalid_operation("the destination is multisampled, or a resolve moves pixels");
    } else if (from > 1 && to > 1 && from != to) {
        invalid_operation("the framebuffers have %u and %u samples", from, to);
    } else if ((from > 1 || to > 1) && (x.is_scaled() || y.is_scaled())) {
        invalid_operation("a multisampled blit cannot scale");
    }
}

void blit(Context& context, const Span& x, const Span& y, GLbitfield mask, GLenum filter) {
    if (mask & ~(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT))
        invalid_value("the mask 0x%x has unknown bits", mask);
    if (!is_scaled_resolve(filter) || !context.profile.knows(filter))
        one_of("filter", filter, {GL_NEAREST, GL_LINEAR});
    if (filter != GL_NEAREST && mask & ~GL_COLOR_BUFFER_BIT)
        invalid_operation("depth and stencil cannot be filtered");
    const DrawTargets targets = draw_targets(context);
    Image color = find_read_image(context, *context.read_framebuffer, Aspect::Color);
    const bool has_color = mask & GL_COLOR_BUFFER_BIT && color.storage;
    check_samples(context, targets.samples, x, y, filter);
    for (const Image& to : targets.colors) {
        if (has_color && to.storage)
            check_colors(context, to, color, filter);
    }
    Image depth_stencil;
    const hal::Aspects aspects = shared_aspects(context, targets, mask, depth_stencil);
    if (x.is_empty() || y.is_empty() || !passes_render_condition(context))
        return;

    const hal::Rect area = scissored(context, targets.area);
    if (has_color) {
        if (color.samples > 1 && is_scaled_resolve(filter))
            color = resolved(context, color);
        const meta::Blit options{.filter = filter == GL_NEAREST ? hal::Filter::Nearest : hal::Filter::Linear};
        for (const auto* images : {&targets.colors, &targets.resolves}) {
            for (const Image& to : *images)
                blit_image(context, to, color, area, x, y, options);
        }
    }
    blit_image(context, targets.depth_or_stencil(), depth_stencil, area, x, y, {.aspects = aspects});
    context.stream.submit_if_full();
}

} // namespace

void api::BlitFramebuffer(Context& context, GLint from_x0, GLint from_y0, GLint from_x1, GLint from_y1,
                          GLint to_x0, GLint to_y0, GLint to_x1, GLint to_y1, GLbitfield mask,
                          GLenum filter) {
    blit(context, {from_x0, from_x1, to_x0, to_x1}, {from_y0, from_y1, to_y0, to_y1}, mask, filter);
}

void api::BlitNamedFramebuffer(Context& context, GLuint from, GLuint to, GLint from_x0, GLint from_y0,
                               GLint from_x1, GLint from_y1, GLint to_x0, GLint to_y0, GLint to_x1,
                               GLint to_y1, GLbitfield mask, GLenum filter) {
    const ScopedValue source(context.read_framebuffer, &named_framebuffer(context, from));
    const ScopedDrawFramebuffer destination(context, to);
    blit(context, {from_x0, from_x1, to_x0, to_x1}, {from_y0, from_y1, to_y0, to_y1}, mask, filter);
}

} // namespace tepui::gl

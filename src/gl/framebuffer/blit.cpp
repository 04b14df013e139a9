#include "gl/context/context.h"
#include "gl/framebuffer/targets.h"
#include "gl/state/value.h"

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
    blit.swizzle = from.base->sampled;
    blit.scissor = rect;
    context.stream.blit(*to.storage, *from.storage, blit);
}

// The aspects of depth and stencil that both sides have.
hal::Aspects shared_aspects(Context& context, const DrawTargets& targets, GLbitfield mask, Image& source) {
    hal::Aspects aspects;
    for (const Aspect aspect : {Aspect::Depth, Aspect::Stencil}) {
        const bool is_depth = aspect == Aspect::Depth;
        const Image& to = is_depth ? targets.depth : targets.stencil;
        const Image from = find_read_image(context, aspect);
        if (!(mask & (is_depth ? GL_DEPTH_BUFFER_BIT : GL_STENCIL_BUFFER_BIT)) || !to.storage ||
            !from.storage)
            continue;
        const GLenum component = is_depth ? GL_DEPTH : GL_STENCIL;
        if (to.channel(component).bits != from.channel(component).bits)
            invalid_operation("the formats of the %s buffers differ", is_depth ? "depth" : "stencil");
        aspects.set(aspect);
        source = from;
    }
    return aspects;
}

} // namespace

void api::BlitFramebuffer(Context& context, GLint from_x0, GLint from_y0, GLint from_x1, GLint from_y1,
                          GLint to_x0, GLint to_y0, GLint to_x1, GLint to_y1, GLbitfield mask,
                          GLenum filter) {
    if (mask & ~(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT))
        invalid_value("the mask 0x%x has unknown bits", mask);
    if (one_of("filter", filter, {GL_NEAREST, GL_LINEAR}) == GL_LINEAR && mask & ~GL_COLOR_BUFFER_BIT)
        invalid_operation("depth and stencil cannot be filtered");
    const DrawTargets targets = draw_targets(context);
    const Image color = find_read_image(context, Aspect::Color);
    const Span x{from_x0, from_x1, to_x0, to_x1};
    const Span y{from_y0, from_y1, to_y0, to_y1};
    const uint32_t read_samples = framebuffer_samples(context, *context.read_framebuffer);
    if (read_samples > 1 && targets.samples > 1 && read_samples != targets.samples)
        invalid_operation("the framebuffers have %u and %u samples", read_samples, targets.samples);
    if ((read_samples > 1 || targets.samples > 1) && (x.is_scaled() || y.is_scaled()))
        invalid_operation("a multisampled blit cannot scale");
    Image depth_stencil;
    const hal::Aspects aspects = shared_aspects(context, targets, mask, depth_stencil);
    if (x.is_empty() || y.is_empty())
        return;

    const hal::Rect area = scissored(context, targets.area);
    if (mask & GL_COLOR_BUFFER_BIT) {
        const meta::Blit options{.filter = filter == GL_LINEAR ? hal::Filter::Linear : hal::Filter::Nearest};
        for (const auto* images : {&targets.colors, &targets.resolves}) {
            for (const Image& to : *images)
                blit_image(context, to, color, area, x, y, options);
        }
    }
    blit_image(context, aspects.has(Aspect::Depth) ? targets.depth : targets.stencil, depth_stencil, area, x,
               y, {.aspects = aspects});
    context.stream.submit_if_full();
}

} // namespace tepui::gl

#pragma once

#include "gl/command/stream.h"
#include "gl/framebuffer/framebuffer.h"
#include "gl/state/state.h"

// The images behind the bound framebuffers, whether those are objects or surfaces.
namespace tepui::gl {

// An image that is not there has no storage.
struct DrawTargets {
    std::array<Image, hal::kMaxColorAttachments> colors;   // by draw buffer
    std::array<Image, hal::kMaxColorAttachments> resolves; // of a multisampled surface
    Image depth;
    Image stencil;
    hal::Rect area;
    uint32_t layers = 1;
    uint32_t samples = 1;
    bool flip_y = false;
    bool is_layered = false;
    bool has_both_sides = false; // then the first two colours are both draw buffer 0

    const Image& depth_or_stencil() const { return depth.storage ? depth : stencil; }
};

// Throws unless the draw framebuffer is complete.
DrawTargets draw_targets(Context& context);
// Whether sRGB images are decoded and encoded as they are drawn to and blitted.
bool converts_srgb(const Context& context);
Pass describe_pass(Context& context, const DrawTargets& targets);
// Makes the pass the open one, unless it is already. The area must not be empty.
void open_pass(Context& context, const DrawTargets& targets);

// The part of an area that is inside a box, and the part that the scissor test leaves.
hal::Rect intersect(const hal::Rect& area, const Box& box);
hal::Rect scissored(const Context& context, const hal::Rect& area, unsigned viewport = 0);

// Throws unless the framebuffer is complete. Undefined if it has no such image to read.
Image find_read_image(Context& context, const Framebuffer& framebuffer, hal::Aspect aspect);
// The read framebuffer's. Also throws if there is no such image, or it is a multisampled attachment.
Image image_to_read(Context& context, hal::Aspects aspects);

// The draw framebuffer's image that GL_RED_BITS and the like describe, with no storage. Undefined if none.
Image describe_draw_image(const Context& context, hal::Aspect aspect);
uint32_t framebuffer_samples(const Context& context, const Framebuffer& framebuffer);

} // namespace tepui::gl

#pragma once

#include "gl/context/name_table.h"

namespace tepui::gl {

class Framebuffer;
class Renderbuffer;
class Surface;

// A context's part of the framebuffers.
struct ContextFramebuffers {
    NameTable<Framebuffer> framebuffers;
    Ref<Framebuffer> default_framebuffer;
    Ref<Framebuffer> draw_framebuffer;
    Ref<Framebuffer> read_framebuffer;
    Ref<Renderbuffer> renderbuffer;
    Ref<Surface> draw_surface;
    Ref<Surface> read_surface;
    bool has_had_surface = false;
};

} // namespace tepui::gl

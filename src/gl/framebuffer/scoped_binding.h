#pragma once

#include "gl/context/scoped.h"
#include "gl/framebuffer/framebuffer.h"

namespace tepui::gl {

// Binds a framebuffer for drawing, for the length of a command that names it.
class ScopedDrawFramebuffer {
public:
    ScopedDrawFramebuffer(Context& context, GLuint name)
        : binding_(context.draw_framebuffer, &named_framebuffer(context, name)),
          dirty_(context, Dirty::Framebuffer) {}

private:
    ScopedValue<Ref<Framebuffer>> binding_;
    ScopedDirty dirty_;
};

} // namespace tepui::gl

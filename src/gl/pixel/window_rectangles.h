#pragma once

#include "gl/context/scoped.h"

namespace tepui::gl {

// While it lives, the fixed functions draw rectangles in window coordinates, with the raster position's
// colours, texture coordinates and distance. What happens to their fragments is still up to the application's
// state.
class WindowRectangles {
public:
    // Throws unless the framebuffer is complete.
    explicit WindowRectangles(Context& context);

    // Unit 0's texture coordinates run from (0, 0) to `texture_size`, if there is one.
    void add(float left, float bottom, float right, float top, float depth,
             const float* texture_size = nullptr);
    void draw();

private:
    Context& context_;
    const ScopedDirty dirty_;
    const ScopedValue<State> state_;
    const ScopedValue<Matrices> matrices_;
    const ScopedValue<Ref<Object>> program_;
    bool begun_ = false;
};

} // namespace tepui::gl

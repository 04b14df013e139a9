#pragma once

#include "gl/context/context.h"

namespace tepui::gl {

constexpr unsigned kPixelMapCount = GL_PIXEL_MAP_A_TO_A - GL_PIXEL_MAP_I_TO_I + 1;

// The state of a context that few files need.
struct Compatibility {
    Compatibility() { pixel_maps.fill({0}); }

    std::vector<float>& pixel_map(GLenum map) { return pixel_maps[map - GL_PIXEL_MAP_I_TO_I]; }

    std::array<std::vector<float>, kPixelMapCount> pixel_maps;
};

} // namespace tepui::gl

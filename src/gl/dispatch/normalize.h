#pragma once

#include "gl/dispatch/types.h"
#include "gl/state/math.h"

#include <limits>
#include <type_traits>

namespace tepui::gl {

// An integer's whole range as [0, 1] or [-1, 1], as arrays convert it. A float is unchanged.
template <typename T>
constexpr float normalize(T value) {
    constexpr double kMax = std::numeric_limits<T>::max();
    if constexpr (std::is_floating_point_v<T>)
        return static_cast<float>(value);
    else
        return value < -kMax ? -1 : static_cast<float>(value / kMax);
}

// The word of glVertexAttribP4ui and its like. Throws for a wrong type.
Vec4 unpack_attribute(GLenum type, GLuint word, bool normalized, bool allow_floats);

} // namespace tepui::gl

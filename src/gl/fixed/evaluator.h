#pragma once

#include "gl/fixed/state.h"

namespace tepui::gl {

// A Bezier curve or patch. A curve has an order of one in v.
struct EvaluatorMap {
    std::array<GLint, 2> order{1, 1};
    std::array<float, 4> domain{0, 1, 0, 1}; // u1, u2, v1, v2
    std::vector<Vec4> points;                // v varies fastest; empty for the default, a constant
};

// By the number of dimensions less one, and then by token.
using EvaluatorMaps = std::array<std::array<EvaluatorMap, kMapKinds>, 2>;

// Of a token such as GL_MAP2_NORMAL, or zero.
unsigned map_components(GLenum target);

} // namespace tepui::gl

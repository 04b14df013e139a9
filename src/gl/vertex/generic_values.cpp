// The current values of generic attributes that are not floats. They are kept as the bits that shaders read.

#include "gl/context/context.h"
#include "gl/vertex/vertex_array.h"

#include <bit>

namespace tepui::gl {
namespace {

void set_bits(Context& context, GLuint index, const Vec4& bits) {
    api::VertexAttrib4f(context, index, bits[0], bits[1], bits[2], bits[3]);
}

} // namespace

void api::VertexAttribI4i(Context& context, GLuint index, GLint x, GLint y, GLint z, GLint w) {
    set_bits(context, index, std::bit_cast<Vec4>(std::array{x, y, z, w}));
}

void api::VertexAttribL4d(Context& context, GLuint index, GLdouble x, GLdouble y, GLdouble z, GLdouble w) {
    set_bits(context, index, std::bit_cast<Vec4>(std::array{x, y}));
    context.state.current.upper_halves[index] = {z, w};
}

} // namespace tepui::gl

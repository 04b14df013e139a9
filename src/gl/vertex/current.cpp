#include "format/convert.h"
#include "gl/context/context.h"
#include "gl/dispatch/normalize.h"
#include "gl/state/value.h"
#include "gl/vertex/vertex_array.h"

// The other forms of these functions are generated, by dispatch/conversions.py.
namespace tepui::gl {

Vec4 unpack_attribute(GLenum type, GLuint word, bool normalized, bool allow_floats) {
    using enum Format;
    if (type == GL_UNSIGNED_INT_10F_11F_11F_REV && allow_floats)
        return unpack_color(B10G11R11_UFLOAT_PACK32, &word).floats();
    if (one_of("packed type", type, {GL_INT_2_10_10_10_REV, GL_UNSIGNED_INT_2_10_10_10_REV}) ==
        GL_INT_2_10_10_10_REV)
        return unpack_color(normalized ? A2B10G10R10_SNORM_PACK32 : A2B10G10R10_SSCALED_PACK32, &word)
            .floats();
    return unpack_color(normalized ? A2B10G10R10_UNORM_PACK32 : A2B10G10R10_USCALED_PACK32, &word).floats();
}

void api::Color4f(Context& context, GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha) {
    set_current_attribute(context, kColorAttribute, {red, green, blue, alpha});
}

void api::SecondaryColor3f(Context& context, GLfloat red, GLfloat green, GLfloat blue) {
    set_current_attribute(context, kSecondaryColorAttribute, {red, green, blue, 1});
}

void api::Normal3f(Context& context, GLfloat x, GLfloat y, GLfloat z) {
    set_current_attribute(context, kNormalAttribute, {x, y, z, 1});
}

void api::FogCoordf(Context& context, GLfloat coordinate) {
    set_current_attribute(context, kFogCoordAttribute, {coordinate, 0, 0, 1});
}

void api::Indexf(Context& context, GLfloat index) {
    set_current_attribute(context, kColorIndexAttribute, {index, 0, 0, 1});
}

void api::EdgeFlag(Context& context, GLboolean flag) {
    set_current_attribute(context, kEdgeFlagAttribute, {flag ? 1.0f : 0.0f, 0, 0, 1});
}

void api::EdgeFlagv(Context& context, const GLboolean* flag) {
    EdgeFlag(context, *flag);
}

void api::TexCoord4f(Context& context, GLfloat s, GLfloat t, GLfloat r, GLfloat q) {
    set_current_attribute(context, kFirstTexCoordAttribute, {s, t, r, q});
}

void api::MultiTexCoord4f(Context& context, GLenum unit, GLfloat s, GLfloat t, GLfloat r, GLfloat q) {
    in_range("texture unit", unit, GL_TEXTURE0, GL_TEXTURE0 + kMaxTextureCoords - 1);
    set_current_attribute(context, kFirstTexCoordAttribute + unit - GL_TEXTURE0, {s, t, r, q});
}

} // namespace tepui::gl

// The array functions of extensions from before the versions had their own.

#include "gl/fixed/compatibility.h"

namespace tepui::gl {

void api::VertexPointerEXT(Context& context, GLint size, GLenum type, GLsizei stride, GLsizei,
                           const void* pointer) {
    VertexPointer(context, size, type, stride, pointer);
}

void api::NormalPointerEXT(Context& context, GLenum type, GLsizei stride, GLsizei, const void* pointer) {
    NormalPointer(context, type, stride, pointer);
}

void api::ColorPointerEXT(Context& context, GLint size, GLenum type, GLsizei stride, GLsizei,
                          const void* pointer) {
    ColorPointer(context, size, type, stride, pointer);
}

void api::IndexPointerEXT(Context& context, GLenum type, GLsizei stride, GLsizei, const void* pointer) {
    IndexPointer(context, type, stride, pointer);
}

void api::TexCoordPointerEXT(Context& context, GLint size, GLenum type, GLsizei stride, GLsizei,
                             const void* pointer) {
    TexCoordPointer(context, size, type, stride, pointer);
}

void api::EdgeFlagPointerEXT(Context& context, GLsizei stride, GLsizei, const GLboolean* pointer) {
    EdgeFlagPointer(context, stride, pointer);
}

void api::LockArraysEXT(Context& context, GLint first, GLsizei count) {
    if (first < 0 || count <= 0)
        invalid_value("%d elements from %d cannot be locked", count, first);
    if (context.compatibility->locked_count)
        invalid_operation("the arrays are locked");
    context.compatibility->locked_first = first;
    context.compatibility->locked_count = count;
}

void api::UnlockArraysEXT(Context& context) {
    if (!std::exchange(context.compatibility->locked_count, 0))
        invalid_operation("the arrays are not locked");
    context.compatibility->locked_first = 0;
}

} // namespace tepui::gl

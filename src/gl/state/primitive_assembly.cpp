#include "gl/context/context.h"
#include "gl/state/value.h"

namespace tepui::gl {

void api::PrimitiveRestartIndex(Context& context, GLuint index) {
    context.state.restart_index = index;
}

void api::PatchParameteri(Context& context, GLenum name, GLint vertices) {
    one_of("patch parameter", name, {GL_PATCH_VERTICES});
    if (vertices < 1 || static_cast<unsigned>(vertices) > hal::kMaxPatchSize)
        invalid_value("a patch has %d vertices, and must have 1 to %u", vertices, hal::kMaxPatchSize);
    context.update(context.state.patch.vertices, vertices, {Dirty::Tessellation, Dirty::BuiltinUniforms});
}

void api::PatchParameterfv(Context& context, GLenum name, const GLfloat* levels) {
    PatchState& patch = context.state.patch;
    if (one_of("patch parameter", name, {GL_PATCH_DEFAULT_OUTER_LEVEL, GL_PATCH_DEFAULT_INNER_LEVEL}) ==
        GL_PATCH_DEFAULT_OUTER_LEVEL)
        context.update(patch.outer_levels, Arguments(levels).vec4(), Dirty::Tessellation);
    else
        context.update(patch.inner_levels, {Arguments(levels).number(), levels[1]}, Dirty::Tessellation);
}

// Only a hint, which no driver takes.
void api::PrimitiveBoundingBox(Context& context, GLfloat min_x, GLfloat min_y, GLfloat min_z, GLfloat min_w,
                               GLfloat max_x, GLfloat max_y, GLfloat max_z, GLfloat max_w) {
    context.state.bounding_box = {min_x, min_y, min_z, min_w, max_x, max_y, max_z, max_w};
}

} // namespace tepui::gl

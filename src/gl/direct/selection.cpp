#include "gl/direct/selection.h"

#include "gl/assembly/program.h"
#include "gl/context/objects.h"
#include "gl/fixed/compatibility.h"
#include "gl/framebuffer/framebuffer.h"
#include "gl/state/value.h"

namespace tepui::gl {
namespace {

unsigned checked_unit(GLenum unit, unsigned count) {
    if (unit - GL_TEXTURE0 >= count)
        invalid_operation("%s is not among the %u texture units", token_name(unit).c_str(), count);
    return unit - GL_TEXTURE0;
}

bool is_coordinate_unit(GLenum token) {
    return token - GL_TEXTURE0 < kMaxTextureCoords;
}

GLuint not_zero(const char* what, GLuint name) {
    if (name == 0)
        invalid_operation("zero is not the name of a %s", what);
    return name;
}

TargetName checked_target(const Context& context, GLenum token) {
    const std::optional<TargetName> target = find_target_name(context, token);
    if (!target)
        invalid_enum("texture target", token);
    return *target;
}

Texture* texture_to_select(Context& context, GLuint name, GLenum token) {
    const TargetName target = checked_target(context, token);
    if (name != 0 && target.is_proxy)
        invalid_operation("a proxy goes only with texture 0");
    return &texture_for_binding(context, target.target, name);
}

} // namespace

UnitSelector::UnitSelector(Context& context, GLenum unit)
    : unit_(context.state.texture.active_unit, checked_unit(unit, kMaxTextureUnits)) {}

ClientUnitSelector::ClientUnitSelector(Context& context, GLenum unit)
    : unit_(context.client_active_unit, checked_unit(unit, kMaxTextureCoords)) {}

MatrixSelector::MatrixSelector(Context& context, GLenum mode)
    : unit_(context.state.texture.active_unit,
            is_coordinate_unit(mode) ? mode - GL_TEXTURE0 : context.state.texture.active_unit),
      mode_(context.state.transform.matrix_mode, GL_TEXTURE) {
    if (!is_coordinate_unit(mode))
        api::MatrixMode(context, mode);
}

template <typename T>
Selector<T>::Selector(Ref<T>& binding, T* object) : binding_(binding, object) {}

template <typename T>
Selector<T>::~Selector() = default;

template class Selector<Buffer>;
template class Selector<Object>;
template class Selector<Renderbuffer>;
template class Selector<Texture>;
template class Selector<VertexArray>;

TextureSelector::TextureSelector(Context& context, GLuint name, GLenum target)
    : Selector(context.texture_units[context.state.texture.active_unit]
                                    [static_cast<unsigned>(checked_target(context, target).target)],
               texture_to_select(context, name, target)) {}

BufferSelector::BufferSelector(Context& context, GLuint name, bool allow_none)
    : Selector(context.array_buffer, allow_none && name == 0
                                         ? nullptr
                                         : find_or_create(context.shared->buffers, not_zero("buffer", name),
                                                          context.profile.is_core())) {}

RenderbufferSelector::RenderbufferSelector(Context& context, GLuint name)
    : Selector(context.renderbuffer,
               find_or_create(context.shared->renderbuffers, not_zero("renderbuffer", name), false)) {}

VertexArraySelector::VertexArraySelector(Context& context, GLuint name)
    : Selector(context.vertex_array, find_or_create(context.vertex_arrays, name, true)) {}

AssemblyProgramSelector::AssemblyProgramSelector(Context& context, GLuint name, GLenum target)
    : Selector(context.compatibility->assembly.target(assembly_stage(target)).bound,
               &assembly_program_for_binding(context, target, name)) {}

FramebufferSelector::FramebufferSelector(Context& context, GLuint name)
    : draw_(context.draw_framebuffer,
            name ? find_or_create(context.framebuffers, name, false) : context.default_framebuffer.get()),
      read_(context.read_framebuffer, context.draw_framebuffer) {}

FramebufferSelector::~FramebufferSelector() = default;

} // namespace tepui::gl

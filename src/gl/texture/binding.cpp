#include "gl/command/stream.h"
#include "gl/context/objects.h"
#include "gl/framebuffer/framebuffer.h"

namespace tepui::gl {
namespace {

TextureTarget checked_target(const Context& context, GLenum token) {
    const std::optional<TextureTarget> target = find_texture_target(context, token);
    if (!target)
        invalid_enum("texture target", token);
    return *target;
}

void bind(Context& context, unsigned unit, Texture& texture) {
    Ref<Texture>& binding = context.texture_units[unit][static_cast<unsigned>(texture.target)];
    if (binding.get() != &texture)
        context.update(binding, &texture, kTextureBindingChanged);
}

// Zero unbinds every target.
void bind_by_name(Context& context, unsigned unit, GLuint name) {
    if (name)
        bind(context, unit, named_texture(context, name));
    else
        context.update(context.texture_units[unit], context.default_textures, kTextureBindingChanged);
}

void unbind(Context& context, const Texture& texture) {
    const auto target = static_cast<unsigned>(texture.target);
    for (TextureBindings& unit : context.texture_units) {
        if (unit[target].get() == &texture)
            context.update(unit[target], context.default_textures[target], kTextureBindingChanged);
    }
    for (ImageUnit& unit : context.image_units) {
        if (unit.texture.get() == &texture)
            context.update(unit, {}, Dirty::Textures);
    }
    detach_from_bound_framebuffers(context, texture);
}

} // namespace

Texture& bound_texture(Context& context, GLenum target) {
    const TextureBindings& unit = context.texture_units[context.state.texture.active_unit];
    return *unit[static_cast<unsigned>(checked_target(context, target))];
}

Texture& named_texture(const Context& context, GLuint name) {
    return existing_object(context.shared->textures, name, "texture");
}

Texture& texture_for_binding(Context& context, TextureTarget target, GLuint name) {
    Texture* texture = name
                           ? find_or_create(context.shared->textures, name, context.profile.is_core(), target)
                           : context.default_textures[static_cast<unsigned>(target)].get();
    if (texture->target != target)
        invalid_operation("texture %u is a %s", name, token_name(texture->info().token).c_str());
    return *texture;
}

const SamplerParameters& sampler_parameters(const Context& context, unsigned unit, const Texture& texture) {
    if (const Ref<Sampler>& sampler = context.samplers[unit])
        return sampler->parameters;
    return texture.parameters;
}

void api::CreateTextures(Context& context, GLenum target, GLsizei n, GLuint* names) {
    create_objects(context.shared->textures, n, names, checked_target(context, target));
}

void api::GenTextures(Context& context, GLsizei n, GLuint* names) {
    generate_names(context.shared->textures, n, names);
}

void api::DeleteTextures(Context& context, GLsizei n, const GLuint* names) {
    delete_objects(context.shared->textures, n, names, [&](Texture& texture) { unbind(context, texture); });
}

GLboolean api::IsTexture(Context& context, GLuint name) {
    return context.shared->textures.find(name) != nullptr;
}

void api::ActiveTexture(Context& context, GLenum unit) {
    const unsigned count = std::min(kMaxTextureUnits, context.capabilities.max_slots);
    context.state.texture.active_unit =
        in_range("texture unit", unit, GL_TEXTURE0, GL_TEXTURE0 + count - 1) - GL_TEXTURE0;
}

void api::BindTexture(Context& context, GLenum token, GLuint name) {
    bind(context, context.state.texture.active_unit,
         texture_for_binding(context, checked_target(context, token), name));
}

void api::BindTextureUnit(Context& context, GLuint unit, GLuint name) {
    check_index("the texture unit", unit, kMaxTextureUnits);
    bind_by_name(context, unit, name);
}

void api::BindTextures(Context& context, GLuint first, GLsizei count, const GLuint* names) {
    bind_each(context, first, count, kMaxTextureUnits,
              [&](unsigned index) { bind_by_name(context, first + index, names ? names[index] : 0); });
}

// The next draw finds that it reads what an earlier pass wrote, and waits for it.
void api::TextureBarrier(Context& context) {
    context.stream.end_pass();
}

// Every texture is resident.
GLboolean api::AreTexturesResident(Context& context, GLsizei n, const GLuint* names, GLboolean*) {
    check_not_negative("n", n);
    for (GLsizei index = 0; index < n; ++index) {
        if (!IsTexture(context, names[index]))
            invalid_value("%u is no texture", names[index]);
    }
    return GL_TRUE;
}

void api::PrioritizeTextures(Context& context, GLsizei n, const GLuint* names, const GLfloat* priorities) {
    check_not_negative("n", n);
    for (GLsizei index = 0; index < n; ++index) {
        if (Texture* texture = context.shared->textures.find(names[index]))
            texture->parameters.priority = saturate(priorities[index]);
    }
}

} // namespace tepui::gl

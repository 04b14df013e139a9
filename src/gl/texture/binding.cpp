#include "compiler/ir/type.h"
#include "gl/context/objects.h"
#include "gl/framebuffer/framebuffer.h"
#include "gl/state/value.h"

namespace tepui::gl {
namespace {

using ir::Dim;

// By TextureTarget.
constexpr TargetInfo kTargets[kTextureTargetCount] = {
    {GL_TEXTURE_1D, GL_PROXY_TEXTURE_1D, GL_TEXTURE_BINDING_1D, 1, Dim::D1, Dim::D1},
    {GL_TEXTURE_2D, GL_PROXY_TEXTURE_2D, GL_TEXTURE_BINDING_2D, 2, Dim::D2, Dim::D2},
    {GL_TEXTURE_RECTANGLE, GL_PROXY_TEXTURE_RECTANGLE, GL_TEXTURE_BINDING_RECTANGLE, 2, Dim::D2, Dim::D2},
    {GL_TEXTURE_3D, GL_PROXY_TEXTURE_3D, GL_TEXTURE_BINDING_3D, 3, Dim::D3, Dim::D3},
    {GL_TEXTURE_CUBE_MAP, GL_PROXY_TEXTURE_CUBE_MAP, GL_TEXTURE_BINDING_CUBE_MAP, 2, Dim::Cube, Dim::D2,
     kCubeFaces},
    {GL_TEXTURE_1D_ARRAY, GL_PROXY_TEXTURE_1D_ARRAY, GL_TEXTURE_BINDING_1D_ARRAY, 2, Dim::D1, Dim::D1},
    {GL_TEXTURE_2D_ARRAY, GL_PROXY_TEXTURE_2D_ARRAY, GL_TEXTURE_BINDING_2D_ARRAY, 3, Dim::D2, Dim::D2},
    {GL_TEXTURE_CUBE_MAP_ARRAY, GL_PROXY_TEXTURE_CUBE_MAP_ARRAY, GL_TEXTURE_BINDING_CUBE_MAP_ARRAY, 3,
     Dim::Cube, Dim::D2},
    {GL_TEXTURE_BUFFER, GL_NONE, GL_TEXTURE_BINDING_BUFFER, 0, Dim::Buffer, Dim::D1},
    {GL_TEXTURE_2D_MULTISAMPLE, GL_PROXY_TEXTURE_2D_MULTISAMPLE, GL_TEXTURE_BINDING_2D_MULTISAMPLE, 2,
     Dim::D2, Dim::D2},
    {GL_TEXTURE_2D_MULTISAMPLE_ARRAY, GL_PROXY_TEXTURE_2D_MULTISAMPLE_ARRAY,
     GL_TEXTURE_BINDING_2D_MULTISAMPLE_ARRAY, 3, Dim::D2, Dim::D2},
    {GL_TEXTURE_EXTERNAL_OES, GL_NONE, GL_TEXTURE_BINDING_EXTERNAL_OES, 0, Dim::D2, Dim::D2},
};

constexpr DirtyFlags kBindingChanged{Dirty::Textures, Dirty::FixedFunction};

Ref<Texture>& active_binding(Context& context, GLenum token) {
    const std::optional<TextureTarget> target = find_texture_target(context, token);
    if (!target)
        invalid_enum("texture target", token);
    return context.texture_units[context.state.texture.active_unit][static_cast<unsigned>(*target)];
}

void unbind(Context& context, const Texture& texture) {
    const auto target = static_cast<unsigned>(texture.target);
    for (TextureBindings& unit : context.texture_units) {
        if (unit[target].get() == &texture)
            context.update(unit[target], context.default_textures[target], kBindingChanged);
    }
    detach_from_bound_framebuffers(context, texture);
}

} // namespace

const TargetInfo& describe(TextureTarget target) {
    return kTargets[static_cast<unsigned>(target)];
}

TextureTarget texture_target(const ir::ImageShape& shape) {
    using enum TextureTarget;
    if (shape.multisampled)
        return shape.arrayed ? D2MultisampleArray : D2Multisample;
    switch (shape.dim) {
    case Dim::D1: return shape.arrayed ? D1Array : D1;
    case Dim::D3: return D3;
    case Dim::Cube: return shape.arrayed ? CubeArray : Cube;
    case Dim::Rect: return Rectangle;
    case Dim::Buffer: return Buffer;
    default: return shape.arrayed ? D2Array : D2;
    }
}

std::optional<TextureTarget> find_texture_target(const Context& context, GLenum token) {
    for (const TargetInfo& info : kTargets) {
        if (info.token == token && context.profile.knows(token))
            return static_cast<TextureTarget>(&info - kTargets);
    }
    return {};
}

uint32_t max_texture_size(const Context& context, TextureTarget target) {
    return target == TextureTarget::D3 ? context.capabilities.max_image_size_3d
                                       : context.capabilities.max_image_size;
}

void check_level(const Context& context, TextureTarget target, GLint level) {
    const int count =
        target == TextureTarget::Rectangle ? 1 : std::bit_width(max_texture_size(context, target));
    if (level < 0 || level >= count)
        invalid_value("the level is %d, and must be 0 to %d", level, count - 1);
}

Texture& bound_texture(Context& context, GLenum target) {
    return *active_binding(context, target);
}

ImageTarget bound_image_target(Context& context, GLenum token, unsigned dimensions, bool allow_proxy) {
    for (unsigned index = 0; index < kTextureTargetCount; ++index) {
        const TargetInfo& info = kTargets[index];
        if ((dimensions && dimensions != info.dimensions) || !context.profile.knows(token))
            continue;
        const unsigned face =
            token - (info.faces == kCubeFaces ? GL_TEXTURE_CUBE_MAP_POSITIVE_X : info.token);
        if (face < info.faces)
            return {bound_texture(context, info.token), face, false};
        if (allow_proxy && token == info.proxy)
            return {*context.proxy_textures[index], 0, true};
    }
    invalid_enum("image target", token);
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
    context.state.texture.active_unit =
        in_range("texture unit", unit, GL_TEXTURE0, GL_TEXTURE0 + kMaxTextureUnits - 1) - GL_TEXTURE0;
}

void api::BindTexture(Context& context, GLenum token, GLuint name) {
    Ref<Texture>& binding = active_binding(context, token);
    const TextureTarget target = binding->target;
    Texture* texture = name ? find_or_create(context.shared->textures, name, false, target)
                            : context.default_textures[static_cast<unsigned>(target)].get();
    if (texture->target != target)
        invalid_operation("texture %u is a %s", name, token_name(describe(texture->target).token).c_str());
    if (binding.get() != texture)
        context.update(binding, texture, kBindingChanged);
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

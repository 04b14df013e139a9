#include "gl/texture/shared_image.h"

#include "gl/command/stream.h"
#include "gl/context/outside_lock.h"
#include "gl/framebuffer/framebuffer.h"
#include "gl/image_api.h"
#include "gl/texture/specification.h"
#include "gl/vertex/immediate.h"
#include "util/fork.h"

#include <algorithm>

namespace tepui::gl {
namespace {

// The sized formats that describe others' images.
constexpr GLenum kImportedFormats[] = {GL_RGBA8,   GL_RGB8,  GL_RG8,      GL_R8,      GL_RGB565,
                                       GL_RGB5_A1, GL_RGBA4, GL_RGB10_A2, GL_RGB10,   GL_RGBA16,
                                       GL_RGB16,   GL_RG16,  GL_R16,      GL_RGBA16F, GL_RGB16F};

Image describe_import(const hal::Image& imported, bool has_alpha) {
    const hal::ImageDesc& desc = imported.desc();
    const std::array<Channel, 4>& color = describe(desc.format).color;
    const GLenum base = has_alpha ? GL_RGBA : color[2].bits ? GL_RGB : color[1].bits ? GL_RG : GL_RED;
    const GLenum token = *std::ranges::find_if(kImportedFormats, [&](GLenum candidate) {
        const InternalFormat& format = internal_format(candidate);
        const Channel red = describe(format.storage).color[0];
        return format.base == base && red.bits == color[0].bits && red.type == color[0].type;
    });
    return {.internal_format = token,
            .kind = &internal_format(token),
            .base = &base_format(base),
            .format = desc.format,
            .extent = desc.extent};
}

Ref<ImageStorage> external_storage(const Ref<hal::Image>& image) {
    auto storage = make_ref<ImageStorage>(image);
    storage->is_texture = storage->is_external = true;
    return storage;
}

class Registered;

// It guards the list, and the members of all that is in it.
constinit ProcessMutex registry_mutex(ForkRank::Leaf);

std::vector<Registered*>& registry() {
    static auto* const all = new std::vector<Registered*>;
    return *all;
}

class Registered final : public SharedImage {
public:
    Registered(std::unique_ptr<ImageSource> source, bool has_alpha)
        : source_(std::move(source)), has_alpha_(has_alpha) {
        enter();
    }

    Registered(ShareGroup& group, const Image& image) : image_(image), siblings_{{&group, image.storage}} {
        enter();
    }

    ~Registered() override {
        const std::lock_guard lock(registry_mutex);
        std::erase(registry(), this);
    }

    Image for_group(ShareGroup& group) {
        if (source_)
            follow_source(group);
        auto sibling = std::ranges::find(siblings_, Ref(&group), &Sibling::group);
        if (sibling == siblings_.end())
            sibling = siblings_.insert(sibling, {&group, external_storage(image_.storage->image)});
        Image image = image_;
        image.storage = sibling->storage;
        return image;
    }

private:
    // A storage knows the steps of one stream, so each share group has its own.
    struct Sibling {
        Ref<ShareGroup> group;
        Ref<ImageStorage> storage;
    };

    void enter() {
        const std::lock_guard lock(registry_mutex);
        registry().push_back(this);
    }

    void follow_source(ShareGroup& group) {
        const Ref<hal::Image> current = source_->current();
        if (!current)
            invalid_operation("the window system no longer has the image");
        if (image_.storage && image_.storage->image == current)
            return;
        image_ = describe_import(*current, has_alpha_);
        image_.storage = external_storage(current);
        siblings_ = {{&group, image_.storage}};
    }

    const std::unique_ptr<ImageSource> source_; // null if the image is GL's
    const bool has_alpha_ = false;
    Image image_;
    std::vector<Sibling> siblings_;
};

Shared refusal(const char* cause) {
    return {.cause = cause};
}

// The same image in memory that other drivers can take, or else as it is.
Image relocated(Context& context, Image image, Relocate relocate) {
    const bool can_move = !image.storage->is_external && image.base->is_rgba() && !image.is_compressed();
    const Ref<hal::Image> moved =
        can_move ? relocate(image.format, image.extent, image.base->has_alpha()) : nullptr;
    if (!moved)
        return image;
    const Image old = image;
    image.storage = external_storage(moved);
    image.level = image.layer = 0;
    context.stream.transfer(*image.storage, old.storage.get()).copy_image(image.whole(), old.whole());
    context.stream.invalidate(Dirty::Framebuffer);
    return image;
}

// Other streams cannot wait for what this one has yet to write.
Shared share(Context& context, const Image& image) {
    context.stream.wait(image.storage->usage.last_write);
    image.storage->is_texture = image.storage->is_external = true;
    return {std::make_unique<Registered>(*context.shared, image)};
}

Shared share_renderbuffer(Context& context, GLuint name, Relocate relocate) {
    Renderbuffer* renderbuffer = context.shared->renderbuffers.find(name);
    if (!renderbuffer || !renderbuffer->image.storage || renderbuffer->image.samples > 1)
        return refusal("there is no such renderbuffer, or it has no storage, or several samples");
    renderbuffer->image = relocated(context, renderbuffer->image, relocate);
    return share(context, renderbuffer->image);
}

bool has_only_level_zero(const Texture& texture) {
    for (unsigned index = texture.info().faces(); index < hal::kMaxMipLevels * texture.info().faces();
         ++index) {
        if (texture.image(index % texture.info().faces(), index / texture.info().faces()).is_defined())
            return false;
    }
    return texture.whole_level(0).is_defined();
}

// EGL_KHR_gl_texture_2D_image, and its two companions.
Shared share_texture(Context& context, const ImageName& name, Relocate relocate) {
    constexpr TextureTarget kTargets[] = {{}, TextureTarget::D2, TextureTarget::D3, TextureTarget::Cube};
    Texture* texture = context.shared->textures.find(name.name);
    if (!texture || texture->target != kTargets[static_cast<unsigned>(name.kind)])
        return refusal("there is no such texture of this target");
    const bool has_mipmaps = texture->is_complete(SamplerParameters{});
    const bool is_single = has_only_level_zero(*texture);
    if (!has_mipmaps && !texture->is_complete() && !(is_single && name.level == 0))
        return refusal("the texture is not complete");
    if (has_mipmaps && texture->base_level() <= texture->max_level())
        texture->gather(context, texture->last_mipmap_level());

    const bool is_face = name.kind == ImageName::Kind::CubeFace;
    Image image = texture->image(is_face ? name.layer : 0, name.level);
    if (!image.storage)
        return {.cause = "the texture has no such level", .lacks_level = true};
    image = image.slice(is_face ? 0 : name.layer);
    if (!image.is_defined())
        return refusal("the texture has no such slice");
    if (is_single && name.kind == ImageName::Kind::Texture2D) {
        image = relocated(context, image, relocate);
        texture->define_external(context, image);
    }
    return share(context, image);
}

Image image_for_texture(Context& context, const Texture& texture, GLeglImageOES handle) {
    const Image image = find_shared_image(context, handle);
    check_mutable(texture);
    return image;
}

void store_immutably(Context& context, Texture& texture, GLeglImageOES handle, const GLint* attributes) {
    if (attributes && *attributes != GL_NONE)
        invalid_value("there is no attribute 0x%x", *attributes);
    const Image image = image_for_texture(context, texture, handle);
    if (texture.target != TextureTarget::D2 && texture.target != TextureTarget::External)
        invalid_operation("a 2D image cannot be a %s", token_name(texture.info().token).c_str());
    if (texture.name == 0)
        invalid_operation("the default texture cannot be immutable");
    texture.define_immutable(context, image, 1);
}

} // namespace

Image find_shared_image(Context& context, GLeglImageOES handle) {
    const std::lock_guard lock(registry_mutex);
    const auto found = std::ranges::find(registry(), handle);
    if (found == registry().end())
        invalid_value("%p is not an EGL image", handle);
    return (*found)->for_group(*context.shared);
}

std::unique_ptr<SharedImage> import_image(std::unique_ptr<ImageSource> source, bool has_alpha) {
    return std::make_unique<Registered>(std::move(source), has_alpha);
}

Shared share_image(Context& context, const ImageName& name, Relocate relocate) {
    const auto lock = lock_from_outside(*context.shared);
    return name.kind == ImageName::Kind::Renderbuffer ? share_renderbuffer(context, name.name, relocate)
                                                      : share_texture(context, name, relocate);
}

void bind_to_texture(const Ref<hal::Image>& imported, bool is_rectangle, bool has_alpha) {
    Context* context = current_context;
    if (!context)
        return;
    const auto lock = lock_from_outside(*context->shared);
    try {
        flush_immediate(*context);
        Texture& texture = bound_texture(*context, is_rectangle ? GL_TEXTURE_RECTANGLE : GL_TEXTURE_2D);
        check_mutable(texture);
        Image image = describe_import(*imported, has_alpha);
        image.storage = external_storage(imported);
        texture.define_external(*context, image);
    } catch (...) {
        report_exception(*context);
    }
}

void api::EGLImageTargetTexture2DOES(Context& context, GLenum target, GLeglImageOES image) {
    Texture& texture = bound_texture(
        context, one_of("target for an EGL image", target, {GL_TEXTURE_2D, GL_TEXTURE_EXTERNAL_OES}));
    texture.define_external(context, image_for_texture(context, texture, image));
}

void api::EGLImageTargetTexStorageEXT(Context& context, GLenum target, GLeglImageOES image,
                                      const GLint* attributes) {
    store_immutably(context, bound_texture(context, target), image, attributes);
}

void api::EGLImageTargetTextureStorageEXT(Context& context, GLuint texture, GLeglImageOES image,
                                          const GLint* attributes) {
    store_immutably(context, named_texture(context, texture), image, attributes);
}

} // namespace tepui::gl

#include "egl/display.h"
#include "gl_winsys/attribute_list.h"
#include "winsys/dma_buf.h"

namespace tepui::egl {

namespace {

using Kind = gl::ImageName::Kind;

// The server has the pixels, so each texture or renderbuffer that takes the image gets them anew.
class PixmapSource final : public gl::ImageSource {
public:
    PixmapSource(hal::Device& device, std::unique_ptr<winsys::Surface> pixmap, Format format)
        : device_(&device), pixmap_(std::move(pixmap)), format_(format) {}

    // The image outlives the pixmap's name.
    Ref<hal::Image> current() override {
        if (const Ref<hal::Image> fresh = pixmap_->read(*device_, format_))
            last_ = fresh;
        return last_;
    }

private:
    const Ref<hal::Device> device_;
    const std::unique_ptr<winsys::Surface> pixmap_;
    const Format format_;
    Ref<hal::Image> last_;
};

// An image always keeps its contents, and has the size of its source.
gl::ImageName read_attributes(Kind kind, const EGLint* attributes) {
    gl::ImageName name = {.kind = kind};
    for (const auto& [attribute, value] : gl_winsys::read_attribute_list(attributes, EGL_NONE)) {
        if (attribute == EGL_GL_TEXTURE_LEVEL)
            name.level = value;
        else if (attribute == EGL_GL_TEXTURE_ZOFFSET)
            name.layer = kind == Kind::Texture3D ? value : 0;
        else if (attribute != EGL_IMAGE_PRESERVED && attribute != EGL_WIDTH && attribute != EGL_HEIGHT)
            fail(EGL_BAD_PARAMETER, "images have no such attribute");
    }
    return name;
}

Ref<Image> import_pixmap(const Display& display, EGLClientBuffer buffer, const EGLint* attributes) {
    read_attributes(Kind::Renderbuffer, attributes);
    winsys::WindowSystem& system = *display.system;
    auto pixmap = system.has_pixmaps() ? system.open_window(reinterpret_cast<uintptr_t>(buffer)) : nullptr;
    if (!pixmap)
        fail(EGL_BAD_PARAMETER, "there is no such pixmap, or it lacks 8 bits a channel");
    const bool has_alpha = pixmap->alpha_modes().has(winsys::Alpha::Blended);
    auto source = std::make_unique<PixmapSource>(*display.device, std::move(pixmap),
                                                 has_alpha ? Format::B8G8R8A8_UNORM : Format::B8G8R8X8_UNORM);
    if (!source->current())
        fail(EGL_BAD_ALLOC, "the pixmap is too large");
    auto image = make_ref<Image>();
    image->shared = gl::import_image(std::move(source), has_alpha);
    return image;
}

Kind kind_of(EGLenum target) {
    switch (target) {
    case EGL_GL_RENDERBUFFER: return Kind::Renderbuffer;
    case EGL_GL_TEXTURE_2D: return Kind::Texture2D;
    case EGL_GL_TEXTURE_3D: return Kind::Texture3D;
    default:
        if (target < EGL_GL_TEXTURE_CUBE_MAP_POSITIVE_X || target > EGL_GL_TEXTURE_CUBE_MAP_NEGATIVE_Z)
            fail(EGL_BAD_PARAMETER, "images have no such target");
        return Kind::CubeFace;
    }
}

Ref<Image> share_gl_object(hal::Device& device, const Context* context, EGLenum target,
                           EGLClientBuffer buffer, const EGLint* attributes) {
    gl::ImageName name = read_attributes(kind_of(target), attributes);
    if (!context)
        fail(EGL_BAD_CONTEXT, "the target needs a context");
    name.name = reinterpret_cast<uintptr_t>(buffer);
    if (name.kind == Kind::CubeFace)
        name.layer = target - EGL_GL_TEXTURE_CUBE_MAP_POSITIVE_X;
    auto image = make_ref<Image>();
    // The application may export the image later, when it is too late to move it.
    const auto relocate = [&](Format format, const hal::Extent3D& extent, bool has_alpha) -> Ref<hal::Image> {
        image->fourcc = winsys::fourcc_of(format, has_alpha);
        if (image->fourcc && device.can_allocate_dma_bufs())
            image->dma_buf = winsys::Buffer::in_dma_buf(device, winsys::shared_image(device, format, extent));
        return image->dma_buf ? image->dma_buf->image : nullptr;
    };
    gl::Shared shared = gl::share_image(*context->state(), name, relocate);
    if (!shared.image)
        fail(shared.lacks_level ? EGL_BAD_MATCH : EGL_BAD_PARAMETER, shared.cause);
    image->shared = std::move(shared.image);
    return image;
}

} // namespace

EGLImage api::CreateImageKHR(EGLDisplay handle, EGLContext context_handle, EGLenum target,
                             EGLClientBuffer buffer, const EGLint* attributes) {
    const LockedDisplay display(handle);
    const Context* context = context_handle ? &display->context(context_handle) : nullptr;
    const bool is_dma_buf = target == EGL_LINUX_DMA_BUF_EXT;
    if ((context && (is_dma_buf || target == EGL_NATIVE_PIXMAP_KHR)) || (buffer && is_dma_buf))
        fail(EGL_BAD_PARAMETER, "the target takes no context, or no buffer");
    const Ref<Image> image = is_dma_buf ? import_dma_buf(*display->device, attributes)
                             : target == EGL_NATIVE_PIXMAP_KHR
                                 ? import_pixmap(*display, buffer, attributes)
                                 : share_gl_object(*display->device, context, target, buffer, attributes);
    display->images[image->shared.get()] = image;
    return image->shared.get();
}

EGLImage api::CreateImage(EGLDisplay display, EGLContext context, EGLenum target, EGLClientBuffer buffer,
                          const EGLAttrib* attributes) {
    return CreateImageKHR(display, context, target, buffer, narrow(attributes).data());
}

EGLBoolean api::DestroyImage(EGLDisplay handle, EGLImage image) {
    const LockedDisplay display(handle);
    display->image(image);
    display->images.erase(image);
    return EGL_TRUE;
}

} // namespace tepui::egl

#pragma once

#include "gl/context_desc.h"
#include "tepui/hal.h"
#include "util/function_ref.h"

// How EGL and GLX share images with the state tracker. Only std::bad_alloc is thrown.
namespace tepui::gl {

// An image that the window system owns.
class ImageSource {
public:
    virtual ~ImageSource() = default;

    // Ready for a texture or a renderbuffer to take. It may be a new one each time, or null.
    virtual Ref<hal::Image> current() = 0;
};

// What an EGLImage stands for. Its address is a GLeglImageOES for as long as it lives.
class SharedImage {
public:
    virtual ~SharedImage() = default;
};

// A 2D image with one level.
std::unique_ptr<SharedImage> import_image(std::unique_ptr<ImageSource> source, bool has_alpha);

struct ImageName {
    enum class Kind : uint8_t { Renderbuffer, Texture2D, Texture3D, CubeFace };

    Kind kind = Kind::Renderbuffer;
    uint32_t name = 0;
    uint32_t level = 0;
    uint32_t layer = 0; // the slice or face
};

struct Shared {
    std::unique_ptr<SharedImage> image;
    const char* cause = nullptr; // of there being none
    bool lacks_level = false;
};

// Gives an image for an object to move to, whose memory other drivers can take; or null.
using Relocate = FunctionRef<Ref<hal::Image>(Format format, const hal::Extent3D& extent, bool has_alpha)>;

// The context may be current on any thread. An object of just one 2D image is offered to `relocate`.
Shared share_image(Context& context, const ImageName& name, Relocate relocate);

// Makes an image the 2D or rectangle texture that the thread's context has bound, if there is one.
void bind_to_texture(const Ref<hal::Image>& image, bool is_rectangle, bool has_alpha);

} // namespace tepui::gl

#pragma once

#include "gl/pixel/client_pixels.h"
#include "gl/texture/image.h"

// Moves pixels between images and the host. Each box lies inside its image, and is not empty.
namespace tepui::gl {

// Applies the pixel transfer operations, and writes the aspects that both sides have.
void upload(Context& context, const Image& image, const hal::Offset3D& offset, const ClientPixels& pixels);

enum class Download : uint8_t {
    Texels, // as they are stored
    Pixels, // after the pixel transfer operations, and with luminance the sum of red, green and blue
};
void download(Context& context, const Image& image, const hal::Offset3D& offset, const ClientPixels& pixels,
              Download mode);

// Applies the pixel transfer operations, and writes the destination's aspects.
void copy_pixels(Context& context, const Image& to, const hal::Offset3D& to_offset, const Image& from,
                 const hal::Offset3D& from_offset, const hal::Extent3D& extent);

// The format and type that ES offers for reading an image, besides those that it requires.
std::pair<GLenum, GLenum> preferred_read_format(const Image& image);

// Pixels of our own, with no gaps.
class HostPixels : public ClientPixels {
public:
    HostPixels(GLenum pixel_format, GLenum type, const hal::Extent3D& size);
    // In a format that loses nothing of an aspect.
    HostPixels(hal::Aspect aspect, const hal::Extent3D& size);

    std::vector<uint8_t> bytes;
};

} // namespace tepui::gl

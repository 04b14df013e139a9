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

// These do nothing without data. A device that lacks the blocks' format gets them decoded.
void upload(Context& context, const Image& image, const hal::Offset3D& offset, const ClientBlocks& blocks);
void download(Context& context, const Image& image, const hal::Offset3D& offset, const ClientBlocks& blocks);

// Moves all the texels of an image of colours, through the host, to one of the same size.
void convert_image(Context& context, const Image& to, const Image& from);

// One pixel as the image would hold it, with no pixel transfer operations. Without data, it is all zeros.
using Texel = std::array<uint8_t, 16>;
Texel convert_pixel(const Image& image, const ClientFormat& format, const void* data);

// Pixels of our own, with no gaps.
class HostPixels : public ClientPixels {
public:
    HostPixels(GLenum pixel_format, GLenum type, const hal::Extent3D& size);
    // In a format that loses nothing of an aspect.
    HostPixels(hal::Aspect aspect, const hal::Extent3D& size);

    std::vector<uint8_t> bytes;
};

} // namespace tepui::gl

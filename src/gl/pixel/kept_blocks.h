#pragma once

#include "gl/pixel/client_pixels.h"
#include "gl/texture/image.h"

// A device that lacks a compressed format holds its images decoded. The host keeps their blocks, for the
// commands that read them back or copy their bits.
namespace tepui::gl {

// A box of a decoded image, to read or write. It starts at a block.
ClientBlocks kept_blocks(Context& context, const Image& image, const hal::Offset3D& offset,
                         const hal::Extent3D& extent);

// After a write of texels. The level is encoded again if its blocks are wanted.
inline void outdate_kept_blocks(const Image& image) {
    image.storage->outdated_blocks |= 1 << image.level;
}

// For an image of any format that moves to another storage.
void move_kept_blocks(Context& context, const Image& to, const Image& from);

void copy_blocks(const ClientBlocks& to, const ClientBlocks& from);

} // namespace tepui::gl

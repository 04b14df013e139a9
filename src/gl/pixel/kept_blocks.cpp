#include "gl/pixel/kept_blocks.h"

#include "gl/context/context.h"
#include "gl/pixel/plane.h"
#include "util/bits.h"

#include <cstring>

namespace tepui::gl {
namespace {

bool is_outdated(const Image& image) {
    return image.storage->outdated_blocks >> image.level & 1;
}

// All layers of the storage's level.
ClientBlocks level_blocks(const Image& image) {
    const FormatInfo& info = describe(image.kind->storage);
    ImageStorage& storage = *image.storage;
    ClientBlocks blocks{image.kind->storage, storage.image->level_extent(image.level)};
    blocks.extent.depth *= storage.image->desc().layers;
    blocks.row_pitch = int64_t{divide_up(blocks.extent.width, info.block_width)} * info.block_bytes;
    blocks.image_pitch = blocks.row_pitch * divide_up(blocks.extent.height, info.block_height);
    storage.kept_blocks.resize(storage.image->desc().levels);
    storage.kept_blocks[image.level].resize(blocks.image_pitch * blocks.extent.depth);
    blocks.data = storage.kept_blocks[image.level].data();
    return blocks;
}

void encode_level(Context& context, Image image, const ClientBlocks& blocks) {
    image.layer = 0;
    const Plane texels = Plane::read(context.stream, image, hal::Aspect::Color, {}, blocks.extent);
    for (uint32_t z = 0; z < blocks.extent.depth; ++z)
        convert({blocks.format, blocks.row(0, z), blocks.row_pitch}, texels.const_slice(z),
                blocks.extent.width, blocks.extent.height);
    image.storage->outdated_blocks &= ~(1 << image.level);
}

} // namespace

ClientBlocks kept_blocks(Context& context, const Image& image, const hal::Offset3D& offset,
                         const hal::Extent3D& extent) {
    ClientBlocks blocks = level_blocks(image);
    if (is_outdated(image))
        encode_level(context, image, blocks);
    const FormatInfo& info = describe(blocks.format);
    blocks.data = blocks.row(offset.y / info.block_height, image.layer + offset.z) +
                  ptrdiff_t{offset.x} / info.block_width * info.block_bytes;
    blocks.extent = extent;
    return blocks;
}

void move_kept_blocks(Context& context, const Image& to, const Image& from) {
    if (is_outdated(from))
        outdate_kept_blocks(to);
    else if (from.is_decoded())
        copy_blocks(kept_blocks(context, to, {}, to.extent), kept_blocks(context, from, {}, from.extent));
}

void copy_blocks(const ClientBlocks& to, const ClientBlocks& from) {
    const FormatInfo& info = describe(from.format);
    const size_t row_bytes = size_t{divide_up(from.extent.width, info.block_width)} * info.block_bytes;
    for (uint32_t z = 0; z < from.extent.depth; ++z) {
        for (uint32_t y = 0; y < divide_up(from.extent.height, info.block_height); ++y)
            std::memcpy(to.row(y, z), from.row(y, z), row_bytes);
    }
}

} // namespace tepui::gl

// Copies, blits, resolves and clears. Both versions of a region name their members alike, so templates read
// them.

#include "util/bits.h"
#include "vulkan/commands/replay.h"
#include "vulkan/resource/buffer.h"
#include "vulkan/resource/image.h"

namespace tepui::vk {
namespace {

hal::ImageRegion to_region(VkImage handle, const VkImageSubresourceLayers& layers, const VkOffset3D& offset,
                           const VkExtent3D& extent) {
    hal::Image* image = Image::from(handle)->plane(layers.aspectMask).image.get();
    const bool is_3d = image->desc().dim == ir::Dim::D3;
    return {.image = image,
            .level = layers.mipLevel,
            .aspects = to_aspects(layers.aspectMask),
            .offset = {offset.x, offset.y, is_3d ? offset.z : static_cast<int32_t>(layers.baseArrayLayer)},
            .extent = {extent.width, extent.height, is_3d ? extent.depth : layers.layerCount}};
}

meta::BlitBox to_box(VkImage handle, const VkImageSubresourceLayers& layers, const VkOffset3D& start,
                     const VkOffset3D& end) {
    const hal::ImageRegion region = to_region(handle, layers, start, {});
    const bool is_3d = region.image->desc().dim == ir::Dim::D3;
    return {region.image,
            region.image->desc().format,
            region.level,
            region.offset,
            {end.x, end.y, is_3d ? end.z : region.offset.z + static_cast<int32_t>(layers.layerCount)}};
}

VkOffset3D far_corner(const VkOffset3D& offset, const VkExtent3D& extent) {
    return {offset.x + static_cast<int32_t>(extent.width), offset.y + static_cast<int32_t>(extent.height),
            offset.z + static_cast<int32_t>(extent.depth)};
}

uint32_t packed_block_bytes(const FormatInfo& format, hal::Aspects aspects) {
    if (aspects.has(hal::Aspect::Stencil))
        return 1;
    return aspects.has(hal::Aspect::Depth) ? std::bit_ceil(format.depth.bits / 8u) : format.block_bytes;
}

template <typename Region>
void copy_buffer(VkCommandBuffer handle, VkBuffer source, VkBuffer destination, const Region* regions,
                 uint32_t count) {
    for (const Region& region : std::span(regions, count)) {
        hal::BufferRange to = buffer_range(destination, region.dstOffset, region.size);
        hal::BufferRange from = buffer_range(source, region.srcOffset, region.size);
        to.size = from.size = std::min(to.size, from.size);
        record(handle, [=](Replay& replay) { replay.encoder.copy_buffer(to, from); });
    }
}

template <typename Region>
void copy_image(VkCommandBuffer handle, VkImage source, VkImage destination, const Region* regions,
                uint32_t count) {
    for (const Region& region : std::span(regions, count)) {
        const hal::ImageRegion to =
            to_region(destination, region.dstSubresource, region.dstOffset, region.extent);
        const hal::ImageRegion from =
            to_region(source, region.srcSubresource, region.srcOffset, region.extent);
        record(handle, [=](Replay& replay) { replay.encoder.copy_image(to, from); });
    }
}

enum class Direction : uint8_t { ToImage, ToBuffer };

template <typename Region>
void copy_texels(VkCommandBuffer handle, Direction direction, VkBuffer buffer, VkImage image,
                 const Region* regions, uint32_t count) {
    for (const Region& given : std::span(regions, count)) {
        const hal::ImageRegion region =
            to_region(image, given.imageSubresource, given.imageOffset, given.imageExtent);
        const FormatInfo& format = describe(region.image->desc().format);
        const uint32_t width = given.bufferRowLength ? given.bufferRowLength : region.extent.width;
        const uint32_t height = given.bufferImageHeight ? given.bufferImageHeight : region.extent.height;
        const hal::BufferRange range = buffer_range(buffer, given.bufferOffset);
        const int64_t row_pitch =
            int64_t{divide_up(width, format.block_width)} * packed_block_bytes(format, region.aspects);
        const hal::BufferTexels texels = {range.memory, range.offset, row_pitch,
                                          row_pitch * divide_up(height, format.block_height)};
        record(handle, [=](Replay& replay) {
            if (direction == Direction::ToImage)
                replay.encoder.copy_buffer_to_image(region, texels);
            else
                replay.encoder.copy_image_to_buffer(texels, region);
        });
    }
}

void record_blit(VkCommandBuffer handle, const meta::Blit& blit) {
    record(handle, [blit](Replay& replay) { replay.blit(blit); });
}

template <typename Region>
void blit_image(VkCommandBuffer handle, VkImage source, VkImage destination, const Region* regions,
                uint32_t count, VkFilter filter) {
    for (const Region& region : std::span(regions, count)) {
        record_blit(
            handle,
            {.to = to_box(destination, region.dstSubresource, region.dstOffsets[0], region.dstOffsets[1]),
             .from = to_box(source, region.srcSubresource, region.srcOffsets[0], region.srcOffsets[1]),
             .aspects = to_aspects(region.srcSubresource.aspectMask),
             .filter = static_cast<hal::Filter>(filter)});
    }
}

template <typename Region>
void resolve_image(VkCommandBuffer handle, VkImage source, VkImage destination, const Region* regions,
                   uint32_t count) {
    for (const Region& region : std::span(regions, count)) {
        const auto box = [&](VkImage image, const VkImageSubresourceLayers& layers,
                             const VkOffset3D& offset) {
            return to_box(image, layers, offset, far_corner(offset, region.extent));
        };
        record_blit(handle, {.to = box(destination, region.dstSubresource, region.dstOffset),
                             .from = box(source, region.srcSubresource, region.srcOffset)});
    }
}

void clear_image(VkCommandBuffer handle, VkImage image_handle, const VkClearValue& given,
                 std::span<const VkImageSubresourceRange> ranges) {
    const Image& image = *Image::from(image_handle);
    for (const VkImageSubresourceRange& each : ranges) {
        const VkImageSubresourceRange range = image.resolve(each);
        for (uint32_t level = range.baseMipLevel; level < range.baseMipLevel + range.levelCount; ++level) {
            const hal::Extent3D size = image.planes[0].image->level_extent(level);
            const hal::ImageRegion region =
                to_region(image_handle, {range.aspectMask, level, range.baseArrayLayer, range.layerCount}, {},
                          {size.width, size.height, size.depth});
            record(handle, [region, value = to_clear_value(given)](Replay& replay) {
                replay.encoder.clear_image(region, value);
            });
        }
    }
}

} // namespace

void CmdCopyBuffer(VkCommandBuffer handle, VkBuffer source, VkBuffer destination, uint32_t count,
                   const VkBufferCopy* regions) {
    copy_buffer(handle, source, destination, regions, count);
}

void CmdCopyBuffer2(VkCommandBuffer handle, const VkCopyBufferInfo2* info) {
    copy_buffer(handle, info->srcBuffer, info->dstBuffer, info->pRegions, info->regionCount);
}

void CmdCopyImage(VkCommandBuffer handle, VkImage source, VkImageLayout, VkImage destination, VkImageLayout,
                  uint32_t count, const VkImageCopy* regions) {
    copy_image(handle, source, destination, regions, count);
}

void CmdCopyImage2(VkCommandBuffer handle, const VkCopyImageInfo2* info) {
    copy_image(handle, info->srcImage, info->dstImage, info->pRegions, info->regionCount);
}

void CmdCopyBufferToImage(VkCommandBuffer handle, VkBuffer buffer, VkImage image, VkImageLayout,
                          uint32_t count, const VkBufferImageCopy* regions) {
    copy_texels(handle, Direction::ToImage, buffer, image, regions, count);
}

void CmdCopyBufferToImage2(VkCommandBuffer handle, const VkCopyBufferToImageInfo2* info) {
    copy_texels(handle, Direction::ToImage, info->srcBuffer, info->dstImage, info->pRegions,
                info->regionCount);
}

void CmdCopyImageToBuffer(VkCommandBuffer handle, VkImage image, VkImageLayout, VkBuffer buffer,
                          uint32_t count, const VkBufferImageCopy* regions) {
    copy_texels(handle, Direction::ToBuffer, buffer, image, regions, count);
}

void CmdCopyImageToBuffer2(VkCommandBuffer handle, const VkCopyImageToBufferInfo2* info) {
    copy_texels(handle, Direction::ToBuffer, info->dstBuffer, info->srcImage, info->pRegions,
                info->regionCount);
}

void CmdBlitImage(VkCommandBuffer handle, VkImage source, VkImageLayout, VkImage destination, VkImageLayout,
                  uint32_t count, const VkImageBlit* regions, VkFilter filter) {
    blit_image(handle, source, destination, regions, count, filter);
}

void CmdBlitImage2(VkCommandBuffer handle, const VkBlitImageInfo2* info) {
    blit_image(handle, info->srcImage, info->dstImage, info->pRegions, info->regionCount, info->filter);
}

void CmdResolveImage(VkCommandBuffer handle, VkImage source, VkImageLayout, VkImage destination,
                     VkImageLayout, uint32_t count, const VkImageResolve* regions) {
    resolve_image(handle, source, destination, regions, count);
}

void CmdResolveImage2(VkCommandBuffer handle, const VkResolveImageInfo2* info) {
    resolve_image(handle, info->srcImage, info->dstImage, info->pRegions, info->regionCount);
}

void CmdClearColorImage(VkCommandBuffer handle, VkImage image, VkImageLayout, const VkClearColorValue* color,
                        uint32_t count, const VkImageSubresourceRange* ranges) {
    clear_image(handle, image, {.color = *color}, {ranges, count});
}

void CmdClearDepthStencilImage(VkCommandBuffer handle, VkImage image, VkImageLayout,
                               const VkClearDepthStencilValue* value, uint32_t count,
                               const VkImageSubresourceRange* ranges) {
    clear_image(handle, image, {.depthStencil = *value}, {ranges, count});
}

void CmdFillBuffer(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size,
                   uint32_t word) {
    hal::BufferRange range = buffer_range(buffer, offset, size);
    range.size -= range.size % sizeof(word);
    record(handle, [=](Replay& replay) { replay.encoder.fill_buffer(range, word); });
}

void CmdUpdateBuffer(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size,
                     const void* data) {
    const hal::BufferRange range = buffer_range(buffer, offset, size);
    const std::span<const uint8_t> bytes = keep(handle, static_cast<const uint8_t*>(data), range.size);
    record(handle, [=](Replay& replay) { replay.encoder.write_buffer(range, bytes); });
}

} // namespace tepui::vk

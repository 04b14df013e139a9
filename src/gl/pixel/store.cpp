#include "gl/buffer/buffer.h"
#include "gl/context/context.h"
#include "gl/pixel/client_pixels.h"
#include "gl/state/value.h"
#include "util/bits.h"

namespace tepui::gl {
namespace {

struct Parameter {
    GLenum pack;
    GLenum unpack;
    GLint PixelStore::*value;
};

constexpr Parameter kParameters[] = {
    {GL_PACK_ALIGNMENT, GL_UNPACK_ALIGNMENT, &PixelStore::alignment},
    {GL_PACK_ROW_LENGTH, GL_UNPACK_ROW_LENGTH, &PixelStore::row_length},
    {GL_PACK_IMAGE_HEIGHT, GL_UNPACK_IMAGE_HEIGHT, &PixelStore::image_height},
    {GL_PACK_SKIP_PIXELS, GL_UNPACK_SKIP_PIXELS, &PixelStore::skip_pixels},
    {GL_PACK_SKIP_ROWS, GL_UNPACK_SKIP_ROWS, &PixelStore::skip_rows},
    {GL_PACK_SKIP_IMAGES, GL_UNPACK_SKIP_IMAGES, &PixelStore::skip_images},
    {GL_PACK_SWAP_BYTES, GL_UNPACK_SWAP_BYTES, &PixelStore::swap_bytes},
    {GL_PACK_LSB_FIRST, GL_UNPACK_LSB_FIRST, &PixelStore::lsb_first},
    {GL_PACK_COMPRESSED_BLOCK_WIDTH, GL_UNPACK_COMPRESSED_BLOCK_WIDTH, &PixelStore::block_width},
    {GL_PACK_COMPRESSED_BLOCK_HEIGHT, GL_UNPACK_COMPRESSED_BLOCK_HEIGHT, &PixelStore::block_height},
    {GL_PACK_COMPRESSED_BLOCK_DEPTH, GL_UNPACK_COMPRESSED_BLOCK_DEPTH, &PixelStore::block_depth},
    {GL_PACK_COMPRESSED_BLOCK_SIZE, GL_UNPACK_COMPRESSED_BLOCK_SIZE, &PixelStore::block_size},
    {GL_PACK_INVERT_MESA, GL_PACK_INVERT_MESA, &PixelStore::invert},
    {GL_PACK_REVERSE_ROW_ORDER_ANGLE, GL_PACK_REVERSE_ROW_ORDER_ANGLE, &PixelStore::invert},
};

bool is_switch(GLenum name) {
    return name == GL_PACK_SWAP_BYTES || name == GL_UNPACK_SWAP_BYTES || name == GL_PACK_LSB_FIRST ||
           name == GL_UNPACK_LSB_FIRST || name == GL_PACK_INVERT_MESA ||
           name == GL_PACK_REVERSE_ROW_ORDER_ANGLE;
}

// Every factor is below 2^35, so three of them cannot overflow this.
__extension__ using Wide = __int128;
constexpr Wide kMaxBytes = Wide{1} << 48;

// Where the pixels lie, from the pointer that the application gave.
struct Layout {
    ClientPixels pixels;
    uint64_t start = 0;
    uint64_t end = 0;
};

Layout lay_out(const PixelStore& store, const ClientFormat& format, const hal::Extent3D& extent,
               unsigned dimensions) {
    Layout layout{
        {.format = format, .extent = extent, .swap_bytes = store.swap_bytes && format.element_bytes > 1}};
    if (extent.width == 0 || extent.height == 0 || extent.depth == 0)
        return layout;
    const int64_t bits = format.type == GL_BITMAP ? 1 : 8 * format.pixel_bytes;
    const int64_t row_pitch =
        align_up(divide_up(bits * (store.row_length ? store.row_length : extent.width), 8), store.alignment);
    const Wide image_pitch =
        dimensions < 3 ? 0 : Wide{row_pitch} * (store.image_height ? store.image_height : extent.height);
    const int64_t first_bit = bits * store.skip_pixels;
    const Wide first_row = image_pitch * store.skip_images + Wide{row_pitch} * store.skip_rows;
    const Wide end = first_row + image_pitch * (extent.depth - 1) + Wide{row_pitch} * (extent.height - 1) +
                     divide_up(first_bit + bits * extent.width, 8);
    if (end > kMaxBytes)
        invalid_operation("the pixels would span more memory than there can be");
    layout.pixels.row_pitch = row_pitch;
    layout.pixels.image_pitch = extent.depth > 1 ? static_cast<int64_t>(image_pitch) : 0;
    layout.pixels.first_bit = first_bit % 8;
    layout.pixels.lsb_first = store.lsb_first;
    layout.start = static_cast<uint64_t>(first_row) + first_bit / 8;
    layout.end = static_cast<uint64_t>(end);
    return layout;
}

// The store's state holds for an axis only if it gives the blocks' size along it. Then it is as if each block
// were a pixel.
Layout lay_out_blocks(const PixelStore& store, Format format, const hal::Extent3D& extent,
                      unsigned dimensions) {
    const auto whole_blocks = [](GLint texels, GLint block) {
        if (texels % block)
            invalid_operation("the %d texels to skip are not whole blocks of %d", texels, block);
        return texels / block;
    };
    PixelStore in_blocks{.alignment = 1};
    if (store.block_size && store.block_width) {
        in_blocks.row_length = static_cast<GLint>(divide_up(int64_t{store.row_length}, store.block_width));
        in_blocks.skip_pixels = whole_blocks(store.skip_pixels, store.block_width);
    }
    if (store.block_size && store.block_height && dimensions > 1) {
        in_blocks.image_height =
            static_cast<GLint>(divide_up(int64_t{store.image_height}, store.block_height));
        in_blocks.skip_rows = whole_blocks(store.skip_rows, store.block_height);
    }
    if (store.block_size && store.block_depth && dimensions > 2)
        in_blocks.skip_images = whole_blocks(store.skip_images, store.block_depth);
    const FormatInfo& info = describe(format);
    return lay_out(in_blocks, {.pixel_bytes = info.block_bytes},
                   {divide_up(extent.width, info.block_width), divide_up(extent.height, info.block_height),
                    extent.depth},
                   dimensions);
}

ClientBlocks place_blocks(const Layout& layout, Format format, const hal::Extent3D& extent,
                          const uint8_t* bytes) {
    return {format, extent, bytes && layout.end ? const_cast<uint8_t*>(bytes) + layout.start : nullptr,
            layout.pixels.row_pitch, layout.pixels.image_pitch};
}

uint64_t checked_offset(const Buffer& buffer, const void* pointer, uint64_t size) {
    const auto offset = reinterpret_cast<uintptr_t>(pointer);
    buffer.check_unmapped();
    if (size > 0 && (offset > buffer.size() || size > buffer.size() - offset))
        invalid_operation("%ju bytes at %ju do not fit the pixel buffer, which has %ju", size, offset,
                          buffer.size());
    return offset;
}

void check_alignment(const Ref<Buffer>& buffer, const void* pointer, const ClientFormat& format) {
    if (buffer && reinterpret_cast<uintptr_t>(pointer) % format.element_bytes)
        invalid_operation("the offset in the pixel buffer is not a multiple of %u", format.element_bytes);
}

} // namespace

const uint8_t* bytes_to_unpack(Context& context, const void* data, uint64_t size) {
    Buffer* buffer = context.unpack_buffer.get();
    if (!buffer)
        return static_cast<const uint8_t*>(data);
    const uint64_t offset = checked_offset(*buffer, data, size);
    return size ? buffer->read(context.stream) + offset : nullptr;
}

uint8_t* bytes_to_pack(Context& context, void* data, uint64_t size, int64_t capacity) {
    Buffer* buffer = context.pack_buffer.get();
    if (!buffer && size > 0 && static_cast<int64_t>(size) > capacity)
        invalid_operation("the result takes %ju bytes, and there is room for %jd", size, capacity);
    if (!buffer)
        return static_cast<uint8_t*>(data);
    const uint64_t offset = checked_offset(*buffer, data, size);
    return size ? buffer->modify(context.stream, offset, size) : nullptr;
}

ClientPixels pixels_to_unpack(Context& context, const ClientFormat& format, const hal::Extent3D& extent,
                              unsigned dimensions, const void* data) {
    Layout layout = lay_out(context.unpack, format, extent, dimensions);
    check_alignment(context.unpack_buffer, data, format);
    if (const uint8_t* bytes = bytes_to_unpack(context, data, layout.end))
        layout.pixels.data = const_cast<uint8_t*>(bytes) + layout.start;
    return layout.pixels;
}

ClientPixels pixels_to_pack(Context& context, const ClientFormat& format, const hal::Extent3D& extent,
                            unsigned dimensions, void* data, int64_t capacity) {
    Layout layout = lay_out(context.pack, format, extent, dimensions);
    check_alignment(context.pack_buffer, data, format);
    if (uint8_t* bytes = bytes_to_pack(context, data, layout.end, capacity))
        layout.pixels.data = bytes + layout.start;
    return layout.pixels;
}

ClientBlocks blocks_to_unpack(Context& context, Format format, const hal::Extent3D& extent,
                              unsigned dimensions, const void* data) {
    const Layout layout = lay_out_blocks(context.unpack, format, extent, dimensions);
    return place_blocks(layout, format, extent, bytes_to_unpack(context, data, layout.end));
}

ClientBlocks blocks_to_pack(Context& context, Format format, const hal::Extent3D& extent, unsigned dimensions,
                            void* data, int64_t capacity) {
    const Layout layout = lay_out_blocks(context.pack, format, extent, dimensions);
    return place_blocks(layout, format, extent, bytes_to_pack(context, data, layout.end, capacity));
}

GLint* find_pixel_store(Context& context, GLenum name) {
    for (const Parameter& parameter : kParameters) {
        PixelStore& store = name == parameter.pack ? context.pack : context.unpack;
        if ((name == parameter.pack || name == parameter.unpack) && context.profile.knows(name))
            return &(store.*parameter.value);
    }
    return nullptr;
}

void api::PixelStorei(Context& context, GLenum name, GLint value) {
    GLint* parameter = find_pixel_store(context, name);
    if (!parameter)
        invalid_enum("pixel store parameter", name);
    if (is_switch(name))
        value = value != 0;
    check_not_negative("the value", value);
    if ((name == GL_PACK_ALIGNMENT || name == GL_UNPACK_ALIGNMENT) &&
        (value > 8 || !std::has_single_bit<GLuint>(value)))
        invalid_value("the alignment is %d, and must be 1, 2, 4 or 8", value);
    *parameter = value;
}

void api::PixelStoref(Context& context, GLenum name, GLfloat value) {
    PixelStorei(context, name, is_switch(name) ? value != 0 : Arguments(value).integer());
}

} // namespace tepui::gl

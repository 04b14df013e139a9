#include "gl/pixel/client_pixels.h"

#include "format/convert.h"
#include "util/half.h"

#include <algorithm>
#include <cstring>

namespace tepui::gl {
namespace {

constexpr double kMaxDepth24 = (1 << 24) - 1;

void swap_elements(uint8_t* bytes, const ClientPixels& pixels) {
    const uint32_t size = pixels.format.element_bytes;
    for (size_t offset = 0; offset < size_t{pixels.extent.width} * pixels.format.pixel_bytes; offset += size)
        std::reverse(bytes + offset, bytes + offset + size);
}

void read_converted(const ClientPixels& pixels, const uint8_t* row, Format format, void* values) {
    convert({format, values, 0}, {pixels.format.texel, pixels.host_row(row).data(), 0}, pixels.extent.width,
            1, pixels.format.to_rgba);
}

void write_converted(const ClientPixels& pixels, uint8_t* row, Format format, const void* values) {
    convert({pixels.format.texel, row, 0}, {format, values, 0}, pixels.extent.width, 1,
            pixels.format.from_rgba);
    if (pixels.swap_bytes)
        swap_elements(row, pixels);
}

// The bits of an element, counted from the start of the row.
uint32_t load(const ClientPixels& pixels, const uint8_t* row, size_t x) {
    const uint32_t size = pixels.format.element_bytes;
    uint32_t bits = 0;
    std::memcpy(&bits, row + x * size, size);
    return pixels.swap_bytes ? __builtin_bswap32(bits) >> (32 - 8 * size) : bits;
}

void store(const ClientPixels& pixels, uint8_t* row, size_t x, uint32_t bits) {
    const uint32_t size = pixels.format.element_bytes;
    if (pixels.swap_bytes)
        bits = __builtin_bswap32(bits) >> (32 - 8 * size);
    std::memcpy(row + x * size, &bits, size);
}

uint8_t bitmap_mask(const ClientPixels& pixels, size_t bit) {
    return pixels.lsb_first ? 1 << bit % 8 : 0x80 >> bit % 8;
}

uint32_t index_of(float value) {
    return value > -0x1p31f && value < 0x1p32f ? static_cast<uint32_t>(static_cast<int64_t>(value)) : 0;
}

uint32_t read_index(const ClientPixels& pixels, const uint8_t* row, size_t x) {
    const size_t bit = pixels.first_bit + x;
    switch (pixels.format.type) {
    case GL_BITMAP: return (row[bit / 8] & bitmap_mask(pixels, bit)) != 0;
    case GL_UNSIGNED_INT_24_8: return load(pixels, row, x) & 0xff;
    case GL_FLOAT_32_UNSIGNED_INT_24_8_REV: return load(pixels, row, 2 * x + 1) & 0xff;
    case GL_FLOAT: return index_of(std::bit_cast<float>(load(pixels, row, x)));
    case GL_HALF_FLOAT: return index_of(half_to_float(load(pixels, row, x)));
    case GL_BYTE: return static_cast<int8_t>(load(pixels, row, x));
    case GL_SHORT: return static_cast<int16_t>(load(pixels, row, x));
    default: return load(pixels, row, x);
    }
}

void write_index(const ClientPixels& pixels, uint8_t* row, size_t x, uint32_t index) {
    const size_t bit = pixels.first_bit + x;
    switch (pixels.format.type) {
    case GL_BITMAP:
        row[bit / 8] =
            (row[bit / 8] & ~bitmap_mask(pixels, bit)) | (index & 1 ? bitmap_mask(pixels, bit) : 0);
        return;
    case GL_UNSIGNED_INT_24_8: return store(pixels, row, x, (load(pixels, row, x) & ~0xffu) | (index & 0xff));
    case GL_FLOAT_32_UNSIGNED_INT_24_8_REV: return store(pixels, row, 2 * x + 1, index & 0xff);
    case GL_FLOAT: return store(pixels, row, x, std::bit_cast<uint32_t>(static_cast<float>(index)));
    case GL_HALF_FLOAT: return store(pixels, row, x, float_to_half(static_cast<float>(index)));
    case GL_BYTE: return store(pixels, row, x, index & INT8_MAX);
    case GL_SHORT: return store(pixels, row, x, index & INT16_MAX);
    case GL_INT: return store(pixels, row, x, index & INT32_MAX);
    default: return store(pixels, row, x, index);
    }
}

} // namespace

ClientPixels ClientPixels::part(const hal::Offset3D& offset, const hal::Extent3D& size) const {
    ClientPixels result = *this;
    const int64_t bit =
        first_bit + int64_t{offset.x} * (format.type == GL_BITMAP ? 1 : 8 * format.pixel_bytes);
    result.data = row(offset.y, offset.z) + bit / 8;
    result.first_bit = bit % 8;
    result.extent = size;
    return result;
}

std::vector<uint8_t> ClientPixels::host_row(const uint8_t* row) const {
    std::vector<uint8_t> bytes(row, row + size_t{extent.width} * format.pixel_bytes);
    if (swap_bytes)
        swap_elements(bytes.data(), *this);
    return bytes;
}

void ClientPixels::read_colors(const uint8_t* row, Vec4* colors) const {
    read_converted(*this, row, Format::R32G32B32A32_SFLOAT, colors);
}

void ClientPixels::write_colors(uint8_t* row, const Vec4* colors) const {
    write_converted(*this, row, Format::R32G32B32A32_SFLOAT, colors);
}

void ClientPixels::read_depths(const uint8_t* row, float* depths) const {
    if (format.type != GL_UNSIGNED_INT_24_8)
        return read_converted(*this, row, Format::R32_SFLOAT, depths);
    for (size_t x = 0; x < extent.width; ++x)
        depths[x] = static_cast<float>((load(*this, row, x) >> 8) / kMaxDepth24);
}

void ClientPixels::write_depths(uint8_t* row, const float* depths) const {
    if (format.format != GL_DEPTH_STENCIL)
        return write_converted(*this, row, Format::R32_SFLOAT, depths);
    for (size_t x = 0; x < extent.width; ++x) {
        if (format.type == GL_UNSIGNED_INT_24_8)
            store(*this, row, x, static_cast<uint32_t>(saturate(depths[x]) * kMaxDepth24 + 0.5) << 8);
        else
            store(*this, row, 2 * x, std::bit_cast<uint32_t>(depths[x]));
    }
}

void ClientPixels::read_indices(const uint8_t* row, uint32_t* indices) const {
    for (size_t x = 0; x < extent.width; ++x)
        indices[x] = read_index(*this, row, x);
}

void ClientPixels::write_indices(uint8_t* row, const uint32_t* indices) const {
    for (size_t x = 0; x < extent.width; ++x)
        write_index(*this, row, x, indices[x]);
}

} // namespace tepui::gl

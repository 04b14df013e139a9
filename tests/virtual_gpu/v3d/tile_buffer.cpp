#include "virtual_gpu/v3d/tile_buffer.h"

#include "drivers/v3d/hardware/formats.h"
#include "format/convert.h"
#include "util/bits.h"
#include "util/half.h"
#include "virtual_gpu/core/texture.h"

#include <algorithm>
#include <cmath>

namespace tepui::virtual_gpu::videocore6 {
namespace {

constexpr unsigned kStencilBits = 8;

float saturate(float value) {
    return value > 0 ? std::min(value, 1.0f) : 0;
}

uint8_t to_byte(float value) {
    return static_cast<uint8_t>(saturate(value) * UINT8_MAX + 0.5f);
}

uint32_t fit_integer(uint32_t value, TargetType type, bool clamps) {
    const unsigned bits = channel_bits(type);
    if (type != TargetType::Sint8 && type != TargetType::Sint16)
        return clamps ? std::min<uint64_t>(value, low_bits(bits)) : value & low_bits(bits);
    const auto greatest = static_cast<int32_t>(low_bits(bits - 1));
    return clamps ? std::clamp<int32_t>(value, -greatest - 1, greatest) : sign_extend(value, bits);
}

bool has_depth(TileBuffer buffer) {
    return buffer != TileBuffer::Stencil;
}

bool has_stencil(TileBuffer buffer) {
    return buffer != TileBuffer::Depth;
}

bool swaps(const TileTransfer& transfer) {
    return transfer.swaps_red_and_blue != (transfer.format == ImageFormat::Rgb5A1);
}

} // namespace

Tile::Tile(const Memory& memory, const RenderingMode& frame_mode,
           const std::array<TargetMode, kTargets>& target_modes)
    : mode(frame_mode), targets(target_modes),
      size(tile_size(mode.targets, mode.largest_target, mode.multisampled)),
      samples(mode.multisampled ? kSamples : 1), memory_(memory) {
    const size_t count = size_t{size.width} * size.height * samples;
    for (unsigned target = 0; target < mode.targets; ++target) {
        if (targets[target].size > mode.largest_target)
            fault("render target %u is larger than the frame's largest", target);
        const uint32_t poison[] = {kPoison, kPoison, kPoison, kPoison};
        colors[target].resize(count);
        clear_color(target, poison);
    }
    depth_stencil.resize(count);
    lose_depth_stencil(true, true);
}

void Tile::move_to(uint32_t column, uint32_t row) {
    x_ = column * size.width;
    y_ = row * size.height;
    if (x_ >= mode.width || y_ >= mode.height)
        fault("the tile (%u, %u) is outside the frame", column, row);
}

hal::Rect Tile::area() const {
    return {static_cast<int32_t>(x_), static_cast<int32_t>(y_), std::min(size.width, mode.width - x_),
            std::min(size.height, mode.height - y_)};
}

void Tile::clear_color(unsigned target, const void* packed) {
    std::ranges::fill(colors[target], unpack_color(format_in_tile(targets[target].type), packed));
}

void Tile::clear_depth_stencil(const DepthClear& value) {
    std::ranges::fill(depth_stencil,
                      DepthStencilSample{depth_in_units(value.depth), static_cast<uint8_t>(value.stencil)});
}

void Tile::lose_depth_stencil(bool depth, bool stencil) {
    for (DepthStencilSample& sample : depth_stencil)
        sample = {depth ? kPoison & UINT16_MAX : sample.depth,
                  stencil ? static_cast<uint8_t>(kPoison) : sample.stencil};
}

Color Tile::fitted(unsigned target, Color color) const {
    const auto [target_size, type, clamp] = targets[target];
    for (uint32_t& bits : color.bits) {
        float value = std::bit_cast<float>(bits);
        value = clamp == TargetClamp::Normalized ? saturate(value)
                : clamp == TargetClamp::Positive ? std::fmax(value, 0.0f)
                                                 : value;
        if (type == TargetType::Unorm8)
            value = static_cast<float>(to_byte(value)) / UINT8_MAX;
        else if (type == TargetType::Float16)
            value = half_to_float(float_to_half(value));
        bits = is_float(type) ? std::bit_cast<uint32_t>(value)
                              : fit_integer(bits, type, clamp == TargetClamp::Integer);
    }
    return color;
}

// Floats from 0 to 1 compare as their bits do.
uint32_t Tile::depth_in_units(double depth) const {
    depth = depth > 0 ? std::min(depth, 1.0) : 0;
    if (mode.depth_type == DepthType::Float32)
        return std::bit_cast<uint32_t>(static_cast<float>(depth));
    return static_cast<uint32_t>(
        depth * static_cast<double>(low_bits(mode.depth_type == DepthType::Unorm24 ? 24 : 16)) + 0.5);
}

// A tiled image is moved in whole microtiles, even past the edge of the frame.
template <typename Visitor>
void Tile::for_each_texel(const TileTransfer& transfer, uint32_t texel_bytes, Visitor visit) const {
    if (transfer.samples != SampleChoice::First && !mode.multisampled)
        fault("a tile of one sample is moved as if it had four");
    if (transfer.tiling != Tiling::Raster && transfer.address % 64)
        fault("a tiled image at 0x%x is misaligned", transfer.address);
    const Surface surface{transfer.tiling, texel_bytes, transfer.pitch};
    const uint32_t scale = transfer.samples == SampleChoice::All ? 2 : 1;
    const Size unit = transfer.tiling == Tiling::Raster ? Size{} : microtile_size(texel_bytes);
    const hal::Rect inside = area();
    for (uint32_t y = y_ * scale; y < align_up((y_ + inside.height) * scale, unit.height); ++y) {
        for (uint32_t x = x_ * scale; x < align_up((x_ + inside.width) * scale, unit.width); ++x) {
            const uint32_t address = transfer.address + surface.offset_of(x, y);
            visit(memory_.writable(address, texel_bytes, "a tile's image").data(),
                  scale == 1 ? index_of(x, y) : index_of(x / 2, y / 2) + y % 2 * 2 + x % 2);
        }
    }
}

Format Tile::color_format(const TileTransfer& transfer) const {
    const auto target = static_cast<unsigned>(transfer.buffer);
    const ImageInfo* info = image_info(transfer.format);
    if (target >= mode.targets || !info || info->type != targets[target].type ||
        info->size > targets[target].size)
        fault("render target %u does not hold the format %s", target,
              enumerator_name(kImageFormatNames, static_cast<uint32_t>(transfer.format)));
    if (transfer.samples == SampleChoice::Average && info->type != TargetType::Unorm8 &&
        info->type != TargetType::Float16)
        fault("render target %u has a type whose samples cannot be averaged", target);
    return info->format;
}

void Tile::load(const TileTransfer& transfer, bool makes_opaque) {
    if (transfer.buffer > TileBuffer::None)
        return load_depth_stencil(transfer);
    const Format format = color_format(transfer);
    const auto target = static_cast<unsigned>(transfer.buffer);
    const uint32_t one = describe(format).is_integer() ? 1 : std::bit_cast<uint32_t>(1.0f);
    for_each_texel(transfer, describe(format).block_bytes, [&](const uint8_t* texel, size_t index) {
        Color color = Color::from_floats(read_texel(format, texel));
        if (transfer.reverses_channels)
            std::ranges::reverse(color.bits);
        if (swaps(transfer))
            std::swap(color.bits[0], color.bits[2]);
        color.bits[3] = makes_opaque ? one : color.bits[3];
        std::fill_n(&colors[target][index], transfer.samples == SampleChoice::All ? 1 : samples,
                    format == Format::R8G8B8A8_UNORM ? color : fitted(target, color));
    });
}

void Tile::store(const TileTransfer& transfer) {
    if (transfer.buffer > TileBuffer::None)
        return store_depth_stencil(transfer);
    const Format format = color_format(transfer);
    const std::vector<Color>& source = colors[static_cast<unsigned>(transfer.buffer)];
    for_each_texel(transfer, describe(format).block_bytes, [&](uint8_t* texel, size_t index) {
        Color color = source[index];
        if (transfer.samples == SampleChoice::Average) {
            Rgba mean{};
            for (unsigned part = 0; part < kSamples * mean.size(); ++part)
                mean[part % 4] += source[index + part / 4].floats()[part % 4] / kSamples;
            color = Color::from_floats(mean);
        }
        if (swaps(transfer))
            std::swap(color.bits[0], color.bits[2]);
        if (transfer.reverses_channels)
            std::ranges::reverse(color.bits);
        // Most tiles are of this format, and the general conversion is slow.
        if (format == Format::R8G8B8A8_UNORM)
            std::ranges::transform(color.floats(), texel, to_byte);
        else
            pack_color(format, color, texel);
    });
}

uint32_t Tile::depth_texel_bytes(const TileTransfer& transfer) const {
    constexpr ImageFormat kFormats[] = {ImageFormat::Depth32Float, ImageFormat::Stencil8Depth24,
                                        ImageFormat::Depth16};
    const bool is_packed = transfer.format == ImageFormat::Stencil8Depth24;
    if ((has_depth(transfer.buffer) && transfer.format != kFormats[static_cast<size_t>(mode.depth_type)]) ||
        (transfer.buffer == TileBuffer::Stencil && !is_packed && transfer.format != ImageFormat::Stencil8))
        fault("the depth or stencil buffer does not hold the format %s",
              enumerator_name(kImageFormatNames, static_cast<uint32_t>(transfer.format)));
    return transfer.format == ImageFormat::Stencil8 ? 1 : transfer.format == ImageFormat::Depth16 ? 2 : 4;
}

void Tile::load_depth_stencil(const TileTransfer& transfer) {
    const uint32_t bytes = depth_texel_bytes(transfer);
    const bool is_packed = transfer.format == ImageFormat::Stencil8Depth24;
    for_each_texel(transfer, bytes, [&](const uint8_t* texel, size_t index) {
        uint32_t word = 0;
        std::memcpy(&word, texel, bytes);
        for (DepthStencilSample& sample :
             std::span(depth_stencil).subspan(index, transfer.samples == SampleChoice::All ? 1 : samples)) {
            if (has_depth(transfer.buffer))
                sample.depth = is_packed ? word >> kStencilBits : word;
            if (has_stencil(transfer.buffer) && (is_packed || bytes == 1))
                sample.stencil = word;
        }
    });
}

void Tile::store_depth_stencil(const TileTransfer& transfer) {
    const uint32_t bytes = depth_texel_bytes(transfer);
    const bool is_packed = transfer.format == ImageFormat::Stencil8Depth24;
    for_each_texel(transfer, bytes, [&](uint8_t* texel, size_t index) {
        if (has_depth(transfer.buffer))
            std::memcpy(texel + is_packed, &depth_stencil[index].depth, bytes - is_packed);
        if (has_stencil(transfer.buffer) && (is_packed || bytes == 1))
            *texel = depth_stencil[index].stencil;
    });
}

} // namespace tepui::virtual_gpu::videocore6

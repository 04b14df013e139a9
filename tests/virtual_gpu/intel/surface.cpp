#include "virtual_gpu/intel/surface.h"

#include "drivers/intel/hardware/codes.h"
#include "format/convert.h"
#include "virtual_gpu/core/texture.h"

namespace tepui::intel::model {

namespace {

using enum Swizzle;

// Formats that are one of Tepui's with a swizzle.
struct Alias {
    uint32_t code;
    Format format;
    Swizzle4 swizzle;
};
constexpr Alias kAliases[] = {
    {6, Format::R32G32B32A32_SFLOAT, {X, Y, Z, One}},
    {142, Format::R16G16B16A16_UNORM, {X, Y, Z, One}},
    {143, Format::R16G16B16A16_SFLOAT, {X, Y, Z, One}},
    {151, Format::R32G32_SFLOAT, {X, Y, Z, W}},
    {238, Format::A2R10G10B10_UNORM_PACK32, {X, Y, Z, One}},
    {282, Format::A1R5G5B5_UNORM_PACK16, {X, Y, Z, One}},
    {324, Format::R8_UNORM, {Zero, Zero, Zero, X}},
    {425, Format::ETC2_R8G8B8_UNORM_BLOCK, {X, Y, Z, W}},
};

const HardwareFormat& noted(const Machine& machine, const HardwareFormat* format, uint32_t code) {
    if (!format)
        fault("format %u is unknown", code);
    machine.usage.note("Format " + std::string(describe(format_with_code(format->code)->format).name));
    return *format;
}

Rgba apply(const Swizzle4& swizzle, const Rgba& channels, bool is_integer) {
    const float sources[] = {channels[0], channels[1], channels[2],
                             channels[3], 0,           is_integer ? std::bit_cast<float>(1) : 1.0f};
    Rgba result;
    for (unsigned channel = 0; channel < 4; ++channel)
        result[channel] = sources[static_cast<unsigned>(swizzle[channel])];
    return result;
}

} // namespace

Format vertex_format(const Machine& machine, uint32_t code) {
    const HardwareFormat& format = noted(machine, format_with_code(code), code);
    if (!(format.uses & Fetches))
        fault("format %u cannot be fetched", code);
    return format.format;
}

Surface::Surface(const Machine& machine, const SurfaceState& fields) : state(fields), machine_(machine) {
    const auto alias = std::ranges::find(kAliases, state.format, &Alias::code);
    const bool is_raw = state.format == kRawFormat || is_null();
    const HardwareFormat& format = noted(machine,
                                         is_raw                        ? hardware_format(Format::R8_UINT)
                                         : alias != std::end(kAliases) ? hardware_format(alias->format)
                                                                       : format_with_code(state.format),
                                         state.format);
    if (alias != std::end(kAliases))
        own_swizzle = alias->swizzle;
    uses_ = format.uses;
    info = &describe(format.format);
    layout.format = format.format;
    if (is_null() || is_buffer())
        return;
    const bool is_row = state.kind == SurfaceKind::D1 && state.tiling == Tiling::Linear;
    const bool halves_rows = state.kind == SurfaceKind::D3 && state.tiling == Tiling::W;
    layout = {format.format,
              state.tiling,
              is_row,
              state.width,
              state.height,
              state.log2_samples,
              state.interleaves_samples,
              {2u << state.align_x, 2u << state.align_y},
              state.pitch,
              state.layer_rows << halves_rows};
    if (!is_row && (!state.align_x || !state.align_y))
        fault("a surface has no alignment");
    if (state.tiling != Tiling::Linear &&
        (state.address % kTileBytes || state.pitch % tile_size(state.tiling).x))
        fault("a tiled surface is not whole tiles");
    for (uint32_t level = 0; level < origins_.size(); ++level)
        origins_[level] = level <= state.first_level + state.levels ? layout.level_origin(level) : Position{};
}

void Surface::require(uint8_t use, const char* verb) const {
    if (!(uses_ & use))
        fault("%s cannot be %s", std::string(info->name).c_str(), verb);
}

hal::Extent3D Surface::extent(uint32_t level) const {
    if (is_buffer())
        return {element_count()};
    const auto shrink = [&](uint32_t size) {
        return level < hal::kMaxMipLevels ? std::max(size >> level, 1u) : 1;
    };
    return {shrink(state.width), shrink(state.height),
            state.kind == SurfaceKind::D3 ? shrink(state.depth) : state.depth};
}

uint32_t Surface::element_count() const {
    return is_null() ? 0
                     : state.width + ((state.height - 1 + ((state.depth - 1) << kBufferHeightBits))
                                      << kBufferWidthBits);
}

uint8_t* Surface::bytes(const Texel& texel) const {
    uint64_t offset = uint64_t{texel.x} * state.pitch;
    if (!is_buffer()) {
        const Position block = info->is_compressed()
                                   ? Position{texel.x / info->block_width, texel.y / info->block_height}
                                   : Position{texel.x, texel.y};
        const Position at = layout.locate(block, texel.layer, texel.sample),
                       origin = origins_[texel.level % origins_.size()];
        offset = layout.offset({at.x + origin.x + state.offset_x, at.y + origin.y + state.offset_y},
                               info->block_bytes);
    }
    const uint64_t address = state.address & kAddressMask;
    if (memory_.empty())
        memory_ =
            machine_.memory.writable(address, machine_.memory.rest(address, "a surface").size(), "a surface");
    if (offset + info->block_bytes <= memory_.size())
        return &memory_[offset];
    return machine_.memory.writable(address + offset, info->block_bytes, "a texel").data();
}

Rgba Surface::read(const Texel& texel) const {
    const uint8_t* block = bytes(texel);
    const Rgba channels = info->depth.bits
                              ? Rgba{unpack_depth(layout.format, block), 0, 0, 1}
                              : virtual_gpu::read_texel(layout.format, block, texel.x % info->block_width,
                                                        texel.y % info->block_height);
    return own_swizzle == kIdentitySwizzle ? channels : apply(own_swizzle, channels, false);
}

Rgba Surface::swizzled(const Rgba& channels) const {
    const auto source = [](ChannelSource code) { return meaning<Swizzle>(kChannelSources, code); };
    return apply({source(state.red), source(state.green), source(state.blue), source(state.alpha)}, channels,
                 info->is_integer());
}

} // namespace tepui::intel::model

// The event that clears a tile in GMEM, loads it from memory, or stores and resolves it.

#include "drivers/freedreno/hardware/layout.h"
#include "util/bits.h"
#include "virtual_gpu/freedreno/surface.h"

namespace tepui::virtual_gpu::adreno {

namespace {

using Texel = std::array<uint8_t, sizeof(Rgba)>;

hal::Rect in_whole_blocks(const hal::Rect& area) {
    const uint32_t x = area.x - area.x % kTransferColumns, y = area.y - area.y % kTransferRows;
    return {static_cast<int32_t>(x), static_cast<int32_t>(y),
            align_up(area.x + area.width, kTransferColumns) - x,
            align_up(area.y + area.height, kTransferRows) - y};
}

// The bits of a texel that a clear replaces.
Texel cleared_bits(const TileTransfer& transfer, uint32_t code, const FormatInfo& format) {
    uint32_t channels = transfer.clear_mask;
    if (transfer.is_depth && code == kDepth24Code)
        channels = (channels & 1 ? 0b0111 : 0) | (channels & 2 ? 0b1000 : 0);
    Texel bits{};
    if (channels == 0xf)
        bits.fill(UINT8_MAX);
    for (unsigned index : SetBits(channels)) {
        if (const Channel& channel = format.color[index]; channel.bits)
            write_bits(bits.data(), channel.offset, channel.bits, low_bits(channel.bits));
    }
    return bits;
}

// The channels count as unsigned integers, whatever they are.
Texel average(const Surface& tile, const FormatInfo& format, uint32_t x, uint32_t y, uint32_t samples) {
    Texel mean{};
    for (const Channel& channel : format.color) {
        uint64_t sum = samples / 2;
        for (uint32_t sample = 0; sample < samples && channel.bits; ++sample)
            sum += read_bits(tile.at(x, y, sample), channel.offset, channel.bits);
        if (channel.bits)
            write_bits(mean.data(), channel.offset, channel.bits, sum / samples);
    }
    return mean;
}

void copy_texel(const TexelFormat& to_format, uint8_t* to, const TexelFormat& from_format,
                const uint8_t* from) {
    if (to_format == from_format)
        std::memcpy(to, from, to_format.info->block_bytes);
    else
        to_format.write(from_format.read(from), to);
}

template <typename Visit>
void for_each_sample(const hal::Rect& area, uint32_t samples, Visit visit) {
    for (uint32_t y = area.y; y < area.y + area.height; ++y) {
        for (uint32_t x = area.x; x < area.x + area.width; ++x) {
            for (uint32_t sample = 0; sample < samples; ++sample)
                visit(x, y, sample);
        }
    }
}

} // namespace

void transfer_tile(Engine& engine) {
    const TileTransfer transfer = engine.get(reg::kTileTransfer);
    const TileImage image = engine.get(reg::kTransferImage);
    const TileControl size = engine.get(reg::kTransferTile);
    const Position origin = engine.get(reg::kTransferOrigin);
    const uint32_t samples = sample_count(engine.get(reg::kTransferSamples).count);
    const TexelFormat tile_format(engine.chip.usage, FormatUse::Written, image.format);
    const FormatInfo& info = *tile_format.info;
    const Surface tile(engine.tile_memory(engine.value(reg::kTransferInGmem)), info, samples,
                       size.width * samples * info.block_bytes, Tiling::Gmem, origin);
    const hal::Rect bounds = {static_cast<int32_t>(origin.x), static_cast<int32_t>(origin.y), size.width,
                              size.height};
    const hal::Rect scissor = engine.rectangle(reg::kTransferScissor);

    if (transfer.operation == TileOperation::Clear) {
        Texel value{};
        for (uint32_t word = 0; word < divide_up(uint32_t{info.block_bytes}, 4); ++word)
            write_bits(value.data(), 32ul * word, 32, engine.value(reg::kTransferClearValue[word]));
        const Texel bits = cleared_bits(transfer, image.format, info);
        return for_each_sample(intersect(bounds, scissor), samples,
                               [&](uint32_t x, uint32_t y, uint32_t sample) {
                                   uint8_t* texel = tile.at(x, y, sample);
                                   for (size_t byte = 0; byte < info.block_bytes; ++byte)
                                       texel[byte] = (texel[byte] & ~bits[byte]) | (value[byte] & bits[byte]);
                               });
    }

    const bool loads = transfer.operation == TileOperation::Load;
    const uint64_t address = engine.value(reg::kTransferAddress);
    const uint32_t image_samples = sample_count(image.samples);
    if (address % kPitchUnit || (image_samples != samples && image_samples != 1))
        fault("a tile's image is misaligned, or has another count of samples");
    engine.require_in_memory(address);
    const TexelFormat format(engine.chip.usage, FormatUse::Written, image.format,
                             image.tiling == Tiling::Linear ? image.order : ChannelOrder::Rgba);
    const Surface surface(engine.bytes_from(address, !loads, "a tile's image"), info, image_samples,
                          engine.get(reg::kTransferPitch).bytes, image.tiling);
    const hal::Rect area = intersect(bounds, in_whole_blocks(scissor));
    const bool averages = image_samples < samples && !transfer.takes_first_sample;
    for_each_sample(area, loads ? samples : image_samples, [&](uint32_t x, uint32_t y, uint32_t sample) {
        if (loads)
            copy_texel(tile_format, tile.at(x, y, sample), format, surface.at(x, y, sample % image_samples));
        else if (averages)
            copy_texel(format, surface.at(x, y), tile_format, average(tile, info, x, y, samples).data());
        else
            copy_texel(format, surface.at(x, y, sample), tile_format, tile.at(x, y, sample));
    });
}

} // namespace tepui::virtual_gpu::adreno

#include "format/convert.h"
#include "util/bits.h"
#include "virtual_gpu/host/fault.h"
#include "virtual_gpu/lima/draw.h"
#include "virtual_gpu/lima/texture_unit.h"

#include <algorithm>

namespace tepui::virtual_gpu::mali {
namespace {

struct PixelForm {
    PixelFormat code;
    Format format;
    bool blue_first = false; // unlike the Format
};

constexpr PixelForm kPixelForms[] = {
    {PixelFormat::Rgb565, Format::R5G6B5_UNORM_PACK16},
    {PixelFormat::Argb1555, Format::A1R5G5B5_UNORM_PACK16},
    {PixelFormat::Argb4444, Format::A4R4G4B4_UNORM_PACK16},
    {PixelFormat::Argb8888, Format::B8G8R8A8_UNORM},
    {PixelFormat::B8, Format::R8_UNORM, true},
    {PixelFormat::Gb88, Format::R8G8_UNORM, true},
    {PixelFormat::ArgbHalf, Format::R16G16B16A16_SFLOAT, true},
    {PixelFormat::Depth16, Format::D16_UNORM},
    {PixelFormat::Depth24Stencil8, Format::D24_UNORM_S8_UINT},
};

std::vector<DrawTile> read_tile_streams(const JobContext& job, const kernel::FragmentRegisters& registers,
                                        const FragmentFrame& frame) {
    if (registers.processor_count == 0 || registers.processor_count > kFragmentProcessors)
        fault("a job is for %u fragment processors", registers.processor_count);
    std::vector<DrawTile> tiles;
    for (uint32_t processor = 0; processor < registers.processor_count; ++processor) {
        if (frame.stack_vectors)
            job.memory.readable(registers.stacks[processor], frame.stack_vectors * kStackBytesPerVector,
                                "a stack");
        if (registers.tile_streams[processor] % kTileStreamAlignment)
            fault("a tile stream is not aligned");
        for (uint32_t address = registers.tile_streams[processor];; address += DrawTile::kBytes) {
            const auto bytes = job.memory.readable(address, DrawTile::kBytes, "a tile stream");
            if (&job.identify(kTileCommands, bytes) == &EndTiles::kLayout)
                break;
            tiles.push_back(unpack<DrawTile>(bytes.data()));
        }
    }
    return tiles;
}

const PolygonLists& find_lists(const JobContext& job, const FragmentFrame& frame,
                               std::span<const DrawTile> tiles,
                               const std::map<uint32_t, PolygonLists>& built) {
    const auto token = job.memory.read<ListToken>(tiles[0].list, "a polygon list");
    const auto found = built.find(token.first_block);
    if (token.signature != ListToken::kSignature || found == built.end())
        fault("a tile's polygon list was never built");
    const PolygonLists& lists = found->second;
    if (frame.block_shifts != lists.block_shifts || divide_up(frame.width, kTileSize) != lists.tiles.across ||
        divide_up(frame.height, kTileSize) != lists.tiles.down || frame.doubled_height != 2 * frame.height)
        fault("the frame's size is not the one that its lists were built for");
    const auto shifts = from_word<BlockShifts>(lists.block_shifts);
    for (const DrawTile& tile : tiles) {
        if (tile.x >= lists.tiles.across || tile.y >= lists.tiles.down ||
            tile.list != lists.blocks[(tile.y >> shifts.y) * lists.blocks_across + (tile.x >> shifts.x)])
            fault("tile %u, %u is drawn from another's polygon list", tile.x, tile.y);
    }
    return lists;
}

TileBuffer clear_tiles(const FragmentFrame& frame, std::span<const DrawTile> tiles) {
    const auto [left, right] = std::ranges::minmax(tiles, {}, &DrawTile::x);
    const auto [top, bottom] = std::ranges::minmax(tiles, {}, &DrawTile::y);
    const hal::Rect area{static_cast<int32_t>(left.x * kTileSize), static_cast<int32_t>(top.y * kTileSize),
                         (right.x - left.x + 1) * kTileSize, (bottom.y - top.y + 1) * kTileSize};
    const uint32_t words[] = {frame.clear_color_0, frame.clear_color_1};
    const Format format = frame.half_float_tiles ? Format::R16G16B16A16_UNORM : Format::R8G8B8A8_UNORM;
    const TilePixel clear{unpack_color(format, words).floats(),
                          {frame.clear_depth, static_cast<uint8_t>(frame.clear_stencil)}};
    return {area, std::vector(size_t{area.width} * area.height, clear)};
}

// Mesa does so in a job that neither tests nor stores depth. The kernel keeps every buffer mapped, so that is
// harmless; the model leaves the clear values, which is wrong for a job that needs the depth.
bool reloads_unlisted_depth(const JobContext& job, const ListedDraw& listed) {
    const auto state = job.decode<RenderState>(listed.state.render_state);
    if (listed.primitives.shape != Shape::Rectangle || state.write_mask)
        return false;
    const BoundTexture texture(job, job.memory.read<uint32_t>(state.texture_table, "the texture table"));
    try {
        texture.fetch(0, 0, 0, 0);
        return false;
    } catch (const Fault&) {
        return true;
    }
}

void store_pixel(const PixelForm& form, bool swaps, TilePixel pixel, uint8_t* bytes) {
    if (swaps != form.blue_first)
        std::swap(pixel.color[0], pixel.color[2]);
    if (form.code == PixelFormat::Depth16)
        return write_bits(bytes, 0, 16, pixel.depth_stencil.depth >> 8);
    if (form.code == PixelFormat::Depth24Stencil8)
        return write_bits(bytes, 0, 32, pixel.depth_stencil.depth | pixel.depth_stencil.stencil << 24);
    if (form.code != PixelFormat::Argb8888)
        return pack_color(form.format, Color::from_floats(pixel.color), bytes);
    // Nearly every pixel of a test comes this way, so it is quick.
    for (unsigned channel : {2, 1, 0, 3})
        *bytes++ = static_cast<uint8_t>(std::clamp(pixel.color[channel], 0.0f, 1.0f) * UINT8_MAX + 0.5f);
}

// Whole tiles are written, also past the frame's edge.
void write_back(const JobContext& job, const Writeback& unit, std::span<const DrawTile> tiles,
                TileBuffer& buffer) {
    const PixelForm& form = *std::ranges::find(kPixelForms, unit.format, &PixelForm::code);
    const FormatInfo& info = describe(form.format);
    if (info.is_depth_stencil() != (unit.source == WritebackSource::DepthStencil))
        fault("a writeback's format is not for its source");
    if (unit.address % kAlignment)
        fault("a writeback is not aligned");
    for (const DrawTile& tile : tiles) {
        for (uint32_t y = tile.y * kTileSize; y < (tile.y + 1) * kTileSize; ++y) {
            for (uint32_t x = tile.x * kTileSize; x < (tile.x + 1) * kTileSize; ++x) {
                const uint32_t offset = unit.layout == PixelLayout::Tiled
                                            ? tiled_position(x, y, unit.pitch) * info.block_bytes
                                            : y * unit.pitch * kLinearPitchUnit + x * info.block_bytes;
                const auto bytes = job.writable.writable(unit.address + offset, info.block_bytes, "a pixel");
                store_pixel(form, unit.swap_red_blue, buffer.at(x, y), bytes.data());
            }
        }
    }
}

} // namespace

void run_fragment_job(const JobContext& job, const kernel::FragmentRegisters& registers,
                      const std::map<uint32_t, PolygonLists>& built) {
    const auto frame = job.usage.decode<FragmentFrame>(registers.frame);
    job.memory.readable(job.decode<RenderState>(frame.render_state).shader, Control::kBytes,
                        "the frame's shader");
    const std::vector<DrawTile> tiles = read_tile_streams(job, registers, frame);
    if (tiles.empty())
        return;
    const PolygonLists& lists = find_lists(job, frame, tiles, built);
    TileBuffer buffer = clear_tiles(frame, tiles);
    FragmentCode code(job);
    for (const ListedDraw& listed : lists.draws) {
        if (!reloads_unlisted_depth(job, listed))
            draw(job, frame, code, listed, buffer);
    }
    for (const auto& words : registers.writebacks) {
        if (const auto unit = job.usage.decode<Writeback>(words); unit.source != WritebackSource::Off)
            write_back(job, unit, tiles, buffer);
    }
}

} // namespace tepui::virtual_gpu::mali

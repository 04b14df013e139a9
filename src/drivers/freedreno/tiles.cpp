#include "drivers/freedreno/tiles.h"

#include "drivers/gpu_base/viewport.h"
#include "format/convert.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::freedreno {

namespace {

constexpr uint32_t kWidestTile = 1024, kTallestTile = 1008, kPlaneAlignment = 16 << 10;
// There is no binning, so every tile shades every vertex. One costs about as much as the traffic of this many
// pixels saves.
constexpr uint64_t kPixelsPerVertex = 16;

AttachedPlane attach(const hal::View& attached, hal::Aspect aspect, hal::LoadOp load,
                     const hal::ClearValue& clear) {
    const Format format = attached.desc().format;
    const FormatMatch& found = match(format, aspect);
    const Surface surface = static_cast<const View&>(attached).surface(aspect);
    return {surface,
            format,
            found.target_code(),
            surface.tiling == Tiling::Linear ? found.order : ChannelOrder::Rgba,
            load,
            clear};
}

// Tiles move in whole blocks, which must not reach pixels outside the area.
bool can_store(const Surface& surface, const hal::Rect& area) {
    const uint32_t right = area.x + area.width, bottom = area.y + area.height;
    return area.x % kTransferColumns == 0 && area.y % kTransferRows == 0 &&
           (right % kTransferColumns == 0 || (right == surface.width && surface.is_padded)) &&
           (bottom % kTransferRows == 0 || (bottom == surface.height && surface.is_padded));
}

// A store takes the first sample, or averages narrow channels as unsigned integers.
std::optional<Surface> tile_resolve(const hal::ColorAttachment& color, const AttachedPlane& plane,
                                    const hal::Rect& area) {
    const FormatInfo& info = describe(plane.format);
    const bool can_average =
        info.color[0].type == ChannelType::Unorm && info.color[0].bits <= 10 && !info.srgb;
    if (!color.resolve || color.resolve->desc().format != plane.format || has_two_byte_channels(info) ||
        !(can_average || info.is_integer()))
        return {};
    const Surface target = static_cast<const View*>(color.resolve)->surface(hal::Aspect::Color);
    const bool keeps_order = target.tiling == plane.surface.tiling || target.tiling == Tiling::Linear;
    return keeps_order && can_store(target, area) ? std::optional(target) : std::nullopt;
}

// Returns the bytes that a tile takes.
uint32_t place_planes(const PassPlan& plan, TileLayout& tiles) {
    uint32_t end = 0;
    for (unsigned index = 0; index < kPlanes; ++index) {
        tiles.offsets[index] = end;
        end += align_up(tiles.width * tiles.height * plan.samples * plan.planes[index].surface.block_bytes,
                        kPlaneAlignment);
    }
    return end;
}

void transfer(Commands& commands, TileOperation operation, const PassPlan& plan, const TileLayout& tiles,
              unsigned index, const Surface& surface) {
    const AttachedPlane& plane = plan.planes[index];
    const bool is_clear = operation == TileOperation::Clear, is_depth = index == kDepthPlane;
    commands.set(reg::kTransferInGmem, {tiles.offsets[index]});
    commands.set(reg::kTransferImage, {is_clear ? Tiling::Linear : surface.tiling,
                                       static_cast<SampleCount>(std::countr_zero(surface.samples)),
                                       is_clear ? ChannelOrder::Rgba : plane.order, plane.code});
    if (is_clear) {
        const Color bytes = plane.clear_bytes(true);
        for (uint32_t word = 0; word < bytes.bits.size(); ++word)
            commands.set(reg::kTransferClearValue[word], {bytes.bits[word]});
    } else {
        commands.set(reg::kTransferAddress, {surface.address});
        commands.set(reg::kTransferPitch, {surface.pitch});
        commands.set(reg::kTransferLayerPitch, {surface.layer_pitch});
    }
    const uint32_t clear_mask = index < kDepthPlane ? 0xf : plane.code == kDepth24Code ? 0b11 : 1;
    const bool is_exact = index >= kDepthPlane || describe(plane.format).is_integer();
    commands.set(reg::kTileTransfer, {operation, !is_clear && is_exact, is_depth, is_clear ? clear_mask : 0});
    commands.signal(EventKind::TransferTile);
}

} // namespace

Color AttachedPlane::clear_bytes(bool in_gmem) const {
    const FormatInfo& info = describe(format);
    Color bytes, arranged;
    if (!info.is_depth_stencil()) {
        // GMEM has red in the lowest bits, and the store reorders.
        for (size_t place = 0; place < arranged.bits.size(); ++place)
            arranged.bits[static_cast<size_t>(channels_in(in_gmem ? order : ChannelOrder::Rgba)[place])] =
                clear.color.bits[place];
        pack_color(format, arranged, bytes.bits.data());
    } else if (surface.block_bytes == 1) {
        bytes.bits[0] = clear.stencil;
    } else {
        pack_depth(info.depth.bits == 32 ? Format::D32_SFLOAT : format, clear.depth, bytes.bits.data());
        if (format == Format::D24_UNORM_S8_UINT)
            pack_stencil(format, clear.stencil, bytes.bits.data());
    }
    return bytes;
}

PassPlan::PassPlan(const hal::PassDesc& pass) : samples(pass.samples), must_be_direct(pass.layers > 1) {
    using enum hal::LoadOp;
    for (unsigned index = 0; index < pass.colors.size(); ++index) {
        if (const hal::ColorAttachment& color = pass.colors[index]; color.view) {
            planes[index] = attach(*color.view, hal::Aspect::Color, color.load, {color.clear});
            exchanged_targets |= (planes[index].order != match(planes[index].format).order) << index;
            integer_targets |= describe(planes[index].format).is_integer() << index;
        }
    }
    if (const hal::DepthStencilAttachment& tests = pass.depth_stencil; tests.view) {
        const FormatInfo& info = describe(tests.view->desc().format);
        const hal::ClearValue clear = {{}, tests.clear_depth, tests.clear_stencil};
        hal::LoadOp depth_load = tests.depth_load;
        if (info.depth.bits == 24 && info.stencil.bits)
            depth_load = std::min(tests.depth_load, tests.stencil_load);
        else if (info.stencil.bits)
            planes[kStencilPlane] = attach(*tests.view, hal::Aspect::Stencil, tests.stencil_load, clear);
        if (info.depth.bits)
            planes[kDepthPlane] = attach(*tests.view, hal::Aspect::Depth, depth_load, clear);
    }
    const auto first = std::ranges::find_if(planes, &AttachedPlane::exists);
    if (pass.flip_y)
        flipped_height = first != planes.end() ? first->surface.height : pass.area.y + pass.area.height;
    area = gpu_base::in_memory(pass.area, flipped_height);
    for (unsigned index = 0; index < pass.colors.size(); ++index) {
        if (planes[index].exists())
            planes[index].resolve = tile_resolve(pass.colors[index], planes[index], area);
    }
}

std::optional<TileLayout> choose_tiles(const PassPlan& plan, uint32_t gmem_bytes) {
    const hal::Rect& area = plan.area;
    bool saves_traffic = plan.reads_attachments, has_planes = false;
    for (const AttachedPlane& plane : plan.planes) {
        if (plane.exists() && !can_store(plane.surface, area))
            return {};
        has_planes |= plane.exists();
        saves_traffic |=
            plane.exists() && (plane.load == hal::LoadOp::Clear || !plane.is_stored || plane.resolve);
    }
    if (plan.must_be_direct || !plan.has_draws || !has_planes || !saves_traffic || !area.width ||
        !area.height)
        return {};

    const uint32_t left = area.x - area.x % kTileColumns, top = area.y - area.y % kTileRows;
    const uint32_t width = area.x + area.width - left, height = area.y + area.height - top;
    uint32_t across = divide_up(width, kWidestTile), down = divide_up(height, kTallestTile);
    TileLayout tiles;
    for (;; ++(tiles.width > tiles.height ? across : down)) {
        tiles.width = align_up(divide_up(width, across), kTileColumns);
        tiles.height = align_up(divide_up(height, down), kTileRows);
        if (place_planes(plan, tiles) <= gmem_bytes - kTiledCacheBytes)
            break;
        if (tiles.width == kTileColumns)
            return {};
    }
    for (uint32_t y = 0; y < height; y += tiles.height) {
        for (uint32_t x = 0; x < width; x += tiles.width)
            tiles.origins.push_back({left + x, top + y});
    }
    if ((tiles.origins.size() - 1) * plan.vertices * kPixelsPerVertex >
        uint64_t{width} * height * plan.samples)
        return {};
    return tiles;
}

void load_tile(Commands& commands, const PassPlan& plan, const TileLayout& tiles) {
    for (unsigned index = 0; index < kPlanes; ++index) {
        if (const AttachedPlane& plane = plan.planes[index];
            plane.exists() && plane.load != hal::LoadOp::DontCare)
            transfer(commands, plane.load == hal::LoadOp::Clear ? TileOperation::Clear : TileOperation::Load,
                     plan, tiles, index, plane.surface);
    }
}

void store_tile(Commands& commands, const PassPlan& plan, const TileLayout& tiles) {
    for (unsigned index = 0; index < kPlanes; ++index) {
        const AttachedPlane& plane = plan.planes[index];
        if (plane.resolve)
            transfer(commands, TileOperation::Store, plan, tiles, index, *plane.resolve);
        if (plane.exists() && plane.is_stored)
            transfer(commands, TileOperation::Store, plan, tiles, index, plane.surface);
    }
}

} // namespace tepui::freedreno

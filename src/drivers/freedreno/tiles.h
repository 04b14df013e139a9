#pragma once

#include "drivers/freedreno/blitter.h"
#include "tepui/encoder.h"

// A pass's attachments, and whether and how they are drawn a tile at a time in GMEM.
namespace tepui::freedreno {

// After the colours.
constexpr unsigned kDepthPlane = hal::kMaxColorAttachments, kStencilPlane = kDepthPlane + 1,
                   kPlanes = kStencilPlane + 1;

struct AttachedPlane {
    Surface surface; // with no address if the pass lacks it
    Format format = Format::Undefined;
    uint32_t code = 0;
    // In memory. The hardware has none for tiled images, whose shaders exchange the channels instead.
    ChannelOrder order = ChannelOrder::Rgba;
    hal::LoadOp load = hal::LoadOp::Load;
    hal::ClearValue clear;
    bool is_stored = true;
    std::optional<Surface> resolve; // where the store of a tile can do it

    bool exists() const { return surface.address != 0; }
    // The bytes of a cleared texel, in memory or in GMEM.
    Color clear_bytes(bool in_gmem) const;
};

struct PassPlan {
    PassPlan() = default;
    explicit PassPlan(const hal::PassDesc& pass);

    // For kFlippedHeight.
    uint32_t height_word() const { return std::bit_cast<uint32_t>(static_cast<float>(flipped_height)); }

    std::array<AttachedPlane, kPlanes> planes;
    hal::Rect area; // in memory
    uint32_t flipped_height = 0;
    uint32_t samples = 1;
    uint8_t exchanged_targets = 0, integer_targets = 0;

    // What its draws have done.
    bool has_draws = false, reads_attachments = false, must_be_direct = false;
    uint64_t vertices = 0;
};

struct TileLayout {
    uint32_t width = 0, height = 0;
    std::array<uint32_t, kPlanes> offsets{};
    std::vector<Position> origins;
};

// Nothing if the pass is better drawn directly, or must be.
std::optional<TileLayout> choose_tiles(const PassPlan& plan, uint32_t gmem_bytes);

// These two act on the tile that the registers name.
void load_tile(Commands& commands, const PassPlan& plan, const TileLayout& tiles);
void store_tile(Commands& commands, const PassPlan& plan, const TileLayout& tiles);

} // namespace tepui::freedreno

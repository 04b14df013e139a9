// Runs the rendering list.

#include "util/bits.h"
#include "virtual_gpu/v3d/tile_buffer.h"

#include <algorithm>

namespace tepui::virtual_gpu::videocore6 {
namespace {

constexpr uint32_t kMostSupertiles = 256;
constexpr unsigned kStoresBeforeShading = 2;

class Renderer {
public:
    Renderer(Machine& machine, const kernel::SubmitLists& submit, Bins& bins)
        : machine_(machine), submit_(submit), bins_(bins) {
        for (auto& bytes : clear_colors_)
            bytes.fill(kPoison >> 24);
    }

    void run() {
        run_list(submit_.rendering_start, submit_.rendering_end);
        if (phase_ != Phase::Ended)
            fault("the rendering list stops without an EndRendering");
    }

private:
    enum class Phase : uint8_t { New, Configuring, BetweenTiles, Loading, Drawing, Storing, Ended };

    void run_list(uint32_t start, uint32_t end) {
        for_each_packet(machine_, start, end, [&](const Packet& packet) {
            if (!configure(packet) && !execute_in_frame(packet) && !execute_in_tile(packet))
                fault("%s does not belong in a rendering list", packet.layout.name);
        });
    }

    void advance(Flags<Phase> from, Phase to, const Packet& packet) {
        if (!from.has(std::exchange(phase_, to)))
            fault("%s is out of order in the rendering list", packet.layout.name);
    }

    template <typename Record>
    bool take_clear_color(const Packet& packet, unsigned first_byte, unsigned bytes) {
        const std::optional<Record> part = packet.as<Record>();
        if (part) {
            advance(Phase::Configuring, Phase::Configuring, packet);
            if (part->target >= kTargets)
                fault("a clear colour is for render target %u", part->target);
            std::memcpy(&clear_colors_[part->target][first_byte], packet.bytes + 2, bytes);
        }
        return part.has_value();
    }

    bool configure(const Packet& packet) {
        if (packet.is<RenderingMode>())
            advance(Phase::New, Phase::Configuring, packet);
        else if (packet.is<TargetModes>())
            advance(Phase::Configuring, Phase::Configuring, packet);
        else if (packet.is<DepthClear>())
            advance(Phase::Configuring, Phase::BetweenTiles, packet);
        const bool is_taken = last_.take(packet);
        if (packet.is<DepthClear>())
            create_tile();
        return is_taken || take_clear_color<ClearColorStart>(packet, 0, 7) ||
               take_clear_color<ClearColorMiddle>(packet, 7, 7) ||
               take_clear_color<ClearColorEnd>(packet, 14, 2);
    }

    void create_tile() {
        const auto& mode = last_.get<RenderingMode>();
        if (mode.targets > kTargets)
            fault("a frame has %u render targets", mode.targets);
        std::array<TargetMode, kTargets> targets;
        for (unsigned index = 0; index < mode.targets; ++index)
            targets[index] =
                machine_.usage.decode<TargetMode>(&last_.get<TargetModes>().modes, index * TargetMode::kBits);
        tile_.emplace(machine_.memory, mode, targets);
    }

    bool execute_in_frame(const Packet& packet) {
        if (const auto supertile = packet.as<RenderSupertile>()) {
            advance(Phase::BetweenTiles, Phase::BetweenTiles, packet);
            render(*supertile);
        } else if (packet.is<EndRendering>()) {
            advance(Phase::BetweenTiles, Phase::Ended, packet);
        } else {
            return packet.is<SetInstance>();
        }
        return true;
    }

    void render(const RenderSupertile& supertile) {
        const auto& mode = last_.get<SupertileMode>();
        const TileProgram program = last_.get<TileProgram>();
        if (current_)
            fault("a tile's program renders a supertile");
        if (mode.tile_columns != divide_up(tile_->mode.width, tile_->size.width) ||
            mode.tile_rows != divide_up(tile_->mode.height, tile_->size.height) ||
            mode.columns != divide_up(mode.tile_columns, mode.width) ||
            mode.rows != divide_up(mode.tile_rows, mode.height) || mode.columns * mode.rows > kMostSupertiles)
            fault("the supertiles do not fit the frame");
        if (supertile.column >= mode.columns || supertile.row >= mode.rows)
            fault("the supertile (%u, %u) is outside the frame", supertile.column, supertile.row);
        for (uint32_t index = 0; index < mode.width * mode.height; ++index) {
            current_ = {supertile.column * mode.width + index % mode.width,
                        supertile.row * mode.height + index / mode.width};
            if (current_->column < mode.tile_columns && current_->row < mode.tile_rows)
                run_list(program.start, program.end);
        }
        current_.reset();
    }

    bool execute_in_tile(const Packet& packet) {
        if (packet.is<BeginTile>() || packet.is<BeginCurrentTile>()) {
            advance(Phase::BetweenTiles, Phase::Loading, packet);
            begin(packet.is<BeginTile>() ? *packet.as<BeginTile>()
                                         : DrawState::given(current_, "RenderSupertile"));
        } else if (const auto loaded = packet.as<LoadTile>()) {
            advance(Phase::Loading, Phase::Loading, packet);
            load(*loaded);
        } else if (packet.is<EndLoads>()) {
            advance(Phase::Loading, Phase::Drawing, packet);
            // A load of only one of them can undo the other's clear.
            if (loads_depth_ != loads_stencil_)
                tile_->lose_depth_stencil(!loads_depth_, !loads_stencil_);
        } else if (packet.is<DrawTileList>()) {
            advance(Phase::Drawing, Phase::Drawing, packet);
            draw_list();
        } else if (const auto stored = packet.as<StoreTile>()) {
            advance({Phase::Drawing, Phase::Storing}, Phase::Storing, packet);
            store(*stored);
        } else if (const auto cleared = packet.as<ClearTile>()) {
            advance(Phase::Storing, Phase::Storing, packet);
            clear(cleared->colors ? low_bits(tile_->mode.targets) : 0, cleared->depth_stencil);
        } else if (packet.is<EndTile>()) {
            advance(Phase::Storing, Phase::BetweenTiles, packet);
        } else {
            return false;
        }
        return true;
    }

    void begin(const BeginTile& place) {
        place_ = place;
        tile_->move_to(place.column, place.row);
        loads_depth_ = loads_stencil_ = false;
        clear(0, tile_->mode.clears_depth_early);
    }

    void clear(uint32_t targets, bool depth_stencil) {
        for (unsigned target : SetBits(targets))
            tile_->clear_color(target, clear_colors_[target].data());
        if (depth_stencil)
            tile_->clear_depth_stencil(last_.get<DepthClear>());
    }

    void check_depth_transfer(TileBuffer buffer) const {
        if (buffer > TileBuffer::None && tile_->mode.clears_depth_early)
            fault("a frame that clears its depth early also loads or stores it");
    }

    void load(const LoadTile& packet) {
        check_depth_transfer(packet.buffer);
        loads_depth_ |= packet.buffer == TileBuffer::Depth || packet.buffer == TileBuffer::DepthStencil;
        loads_stencil_ |= packet.buffer >= TileBuffer::Stencil;
        tile_->load(TileTransfer::of(packet), packet.makes_opaque);
    }

    void store(const StoreTile& packet) {
        ++stores_;
        check_depth_transfer(packet.buffer);
        if (packet.buffer != TileBuffer::None)
            tile_->store(TileTransfer::of(packet));
        if (packet.then_clears && packet.buffer >= TileBuffer::None)
            fault("only the store of a colour can clear it");
        clear(packet.then_clears ? 1 << static_cast<unsigned>(packet.buffer) : 0, false);
    }

    void check_early_depth(const RasterMode& raster) const {
        using enum Comparison;
        const RenderingMode& mode = tile_->mode;
        const Comparison comparison = raster.depth_comparison;
        const bool is_along =
            comparison == Never || comparison == Equal ||
            (mode.early_depth_is_greater ? comparison == Greater || comparison == GreaterEqual
                                         : comparison == Less || comparison == LessEqual);
        if (raster.tests_early_depth && (mode.has_no_early_depth || !is_along))
            fault("a draw tests depth early, against the direction of its frame");
        if (raster.tests_early_depth && loads_depth_ && (mode.width % 2 || mode.height % 2))
            fault("a draw tests depth early, in a loaded frame of odd size");
    }

    void draw_list() {
        const uint32_t layer_bytes = bins_.tiles.size() * kTileListBytes;
        const uint32_t offset = last_.get<TileListBase>().address - submit_.tile_lists;
        const RenderingMode& mode = tile_->mode;
        if (last_.get<TileListMode>().first_block != bins_.mode.first_block || !layer_bytes ||
            offset % layer_bytes || offset / layer_bytes >= bins_.layers)
            fault("the renderer's tile lists are not those that the binner wrote");
        // Only a geometry shader reaches the other layers.
        if (offset || bins_.draws.empty())
            return;
        if (mode.width != bins_.mode.width || mode.height != bins_.mode.height ||
            tile_->size != tile_size(bins_.mode.targets, bins_.mode.largest_target, bins_.mode.multisampled))
            fault("the renderer's frame is not the binner's");
        if (stores_ < kStoresBeforeShading ||
            last_.get<TileListStart>().primitive != ListedPrimitive::Triangles)
            fault("a tile is drawn before two stores have settled the targets' types, or its list starts "
                  "wrongly");
        std::span<const ListEntry> entries = bins_.tiles[place_.row * bins_.columns + place_.column];
        while (!entries.empty()) {
            BinnedDraw& draw = *entries[0].draw;
            const size_t count =
                std::ranges::find_if(entries, [&](ListEntry entry) { return entry.draw != &draw; }) -
                entries.begin();
            check_early_depth(draw.state.get<RasterMode>());
            if (!draw.shaded.rows)
                draw.shaded = shade_vertices(machine_, draw, false);
            draw_in_tile(machine_, *tile_, entries.first(count));
            entries = entries.subspan(count);
        }
    }

    Machine& machine_;
    const kernel::SubmitLists& submit_;
    Bins& bins_;
    Phase phase_ = Phase::New;
    LastPackets<RenderingMode, TargetModes, DepthClear, TileListMode, TileListBase, SupertileMode,
                TileProgram, TileListStart>
        last_;
    std::array<std::array<uint8_t, sizeof(Color)>, kTargets> clear_colors_;
    std::optional<Tile> tile_;
    std::optional<BeginTile> current_; // of the supertile that is being rendered
    BeginTile place_;
    bool loads_depth_ = false, loads_stencil_ = false;
    unsigned stores_ = 0;
};

} // namespace

void run_renderer(Machine& machine, const kernel::SubmitLists& submit, Bins& bins) {
    Renderer(machine, submit, bins).run();
}

} // namespace tepui::virtual_gpu::videocore6

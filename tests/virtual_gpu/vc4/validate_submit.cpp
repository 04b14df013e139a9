#include "virtual_gpu/vc4/frame.h"

#include <algorithm>
#include <vc4_drm.h>

namespace tepui::vc4 {

namespace {

using virtual_gpu::Kernel;
using virtual_gpu::Usage;

constexpr unsigned kMostAttributes = 8;
constexpr uint32_t kLargestFramebuffer = 4096;
constexpr uint32_t kSurfaceAlignment = 16;
constexpr uint32_t kNoBuffer = ~0u;
// Errata: the binner numbers vertices in 16 bits, and its counters of state changes must not wrap.
constexpr uint64_t kMostArrayVertices = 0xffff;
constexpr size_t kMostDraws = 0x1ef0;

// The hardware keeps state from the last submit of any process, so a draw needs all of these.
constexpr const BitLayout* kStateOfDraws[] = {
    &PrimitiveListFormat::kLayout, &ShaderState::kLayout,  &Configuration::kLayout, &FlatVaryings::kLayout,
    &PointSize::kLayout,           &LineWidth::kLayout,    &DepthOffset::kLayout,   &ClipWindow::kLayout,
    &ViewportCenter::kLayout,      &ClipperScale::kLayout, &ClipperDepth::kLayout,  &StartBinning::kLayout,
};

class BinningList {
public:
    BinningList(const drm_vc4_submit_cl& submit, const BufferList& buffers, Kernel& kernel, Frame& frame)
        : buffers_(buffers), usage_(kernel.usage), records_(submit, buffers, kernel), frame_(frame) {}

    BinningMode read(std::span<const uint8_t> list) {
        for (rest_ = list; !rest_.empty(); rest_ = rest_.subspan(layout_->bytes())) {
            layout_ = find_layout(kBinningPackets, rest_);
            if (!layout_)
                fault("packet %u of the binning list is unknown or cut short", rest_[0]);
            usage_.note(*layout_, rest_.data());
            check_order();
            read_packet();
            seen_.insert(layout_);
        }
        if (!has_seen<StartBinning>() || !has_seen<IncrementSemaphore>() || !has_seen<Flush>())
            fault("the binning list lacks its start, its semaphore or its flush");
        return mode_;
    }

private:
    template <typename Packet>
    bool is() const {
        return layout_ == &Packet::kLayout;
    }
    template <typename Packet>
    bool has_seen() const {
        return seen_.contains(&Packet::kLayout);
    }
    template <typename Packet>
    bool take(Packet& packet) const {
        if (is<Packet>())
            packet = unpack<Packet>(rest_.data());
        return is<Packet>();
    }

    void check_order() const {
        if ((is<BinningMode>() || is<StartBinning>()) && seen_.contains(layout_))
            fault("the binning list has a second %s", layout_->name);
        if (is<StartBinning>() && !(mode_.columns && mode_.rows))
            fault("binning starts without tiles");
        if ((is<IncrementSemaphore>() && rest_.size() != 2) || (is<Flush>() && rest_.size() != 1))
            fault("%s is not at the end of the binning list", layout_->name);
    }

    void read_packet() {
        const auto take_any = [this](auto&... packets) { return (take(packets) || ...); };
        if (take_any(mode_, indices_, state_.configuration, state_.flat, state_.point, state_.line,
                     state_.depth_offset, state_.window, state_.center, state_.scale, state_.depth))
            return;
        if (ShaderState packet; take(packet)) {
            const unsigned count = packet.attribute_count ? packet.attribute_count : kMostAttributes;
            pipeline_ = std::make_shared<Pipeline>(records_.next(count));
        }
        if (ArrayPrimitives packet; take(packet)) {
            if (uint64_t{packet.first} + packet.count > kMostArrayVertices)
                fault("a draw's vertices are numbered past 16 bits");
            const uint32_t last = packet.first + packet.count - 1;
            add({state_, pipeline_, packet.primitive, packet.count, packet.first, 0, last});
        }
        if (IndexedPrimitives packet; take(packet)) {
            const virtual_gpu::Buffer& buffer = buffers_.data(indices_.indices);
            const uint32_t size = packet.index_type == IndexType::Short ? 2 : 1;
            if (packet.offset + uint64_t{packet.count} * size > buffer.bytes.size())
                fault("a draw's indices end outside their buffer");
            const uint32_t first = buffer.address + packet.offset;
            add({state_, pipeline_, packet.primitive, packet.count, first, size, packet.highest_index});
        }
    }

    void add(Draw draw) {
        for (const BitLayout* needed : kStateOfDraws) {
            if (!seen_.contains(needed))
                fault("a draw comes before any %s", needed->name);
        }
        if (draw.highest_index >= pipeline_->vertex_limit)
            fault("a draw may use vertex %u, which is outside an attribute's buffer", draw.highest_index);
        if (draw.primitive == Primitive::LineLoop && draw.count == 2)
            fault("the hardware does not draw a loop of two vertices");
        if (frame_.draws.size() == kMostDraws)
            fault("a submit has more draws than the binner can count");
        frame_.draws.push_back(std::move(draw));
    }

    const BufferList& buffers_;
    Usage& usage_;
    RecordReader records_;
    Frame& frame_;
    std::span<const uint8_t> rest_;
    const BitLayout* layout_ = nullptr;
    std::set<const BitLayout*> seen_;
    BinningMode mode_;
    BufferIndices indices_ = {kNoBuffer};
    DrawState state_;
    std::shared_ptr<const Pipeline> pipeline_;
};

struct SurfaceReader {
    Attachment place(const drm_vc4_submit_rcl_surface& surface, Tiling tiling, uint32_t texel_size) const {
        const virtual_gpu::Buffer& buffer = buffers.data(surface.hindex);
        const Surface layout(tiling, submit.width, submit.height, texel_size);
        if (surface.flags)
            fault("a surface has unknown flags");
        if (surface.offset % kSurfaceAlignment ||
            uint64_t{surface.offset} + layout.size() > buffer.bytes.size())
            fault("a surface is misaligned, or ends outside its buffer");
        return {buffer.address + surface.offset, layout};
    }

    std::optional<Attachment> transfer(const drm_vc4_submit_rcl_surface& surface, TileBuffer expected) const {
        if (surface.hindex == kNoBuffer)
            return std::nullopt;
        const auto bits = usage.decode<TileTransfer>(&surface.bits);
        if (bits.buffer != expected || (expected != TileBuffer::Color && bits.format != LoadFormat::Rgba8888))
            fault("a surface names the wrong buffer of the tile, or a colour format for depth");
        return place(surface, bits.tiling, bits.format == LoadFormat::Rgb565 ? 2 : 4);
    }

    std::optional<Attachment> color_store() const {
        if (submit.color_write.hindex == kNoBuffer)
            return std::nullopt;
        const auto bits = usage.decode<ColorStore>(&submit.color_write.bits);
        return place(submit.color_write, bits.tiling, bits.format == StoreFormat::Rgb565 ? 2 : 4);
    }

    const drm_vc4_submit_cl& submit;
    const BufferList& buffers;
    Usage& usage;
};

hal::Rect rendered_area(const drm_vc4_submit_cl& submit) {
    const uint32_t x = submit.min_x_tile * kTileSize, y = submit.min_y_tile * kTileSize;
    if (submit.min_x_tile > submit.max_x_tile || submit.max_x_tile * kTileSize >= submit.width ||
        submit.min_y_tile > submit.max_y_tile || submit.max_y_tile * kTileSize >= submit.height ||
        std::max(submit.width, submit.height) > kLargestFramebuffer)
        fault("the submit's tiles are none, or outside the framebuffer, or that is too large");
    const uint32_t right = std::min<uint32_t>((submit.max_x_tile + 1) * kTileSize, submit.width);
    const uint32_t top = std::min<uint32_t>((submit.max_y_tile + 1) * kTileSize, submit.height);
    return {static_cast<int32_t>(x), static_cast<int32_t>(y), right - x, top - y};
}

} // namespace

Frame validate_submit(const drm_vc4_submit_cl& submit, const BufferList& buffers, Kernel& kernel) {
    if (submit.flags & ~VC4_SUBMIT_CL_USE_CLEAR_COLOR || submit.perfmonid || submit.pad2 ||
        submit.msaa_color_write.hindex != kNoBuffer || submit.msaa_zs_write.hindex != kNoBuffer)
        fault("the submit has unknown flags, or multisamples, which the model does not");
    Frame frame = {rendered_area(submit)};
    const SurfaceReader surfaces = {submit, buffers, kernel.usage};
    frame.color_load = surfaces.transfer(submit.color_read, TileBuffer::Color);
    frame.color_store = surfaces.color_store();
    frame.depth_stencil_load = surfaces.transfer(submit.zs_read, TileBuffer::DepthStencil);
    frame.depth_stencil_store = surfaces.transfer(submit.zs_write, TileBuffer::DepthStencil);
    if (!frame.color_store && !frame.depth_stencil_store)
        fault("the submit stores nothing");
    if (submit.flags & VC4_SUBMIT_CL_USE_CLEAR_COLOR) {
        frame.clear_color = submit.clear_color[0];
        frame.clear_depth_stencil = submit.clear_z << 8 | submit.clear_s;
    }
    kernel.usage.note(submit.bin_cl_size ? "Submit with a binning list" : "Submit without a binning list");
    if (submit.bin_cl_size) {
        const auto list = kernel.caller.read_array<uint8_t>(submit.bin_cl, submit.bin_cl_size);
        const BinningMode mode = BinningList(submit, buffers, kernel, frame).read(list);
        if (submit.max_x_tile >= mode.columns || submit.max_y_tile >= mode.rows)
            fault("the submit renders tiles that it does not bin");
    }
    return frame;
}

} // namespace tepui::vc4

#include "drivers/lima/renderer.h"

#include "drivers/lima/image.h"
#include "format/convert.h"
#include "util/bits.h"

#include <algorithm>
#include <cstring>

namespace tepui::lima {

using gles2_tier::View;
using gpu_base::Access;
using hal::LoadOp;

namespace {

// A job is split at these, so that its lists fit the heap and its vertices fit memory.
constexpr uint32_t kMaxDraws = 2000;
constexpr uint64_t kMaxJobBytes = 128 << 20;
constexpr uint32_t kLargestCommonShift = 2;

} // namespace

// The frame is whole tiles, as all attachments are. A block grows until there are few enough.
struct Renderer::Blocks {
    Blocks(JobMemory& memory, uint32_t width, uint32_t height)
        : tiles{divide_up(height, kTileSize), divide_up(width, kTileSize)}, across(tiles.across),
          down(tiles.down) {
        while (across * down > kMaxBlocks || std::max(across, down) > kMaxBlocksAcross) {
            ++(across >= down ? shifts.x : shifts.y);
            across = divide_up(tiles.across, 1u << shifts.x);
            down = divide_up(tiles.down, 1u << shifts.y);
        }
        shifts.smaller = std::min({shifts.x, shifts.y, kLargestCommonShift});
        lists = memory.reserve(table_size() * kBlockBytes, kBlockBytes);
    }

    uint32_t width() const { return tiles.across * kTileSize; }
    uint32_t height() const { return tiles.down * kTileSize; }
    uint32_t table_size() const { return align_up(across * down, 2); }
    uint32_t shift_word() const { return static_cast<uint32_t>(to_word(shifts)); }
    uint32_t list_of(uint32_t x, uint32_t y) const {
        return lists + ((y >> shifts.y) * across + (x >> shifts.x)) * kBlockBytes;
    }

    TileCounts tiles;
    uint32_t across, down;
    BlockShifts shifts;
    uint32_t lists = 0;
};

Renderer::Renderer(Engine engine, gpu_base::Jobs& jobs)
    : engine_(std::move(engine)), jobs_(jobs), memory_(jobs), writer_(memory_, *engine_.node) {}

void Renderer::include(const hal::Rect& pixels) {
    drawn_ = {std::min(drawn_.left, pixels.x / kTileSize), std::min(drawn_.top, pixels.y / kTileSize),
              std::max(drawn_.right, divide_up(pixels.x + pixels.width, kTileSize)),
              std::max(drawn_.bottom, divide_up(pixels.y + pixels.height, kTileSize))};
}

// A frame has one size, so such an attachment is cleared by a pass of its own.
void Renderer::clear_if_larger(gles2_tier::Pass& pass, bool is_color) {
    View* view = is_color ? pass.color : pass.depth_stencil;
    LoadOp& load = is_color ? pass.color_load : pass.depth_stencil_load;
    if (!view || load != LoadOp::Clear)
        return;
    const hal::Extent3D extent = extent_of(*view);
    if (extent.width == pass.width && extent.height == pass.height)
        return;
    begin_pass({is_color ? view : nullptr, is_color ? nullptr : view, load, load, pass.clear, extent.width,
                extent.height});
    end_pass(is_color, !is_color);
    load = LoadOp::Load;
}

void Renderer::begin_pass(const gles2_tier::Pass& asked) {
    gles2_tier::Pass pass = asked;
    clear_if_larger(pass, true);
    clear_if_larger(pass, false);
    jobs_.abandon();
    pass_ = pass;
    streams_.vertices.bytes.clear();
    streams_.lists.bytes.clear();
    drawn_ = {};
    draw_count_ = stack_vectors_ = 0;
    uses_depth_stencil_ = pass.depth_stencil && pass.depth_stencil_load == LoadOp::Clear;
    if (uses_depth_stencil_ || (pass.color && pass.color_load == LoadOp::Clear))
        include({0, 0, pass.width, pass.height});
}

void Renderer::draw(const gles2_tier::State& state, const gles2_tier::Geometry& geometry) {
    const std::optional<FragmentBinary>& fragment = static_cast<Program*>(state.program)->fragment(state);
    if (!fragment)
        return;
    // The shader reads the attachment from memory, which must have all that came before.
    const bool reads_attachment = has_logic_op(state) && gles2_tier::reads_destination(*state.logic_op);
    const bool is_stale = reads_attachment && (draw_count_ || pass_.color_load == LoadOp::Clear);
    if (is_stale || draw_count_ >= kMaxDraws || (draw_count_ && jobs_.listed_bytes() > kMaxJobBytes)) {
        end_pass(pass_.color, pass_.depth_stencil);
        begin_pass({.color = pass_.color,
                    .depth_stencil = pass_.depth_stencil,
                    .width = pass_.width,
                    .height = pass_.height});
    }
    writer_.draw(streams_, state, geometry, *fragment, pass_);
    include(state.scissor);
    ++draw_count_;
    stack_vectors_ = std::max(stack_vectors_, fragment->code.stack_vectors);
    uses_depth_stencil_ |= state.depth_stencil.depth_test || state.depth_stencil.stencil_test;
}

GeometryFrame Renderer::geometry_frame(const Blocks& blocks) {
    std::vector<uint32_t> table;
    for (uint32_t index = 0; index < blocks.table_size(); ++index)
        table.push_back(blocks.lists + index * kBlockBytes);
    Stream lists;
    lists << PrimitiveSetup{} << BlockSize{blocks.shift_word()} << blocks.tiles << BlockStride{blocks.across}
          << BlockTable{memory_.upload(table), blocks.table_size()};
    if (pass_.color && pass_.color_load == LoadOp::Load)
        writer_.reload(lists, *pass_.color, blocks.width(), blocks.height());
    if (uses_depth_stencil_ && pass_.depth_stencil_load == LoadOp::Load)
        writer_.reload(lists, *pass_.depth_stencil, blocks.width(), blocks.height());
    lists.bytes.insert(lists.bytes.end(), streams_.lists.bytes.begin(), streams_.lists.bytes.end());
    lists << EndLists{};

    const std::vector<uint8_t>& vertices = streams_.vertices.bytes;
    const uint32_t vertex_start = vertices.empty() ? 0 : memory_.upload(vertices);
    const uint32_t list_start = memory_.upload(lists.bytes);
    const Node::Heap& heap = engine_.heap;
    jobs_.use(*heap.buffer, Access::Write);
    return {vertex_start, vertex_start + static_cast<uint32_t>(vertices.size()),
            list_start,   list_start + static_cast<uint32_t>(lists.bytes.size()),
            heap.address, heap.address + static_cast<uint32_t>(heap.buffer->size())};
}

FragmentFrame Renderer::fragment_frame(const Blocks& blocks) {
    uint32_t color = 0;
    pack_color(Format::R8G8B8A8_UNORM, pass_.clear.color, &color);
    return {.render_state = upload_record(memory_, frame_render_state(memory_, writer_.white_shader)),
            .clear_depth = to_unorm(pass_.clear.depth, kMaxDepth),
            .clear_stencil = pass_.clear.stencil,
            .clear_color_0 = color,
            .clear_color_1 = color,
            .clear_color_2 = color,
            .clear_color_3 = color,
            .width = blocks.width(),
            .height = blocks.height(),
            .stack_vectors = stack_vectors_,
            .stack_offset = stack_vectors_,
            .doubled_height = 2 * blocks.height(),
            .block_shifts = blocks.shift_word(),
            .channel_bits = pass_.color ? find_image_format(pass_.color->desc().format)->channel_bits
                                        : ImageFormat{}.channel_bits};
}

kernel::FragmentRegisters Renderer::fragment_registers(const Blocks& blocks, std::span<View* const> stored) {
    kernel::FragmentRegisters registers{.processor_count = engine_.fragment_processors};
    const auto set = [](auto& words, const auto& record) {
        static_assert(sizeof(words) == std::remove_reference_t<decltype(record)>::kBytes);
        std::memcpy(words, (Stream() << record).bytes.data(), sizeof(words));
    };
    set(registers.frame, fragment_frame(blocks));
    for (size_t unit = 0; unit < stored.size(); ++unit) {
        memory_.use(stored[unit]->source().storage, Access::Write);
        set(registers.writebacks[unit], writeback_to(*stored[unit]));
    }
    // Neighbouring tiles cost about the same, so the processors take turns.
    std::vector<Stream> streams(registers.processor_count);
    for (uint32_t y = drawn_.top; y < drawn_.bottom; ++y) {
        for (uint32_t x = drawn_.left; x < drawn_.right; ++x)
            streams[(x + y) % streams.size()] << DrawTile{x, y, blocks.list_of(x, y)};
    }
    for (size_t processor = 0; processor < streams.size(); ++processor) {
        registers.tile_streams[processor] = memory_.upload((streams[processor] << EndTiles{}).bytes);
        if (stack_vectors_)
            registers.stacks[processor] = memory_.reserve(stack_vectors_ * kStackBytesPerVector);
    }
    return registers;
}

// Both jobs write the lists, so the kernel runs the second after the first.
void Renderer::submit(const GeometryFrame& geometry, const kernel::FragmentRegisters& fragment) {
    std::vector<kernel::SubmitBuffer> buffers;
    for (const gpu_base::Jobs::Use& use : jobs_.listed())
        buffers.push_back(
            {use.buffer->handle(), use.access == Access::Write ? kernel::kWrite : kernel::kRead});
    const Stream geometry_bytes = Stream() << geometry;
    const auto call = [&](kernel::Pipe pipe, const void* frame, uint32_t size, uint32_t sync_object) {
        kernel::Submit request{.context = engine_.context,
                               .pipe = pipe,
                               .buffer_count = static_cast<uint32_t>(buffers.size()),
                               .frame_size = size,
                               .buffers = reinterpret_cast<uintptr_t>(buffers.data()),
                               .frame = reinterpret_cast<uintptr_t>(frame),
                               .signals = sync_object};
        return engine_.node->call(kernel::Command::Submit, request);
    };
    jobs_.submit([&](uint32_t sync_object) {
        const int error = call(kernel::Pipe::Geometry, geometry_bytes.bytes.data(), GeometryFrame::kBytes, 0);
        return error ? error : call(kernel::Pipe::Fragment, &fragment, sizeof(fragment), sync_object);
    });
}

void Renderer::end_pass(bool stores_color, bool stores_depth_stencil) {
    std::vector<View*> stored;
    if (stores_color)
        stored.push_back(pass_.color);
    if (stores_depth_stencil && uses_depth_stencil_)
        stored.push_back(pass_.depth_stencil);
    if (stored.empty() || !drawn_.right)
        return jobs_.abandon();
    const Blocks blocks(memory_, pass_.width, pass_.height);
    const GeometryFrame geometry = geometry_frame(blocks);
    submit(geometry, fragment_registers(blocks, stored));
}

} // namespace tepui::lima

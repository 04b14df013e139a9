#include "drivers/cpu/command/encoder.h"

#include "drivers/cpu/command/attachments.h"

#include <algorithm>

namespace tepui::cpu {

using hal::BindPoint;

namespace {

// Some thousands of draws, which are worth the store and load of the tiles that a submit costs.
constexpr size_t kStreamingBytes = size_t{2} << 20;

} // namespace

void Encoder::reset() {
    recording_ = {};
    variants_.clear();
    arena_.reset();
}

bool Encoder::wants_submit() const {
    return arena_.bytes_used() > kStreamingBytes;
}

void Encoder::bind_program(BindPoint point, hal::Program* program) {
    if (point == BindPoint::Graphics && program != bindings(point).program())
        recording_.stale = Flags<Stale>::all();
    bindings(point).bind_program(static_cast<Program*>(program));
}

void Encoder::set_constants(BindPoint point, uint32_t offset, std::span<const uint8_t> bytes) {
    bindings(point).set_constants(offset, bytes);
}

void Encoder::set_slots(BindPoint point, ir::ResourceKind kind, uint32_t first,
                        std::span<const hal::Descriptor> descriptors) {
    bindings(point).set_slots(kind, first, descriptors);
}

void Encoder::bind_set(BindPoint point, uint32_t index, const hal::BufferRange& set) {
    bindings(point).bind_set(index, set);
}

void Encoder::set_vertex_layout(const hal::VertexLayout& layout) {
    update(recording_.graphics.vertex_layout, layout, {Stale::VertexVariant, Stale::VertexInputs});
}

void Encoder::set_vertex_buffers(uint32_t first, std::span<const hal::VertexBuffer> buffers) {
    std::ranges::copy(buffers, recording_.graphics.vertex_buffers.begin() + first);
    recording_.stale.set(Stale::VertexInputs);
}

void Encoder::set_index_buffer(const hal::IndexBuffer& buffer) {
    update(recording_.graphics.index_buffer, buffer, Stale::VertexInputs);
}

void Encoder::set_viewport(const hal::Viewport& viewport, uint32_t index) {
    if (index == 0)
        update(recording_.graphics.viewport, viewport, Stale::DrawState);
}

void Encoder::set_scissor(const hal::Rect& scissor, uint32_t index) {
    if (index == 0)
        update(recording_.graphics.scissor, scissor, Stale::DrawState);
}

void Encoder::set_raster(const hal::RasterState& state) {
    update(recording_.graphics.raster, state,
           {Stale::VertexVariant, Stale::FragmentVariant, Stale::DrawState});
}

void Encoder::set_multisample(const hal::MultisampleState& state) {
    update(recording_.graphics.multisample, state, Stale::FragmentVariant);
}

void Encoder::set_depth_stencil(const hal::DepthStencilState& state) {
    update(recording_.graphics.depth_stencil, state, {Stale::FragmentVariant, Stale::DrawState});
}

void Encoder::set_blend(const hal::BlendState& state) {
    update(recording_.graphics.blend, state, {Stale::FragmentVariant, Stale::DrawState});
}

void Encoder::begin_pass(const hal::PassDesc& desc) {
    recording_.pass = &append<PassCommand>();
    recording_.last_item = nullptr;
    recording_.stale |= {Stale::FragmentVariant, Stale::DrawState};
    describe_pass(desc, *recording_.pass);
}

void Encoder::end_pass(hal::AttachmentMask discarded) {
    discard_on_store(discarded, *std::exchange(recording_.pass, nullptr));
}

// Inside a pass, it stores the tiles and starts a second pass that loads them.
void Encoder::barrier(const hal::Barrier& barrier) {
    append<BarrierCommand>(barrier);
    PassCommand* suspended = recording_.pass;
    if (!suspended)
        return;
    PassCommand& resumed = append<PassCommand>(*suspended);
    resumed.next = nullptr;
    resumed.items = recording_.last_item = nullptr;
    resumed.vertex_count = 0;
    for (unsigned index = 0; index < kAttachments; ++index) {
        PassAttachment& attachment = suspended->attachments[index];
        resumed.attachments[index] = {attachment.surface, std::exchange(attachment.resolve, {})};
    }
    recording_.pass = &resumed;
}

PassItem& Encoder::append_item() {
    PassItem* item = arena_.make<PassItem>();
    PassItem* last = std::exchange(recording_.last_item, item);
    (last ? last->next : recording_.pass->items) = item;
    return *item;
}

void Encoder::clear(const hal::Clear& clear) {
    PassCommand& pass = *recording_.pass;
    const TileClear described = describe_clear(clear, pass);
    if (described.box.empty() || !described.attachments)
        return;
    if (!pass.items && described.box == pass.area && described.layer_count == pass.layers)
        clear_on_load(described, pass);
    else
        append_item().clear = arena_.make<TileClear>(described);
}

void Encoder::refresh_draw_state() {
    Recording& r = recording_;
    BindingState& resources = bindings(BindPoint::Graphics);
    Program& program = *resources.program();
    if (r.stale.has(Stale::VertexVariant)) {
        const VertexKey key = r.graphics.vertex_key(program);
        r.vertex =
            keep(program.vertex_variants.get(program, key, resources.classes(program.vertex)), r.vertex);
    }
    if (r.stale.has(Stale::FragmentVariant)) {
        const FragmentKey key = r.graphics.fragment_key(program, r.pass->layout, r.query);
        r.fragment = keep(program.fragment_variants.get(program, key, resources.classes(program.fragment)),
                          r.fragment);
    }
    if (r.stale.has(Stale::DrawState) || r.draw_state->vertex != r.vertex ||
        r.draw_state->fragment != r.fragment) {
        DrawState* state = arena_.make<DrawState>(r.graphics.draw_state(*r.pass));
        state->vertex = r.vertex;
        state->fragment = r.fragment;
        r.draw_state = state;
    }
    if (r.stale.has(Stale::VertexInputs))
        r.inputs = r.graphics.vertex_inputs(program, arena_);
    r.stale = {};
}

PassItem& Encoder::append_draw() {
    Recording& r = recording_;
    BindingState& resources = bindings(BindPoint::Graphics);
    const Bindings* snapshot = resources.snapshot(arena_);
    if (resources.take_images_changed()) {
        const Program& program = *resources.program();
        if (!r.stale.has(Stale::VertexVariant))
            r.stale.set(Stale::VertexVariant,
                        !std::ranges::equal(resources.classes(program.vertex), r.vertex->classes));
        if (!r.stale.has(Stale::FragmentVariant))
            r.stale.set(Stale::FragmentVariant,
                        !std::ranges::equal(resources.classes(program.fragment), r.fragment->classes));
    }
    if (!r.stale.empty())
        refresh_draw_state();

    PassItem& item = append_item();
    item.shading = {r.draw_state, snapshot, r.query ? &r.query->counter : nullptr};
    item.inputs = r.inputs;
    return item;
}

void Encoder::draw(const hal::Draw& draw) {
    append_draw().draw = draw;
    recording_.pass->vertex_count += uint64_t{draw.count} * draw.instance_count;
}

void Encoder::draw_indirect(const hal::IndirectDraw& draw) {
    PassItem& item = append_draw();
    item.draw = {.topology = draw.topology, .indexed = draw.indexed};
    item.indirect =
        arena_.make<IndirectCommands>(IndirectCommands{address_of(draw.commands), draw.count, draw.stride});
}

DispatchCommand& Encoder::append_dispatch() {
    BindingState& resources = bindings(BindPoint::Compute);
    Program& program = *resources.program();
    const Bindings* snapshot = resources.snapshot(arena_);
    const Ref<ComputeVariant> variant =
        program.compute_variants.get(program, ComputeKey{}, resources.classes(program.compute));
    variants_.emplace_back(variant);

    DispatchCommand& command = append<DispatchCommand>();
    command.bindings = snapshot;
    command.variant = variant.get();
    return command;
}

void Encoder::dispatch(const hal::Extent3D& workgroups) {
    append_dispatch().workgroups = {workgroups.width, workgroups.height, workgroups.depth};
}

void Encoder::dispatch_indirect(const hal::BufferRange& command) {
    append_dispatch().indirect = address_of(command);
}

} // namespace tepui::cpu

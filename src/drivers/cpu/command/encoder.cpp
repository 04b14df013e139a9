#include "drivers/cpu/command/encoder.h"

#include "drivers/cpu/command/attachments.h"

#include <algorithm>

namespace tepui::cpu {

using hal::BindPoint;

namespace {

// Some thousands of draws, which are worth the store and load of the tiles that a submit costs.
constexpr size_t kStreamingBytes = size_t{2} << 20;

// Without a flag for the whole file, GCC would fetch the line to be read.
void prefetch_to_write(const void* address) {
#ifdef __x86_64__
    asm volatile("prefetchw (%0)" : : "r"(address));
#else
    __builtin_prefetch(address, 1);
#endif
}

// Asks for as much of the arena, some draws ahead, as the last draw has taken. Another core read those lines
// last, and each store behind one that waits for its line waits too.
void prefetch_arena(const void* last_item, const void* item) {
    constexpr uintptr_t kDistance = 4096;
    constexpr uintptr_t kCacheLine = 64;
    const uintptr_t end = reinterpret_cast<uintptr_t>(item) + kDistance;
    const uintptr_t taken = reinterpret_cast<uintptr_t>(item) - reinterpret_cast<uintptr_t>(last_item);
    for (uintptr_t line = end - std::min(taken, kDistance); line < end; line += kCacheLine)
        prefetch_to_write(reinterpret_cast<const void*>(line));
}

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
    for (const hal::VertexBuffer& buffer : buffers)
        update(recording_.graphics.vertex_buffers[first++], buffer, Stale::VertexInputs);
}

void Encoder::set_index_buffer(const hal::IndexBuffer& buffer) {
    update(recording_.graphics.index_buffer, buffer, Stale::VertexInputs);
}

void Encoder::set_tessellation(const hal::TessellationState& state) {
    update(recording_.graphics.tessellation, state, Stale::DrawState);
}

void Encoder::set_viewport(const hal::Viewport& viewport, uint32_t index) {
    update(recording_.graphics.viewports[index], viewport, Stale::DrawState);
}

void Encoder::set_scissor(const hal::Rect& scissor, uint32_t index) {
    update(recording_.graphics.scissors[index], scissor, Stale::DrawState);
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
    recording_.joiner.close();
}

PassItem& Encoder::append_item() {
    PassItem* item = arena_.make<PassItem>();
    PassItem* last = std::exchange(recording_.last_item, item);
    (last ? last->next : recording_.pass->items) = item;
    if (last)
        prefetch_arena(last, item);
    recording_.joiner.close();
    return *item;
}

void Encoder::clear(const hal::Clear& clear) {
    PassCommand& pass = *recording_.pass;
    const TileClear described = describe_clear(clear, pass);
    if (described.box.empty() || !described.attachments)
        return;
    if (!pass.items && !recording_.predicate.word && described.box == pass.area &&
        described.layer_count == pass.layers)
        return clear_on_load(described, pass);
    PassItem& item = append_item();
    item.clear = arena_.make<TileClear>(described);
    item.predicate = recording_.predicate;
}

void Encoder::set_predicate(const hal::Predicate& predicate) {
    recording_.predicate = {address_of(predicate.word), predicate.inverted};
    recording_.joiner.close();
}

void Encoder::begin_capture(std::span<const hal::CaptureBuffer> buffers) {
    CaptureChange change{.begins = true};
    for (size_t index = 0; index < buffers.size(); ++index) {
        const hal::BufferRange& range = buffers[index].range;
        const auto size =
            static_cast<uint32_t>(std::min<uint64_t>(range.memory ? range.size : 0, UINT32_MAX));
        change.buffers[index] = {address_of(range), size, address_of(buffers[index].counter)};
    }
    append_item().capture_change = arena_.make<CaptureChange>(change);
    recording_.is_capturing = true;
}

void Encoder::end_capture(std::span<const hal::BufferRange> counters) {
    CaptureChange change;
    for (size_t index = 0; index < counters.size(); ++index)
        change.buffers[index].counter = address_of(counters[index]);
    append_item().capture_change = arena_.make<CaptureChange>(change);
    recording_.is_capturing = false;
}

template <typename V, typename Key>
const V* Encoder::find_variant(RecentVariants<V>& recent, VariantCache<V>& cache, const Key& key,
                               const ImageList& images) {
    BindingState& resources = bindings(BindPoint::Graphics);
    const std::span<const ImageClasses> classes = resources.classes(images);
    if (const V* variant = recent.find(*resources.program(), key, classes))
        return variant;
    const Ref<V> variant = cache.get(*resources.program(), key, classes);
    variants_.emplace_back(variant);
    recent.add(*variant);
    return variant.get();
}

void Encoder::refresh_draw_state() {
    Recording& r = recording_;
    Program& program = *bindings(BindPoint::Graphics).program();
    if (r.stale.has(Stale::VertexVariant)) {
        r.vertex = find_variant(r.recent_vertex_variants, program.vertex_variants,
                                r.graphics.vertex_key(program), program.vertex_images);
    }
    if (r.stale.has(Stale::FragmentVariant)) {
        const bool counts_samples = r.counters && r.counters->counts(hal::QueryType::SamplesPassed);
        const FragmentKey key = r.graphics.fragment_key(program, r.pass->layout, counts_samples);
        r.fragment =
            find_variant(r.recent_fragment_variants, program.fragment_variants, key, program.fragment_images);
    }
    if (r.stale.has(Stale::DrawState) || r.draw_state->vertex != r.vertex ||
        r.draw_state->fragment != r.fragment) {
        const unsigned viewports = program.vertex_format().has_viewport ? hal::kMaxViewports : 1;
        auto* states = static_cast<DrawState*>(arena_.allocate(viewports * sizeof(DrawState)));
        for (unsigned index = 0; index < viewports; ++index)
            new (&states[index]) DrawState(r.graphics.draw_state(*r.pass, *r.vertex, *r.fragment, index));
        r.draw_state = states;
    }
    if (r.stale.has(Stale::VertexInputs))
        r.inputs = r.graphics.vertex_inputs(program, arena_);
    r.stale = {};
}

PassItem& Encoder::append_draw(hal::Topology topology) {
    Recording& r = recording_;
    BindingState& resources = bindings(BindPoint::Graphics);
    const Bindings* snapshot = resources.snapshot(arena_);
    const Program& program = *resources.program();
    if (r.graphics.set_topology(program.has_later_stages() ? program.output_topology : topology))
        r.stale |= {Stale::FragmentVariant, Stale::DrawState};
    if (resources.take_images_changed()) {
        if (!r.stale.has(Stale::VertexVariant))
            r.stale.set(Stale::VertexVariant,
                        !resources.has_classes(program.vertex_images, r.vertex->classes));
        if (!r.stale.has(Stale::FragmentVariant))
            r.stale.set(Stale::FragmentVariant,
                        !resources.has_classes(program.fragment_images, r.fragment->classes));
    }
    if (!r.stale.empty())
        refresh_draw_state();

    PassItem& item = append_item();
    item.shading = {r.draw_state, snapshot, r.counters};
    item.inputs = r.inputs;
    item.is_captured = r.is_capturing;
    item.predicate = r.predicate;
    if (program.vertex_format().has_viewport) {
        const auto items = arena_.make_array<PassItem>(hal::kMaxViewports);
        for (size_t index = 0; index < items.size(); ++index)
            items[index].shading = {r.draw_state + index, snapshot, r.counters};
        item.by_viewport = items.data();
    }
    return item;
}

[[gnu::noinline]] void Encoder::append_direct_draw(const hal::Draw& draw) {
    PassItem& item = append_draw(draw.topology);
    item.draw = draw;
    recording_.joiner.open(item);
}

void Encoder::draw(const hal::Draw& draw) {
    Recording& r = recording_;
    r.pass->vertex_count += uint64_t{draw.count} * draw.instance_count;
    if (!r.stale.empty() || bindings(BindPoint::Graphics).is_stale() || !r.joiner.join(draw, arena_))
        append_direct_draw(draw);
}

void Encoder::draw_indirect(const hal::IndirectDraw& draw) {
    PassItem& item = append_draw(draw.topology);
    item.draw = {.topology = draw.topology, .indexed = draw.indexed};
    item.indirect = arena_.make<IndirectCommands>(
        IndirectCommands{address_of(draw.commands), draw.count, draw.stride, address_of(draw.count_word)});
}

void Encoder::draw_captured(const hal::CapturedDraw& draw) {
    if (!draw.counter.memory || draw.stride == 0)
        return;
    PassItem& item = append_draw(draw.topology);
    item.draw = {.topology = draw.topology,
                 .first_instance = draw.first_instance,
                 .instance_count = draw.instance_count};
    item.captured_count =
        arena_.make<CapturedCount>(CapturedCount{address_of(draw.counter), draw.offset, draw.stride});
}

DispatchCommand& Encoder::append_dispatch(uint32_t known_width) {
    BindingState& resources = bindings(BindPoint::Compute);
    Program& program = *resources.program();
    const Bindings* snapshot = resources.snapshot(arena_);
    const ComputeKey key =
        known_width >= program.most_abreast ? ComputeKey{program.most_abreast} : ComputeKey{};
    const Ref<ComputeVariant> variant =
        program.compute_variants.get(program, key, resources.classes(program.compute_images));
    variants_.emplace_back(variant);

    DispatchCommand& command = append<DispatchCommand>();
    command.bindings = snapshot;
    command.variant = variant.get();
    command.predicate = recording_.predicate;
    command.counters = recording_.counters;
    return command;
}

void Encoder::dispatch(const hal::Extent3D& workgroups) {
    append_dispatch(workgroups.width).workgroups = {workgroups.width, workgroups.height, workgroups.depth};
}

void Encoder::dispatch_indirect(const hal::BufferRange& command) {
    append_dispatch(0).indirect = address_of(command);
}

} // namespace tepui::cpu

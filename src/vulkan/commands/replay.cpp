#include "vulkan/commands/replay.h"

namespace tepui::vk {
namespace {

constexpr auto kGraphics = static_cast<size_t>(hal::BindPoint::Graphics);

// A dynamic offset may not move a range out of its memory.
hal::BufferRange moved(hal::BufferRange range, uint32_t offset) {
    if (!range.memory || offset >= range.memory->size() - range.offset)
        return {};
    range.offset += offset;
    range.size = std::min(range.size, range.memory->size() - range.offset);
    return range;
}

} // namespace

void Replay::run(const RecordedCommand* first) {
    const RecordedCommand* caller = std::exchange(next_, first);
    while (const RecordedCommand* command = next_) {
        next_ = command->next;
        command->run(*command, *this);
    }
    next_ = caller;
}

BoundPipeline& Replay::change(hal::BindPoint point, Flags<Stale> what) {
    stale_[static_cast<size_t>(point)] |= what;
    return bound_.points[static_cast<size_t>(point)];
}

BoundState& Replay::change(Flags<Stale> what) {
    stale_[kGraphics] |= what;
    return bound_;
}

void Replay::forget_graphics() {
    stale_[kGraphics] = Flags<Stale>::all();
}

hal::Descriptor Replay::slot_descriptor(const BoundPipeline& bound, const SlotRange& range, uint32_t index) {
    const Binding& binding = *range.binding;
    const BoundSet& set = bound.sets[range.set];
    const std::span<const hal::Descriptor> all =
        bound.pipeline->program.layouts[range.set]->is_pushed ? bound.pushed : set.descriptors;
    hal::Descriptor descriptor =
        binding.first + index < all.size() ? all[binding.first + index] : hal::Descriptor{};
    if (hal::Sampler* fixed = binding.fixed_sampler(index))
        descriptor.sampler = fixed;
    if (const size_t at = binding.first_dynamic_offset + index;
        binding.is_dynamic() && at < set.dynamic_offsets.size())
        descriptor.buffer = moved(descriptor.buffer, set.dynamic_offsets[at]);
    if (binding.type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT)
        descriptor.view = layer_of(descriptor.view);
    return descriptor;
}

void Replay::flush_descriptors(hal::BindPoint point, const BoundPipeline& bound) {
    const Program& program = bound.pipeline->program;
    for (uint32_t set = 0; set < program.layouts.size(); ++set) {
        if (program.layouts[set] && bound.sets[set].memory.memory)
            encoder.bind_set(point, set, bound.sets[set].memory);
    }
    for (const SlotRange& range : program.slots) {
        for (uint32_t index = 0; index < range.binding->descriptor_count(); ++index) {
            const hal::Descriptor descriptor = slot_descriptor(bound, range, index);
            encoder.set_slots(point, range.kind, range.first_slot + index, {&descriptor, 1});
        }
    }
}

bool Replay::flush_bindings(hal::BindPoint point) {
    const BoundPipeline& bound = bound_.points[static_cast<size_t>(point)];
    if (!bound.pipeline)
        return false;
    const Flags<Stale> stale = std::exchange(stale_[static_cast<size_t>(point)], {});
    if (stale.has(Stale::Program))
        encoder.bind_program(point, bound.pipeline->program.code.get());
    if (stale.has(Stale::Descriptors))
        flush_descriptors(point, bound);
    if (stale.has(Stale::Constants)) {
        encoder.set_constants(point, 0, bound.constants);
        encoder.set_constants(
            point, kMaxPushConstantsSize,
            {reinterpret_cast<const uint8_t*>(&bound.runtime_constants), sizeof(RuntimeConstants)});
    }
    return true;
}

void Replay::flush_state() {
    const GraphicsState& state = bound_.graphics;
    hal::VertexLayout layout = state.vertex_input.layout;
    layout.zero_outside = device.has_robust_vertices;
    encoder.set_vertex_layout(layout);
    if (state.topology == hal::Topology::Patches)
        encoder.set_tessellation(state.tessellation);
    for (uint32_t index = 0; index < std::min(state.viewport_count, hal::kMaxViewports); ++index) {
        encoder.set_viewport(state.viewports[index], index);
        encoder.set_scissor(state.effective_scissor(index), index);
    }
    hal::RasterState raster = state.effective_raster();
    raster.depth_unrestricted = device.extensions.has(Extension::EXT_depth_range_unrestricted);
    encoder.set_raster(raster);
    encoder.set_multisample(state.effective_multisample());
    encoder.set_blend(state.effective_blend());

    // Dynamic rendering may attach one aspect of a view that has both.
    hal::DepthStencilState tests = state.depth_stencil;
    tests.depth_test &= rendering_->depth.view != nullptr;
    tests.depth_bounds_test &= rendering_->depth.view != nullptr;
    tests.stencil_test &= rendering_->stencil.view != nullptr;
    encoder.set_depth_stencil(tests);
}

void Replay::flush_vertex_buffers() {
    const GraphicsState& state = bound_.graphics;
    std::array<hal::VertexBuffer, hal::kMaxVertexBuffers> buffers;
    for (uint32_t index = 0; index < state.vertex_input.buffer_count; ++index)
        buffers[index] = {bound_.vertex_buffers[index], state.strides[index],
                          state.vertex_input.divisors[index]};
    encoder.set_vertex_buffers(0, std::span(buffers).first(state.vertex_input.buffer_count));
}

bool Replay::prepare_draw() {
    const Flags<Stale> stale = stale_[kGraphics];
    if (!rendering_ || !flush_bindings(hal::BindPoint::Graphics))
        return false;
    if (stale.has(Stale::State)) {
        match_samples();
        flush_state();
    }
    if (stale.has_any({Stale::State, Stale::VertexBuffers}))
        flush_vertex_buffers();
    if (stale.has_any({Stale::State, Stale::Indices})) {
        hal::IndexBuffer indices = bound_.indices;
        if (bound_.graphics.primitive_restart)
            indices.restart_index = UINT32_MAX >> 8 * (sizeof(uint32_t) - indices.index_size);
        encoder.set_index_buffer(indices);
    }
    return true;
}

void Replay::barrier(const hal::Barrier& barrier) {
    if (!barrier.before.empty() && !barrier.after.empty())
        encoder.barrier(barrier);
}

void Replay::set_predicate(const hal::Predicate& predicate) {
    predicate_ = predicate;
    encoder.set_predicate(predicate);
}

void Replay::blit(const meta::Blit& blit) {
    if (predicate_.word.memory)
        encoder.set_predicate({});
    encoder.pause_queries(true);
    device.blitter.blit(encoder, blit, alive_);
    encoder.pause_queries(false);
    if (predicate_.word.memory)
        encoder.set_predicate(predicate_);
    forget_graphics();
}

} // namespace tepui::vk

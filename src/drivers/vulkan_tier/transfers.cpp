// The encoder's passes, clears and transfers, which meta draws.

#include "drivers/vulkan_tier/encoder.h"
#include "drivers/vulkan_tier/program.h"

#include <cstring>

namespace tepui::vulkan_tier {

using hal::BindPoint;

// Puts back what meta changes: the groups of state, and the first slots and constants.
class Encoder::InternalWork {
public:
    explicit InternalWork(Encoder& encoder, bool is_predicated = false)
        : recording{encoder, encoder.kept_}, encoder_(encoder), state_(encoder.state) {
        for (size_t point = 0; point < saved_.size(); ++point) {
            Bindings& bound = encoder.bindings_[point];
            bound.constants.resize(std::max(bound.constants.size(), kConstants));
            saved_[point].program = bound.program;
            std::copy_n(bound.constants.begin(), kConstants, saved_[point].constants.begin());
            for (unsigned kind = 0; kind < Bindings::kKinds; ++kind)
                std::copy_n(bound.slots[kind].begin(), kSlots, saved_[point].slots[kind].begin());
        }
        encoder.update(encoder.state.is_internal, true, Dirty::Counting);
        if (!is_predicated)
            encoder.set_predicate({});
    }

    ~InternalWork() {
        encoder_.state = state_;
        encoder_.dirty = Flags<Dirty>::all();
        for (size_t point = 0; point < saved_.size(); ++point) {
            Bindings& bound = encoder_.bindings_[point];
            bound.program = saved_[point].program;
            std::ranges::copy(saved_[point].constants, bound.constants.begin());
            for (unsigned kind = 0; kind < Bindings::kKinds; ++kind)
                std::ranges::copy(saved_[point].slots[kind], bound.slots[kind].begin());
            bound.dirty = Flags<DirtyBinding>::all();
        }
    }

    meta::Transfers* operator->() const { return &encoder_.device->transfers; }

    const meta::Transfers::Recording recording;

private:
    static constexpr size_t kSlots = 2, kConstants = 128;

    struct Saved {
        Program* program;
        std::array<uint8_t, kConstants> constants;
        std::array<std::array<hal::Descriptor, kSlots>, Bindings::kKinds> slots;
    };

    Encoder& encoder_;
    const State state_;
    std::array<Saved, 2> saved_;
};

void Encoder::begin_pass(const hal::PassDesc& desc) {
    pass = desc;
    dirty.set(Dirty::Pass);
    const auto load = [&](hal::AttachmentMask mask, const hal::ClearValue& value) {
        InternalWork(*this)->clear(*this, {mask, value, desc.area, 0, desc.layers});
    };
    for (unsigned index = 0; index < desc.colors.size(); ++index) {
        if (desc.colors[index].view && desc.colors[index].load == hal::LoadOp::Clear)
            load({static_cast<uint8_t>(1 << index)}, {desc.colors[index].clear});
    }
    const hal::DepthStencilAttachment& tests = desc.depth_stencil;
    if (tests.view && (tests.depth_load == hal::LoadOp::Clear || tests.stencil_load == hal::LoadOp::Clear))
        load({0, tests.depth_load == hal::LoadOp::Clear, tests.stencil_load == hal::LoadOp::Clear},
             {{}, tests.clear_depth, tests.clear_stencil});
}

void Encoder::clear(const hal::Clear& clear) {
    InternalWork(*this, true)->clear(*this, clear);
}

void Encoder::end_pass(hal::AttachmentMask) {
    if (std::ranges::none_of(pass.colors, &hal::ColorAttachment::resolve))
        return;
    barrier({hal::PipelineStage::Fragment, hal::PipelineStage::Fragment});
    const InternalWork work(*this);
    work->resolve(work.recording, hal::PassDesc(pass));
}

void Encoder::copy_buffer(const hal::BufferRange& to, const hal::BufferRange& from) {
    InternalWork(*this)->copy_buffer(*this, to, from);
}

void Encoder::write_buffer(const hal::BufferRange& to, std::span<const uint8_t> bytes) {
    const hal::BufferRange from = allocate(bytes.size(), sizeof(uint32_t));
    std::ranges::copy(bytes, from.memory->map() + from.offset);
    copy_buffer(to, from);
}

void Encoder::fill_buffer(const hal::BufferRange& to, uint32_t word) {
    InternalWork(*this)->fill_buffer(*this, to, word);
}

void Encoder::copy_image(const hal::ImageRegion& to, const hal::ImageRegion& from) {
    const InternalWork work(*this);
    work->copy_image(work.recording, to, from);
}

void Encoder::copy_buffer_to_image(const hal::ImageRegion& to, const hal::BufferTexels& from) {
    const InternalWork work(*this);
    work->copy_buffer_to_image(work.recording, to, from);
}

void Encoder::copy_image_to_buffer(const hal::BufferTexels& to, const hal::ImageRegion& from) {
    const InternalWork work(*this);
    work->copy_image_to_buffer(work.recording, to, from);
}

void Encoder::clear_image(const hal::ImageRegion& region, const hal::ClearValue& value) {
    const InternalWork work(*this);
    work->clear_image(work.recording, region, value);
}

// Query commands are in order with each other.
void Encoder::reset_queries(hal::QueryPool* pool, uint32_t first, uint32_t count) {
    barrier({});
    fill_buffer(static_cast<QueryPool*>(pool)->range(first, count), 0);
    barrier({});
}

void Encoder::copy_query_results(hal::QueryPool* pool, uint32_t first, uint32_t count,
                                 const hal::BufferRange& to, uint64_t stride, uint32_t word_size,
                                 bool with_availability) {
    const QueryPool& queries = *static_cast<QueryPool*>(pool);
    const uint32_t skipped = to.offset % device->capabilities().buffer_alignment;
    const QueryCopy copy{queries.layout, first * queries.layout.size,
                         skipped,        static_cast<uint32_t>(stride),
                         word_size,      with_availability};
    const hal::Descriptor buffers[] = {{queries.range(0, first + count)},
                                       {{to.memory, to.offset - skipped, to.size + skipped}}};
    barrier({});
    const InternalWork work(*this);
    bind_program(BindPoint::Compute, device->query_copy_program());
    set_constants(BindPoint::Compute, 0, {reinterpret_cast<const uint8_t*>(&copy), sizeof(copy)});
    set_slots(BindPoint::Compute, ir::ResourceKind::StorageBuffer, 0, buffers);
    dispatch({count});
}

} // namespace tepui::vulkan_tier

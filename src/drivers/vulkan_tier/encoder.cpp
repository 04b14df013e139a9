#include "drivers/vulkan_tier/encoder.h"

#include "drivers/vulkan_tier/program.h"
#include "util/bits.h"

#include <cstring>

namespace tepui::vulkan_tier {

namespace {

constexpr uint32_t kChunkBytes = 128 << 10;
constexpr uint64_t kBytesWorthSubmitting = 2 << 20;
constexpr uint32_t kConstantsAlignment = 64;

} // namespace

void Encoder::reset() {
    state = {};
    dirty = Flags<Dirty>::all();
    for (Bindings& point : bindings_)
        point = {};
    kept_.clear();
    kept_bytes_ = 0;
    uploads_ = {};
}

bool Encoder::wants_submit() const {
    return kept_bytes_ >= kBytesWorthSubmitting;
}

void Encoder::bind_program(hal::BindPoint point, hal::Program* program) {
    Bindings& bound = bindings(point);
    if (std::exchange(bound.program, static_cast<Program*>(program)) != program)
        bound.dirty = Flags<DirtyBinding>::all();
}

void Encoder::set_constants(hal::BindPoint point, uint32_t offset, std::span<const uint8_t> bytes) {
    Bindings& bound = bindings(point);
    bound.constants.resize(std::max(bound.constants.size(), offset + bytes.size()));
    std::copy_n(bytes.data(), bytes.size(), bound.constants.data() + offset);
    bound.dirty.set(DirtyBinding::Constants);
}

void Encoder::set_slots(hal::BindPoint point, ir::ResourceKind kind, uint32_t first,
                        std::span<const hal::Descriptor> descriptors) {
    std::ranges::copy(descriptors, bindings(point).slots[static_cast<size_t>(kind)].begin() + first);
    bindings(point).dirty.set(DirtyBinding::Slots);
}

void Encoder::bind_set(hal::BindPoint point, uint32_t index, const hal::BufferRange& set) {
    bindings(point).sets[index] = set;
    bindings(point).dirty.set(DirtyBinding::Sets);
}

void Encoder::set_vertex_buffers(uint32_t first, std::span<const hal::VertexBuffer> buffers) {
    for (const hal::VertexBuffer& buffer : buffers)
        update(state.vertex_buffers[first++], buffer, Dirty::VertexBuffers);
}

void Encoder::set_predicate(const hal::Predicate& predicate) {
    state.predicate = predicate;
    dirty.set(Dirty::Predicate);
}

hal::BufferRange Encoder::allocate(uint32_t size, uint32_t alignment) {
    uint64_t offset = (uploaded_ + alignment - 1) & -alignment;
    if (!uploads_ || offset + size > uploads_->size()) {
        const Ref<hal::Memory> memory = device->allocate(std::max(size, kChunkBytes));
        if (!memory)
            throw std::bad_alloc();
        keep(memory);
        kept_bytes_ += memory->size();
        uploads_ = static_cast<Memory*>(memory.get());
        offset = 0;
    }
    uploaded_ = offset + size;
    return {uploads_.get(), offset, size};
}

Encoder::Upload Encoder::upload(uint32_t size, uint32_t alignment) {
    const hal::BufferRange range = allocate(size, alignment);
    return {uploads_->map() + range.offset, address_of(range)};
}

hal::BufferRange Encoder::upload_constants(hal::BindPoint point) {
    const Bindings& bound = bindings(point);
    const uint32_t wanted = bound.program->linked.constants_size;
    const size_t known = std::min<size_t>(wanted, bound.constants.size());
    const hal::BufferRange range =
        allocate(wanted > device->capabilities().max_constants_size ? known : wanted, kConstantsAlignment);
    std::fill_n(std::copy_n(bound.constants.data(), known, uploads_->map() + range.offset),
                range.size - known, 0);
    return range;
}

uint64_t Encoder::upload_slots(hal::BindPoint point) {
    const Bindings& bound = bindings(point);
    const uint32_t size = device->descriptor_size();
    Upload table = upload(bound.program->linked.slot_count * size, kConstantsAlignment);
    for (const compiler::ResourceUsage& used : bound.program->linked.slots) {
        for (uint32_t slot = used.binding; slot < used.binding + used.count; ++slot, table.data += size)
            device->write_descriptor(used.kind,
                                     slot < hal::kMaxSlots ? bound.slots[static_cast<size_t>(used.kind)][slot]
                                                           : hal::Descriptor{},
                                     table.data);
    }
    return table.address;
}

} // namespace tepui::vulkan_tier

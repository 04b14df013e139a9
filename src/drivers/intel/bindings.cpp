// The heap of state, and each stage's binding table and samplers.

#include "drivers/intel/encoder.h"

#include "util/bits.h"

namespace tepui::intel {

using vulkan_tier::address_of;
using vulkan_tier::DirtyBinding;

namespace {

constexpr uint32_t kHeapBytes = 128 << 10, kTableBytes = 64 << 10, kPage = 4096, kAllPages = 0xfffff;
constexpr uint32_t kTableAlignment = 32;
// Beyond a program's resources: its targets, viewports, blending and compute constants.
constexpr uint32_t kFixedBytes = 8 << 10;

const hal::Descriptor& slot_of(const vulkan_tier::Bindings& bound, const Binding& binding) {
    static const hal::Descriptor kNothing;
    const uint32_t slot = binding.binding + binding.element;
    return slot < hal::kMaxSlots ? bound.slots[static_cast<size_t>(binding.kind)][slot] : kNothing;
}

const Descriptor& element_of(const vulkan_tier::Bindings& bound, const Binding& binding) {
    static const Descriptor kNothing{};
    const hal::BufferRange& set = bound.sets[binding.set];
    const uint64_t first =
        bound.program->linked.descriptor_index({.set = binding.set, .binding = binding.binding});
    const uint64_t offset = (first + binding.element) * sizeof(Descriptor);
    return set.memory && offset + sizeof(Descriptor) <= set.size
               ? *reinterpret_cast<const Descriptor*>(set.memory->map() + set.offset + offset)
               : kNothing;
}

Descriptor descriptor_of(const vulkan_tier::Bindings& bound, const Binding& binding) {
    return binding.set == ir::kSlotSet ? describe_resource(binding.kind, slot_of(bound, binding))
                                       : element_of(bound, binding);
}

} // namespace

void Encoder::reserve_heap(const Program& next) {
    Heap& heap = emitted_.heap;
    const uint32_t needed = kFixedBytes + next.heap_bytes;
    if (heap.low + needed <= heap.high && heap.low + kFixedBytes <= kTableBytes)
        return;
    heap = {upload(kHeapBytes, kPage), 0, kHeapBytes};
    emitted_.surfaces = {};
    // Code and scratch are at their own addresses.
    add(kFlush);
    add(BaseAddresses{.sets_general = true,
                      .general_caching = kWriteBack,
                      .stateless_caching = kWriteBack,
                      .sets_surfaces = true,
                      .surfaces_caching = kWriteBack,
                      .surfaces = heap.memory.address,
                      .sets_dynamic = true,
                      .dynamic_caching = kWriteBack,
                      .dynamic = heap.memory.address,
                      .sets_indirect = true,
                      .indirect_caching = kWriteBack,
                      .sets_code = true,
                      .code_caching = kWriteBack,
                      .sets_general_size = true,
                      .general_size = kAllPages,
                      .sets_dynamic_size = true,
                      .dynamic_size = kHeapBytes / kPage,
                      .sets_indirect_size = true,
                      .indirect_size = kAllPages,
                      .sets_code_size = true,
                      .code_size = kAllPages});
    add(PipeControl{.invalidate_state = true,
                    .invalidate_constants = true,
                    .invalidate_textures = true,
                    .invalidate_instructions = true});
    dirty = Flags<vulkan_tier::Dirty>::all();
    bindings(hal::BindPoint::Graphics).dirty = Flags<DirtyBinding>::all();
}

uint32_t Encoder::place(const void* bytes, uint32_t size) {
    Heap& heap = emitted_.heap;
    heap.high -= align_up(size, kStateAlignment);
    std::memcpy(heap.memory.data + heap.high, bytes, size);
    return heap.high;
}

Encoder::BoundBuffer Encoder::bound_buffer(const vulkan_tier::Bindings& bound, const Binding& binding) {
    if (binding.set != ir::kSlotSet) {
        const Descriptor& element = element_of(bound, binding);
        return {element.buffer_address, element.buffer_size};
    }
    const hal::BufferRange& range = slot_of(bound, binding).buffer;
    return {address_of(range), size_of(range)};
}

uint32_t Encoder::place_surface(const Packed<SurfaceState>& surface) {
    return place(surface[0] ? surface.data() : null_surface().data(), SurfaceState::kBytes);
}

// The heap is likely to hold it already.
template <typename Make>
uint32_t Encoder::place_surface(uint64_t identity, uint32_t size, const Make& make) {
    constexpr uint64_t kMixer = 0x9e3779b97f4a7c15;
    PlacedSurface& known = emitted_.surfaces[identity * kMixer >> (64 - kLog2PlacedSurfaces)];
    if (!known.offset || known.identity != identity || known.size != size)
        known = {identity, size, place_surface(make())};
    return known.offset;
}

uint32_t Encoder::place_view(const Packed<SurfaceState>& surface) {
    return place_surface(reinterpret_cast<uintptr_t>(&surface), ~0u, [&] { return surface; });
}

uint32_t Encoder::place_resource(const vulkan_tier::Bindings& bound, const Binding& binding) {
    if (is_buffer(binding.kind)) {
        const BoundBuffer buffer = bound_buffer(bound, binding);
        return place_surface(buffer.address, buffer.size,
                             [&] { return raw_surface(buffer.address, buffer.size); });
    }
    if (binding.set != ir::kSlotSet)
        return place_surface(element_of(bound, binding).surface);
    const View* view = static_cast<View*>(slot_of(bound, binding).view);
    if (!view)
        return place_surface({});
    return place_view(binding.kind == ir::ResourceKind::Image ? view->stored : view->sampled);
}

// For Binding::StoredImage, LoadedImage and Parameters.
Packed<SurfaceState> Encoder::derive_surface(const Descriptor& resource, const Binding& binding) {
    if (binding.source != Binding::Parameters)
        return resource.surface[0] ? typed_surface(resource, binding.source == Binding::LoadedImage)
                                   : resource.surface;
    const auto surface_with = [&](const auto& parameters) {
        const Upload copy = upload(sizeof(parameters), kRegisterBytes);
        std::memcpy(copy.data, &parameters, sizeof(parameters));
        return raw_surface(copy.address, sizeof(parameters));
    };
    if (binding.kind == ir::ResourceKind::Image)
        return surface_with(channel_layouts(resource));
    return surface_with(static_cast<float>(unpack<SamplerState>(resource.sampler.data()).bias) / kLodUnits);
}

uint32_t Encoder::place_binding(hal::BindPoint point, const LoadedStage& code, const Binding& binding,
                                uint64_t group_counts) {
    const auto place_bytes = [&](uint64_t address, uint32_t size) {
        return place_surface(address, size, [&] { return raw_surface(address, size); });
    };
    const vulkan_tier::Bindings& bound = bindings(point);
    const hal::BufferRange& constants = constants_[static_cast<size_t>(point)];
    switch (binding.source) {
    case Binding::Resource: return place_resource(bound, binding);
    case Binding::Constants: return place_bytes(address_of(constants), constants.size);
    case Binding::ConstantData: return place_bytes(code.constant_data_address, code.constant_data.size());
    case Binding::GroupCounts: return place_bytes(group_counts, sizeof(hal::Extent3D));
    case Binding::Target:
        if (const View* view = static_cast<View*>(pass.colors[binding.binding].view))
            return place_view(view->rendered);
        return place_surface(null_surface(std::max(pass.area.x + pass.area.width, 1u),
                                          std::max(pass_height(), 1u), pass.layers));
    default: return place_surface(derive_surface(descriptor_of(bound, binding), binding));
    }
}

uint32_t Encoder::place_bindings(hal::BindPoint point, const LoadedStage& code, uint64_t group_counts) {
    Heap& heap = emitted_.heap;
    const uint32_t table = std::exchange(
        heap.low, heap.low + align_up(code.bindings.size() * sizeof(uint32_t), kTableAlignment));
    auto* entry = reinterpret_cast<uint32_t*>(heap.memory.data + table);
    for (const Binding& binding : code.bindings)
        *entry++ = place_binding(point, code, binding, group_counts);
    return table;
}

uint32_t Encoder::place_samplers(hal::BindPoint point, const LoadedStage& code, uint32_t last_table) {
    const vulkan_tier::Bindings& bound = bindings(point);
    std::array<Packed<SamplerState>, kMostSamplers> table;
    auto* next = table.begin();
    for (const Binding& binding : code.samplers) {
        const auto completed = [&](const Packed<SamplerState>& words, const Color* border) {
            if (!border && binding.source != Binding::InTexels)
                return words;
            auto sampler = unpack<SamplerState>(words.data());
            sampler.border = border ? place(border, sizeof(*border)) : 0;
            sampler.unnormalized |= binding.source == Binding::InTexels;
            return packed(sampler);
        };
        if (binding.set != ir::kSlotSet) {
            const Descriptor& element = element_of(bound, binding);
            *next++ = completed(element.sampler, element.has_border ? &element.border : nullptr);
        } else if (const Sampler* sampler = static_cast<Sampler*>(slot_of(bound, binding).sampler)) {
            *next++ = completed(sampler->state, sampler->has_border ? &sampler->border : nullptr);
        } else {
            *next++ = {};
        }
    }
    const size_t bytes = code.samplers.size() * SamplerState::kBytes;
    if (!bytes ||
        (last_table && std::memcmp(emitted_.heap.memory.data + last_table, table.data(), bytes) == 0))
        return last_table;
    return place(table.data(), bytes);
}

// Constants take effect at the next pointer to a binding table.
void Encoder::bind_stage(Stage stage, const LoadedStage* code, bool is_new) {
    constexpr hal::BindPoint kPoint = hal::BindPoint::Graphics;
    const Flags<DirtyBinding> changed = bindings(kPoint).dirty;
    const bool has_new_pushed = is_new || (code && changed.has_any(code->pushed_from));
    const bool has_new_table = code && (is_new || changed.has_any(code->table_from));
    if (!has_new_pushed && !has_new_table)
        return;
    if (has_new_pushed)
        push_constants(stage, code ? std::span(code->pushed) : std::span<const PushedRange>());
    StageTables& tables = emitted_.tables[static_cast<size_t>(stage)];
    if (has_new_table)
        tables.bindings = place_bindings(kPoint, *code);
    add(Bindings{for_stage<BindingsStage>(kBindingsStageNames, stage), tables.bindings});
    if (!has_new_table || code->samplers.empty())
        return;
    const uint32_t samplers = place_samplers(kPoint, *code, is_new ? 0 : tables.samplers);
    if (std::exchange(tables.samplers, samplers) != samplers || is_new)
        add(Samplers{for_stage<SamplersStage>(kSamplersStageNames, stage), samplers});
}

} // namespace tepui::intel

// The heap of state, and each stage's constants, binding table and samplers.

#include "drivers/intel/encoder.h"

#include "util/bits.h"

namespace tepui::intel {

using vulkan_tier::address_of;
using vulkan_tier::DirtyBinding;

namespace {

constexpr uint32_t kHeapBytes = 128 << 10, kTableBytes = 64 << 10, kPage = 4096, kAllPages = 0xfffff;
constexpr uint32_t kStateAlignment = 64, kTableAlignment = 32, kRegisterBytes = 32;
// Beyond a program's resources: its targets, viewports, blending and compute constants.
constexpr uint32_t kFixedBytes = 8 << 10;
constexpr uint32_t kBytesPerResource = 2 * kStateAlignment + SamplerState::kBytes + sizeof(uint32_t);

} // namespace

void Encoder::reserve_heap(const Program& next) {
    Heap& heap = emitted_.heap;
    const uint32_t needed = kFixedBytes + next.most_resources * kBytesPerResource;
    if (heap.low + needed <= heap.high && heap.low + kFixedBytes <= kTableBytes)
        return;
    heap = {upload(kHeapBytes, kPage), 0, kHeapBytes};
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

Descriptor Encoder::descriptor(const vulkan_tier::Bindings& bound, const Binding& binding) const {
    if (binding.set == ir::kSlotSet) {
        const uint32_t slot = binding.binding + binding.element;
        return slot < hal::kMaxSlots
                   ? describe_resource(binding.kind, bound.slots[static_cast<size_t>(binding.kind)][slot])
                   : Descriptor{};
    }
    const hal::BufferRange& set = bound.sets[binding.set];
    const uint64_t offset =
        (bound.program->linked.descriptor_index({.set = binding.set, .binding = binding.binding}) +
         binding.element) *
        sizeof(Descriptor);
    Descriptor found{};
    if (set.memory && offset + sizeof(found) <= set.size)
        std::memcpy(&found, set.memory->map() + set.offset + offset, sizeof(found));
    return found;
}

uint32_t Encoder::place_bindings(hal::BindPoint point, const LoadedStage& code, uint64_t group_counts) {
    const auto surface_of = [&](const Binding& binding) {
        const hal::BufferRange& constants = constants_[static_cast<size_t>(point)];
        switch (binding.source) {
        case Binding::Constants: return raw_surface(address_of(constants), constants.size);
        case Binding::ConstantData: return raw_surface(code.constant_data_address, code.constant_data.size());
        case Binding::GroupCounts: return raw_surface(group_counts, sizeof(hal::Extent3D));
        case Binding::Target:
            if (const View* view = static_cast<View*>(pass.colors[binding.binding].view))
                return view->rendered;
            return null_surface(std::max(pass.area.x + pass.area.width, 1u), std::max(pass_height(), 1u),
                                pass.layers);
        default: return descriptor(bindings(point), binding).surface;
        }
    };
    Heap& heap = emitted_.heap;
    const uint32_t table = std::exchange(
        heap.low, heap.low + align_up(code.bindings.size() * sizeof(uint32_t), kTableAlignment));
    auto* entry = reinterpret_cast<uint32_t*>(heap.memory.data + table);
    for (const Binding& binding : code.bindings) {
        const Packed<SurfaceState> surface = surface_of(binding);
        *entry++ = place(surface[0] ? surface.data() : null_surface().data(), SurfaceState::kBytes);
    }
    return table;
}

uint32_t Encoder::place_samplers(hal::BindPoint point, const LoadedStage& code) {
    std::array<Packed<SamplerState>, kMostSamplers> table;
    for (size_t index = 0; index < code.samplers.size(); ++index) {
        const Descriptor found = descriptor(bindings(point), code.samplers[index]);
        table[index] = found.sampler;
        if (found.has_border) {
            auto sampler = unpack<SamplerState>(found.sampler.data());
            sampler.border = place(&found.border, sizeof(found.border));
            table[index] = packed(sampler);
        }
    }
    return code.samplers.empty() ? 0 : place(table.data(), code.samplers.size() * SamplerState::kBytes);
}

// Constants take effect at the next pointer to a binding table.
void Encoder::bind_stage(Stage stage, const LoadedStage* code, bool is_new) {
    constexpr hal::BindPoint kPoint = hal::BindPoint::Graphics;
    const Flags<DirtyBinding> changed = bindings(kPoint).dirty;
    const bool has_new_constants = code && changed.has(DirtyBinding::Constants) &&
                                   (code->constant_count || code->reads_constants_from_memory);
    const bool has_new_resources =
        code && (is_new || changed.has_any({DirtyBinding::Slots, DirtyBinding::Sets}));
    if (!is_new && !has_new_constants && !has_new_resources)
        return;
    if (is_new || has_new_constants) {
        Constants packet{.caching = kWriteBack,
                         .opcode = for_stage<ConstantsStage>(kConstantsStageNames, stage)};
        // Gen9 wants the last ranges used first.
        if (code && code->constant_count) {
            packet.length3 = code->constant_count;
            packet.address3 =
                address_of(constants_[static_cast<size_t>(kPoint)]) + code->first_constant * kRegisterBytes;
        }
        if (code && code->reads_height) {
            const Upload height = upload(kRegisterBytes, kRegisterBytes);
            *reinterpret_cast<float*>(height.data) = static_cast<float>(pass_height());
            (code->constant_count ? packet.length2 : packet.length3) = 1;
            (code->constant_count ? packet.address2 : packet.address3) = height.address;
        }
        add(packet);
    }
    uint32_t& table = emitted_.binding_tables[static_cast<size_t>(stage)];
    if (has_new_resources || (has_new_constants && code->reads_constants_from_memory))
        table = place_bindings(kPoint, *code);
    add(Bindings{for_stage<BindingsStage>(kBindingsStageNames, stage), table});
    if (has_new_resources && !code->samplers.empty())
        add(Samplers{for_stage<SamplersStage>(kSamplersStageNames, stage), place_samplers(kPoint, *code)});
}

} // namespace tepui::intel

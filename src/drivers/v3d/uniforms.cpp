// Writes the stream of uniforms that a shader reads, with the states of its textures and samplers.

#include "drivers/v3d/encoder.h"
#include "util/bits.h"

namespace tepui::v3d {
namespace {

using vulkan_tier::DirtyBinding;

// Workgroups that share memory run one to a supergroup, and so many of those can run at once.
constexpr uint32_t kRunningSupergroups = 16;
constexpr uint32_t kThreads = kQpus * kThreadsPerQpu;
constexpr uint32_t kAlignment = 64;

uint32_t bits_of(float value) {
    return std::bit_cast<uint32_t>(value);
}

Descriptor read_descriptor(const vulkan_tier::Bindings& bound, const Binding& binding) {
    if (binding.set == ir::kSlotSet)
        return binding.index < hal::kMaxSlots
                   ? Descriptor::of(bound.slots[static_cast<size_t>(binding.kind)][binding.index])
                   : Descriptor{};
    Descriptor descriptor;
    const hal::BufferRange& set = bound.sets[binding.set];
    const uint64_t offset = binding.index * sizeof(Descriptor);
    if (set.memory && offset + sizeof(Descriptor) <= set.size)
        std::memcpy(&descriptor, set.memory->map() + set.offset + offset, sizeof(descriptor));
    return descriptor;
}

} // namespace

void Encoder::read_descriptors(hal::BindPoint point) {
    vulkan_tier::Bindings& bound = bindings(point);
    Resources& own = resources(point);
    const auto changed = std::exchange(bound.dirty, {});
    if (changed.has(DirtyBinding::Constants))
        own.constants.reset();
    if (!changed.has_any({DirtyBinding::Slots, DirtyBinding::Sets}))
        return;
    own.descriptors.clear();
    own.images.clear();
    for (const Binding& binding : program(point).compiler.bindings)
        own.images.push_back(own.descriptors.emplace_back(read_descriptor(bound, binding)).key(binding.kind));
}

uint32_t Encoder::texture_state(const View& view, bool is_row) {
    const Image* tiled = is_row ? nullptr : view.is_raster() ? &refresh_tiled_copy(view) : &view.storage();
    uint32_t& address = own_.texture_states[{&view, is_row}];
    if (!address) {
        ControlList record;
        const TextureState texture = tiled ? view.texture_state(*tiled) : view.row_state();
        record.add(texture);
        record.bytes.resize(SamplerState::kBytes);
        log_record(texture);
        address = upload_list(record);
    }
    return address;
}

uint32_t Encoder::sampler_state(const View& view, const Sampler* sampler) {
    uint32_t& address = own_.sampler_states[{&view, sampler}];
    if (!address) {
        ControlList record;
        const SamplerState filter = view.sampler_state(sampler ? sampler->desc : hal::SamplerDesc{});
        record.add(filter);
        log_record(filter);
        address = upload_list(record);
    }
    return address;
}

uint32_t Encoder::resource_value(hal::BindPoint point, const Uniform& uniform) {
    const std::vector<Descriptor>& descriptors = resources(point).descriptors;
    const Descriptor& descriptor = descriptors[uniform.binding];
    const bool fits = uint64_t{uniform.value} + uniform.detail <= descriptor.size;
    switch (uniform.kind) {
    case UniformKind::LoadAddress:
        return fits ? descriptor.address + uniform.value : device_.fallback(offsetof(Fallbacks, zeros));
    case UniformKind::StoreAddress:
        return fits ? descriptor.address + uniform.value : device_.fallback(offsetof(Fallbacks, sink));
    case UniformKind::LastOffset:
        return (std::max(descriptor.size, uniform.value) - uniform.value) / uniform.detail * uniform.detail;
    case UniformKind::BufferSize: return descriptor.size;
    case UniformKind::SamplerValue: {
        const hal::SamplerDesc sampler = descriptor.sampler ? descriptor.sampler->desc : hal::SamplerDesc{};
        return bits_of(std::array{sampler.lod_bias, sampler.min_lod, sampler.max_lod}[uniform.value]);
    }
    case UniformKind::Texture: return texture_state(*descriptor.view, uniform.detail) | uniform.value;
    case UniformKind::Sampler: {
        const Sampler* sampler = descriptors[uniform.detail].sampler;
        auto word = from_word<LookupSampler>(uniform.value);
        word.is_unnormalized |= sampler && sampler->desc.unnormalized;
        word.address = sampler_state(*descriptor.view, sampler);
        return to_word(word);
    }
    default: return descriptor.view->property(static_cast<ImageProperty>(uniform.value));
    }
}

uint32_t Encoder::uniform_value(hal::BindPoint point, const Binary& binary, const Uniform& uniform,
                                const DrawCall* call) {
    const std::vector<uint8_t>& constants = bindings(point).constants;
    const bool turns_points = state.raster.point_coord_flipped == pass.flip_y;
    uint32_t word = 0;
    switch (uniform.kind) {
    case UniformKind::Literal: return uniform.value;
    case UniformKind::Constant:
        if (uniform.value + sizeof(word) <= constants.size())
            std::memcpy(&word, &constants[uniform.value], sizeof(word));
        return word;
    case UniformKind::ConstantsAddress:
        if (!resources(point).constants)
            resources(point).constants = vulkan_tier::address_of(upload_constants(point));
        return *resources(point).constants + uniform.value;
    case UniformKind::TableAddress: return binary.table + uniform.value;
    case UniformKind::ScratchAddress: return vulkan_tier::address_of(own_.scratch);
    case UniformKind::ScratchStride: return own_.scratch.size / kThreads;
    case UniformKind::SharedAddress: return vulkan_tier::address_of(own_.shared);
    case UniformKind::ViewportScale: return bits_of(viewport_transform().scale[uniform.value]);
    case UniformKind::DepthOffset: return bits_of(viewport_transform().offset[2]);
    case UniformKind::FlipScale: return bits_of(pass.flip_y ? -1 : 1);
    case UniformKind::FlipOffset: return bits_of(static_cast<float>(own_.open.flipped_height));
    case UniformKind::PointScale: return bits_of(turns_points ? -1 : 1);
    case UniformKind::PointOffset: return bits_of(turns_points);
    case UniformKind::BlendConstant: return bits_of(state.blend.constant[uniform.value]);
    case UniformKind::DrawValue: return call->value(static_cast<DrawValue>(uniform.value));
    case UniformKind::DrawValueAddress:
        return call->address_of(static_cast<DrawValue>(uniform.value))
            .value_or(device_.fallback(offsetof(Fallbacks, zeros)));
    case UniformKind::WorkgroupCount: return 0;
    default: return resource_value(point, uniform);
    }
}

Encoder::Upload Encoder::write_uniforms(hal::BindPoint point, const Binary& binary, const DrawCall* call) {
    const auto reserve = [&](hal::BufferRange& range, uint32_t bytes) {
        range = range.size < bytes ? allocate(bytes, kAlignment) : range;
    };
    // Shaders that run side by side must agree on the stride, so it is that of the memory.
    reserve(own_.scratch, kThreads * binary.kernel.scratch_bytes);
    if (point == hal::BindPoint::Compute)
        reserve(own_.shared,
                kRunningSupergroups * shared_stride(program(point).compiler.shader(ir::Stage::Compute)));
    // The QPU reads one uniform ahead.
    const Upload stream = upload((binary.kernel.uniforms.size() + 1) * sizeof(uint32_t), sizeof(uint32_t));
    auto* words = reinterpret_cast<uint32_t*>(stream.data);
    for (const Uniform& uniform : binary.kernel.uniforms)
        *words++ = uniform_value(point, binary, uniform, call);
    return stream;
}

} // namespace tepui::v3d

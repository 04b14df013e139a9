#include "virtual_gpu/freedreno/shader/stage.h"

namespace tepui::virtual_gpu::adreno {

namespace {

constexpr uint32_t kBindlessBases = 5;
constexpr uint32_t kMostConstants = 512, kMostComputeConstants = 256;
constexpr uint64_t kWritten = 1; // in place of a sampler's address

const Program& load_program(Engine& engine, const StageRegisters& registers) {
    if (!engine.get(registers.resources).is_enabled || !engine.get(registers.constants).is_enabled)
        fault("a stage that must run is not enabled");
    const uint64_t address = engine.value(registers.code);
    if (address % kCodeUnit || engine.value(registers.entry))
        fault("code at 0x%lx is misaligned, or does not start at its beginning", address);
    const size_t bytes = size_t{engine.value(registers.code_length)} * kCodeUnit;
    return engine.chip.programs.get(engine.memory.readable(address, bytes, "a shader"));
}

WaveControl read_control(const Engine& engine, ShaderStage stage) {
    if (stage != ShaderStage::Vertex)
        return engine.get(stage == ShaderStage::Fragment ? reg::kFragmentControl : reg::kComputeControl);
    const VertexControl control = engine.get(reg::kVertexControl);
    return {.registers = control.registers,
            .branch_stack = control.branch_stack,
            .merges_registers = control.merges_registers};
}

} // namespace

Stage::Stage(Engine& owner, ShaderStage which)
    : engine(owner), registers(registers_of(which)), program(load_program(owner, registers)),
      constants(owner.stage(which).constants), control(read_control(owner, which)),
      converts_half_constants(owner.get(reg::kShaderModes).converts_half_constants),
      halves_stay_finite(owner.get(reg::kFloatModes).halves_stay_finite), memory_(owner.stage(which)),
      resources_(owner.get(registers.resources)) {
    if (!control.merges_registers)
        fault("the model keeps half registers only in full ones");
    if (program.registers > control.registers)
        fault("a shader uses %u registers, and is given %u", program.registers, control.registers);
    const uint32_t vectors = engine.get(registers.constants).vectors;
    if (program.constants > vectors ||
        vectors > (which == ShaderStage::Compute ? kMostComputeConstants : kMostConstants))
        fault("a shader reads %u constants, and is given %u", program.constants, vectors);
    if (which == ShaderStage::Fragment && program.needs_helpers && !control.runs_helpers)
        fault("a shader reads its quad, and has no helpers");
    check_private_memory();
}

void Stage::check_private_memory() {
    private_bytes = engine.get(registers.private_memory).bytes_per_lane;
    if (!private_bytes)
        return;
    const size_t per_core = engine.get(registers.private_total).bytes_per_core;
    if (per_core < size_t{private_bytes} * kLanesPerCore)
        fault("private memory is too small for the lanes of a core");
    engine.memory.writable(engine.value(registers.private_address), per_core * kCores, "private memory");
}

uint64_t Stage::bindless_address(const Handle& handle, bool is_enabled) const {
    if (!handle.is_bindless || !is_enabled || handle.base >= kBindlessBases)
        fault("a shader names a descriptor in a way that its stage does not enable");
    const BindlessBase base =
        engine.get_agreed(registers.bindless[handle.base], registers.bindless_copy[handle.base]);
    if (base.size_code != kBindlessSizeCode || base.address % kBindlessBytes)
        fault("a table of descriptors is misaligned, or has entries of another size");
    return base.address + uint64_t{handle.index} * kBindlessBytes;
}

Image& Stage::texture(const Handle& image, const std::optional<Handle>& sampler) {
    const auto address_of = [&](const Handle& handle, bool is_enabled, Register<Address> table,
                                uint64_t bytes) {
        return handle.is_bindless ? bindless_address(handle, is_enabled)
                                  : engine.value(table) + handle.index * bytes;
    };
    const uint64_t image_address =
        address_of(image, resources_.bindless_textures, registers.textures, ImageDescriptor::kBytes);
    const uint64_t sampler_address = sampler ? address_of(*sampler, resources_.bindless_samplers,
                                                          registers.samplers, SamplerDescriptor::kBytes)
                                             : 0;
    const auto [entry, is_new] =
        images_.try_emplace({image_address, sampler_address}, engine, image_address, false);
    if (is_new && sampler)
        entry->second.take_sampler(sampler_address, registers.borders);
    return entry->second;
}

Image& Stage::storage(const Handle& image, bool writes) {
    const uint64_t address = bindless_address(image, resources_.bindless_images);
    return images_.try_emplace({address, writes ? kWritten : 0}, engine, address, writes).first->second;
}

std::span<const uint8_t> Stage::uniform_buffer(const Handle& buffer) {
    UniformBufferDescriptor descriptor;
    if (buffer.is_bindless) {
        const auto bits = engine.memory.read<uint64_t>(bindless_address(buffer, resources_.bindless_buffers),
                                                       "a descriptor");
        engine.chip.usage.note("bindless uniform buffer");
        descriptor = engine.chip.usage.decode<UniformBufferDescriptor>(&bits);
    } else if (const auto found = memory_.uniform_buffers.find(buffer.index);
               found != memory_.uniform_buffers.end()) {
        descriptor = found->second;
    } else {
        fault("uniform buffer %u has not been loaded", buffer.index);
    }
    if (!descriptor.vectors)
        return {};
    if (descriptor.address % sizeof(Rgba))
        fault("a uniform buffer at 0x%lx is misaligned", descriptor.address);
    return engine.memory.readable(descriptor.address, descriptor.vectors * sizeof(Rgba), "a uniform buffer");
}

} // namespace tepui::virtual_gpu::adreno

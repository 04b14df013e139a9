#include "virtual_gpu/amd/engine.h"

#include "util/log.h"

namespace tepui::amd {

size_t Engine::index_of(uint32_t address) {
    const size_t space = address >= kConfigRegisters ? 2 : address >= kContextRegisters;
    return (space * kRegisterSpaceBytes + address % kRegisterSpaceBytes) / sizeof(uint32_t);
}

void Engine::write(uint32_t address, uint32_t value) {
    const RegisterInfo* info = find_register(address);
    if (!info)
        fault("the register 0x%x is unknown", address);
    usage.note(info->layout ? info->name : strprintf("%s=0x%x", info->name, value));
    if (info->layout)
        usage.note(*info->layout, &value);
    registers_[index_of(address)] = value;
}

void Engine::clear_context() {
    const auto set = [&]<typename Record>(Register<Record> which, const Record& value) {
        registers_[index_of(which.address)] = to_word(value);
    };
    constexpr Corner kFarCorner{1 << 14, 1 << 14};
    std::fill_n(&registers_[index_of(kContextRegisters)], kRegisterSpaceBytes / sizeof(uint32_t), 0);
    for (Register<Corner> scissor :
         {reg::kPaScScreenScissor, reg::kPaScWindowScissor, reg::kPaScGenericScissor})
        set(scissor[1], kFarCorner);
    for (unsigned viewport = 0; viewport < 16; ++viewport) {
        set(reg::kPaScVportScissor[2 * viewport + 1], kFarCorner);
        set(reg::kPaScVportZ[2 * viewport + 1], Float{1});
    }
    for (unsigned index = 0; index < 4; ++index)
        set(reg::kPaClGuardBand[index], Float{1});
    for (Register<Word> mask :
         {reg::kCbTargetMask, reg::kCbShaderMask, reg::kPaScAaMask[0], reg::kPaScAaMask[1]})
        set(mask, Word{~0u});
    set(reg::kSpiPsInControl, SpiPsInControl{.inputs = 2});
    set(reg::kPaClClipCntl, PaClClipCntl{.no_clipping = true, .depth_zero_to_one = true});
}

uint32_t Engine::word(uint32_t address) const {
    const std::optional<uint32_t>& value = registers_[index_of(address)];
    if (!value)
        fault("%s is used, and this submit has not written it", find_register(address)->name);
    return *value;
}

// A shader need not read all of its user registers, so those that are unwritten are only poisoned.
unsigned Engine::load_user_data(Wave& wave, Register<Word> data, unsigned count, unsigned first) const {
    for (unsigned index = 0; index < count; ++index)
        wave.set_scalar(first + index,
                        registers_[index_of(data[index].address)].value_or(virtual_gpu::kPoison));
    return first + count;
}

uint32_t Engine::scratch_offset(Register<ScratchRing> ring, unsigned wave) const {
    const ScratchRing size = (*this)[ring];
    if (wave >= size.waves || !size.wave_bytes)
        fault("there is no scratch memory for wave %u", wave);
    return wave * size.wave_bytes;
}

} // namespace tepui::amd

#include "virtual_gpu/intel/machine.h"

#include <chrono>

namespace tepui::intel::model {

namespace {

constexpr uint32_t kCounterBytes = 8, kGeneralRegisters = 16;

uint32_t bytes_of(Register which) {
    switch (which) {
    case Register::General: return kGeneralRegisters * kCounterBytes;
    case Register::PrimitivesCaptured:
    case Register::PrimitivesToCapture: return kStreams * kCounterBytes;
    case Register::CaptureOffset: return kStreams * sizeof(uint32_t);
    default:
        return which >= Register::ComputeInvocations && which <= Register::PredicateSource1
                   ? kCounterBytes
                   : sizeof(uint32_t);
    }
}

} // namespace

Words Machine::packet(const BitLayout& layout, Stage stage) const {
    const BitField& opcode = *std::ranges::find(layout.fields, 16, &BitField::start);
    const bool has_stages = opcode.kind == BitField::Enum;
    const auto found = context.packets.find(has_stages ? opcode.enumerators[static_cast<size_t>(stage)].value
                                                       : opcode.fixed_value);
    if (found == context.packets.end())
        fault("%s is used, and was never set", layout.name);
    return found->second;
}

uint64_t Machine::dynamic_address(uint64_t offset) const {
    if (!context.bases.sets_dynamic || offset / virtual_gpu::kPageSize >= context.bases.dynamic_size)
        fault("dynamic state at 0x%lx is beyond the size that goes with its base address", offset);
    return (context.bases.dynamic + offset) & kAddressMask;
}

uint32_t& Machine::reg(uint32_t offset) const {
    if (const auto found = context.registers.find(offset); found != context.registers.end())
        return found->second;
    for (const BitEnumerator& known : kRegisterNames) {
        if (offset - known.value < bytes_of(Register{known.value})) {
            usage.note(std::string("Register ") + known.name);
            return context.registers[offset] = Register{known.value} == Register::General ? kPoison : 0;
        }
    }
    fault("register 0x%x is unknown", offset);
}

void Machine::set_wide(Register which, unsigned index, uint64_t value) const {
    reg(which, 2 * index) = value;
    reg(which, 2 * index + 1) = value >> 32;
}

uint64_t timestamp() {
    using Ticks = std::chrono::duration<uint64_t, std::ratio<1, 12000000>>;
    static const auto start = std::chrono::steady_clock::now();
    return std::chrono::duration_cast<Ticks>(std::chrono::steady_clock::now() - start).count() + 1;
}

} // namespace tepui::intel::model

// What the operations, signals and special registers are, and which go together.

#include "drivers/v3d/hardware/instruction.h"

#include <algorithm>
#include <bit>

namespace tepui::v3d {

unsigned invocation_bits(uint32_t workgroup_size) {
    constexpr uint32_t kSmallest = 64;
    return std::bit_width(std::max(workgroup_size, kSmallest) - 1);
}

bool is_special_function(Opcode opcode) {
    return opcode >= Opcode::Reciprocal && opcode <= Opcode::Sine;
}

bool goes_to_texture_unit(Special special) {
    return (special >= Special::Data && special <= Special::AddressWithAccess) || special >= Special::SampleS;
}

bool starts_lookup(Special special) {
    return special == Special::Address || special == Special::AddressWithAccess ||
           special == Special::SampleS || special >= Special::SampleCubeS;
}

bool goes_to_tile(Special special) {
    return special == Special::Tile || special == Special::TileWithAccess;
}

bool takes_access(Special special) {
    return special == Special::TileWithAccess || special == Special::AddressWithAccess;
}

Peripherals peripherals_of(Opcode opcode, Special to) {
    Peripherals used;
    used.set(Peripheral::VertexMemory, opcode == Opcode::LoadRow || opcode == Opcode::StoreRow);
    used.set(Peripheral::VertexMemoryWait, opcode == Opcode::WaitForRows);
    used.set(Peripheral::LookupWait, opcode == Opcode::WaitForStores);
    used.set(Peripheral::SpecialFunction, is_special_function(opcode));
    used.set(Peripheral::LookupInput, goes_to_texture_unit(to));
    used.set(Peripheral::TileWrite, goes_to_tile(to));
    used.set(Peripheral::Barrier, to == Special::Barrier);
    return used;
}

Peripherals peripherals_of(Signals signals) {
    Peripherals used;
    used.set(Peripheral::LookupParameter, signals.has(Signal::LookupParameter));
    used.set(Peripheral::LookupResult, signals.has(Signal::LookupResult));
    used.set(Peripheral::TileRead, signals.has_any({Signal::Tile, Signal::TileWithAccess}));
    return used;
}

bool can_share_instruction(Peripherals first, Peripherals second) {
    using enum Peripheral;
    const Peripherals both = first | second;
    return !first.has_any(second) &&
           (std::popcount(both.bits) <= 1 || both == Peripherals{LookupParameter, LookupInput} ||
            both == Peripherals{LookupResult, VertexMemory});
}

} // namespace tepui::v3d

#pragma once

#include "drivers/amd/hardware/packets_table.h"
#include "drivers/amd/hardware/registers_table.h"
#include "drivers/gpu_base/register.h"
#include "util/bits.h"

namespace tepui::amd {

using gpu_base::Register;

namespace reg {
#define REGISTERS(name, address, record, count, stride) constexpr Register<record> k##name{address, stride};
#define SETTING(name, address) constexpr Register<Word> k##name{address, kWordBytes};
#include "drivers/amd/hardware/registers.def"
#undef SETTING
#undef REGISTERS
} // namespace reg

// Packets name a register by its word in one of these.
constexpr uint32_t kShaderRegisters = 0xb000, kContextRegisters = 0x28000, kConfigRegisters = 0x30000;
constexpr uint32_t kRegisterSpaceBytes = 0x1000;
// A packet that has no body.
constexpr uint32_t kPaddingWord = 0xffff1000;
// Registers and image descriptors hold addresses without these low bits.
constexpr unsigned kAddressShift = 8;
// What shaders export to. Colours come first.
constexpr unsigned kDepthTarget = 8, kNullTarget = 9, kPositionTarget = 12, kParameterTarget = 32;
// Set in each count that an event has sampled, and the bytes between the counts of the render back ends.
constexpr uint64_t kCountIsValid = uint64_t{1} << 63;
constexpr uint32_t kBackendCountStride = 16;
// Which edges own the samples on them. The second is the first upside down, for all but triangles.
constexpr uint32_t kUsualEdgeRule = 0xaa959a6a, kMirroredEdgeRule = 0xaaaaa95a;

struct RegisterInfo {
    const char* name;
    uint32_t address;
    const BitLayout* layout; // null for a setting
    uint32_t count, stride;
};

// Null if it is unknown.
const RegisterInfo* find_register(uint32_t address);
// Where the registers start that a packet sets, or 0.
uint32_t register_space(Opcode opcode);

constexpr uint64_t join(uint32_t low, uint32_t high) {
    return uint64_t{high} << 32 | low;
}
// The GPU ignores the sign that the upper half of its addresses is written with.
constexpr uint64_t virtual_address(uint64_t address) {
    return address << 16 >> 16;
}
constexpr uint32_t low_word(uint64_t value) {
    return static_cast<uint32_t>(value);
}
constexpr uint32_t high_word(uint64_t value) {
    return static_cast<uint32_t>(value >> 32);
}

} // namespace tepui::amd

#pragma once

#include "drivers/amd/hardware/formats.h"
#include "virtual_gpu/amd/shader/wave.h"

// What the instructions that access buffers, images and shared memory have in common.
namespace tepui::amd {

using Components = std::array<uint32_t, 4>;

enum class Atomic : uint8_t {
    Swap,
    CompareSwap,
    Add,
    Sub,
    SignedMin,
    UnsignedMin,
    SignedMax,
    UnsignedMax,
    And,
    Or,
    Xor,
    Increment,
    Decrement
};

// Buffers and images number their atomic operations alike, from 0 here.
struct AtomicOperation {
    uint32_t opcode;
    const char* name;
    Atomic atomic;
};
const AtomicOperation& find_atomic(uint32_t opcode);

// Returns the old value.
uint32_t apply_atomic(Atomic atomic, uint8_t* word, uint32_t value, uint32_t comparand);

// Notes it as a feature.
const ElementFormat& element_format(uint32_t code, virtual_gpu::Usage& usage);
// Those that the format lacks are (0, 0, 0, 1).
Components read_element(const ElementFormat& format, const uint8_t* bytes, uint32_t x = 0, uint32_t y = 0);
void write_element(const ElementFormat& format, const Components& components, uint8_t* bytes);

// A descriptor's choice of components, for a load; and its reverse, for a store.
using Selects = std::array<Select, 4>;
Components select(const Selects& selects, const Components& components, bool is_integer);
Components unselect(const Selects& selects, const Components& values);

// Between a word and the 16 bits of a half or a short integer.
uint16_t narrow(uint32_t word, const ElementFormat& format);
uint32_t widen(uint16_t half, const ElementFormat& format);

} // namespace tepui::amd

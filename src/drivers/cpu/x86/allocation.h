#pragma once

#include "drivers/cpu/x86/machine.h"

// A routine as x86-64 instructions on registers, ready to be encoded.
namespace tepui::cpu::x86 {

// The registers of all banks, numbered together so that a set of them is one word.
using Register = uint8_t;
using RegisterSet = uint64_t;

constexpr Register kFirstVector = 16;
constexpr Register kFirstMask = 48;
constexpr Register kRegisterCount = 56;
constexpr Register kNoRegister = 63;

constexpr Register kStackPointer = 4;
// Spill slots are below it, and the function's own frame is above.
constexpr Register kFramePointer = 5;
// The System V convention's rbx, rbp and r12 to r15.
constexpr RegisterSet kCalleeSaved = 0b1111'0000'0010'1000;

constexpr RegisterSet only(Register reg) {
    return RegisterSet{1} << reg;
}

// Where the operand rm is. No Slot is left once the frame is laid out.
enum class Place : uint8_t { Register, Address, Slot, Pool };

struct Allocated {
    Opcode op = Opcode::phi;
    Register d = kNoRegister;
    Register a = kNoRegister;
    Register rm = kNoRegister;
    Register c = kNoRegister;
    Register temporary = kNoRegister;
    Place place = Place::Register;
    Register base = kFramePointer;
    Register index = kNoRegister;
    uint8_t scale = 1;
    // A store that is left out if its value turns out to be stored where it is defined.
    bool provisional = false;
    int32_t offset = 0;
    // The value whose slot this is, and the one that d receives.
    Value slot = 0;
    Value def = 0;
    int64_t imm = 0;
};

struct AllocatedBlock {
    Range code;
    // The moves on the way to each successor.
    std::array<Range, 2> edges;
};

struct Allocation {
    std::vector<AllocatedBlock> blocks;
    std::vector<Allocated> code;
    // Indexes of Program::constants, each taking a vector's bytes.
    std::vector<uint32_t> pool;
    uint32_t spill_bytes = 0;
    RegisterSet used = 0;
};

// Spills and assigns registers in one pass over the blocks.
Allocation allocate_registers(const Program& program);

} // namespace tepui::cpu::x86

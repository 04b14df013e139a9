#pragma once

#include "drivers/cpu/simd/function.h"

// A routine as x86-64 instructions on SSA values, before they have registers.
namespace tepui::cpu::x86 {

using simd::BlockId;
using simd::kNoBlock;

enum class Opcode : uint8_t {
#define INSTR(name, traits, statement) name,
#include "drivers/cpu/x86/instructions.def"
#undef INSTR
};

namespace trait {

enum : uint16_t {
    None = 0,
    // rm may be a spill slot, a constant or a folded load.
    Folds = 1 << 0,
    // a and rm may be exchanged.
    Commutes = 1 << 1,
    // The result overwrites a.
    Tied = 1 << 2,
    // Computes c * rm with the addend a. The next two opcodes overwrite a factor: the first reads the other
    // factor from rm, and the second the addend.
    Fused = 1 << 3,
    Writes = 1 << 4,
    // The flags are live only from such an instruction to the next one, or to the block's branch. Nothing
    // that the register allocator inserts changes them.
    SetsFlags = 1 << 5,
    ReadsFlags = 1 << 6,
    // The result shares no register with an operand, and a temporary mask is needed.
    Gathers = 1 << 7,
    Calls = 1 << 8,
};

inline constexpr uint16_t kOfOpcode[] = {
#define INSTR(name, traits, statement) traits,
#include "drivers/cpu/x86/instructions.def"
#undef INSTR
};

} // namespace trait

constexpr bool has(Opcode op, unsigned traits) {
    return trait::kOfOpcode[static_cast<unsigned>(op)] & traits;
}

// Another form of the same instruction, later in the table.
constexpr Opcode following(Opcode op, unsigned distance = 1) {
    return static_cast<Opcode>(static_cast<unsigned>(op) + distance);
}

// With the numbers that the instruction set gives them.
enum class Condition : uint8_t { Below = 2, Equal = 4, NotEqual = 5, Above = 7, Less = 12, Greater = 15 };

constexpr Condition operator!(Condition condition) {
    return static_cast<Condition>(static_cast<unsigned>(condition) ^ 1);
}

// The kinds of register.
enum class Bank : uint8_t { General, Vector, Mask };
constexpr unsigned kRegisterBanks = 3;

// Indexes Program::values. Zero is no value.
using Value = uint32_t;

struct ValueInfo {
    Bank bank = Bank::General;
    bool is_constant = false;
    // Indexes Program::constants.
    uint32_t constant = 0;
};

struct Instr {
    Opcode op = Opcode::phi;
    // Nonzero if the memory operand is base + index * scale + offset. With no base it is in the frame.
    uint8_t scale = 0;
    Value def = 0;
    Value a = 0;
    Value rm = 0;
    Value c = 0;
    Value base = 0;
    Value index = 0;
    int32_t offset = 0;
    int32_t imm = 0;

    bool has_address() const { return scale != 0; }
    std::array<Value, 5> operands() const { return {a, rm, c, base, index}; }
};

struct Phi {
    Value def;
    // Indexes Program::phi_inputs, where each predecessor has one.
    uint32_t inputs;
};

// A part of an array.
struct Range {
    uint32_t begin = 0;
    uint32_t end = 0;

    template <typename Array>
    auto of(Array& array) const {
        return std::span(array.data() + begin, end - begin);
    }
};

struct Block {
    Range phis;
    Range code;
    // For the branch to the first successor.
    Condition condition = Condition::NotEqual;
};

// It has the blocks of its source, which also holds the edges and the loops.
struct Program {
    explicit Program(const simd::Function& function) : source(function), blocks(function.blocks.size()) {}

    const simd::Function& source;
    std::vector<Block> blocks;
    std::vector<Instr> code;
    std::vector<Phi> phis;
    std::vector<Value> phi_inputs;
    std::vector<ValueInfo> values{1};
    std::vector<simd::Lanes> constants;

    bool is_wide() const { return source.lanes == simd::kMaxLanes; }
    unsigned vector_bytes() const { return source.lanes * simd::kLaneBytes; }
    Bank mask_bank() const { return is_wide() ? Bank::Mask : Bank::Vector; }

    Value add_value(Bank bank) {
        values.push_back({bank});
        return values.size() - 1;
    }
};

// Chooses instructions for a function of 8 or 16 lanes. Values that were folded into their users are still
// computed too.
Program select_instructions(const simd::Function& function);

// Drops the instructions that nothing uses, and folds each load with one use into that use.
void fold_loads_and_sweep(Program& program);

} // namespace tepui::cpu::x86

#pragma once

#include "drivers/cpu/simd/builder.h"
#include "util/bits.h"

#include <vector>

namespace tepui::cpu::simd {

// Indexes Function::instrs, and names the instruction's value. Zero is no value.
using Id = uint32_t;
// Indexes Function::blocks.
using BlockId = uint32_t;
constexpr BlockId kNoBlock = ~0u;

constexpr unsigned kLaneBytes = 4;
constexpr unsigned kQuadBytes = kQuadLanes * kLaneBytes;
constexpr unsigned kFrameAlignment = kMaxLanes * kLaneBytes;

enum class Op : uint8_t {
#define OP(name, result, operands, flags) name,
#include "drivers/cpu/simd/ops.def"
#include "drivers/cpu/simd/special_ops.def"
#undef OP
};

// Commutative is Plain, with interchangeable first two operands. A Floating value is in no block.
enum class OpKind : uint8_t { Plain, Commutative, Floating, Pinned, Reads, Writes };

struct OpInfo {
    const char* name;
    char result;
    const char* operands;
    OpKind kind;
};

inline constexpr OpInfo kOps[] = {
#define OP(name, result, operands, flags) {#name, #result[0], #operands, OpKind::flags},
#include "drivers/cpu/simd/ops.def"
#include "drivers/cpu/simd/special_ops.def"
#undef OP
};

constexpr const OpInfo& info(Op op) {
    return kOps[static_cast<unsigned>(op)];
}

// The type that a letter of the opcode tables stands for.
constexpr Type type_named(char letter) {
    if (letter == 'V' || letter == 'v')
        return Type::Vector;
    return letter == 'M' || letter == 'm' ? Type::Mask : Type::Scalar;
}

// A value of any type. A scalar, or a mask's bits, is in the first two lanes.
using Lanes = std::array<uint32_t, kMaxLanes>;

constexpr uint64_t scalar_of(const Lanes& lanes) {
    return lanes[0] | uint64_t{lanes[1]} << 32;
}

constexpr Lanes from_scalar(uint64_t value) {
    return {static_cast<uint32_t>(value), static_cast<uint32_t>(value >> 32)};
}

struct Instr {
    Op op = Op::constant;
    Type type = Type::Scalar;
    // Of memory accesses.
    Load load = Load::Ordered;
    uint8_t bytes = 0;
    uint8_t scale = 0;
    uint8_t piece = 0;
    BlockId block = 0;
    std::array<Id, 4> args{};
    int64_t imm = 0;

    Instr() = default;
    explicit Instr(Op opcode, Id a = 0, Id b = 0, Id c = 0)
        : op(opcode), type(type_named(info(opcode).result)), args{a, b, c} {}

    OpKind kind() const { return info(op).kind; }
    bool is_constant() const { return kind() == OpKind::Floating; }
    bool is_arithmetic() const { return kind() == OpKind::Plain || kind() == OpKind::Commutative; }
    // Whether its value depends on nothing but its operands.
    bool is_pure() const { return is_arithmetic() || (kind() == OpKind::Reads && load != Load::Ordered); }
    bool has_address() const { return scale != 0; }
};

struct BasicBlock {
    std::vector<Id> phis;
    std::vector<Id> code;
    // A loop header has its preheader first, then the blocks that jump back.
    std::vector<BlockId> predecessors;
    // With a condition: where to go if it is nonzero, and if it is zero. With no successor the block returns.
    Id condition = 0;
    std::array<BlockId, 2> successors{kNoBlock, kNoBlock};
    bool cold = false;

    BlockId dominator = 0;
    uint32_t dominator_depth = 0;
    // A farther dominator, placed so that any one is a logarithmic number of steps away.
    BlockId dominator_skip = 0;

    // A loop is the blocks from its header to `loop_end`, which only headers have.
    BlockId loop_end = kNoBlock;
    // The header of the innermost loop around the block; a header names itself.
    BlockId loop = kNoBlock;
    uint32_t loop_depth = 0;

    bool is_loop_header() const { return loop_end != kNoBlock; }
};

// One routine. Its blocks are all reachable, and ordered so that only jumps to loop headers go backwards.
struct Function {
    explicit Function(unsigned width) : lanes(width), instrs(1) {}

    unsigned lanes;
    uint32_t frame_bytes = 0;
    std::vector<Instr> instrs;
    std::vector<BasicBlock> blocks;
    std::vector<Lanes> patterns;
    std::vector<Id> phi_inputs;

    Instr& operator[](Id id) { return instrs[id]; }
    const Instr& operator[](Id id) const { return instrs[id]; }

    uint64_t full_mask() const { return low_bits(lanes); }
    Lanes constant_lanes(Id id) const;

    // Gives the instruction an id, without putting it into its block's list.
    Id create(const Instr& instr);
    Id append(BlockId block, Instr instr);
    // One for each predecessor of the phi's block.
    std::span<Id> inputs(Id phi);
    std::span<const Id> inputs(Id phi) const;

    // Adds a block after all others, given the earlier blocks that lead to it. It is cold if they all are.
    BlockId add_block(std::vector<BlockId> predecessors, bool cold);
    // Sets every block's loop fields from the backward jumps.
    void find_loops();
    // The loop around the one with this header, or kNoBlock.
    BlockId outer_loop(BlockId header) const { return blocks[blocks[header].dominator].loop; }
    bool dominates(BlockId a, BlockId b) const { return a == b || (a < b && dominator_up_to(b, a) == a); }
    // The nearest block that dominates `block` and is not after `limit`.
    BlockId dominator_up_to(BlockId block, BlockId limit) const;
    BlockId common_dominator(BlockId a, BlockId b) const;
};

} // namespace tepui::cpu::simd

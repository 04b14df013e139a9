#pragma once

#include "drivers/vc4/compiler/compile.h"
#include "drivers/vc4/qpu.h"

// Single operations on variables, which the scheduler pairs into instructions and gives registers.
namespace tepui::vc4 {

struct Operand {
    enum class Kind : uint8_t {
        None,
        Variable,
        Uniform,     // a literal may become a small immediate
        Immediate,   // one that must, with `index` as its code
        Accumulator, // r0 to r5
        Address,     // a register of a file, or a Read or a Write
    };

    Kind kind = Kind::None;
    uint32_t index = 0;
    UniformKind uniform_kind = UniformKind::Literal;
    std::optional<File> file; // of an address, if only one will do
    Unpack unpack = Unpack::None;

    bool is_variable() const { return kind == Kind::Variable; }
    bool is_uniform() const { return kind == Kind::Uniform; }
    bool is(Mux accumulator) const { return kind == Kind::Accumulator && Mux{index} == accumulator; }
    Uniform uniform() const { return {uniform_kind, index}; }
    Operand unpacked(Unpack mode) const { return {kind, index, uniform_kind, file, mode}; }
    bool operator==(const Operand&) const = default;
};

inline Operand uniform(UniformKind kind, uint32_t data = 0) {
    return {Operand::Kind::Uniform, data, kind};
}
inline Operand literal(uint32_t bits) {
    return uniform(UniformKind::Literal, bits);
}
inline Operand number(float value) {
    return literal(std::bit_cast<uint32_t>(value));
}
inline Operand accumulator(Mux which) {
    return {Operand::Kind::Accumulator, static_cast<uint32_t>(which)};
}
template <typename ReadOrWrite>
Operand port(ReadOrWrite which, std::optional<File> file = {}) {
    return {.kind = Operand::Kind::Address, .index = address(which), .file = file};
}

// With an opcode for each unit it is a move, which either may do. With neither it is a signal.
struct Op {
    AddOp add = AddOp::Nop;
    MulOp mul = MulOp::Nop;
    Operand target;
    std::array<Operand, 2> sources;
    Condition condition = Condition::Always;
    bool sets_flags = false;
    Pack pack = Pack::None; // 16 bits of an integer, or bytes of colour
    uint8_t rotation = 0;
    Signal signal = Signal::None;
    std::optional<Uniform> parameter; // that a write to the texture unit takes

    bool is_move() const { return add != AddOp::Nop && mul != MulOp::Nop; }
    bool packs_color() const { return pack >= Pack::AllBytes; }
    uint32_t port() const {
        return target.kind == Operand::Kind::Address ? target.index : address(Write::Nothing);
    }
    bool writes_r4() const { return signal != Signal::None || is_sfu(port()); }
    bool reads(Mux accumulator) const { return sources[0].is(accumulator) || sources[1].is(accumulator); }
};

// Branches of the source are predicated, so only loops make blocks.
struct Block {
    std::vector<Op> ops;
    std::optional<uint32_t> loop_start; // the block to go back to while any lane has the zero flag
};

struct Code {
    // Variables that a fragment shader starts with.
    static constexpr uint32_t kPayloadW = 0, kPayloadZ = 1;

    std::vector<Block> blocks{1};
    uint32_t variable_count = 2;
};

void remove_dead_ops(Code& code);
// Computes values straight into where they are moved, and reads r4 in place of copies of it. Values then
// wait less and their sources longer, which can take more registers.
void remove_moves(Code& code);

struct Bundle {
    Instruction instruction;
    std::optional<Uniform> uniform;
};

// The instruction that does all of these operations on registers, if there is one.
std::optional<Bundle> combine(std::span<const Op> ops);

// Nothing if the registers run out. A smaller window reorders less, and needs fewer.
std::optional<Binary> schedule(const Code& code, uint32_t window);

} // namespace tepui::vc4

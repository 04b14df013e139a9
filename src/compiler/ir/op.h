#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace tepui::ir {

enum class Op : uint8_t {
#define ALU(name, ...) name,
#include "compiler/ir/alu_ops.def"
#undef ALU
#define OP(name, ...) name,
#include "compiler/ir/ops.def"
#undef OP
    Count
};

constexpr bool is_alu(Op op) {
    return op < Op::constant;
}

// The columns of alu_ops.def and ops.def, which explain them.
enum class InstrClass : uint8_t {
    Instr,
    Constant,
    Swizzle,
    Phi,
    Construct,
    Jump,
    Call,
    Deref,
    Intrinsic,
    ImageOp
};
enum class Effect : uint8_t { Pure, Convergent, Reads, Writes, Control };
enum class ValueKind : uint8_t { Any, Bool, Int, Uint, Float };
enum class ResultSize : uint8_t { First, Last, One, Word, Wide, Given };
enum class Algebra : uint8_t { Plain, Commutative, Approximate }; // Commutative: in the first two sources

struct OpInfo {
    std::string_view name; // without a keyword's trailing underscore
    InstrClass instr_class;
    int8_t source_count;
    bool has_result;
    Effect effect;
    std::string_view immediates;
    ValueKind source_kind;
    ValueKind result_kind;
    ResultSize result_size;
    Algebra algebra;
};

extern const OpInfo kOpInfo[];

inline const OpInfo& info(Op op) {
    return kOpInfo[static_cast<unsigned>(op)];
}

// The bit size of an arithmetic result, from those of the first and last sources and the one asked for.
unsigned result_bit_size(Op op, unsigned first, unsigned last, unsigned given);

// One component of an arithmetic operation. `bits` is the size of the first source. Sources and the result
// are bits, with zeros above their size.
uint64_t evaluate(Op op, std::span<const uint64_t> sources, unsigned bits, unsigned result_bits);

// A float of 16, 32 or 64 bits, as bits and back.
uint64_t float_to_bits(double value, unsigned bit_size);
double bits_to_float(uint64_t bits, unsigned bit_size);

} // namespace tepui::ir

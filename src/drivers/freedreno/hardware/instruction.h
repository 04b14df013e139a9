#pragma once

#include "drivers/freedreno/hardware/instructions_table.h"
#include "util/function_ref.h"

#include <array>
#include <optional>
#include <utility>
#include <vector>

// An instruction of ir3, as the compiler makes it and the model runs it.
namespace tepui::freedreno {

enum class Operation : uint8_t {
#define OPERATION(name, ...) name,
#include "drivers/freedreno/hardware/operations.def"
#undef OPERATION
};

enum class Form : uint8_t {
    Flow,
    Move,
    Exchange,
    Binary,
    Half, // these three have three sources
    Full,
    Bitwise,
    Special,
    Lookup,
    Load,
    Store,
    Atomic,
    Resource,
    Barrier,
};
enum class NumberKind : uint8_t { Bits, Float, Signed, Unsigned };

struct OperationInfo {
    const char* mnemonic;
    Form form;
    uint8_t code;
    uint8_t sources;
    NumberKind kind;
};
const OperationInfo& info_of(Operation operation);

// Half register n is a half of full register n / 2. From kFirstUniformRegister, a wave has one of each.
constexpr uint32_t kLaneRegisters = 192, kFirstUniformRegister = 192, kUniformRegisters = 32;
constexpr uint32_t kIndexRegister = 244, kHandleRegister = 245, kFirstFlag = 248, kNullRegister = 252;
constexpr uint32_t kWaveLanes = 64;
constexpr uint32_t kMostRepeatedNops = 6, kMostIdleCycles = 3;
constexpr int32_t kLargestImmediate = 511;
constexpr uint32_t kFirstSlope = 4; // among a lookup's coordinates
// What an operation on floats can name in place of a constant.
inline constexpr float kTabledFloats[] = {
    0,           0.5f,        1,           2, 2.71828175f, 3.14159274f, 0.318309873f, 0.693147182f,
    1.44269502f, 0.30103001f, 3.32192802f, 4};
// For Instruction::scopes.
constexpr uint8_t kOrdersWrites = 1, kOrdersReads = 2, kOrdersLocal = 4, kOrdersGlobal = 8;

struct Operand {
    // An indexed one adds kIndexRegister to its number.
    enum Kind : uint8_t { None, Register, Constant, Immediate, Tabled, IndexedRegister, IndexedConstant };

    Kind kind = None;
    uint32_t number = 0;
    bool is_half = false;
    uint8_t count = 1; // of consecutive registers
    bool negate = false;
    bool absolute = false;
    bool advances = false; // with each repeat

    bool operator==(const Operand&) const = default;
};

// Sources:
//   a lookup       coordinates; offsets, then the level or bias; handles; kHandleRegister
//   memory         the address; the value, then what an atomic compares with
//   a resource     coordinates or offset; the value; the descriptor's index; kHandleRegister
// An atomic on a resource returns in the register before its value.
struct Instruction {
    Operation operation = Operation::Nop;
    Operand target;
    Operand second_target;
    std::array<Operand, 4> sources;

    bool waits_short = false; // (ss)
    bool waits_long = false;  // (sy)
    bool joins = false;       // (jp): lanes that a branch has parted may meet here
    bool ends_inputs = false;
    bool ends_helpers = false;
    bool saturates = false;
    uint8_t repeat = 0;
    uint8_t idle_cycles = 0;
    Condition condition = Condition::Less;
    Rounding rounding = Rounding::ToZero;
    DataType source_type = DataType::U32;
    DataType type = DataType::U32;
    int32_t offset = 0; // of a branch in instructions, of memory in bytes, of a uniform vector in words
    uint8_t scopes = 0;

    uint8_t mask = 0xf; // of the target's registers
    bool is_3d = false, is_array = false, compares = false, has_offsets = false, projects = false;
    bool is_typed = false;
    bool is_bindless = false, is_divergent = false;
    uint8_t base = 0, texture = 0, sampler = 0;
    uint16_t vectors = 0; // that CopyUniforms moves

    const OperationInfo& info() const { return info_of(operation); }
    bool is(Form form) const { return info().form == form; }
    // Of the first three categories, whose results come after a fixed delay.
    bool is_arithmetic() const { return info().form >= Form::Move && info().form <= Form::Bitwise; }
    bool is_ternary() const { return info().form >= Form::Half && info().form <= Form::Bitwise; }
    bool is_between(Operation first, Operation last) const { return operation >= first && operation <= last; }
    bool is_comparison() const;
    bool branches() const;
    bool has_slopes() const;
    // Whether it reads the other lanes of its quad.
    bool needs_helpers() const;
    // The cycles in which it issues.
    uint32_t cycles() const { return 1u + repeat + idle_cycles + (operation == Operation::Exchange); }
};

constexpr bool is_half(DataType type) {
    return type != DataType::F32 && type != DataType::U32 && type != DataType::S32;
}
NumberKind kind_of(DataType type);

// Gets each record that an instruction is made of.
using RecordVisitor = FunctionRef<void(const BitLayout&, const void*)>;

uint64_t encode(const Instruction& instruction);
// Nothing if the opcode is unknown.
std::optional<Instruction> decode(uint64_t word, RecordVisitor visit);
std::string disassemble(const Instruction& instruction);
// A numbered line for each instruction, up to the end of the program.
std::string disassemble(std::span<const uint64_t> code);

} // namespace tepui::freedreno

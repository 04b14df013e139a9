#pragma once

// An instruction of the execution units, as the back end builds it and as the decoder returns it.

#include "drivers/intel/hardware/eu_table.h"

#include <array>
#include <optional>
#include <vector>

namespace tepui::intel {

constexpr unsigned kRegisterBytes = 32, kRegisterCount = 128;
constexpr unsigned kFirstEndRegister = 112; // the message that ends a thread comes from here or above
constexpr unsigned kNativeBytes = 16, kCompactBytes = 8;
constexpr uint8_t kNoSwizzle = 0b11100100;
constexpr uint8_t kAddressPerRow = 0xff; // as a row stride

constexpr unsigned size_of(Type type) {
    using enum Type;
    switch (type) {
    case UB:
    case B: return 1;
    case UW:
    case W:
    case HF:
    case UV:
    case V: return 2;
    case DF:
    case UQ:
    case Q: return 8;
    default: return 4;
    }
}
constexpr bool is_float(Type type) {
    return type == Type::F || type == Type::HF || type == Type::DF || type == Type::VF;
}
constexpr bool is_signed(Type type) {
    return type == Type::D || type == Type::W || type == Type::B || type == Type::Q || type == Type::V;
}

// Lane n is element (n / width) * row_stride + (n % width) * stride. A target has only a stride.
struct Operand {
    File file = File::Architecture;
    Type type = Type::UD;
    uint32_t number = 0;
    int32_t offset = 0; // in bytes, from the register or from the indirect address
    uint8_t row_stride = 0, width = 1, stride = 0;
    uint8_t swizzle = kNoSwizzle; // within each four lanes, for an instruction in vectors
    bool negated = false, absolute = false;
    std::optional<uint8_t> address_word; // if it is indirect
    uint64_t bits = 0;                   // of an immediate

    bool is(Special which) const {
        return file == File::Architecture && (number & 0xf0) == static_cast<uint32_t>(which);
    }
    bool is_scalar() const { return row_stride == 0 && stride == 0; }
    bool operator==(const Operand&) const = default;
};

struct Message {
    Unit unit = Unit::Null;
    uint32_t descriptor = 0;
    bool descriptor_is_indirect = false;    // in the first address register
    uint32_t extension = 0;                 // a bindless surface, over the second source's length
    std::optional<uint8_t> extension_dword; // of the address register, if that holds it
    bool ends_thread = false;

    static constexpr unsigned kLengthShift = 6, kLengthMask = 0xf;
    bool operator==(const Message&) const = default;
};

struct Instruction {
    Opcode opcode = Opcode::Nop;
    uint8_t lanes = 1;
    uint8_t first_lane = 0; // in the masks and flags
    bool ignores_mask = false;
    bool in_vectors = false; // always, with three sources
    Predicate predicate = Predicate::None;
    bool inverts = false;
    uint8_t flag = 0; // f0.0, f0.1, f1.0 or f1.1
    Condition condition = Condition::None;
    MathFunction function = MathFunction::None;
    bool saturates = false;
    bool writes_accumulator = false;
    uint8_t write_mask = 0xf; // in vectors
    Operand target{.stride = 1};
    std::array<Operand, 3> sources;
    Message message;
    Jump jump;
};

unsigned source_count(const Instruction& instruction);
constexpr bool is_jump(Opcode opcode) {
    return opcode >= Opcode::If && opcode <= Opcode::Halt;
}
constexpr bool is_send(Opcode opcode) {
    return opcode >= Opcode::Send && opcode <= Opcode::Sendsc;
}
constexpr bool is_split_send(Opcode opcode) {
    return opcode == Opcode::Sends || opcode == Opcode::Sendsc;
}
constexpr bool is_logic(Opcode opcode) {
    return opcode >= Opcode::Not && opcode <= Opcode::Xor;
}

using NativeBits = std::array<uint64_t, 2>;

NativeBits encode(const Instruction& instruction);
Instruction decode(const NativeBits& bits);

// Many instructions have a form of half the size.
std::optional<uint64_t> compact(const NativeBits& bits);
// Reads the instruction at the start of the code, in either form. Returns its size, or 0 if it is cut short.
unsigned fetch(std::span<const uint8_t> code, NativeBits& bits);

// Near the syntax of Intel's assembler.
std::string disassemble(const Instruction& instruction);
std::string disassemble(std::span<const uint8_t> code);

} // namespace tepui::intel

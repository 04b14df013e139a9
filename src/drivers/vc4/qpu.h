#pragma once

#include "drivers/vc4/qpu_table.h"

#include <optional>

// A QPU runs one instruction on 16 lanes. Each has an operation for the adder, one for the multiplier, and a
// signal; the four operands share one read of each register file.
namespace tepui::vc4 {

constexpr unsigned kLanes = 16;
constexpr unsigned kFileSize = 32;
constexpr unsigned kAccumulators = 4; // that can be written
constexpr unsigned kBranchDelay = 3;
constexpr unsigned kEndDelay = 2;
constexpr unsigned kSwitchDelay = 2;
constexpr unsigned kSfuDelay = 2;             // until r4 holds the result
constexpr unsigned kUniformsAddressDelay = 2; // until the stream can be read again
constexpr unsigned kTextureFifoSlots = 8;     // one for each write of a lookup, until its result is loaded
constexpr unsigned kVpmReadsPerSetup = 16;
constexpr unsigned kPayloadRegister = 15;  // a fragment shader starts with W in file A's, and Z in file B's
constexpr unsigned kRotateImmediates = 48; // from this code up, they rotate the multiplier's result

enum class File : uint8_t { A, B };

constexpr uint32_t address(Read read) {
    return static_cast<uint32_t>(read);
}
constexpr uint32_t address(Write write) {
    return static_cast<uint32_t>(write);
}
constexpr bool is_sfu(uint32_t target) {
    return target >= address(Write::Reciprocal) && target <= address(Write::Log2);
}
constexpr bool is_texture(uint32_t target) {
    return target >= address(Write::TextureS) && target <= address(Write::TextureBias);
}
constexpr bool is_tile(uint32_t target) {
    return target >= address(Write::StencilSetup) && target <= address(Write::Color);
}
constexpr bool reads_floats(AddOp op) {
    return op >= AddOp::Fadd && op <= AddOp::Ftoi;
}

// It starts out doing nothing.
struct Instruction : Control, Operation {
    Instruction();
    explicit Instruction(uint64_t word);

    uint64_t encode() const;

    bool has_operands() const { return signal != Signal::LoadImmediate && signal != Signal::Branch; }
    bool adder_reads(Mux mux) const { return add_op != AddOp::Nop && (add_a == mux || add_b == mux); }
    bool multiplier_reads(Mux mux) const { return mul_op != MulOp::Nop && (mul_a == mux || mul_b == mux); }
    bool reads(Mux mux) const { return adder_reads(mux) || multiplier_reads(mux); }
    uint32_t read_address(File file) const;
    bool reads(Read read) const;
    uint32_t target(File file) const { return (file == File::A) != swaps_files ? add_target : mul_target; }
    bool writes(Write write) const { return add_target == address(write) || mul_target == address(write); }
    unsigned count_writes(bool (*is_kind)(uint32_t)) const {
        return is_kind(add_target) + is_kind(mul_target);
    }
    bool loads_r4() const { return signal == Signal::LoadColor || signal == Signal::LoadTexel; }
    bool rotates() const { return signal == Signal::SmallImmediate && read_b >= kRotateImmediates; }
    bool uses_tile() const;
    // Of the texture unit, the tile buffer and the special functions. One is allowed.
    unsigned peripheral_accesses() const;

    uint32_t immediate = 0;
    Branch branch;
};

uint32_t small_immediate_value(uint32_t code);
std::optional<uint32_t> small_immediate_code(uint32_t value);

// An instruction on each line.
std::string disassemble(std::span<const uint64_t> code);

} // namespace tepui::vc4

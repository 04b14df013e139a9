#pragma once

#include "compiler/spirv/grammar.h"

#include <span>
#include <string>
#include <vector>

// A module's words, cut into instructions.
namespace tepui::spirv {

using Id = uint32_t;

// Thrown at the first fault, and caught where the instruction at fault is known.
struct Error {
    std::string cause;
};

[[noreturn, gnu::format(printf, 1, 2)]] void fail(const char* format, ...);

inline void require(bool condition, const char* complaint) {
    if (!condition)
        fail("%s", complaint);
}

struct Instruction {
    spv::Op op = spv::OpNop;
    uint32_t offset = 0; // in words, from the start of the module
    const OpInfo* info = nullptr;
    Id type = 0;
    Id result = 0;
    std::span<const uint32_t> operands; // after the type and the result

    size_t size() const { return operands.size(); }
    // Fails if the operand is missing.
    uint32_t operator[](size_t index) const;
    // The literal string that starts at operand `index`, which moves past it.
    std::string string(size_t& index) const;
    // The message for a fault in this instruction.
    std::string describe(const Error& error) const;
};

struct Binary {
    std::vector<uint32_t> words; // in the host's byte order
    std::vector<Instruction> instructions;

    // Returns a message, or an empty string if all is well. Every result id is then defined once.
    std::string read(std::span<const uint8_t> bytes);
};

} // namespace tepui::spirv

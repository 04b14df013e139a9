#pragma once

#include "virtual_gpu/amd/shader/encodings_table.h"
#include "virtual_gpu/amd/shader/wave.h"

#include <algorithm>
#include <memory>

namespace tepui::amd {

// Decoded once, and run many times.
class Instruction {
public:
    virtual ~Instruction() = default;
    virtual void run(Wave& wave) const = 0;

    std::string name; // as the assembler has it, less the encoding's suffix
    uint32_t words = 0;
    int32_t jump = 0; // in words, from the next instruction
    bool ends_path = false;
    bool has_run = false;
};

using Decoded = std::unique_ptr<Instruction>;

template <typename Run>
Decoded instruction(std::string name, uint32_t words, Run run) {
    struct Closure final : Instruction {
        explicit Closure(Run given) : body(std::move(given)) {}
        void run(Wave& wave) const override { body(wave); }
        Run body;
    };
    Decoded decoded = std::make_unique<Closure>(std::move(run));
    decoded->name = std::move(name);
    decoded->words = words;
    return decoded;
}

// The row of a table whose `opcode` this is.
template <typename Row, size_t kCount>
const Row& find_operation(const Row (&table)[kCount], uint32_t opcode, const char* encoding) {
    const Row* found = std::ranges::find(table, opcode, &Row::opcode);
    if (found == std::end(table))
        fault("%s has the unknown opcode 0x%x", encoding, opcode);
    return *found;
}

constexpr unsigned kLongestInstruction = 5;
// An instruction's words, and whatever follows.
using Words = std::array<uint32_t, kLongestInstruction>;

Decoded decode(const Sop1& fields, const Words& words);
Decoded decode(const Sop2& fields, const Words& words);
Decoded decode(const Sopc& fields, const Words& words);
Decoded decode(const Sopk& fields, const Words& words);
Decoded decode(const Sopp& fields, const Words& words);
Decoded decode(const Vop1& fields, const Words& words);
Decoded decode(const Vop2& fields, const Words& words);
Decoded decode(const Vopc& fields, const Words& words);
Decoded decode(const Vop3& fields, const Words& words);
Decoded decode(const Vop3p& fields, const Words& words);
Decoded decode(const Vintrp& fields, const Words& words);
Decoded decode(const Exp& fields, const Words& words);
Decoded decode(const Smem& fields, const Words& words);
Decoded decode(const Ds& fields, const Words& words);
Decoded decode(const Flat& fields, const Words& words);
Decoded decode(const Mubuf& fields, const Words& words);
Decoded decode(const Mtbuf& fields, const Words& words);
Decoded decode(const Mimg& fields, const Words& words);

// A vector operation that moves values between lanes or registers, by its Vop3 opcode; else null.
Decoded decode_lane_move(const Vop3& fields, uint32_t words, uint32_t literal);

} // namespace tepui::amd

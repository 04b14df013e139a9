#pragma once

#include "drivers/vc4/compiler/code.h"

namespace tepui::vc4 {

// Gives each variable a register as the scheduler places its first write, and frees it after its last access.
// r3 is not among them: the scheduler keeps it for operands that an instruction cannot reach.
class Registers {
public:
    static constexpr unsigned kCount = 2 * kFileSize + kAccumulators - 1;

    explicit Registers(const Code& code);

    // Where a variable is, to read it. Any other operand is returned as it is.
    Operand source(const Operand& operand) const;
    // A register of a file cannot be read by the instruction after its write.
    bool is_readable(const Operand& operand, uint32_t time) const;
    bool needs_register(const Op& op) const;
    // Where the operation may write, the best first.
    std::vector<Operand> targets(const Op& op) const;
    unsigned in_use() const { return in_use_; }

    // `target` is the one that it took.
    void place(const Op& op, const Operand& target, uint32_t time);
    void end_block(uint32_t block);

private:
    struct Variable {
        std::optional<unsigned> place; // among kCount
        uint32_t accesses_left = 0;
        uint32_t first_position = 0, last_position = 0, first_block = 0;
        std::optional<uint32_t> held_until; // the end of a loop that uses it, and started after it
        uint32_t readable_at = 0;
        bool needs_file_a = false;
        std::vector<uint32_t> partners; // that an operation reads together with it
    };

    void note_access(const Operand& operand, uint32_t position, uint32_t block, const Code& code);
    std::optional<unsigned> find_free(unsigned first, unsigned count, const Op& op) const;
    void release(Variable& variable);

    std::vector<Variable> variables_;
    std::array<std::optional<uint32_t>, kCount> holders_;
    unsigned in_use_ = 0;
};

} // namespace tepui::vc4

#pragma once

#include "drivers/cpu/simd/value_table.h"
#include "util/hash.h"

#include <optional>
#include <unordered_map>

namespace tepui::cpu::simd {

// Adds instructions to the end of a block, unless they fold to a constant, simplify, or repeat a value that
// is already there. No rule changes a result, except for which NaN it is.
class Folder {
public:
    explicit Folder(Function& function) : function_(function), values_(function) {}

    // Where instructions go. In kNoBlock they still get ids, for code that cannot be reached.
    BlockId block = 0;
    // Off for tests that need every instruction as it was written.
    bool enabled = true;

    Id add(Instr instr);
    Id constant(Type type, uint64_t bits);
    Id constant(Type type, const Lanes& lanes);
    // The bits of a scalar, of a mask, or of each lane of a uniform vector.
    std::optional<uint64_t> bits(Id id) const;

private:
    Id add(Op op, Id a, Id b = 0, Id c = 0) { return add(Instr(op, a, b, c)); }
    Id place(const Instr& instr);
    Id fold(const Instr& instr);
    void fold_address(Instr& instr) const;

    // Each gives the simpler value, or zero. They are in identities.cpp.
    Id simplify(const Instr& instr);
    Id simplify_by_algebra(const Instr& instr);
    Id simplify_scalar(const Instr& instr);
    Id simplify_mask(const Instr& instr);
    Id simplify_select(const Instr& instr);
    Id simplify_float(const Instr& instr);
    Id simplify_integer(const Instr& instr);

    // The first operand of `id`, if that is an `op`.
    Id operand_of(Op op, Id id) const { return function_[id].op == op ? function_[id].args[0] : 0; }
    Id negated(Id id) const;
    uint64_t all_ones(Type type) const;

    Function& function_;
    ValueTable values_;
    std::unordered_map<Lanes, Id, HashBytes> patterns_;
};

} // namespace tepui::cpu::simd

#include "drivers/cpu/simd/folder.h"

#include "drivers/cpu/simd/evaluate.h"
#include "util/float_mode.h"

#include <algorithm>
#include <utility>

namespace tepui::cpu::simd {

Id Folder::add(Instr instr) {
    if (!enabled)
        return place(instr);
    if (instr.has_address())
        fold_address(instr);
    if (instr.kind() == OpKind::Commutative) {
        // Constants go second, so that the rules look for them in one place.
        const auto rank = [&](Id id) { return std::pair(function_[id].is_constant(), id); };
        if (rank(instr.args[0]) > rank(instr.args[1]))
            std::swap(instr.args[0], instr.args[1]);
    }
    if (instr.is_arithmetic() && instr.args[0]) {
        if (const Id folded = fold(instr))
            return folded;
        if (const Id simpler = simplify(instr))
            return simpler;
    }
    if (!instr.is_pure() || block == kNoBlock)
        return place(instr);

    Id& known = values_.entry(instr);
    if (!known || !function_.dominates(function_[known].block, block))
        known = place(instr);
    return known;
}

Id Folder::place(const Instr& instr) {
    return block == kNoBlock ? function_.create(instr) : function_.append(block, instr);
}

Id Folder::constant(Type type, uint64_t bits) {
    Instr instr(Op::constant);
    instr.type = type;
    instr.imm = static_cast<int64_t>(bits & all_ones(type));
    Id& known = values_.entry(instr);
    if (!known)
        known = function_.create(instr);
    return known;
}

Id Folder::constant(Type type, const Lanes& lanes) {
    if (type != Type::Vector)
        return constant(type, scalar_of(lanes));
    if (std::equal(lanes.begin() + 1, lanes.begin() + function_.lanes, lanes.begin()))
        return constant(type, lanes[0]);
    Id& known = patterns_[lanes];
    if (!known) {
        Instr instr(Op::pattern);
        instr.imm = std::ssize(function_.patterns);
        function_.patterns.push_back(lanes);
        known = function_.create(instr);
    }
    return known;
}

std::optional<uint64_t> Folder::bits(Id id) const {
    if (!id || function_[id].op != Op::constant)
        return std::nullopt;
    return function_[id].imm;
}

uint64_t Folder::all_ones(Type type) const {
    if (type == Type::Mask)
        return function_.full_mask();
    return low_bits(type == Type::Vector ? 32 : 64);
}

Id Folder::fold(const Instr& instr) {
    for (Id arg : instr.args)
        if (arg && !function_[arg].is_constant())
            return 0;
    const auto operand = [&](unsigned index) { return function_.constant_lanes(instr.args[index]); };
    const DefaultFloatMode float_mode;
    const Lanes result = evaluate(instr, function_.lanes, operand(0), operand(1), operand(2));
    return constant(instr.type, DefaultFloatMode::settle(result));
}

// Moves constant terms of the base and the index into the offset.
void Folder::fold_address(Instr& instr) const {
    const auto absorb = [&](Id term, int64_t scale) {
        const std::optional<uint64_t> value = bits(term);
        const auto offset = static_cast<int64_t>(instr.imm + value.value_or(0) * scale);
        if (!value || !std::in_range<int32_t>(offset))
            return false;
        instr.imm = offset;
        return true;
    };
    for (unsigned position : {0, 1}) {
        const Instr& part = function_[instr.args[position]];
        if (part.op == Op::s_add && absorb(part.args[1], position ? instr.scale : 1))
            instr.args[position] = part.args[0];
    }
    if (absorb(instr.args[1], instr.scale)) {
        instr.args[1] = 0;
        instr.scale = 1;
    }
}

} // namespace tepui::cpu::simd

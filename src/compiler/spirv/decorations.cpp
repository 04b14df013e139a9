#include "compiler/spirv/decorations.h"

#include "util/bits.h"

namespace tepui::spirv {
namespace {

constexpr Decorations kNone;

uint64_t key(Id id, uint32_t member) {
    return uint64_t{member} << 32 | id;
}

} // namespace

std::optional<uint32_t> Decorations::get(spv::Decoration which) const {
    return has(which) ? std::optional(operands_[which]) : std::nullopt;
}

void Decorations::add(uint32_t which, uint32_t operand) {
    if (which >= kCount)
        return;
    present_.set(static_cast<spv::Decoration>(which));
    operands_[which] = operand;
}

void Decorations::merge(const Decorations& other) {
    for (unsigned which : SetBits(other.present_.bits))
        add(which, other.operands_[which]);
}

const Decorations& DecorationTable::of_member(Id id, uint32_t member) const {
    const auto entry = entries_.find(key(id, member));
    return entry == entries_.end() ? kNone : entry->second;
}

void DecorationTable::add(Id id, uint32_t member, const Instruction& instruction, size_t first_operand) {
    const bool has_operand = instruction.size() > first_operand + 1;
    entries_[key(id, member)].add(instruction[first_operand],
                                  has_operand ? instruction[first_operand + 1] : 0);
}

void DecorationTable::add_group(Id id, uint32_t member, Id group) {
    entries_[key(id, member)].merge(of(group));
}

void DecorationTable::record(const Instruction& instruction) {
    switch (instruction.op) {
    case spv::OpDecorate: return add(instruction[0], kWhole, instruction, 1);
    case spv::OpMemberDecorate: return add(instruction[0], instruction[1], instruction, 2);
    case spv::OpGroupDecorate:
        for (size_t index = 1; index < instruction.size(); ++index)
            add_group(instruction[index], kWhole, instruction[0]);
        return;
    case spv::OpGroupMemberDecorate:
        for (size_t index = 1; index < instruction.size(); index += 2)
            add_group(instruction[index], instruction[index + 1], instruction[0]);
        return;
    default: return;
    }
}

} // namespace tepui::spirv

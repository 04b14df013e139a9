#include "drivers/cpu/simd/value_table.h"

#include <utility>

namespace tepui::cpu::simd {

namespace {

uint32_t hash_of(const Instr& instr) {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    uint64_t hash = (instr.imm + (uint64_t{static_cast<uint8_t>(instr.op)} << 40)) * kGoldenRatio;
    hash = (std::rotl(hash, 32) + instr.args[0] + (uint64_t{instr.args[1]} << 20)) * kGoldenRatio;
    return (std::rotl(hash, 32) + instr.args[2]) * kGoldenRatio >> 32;
}

bool same_value(const Instr& a, const Instr& b) {
    return a.op == b.op && a.type == b.type && a.imm == b.imm && a.args == b.args && a.load == b.load &&
           a.bytes == b.bytes && a.scale == b.scale && a.piece == b.piece;
}

} // namespace

Id& ValueTable::entry(const Instr& instr) {
    if (2 * count_ >= entries_.size())
        grow();
    const uint32_t hash = hash_of(instr);
    for (size_t index = hash;; ++index) {
        Entry& entry = entries_[index & (entries_.size() - 1)];
        if (!entry.id) {
            entry.hash = hash;
            ++count_;
            return entry.id;
        }
        if (entry.hash == hash && same_value(function_[entry.id], instr))
            return entry.id;
    }
}

void ValueTable::grow() {
    const std::vector<Entry> old = std::exchange(entries_, std::vector<Entry>(4 * entries_.size()));
    const size_t mask = entries_.size() - 1;
    for (const Entry& entry : old) {
        if (!entry.id)
            continue;
        size_t index = entry.hash & mask;
        while (entries_[index].id)
            index = (index + 1) & mask;
        entries_[index] = entry;
    }
}

} // namespace tepui::cpu::simd

#pragma once

#include "drivers/cpu/simd/function.h"

namespace tepui::cpu::simd {

// A hash table that finds the latest instruction computing the same value as a given one.
class ValueTable {
public:
    explicit ValueTable(const Function& function) : function_(function), entries_(kInitialSize) {}

    // The entry for the instruction's value: zero if it has none, and then the caller fills it.
    Id& entry(const Instr& instr);

private:
    static constexpr size_t kInitialSize = 512;

    struct Entry {
        uint32_t hash = 0;
        Id id = 0;
    };

    void grow();

    const Function& function_;
    std::vector<Entry> entries_;
    size_t count_ = 0;
};

} // namespace tepui::cpu::simd

#pragma once

#include "drivers/cpu/program/program.h"

#include <algorithm>
#include <cstring>

namespace tepui::cpu {

// The variants that a recording has named lately. It holds them already, so finding one here takes no lock
// and no reference.
template <typename V>
class RecentVariants {
public:
    template <typename Key>
    const V* find(const Program& program, const Key& key, std::span<const ImageClasses> classes) const {
        for (const V* variant : sets_[program.number % kSets]) {
            if (variant && &variant->program == &program &&
                std::memcmp(&variant->key, &key, sizeof(key)) == 0 &&
                std::ranges::equal(variant->classes, classes))
                return variant;
        }
        return nullptr;
    }

    void add(const V& variant) {
        auto& set = sets_[variant.program.number % kSets];
        std::shift_right(set.begin(), set.end(), 1);
        set[0] = &variant;
    }

private:
    static constexpr unsigned kSets = 16;
    static constexpr unsigned kWays = 4;

    std::array<std::array<const V*, kWays>, kSets> sets_{};
};

} // namespace tepui::cpu

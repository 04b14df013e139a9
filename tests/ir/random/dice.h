#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>

namespace tepui::test {

// Random choices that depend on the seed alone, and not on the standard library.
class Dice {
public:
    explicit Dice(uint64_t seed) : state_(seed) {}

    uint64_t bits();
    uint32_t below(uint64_t limit) { return bits() % limit; }
    bool one_in(uint32_t count) { return below(count) == 0; }

    template <typename Items>
    auto pick(const Items& items) {
        return std::data(items)[below(std::size(items))];
    }
    template <typename T>
    T pick(std::initializer_list<T> items) {
        return std::data(items)[below(items.size())];
    }

    // Mostly small numbers and those at the edges of the range.
    uint64_t integer(unsigned bit_size);
    uint64_t float_bits(unsigned bit_size);

private:
    uint64_t state_;
};

} // namespace tepui::test

#pragma once

#include <bit>
#include <cstdint>

namespace tepui {

constexpr uint32_t kWordBytes = sizeof(uint32_t);

template <typename T, typename U>
constexpr T divide_up(T value, U divisor) {
    return (value + static_cast<T>(divisor) - 1) / static_cast<T>(divisor);
}

template <typename T, typename U>
constexpr T align_up(T value, U alignment) {
    return divide_up(value, alignment) * static_cast<T>(alignment);
}

// The lowest `count` bits, for 0 to 64.
constexpr uint64_t low_bits(unsigned count) {
    return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

constexpr int64_t sign_extend(uint64_t value, unsigned bit_size) {
    return static_cast<int64_t>(value << (64 - bit_size)) >> (64 - bit_size);
}

// `for (unsigned index : SetBits(mask))` visits the set bits, lowest first.
class SetBits {
public:
    constexpr explicit SetBits(uint64_t bits) : bits_(bits) {}
    constexpr SetBits begin() const { return *this; }
    constexpr SetBits end() const { return SetBits(0); }
    constexpr unsigned operator*() const { return std::countr_zero(bits_); }
    constexpr void operator++() { bits_ &= bits_ - 1; }
    constexpr bool operator==(const SetBits&) const = default;

private:
    uint64_t bits_;
};

} // namespace tepui

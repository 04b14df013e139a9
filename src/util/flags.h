#pragma once

#include <cstdint>
#include <initializer_list>

namespace tepui {

// A set of the values of an enum that counts up from zero.
template <typename Enum, typename Bits = uint32_t>
struct Flags {
    Bits bits = 0;

    constexpr Flags() = default;
    constexpr Flags(Enum flag) { set(flag); }
    constexpr Flags(std::initializer_list<Enum> flags) {
        for (Enum flag : flags)
            set(flag);
    }

    static constexpr Flags from_bits(unsigned long long bits) {
        Flags flags;
        flags.bits = static_cast<Bits>(bits);
        return flags;
    }
    static constexpr Flags all() { return from_bits(~0ull); }

    constexpr bool has(Enum flag) const { return bits >> static_cast<unsigned>(flag) & 1; }
    constexpr bool has_any(Flags other) const { return bits & other.bits; }
    constexpr bool has_all(Flags other) const { return (bits & other.bits) == other.bits; }
    constexpr bool empty() const { return bits == 0; }

    constexpr void set(Enum flag, bool on = true) {
        const auto bit = static_cast<Bits>(Bits{1} << static_cast<unsigned>(flag));
        bits = static_cast<Bits>(on ? bits | bit : bits & ~bit);
    }

    constexpr Flags operator|(Flags other) const { return from_bits(bits | other.bits); }
    constexpr Flags operator&(Flags other) const { return from_bits(bits & other.bits); }
    constexpr Flags& operator|=(Flags other) { return *this = *this | other; }
    constexpr bool operator==(const Flags&) const = default;
};

} // namespace tepui

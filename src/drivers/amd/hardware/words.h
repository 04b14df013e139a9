#pragma once

#include "util/bit_layout.h"
#include "util/bits.h"

#include <array>
#include <cstring>

namespace tepui::amd {

// What pack() writes. It is on the path of every draw, so it unrolls into a few shifts for each record.
template <typename Record>
[[gnu::always_inline]] inline std::array<uint32_t, Record::kBits / 32> words_of(const Record& record) {
    std::array<uint32_t, Record::kBits / 32> words{};
#pragma GCC unroll 32
    for (const BitField& field : Record::kLayout.fields) {
        uint32_t member = field.fixed_value;
        if (field.kind != BitField::Fixed)
            std::memcpy(&member, reinterpret_cast<const char*>(&record) + field.member_offset,
                        field.kind == BitField::Bool ? 1 : sizeof(member));
        const uint64_t bits = ((member - field.minus) >> field.shift & low_bits(field.width))
                              << field.start % 32;
        words[field.start / 32] |= static_cast<uint32_t>(bits);
        if (field.start % 32 + field.width > 32)
            words[field.start / 32 + 1] |= static_cast<uint32_t>(bits >> 32);
    }
    return words;
}

template <typename Record>
[[gnu::always_inline]] inline uint32_t word_of(const Record& record) {
    static_assert(Record::kBits == 32);
    return words_of(record)[0];
}

} // namespace tepui::amd

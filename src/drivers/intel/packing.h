#pragma once

#include "drivers/intel/hardware/commands.h"

#include <array>
#include <cstring>
#include <utility>
#include <vector>

namespace tepui::intel {

// The entries of the kernel's table of caching policies, as packets name them.
constexpr uint32_t kWriteBack = 2 << 1, kAsMapped = 1 << 1;

template <typename Record>
using Packed = std::array<uint32_t, Record::kBytes / sizeof(uint32_t)>;

template <typename Record, size_t Index>
[[gnu::always_inline]] inline void pack_field(const Record& record, Packed<Record>& words) {
    constexpr BitField kField = Record::kLayout.fields[Index];
    static_assert(kField.start % 32 + kField.width <= 32);
    uint32_t member = kField.fixed_value;
    if constexpr (kField.kind != BitField::Fixed)
        std::memcpy(&member, reinterpret_cast<const char*>(&record) + kField.member_offset,
                    kField.kind == BitField::Bool ? sizeof(bool) : sizeof(member));
    words[kField.start / 32] |= ((member - kField.minus) >> kField.shift & ~0u >> (32 - kField.width))
                                << kField.start % 32;
}

template <typename Record, size_t... Indices>
[[gnu::always_inline]] inline Packed<Record> pack_fields(const Record& record,
                                                         std::index_sequence<Indices...>) {
    Packed<Record> words{};
    (pack_field<Record, Indices>(record, words), ...);
    return words;
}

// As pack(), but unrolled in the caller, where most fields are constants.
template <typename Record>
[[gnu::always_inline]] inline Packed<Record> packed(const Record& record) {
    return pack_fields(record, std::make_index_sequence<Record::kLayout.fields.size()>());
}

// Word by word: a wider copy would wait for the stores that made them.
template <size_t Count>
[[gnu::always_inline]] inline void store_words(uint32_t* to, const std::array<uint32_t, Count>& words) {
#pragma GCC unroll 32
    for (size_t index = 0; index < Count; ++index)
        to[index] = words[index];
}

// With every field's bits zero, which for a count less one is a count of 1.
template <typename Record>
const Record& blank() {
    static const auto kBlank = unpack<Record>(Packed<Record>{}.data());
    return kBlank;
}

template <typename Record>
void append(std::vector<uint32_t>& words, const Record& record) {
    const Packed<Record> more = packed(record);
    words.insert(words.end(), more.begin(), more.end());
}

// The opcode of a packet that each stage has.
template <typename Opcodes>
Opcodes for_stage(std::span<const BitEnumerator> names, Stage stage) {
    return Opcodes{names[static_cast<size_t>(stage)].value};
}

} // namespace tepui::intel

#pragma once

// Packs, unpacks and prints the records of a GPU's table, which generate_layouts.py turns into structs and
// the data below. Bit 0 is the lowest bit of the first byte.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace tepui {

struct BitEnumerator {
    const char* name;
    uint32_t value;
};

struct BitField {
    // A Float of 16 bits is a half. A Fixed field has no member: it identifies the record.
    enum Kind : uint8_t { Uint, Hex, Int, Bool, Float, Enum, Fixed };

    const char* name;
    uint16_t start;
    uint8_t width;
    Kind kind;
    uint8_t shift; // the bits hold (member - minus) >> shift
    uint8_t minus;
    uint16_t member_offset;
    uint32_t fixed_value;
    std::span<const BitEnumerator> enumerators;
};

struct BitLayout {
    const char* name;
    uint32_t bits;
    std::span<const BitField> fields;

    constexpr uint32_t bytes() const { return (bits + 7) / 8; }
};

// Up to 32 bits.
uint32_t read_bits(const void* bytes, size_t start, unsigned width);
void write_bits(void* bytes, size_t start, unsigned width, uint32_t value);

// Null if the value has no name.
const char* enumerator_name(std::span<const BitEnumerator> enumerators, uint32_t value);

void pack_record(const BitLayout& layout, const void* record, void* bytes, size_t first_bit);
void unpack_record(const BitLayout& layout, void* record, const void* bytes, size_t first_bit);

// The first member of the family that fits in `bytes` and whose fixed fields match, or null.
const BitLayout* find_layout(std::span<const BitLayout* const> family, std::span<const uint8_t> bytes);

// "Name field=value ...", without the numbers and flags that are zero.
std::string describe(const BitLayout& layout, const void* bytes, size_t first_bit = 0);

// Writes all of the record's bits, and no others. Each member must fit its field.
template <typename Record>
void pack(const Record& record, void* bytes, size_t first_bit = 0) {
    pack_record(Record::kLayout, &record, bytes, first_bit);
}

template <typename Record>
Record unpack(const void* bytes, size_t first_bit = 0) {
    Record record;
    unpack_record(Record::kLayout, &record, bytes, first_bit);
    return record;
}

template <typename Record>
uint64_t to_word(const Record& record) {
    static_assert(Record::kBits <= 64);
    uint64_t word = 0;
    pack(record, &word);
    return word;
}

template <typename Record>
Record from_word(uint64_t word) {
    static_assert(Record::kBits <= 64);
    return unpack<Record>(&word);
}

} // namespace tepui

#include "util/bit_layout.h"

#include "util/bits.h"
#include "util/half.h"
#include "util/log.h"

#include <algorithm>
#include <cassert>
#include <cstring>

namespace tepui {

namespace {

static_assert(std::endian::native == std::endian::little);

constexpr unsigned kWidest = 32;
constexpr unsigned kHalfWidth = 16;

size_t member_size(const BitField& field) {
    return field.kind == BitField::Bool ? sizeof(bool) : sizeof(uint32_t);
}

uint32_t to_member(const BitField& field, uint32_t bits) {
    if (field.kind == BitField::Float && field.width == kHalfWidth)
        return std::bit_cast<uint32_t>(half_to_float(bits));
    if (field.kind == BitField::Int)
        bits = sign_extend(bits, field.width);
    return (bits << field.shift) + field.minus;
}

uint32_t from_member(const BitField& field, uint32_t member) {
    if (field.kind == BitField::Float && field.width == kHalfWidth)
        return float_to_half(std::bit_cast<float>(member));
    const uint32_t bits = (member - field.minus) >> field.shift & low_bits(field.width);
    assert(field.kind == BitField::Float || to_member(field, bits) == member);
    return bits;
}

std::string value_text(const BitField& field, uint32_t member) {
    if (const char* name = enumerator_name(field.enumerators, member))
        return name;
    switch (field.kind) {
    case BitField::Hex: return strprintf("0x%x", member);
    case BitField::Int: return std::to_string(static_cast<int32_t>(member));
    case BitField::Float: return strprintf("%g", std::bit_cast<float>(member));
    default: return std::to_string(member);
    }
}

} // namespace

uint32_t read_bits(const void* bytes, size_t start, unsigned width) {
    const uint8_t* first = static_cast<const uint8_t*>(bytes) + start / 8;
    uint64_t window = 0;
    for (unsigned bit = 0; bit < start % 8 + width; bit += 8)
        window |= uint64_t{first[bit / 8]} << bit;
    return window >> start % 8 & low_bits(width);
}

void write_bits(void* bytes, size_t start, unsigned width, uint32_t value) {
    uint8_t* byte = static_cast<uint8_t*>(bytes) + start / 8;
    uint64_t window = uint64_t{value} << start % 8;
    for (uint64_t mask = low_bits(width) << start % 8; mask; mask >>= 8, window >>= 8, ++byte)
        *byte = (*byte & ~mask) | (window & mask);
}

const char* enumerator_name(std::span<const BitEnumerator> enumerators, uint32_t value) {
    const auto found = std::ranges::find(enumerators, value, &BitEnumerator::value);
    return found == enumerators.end() ? nullptr : found->name;
}

void pack_record(const BitLayout& layout, const void* record, void* bytes, size_t first_bit) {
    for (unsigned bit = 0; bit < layout.bits; bit += kWidest)
        write_bits(bytes, first_bit + bit, std::min(kWidest, layout.bits - bit), 0);
    for (const BitField& field : layout.fields) {
        uint32_t member = field.fixed_value;
        if (field.kind != BitField::Fixed)
            std::memcpy(&member, static_cast<const char*>(record) + field.member_offset, member_size(field));
        if (const uint32_t bits = from_member(field, member))
            write_bits(bytes, first_bit + field.start, field.width, bits);
    }
}

void unpack_record(const BitLayout& layout, void* record, const void* bytes, size_t first_bit) {
    for (const BitField& field : layout.fields) {
        if (field.kind == BitField::Fixed)
            continue;
        const uint32_t member = to_member(field, read_bits(bytes, first_bit + field.start, field.width));
        std::memcpy(static_cast<char*>(record) + field.member_offset, &member, member_size(field));
    }
}

const BitLayout* find_layout(std::span<const BitLayout* const> family, std::span<const uint8_t> bytes) {
    const auto matches = [&](const BitField& field) {
        return field.kind != BitField::Fixed ||
               read_bits(bytes.data(), field.start, field.width) == field.fixed_value;
    };
    for (const BitLayout* layout : family) {
        if (layout->bytes() <= bytes.size() && std::ranges::all_of(layout->fields, matches))
            return layout;
    }
    return nullptr;
}

std::string describe(const BitLayout& layout, const void* bytes, size_t first_bit) {
    std::string text = layout.name;
    for (const BitField& field : layout.fields) {
        const uint32_t member = to_member(field, read_bits(bytes, first_bit + field.start, field.width));
        if (field.kind == BitField::Fixed || (member == 0 && field.kind != BitField::Enum))
            continue;
        text.append(" ").append(field.name);
        if (field.kind != BitField::Bool)
            text.append("=").append(value_text(field, member));
    }
    return text;
}

} // namespace tepui

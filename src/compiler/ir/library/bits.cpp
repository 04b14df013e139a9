#include "util/bits.h"
#include "compiler/ir/library.h"
#include "compiler/ir/library/exact_scope.h"

namespace tepui::ir::library {
namespace {

// Joins `count` fields from `first` on, each clear above `width` bits, into one integer.
Value join_fields(Builder& b, Value fields, unsigned first, unsigned count, unsigned width) {
    Value word = nullptr;
    for (unsigned index = 0; index < count; ++index) {
        Value field = b.channel(fields, first + index);
        if (field->bit_size != count * width)
            field = b.convert(Op::u2u, field, count * width);
        word = word ? b.ior(word, b.ishl(field, b.imm(index * width))) : field;
    }
    return word;
}

// The bit positions of `count` fields of one width.
Value field_offsets(Builder& b, unsigned count, unsigned width) {
    std::array<uint64_t, kMaxComponents> offsets{};
    for (unsigned index = 0; index < count; ++index)
        offsets[index] = index * width;
    return b.constant(std::span(offsets.data(), count), 32);
}

Value normalized_scale(Builder& b, unsigned width, bool is_signed) {
    return b.imm_float(static_cast<double>(low_bits(width - is_signed)));
}

Value to_word(Builder& b, Value count) {
    return count->bit_size == 32 ? count : b.convert(Op::u2u, count, 32);
}

} // namespace

Value bitfield_extract(Builder& b, Value x, Value offset, Value count, bool is_signed) {
    count = to_word(b, count);
    const Value spare = b.isub(b.imm(x->bit_size), count);
    const Value at_top = b.ishl(x, b.isub(spare, to_word(b, offset)));
    const Value field = is_signed ? b.ishr(at_top, spare) : b.ushr(at_top, spare);
    const Value is_empty = b.ieq(count, b.imm(0));
    return b.bcsel(is_empty, b.imm(0, x->bit_size), field);
}

Value bitfield_insert(Builder& b, Value base, Value insert, Value offset, Value count) {
    offset = to_word(b, offset);
    const Value ones = b.imm(low_bits(base->bit_size), base->bit_size);
    const Value mask = b.ishl(bitfield_extract(b, ones, b.imm(0), count, false), offset);
    const Value kept = b.iand(base, b.inot(mask));
    return b.ior(kept, b.iand(b.ishl(insert, offset), mask));
}

Value find_signed_msb(Builder& b, Value x) {
    return b.find_msb(b.ixor(x, b.ishr(x, b.imm(x->bit_size - 1))));
}

Value bitcast(Builder& b, Value x, unsigned bit_size) {
    if (bit_size == x->bit_size)
        return x;
    std::array<Value, kMaxComponents> parts{};
    unsigned count = 0;
    if (bit_size > x->bit_size) {
        const unsigned ratio = bit_size / x->bit_size;
        for (unsigned lane = 0; lane < x->components; lane += ratio)
            parts[count++] = join_fields(b, x, lane, ratio, x->bit_size);
    } else {
        const Value offsets = field_offsets(b, x->bit_size / bit_size, bit_size);
        for (unsigned lane = 0; lane < x->components; ++lane)
            parts[count++] = b.convert(Op::u2u, b.ushr(b.channel(x, lane), offsets), bit_size);
    }
    return b.vec(std::span(parts.data(), count));
}

Value pack_normalized(Builder& b, Value x, bool is_signed) {
    const ExactScope exact(b);
    const unsigned width = 32 / x->components;
    const Value bounded = is_signed ? clamp(b, x, b.imm_float(-1), b.imm_float(1)) : b.fsat(x);
    const Value integers = b.f2i(b.fround(b.fmul(bounded, normalized_scale(b, width, is_signed))));
    const Value fields = is_signed ? b.iand(integers, b.imm(low_bits(width))) : integers;
    return join_fields(b, fields, 0, x->components, width);
}

Value unpack_normalized(Builder& b, Value word, unsigned components, bool is_signed) {
    const ExactScope exact(b);
    const unsigned width = 32 / components;
    const Value fields =
        bitfield_extract(b, word, field_offsets(b, components, width), b.imm(width), is_signed);
    const Value integers = b.i2f(fields);
    const Value result = b.fdiv(integers, normalized_scale(b, width, is_signed));
    return is_signed ? b.fmax(result, b.imm_float(-1)) : result;
}

Value pack_half(Builder& b, Value x) {
    const ExactScope exact(b);
    return bitcast(b, b.convert(Op::f2f, x, 16), 32);
}

Value unpack_half(Builder& b, Value word) {
    const ExactScope exact(b);
    return b.convert(Op::f2f, bitcast(b, word, 16), 32);
}

} // namespace tepui::ir::library

#include "compiler/lower/io_slots.h"

#include "compiler/analysis/derefs.h"
#include "compiler/ir/library.h"

namespace tepui::compiler {

using namespace ir;

namespace {

Value resize(Builder& b, const Type& type, Value scalar, unsigned bit_size) {
    if (scalar->bit_size == bit_size)
        return scalar;
    if (type.scalar == Scalar::Bool)
        return bit_size == 1 ? b.ine(scalar, b.imm(0)) : b.b2i(scalar);
    const Op conversion = type.scalar == Scalar::Float ? Op::f2f
                          : type.scalar == Scalar::Int ? Op::i2i
                                                       : Op::u2u;
    return b.convert(conversion, scalar, bit_size);
}

} // namespace

void split_io_words(Builder& b, const Type& type, Value vector, FunctionRef<void(Value)> take) {
    for (unsigned lane = 0; lane < vector->components; ++lane) {
        const Value scalar = b.channel(vector, lane);
        const Value words =
            type.bit_size == 64 ? library::bitcast(b, scalar, 32) : resize(b, type, scalar, 32);
        for (unsigned word = 0; word < words->components; ++word)
            take(b.channel(words, word));
    }
}

Value join_io_words(Builder& b, const Type& type, FunctionRef<Value()> next_word) {
    std::array<Value, kMaxComponents> lanes{};
    for (Value& lane : std::span(lanes).first(type.components)) {
        const Value low = next_word();
        lane = type.bit_size == 64 ? library::bitcast(b, b.vec({low, next_word()}), 64)
                                   : resize(b, type, low, type.bit_size);
    }
    return b.vec(std::span(lanes.data(), type.components));
}

std::optional<IoSlot> io_slot(const Variable& variable, const Deref* vector) {
    // Arrays of built-in scalars are packed; each element of another array starts a location.
    if (variable.builtin != Builtin::None)
        return IoSlot{builtin_location(variable.builtin) * kMaxComponents +
                      position_in_variable(vector, &Type::scalar_count)};
    if (variable.location < 0)
        return std::nullopt;
    const uint32_t location = variable.location + position_in_variable(vector, &Type::location_count);
    if (location >= kGenericLocations)
        return std::nullopt;
    return IoSlot{location * kMaxComponents + variable.component};
}

} // namespace tepui::compiler

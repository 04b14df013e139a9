#include "compiler/glsl/sema/expressions.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

using ir::Value;

// One column of a matrix whose diagonal is `diagonal`, which starts with `start` if that is not null.
Value diagonal_column(ir::Builder& b, const Type* type, unsigned column, Value diagonal, Value start) {
    std::array<Value, ir::kMaxComponents> parts{};
    for (unsigned row = 0; row < type->components; ++row) {
        if (start && row < start->components)
            parts[row] = b.channel(start, row);
        else
            parts[row] = row == column ? diagonal : b.zero(1, type->bit_size);
    }
    return b.vec({parts.data(), type->components});
}

Columns from_one(Context& c, const Type* type, const Operand& argument) {
    ir::Builder& b = c.b();
    const Columns given = load_columns(c, convert(c, argument, type));
    if (type->is_vector())
        return one_column(b.splat(given.columns[0], type->components));
    const bool is_resized = argument.type->is_matrix();
    const Value diagonal = is_resized ? b.imm_float(1, type->bit_size) : given.columns[0];
    Columns result{.count = type->length};
    for (unsigned column = 0; column < result.count; ++column)
        result.columns[column] =
            diagonal_column(b, type, column, diagonal, is_resized ? given.columns[column] : nullptr);
    return result;
}

Columns from_components(Context& c, const Type* type, std::span<const Operand> arguments) {
    ir::Builder& b = c.b();
    Columns result;
    std::array<Value, ir::kMaxComponents> parts{}; // of the column being filled
    unsigned part_count = 0;
    unsigned filled = 0;
    const auto is_complete = [&] { return result.count == column_count(type); };
    const auto append = [&](Value vector) {
        for (unsigned first = 0; first < vector->components && !is_complete();) {
            const unsigned count = std::min(vector->components - first, type->components - filled);
            parts[part_count++] = b.channels(vector, first, count);
            first += count;
            filled = (filled + count) % type->components;
            if (filled == 0)
                result.columns[result.count++] = b.vec({parts.data(), std::exchange(part_count, 0)});
        }
    };
    for (const Operand& argument : arguments) {
        if (is_complete())
            c.fail("the constructor of %s has too many arguments", type_name(type).c_str());
        if (type->is_matrix() && argument.type->is_matrix())
            c.fail("a matrix must be the only argument of the constructor of %s", type_name(type).c_str());
        const Columns given = load_columns(c, argument);
        for (unsigned column = 0; column < given.count; ++column)
            append(convert_value(b, given.columns[column], argument.type, type));
    }
    if (!is_complete())
        c.fail("the constructor of %s has too few components", type_name(type).c_str());
    return result;
}

Operand construct_basic(Context& c, const Type* type, std::span<const Operand> arguments) {
    Inheritance from;
    for (const Operand& argument : arguments) {
        if (!is_basic(argument.type))
            c.fail("%s cannot be constructed from %s", type_name(type).c_str(),
                   type_name(argument.type).c_str());
        from.add(argument);
    }
    const PrecisionScope scope(c, from.precision);
    const Type* only = arguments.size() == 1 ? arguments[0].type : ir::void_type();
    const bool is_resized = only->is_matrix() && type->is_matrix();
    if (is_resized)
        c.require({120, 100}, "constructing a matrix from a matrix");
    const bool is_from_one = is_resized || only->is_scalar();
    return make_result(
        c, type, is_from_one ? from_one(c, type, arguments[0]) : from_components(c, type, arguments), from);
}

} // namespace

const Type* complete_sizes(const Type* type, const Type* example) {
    if (!type->is_array() || !example->is_array())
        return type;
    return ir::array_type(complete_sizes(type->element, example->element),
                          type->length ? type->length : example->length);
}

Operand construct_from_children(Context& c, const Type* type, std::span<const Operand> children) {
    const auto count = static_cast<uint32_t>(children.size());
    if (type->is_array() && count)
        type = ir::array_type(complete_sizes(type->element, children[0].type),
                              type->length ? type->length : count);
    if (count != type->length || count == 0)
        c.fail("%s cannot be constructed from %u values", type_name(type).c_str(), count);

    std::vector<Operand> values;
    Inheritance from;
    for (uint32_t index = 0; index < count; ++index)
        from.add(values.emplace_back(
            coerce(c, children[index], type->child(index), "an argument of the constructor")));
    if (is_basic(type))
        return construct_basic(c, type, values);
    if (type->is_struct())
        from.precision = ir::Precision::None;
    if (!from.is_constant) {
        const Operand result = make_temporary(c, type, from.precision);
        for (uint32_t index = 0; index < count; ++index)
            store(c, child(c, result, index), values[index]);
        return result;
    }
    uint64_t* bits = allocate_constant(c, type).data();
    const Operand result{.type = type, .precision = from.precision, .constant = bits};
    for (const Operand& value : values)
        bits = std::copy_n(value.constant, value.type->scalar_count(), bits);
    return result;
}

Operand construct(Context& c, const Type* type, std::span<const Operand> arguments) {
    if (is_void(type->without_arrays()) || type->contains_opaque() ||
        is_subroutine_type(type->without_arrays()))
        c.fail("%s has no constructor", type_name(type).c_str());
    if (type->is_array())
        c.require(kGlsl120, "an array constructor");
    return is_basic(type) ? construct_basic(c, type, arguments) : construct_from_children(c, type, arguments);
}

} // namespace tepui::glsl

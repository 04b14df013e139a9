#include "compiler/glsl/sema/operand.h"

#include "compiler/glsl/input_limits.h"
#include "util/bits.h"

#include <algorithm>
#include <bit>

namespace tepui::glsl {
namespace {

using ir::Op;
using ir::Scalar;

// Returns its number of scalars.
uint32_t count_constant(Context& c, const Type* type) {
    c.constant_scalars += type->scalar_count();
    if (c.constant_scalars > kMaxConstantScalars)
        c.fail("the shader's constants hold more than the limit of %zu scalars", kMaxConstantScalars);
    return type->scalar_count();
}

ir::Variable* constant_variable(Context& c, const Operand& operand) {
    // A constant starts where its first element does, so the type tells them apart.
    for (auto [entry, end] = c.constant_variables.equal_range(operand.constant); entry != end; ++entry) {
        if (entry->second->type == operand.type)
            return entry->second;
    }
    ir::Variable* variable = c.shader.add_variable(ir::Mode::shader_temp, operand.type);
    variable->precision = operand.precision;
    set_initializer(c, *variable, operand);
    c.constant_variables.emplace(operand.constant, variable);
    return variable;
}

void store_lanes(Context& c, const Operand& target, ir::Value value) {
    Lanes spread{.count = target.place->type->components};
    for (uint8_t index = 0; index < target.lanes.count; ++index)
        spread.picks[target.lanes.picks[index]] = index;
    c.b().store(target.place, c.b().swizzle(value, spread.span()), target.lanes.mask(), target.access);
}

// Whether the first index on the way to a place is gl_InvocationID itself.
bool is_of_own_vertex(const ir::Deref* place) {
    while (place->parent() && place->parent()->parent())
        place = place->parent();
    if (place->op != Op::deref_array || place->source(1)->op != Op::load_deref)
        return false;
    const ir::Variable* index = place->source(1)->source(0)->as<ir::Deref>()->variable;
    return index && index->builtin == ir::Builtin::InvocationId;
}

const char* why_read_only(const Operand& target) {
    if (target.is_block())
        return "it is a block";
    switch (target.symbol->storage) {
    case Storage::Const: return "it is const";
    case Storage::In: return "it is an input";
    case Storage::Uniform: return "it is a uniform";
    default: break;
    }
    const Symbol* outermost = target.symbol->instance ? target.symbol->instance : target.symbol;
    if (outermost->is_per_vertex && !is_of_own_vertex(target.place))
        return "its first index must be gl_InvocationID";
    if (target.place->mode == ir::Mode::uniform)
        return "it is or holds an opaque type";
    if (target.access.has(ir::Access::NoWrite))
        return "it is readonly";
    if (target.lanes.has_repeats())
        return "the swizzle repeats a component";
    return nullptr;
}

Op conversion(Scalar from, Scalar to) {
    const bool to_float = to == Scalar::Float;
    switch (from) {
    case Scalar::Bool: return to_float ? Op::b2f : Op::b2i;
    case Scalar::Int: return to_float ? Op::i2f : Op::i2i;
    case Scalar::Uint: return to_float ? Op::u2f : Op::u2u;
    default: return to_float ? Op::f2f : to == Scalar::Int ? Op::f2i : Op::f2u;
    }
}

} // namespace

unsigned Lanes::mask() const {
    unsigned mask = 0;
    for (uint8_t lane : span())
        mask |= 1u << lane;
    return mask;
}

bool Lanes::has_repeats() const {
    return std::popcount(mask()) != count;
}

std::span<uint64_t> allocate_constant(Context& c, const Type* type) {
    return c.arena.make_array<uint64_t>(count_constant(c, type));
}

void set_initializer(Context& c, ir::Variable& variable, const Operand& constant) {
    variable.initializer.assign(constant.constant, constant.constant + count_constant(c, constant.type));
}

Operand make_scalar_constant(Context& c, const Type* type, uint64_t bits) {
    return {.type = type, .constant = c.arena.make<uint64_t>(bits & low_bits(type->bit_size))};
}

Operand make_result(Context& c, const Type* type, const Columns& value, Inheritance from) {
    Operand result{.type = type, .precision = is_boolean(type) ? ir::Precision::None : from.precision};
    const auto is_folded = [](ir::Value column) { return column->op == Op::constant; };
    if (!from.is_constant ||
        !std::all_of(value.columns.begin(), value.columns.begin() + value.count, is_folded)) {
        result.value = value;
        return result;
    }
    uint64_t* bits = allocate_constant(c, type).data();
    result.constant = bits;
    for (unsigned column = 0; column < value.count; ++column)
        bits = std::copy_n(value.columns[column]->as<ir::Constant>()->bits.begin(), type->components, bits);
    return result;
}

Operand make_temporary(Context& c, const Type* type, ir::Precision precision) {
    if (type->scalar_count() > kMaxVariableScalars)
        c.fail("the value is larger than the limit of %u scalars", kMaxVariableScalars);
    ir::Variable* variable = c.b().function.add_local(type);
    variable->precision = precision;
    return {.type = type, .precision = precision, .place = c.b().deref(variable)};
}

int64_t constant_integer(const Context& c, const Operand& operand, const char* what) {
    if (!operand.type->is_scalar() || !is_integer(operand.type))
        c.fail("%s must be an integer, not %s", what, type_name(operand.type).c_str());
    if (!operand.constant)
        c.fail("%s must be a constant expression", what);
    const bool is_signed = operand.type->scalar == Scalar::Int;
    return sign_extend(*operand.constant, is_signed ? operand.type->bit_size : 64);
}

void check_readable(const Context& c, const Operand& operand) {
    if (operand.is_block())
        c.fail("the block '%s' is no value: choose a member", operand.symbol->name->c_str());
    if (is_unsized(operand.type))
        c.fail("an array without a size can only be indexed");
    if (operand.access.has(ir::Access::NoRead) && !operand.type->contains_opaque())
        c.fail("'%s' is writeonly, and cannot be read", operand.symbol->name->c_str());
}

ir::Value load(Context& c, const Operand& vector) {
    return load_columns(c, vector).columns[0];
}

Columns load_columns(Context& c, const Operand& basic) {
    if (basic.value.count)
        return basic.value;
    check_readable(c, basic);
    const PrecisionScope scope(c, basic.precision);
    ir::Builder& b = c.b();
    const Type* type = basic.type;
    Columns result{.count = column_count(type)};
    for (unsigned index = 0; index < result.count; ++index) {
        ir::Value& column = result.columns[index];
        if (basic.constant)
            column =
                b.constant({basic.constant + index * type->components, type->components}, type->bit_size);
        else
            column =
                b.load(type->is_matrix() ? b.deref_child(basic.place, index) : basic.place, basic.access);
        if (basic.lanes.count)
            column = b.swizzle(column, basic.lanes.span());
    }
    return result;
}

ir::Deref* address(Context& c, const Operand& operand) {
    if (operand.constant)
        return c.b().deref(constant_variable(c, operand));
    check_readable(c, operand);
    if (operand.place && !operand.lanes.count)
        return operand.place;
    const Operand copy = make_temporary(c, operand.type, operand.precision);
    store(c, copy, operand);
    return copy.place;
}

Operand capture(Context& c, const Operand& operand) {
    if (!operand.place)
        return operand;
    if (is_basic(operand.type))
        return make_result(c, operand.type, load_columns(c, operand), operand);
    check_readable(c, operand);
    const Storage storage = operand.symbol ? operand.symbol->storage : Storage::Const;
    if (storage == Storage::Const || storage == Storage::In || storage == Storage::Uniform ||
        operand.type->contains_opaque())
        return operand;
    const Operand copy = make_temporary(c, operand.type, operand.precision);
    store(c, copy, operand);
    return copy;
}

Operand as_plain_value(Context& c, const Operand& operand) {
    if (!operand.constant)
        return capture(c, operand);
    if (is_basic(operand.type))
        return {.type = operand.type, .precision = operand.precision, .value = load_columns(c, operand)};
    return {.type = operand.type, .precision = operand.precision, .place = address(c, operand)};
}

void mark_written(const Context& c, const Operand& target) {
    if (!target.symbol)
        c.fail("%s cannot be assigned: it is not an l-value",
               target.constant ? "a constant" : "this expression");
    if (const char* reason = why_read_only(target))
        c.fail("'%s' cannot be assigned: %s", target.symbol->name->c_str(), reason);
    if (is_unsized(target.type))
        c.fail("an array without a size cannot be assigned");
    target.symbol->is_written = true;
}

void store(Context& c, const Operand& target, const Operand& value) {
    ir::Builder& b = c.b();
    if (!is_basic(target.type))
        return b.copy(target.place, address(c, value), target.access | value.access);
    const Columns columns = load_columns(c, value);
    if (target.lanes.count)
        return store_lanes(c, target, columns.columns[0]);
    for (unsigned index = 0; index < columns.count; ++index) {
        ir::Deref* column = target.type->is_matrix() ? b.deref_child(target.place, index) : target.place;
        b.store(column, columns.columns[index], low_bits(ir::kMaxComponents), target.access);
    }
}

ir::Value convert_value(ir::Builder& b, ir::Value value, const Type* from, const Type* kind) {
    const bool keeps_bits = from->scalar == kind->scalar || (is_integer(from) && is_integer(kind));
    if (keeps_bits && from->bit_size == kind->bit_size)
        return value;
    if (kind->scalar != Scalar::Bool)
        return b.convert(conversion(from->scalar, kind->scalar), value, kind->bit_size);
    const ir::Value zero = b.zero(1, from->bit_size);
    return is_integer(from) ? b.ine(value, zero) : b.fne(value, zero);
}

Operand convert(Context& c, const Operand& basic, const Type* kind) {
    const Type* type = with_scalar(basic.type, kind);
    if (type == basic.type)
        return basic;
    Columns value = load_columns(c, basic);
    const PrecisionScope scope(c, basic.precision);
    for (unsigned index = 0; index < value.count; ++index)
        value.columns[index] = convert_value(c.b(), value.columns[index], basic.type, kind);
    return make_result(c, type, value, basic);
}

Operand coerce(Context& c, const Operand& operand, const Type* type, const char* what) {
    if (operand.type == type)
        return operand;
    if (!converts_implicitly(c.language, operand.type, type))
        c.fail("%s has the type %s, which does not convert to %s", what, type_name(operand.type).c_str(),
               type_name(type).c_str());
    return convert(c, operand, type);
}

} // namespace tepui::glsl

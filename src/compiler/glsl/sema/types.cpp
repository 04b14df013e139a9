#include "compiler/glsl/sema/types.h"

#include "compiler/glsl/availability.h"

#include <algorithm>

namespace tepui::glsl {

const Type* scalar_of(const Type* basic) {
    return ir::vector_type(basic->scalar, 1, basic->bit_size);
}

const Type* with_scalar(const Type* shape, const Type* kind) {
    if (shape->scalar == kind->scalar && shape->bit_size == kind->bit_size)
        return shape;
    const Type* column = ir::vector_type(kind->scalar, shape->components, kind->bit_size);
    return shape->is_matrix() ? ir::matrix_type(column, shape->length) : column;
}

const Type* inside_arrays(const Type* shape, const Type* element) {
    return shape->is_array() ? ir::array_type(inside_arrays(shape->element, element), shape->length)
                             : element;
}

bool contains(const Type* type, FunctionRef<bool(const Type*)> test) {
    if (test(type))
        return true;
    if (type->is_array())
        return contains(type->element, test);
    return std::any_of(type->members.begin(), type->members.end(),
                       [&](const ir::Member& member) { return contains(member.type, test); });
}

bool converts_implicitly(const Language& language, const Type* from, const Type* to) {
    if (from == to)
        return true;
    const bool has_same_shape = from->kind == to->kind && from->components == to->components &&
                                column_count(from) == column_count(to);
    if (!is_numeric(from) || !has_same_shape || from->bit_size > to->bit_size ||
        !language.has({120, 0, {EXT_shader_implicit_conversions}}))
        return false;
    switch (to->scalar) {
    case ir::Scalar::Float: return true;
    case ir::Scalar::Int: return from->scalar == ir::Scalar::Int;
    case ir::Scalar::Uint: return is_integer(from) && (is_wide(to) || language.has(kRankedConversions));
    default: return false;
    }
}

} // namespace tepui::glsl

#pragma once

#include "compiler/glsl/language.h"
#include "util/function_ref.h"

// GLSL's view of the IR's types: their names, classes and conversions.
namespace tepui::glsl {

using ir::Type;

struct BuiltinType {
    const Type* type = nullptr; // null if the name is not a type in any version
    Availability available;
    Availability reserved;
};

BuiltinType find_builtin_type(std::string_view name);
// As the source would write it.
std::string type_name(const Type* type);

inline const Type* bool_type(unsigned components = 1) {
    return ir::vector_type(ir::Scalar::Bool, components);
}
inline const Type* int_type(unsigned components = 1) {
    return ir::vector_type(ir::Scalar::Int, components);
}
inline const Type* uint_type(unsigned components = 1) {
    return ir::vector_type(ir::Scalar::Uint, components);
}
inline const Type* float_type(unsigned components = 1) {
    return ir::vector_type(ir::Scalar::Float, components);
}

inline bool is_void(const Type* type) {
    return type->kind == Type::Kind::Void;
}
// A scalar, vector or matrix.
inline bool is_basic(const Type* type) {
    return type->is_vector() || type->is_matrix();
}
inline bool is_numeric(const Type* type) {
    return is_basic(type) && type->scalar != ir::Scalar::Bool;
}
inline bool is_boolean(const Type* type) {
    return type->is_vector() && type->scalar == ir::Scalar::Bool;
}
inline bool is_integer(const Type* type) {
    return is_numeric(type) && type->scalar != ir::Scalar::Float;
}
inline bool is_wide(const Type* type) {
    return is_basic(type) && type->bit_size == 64;
}
inline bool is_unsized(const Type* type) {
    return type->is_array() && type->length == 0;
}
// The only member of a subroutine type. No source can name it.
constexpr std::string_view kSubroutineIndex = "#index";
inline bool is_subroutine_type(const Type* type) {
    return type->is_struct() && type->members[0].name == kSubroutineIndex;
}
inline unsigned column_count(const Type* basic) {
    return basic->is_matrix() ? basic->length : 1;
}

const Type* scalar_of(const Type* basic);
// A vector or matrix like `shape`, of the scalars of `kind`.
const Type* with_scalar(const Type* shape, const Type* kind);
// `element` inside arrays of the sizes that `shape` has.
const Type* inside_arrays(const Type* shape, const Type* element);
// Whether the type, or an element or member at any depth, passes the test.
bool contains(const Type* type, FunctionRef<bool(const Type*)> test);

// Also true for equal types.
bool converts_implicitly(const Language& language, const Type* from, const Type* to);

} // namespace tepui::glsl

#pragma once

#include "compiler/glsl/sema/context.h"
#include "compiler/ir/library.h"

namespace tepui::glsl {

// The columns of a matrix, or a vector as one column.
using Columns = ir::library::Matrix;

inline Columns one_column(ir::Value vector) {
    return {{vector}, 1};
}

struct Lanes {
    std::array<uint8_t, ir::kMaxComponents> picks{};
    uint8_t count = 0;

    std::span<const uint8_t> span() const { return {picks.data(), count}; }
    unsigned mask() const;
    bool has_repeats() const;
};

// The result of an expression: a constant, a computed value, or a place that is read only when needed.
struct Operand {
    const Type* type = nullptr; // never with a layout
    ir::Precision precision = ir::Precision::None;

    // Only for what GLSL calls a constant expression. The bits of each scalar, as in Variable::initializer.
    const uint64_t* constant = nullptr;
    Columns value;

    ir::Deref* place = nullptr;
    Lanes lanes;              // a swizzle of the place, if there are any
    Symbol* symbol = nullptr; // the variable that the place is in; null for a temporary
    ir::AccessFlags access;

    // The instance of an input or output block has no place until a member is chosen. These lead to it.
    std::span<const ir::Value> block_indices;

    bool is_block() const { return symbol && !symbol->members.empty(); }
};

// Marks the instructions built during its life as needing only this precision.
class PrecisionScope {
public:
    PrecisionScope(const Context& c, ir::Precision precision) : builder_(c.b()), saved_(builder_.relaxed) {
        builder_.relaxed = precision == ir::Precision::Low || precision == ir::Precision::Medium;
    }
    PrecisionScope(const PrecisionScope&) = delete;
    PrecisionScope& operator=(const PrecisionScope&) = delete;
    ~PrecisionScope() { builder_.relaxed = saved_; }

private:
    ir::Builder& builder_;
    bool saved_;
};

// What the result of an operation takes from its operands.
struct Inheritance {
    ir::Precision precision = ir::Precision::None;
    bool is_constant = true;

    Inheritance() = default;
    Inheritance(ir::Precision result_precision, bool constant)
        : precision(result_precision), is_constant(constant) {}
    Inheritance(const Operand& operand) { add(operand); }
    Inheritance& add(const Operand& operand) {
        precision = std::max(precision, operand.precision);
        is_constant &= operand.constant != nullptr;
        return *this;
    }
};

// Room for the bits of a constant.
std::span<uint64_t> allocate_constant(Context& c, const Type* type);
void set_initializer(Context& c, ir::Variable& variable, const Operand& constant);
Operand make_scalar_constant(Context& c, const Type* type, uint64_t bits);
// An operation on constant expressions gives one if the builder has folded it.
Operand make_result(Context& c, const Type* type, const Columns& value, Inheritance from);
inline Operand make_result(Context& c, const Type* type, ir::Value value, Inheritance from) {
    return make_result(c, type, one_column(value), from);
}
Operand make_temporary(Context& c, const Type* type, ir::Precision precision);
// The value of a constant expression of a scalar integer type; fails for anything else, naming `what`.
int64_t constant_integer(const Context& c, const Operand& operand, const char* what);

// Fails unless the source may use the whole value.
void check_readable(const Context& c, const Operand& operand);
ir::Value load(Context& c, const Operand& vector);
Columns load_columns(Context& c, const Operand& basic);
// A place that holds the value: the operand's own, or a new one.
ir::Deref* address(Context& c, const Operand& operand);
// The value as it is now, whatever is assigned later. It cannot be assigned.
Operand capture(Context& c, const Operand& operand);
// Likewise, and no constant expression either.
Operand as_plain_value(Context& c, const Operand& operand);

// Fails unless the source may assign to the operand, and records that it does.
void mark_written(const Context& c, const Operand& target);
// Both have one type. The target need not be an l-value.
void store(Context& c, const Operand& target, const Operand& value);

// Converts each component to the scalar type of `kind`, as a constructor does.
ir::Value convert_value(ir::Builder& b, ir::Value value, const Type* from, const Type* kind);
Operand convert(Context& c, const Operand& basic, const Type* kind);
// Converts implicitly, or fails, naming `what` is being converted.
Operand coerce(Context& c, const Operand& operand, const Type* type, const char* what);

} // namespace tepui::glsl

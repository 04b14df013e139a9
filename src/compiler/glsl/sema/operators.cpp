#include "compiler/glsl/sema/expressions.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

using enum TokenKind;
using ir::Op;
using ir::Value;
namespace library = ir::library;

struct Operator {
    TokenKind token;
    Op for_float; // Count if it takes only integers
    Op for_int;
    Op for_uint;
    bool swaps = false;

    Op select(const Type* type) const {
        return type->scalar == ir::Scalar::Float ? for_float
               : type->scalar == ir::Scalar::Int ? for_int
                                                 : for_uint;
    }
};

constexpr Operator kOperators[] = {
    {Plus, Op::fadd, Op::iadd, Op::iadd},
    {Minus, Op::fsub, Op::isub, Op::isub},
    {Star, Op::fmul, Op::imul, Op::imul},
    {Slash, Op::fdiv, Op::idiv, Op::udiv},
    {Percent, Op::Count, Op::irem, Op::umod},
    {BitAnd, Op::Count, Op::iand, Op::iand},
    {BitOr, Op::Count, Op::ior, Op::ior},
    {BitXor, Op::Count, Op::ixor, Op::ixor},
    {ShiftLeft, Op::Count, Op::ishl, Op::ishl},
    {ShiftRight, Op::Count, Op::ishr, Op::ushr},
    {Less, Op::flt, Op::ilt, Op::ult},
    {Greater, Op::flt, Op::ilt, Op::ult, true},
    {LessEqual, Op::fge, Op::ige, Op::uge, true},
    {GreaterEqual, Op::fge, Op::ige, Op::uge},
};

[[noreturn]] void refuse(const Context& c, TokenKind op, const Operand& left, const Operand& right) {
    c.fail("'%s' does not apply to %s and %s", spelling(op), type_name(left.type).c_str(),
           type_name(right.type).c_str());
}

// Gives both the same scalar type, if one converts implicitly to the other's.
bool unify_scalars(Context& c, Operand& left, Operand& right) {
    if (!is_basic(left.type) || !is_basic(right.type))
        return false;
    // A matrix cannot take an integer's type, but neither can its scalar.
    if (converts_implicitly(c.language, scalar_of(right.type), scalar_of(left.type)))
        right = convert(c, right, left.type);
    else if (converts_implicitly(c.language, scalar_of(left.type), scalar_of(right.type)))
        left = convert(c, left, right.type);
    else
        return false;
    return true;
}

Operand componentwise(Context& c, const Operator& op, const Type* type, const Operand& left,
                      const Operand& right, Inheritance from) {
    const Columns x = load_columns(c, left);
    const Columns y = load_columns(c, right);
    const PrecisionScope scope(c, from.precision);
    Columns result{.count = column_count(type)};
    for (unsigned index = 0; index < result.count; ++index) {
        Value sources[] = {x.columns[index % x.count], y.columns[index % y.count]};
        if (op.swaps)
            std::swap(sources[0], sources[1]);
        result.columns[index] = c.b().alu(op.select(left.type), sources);
    }
    return make_result(c, type, result, from);
}

Operand matrix_product(Context& c, const Operand& left, const Operand& right) {
    if (left.type->length != right.type->components)
        refuse(c, Star, left, right);
    const Columns x = load_columns(c, left);
    const Columns y = load_columns(c, right);
    const Inheritance from = Inheritance(left).add(right);
    const PrecisionScope scope(c, from.precision);
    if (left.type->is_vector()) {
        const Type* type = ir::vector_type(ir::Scalar::Float, y.count, left.type->bit_size);
        return make_result(c, type, library::multiply(c.b(), x.columns[0], y), from);
    }
    if (right.type->is_vector())
        return make_result(c, left.type->element, library::multiply(c.b(), x, y.columns[0]), from);
    return make_result(c, ir::matrix_type(left.type->element, y.count), library::multiply(c.b(), x, y), from);
}

Operand shift(Context& c, const Operator& op, const Operand& left, const Operand& right) {
    if (!right.type->is_scalar() && right.type->components != left.type->components)
        refuse(c, op.token, left, right);
    const Inheritance from(left.precision, left.constant && right.constant);
    return componentwise(c, op, left.type, left, convert(c, right, uint_type()), from);
}

Operand arithmetic(Context& c, const Operator& op, Operand left, Operand right) {
    if (op.for_float == Op::Count) {
        if (!c.has(kGpuShader4))
            c.require(kGpuShader4, (std::string("the operator '") + spelling(op.token) + "'").c_str());
        if (!is_integer(left.type) || !is_integer(right.type))
            refuse(c, op.token, left, right);
    }
    if (op.token == ShiftLeft || op.token == ShiftRight)
        return shift(c, op, left, right);
    if (!is_numeric(left.type) || !unify_scalars(c, left, right))
        refuse(c, op.token, left, right);

    const Inheritance from = Inheritance(left).add(right);
    if (precedence(op.token) == precedence(Less)) {
        if (!left.type->is_scalar() || !right.type->is_scalar())
            refuse(c, op.token, left, right);
        return componentwise(c, op, bool_type(), left, right, from);
    }
    const bool has_scalar = left.type->is_scalar() || right.type->is_scalar();
    if (op.token == Star && !has_scalar && (left.type->is_matrix() || right.type->is_matrix()))
        return matrix_product(c, left, right);
    if (!has_scalar && left.type != right.type)
        refuse(c, op.token, left, right);
    return componentwise(c, op, left.type->is_scalar() ? right.type : left.type, left, right, from);
}

Value are_equal(Context& c, const Operand& left, const Operand& right) {
    ir::Builder& b = c.b();
    if (left.type->is_vector()) {
        const Value x = load(c, left);
        const Value y = load(c, right);
        const PrecisionScope scope(c, std::max(left.precision, right.precision));
        return library::all(b, left.type->scalar == ir::Scalar::Float ? b.feq(x, y) : b.ieq(x, y));
    }
    Value all = nullptr;
    for (uint32_t index = 0; index < left.type->length; ++index) {
        c.check_instruction_count();
        const Operand x = child(c, left, index);
        const Value equal = are_equal(c, x, child(c, right, index));
        all = all ? b.iand(all, equal) : equal;
    }
    return all;
}

// Whether =, ==, != and ?: take operands of this type.
void check_whole_value(const Context& c, const Type* type, const char* op) {
    if (type->contains_opaque() || is_unsized(type) || is_subroutine_type(type->without_arrays()))
        c.fail("'%s' does not apply to %s", op, type_name(type).c_str());
    // GLSL 1.10 refuses only arrays themselves, and ES 1.00 structures that hold them too.
    if (!c.has(kGlsl120) && (c.language.es ? contains(type, [](const Type* part) { return part->is_array(); })
                                           : type->is_array()))
        c.require(kGlsl120, (std::string("'") + op + "' on an array").c_str());
}

Operand equality(Context& c, TokenKind op, Operand left, Operand right) {
    unify_scalars(c, left, right);
    if (left.type != right.type || is_void(left.type))
        refuse(c, op, left, right);
    check_whole_value(c, left.type, spelling(op));
    check_readable(c, left);
    check_readable(c, right);
    const Value equal = are_equal(c, left, right);
    return make_result(c, bool_type(), op == Equal ? equal : c.b().inot(equal), Inheritance(left).add(right));
}

const Type* selection_type(const Context& c, const Operand& if_true, const Operand& if_false) {
    if (converts_implicitly(c.language, if_false.type, if_true.type))
        return if_true.type;
    if (converts_implicitly(c.language, if_true.type, if_false.type))
        return if_false.type;
    c.fail("the operands of '?:' have different types, %s and %s", type_name(if_true.type).c_str(),
           type_name(if_false.type).c_str());
}

} // namespace

Operand unary(Context& c, TokenKind op, const Operand& operand) {
    const Type* type = operand.type;
    if (op == Tilde)
        c.require(kGpuShader4, "the operator '~'");
    if (!(op == Not ? type == bool_type() : op == Tilde ? is_integer(type) : is_numeric(type)))
        c.fail("'%s' does not apply to %s", spelling(op), type_name(type).c_str());
    if (op == Plus)
        return capture(c, operand);
    const Op opcode = op != Minus ? Op::inot : is_integer(type) ? Op::ineg : Op::fneg;
    Columns value = load_columns(c, operand);
    const PrecisionScope scope(c, operand.precision);
    for (unsigned index = 0; index < value.count; ++index)
        value.columns[index] = c.b().alu(opcode, {&value.columns[index], 1});
    return make_result(c, type, value, operand);
}

Operand binary(Context& c, TokenKind op, const Operand& left, const Operand& right) {
    if (op == Equal || op == NotEqual)
        return equality(c, op, left, right);
    if (op == Xor) {
        const Value x = condition(c, left, "an operand of '^^'");
        const Value y = condition(c, right, "an operand of '^^'");
        return make_result(c, bool_type(), c.b().ixor(x, y), Inheritance(left).add(right));
    }
    const auto is_wanted = [&](const Operator& row) { return row.token == op; };
    return arithmetic(c, *std::find_if(std::begin(kOperators), std::end(kOperators), is_wanted), left, right);
}

Operand assign(Context& c, const Operand& target, const Operand& value) {
    mark_written(c, target);
    check_whole_value(c, target.type, "=");
    Operand result = coerce(c, value, target.type, "the assigned value");
    if (is_basic(target.type))
        result = capture(c, result);
    store(c, target, result);
    result.precision = target.precision;
    return as_plain_value(c, result);
}

Operand increment(Context& c, TokenKind op, const Operand& target, bool gives_old_value) {
    if (!is_numeric(target.type))
        c.fail("'%s' does not apply to %s", spelling(op), type_name(target.type).c_str());
    const Operand old = capture(c, target);
    const Operand one = convert(c, make_scalar_constant(c, int_type(), 1), target.type);
    const Operand updated = assign(c, target, binary(c, op == Increment ? Plus : Minus, old, one));
    return gives_old_value ? old : updated;
}

Value condition(Context& c, const Operand& operand, const char* what) {
    if (operand.type != bool_type())
        c.fail("%s must be a bool, not %s", what, type_name(operand.type).c_str());
    return load(c, operand);
}

Operand end_selection(Context& c, ir::Construct* branch, const Operand& selector, const Operand& if_true,
                      const Operand& if_false) {
    ir::Builder& b = c.b();
    const Type* type = selection_type(c, if_true, if_false);
    check_whole_value(c, type, "?:");
    const Inheritance from = Inheritance(if_true).add(if_false);
    if (is_void(type) || (from.is_constant && selector.constant)) {
        b.end(branch);
        Operand result = coerce(c, selector.constant && *selector.constant ? if_true : if_false, type, "");
        result.precision = from.precision;
        return result;
    }

    b.move_before(branch);
    Operand result = is_basic(type) ? Operand{type, from.precision} : make_temporary(c, type, from.precision);
    for (const Operand* operand : {&if_true, &if_false}) {
        b.move_to_end(operand == &if_true ? branch->then_region() : branch->else_region());
        if (result.place) {
            store(c, result, *operand);
        } else {
            const Columns value = load_columns(c, convert(c, *operand, type));
            b.break_(branch, {value.columns.data(), value.count});
        }
    }
    b.end(branch);
    for (ir::Phi* phi : branch->results)
        result.value.columns[result.value.count++] = phi;
    return result;
}

} // namespace tepui::glsl

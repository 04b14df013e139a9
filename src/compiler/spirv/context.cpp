#include "compiler/spirv/context.h"

#include "compiler/spirv/bounds.h"
#include "compiler/spirv/instructions.h"

#include <algorithm>

namespace tepui::spirv {
namespace {

const char* class_name(Class which) {
    constexpr const char* kNames[] = {"numbers", "booleans", "integers", "floats"};
    return kNames[static_cast<unsigned>(which)];
}

bool is_vector_of(const ir::Type* type, Class wanted) {
    return type->is_vector() && (wanted == Class::Any || class_of(type) == wanted);
}

unsigned column_count(const ir::Type* type) {
    return type->is_matrix() ? type->length : 1;
}

bool encloses(const ir::Region* outer, const ir::Region* inner) {
    while (inner != outer && inner->parent)
        inner = inner->parent->region;
    return inner == outer;
}

} // namespace

Context::Context(const Options& given_options, ir::Shader& target, std::span<const Instruction> instructions)
    : options(given_options), shader(target), b(target, *target.entry) {
    for (const Instruction& instruction : instructions) {
        type_ids_.resize(std::max<size_t>(type_ids_.size(), instruction.result + 1));
        type_ids_[instruction.result] = instruction.type;
    }
}

Object& Context::object(Id id) {
    if (!is_defined(id))
        fail("%%%u is not defined before this use", id);
    return *objects_[id];
}

void Context::define(Id id, const Object& object) {
    if (id >= objects_.size())
        objects_.resize(id + 1);
    if (!objects_[id])
        objects_[id] = arena.make<Object>();
    *objects_[id] = object;
}

void Context::define_result(const Instruction& instruction, const Object& object) {
    const Type& declared = type(instruction.type);
    const Type* result = object.is_value() ? &declared : declared.pointee;
    require(result && result->laid_out && result->laid_out->without_layout() == object.type,
            "the result type does not suit the operands");
    define(instruction.result, object);
}

void Context::define_result(const Instruction& instruction, const Matrix& columns) {
    const ir::Type* result = value_type(instruction.type);
    bool matches = is_numeric(result) && column_count(result) == columns.count;
    for (Value column : std::span(columns.columns).first(columns.count))
        matches &= column->components == result->components && column->bit_size == result->bit_size;
    require(matches, "the result type does not suit the operands");
    define(instruction.result, numbers(result, columns));
}

void Context::define_result(const Instruction& instruction, Value vector) {
    define_result(instruction, Matrix{{vector}, 1});
}

const Type& Context::type(Id id) {
    const Object& found = object(id);
    if (found.kind != Object::Kind::Type)
        fail("%%%u is not a type", id);
    return *found.declared_type;
}

const Type& Context::type_of(Id value) {
    return type(value < type_ids_.size() ? type_ids_[value] : 0);
}

const ir::Type* Context::value_type(Id id) {
    const Type& found = type(id);
    if (!found.laid_out || found.laid_out == ir::void_type())
        fail("%%%u is not the type of a value", id);
    return found.laid_out->without_layout();
}

const ir::Type* Context::result_vector(const Instruction& instruction, Class wanted) {
    const ir::Type* result = value_type(instruction.type);
    if (!is_vector_of(result, wanted))
        fail("the result is not a scalar or vector of %s", class_name(wanted));
    return result;
}

const Object& Context::operand(Id id) {
    const Object& found = object(id);
    if (found.kind == Object::Kind::Variable)
        resolve_variable(*this, *found.variable);
    if (found.kind < Object::Kind::Pointer)
        fail("%%%u is not a value", id);
    return found;
}

Object& Context::value(Id id) {
    if (const Object& found = operand(id); found.kind == Object::Kind::Pointer)
        return *arena.make<Object>(pointer_value(*this, found.place));
    if (!object(id).is_value())
        fail("%%%u is not a value", id);
    return object(id);
}

Place Context::pointer(Id id) {
    const Object& found = operand(id);
    return found.kind == Object::Kind::Pointer ? found.place : dereference(*this, id);
}

Value Context::vector(Id id, Class wanted, unsigned components) {
    const Object& found = value(id);
    if (!is_vector_of(found.type, wanted))
        fail("%%%u is not a scalar or vector of %s", id, class_name(wanted));
    if (components && found.type->components != components)
        fail("%%%u has %u components, not %u", id, found.type->components, components);
    return columns(found).columns[0];
}

Value Context::word(Id id, unsigned components) {
    const Value integer = vector(id, Class::Integer, components);
    return integer->bit_size == 32 ? integer : b.i2i(integer);
}

Matrix Context::matrix(Id id) {
    const Object& found = value(id);
    if (!found.type->is_matrix())
        fail("%%%u is not a matrix", id);
    return columns(found);
}

uint64_t Context::constant_integer(Id id) {
    const Object& found = value(id);
    if (found.kind != Object::Kind::Constant || !found.type->is_scalar() ||
        class_of(found.type) != Class::Integer)
        fail("%%%u is not a constant integer", id);
    return found.bits[0];
}

Matrix Context::columns(const Object& object) {
    const ir::Type& shape = *object.type;
    Matrix result = {.count = column_count(&shape)};
    for (unsigned index = 0; index < result.count; ++index) {
        result.columns[index] =
            object.kind == Object::Kind::Constant
                ? b.constant(object.bits.subspan(index * shape.components, shape.components), shape.bit_size)
                : in_scope(object.columns.columns[index]);
    }
    return result;
}

Value Context::in_scope(Value value) {
    if (encloses(value->region, &b.region()))
        return value;
    if (const auto* constant = value->as<ir::Constant>())
        return b.constant(std::span(constant->bits).first(value->components), value->bit_size);
    ir::Variable*& variable = escaped_[value];
    if (!variable) {
        const auto scalar = value->bit_size == 1 ? ir::Scalar::Bool : ir::Scalar::Uint;
        variable = b.function.add_local(ir::vector_type(scalar, value->components, value->bit_size));
        ir::Builder at_definition(shader, b.function);
        at_definition.move_after(value);
        at_definition.store(at_definition.deref(variable), value);
    }
    return b.load(b.deref(variable));
}

Storage* Context::add_storage(ir::Variable description) {
    return &storage_.emplace_back(Storage{std::move(description)});
}

Place Context::add_temporary(const ir::Type* type) {
    require_storable(type);
    return {.storage = add_storage({.type = type}), .type = type};
}

void Context::spend(uint64_t amount) {
    spent_ += amount;
    if (spent_ > kMaxExpansion)
        fail("with its calls and constants expanded, the shader is past the limit of %u words",
             kMaxExpansion);
}

Object numbers(const ir::Type* type, const Matrix& columns) {
    return {.kind = Object::Kind::Numbers, .type = type, .columns = columns};
}

void require_same_shape(std::span<const Value> values) {
    const auto is_like_first = [&](Value value) {
        return value->components == values[0]->components && value->bit_size == values[0]->bit_size;
    };
    require(std::ranges::all_of(values, is_like_first), "the operands differ in size");
}

} // namespace tepui::spirv

#include "compiler/spirv/instructions.h"

#include <algorithm>

namespace tepui::spirv {
namespace {

namespace library = ir::library;
using Kind = Object::Kind;
using Indices = std::span<const uint32_t>;

const ir::Type* child_type(const ir::Type* type, uint32_t index) {
    require(type->is_struct() || type->element, "an index goes past the innermost type");
    require(index < type->length, "an index is out of range");
    return type->child(index);
}

// The scalars before child `index`.
size_t scalar_offset(Context& context, const ir::Type* type, uint32_t index) {
    if (!type->is_struct())
        return size_t{index} * type->element->scalar_count();
    context.spend(index);
    size_t offset = 0;
    for (uint32_t member = 0; member < index; ++member)
        offset += type->child(member)->scalar_count();
    return offset;
}

Object one_vector(const ir::Type* type, Value value) {
    return numbers(type, {{value}, 1});
}

Object extract(Context& context, const Object& whole, uint32_t index) {
    const ir::Type* type = child_type(whole.type, index);
    switch (whole.kind) {
    case Kind::Constant:
        return {.kind = Kind::Constant,
                .type = type,
                .bits = whole.bits.subspan(scalar_offset(context, whole.type, index), type->scalar_count())};
    case Kind::Parts: return whole.parts[index];
    case Kind::Stored: return view(context, child(context, whole.place, index));
    default:
        if (whole.type->is_matrix())
            return one_vector(type, whole.columns.columns[index]);
        return one_vector(type, context.b.channel(context.columns(whole).columns[0], index));
    }
}

Object extract(Context& context, Object object, Indices indices) {
    for (uint32_t index : indices)
        object = extract(context, object, index);
    return object;
}

Object insert_in_constant(Context& context, const Object& whole, const Object& part, Indices indices) {
    std::vector<uint64_t> bits(whole.bits.begin(), whole.bits.end());
    const ptrdiff_t offset = extract(context, whole, indices).bits.data() - whole.bits.data();
    std::ranges::copy(part.bits, bits.begin() + offset);
    return make_constant(context, whole.type, bits);
}

Object insert_in_numbers(Context& context, const Object& whole, const Object& part, Indices indices) {
    Matrix matrix = context.columns(whole);
    const Value value = context.columns(part).columns[0];
    Value& column = matrix.columns[whole.type->is_matrix() ? indices[0] : 0];
    column = part.type->is_scalar() ? library::insert(context.b, column, context.b.imm(indices.back()), value)
                                    : value;
    return numbers(whole.type, matrix);
}

Object insert(Context& context, Object& whole, Object& part, Indices indices) {
    const ir::Type* type = whole.type;
    for (uint32_t index : indices)
        type = child_type(type, index);
    require(type == part.type, "the object does not have the type of the part that it replaces");
    if (indices.empty())
        return part;
    if (whole.kind == Kind::Constant && part.kind == Kind::Constant)
        return insert_in_constant(context, whole, part, indices);
    if (is_numeric(whole.type))
        return insert_in_numbers(context, whole, part, indices);
    const Place result = context.add_temporary(whole.type);
    store(context, result, whole);
    Place target = result;
    for (uint32_t index : indices)
        target = child(context, target, index);
    store(context, target, part);
    return view(context, result);
}

Value construct_vector(Context& context, const Instruction& instruction, const ir::Type* type) {
    std::array<Value, ir::kMaxComponents> parts{};
    unsigned components = 0;
    for (size_t index = 0; index < instruction.size(); ++index) {
        const Value part = context.vector(instruction[index], class_of(type));
        components += part->components;
        require(components <= type->components && part->bit_size == type->bit_size,
                "the constituents do not make up the vector");
        parts[index] = part;
    }
    require(components == type->components, "the constituents do not make up the vector");
    return context.b.vec(std::span(parts).first(instruction.size()));
}

Object construct(Context& context, const ir::Type* type, std::span<Object> parts) {
    require((is_aggregate(type) || type->is_matrix()) && parts.size() == type->length,
            "the number of constituents is wrong");
    for (uint32_t index = 0; index < type->length; ++index)
        require(parts[index].type == type->child(index), "a constituent has the wrong type");
    if (type->contains_opaque())
        return {.kind = Kind::Parts, .type = type, .parts = context.arena.copy<Object>(parts)};
    if (type->is_matrix()) {
        Matrix matrix;
        for (const Object& part : parts)
            matrix.columns[matrix.count++] = context.columns(part).columns[0];
        return numbers(type, matrix);
    }
    const Place result = context.add_temporary(type);
    for (uint32_t index = 0; index < type->length; ++index)
        store(context, child(context, result, index), parts[index]);
    return view(context, result);
}

void composite_construct(Context& context, const Instruction& instruction) {
    const ir::Type* type = context.value_type(instruction.type);
    if (type->is_vector())
        return context.define_result(instruction, construct_vector(context, instruction, type));
    std::vector<Object> parts;
    for (Id id : instruction.operands)
        parts.push_back(context.value(id));
    context.define_result(instruction, construct(context, type, parts));
}

Value shuffle(Context& context, const Instruction& instruction) {
    constexpr uint32_t kUndefinedLane = ~0u;
    const ir::Type* type = context.result_vector(instruction);
    const Value first = context.vector(instruction[0], class_of(type));
    const Value second = context.vector(instruction[1], class_of(type));
    const Indices lanes = instruction.operands.subspan(2);
    require(first->bit_size == second->bit_size, "the operands differ in size");
    require(lanes.size() == type->components, "the number of components is wrong");
    std::array<Value, ir::kMaxComponents> picks{};
    for (size_t index = 0; index < lanes.size(); ++index) {
        const uint32_t lane = lanes[index] == kUndefinedLane ? 0 : lanes[index];
        require(lane < first->components + 0u + second->components, "a component is out of range");
        picks[index] = lane < first->components ? context.b.channel(first, lane)
                                                : context.b.channel(second, lane - first->components);
    }
    return context.b.vec(std::span(picks).first(lanes.size()));
}

Value insert_dynamic(Context& context, const Instruction& instruction) {
    const Value vector = context.vector(instruction[0]);
    const Value scalar = context.scalar(instruction[1], Class::Any);
    require(vector->bit_size == scalar->bit_size, "the operands differ in size");
    return library::insert(context.b, vector, context.word(instruction[2]), scalar);
}

} // namespace

void define_pair(Context& context, const Instruction& instruction, Value first, Value second) {
    const ir::Type* type = context.value_type(instruction.type);
    require(type->is_struct() && type->length == 2, "the result is not a struct of two members");
    const auto member = [&](uint32_t index, Value value) {
        const ir::Type* wanted = type->child(index);
        // An exponent may have any size.
        if (wanted->is_vector() && class_of(wanted) == Class::Integer && wanted->bit_size != value->bit_size)
            value = context.b.convert(ir::Op::i2i, value, wanted->bit_size);
        require(wanted->is_vector() && wanted->components == value->components &&
                    wanted->bit_size == value->bit_size,
                "the result type does not suit the operands");
        return one_vector(wanted, value);
    };
    Object parts[] = {member(0, first), member(1, second)};
    context.define_result(instruction, construct(context, type, parts));
}

void translate_select(Context& context, const Instruction& instruction) {
    const ir::Type* type = context.value_type(instruction.type);
    const Value condition = context.vector(instruction[0], Class::Bool);
    Object& if_true = context.value(instruction[1]);
    Object& if_false = context.value(instruction[2]);
    require(if_true.type == type && if_false.type == type, "an operand does not have the result's type");
    require(condition->components == 1 || (type->is_vector() && condition->components == type->components),
            "the condition has the wrong number of components");
    if (const auto known = ir::constant_bits(condition); known && condition->components == 1)
        return context.define_result(instruction, *known ? if_true : if_false);
    if (is_numeric(type)) {
        Matrix result = context.columns(if_true);
        const Matrix other = context.columns(if_false);
        for (unsigned index = 0; index < result.count; ++index)
            result.columns[index] = context.b.bcsel(condition, result.columns[index], other.columns[index]);
        return context.define_result(instruction, result);
    }
    const Place result = context.add_temporary(type);
    ir::Construct* choice = context.b.begin_if(condition);
    store(context, result, if_true);
    context.b.begin_else(choice);
    store(context, result, if_false);
    context.b.end(choice);
    context.define_result(instruction, view(context, result));
}

void translate_composite(Context& context, const Instruction& instruction) {
    const auto define = [&](const auto& result) { context.define_result(instruction, result); };
    switch (instruction.op) {
    case spv::OpVectorExtractDynamic: {
        const Value vector = context.vector(instruction[0]);
        return define(library::extract(context.b, vector, context.word(instruction[1])));
    }
    case spv::OpVectorInsertDynamic: return define(insert_dynamic(context, instruction));
    case spv::OpVectorShuffle: return define(shuffle(context, instruction));
    case spv::OpCompositeConstruct: return composite_construct(context, instruction);
    case spv::OpCompositeExtract:
        return define(extract(context, context.value(instruction[0]), instruction.operands.subspan(1)));
    case spv::OpCompositeInsert:
        return define(insert(context, context.value(instruction[1]), context.value(instruction[0]),
                             instruction.operands.subspan(2)));
    // Values have no layout, so types that match logically are one type.
    case spv::OpCopyLogical:
    case spv::OpCopyObject: return define(context.operand(instruction[0]));
    case spv::OpTranspose: return define(library::transpose(context.b, context.matrix(instruction[0])));
    default: fail_unsupported();
    }
}

} // namespace tepui::spirv

#include "compiler/spirv/instructions.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::spirv {
namespace {

std::optional<uint64_t> specialized_bits(const Context& context, const Instruction& instruction) {
    const auto id = context.decorations.of(instruction.result).get(spv::DecorationSpecId);
    for (const Specialization& specialization : context.options.specializations) {
        if (specialization.id == id)
            return specialization.bits;
    }
    return std::nullopt;
}

Object scalar_constant(Context& context, const ir::Type* type, uint64_t bits) {
    require(type->is_scalar(), "the result is not a scalar");
    bits &= low_bits(type->bit_size);
    return make_constant(context, type, {&bits, 1});
}

Object boolean_constant(Context& context, const Instruction& instruction, bool default_value) {
    const bool value = specialized_bits(context, instruction).value_or(default_value);
    return scalar_constant(context, context.result_vector(instruction, Class::Bool), value);
}

Object number_constant(Context& context, const Instruction& instruction) {
    const ir::Type* type = context.result_vector(instruction);
    require(class_of(type) != Class::Bool, "the result is a boolean");
    const uint64_t high = type->bit_size > 32 ? instruction[1] : 0;
    return scalar_constant(context, type,
                           specialized_bits(context, instruction).value_or(high << 32 | instruction[0]));
}

Object composite_constant(Context& context, const Instruction& instruction) {
    const ir::Type* type = context.value_type(instruction.type);
    require_storable(type);
    require(!type->is_scalar() && instruction.size() == type->length, "the number of constituents is wrong");
    std::vector<uint64_t> bits;
    for (uint32_t index = 0; index < type->length; ++index) {
        const Object& part = context.value(instruction[index]);
        if (part.kind != Object::Kind::Constant || part.type != type->child(index))
            fail("constituent %u is not a constant of the right type", index);
        bits.insert(bits.end(), part.bits.begin(), part.bits.end());
    }
    return make_constant(context, type, bits);
}

// Translates the operation as any other, and reads back what the builder has folded.
Object computed_constant(Context& context, const Instruction& instruction) {
    Instruction operation = instruction;
    operation.info = find_opcode(instruction[0]);
    require(operation.info && operation.info->has_type &&
                (operation.info->op_class == OpClass::Arithmetic ||
                 operation.info->op_class == OpClass::Composite),
            "the operation is not one for constants");
    operation.op = static_cast<spv::Op>(instruction[0]);
    operation.operands = instruction.operands.subspan(1);
    require(operation.size() >= operation.info->required_operands, "an operand is missing");
    translate_instruction(context, operation);

    const Object& result = context.value(instruction.result);
    if (result.kind == Object::Kind::Constant)
        return result;
    require(result.kind == Object::Kind::Numbers, "the result is not constant");
    std::vector<uint64_t> bits;
    for (unsigned column = 0; column < result.columns.count; ++column) {
        for (unsigned row = 0; row < result.type->components; ++row) {
            const auto folded = ir::constant_bits(result.columns.columns[column], row);
            require(folded.has_value(), "the result is not constant");
            bits.push_back(*folded);
        }
    }
    return make_constant(context, result.type, bits);
}

Object evaluate(Context& context, const Instruction& instruction) {
    switch (instruction.op) {
    case spv::OpConstantTrue:
    case spv::OpSpecConstantTrue: return boolean_constant(context, instruction, true);
    case spv::OpConstantFalse:
    case spv::OpSpecConstantFalse: return boolean_constant(context, instruction, false);
    case spv::OpConstant:
    case spv::OpSpecConstant: return number_constant(context, instruction);
    case spv::OpConstantComposite:
    case spv::OpSpecConstantComposite: return composite_constant(context, instruction);
    case spv::OpConstantNull: return null_constant(context, context.value_type(instruction.type));
    case spv::OpSpecConstantOp: return computed_constant(context, instruction);
    default: fail_unsupported();
    }
}

} // namespace

void declare_constant(Context& context, const Instruction& instruction) {
    context.define(instruction.result, evaluate(context, instruction));
}

Object make_constant(Context& context, const ir::Type* type, std::span<const uint64_t> bits) {
    context.spend(bits.size());
    return {.kind = Object::Kind::Constant, .type = type, .bits = context.arena.copy(bits)};
}

Object null_constant(Context& context, const ir::Type* type) {
    require_storable(type);
    return make_constant(context, type, std::vector<uint64_t>(type->scalar_count()));
}

} // namespace tepui::spirv

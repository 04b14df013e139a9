// The integer dot products.

#include "compiler/spirv/instructions.h"
#include "util/bits.h"

namespace tepui::spirv {
namespace {

using ir::Op;

// A scalar is four packed bytes.
Value widened(Context& context, Id id, bool is_signed, unsigned bit_size) {
    ir::Builder& b = context.b;
    Value vector = context.vector(id, Class::Integer);
    if (vector->components == 1) {
        constexpr uint64_t kByteOffsets[] = {0, 8, 16, 24};
        require(vector->bit_size == 32, "a packed operand does not have 32 bits");
        vector = ir::library::bitfield_extract(b, vector, b.constant(kByteOffsets, 32), b.imm(8), is_signed);
    }
    return vector->bit_size == bit_size ? vector : b.convert(is_signed ? Op::i2i : Op::u2u, vector, bit_size);
}

Value saturating_add(ir::Builder& b, Value x, Value y, bool is_signed) {
    const unsigned bits = x->bit_size;
    const Value sum = b.iadd(x, y);
    if (!is_signed)
        return b.bcsel(b.ult(sum, x), b.imm(low_bits(bits), bits), sum);
    const Value overflows = b.ilt(b.iand(b.ixor(sum, x), b.ixor(sum, y)), b.imm(0, bits));
    const Value extreme = b.ixor(b.ishr(x, b.imm(bits - 1)), b.imm(low_bits(bits - 1), bits));
    return b.bcsel(overflows, extreme, sum);
}

} // namespace

void translate_dot_product(Context& context, const Instruction& instruction) {
    ir::Builder& b = context.b;
    const spv::Op op = instruction.op;
    const unsigned bit_size = context.result_vector(instruction, Class::Integer)->bit_size;
    const bool is_signed = op != spv::OpUDot && op != spv::OpUDotAccSat;
    const Value factors[] = {
        widened(context, instruction[0], is_signed, bit_size),
        widened(context, instruction[1], op == spv::OpSDot || op == spv::OpSDotAccSat, bit_size)};
    require_same_shape(factors);
    const Value products = b.alu(Op::imul, factors);
    Value sum = b.channel(products, 0);
    for (unsigned lane = 1; lane < products->components; ++lane)
        sum = b.iadd(sum, b.channel(products, lane));
    if (op >= spv::OpSDotAccSat) {
        const Value terms[] = {sum, context.scalar(instruction[2], Class::Integer)};
        require_same_shape(terms);
        sum = saturating_add(b, terms[0], terms[1], is_signed);
    }
    context.define_result(instruction, sum);
}

} // namespace tepui::spirv

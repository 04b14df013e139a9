#include "linker/fixed_code.h"

#include <climits>

namespace tepui::linker {

using ir::Builder;
using ir::Builtin;
using ir::Mode;
using ir::Value;
using ir::Variable;

const ir::Type* floats(unsigned components) {
    return ir::vector_type(ir::Scalar::Float, components);
}

Variable* declare(Stage& stage, Mode mode, const ir::Type* type, const char* name, Builtin builtin) {
    Variable* variable = stage.find(mode, name);
    if (!variable)
        variable = stage.shader->add_variable(mode, type, name);
    variable->builtin = builtin;
    variable->static_use = true;
    return variable;
}

Value load(Builder& builder, Variable* variable) {
    return builder.load(builder.deref(variable));
}

Value frag_coord(Stage& fragment, Builder& builder) {
    Variable* position = fragment.shader->find_builtin(Mode::system_value, Builtin::FragCoord);
    if (!position)
        position = declare(fragment, Mode::system_value, floats(4), "gl_FragCoord", Builtin::FragCoord);
    return builder.channels(load(builder, position), 0, 2);
}

std::vector<Variable*> float_colors(const Stage& fragment) {
    std::vector<Variable*> colors = fragment.variables(Mode::shader_out);
    std::erase_if(colors, [](const Variable* output) {
        return !output->static_use || output->type->without_arrays()->scalar != ir::Scalar::Float ||
               output->builtin == Builtin::FragDepth;
    });
    return colors;
}

void discard_unless_set(Builder& b, Value bytes, Value bit) {
    Value byte = b.channel(bytes, 0);
    for (unsigned index = 1; index < bytes->components; ++index) {
        const Value is_later = b.fge(bit, b.imm_float(CHAR_BIT));
        byte = b.bcsel(is_later, b.channel(bytes, index), byte);
        bit = b.bcsel(is_later, b.fsub(bit, b.imm_float(CHAR_BIT)), bit);
    }
    // The half keeps an inexact power from changing the bit.
    const Value shifted = b.fmul(b.fadd(byte, b.imm_float(0.5)), b.fexp2(b.fsub(b.imm_float(-1), bit)));
    b.intrinsic(ir::Op::terminate, {b.flt(b.ffract(shifted), b.imm_float(0.5))});
}

} // namespace tepui::linker

#include "compiler/analysis/derefs.h"

#include "compiler/lower/io_slots.h"
#include "compiler/lower/passes.h"

namespace tepui::compiler {

using namespace ir;

namespace {

Value load_vector(Builder& b, const Variable& variable, const Deref* vector, Sampling sampling) {
    const Type& type = *vector->type;
    std::optional<IoSlot> slot = io_slot(variable, vector);
    if (!slot)
        return b.zero(type.components, type.bit_size);

    Immediates imm;
    if (b.shader.stage == Stage::Fragment) {
        const bool can_interpolate = type.scalar == Scalar::Float && type.bit_size != 64;
        imm.interpolation = can_interpolate ? variable.interpolation : Interpolation::Flat;
        imm.sampling = imm.interpolation == Interpolation::Flat ? Sampling::Center : sampling;
    }
    return join_io_words(b, type, [&] {
        imm.location = slot->location();
        imm.component = slot->component();
        ++slot->index;
        return b.intrinsic(Op::load_input, {}, imm, 1);
    });
}

// A value that is linear across the screen, at an offset from the pixel's centre. Its slopes are taken at
// the cursor of `top`, where the whole quad is running.
Value move_linear(Builder& top, Builder& b, Value value, Value offset) {
    Value moved = value;
    for (unsigned axis = 0; axis < 2; ++axis) {
        const Value slope =
            top.intrinsic(axis ? Op::ddy : Op::ddx, {value}, {.fine = true}, value->components, 32);
        moved = b.fadd(moved, b.fmul(slope, b.channel(offset, axis)));
    }
    return moved;
}

Value resize(Builder& b, Value value, unsigned bit_size) {
    return value->bit_size == bit_size ? value : b.convert(Op::f2f, value, bit_size);
}

Value interpolate_at_offset(Builder& b, const Variable& variable, const Deref* vector, Value offset) {
    Builder top = b;
    top.move_to_start(b.function.body);
    const Value position = top.intrinsic(Op::load_system_value, {}, {.builtin = Builtin::FragCoord}, 4);
    // A shader that runs per sample gets its inputs at the sample, and not at the centre.
    const Value middle = top.imm_float(0.5);
    offset = b.fsub(offset, top.fsub(top.ffract(top.channels(position, 0, 2)), middle));
    const Value center = resize(top, load_vector(top, variable, vector, Sampling::Center), 32);
    if (variable.interpolation == Interpolation::NoPerspective)
        return resize(b, move_linear(top, b, center, offset), vector->type->bit_size);

    // FragCoord.w is 1 / w, which is linear, as is a varying times it.
    const Value weight = top.channel(position, 3);
    const Value weighted = move_linear(top, b, top.fmul(center, weight), offset);
    return resize(b, b.fdiv(weighted, move_linear(top, b, weight, offset)), vector->type->bit_size);
}

Value lower_read(Builder& b, const Intrinsic* read, const Variable& variable) {
    const Deref* vector = accessed_deref(read);
    if (read->op == Op::load_deref || variable.interpolation == Interpolation::Flat)
        return load_vector(b, variable, vector, variable.sampling);
    if (read->imm.at == InterpolateAt::Centroid)
        return load_vector(b, variable, vector, Sampling::Centroid);
    Value offset = read->source(1);
    if (read->imm.at == InterpolateAt::Sample) {
        const Value position = b.intrinsic(Op::sample_position, {offset}, {}, 2);
        offset = b.fsub(position, b.imm_float(0.5));
    }
    return interpolate_at_offset(b, variable, vector, offset);
}

// Indices are constants, as lower_indirect_derefs has run.
bool lower_some_inputs(Shader& shader, bool with_builtins) {
    return rewrite_instrs(shader, [&](Builder& b, Instr* instr) {
        const Deref* deref = accessed_deref(instr);
        if (!deref || deref->mode != Mode::shader_in)
            return false;
        const Variable& variable = *deref->root_variable();
        if (!with_builtins && variable.builtin != Builtin::None)
            return false;
        replace(instr, lower_read(build_before(b, instr), instr->as<Intrinsic>(), variable));
        return true;
    });
}

} // namespace

bool lower_varying_inputs(Shader& shader) {
    return lower_some_inputs(shader, false);
}

bool lower_inputs(Shader& shader) {
    return lower_some_inputs(shader, true);
}

} // namespace tepui::compiler

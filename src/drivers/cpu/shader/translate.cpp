#include "drivers/cpu/shader/translate.h"

#include "compiler/ir/combine.h"
#include "drivers/cpu/shader/alu.h"
#include "drivers/cpu/shader/resources.h"
#include "drivers/cpu/shader/subgroups.h"
#include "util/log.h"

#include <chrono>

namespace tepui::cpu {

namespace translation {

namespace {

using ir::Op;

Lanes emit_arithmetic(Context& context, const ir::Instr& instr, unsigned component) {
    Arithmetic alu = {instr.op, instr.source(0)->bit_size, instr.bit_size};
    for (unsigned index = 0; index < instr.source_count; ++index)
        alu.sources[index] = context.get(instr.source(index), component);
    return emit_alu(context.b, alu);
}

Lanes emit_derivative(Context& context, const ir::Intrinsic& instr, unsigned component) {
    const Lanes value = context.get(instr.source(0), component);
    const unsigned step = instr.op == Op::ddx ? 1 : 2; // to the next pixel of the quad
    const auto corner = [&](unsigned side) {
        const auto lane = [&](unsigned own) { return (instr.imm.fine ? own & ~step : 0) | side; };
        const auto pick = [&](Value word) {
            return word ? context.b.quad_swizzle(word, lane(0), lane(1), lane(2), lane(3)) : word;
        };
        return Lanes{pick(value.low), pick(value.high)};
    };
    return emit_alu(context.b, {Op::fsub, instr.bit_size, instr.bit_size, {corner(step), corner(0)}});
}

// A stage gives a built-in as its own type, whichever the shader declared.
Lanes as_result(simd::Builder& b, Value value, const ir::Instr& instr) {
    if ((b.type(value) == simd::Type::Mask) == (instr.bit_size == 1))
        return {value};
    return {instr.bit_size == 1 ? b.ult(b.imm(0), value) : b.mask_to_vector(value)};
}

Value load_system_value(Context& context, ir::Builtin builtin, unsigned component) {
    switch (builtin) {
    case ir::Builtin::HelperInvocation: return context.b.mask_not(context.live());
    case ir::Builtin::SubgroupSize: return context.b.imm(context.b.lanes());
    case ir::Builtin::SubgroupInvocation: return context.b.lane_index();
    default: return context.stage.load_system_value(builtin, component);
    }
}

Lanes read_clock(simd::Builder& b) {
    const auto read = [](uint64_t* time, uint64_t /*unused*/) {
        *time = std::chrono::steady_clock::now().time_since_epoch().count();
    };
    const Value time = b.frame(sizeof(uint64_t));
    b.call(b.scalar(reinterpret_cast<intptr_t>(+read)), time, b.scalar(0));
    return splat_lanes(b, b.load_scalar(time, sizeof(uint64_t), simd::Load::Ordered), 64);
}

Lanes emit_component(Context& context, const ir::Instr& instr, unsigned component) {
    if (ir::is_alu(instr.op))
        return emit_arithmetic(context, instr, component);
    const ir::Intrinsic* intrinsic = instr.as<ir::Intrinsic>();
    if (ir::is_subgroup_op(instr.op))
        return emit_subgroup_op(context, *intrinsic);
    switch (instr.op) {
    case Op::vec: return context.get(instr.source(component));
    case Op::swizzle:
        return context.get(instr.source(0), static_cast<const ir::Swizzle&>(instr).lanes[component]);
    case Op::resource: return {emit_resource(context, *intrinsic)};
    case Op::clock: return read_clock(context.b);
    case Op::ddx:
    case Op::ddy: return emit_derivative(context, *intrinsic, component);
    case Op::load_system_value:
        return as_result(context.b, load_system_value(context, intrinsic->imm.builtin, component), instr);
    case Op::sample_position: {
        const Value position =
            context.stage.load_sample_position(context.get(instr.source(0)).low, component);
        return {position ? position : context.b.imm_float(0.5f)};
    }
    case Op::load_attachment: return {context.stage.load_attachment(intrinsic->imm)};
    case Op::load_input: {
        ir::Immediates immediates = intrinsic->imm;
        immediates.component += component;
        return as_result(context.b, context.stage.load_input(immediates), instr);
    }
    default: internal_error("the CPU driver has no code for %s", ir::info(instr.op).name.data());
    }
}

Operand emit_result(Context& context, const ir::Instr& instr) {
    if (const ir::ImageOp* image = instr.as<ir::ImageOp>())
        return emit_image(context, *image);
    if (instr.op >= Op::load_memory && instr.op <= Op::buffer_size)
        return emit_memory_access(context, static_cast<const ir::Intrinsic&>(instr));
    Operand operand;
    for (unsigned component = 0; component < instr.components; ++component)
        operand[component] = emit_component(context, instr, component);
    return operand;
}

} // namespace

void emit_instr(Context& context, const ir::Instr& instr) {
    switch (instr.op) {
    case Op::constant:
    case Op::undef: return; // made where they are used
    case Op::store_output: return context.set_output(static_cast<const ir::Intrinsic&>(instr));
    case Op::emit_vertex:
        return context.stage.emit_vertex(instr.as<ir::Intrinsic>()->imm.stream, context.writing());
    case Op::end_primitive:
        return context.stage.end_primitive(instr.as<ir::Intrinsic>()->imm.stream, context.writing());
    case Op::terminate:
    case Op::demote: return context.discard(context.get(instr.source(0)).low, instr.op == Op::demote);
    case Op::barrier:
        // A workgroup has one thread, so only the device's scope reaches another.
        if (static_cast<const ir::Intrinsic&>(instr).imm.memory_scope == ir::Scope::Device)
            context.b.fence();
        return;
    default: return context.define(instr, emit_result(context, instr));
    }
}

} // namespace translation

simd::Value translate_shader(simd::Builder& b, const ir::Shader& shader, const ShaderEnvironment& environment,
                             StageInterface& stage, simd::Value bindings, simd::Value active) {
    const translation::Plan plan(shader, false);
    const uint32_t scratch_bytes = translation::scratch_bytes(shader, b.lanes());
    const simd::Value scratch = scratch_bytes ? b.frame(scratch_bytes) : simd::Value();
    return translation::emit_shader({b, shader, plan, environment, stage, bindings, active, scratch});
}

} // namespace tepui::cpu

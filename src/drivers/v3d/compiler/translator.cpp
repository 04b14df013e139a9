#include "drivers/v3d/compiler/translator.h"

namespace tepui::v3d {
namespace {

using ir::Op;

// Workgroups that share a thread differ between its lanes.
std::vector<ir::Instr*> unexpectedly_divergent(const Variant& variant) {
    std::vector<ir::Instr*> values;
    ir::for_each_instr(*variant.shader, [&](ir::Instr* instr) {
        if (instr->op == Op::load_system_value &&
            instr->as<ir::Intrinsic>()->imm.builtin == ir::Builtin::WorkgroupId &&
            variant.program.packs_workgroups())
            values.push_back(instr);
    });
    return values;
}

} // namespace

Translator::Translator(const Variant& variant, Code& code, bool gathers_lookups)
    : variant_(variant), shader_(*variant.shader), e(code, gathers_lookups),
      uniformity_(shader_, unexpectedly_divergent(variant)), values_(shader_.value_count) {}

void Translator::translate() {
    begin_stage();
    translate(shader_.entry->body);
    end_stage();
}

Operand Translator::operand(ir::Value value, unsigned component) {
    switch (value->op) {
    case Op::undef: return e.literal(0);
    case Op::vec: return operand(value->source(component));
    case Op::swizzle: return operand(value->source(0), value->as<ir::Swizzle>()->lanes[component]);
    case Op::constant: {
        const auto bits = static_cast<uint32_t>(value->as<ir::Constant>()->bits[component]);
        return e.literal(value->bit_size == 1 ? -bits : bits);
    }
    default: return values_[value->id][component];
    }
}

void Translator::translate(ir::Instr* instr) {
    if (instr->bit_size == 64)
        throw CompileError{"V3D has no numbers of 64 bits"};
    if (const ir::ImageOp* lookup = instr->as<ir::ImageOp>())
        return look_up(lookup);
    const ir::Intrinsic* intrinsic = instr->as<ir::Intrinsic>();
    const bool is_fragment = shader_.stage == ir::Stage::Fragment;
    switch (instr->op) {
    case Op::constant:
    case Op::undef:
    case Op::vec:
    case Op::swizzle:
    case Op::resource:
    case Op::return_: return;
    case Op::load_input:
        return define(instr, is_fragment ? varyings_[intrinsic->imm.location]
                                         : e.compute(Opcode::LoadRow, e.literal(intrinsic->imm.location)));
    case Op::store_output:
        if (is_fragment)
            return write_fragment_output(intrinsic);
        return e.emit({.opcode = Opcode::StoreRow,
                       .sources = {e.literal(intrinsic->imm.location), operand(instr->source(0))}});
    case Op::load_attachment:
        return define(instr, read_tile(intrinsic->imm.location, intrinsic->imm.component));
    case Op::load_system_value: return read_system_value(intrinsic);
    case Op::load_memory: return load(intrinsic);
    case Op::store_memory:
    case Op::atomic_memory: return store(intrinsic);
    case Op::buffer_size:
        return define(
            instr,
            e.code.uniform({UniformKind::BufferSize, 0,
                            static_cast<uint16_t>(instr->source(0)->as<ir::Intrinsic>()->imm.binding)}));
    case Op::ddx: return define(instr, e.compute(Opcode::FDx, operand(instr->source(0))));
    case Op::ddy:
        return define(instr, e.compute(Opcode::FMul, e.compute(Opcode::FDy, operand(instr->source(0))),
                                       e.code.uniform({UniformKind::FlipScale})));
    case Op::terminate:
    case Op::demote: return discard(instr->source(0));
    case Op::barrier: return barrier(intrinsic);
    default: return define(instr, arithmetic(instr));
    }
}

} // namespace tepui::v3d

#include "drivers/amd/compiler/translator.h"

namespace tepui::amd {

using ir::Op;

Translator::Translator(const vulkan_tier::LinkedProgram& linked, ir::Stage stage)
    : program(linked), shader(linked[stage].shader.get()), usage(&linked[stage].usage) {}

Binary Translator::run(bool with_assembly) {
    build();
    return finish(with_assembly);
}

void Translator::translate_stage(ir::Stage stage) {
    shader = program[stage].shader.get();
    usage = &program[stage].usage;
    values_.assign(shader->value_count, nullptr);
    outputs.clear();
    declare_memory();
    translate(shader->entry->body);
}

void Translator::translate(const ir::Region& region) {
    for (const ir::Instr* instr : region) {
        const ir::Jump* leaving = instr->as<ir::Jump>();
        if (const ir::Construct* construct = instr->as<ir::Construct>())
            translate(*construct);
        else if (instr->op == Op::break_)
            jump(targets_[leaving->target].exit, leaving->target->results, *instr);
        else if (instr->op == Op::continue_)
            jump(targets_[leaving->target].header, leaving->target->header, *instr);
        else if (!leaving)
            values_[instr->id] = translate(*instr);
    }
}

void Translator::jump(LLVMBasicBlockRef target, std::span<ir::Phi* const> phis, const ir::Instr& sources) {
    LLVMBasicBlockRef from = current_block();
    for (const ir::Phi* phi : phis) {
        Value value = get(sources.source(phi->index));
        LLVMAddIncoming(get(phi), &value, &from, 1);
    }
    LLVMBuildBr(builder, target);
}

void Translator::translate(const ir::Construct& construct) {
    const LLVMBasicBlockRef before = current_block();
    const auto block_with = [&](std::span<ir::Phi* const> phis) {
        LLVMPositionBuilderAtEnd(builder, new_block());
        for (const ir::Phi* phi : phis)
            values_[phi->id] = LLVMBuildPhi(builder, type_of(*phi), "");
        return current_block();
    };
    const std::array starts{block_with(construct.header), construct.op == Op::if_ ? new_block() : nullptr};
    const Targets targets = targets_[&construct] = {starts[0], block_with(construct.results)};
    LLVMPositionBuilderAtEnd(builder, before);
    if (construct.op == Op::if_)
        LLVMBuildCondBr(builder, get(construct.source(0)), starts[0], starts[1]);
    else
        jump(targets.header, construct.header, construct);
    for (size_t index = 0; index < construct.regions().size(); ++index) {
        LLVMPositionBuilderAtEnd(builder, starts[index]);
        translate(construct.regions()[index]);
    }
    LLVMMoveBasicBlockAfter(targets.exit, current_block());
    LLVMPositionBuilderAtEnd(builder, targets.exit);
}

Value Translator::translate(const ir::Instr& instr) {
    if (is_alu(instr.op))
        return arithmetic(instr);
    if (const ir::Intrinsic* intrinsic = instr.as<ir::Intrinsic>())
        return translate(*intrinsic);
    if (const ir::ImageOp* image = instr.as<ir::ImageOp>())
        return access_image(*image);
    std::vector<Value> parts(instr.components);
    for (unsigned index = 0; index < parts.size(); ++index) {
        if (const ir::Swizzle* swizzle = instr.as<ir::Swizzle>())
            parts[index] = part(get(instr.source(0)), swizzle->lanes[index]);
        else if (instr.op == Op::vec)
            parts[index] = get(instr.source(index));
        else
            parts[index] =
                number(instr.op == Op::constant ? instr.as<ir::Constant>()->bits[index] : 0, instr.bit_size);
    }
    return join(parts);
}

Value Translator::translate(const ir::Intrinsic& intrinsic) {
    const ir::Immediates& imm = intrinsic.imm;
    switch (intrinsic.op) {
    case Op::load_input: return as_integer(load_input(imm));
    case Op::store_output:
        outputs[{imm.location, imm.component, imm.blend_index}] = get(intrinsic.source(0));
        return nullptr;
    case Op::load_system_value:
        return imm.builtin == ir::Builtin::ViewIndex ? number(0) : as_integer(system_value(imm.builtin));
    case Op::resource: return descriptor_address(intrinsic);
    case Op::buffer_size: return part(descriptor_words(intrinsic.source(0), 0, 4), 2);
    case Op::load_memory:
    case Op::store_memory:
    case Op::atomic_memory: return access_memory(intrinsic);
    case Op::barrier: barrier(imm); return nullptr;
    default: return translate_special(intrinsic);
    }
}

Value Translator::translate_special(const ir::Intrinsic& intrinsic) {
    throw CompileError{"the GPU's " + std::string(stage_name(shader->stage)) + " shaders have no " +
                       std::string(info(intrinsic.op).name)};
}

Value Translator::output(uint32_t location, unsigned component, unsigned blend_index) const {
    const auto found = outputs.find({location, component, blend_index});
    return found == outputs.end() ? nullptr : found->second;
}

void Translator::export_words(unsigned target, std::array<Value, 4> words, bool is_last,
                              bool sets_valid_lanes) {
    unsigned mask = 0;
    for (unsigned index = 0; index < words.size(); ++index) {
        mask |= unsigned{words[index] != nullptr} << index;
        words[index] = words[index] ? as_float(words[index]) : LLVMGetPoison(f32);
    }
    call("amdgcn.exp.f32", nothing,
         {number(target), number(mask), words[0], words[1], words[2], words[3], number(is_last, 1),
          number(sets_valid_lanes, 1)});
}

Value Translator::lane_index() {
    return call("amdgcn.mbcnt.hi", i32,
                {number(~0u), call("amdgcn.mbcnt.lo", i32, {number(~0u), number(0)})});
}

Value Translator::derivative(Value value, bool in_y, bool is_fine) {
    const unsigned step = in_y ? 2 : 1, kept = is_fine ? 3 & ~step : 0;
    const auto neighbour = [&](unsigned offset) {
        unsigned pattern = 0;
        for (unsigned lane = 0; lane < 4; ++lane)
            pattern |= ((lane & kept) + offset) << 2 * lane;
        return as_float(apply("amdgcn.update.dpp", {LLVMGetPoison(i32), as_integer(value), number(pattern),
                                                    number(0xf), number(0xf), number(1, 1)}));
    };
    return apply("amdgcn.wqm", {binary(LLVMFSub, neighbour(step), neighbour(0))});
}

} // namespace tepui::amd

#include "drivers/freedreno/compiler/translator.h"

#include "compiler/ir/builder.h"
#include "drivers/gpu_base/compile_error.h"
#include "util/log.h"

#include <algorithm>

namespace tepui::freedreno {

using ir::Op;
namespace backend = compiler::backend;

namespace {

bool terminates(const ir::Shader& shader) {
    bool found = false;
    ir::for_each_instr(shader.entry->body,
                       [&](const ir::Instr* instr) { found |= instr->op == Op::terminate; });
    return found;
}

std::vector<uint32_t> loop_depths(std::span<const backend::BasicBlock> blocks) {
    std::map<uint32_t, uint32_t> loop_ends;
    for (uint32_t index = 0; index < blocks.size(); ++index) {
        if (const auto& branch = blocks[index].branch; branch && branch->target <= index)
            loop_ends[branch->target] = index;
    }
    std::vector<uint32_t> depths(blocks.size());
    for (const auto& [first, last] : loop_ends) {
        for (uint32_t index = first; index <= last; ++index)
            ++depths[index];
    }
    return depths;
}

} // namespace

Translator::Translator(const Shaders& program, const ir::Shader& shader, const VariantKey& key,
                       Binary& binary)
    : program_(program), shader_(shader), key_(key), binary_(binary),
      out_(binary, shader.stage == ir::Stage::Compute ? kComputeConstantWords : kConstantWords),
      values_(shader.value_count) {}

Translator::Components& Translator::value(ir::Value ir_value) {
    Components& components = values_[ir_value->id];
    for (unsigned index = 0; ir_value->op == Op::phi && index < ir_value->components; ++index) {
        if (components[index].kind == Operand::None)
            components[index] = out_.code.add_variable({.is_half = ir_value->bit_size == 16, .is_phi = true});
    }
    return components;
}

void Translator::define(const ir::Instr& instr, const Operand& vector) {
    for (unsigned index = 0; index < instr.components; ++index)
        values_[instr.id][index] = component_of(vector, index);
}

bool Translator::is_only_narrowed(const ir::Instr& instr) {
    for (const ir::Use* use = instr.first_use; use; use = use->next) {
        const ir::Instr& user = *use->user;
        if (user.op == Op::swizzle ? !is_only_narrowed(user) : user.op != Op::f2f || user.exact)
            return false;
    }
    return true;
}

void Translator::translate(ir::Instr& instr) {
    if (instr.bit_size == 8 || instr.bit_size == 64)
        throw gpu_base::CompileError{strprintf("the driver has no numbers of %u bits", instr.bit_size)};
    Components& result = values_[instr.id];
    const ir::Intrinsic* intrinsic = instr.as<ir::Intrinsic>();
    switch (instr.op) {
    case Op::constant:
    case Op::undef:
        for (unsigned index = 0; index < instr.components; ++index)
            result[index] = literal(ir::constant_bits(&instr, index).value_or(0), instr.bit_size == 16);
        return;
    case Op::vec:
        for (unsigned index = 0; index < instr.components; ++index)
            result[index] = scalar(instr.source(index));
        return;
    case Op::swizzle:
        for (unsigned index = 0; index < instr.components; ++index)
            result[index] = value(instr.source(0))[instr.as<ir::Swizzle>()->lanes[index]];
        return;
    case Op::load_input:
        result[0] =
            shader_.stage == ir::Stage::Vertex
                ? input(intrinsic->imm.location, intrinsic->imm.component)
                : read_varying(program_.layout.find(intrinsic->imm.location, intrinsic->imm.component),
                               intrinsic->imm, is_only_narrowed(instr));
        return;
    case Op::store_output: return stores_.push_back(intrinsic);
    case Op::load_system_value: result = system_value(intrinsic->imm.builtin); return;
    case Op::sample_position: result = sample_position(scalar(instr.source(0))); return;
    case Op::ddx:
    case Op::ddy: return slope(*intrinsic);
    case Op::resource: return;
    case Op::load_memory: return load(*intrinsic);
    case Op::store_memory: return store(*intrinsic);
    case Op::atomic_memory: return atomic(*intrinsic);
    case Op::buffer_size:
        result[0] = out_.compute(
            Operation::ShiftLeft,
            {component_of(query(Operation::QueryElements, entry_of(instr.source(0))), 0), literal(2)});
        return;
    case Op::barrier: return barrier(intrinsic->imm);
    case Op::tex_sample:
    case Op::tex_gather:
    case Op::tex_query_lod: return sample(*instr.as<ir::ImageOp>());
    case Op::tex_fetch: return fetch(*instr.as<ir::ImageOp>());
    case Op::tex_size:
    case Op::tex_levels:
    case Op::tex_samples: return measure(*instr.as<ir::ImageOp>());
    case Op::image_load:
    case Op::image_store:
    case Op::image_atomic: return access_image(*instr.as<ir::ImageOp>());
    default: result[0] = arithmetic(instr);
    }
}

// They happen at once, so a phi that is also a source is saved first.
void Translator::copy_phis(std::span<const backend::PhiCopy> copies) {
    std::vector<std::pair<Operand, Operand>> moves;
    for (const auto& [phi, source] : copies) {
        for (unsigned index = 0; index < phi->components; ++index)
            moves.emplace_back(value(const_cast<ir::Phi*>(phi))[index], value(source)[index]);
    }
    for (auto move = moves.begin(); move != moves.end(); ++move) {
        Operand& source = move->second;
        const auto overwrites = [&](const auto& earlier) { return earlier.first.number == source.number; };
        if (is_variable(source) && std::any_of(moves.begin(), move, overwrites)) {
            const Operand saved = out_.variable(source.is_half);
            out_.move(saved, std::exchange(source, saved));
        }
    }
    for (const auto& [phi, source] : moves)
        out_.move(phi, source);
}

Operand Translator::test(ir::Value condition) {
    Operand flag = {Operand::Register, kFirstFlag};
    if (condition->op == Op::inot) {
        flag = test(condition->source(0));
        flag.negate = !flag.negate;
    } else if (condition->op >= Op::feq && condition->op <= Op::uge) {
        compare(flag, *condition);
    } else {
        out_.compute_into(flag, Operation::CompareS, {scalar(condition), literal(0)}, Condition::NotEqual);
    }
    return flag;
}

Code Translator::run() {
    place_constants();
    const std::vector<backend::BasicBlock> blocks = backend::split_into_blocks(shader_);
    const std::vector<uint32_t> depths = loop_depths(blocks);
    const bool may_terminate = terminates(shader_);
    std::vector<bool> is_target(blocks.size());
    for (const backend::BasicBlock& block : blocks) {
        if (block.branch && block.branch->target != backend::kDiscardBlock)
            is_target[block.branch->target] = true;
    }
    std::vector<int32_t> placed; // by the index of the IR's block, and then that of the end
    out_.start_block(0);
    bool has_branched = false, leaves_early = false;
    for (uint32_t index = 0; index < blocks.size(); ++index) {
        if (std::exchange(has_branched, false) || is_target[index])
            out_.start_block(depths[index]);
        placed.push_back(static_cast<int32_t>(out_.code.blocks.size() - 1));
        block_ = blocks[index].instrs;
        for (ir::Instr* instr : block_)
            translate(*instr);
        copy_phis(blocks[index].copies);
        const std::optional<backend::Branch>& branch = blocks[index].branch;
        if (!branch)
            continue;
        Operand flag = branch->condition ? test(branch->condition) : Operand{};
        flag.negate ^= branch->condition && branch->inverted;
        const bool discards = branch->target == backend::kDiscardBlock;
        if (discards)
            out_.emit({.operation = Operation::Kill, .sources = {flag}});
        // A killed lane goes on as a helper, which might never leave a loop.
        has_branched = !discards || (may_terminate && depths[index]);
        leaves_early |= discards && has_branched;
        if (has_branched)
            out_.emit({.operation = branch->condition ? Operation::Branch : Operation::Jump,
                       .sources = {flag},
                       .offset = static_cast<int32_t>(discards ? blocks.size() : branch->target)});
    }
    if (shader_.stage == ir::Stage::Vertex)
        write_vertex_outputs();
    else if (shader_.stage == ir::Stage::Fragment)
        write_fragment_outputs();
    if (leaves_early)
        out_.start_block(0);
    placed.push_back(static_cast<int32_t>(out_.code.blocks.size() - 1));
    for (Block& block : out_.code.blocks) {
        if (!block.instructions.empty() && block.instructions.back().branches())
            block.instructions.back().offset = placed[block.instructions.back().offset];
    }
    return std::move(out_.code);
}

} // namespace tepui::freedreno

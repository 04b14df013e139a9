#include "drivers/vc4/compiler/translator.h"

#include <algorithm>

namespace tepui::vc4 {

namespace {

// What the region gives to its `if`, unless it leaves for the loop around that.
const ir::Instr* yield_of(const ir::Region& region) {
    return region.last->as<ir::Jump>()->target == region.parent ? region.last : nullptr;
}

bool continues_early(const ir::Construct& loop) {
    for (const ir::Jump* jump = loop.first_jump; jump; jump = jump->next_to_target) {
        if (jump->op == ir::Op::continue_ && jump->region->parent != &loop)
            return true;
    }
    return false;
}

} // namespace

Translator::Translator(const ir::Shader& shader, const TextureKeys& textures)
    : shader_(shader), textures_(textures), values_(shader.value_count) {}

ir::Value Translator::output(uint32_t location, unsigned component) const {
    const auto found = outputs_.find({location, component});
    return found == outputs_.end() ? nullptr : found->second;
}

Operand Translator::get(ir::Value value, unsigned component) const {
    return value ? values_[value->id][component] : literal(0);
}

Components Translator::load_system_value(ir::Builtin) {
    throw CompileError{"a shader reads a built-in variable that VideoCore IV does not have"};
}

void Translator::translate(const ir::Region& region) {
    for (const ir::Instr* instr : region)
        translate(*instr);
}

void Translator::translate(const ir::Instr& instr) {
    using enum ir::Op;
    Components& result = values_[instr.id];
    const ir::Intrinsic* intrinsic = instr.as<ir::Intrinsic>();
    if (instr.components && instr.bit_size != 1 && instr.bit_size != 32)
        throw CompileError{"VideoCore IV computes only in 32 bits"};
    switch (instr.op) {
    case constant:
        for (unsigned lane = 0; lane < instr.components; ++lane) {
            const auto bits = static_cast<uint32_t>(instr.as<ir::Constant>()->bits[lane]);
            result[lane] = literal(instr.bit_size == 1 ? -bits : bits);
        }
        break;
    case undef: result.fill(literal(0)); break;
    case vec:
    case swizzle:
        for (unsigned lane = 0; lane < instr.components; ++lane)
            result[lane] = instr.op == vec ? get(instr.source(lane))
                                           : get(instr.source(0), instr.as<ir::Swizzle>()->lanes[lane]);
        break;
    case if_: translate_if(*instr.as<ir::Construct>()); break;
    case loop: translate_loop(*instr.as<ir::Construct>()); break;
    case break_:
    case continue_: translate_jump(*instr.as<ir::Jump>()); break;
    case terminate:
    case demote: discard(instr); break;
    case return_:
    case resource: break;
    case load_input: result[0] = this->load_input(intrinsic->imm); break;
    case load_system_value: result = this->load_system_value(intrinsic->imm.builtin); break;
    case load_memory: result[0] = this->load_memory(*intrinsic); break;
    case store_output: outputs_[{intrinsic->imm.location, intrinsic->imm.component}] = instr.source(0); break;
    case tex_sample: result = sample(*instr.as<ir::ImageOp>()); break;
    default: result[0] = arithmetic(instr);
    }
}

void Translator::translate_if(const ir::Construct& construct) {
    const ir::Value condition = construct.source(0);
    const auto& [then_region, else_region] = construct.region_storage;
    path_.push_back({condition, true});
    translate(then_region);
    path_.back().is_taken = false;
    translate(else_region);
    path_.pop_back();

    const ir::Instr *taken = yield_of(then_region), *other = yield_of(else_region);
    for (const ir::Phi* phi : construct.results) {
        Operand& result = values_[phi->id][0];
        if (taken && other)
            result = select(test(condition), get(taken->source(phi->index)), get(other->source(phi->index)));
        else
            result = get(taken ? taken->source(phi->index) : other ? other->source(phi->index) : nullptr);
    }
}

void Translator::translate_loop(const ir::Construct& loop) {
    const Operand absent = absent_lanes();
    const Operand left = discarded_ ? alu(AddOp::Or, absent, *discarded_) : copy(absent);
    for (const ir::Phi* phi : loop.header)
        values_[phi->id][0] = copy(get(loop.source(phi->index)));
    // A result needs its register from the start, since a lane may give it in any iteration.
    for (const ir::Phi* phi : loop.results)
        values_[phi->id][0] = copy(literal(0));

    start_block();
    const auto start = static_cast<uint32_t>(code.blocks.size() - 1);
    loops_.push_back({left, continues_early(loop) ? copy(left) : left, path_.size()});
    translate(loop.region_storage[0]);
    loops_.pop_back();
    set_flags(AddOp::Or, left, left);
    code.blocks.back().loop_start = start;
    start_block();
}

void Translator::translate_jump(const ir::Jump& jump) {
    if (jump.target->op != ir::Op::loop)
        return;
    const Loop loop = loops_.back();
    const bool is_break = jump.op == ir::Op::break_;
    // The header's values may be changing places.
    std::vector<Operand> values;
    for (unsigned index = 0; index < jump.source_count; ++index) {
        const Operand value = get(jump.source(index));
        const auto is_earlier = [&](const ir::Phi* phi) {
            return phi->index < index && value == values_[phi->id][0];
        };
        values.push_back(!is_break && std::ranges::any_of(jump.target->header, is_earlier) ? copy(value)
                                                                                           : value);
    }
    // The only continue may overwrite the header in lanes that have left.
    const Condition lanes = is_break || loop.skipping != loop.left ? present_lanes() : Condition::Always;
    for (const ir::Phi* phi : is_break ? jump.target->results : jump.target->header) {
        if (values[phi->index] != values_[phi->id][0])
            move(values_[phi->id][0], values[phi->index], lanes);
    }
    if (is_break)
        move(loop.left, literal(kTrue), lanes);
    if (loop.skipping != loop.left)
        move(loop.skipping, literal(kTrue), lanes);
}

void Translator::discard(const ir::Instr& instr) {
    path_.push_back({instr.source(0), true});
    const Condition lanes = present_lanes();
    path_.pop_back();
    move(*discarded_, literal(kTrue), lanes);
    for (const Loop& loop : loops_)
        move(loop.left, literal(kTrue), lanes);
}

// Not zero in the lanes that control flow has not brought here.
Operand Translator::absent_lanes() {
    Operand absent = loops_.empty() ? literal(0) : loops_.back().skipping;
    for (const Branch& branch : std::span(path_).subspan(loops_.empty() ? 0 : loops_.back().first_branch)) {
        const Condition holds = test(branch.condition);
        absent = select(branch.is_taken ? inverse(holds) : holds, literal(kTrue), absent);
    }
    return absent;
}

Condition Translator::present_lanes() {
    if (loops_.empty() && path_.size() == 1)
        return path_[0].is_taken ? test(path_[0].condition) : inverse(test(path_[0].condition));
    const Operand absent = absent_lanes();
    set_flags(AddOp::Or, absent, absent);
    return Condition::Zero;
}

} // namespace tepui::vc4

#include "drivers/cpu/shader/plan.h"

#include "compiler/ir/builder.h"

namespace tepui::cpu::translation {

namespace {

using ir::Op;

constexpr uint32_t kLongOperation = 12;
// Of what is worth skipping whenever no lane needs it. A loop must be skipped then, since it may never end.
constexpr uint32_t kExpensive = 64;

uint32_t cost_of(const ir::Instr& instr) {
    switch (instr.op) {
    case Op::constant:
    case Op::undef:
    case Op::vec:
    case Op::swizzle:
    case Op::resource:
    case Op::if_:
    case Op::block:
    case Op::break_:
    case Op::continue_: return 0;
    case Op::fdiv:
    case Op::fsqrt: return kLongOperation / 2;
    case Op::idiv:
    case Op::irem:
    case Op::udiv:
    case Op::umod: return 2 * kLongOperation;
    case Op::load_memory: return ir::constant_bits(instr.source(1)) ? 0 : kLongOperation;
    case Op::loop:
    case Op::barrier:
    case Op::emit_vertex:
    case Op::store_memory:
    case Op::atomic_memory: return kExpensive;
    default:
        if (instr.as<ir::ImageOp>() || instr.bit_size == 64)
            return kExpensive;
        return instr.components *
               (ir::info(instr.op).algebra == ir::Algebra::Approximate ? kLongOperation : 1);
    }
}

} // namespace

Contents& Contents::operator+=(const Contents& other) {
    cost += other.cost;
    has_barrier |= other.has_barrier;
    has_discard |= other.has_discard;
    has_derivative |= other.has_derivative;
    return *this;
}

Plan::Plan(const ir::Shader& shader, bool barriers_yield, std::span<ir::Instr* const> divergent)
    : shader_(shader), barriers_yield_(barriers_yield), uniformity_(shader, divergent),
      slots_(shader.value_count) {
    whole_shader_ = visit(shader.entry->body);
    if (whole_shader_.has_barrier) {
        std::vector<unsigned> cuts_before(shader.value_count);
        crosses_cut_.resize(shader.value_count);
        find_cuts(shader.entry->body, cuts_before);
    }
}

Contents Plan::contents(const ir::Instr& instr) const {
    Contents contents = {
        .cost = cost_of(instr),
        .has_barrier = barriers_yield_ && instr.op == Op::barrier &&
                       static_cast<const ir::Intrinsic&>(instr).imm.execution_scope >= ir::Scope::Workgroup,
        .has_discard = instr.op == Op::terminate || instr.op == Op::demote,
        .has_derivative = shader_.stage == ir::Stage::Fragment && instr.effect() == ir::Effect::Convergent,
    };
    if (const ir::Construct* construct = instr.as<ir::Construct>()) {
        for (const Contents& region : of(*construct).regions)
            contents += region;
    }
    return contents;
}

Contents Plan::visit(const ir::Region& region) {
    Contents sum;
    for (const ir::Instr* instr : region) {
        if (const ir::Construct* construct = instr->as<ir::Construct>())
            visit(*construct);
        sum += contents(*instr);
    }
    return sum;
}

// Inner joins are settled first, since a jump that passes a masked one leaves lanes behind.
void Plan::visit(const ir::Construct& construct) {
    ConstructPlan plan;
    plan.exit.is_masked = construct.op == Op::if_ && !is_uniform(construct.source(0));
    for (size_t index = 0; index < construct.regions().size(); ++index)
        plan.regions[index] = visit(construct.regions()[index]);
    slots_[construct.id] = constructs_.size();
    constructs_.push_back(plan);
    for (Op op : {Op::continue_, Op::break_}) {
        for (const ir::Jump* jump = construct.first_jump; jump; jump = jump->next_to_target) {
            if (jump->op == op)
                follow_jump(*jump);
        }
    }
}

void Plan::follow_jump(const ir::Jump& jump) {
    bool leaves_lanes = false;
    const auto reach = [&](JoinPlan& join, bool is_target) {
        leaves_lanes |= join.is_masked;
        (is_target ? join.is_masked : join.leaks) |= leaves_lanes;
        return is_target;
    };
    for (const ir::Construct* around = jump.region->parent;; around = around->region->parent) {
        ConstructPlan& plan = constructs_[slots_[around->id]];
        const bool is_target = around == jump.target;
        if (around->op == Op::loop && reach(plan.iteration, is_target && jump.op == Op::continue_))
            return;
        if (reach(plan.exit, is_target))
            return;
    }
}

void Plan::find_cuts(const ir::Region& region, std::vector<unsigned>& cuts_before) {
    const auto define_all = [&](std::span<ir::Phi*> phis) {
        for (const ir::Phi* phi : phis)
            cuts_before[phi->id] = cut_count_;
    };
    for (const ir::Instr* instr : region) {
        for (const ir::Use& use : std::span(instr->sources, instr->source_count)) {
            if (cuts_before[use.value->id] != cut_count_)
                crosses_cut_[use.value->id] = true;
        }
        cuts_before[instr->id] = cut_count_;
        if (instr->op == Op::barrier || instr->op == Op::loop)
            cut_count_ += contents(*instr).has_barrier;
        if (const ir::Construct* construct = instr->as<ir::Construct>()) {
            define_all(construct->header);
            for (const ir::Region& nested : construct->regions())
                find_cuts(nested, cuts_before);
            define_all(construct->results);
        }
    }
}

} // namespace tepui::cpu::translation

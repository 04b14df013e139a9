// Constructs that all lanes take together are branches. The others are masks, with a branch only to skip or
// repeat.

#include "drivers/v3d/compiler/translator.h"

#include <algorithm>

namespace tepui::v3d {
namespace {

using ir::Op;

// In instructions of the IR: what costs less to run for no lane than to branch around.
constexpr unsigned kShortRegion = 10;

struct Summary {
    unsigned size = 0;
    bool breaks = false, continues = false; // the loop around it
    bool discards = false;
};

void summarize(const ir::Region& region, const ir::Construct* loop, Summary& summary) {
    ir::for_each_instr(region, [&](ir::Instr* instr) {
        const ir::Jump* jump = instr->as<ir::Jump>();
        const bool is_slow = instr->as<ir::ImageOp>() || instr->op == Op::loop ||
                             instr->op == Op::store_memory || instr->op == Op::atomic_memory ||
                             instr->op == Op::barrier;
        const bool is_free =
            jump || instr->op == Op::constant || instr->op == Op::swizzle || instr->op == Op::vec;
        summary.size += is_slow ? kShortRegion + 1 : !is_free;
        summary.breaks |= jump && jump->target == loop && instr->op == Op::break_;
        summary.continues |= jump && jump->target == loop && instr->op == Op::continue_;
        summary.discards |= instr->op == Op::terminate || instr->op == Op::demote;
    });
}

Summary summary_of(const ir::Region& region, const ir::Construct* loop) {
    Summary summary;
    summarize(region, loop, summary);
    return summary;
}

bool is_only_jump(const ir::Region& region) {
    return region.first == region.last;
}

bool is_empty(const ir::Region& region) {
    return is_only_jump(region) && ir::falls_through(region) && region.parent->results.empty();
}

Condition inverse(Condition condition) {
    return condition == Condition::IfA ? Condition::IfNotA : Condition::IfA;
}

// With no covered lane left, the first of these is taken and the second is not.
BranchCondition in_all(Condition condition) {
    return condition == Condition::IfA ? BranchCondition::All : BranchCondition::NotAny;
}

BranchCondition in_any(Condition condition) {
    return condition == Condition::IfA ? BranchCondition::Any : BranchCondition::NotAll;
}

} // namespace

void Translator::translate(const ir::Region& region) {
    for (ir::Instr* instr : region) {
        if (!region.parent && shader_.stage == ir::Stage::Fragment)
            read_varyings_for(instr);
        ir::Construct* construct = instr->as<ir::Construct>();
        if (instr->op == Op::loop) {
            translate_loop(construct);
        } else if (construct) {
            const ir::Construct* loop = loops_.empty() ? nullptr : loops_.back().construct;
            Summary both;
            for (const ir::Region& side : construct->regions())
                summarize(side, loop, both);
            create_phis(construct->results);
            const bool is_short = both.size <= kShortRegion && !both.breaks && !both.continues;
            if (!masks_.empty() || uniformity_.diverges(construct) || is_short)
                mask_if(construct);
            else
                branch_if(construct);
        } else if (instr->op == Op::break_ || instr->op == Op::continue_) {
            translate_jump(instr->as<ir::Jump>());
        } else {
            translate(instr);
        }
    }
}

Condition Translator::only_active(Condition condition) {
    return masks_.empty() ? condition : e.and_is_zero(condition, masks_.back());
}

Condition Translator::active_lanes(ir::Value condition, bool is_inverted) {
    if (condition && condition->op != Op::constant)
        return only_active(is_inverted ? inverse(test(condition)) : test(condition));
    if (condition && (*ir::constant_bits(condition) != 0) == is_inverted) {
        e.test(Opcode::Move, Test::Zero, e.literal(0));
        return Condition::IfNotA;
    }
    if (masks_.empty())
        return Condition::Always;
    e.test(Opcode::Move, Test::Zero, masks_.back());
    return Condition::IfA;
}

void Translator::create_phis(std::span<ir::Phi* const> phis) {
    for (const ir::Phi* phi : phis) {
        for (unsigned component = 0; component < phi->components; ++component)
            values_[phi->id][component] = Operand::variable(e.code.new_variable());
    }
}

void Translator::declare(std::span<ir::Phi* const> phis) {
    for (ir::Phi* phi : phis) {
        for (unsigned component = 0; component < phi->components; ++component)
            e.code.blocks.back().declared.push_back(operand(phi, component).index);
    }
}

// All at once: one that an earlier copy would overwrite is saved first.
void Translator::copy_to_phis(std::span<ir::Phi* const> phis, const ir::Instr* carrier,
                              FunctionRef<Condition()> find_lanes) {
    std::vector<std::pair<uint32_t, Operand>> copies;
    for (ir::Phi* phi : phis) {
        for (unsigned component = 0; component < phi->components; ++component) {
            const Operand to = operand(phi, component),
                          from = operand(carrier->source(phi->index), component);
            const bool is_overwritten =
                from.kind == Operand::Variable &&
                std::ranges::count(copies, from.index, &std::pair<uint32_t, Operand>::first);
            if (from != to)
                copies.emplace_back(to.index, is_overwritten ? e.copy(from) : from);
        }
    }
    const Condition lanes = find_lanes();
    for (const auto& [to, from] : copies)
        e.assign(to, from, lanes);
}

// With a condition, it stands for an `if` whose side has only this jump.
void Translator::translate_jump(const ir::Jump* jump, ir::Value condition, bool is_inverted) {
    const ir::Construct* target = jump->target;
    const auto all_lanes = [] { return Condition::Always; };
    if (target->op == Op::if_) {
        // What the first side gives to idle lanes, the second overwrites.
        const bool is_second =
            jump->region != &target->regions()[0] && ir::falls_through(target->regions()[0]);
        return copy_to_phis(target->results, jump,
                            [&] { return is_second ? active_lanes() : Condition::Always; });
    }
    const Loop& loop = loops_.back();
    const bool continues = jump->op == Op::continue_, is_last = jump->region->parent == target;
    const std::span<ir::Phi* const> phis = continues ? target->header : target->results;
    if (!loop.mask) {
        copy_to_phis(phis, jump, all_lanes);
        if (continues || !is_last)
            e.jump(continues ? loop.start : loop.end);
        return;
    }
    // Those that have left the loop no longer need its header's values.
    if (continues && is_last && ir::count_jumps(target, Op::continue_) == 1)
        return copy_to_phis(phis, jump, all_lanes);
    Condition lanes = Condition::Always;
    copy_to_phis(phis, jump, [&] { return lanes = active_lanes(condition, is_inverted); });
    const size_t end = masks_.size() - (!condition && !is_last);
    for (size_t index = *loop.mask + continues; index < end; ++index)
        e.assign(masks_[index].index, e.literal(1), lanes);
}

void Translator::branch_if(ir::Construct* construct) {
    const ir::Construct* loop = loops_.empty() ? nullptr : loops_.back().construct;
    const ir::Region &first = construct->then_region(), &second = construct->else_region();
    const Condition holds = test(construct->source(0));
    for (const ir::Region* side : {&first, &second}) {
        const bool only_leaves =
            is_only_jump(*side) && side->last->op == Op::break_ && !ir::falls_through(*side);
        if (!only_leaves)
            continue;
        // The loop's results are not read until it is left, so they can be written in any case.
        copy_to_phis(loop->results, side->last, [] { return Condition::Always; });
        e.jump(loops_.back().end, in_all(side == &first ? holds : inverse(holds)));
        return translate(side == &first ? second : first);
    }
    // A thread whose lanes are all discarded must still get out of its loop.
    const bool prefers_first = summary_of(first, loop).breaks || summary_of(second, loop).continues;
    const uint32_t otherwise = e.new_label(), end = e.new_label();
    ++e.branch_depth;
    e.jump(otherwise, prefers_first ? in_any(inverse(holds)) : in_all(inverse(holds)));
    translate(first);
    if (ir::falls_through(first) && !is_empty(second))
        e.jump(end);
    e.place(otherwise);
    translate(second);
    --e.branch_depth;
    e.place(end);
}

void Translator::mask_side(const ir::Region& region, Operand mask, bool is_skipped) {
    const uint32_t end = is_skipped ? e.new_label() : 0;
    masks_.push_back(mask);
    if (is_skipped) {
        const Condition lanes = active_lanes();
        ++e.branch_depth;
        if (&region == &region.parent->then_region() || !ir::falls_through(region.parent->then_region()))
            declare(region.parent->results);
        e.jump(end, in_all(inverse(lanes)));
    }
    translate(region);
    masks_.pop_back();
    if (is_skipped) {
        --e.branch_depth;
        e.place(end);
    }
}

void Translator::mask_if(ir::Construct* construct) {
    const ir::Value condition = construct->source(0);
    const ir::Region &first = construct->then_region(), &second = construct->else_region();
    for (const ir::Region* side : {&first, &second}) {
        if (!is_only_jump(*side) || ir::falls_through(*side))
            continue;
        // After the jump, the lanes that are left are those of the other side.
        translate_jump(ir::last_jump(*side), condition, side == &second);
        const ir::Region& other = side == &first ? second : first;
        if (ir::falls_through(other))
            return translate(other);
        return mask_side(other, e.copy(masks_.back()), false);
    }
    const auto is_long = [](const ir::Region& region) {
        return summary_of(region, nullptr).size > kShortRegion;
    };
    const Operand outer = masks_.empty() ? e.literal(0) : masks_.back();
    const Operand first_mask = e.select(inverse(test(condition)), e.literal(1), outer);
    mask_side(first, first_mask, is_long(first));
    if (is_empty(second))
        return;
    e.test(Opcode::Move, Test::Zero, first_mask);
    mask_side(second, e.select(Condition::IfA, e.literal(1), outer), is_long(second));
}

void Translator::translate_loop(ir::Construct* construct) {
    create_phis(construct->header);
    create_phis(construct->results);
    copy_to_phis(construct->header, construct, [] { return Condition::Always; });
    Loop loop{construct, e.new_label(), e.new_label()};
    if (!masks_.empty() || uniformity_.diverges(construct) ||
        summary_of(construct->body(), construct).discards) {
        loop.mask = masks_.size();
        masks_.push_back(e.copy(masks_.empty() ? e.literal(0) : masks_.back()));
        e.finish_lookups();
        declare(construct->results);
    }
    ++e.branch_depth;
    ++e.loop_depth;
    e.place(loop.start);
    const unsigned last_continues = construct->body().last->op == Op::continue_;
    if (loop.mask && ir::count_jumps(construct, Op::continue_) > last_continues)
        masks_.push_back(e.copy(masks_.back()));
    loops_.push_back(loop);
    translate(construct->body());
    loops_.pop_back();
    if (loop.mask) {
        masks_.resize(*loop.mask + 1);
        e.jump(loop.start, in_any(active_lanes()));
        masks_.pop_back();
    }
    --e.branch_depth;
    --e.loop_depth;
    e.place(loop.end);
}

} // namespace tepui::v3d

#include "compiler/ir/rewrite.h"

namespace tepui::ir {
namespace {

// Keeps the sources that belong to `phis`, which still have their old indices.
void keep_sources(Instr* carrier, std::span<Phi* const> phis) {
    for (unsigned index = 0; index < phis.size(); ++index) {
        if (phis[index]->index != index)
            carrier->set_source(index, carrier->source(phis[index]->index));
    }
    while (carrier->source_count > phis.size())
        carrier->remove_source(carrier->source_count - 1);
}

bool sweep_phis(Construct* construct, Op carrier, FunctionRef<bool(Phi*)> is_removed) {
    std::span<Phi*>& phis = carrier == Op::continue_ ? construct->header : construct->results;
    size_t kept = 0;
    for (Phi* phi : phis) {
        if (!is_removed(phi))
            phis[kept++] = phi;
    }
    if (kept == phis.size())
        return false;
    phis = phis.first(kept);
    if (carrier == Op::continue_)
        keep_sources(construct, phis);
    for (Jump* jump = construct->first_jump; jump; jump = jump->next_to_target) {
        if (jump->op == carrier)
            keep_sources(jump, phis);
    }
    for (unsigned index = 0; index < kept; ++index)
        phis[index]->index = index;
    return true;
}

using Variables = std::vector<std::unique_ptr<Variable>>;

void move_variables(Variables& from, Variables& to, bool to_locals) {
    for (auto& variable : from) {
        if ((variable->mode == Mode::function_temp) == to_locals)
            to.push_back(std::move(variable));
    }
    std::erase(from, nullptr);
}

} // namespace

Builder& build_before(Builder& builder, Instr* instr) {
    builder.move_before(instr);
    builder.exact = instr->exact;
    builder.relaxed = instr->relaxed;
    return builder;
}

bool rewrite_constructs(Region& region, FunctionRef<bool(Construct*)> visit) {
    bool changed = false;
    for (Instr* instr : region) {
        if (Construct* construct = instr->as<Construct>()) {
            for (Region& nested : construct->regions())
                changed |= rewrite_constructs(nested, visit);
            changed |= visit(construct);
        }
    }
    return changed;
}

void replace(Instr* instr, Value replacement) {
    instr->replace_uses(replacement);
    instr->remove();
}

void move_instrs(Instr* first, const Instr* end, Instr* position) {
    while (first != end) {
        Instr* moved = std::exchange(first, first->next);
        moved->unlink();
        position->region->insert_before(position, moved);
    }
}

void remove_after(Instr* instr) {
    while (instr->region->last != instr)
        instr->region->last->remove();
}

void dissolve(Region& region) {
    Construct* construct = region.parent;
    for (Phi* phi : construct->header)
        phi->replace_uses(construct->source(phi->index));
    if (falls_through(region)) {
        for (Phi* phi : construct->results)
            phi->replace_uses(region.last->source(phi->index));
        move_instrs(region.first, region.last, construct);
    } else {
        remove_after(construct);
        move_instrs(region.first, nullptr, construct);
    }
    construct->remove();
}

bool remove_phis(Construct* construct, FunctionRef<bool(Phi*)> is_removed) {
    const bool in_header = sweep_phis(construct, Op::continue_, is_removed);
    return sweep_phis(construct, Op::break_, is_removed) || in_header;
}

Instr* receiver(const Use& use) {
    Instr* user = use.user;
    const auto index = static_cast<size_t>(&use - user->sources);
    switch (user->op) {
    case Op::loop: return user->as<Construct>()->header[index];
    case Op::continue_: return user->as<Jump>()->target->header[index];
    case Op::break_: return user->as<Jump>()->target->results[index];
    default: return user;
    }
}

Jump* close_region(Builder& builder, Region& region, Op op, Construct* target) {
    auto* jump = static_cast<Jump*>(builder.create(op, {}));
    jump->set_target(target);
    region.insert_before(nullptr, jump);
    return jump;
}

void pad_with_undefs(Builder& builder, Jump* jump) {
    const std::span<Phi*> phis = jump->op == Op::continue_ ? jump->target->header : jump->target->results;
    builder.move_before(jump);
    for (const Phi* phi : phis.subspan(jump->source_count))
        jump->append_source(builder.shader.arena, builder.undef(phi->components, phi->bit_size));
}

Region* exit_region(Instr* instr) {
    if (instr->op != Op::if_)
        return nullptr;
    auto* branch = static_cast<Construct*>(instr);
    const bool then_stays = falls_through(branch->then_region());
    if (then_stays == falls_through(branch->else_region()))
        return nullptr;
    return then_stays ? &branch->else_region() : &branch->then_region();
}

Region& sibling(Region& region) {
    Construct* branch = region.parent;
    return &region == &branch->then_region() ? branch->else_region() : branch->then_region();
}

unsigned count_jumps(const Construct* target, Op op) {
    unsigned count = 0;
    for (const Jump* jump = target->first_jump; jump; jump = jump->next_to_target)
        count += jump->op == op;
    return count;
}

bool is_inside(const Instr* value, const Construct* construct) {
    const Region* region = value->region;
    if (const Phi* phi = value->as<Phi>())
        region = phi->in_header ? &phi->construct->body() : phi->construct->region;
    while (region->parent && region->parent != construct)
        region = region->parent->region;
    return region->parent;
}

void settle_variables(Shader& shader) {
    for (const auto& function : shader.functions)
        move_variables(function->locals, shader.variables, false);
    move_variables(shader.variables, shader.entry->locals, true);
    for_each_instr(shader, [](Instr* instr) {
        Deref* deref = instr->as<Deref>();
        if (!deref)
            return;
        if (deref->op == Op::deref_var)
            deref->mode = deref->variable->mode;
        else if (const Deref* parent = deref->parent())
            deref->mode = parent->mode;
    });
}

} // namespace tepui::ir

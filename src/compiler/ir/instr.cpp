#include "compiler/ir/instr.h"

#include <algorithm>
#include <bit>

namespace tepui::ir {

namespace {

// Moves a use to another slot of its instruction, keeping its place in the value's list.
void relocate(Use& from, Use& to) {
    to = from;
    if (to.link)
        *to.link = &to;
    if (to.next)
        to.next->link = &to.next;
    from.link = nullptr;
    from.next = nullptr;
}

void retire(Instr& instr) {
    instr.region = nullptr;
    for (Use& use : std::span(instr.sources, instr.source_count))
        use.detach();
    if (Jump* jump = instr.as<Jump>())
        jump->set_target(nullptr);
    if (Construct* construct = instr.as<Construct>()) {
        for (Region& nested : construct->regions()) {
            for (Instr* inner : nested)
                retire(*inner);
        }
    }
}

bool cannot_change(Mode mode, AccessFlags access) {
    constexpr Modes kReadOnly = {Mode::shader_in, Mode::uniform,        Mode::system_value,
                                 Mode::mem_ubo,   Mode::mem_push_const, Mode::mem_constant};
    if (access.has(Access::Volatile))
        return false;
    return kReadOnly.has(mode) || access.has_all({Access::NoWrite, Access::Restrict});
}

bool is_invariant_load(const Intrinsic& load) {
    const Deref* deref = load.source(0)->as<Deref>();
    if (!deref || !cannot_change(deref->mode, load.imm.access))
        return false;
    const Variable* variable = deref->mode == Mode::system_value ? deref->root_variable() : nullptr;
    return !variable || variable->builtin != Builtin::HelperInvocation;
}

unsigned position_of(const ImageOp& op, ImageSource which) {
    return std::popcount(op.present.bits & ((1u << static_cast<unsigned>(which)) - 1));
}

} // namespace

void Use::detach() {
    if (!link)
        return;
    *link = next;
    if (next)
        next->link = link;
    link = nullptr;
    next = nullptr;
}

void Use::set(Value new_value) {
    detach();
    value = new_value;
    if (!value)
        return;
    next = value->first_use;
    link = &value->first_use;
    if (next)
        next->link = &next;
    value->first_use = this;
}

// The array of sources always has room for two, and up to the next power of two.
void Instr::append_source(Arena& arena, Value value) {
    assert(source_count < UINT16_MAX);
    if (source_count == 0 || (source_count > 1 && std::has_single_bit(source_count))) {
        Use* grown = arena.make_array<Use>(std::max(2, 2 * source_count)).data();
        for (unsigned index = 0; index < source_count; ++index)
            relocate(sources[index], grown[index]);
        sources = grown;
    }
    Use& use = sources[source_count++];
    use = {.user = this};
    use.set(value);
}

void Instr::remove_source(unsigned index) {
    sources[index].detach();
    for (--source_count; index < source_count; ++index)
        relocate(sources[index + 1], sources[index]);
}

void Instr::replace_uses(Value replacement) {
    while (first_use && replacement != this)
        first_use->set(replacement);
}

Effect Instr::effect() const {
    switch (op) {
    case Op::load_deref: return is_invariant_load(*as<Intrinsic>()) ? Effect::Pure : Effect::Reads;
    case Op::load_memory: {
        const Immediates& imm = static_cast<const Intrinsic*>(this)->imm;
        return cannot_change(imm.mode, imm.access) ? Effect::Pure : Effect::Reads;
    }
    case Op::load_system_value:
        // A demote changes this one.
        return static_cast<const Intrinsic*>(this)->imm.builtin == Builtin::HelperInvocation ? Effect::Reads
                                                                                             : Effect::Pure;
    case Op::tex_sample:
        return static_cast<const ImageOp*>(this)->present.has_any({ImageSource::Lod, ImageSource::Ddx})
                   ? Effect::Pure
                   : Effect::Convergent;
    default: return info(op).effect;
    }
}

void Instr::unlink() {
    if (!region)
        return;
    (previous ? previous->next : region->first) = next;
    (next ? next->previous : region->last) = previous;
    region = nullptr;
    previous = next = nullptr;
}

void Instr::remove() {
    unlink();
    retire(*this);
}

void Region::insert_before(Instr* position, Instr* instr) {
    assert(!instr->region && (!position || position->region == this));
    instr->region = this;
    instr->next = position;
    instr->previous = position ? position->previous : last;
    (instr->previous ? instr->previous->next : first) = instr;
    (position ? position->previous : last) = instr;
}

void Jump::set_target(Construct* construct) {
    if (target) {
        Jump** link = &target->first_jump;
        while (*link != this)
            link = &(*link)->next_to_target;
        *link = next_to_target;
    }
    target = construct;
    next_to_target = target ? std::exchange(target->first_jump, this) : nullptr;
}

void Construct::remove_phi(Phi* phi) {
    const Op carrier = phi->in_header ? Op::continue_ : Op::break_;
    for (Jump* jump = first_jump; jump; jump = jump->next_to_target) {
        if (jump->op == carrier)
            jump->remove_source(phi->index);
    }
    if (phi->in_header)
        remove_source(phi->index);
    std::span<Phi*>& phis = phi->in_header ? header : results;
    for (size_t index = phi->index; index + 1 < phis.size(); ++index) {
        phis[index] = phis[index + 1];
        phis[index]->index = index;
    }
    phis = phis.first(phis.size() - 1);
}

Deref* Deref::parent() const {
    return op == Op::deref_member || op == Op::deref_array ? source(0)->as<Deref>() : nullptr;
}

Variable* Deref::root_variable() const {
    const Deref* root = this;
    while (const Deref* above = root->parent())
        root = above;
    return root->op == Op::deref_var ? root->variable : nullptr;
}

Value ImageOp::get(ImageSource which) const {
    return present.has(which) ? source(position_of(*this, which)) : nullptr;
}

void ImageOp::set(Arena& arena, ImageSource which, Value value) {
    const unsigned position = position_of(*this, which);
    if (value && !present.has(which)) {
        append_source(arena, nullptr);
        for (unsigned index = source_count - 1; index > position; --index)
            relocate(sources[index - 1], sources[index]);
    }
    if (value)
        set_source(position, value);
    else if (present.has(which))
        remove_source(position);
    present.set(which, value);
}

} // namespace tepui::ir

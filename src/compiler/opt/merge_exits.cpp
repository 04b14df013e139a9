#include "compiler/ir/rewrite.h"
#include "compiler/opt/passes.h"

namespace tepui::compiler {

using namespace ir;

namespace {

// Each merged exit nests the rest of its loop one level deeper.
constexpr unsigned kMaxMergedExits = 16;
constexpr unsigned kMaxDepth = 64;

// Of `if (c) { ...; jump }`, the region with the jump, if that is `op` to a loop.
Region* guarded_exit(Instr* instr, Op op) {
    Region* exit = exit_region(instr);
    return exit && exit->last->op == op && exit->parent->results.empty() ? exit : nullptr;
}

unsigned count_mergeable(const Region& region) {
    unsigned count = 0;
    for (Instr* instr : region) {
        if (const Region* exit = guarded_exit(instr, region.last->op))
            count += 1 + count_mergeable(*exit);
    }
    return count;
}

// `if (c) { A; jump x }; B; jump y` becomes `r = if (c) { A; x } else { B; y }; jump r`, last guard first.
void merge_guards(Builder& b, Region& region) {
    Jump* tail = last_jump(region);
    for (Instr* instr = tail; instr; instr = instr->previous) {
        Region* exit = guarded_exit(instr, tail->op);
        if (!exit)
            continue;
        merge_guards(b, *exit);
        Construct* guard = exit->parent;
        Instr* stay = sibling(*exit).last;
        move_instrs(guard->next, tail, stay);
        exit->last->op = Op::break_;
        last_jump(*exit)->set_target(guard);
        for (unsigned index = 0; index < tail->source_count; ++index) {
            const Value value = tail->source(index);
            stay->append_source(b.shader.arena, value);
            tail->set_source(index, b.add_result(guard, value->components, value->bit_size));
        }
    }
}

// `if (c) { A; continue }; B; break` becomes `if (c) {} else { B; break }; A; continue`.
bool move_continue_to_end(Construct* loop) {
    Region& body = loop->body();
    if (body.last->op != Op::break_ || count_jumps(loop, Op::continue_) != 1)
        return false;
    for (Instr* instr : body) {
        Region* exit = guarded_exit(instr, Op::continue_);
        if (!exit)
            continue;
        Instr* stay = sibling(*exit).last;
        move_instrs(instr->next, nullptr, stay);
        Instr* again = exit->last;
        again->unlink();
        body.insert_before(nullptr, again);
        move_instrs(exit->first, nullptr, again);
        stay->unlink();
        exit->insert_before(nullptr, stay);
        return true;
    }
    return false;
}

// It pays only if no such jump is left: then a loop that runs once goes, and another can be unrolled.
bool merge_loop_exits(Builder& b, Construct* loop, unsigned depth) {
    const unsigned early = count_jumps(loop, loop->body().last->op) - 1;
    if (early == 0 || early > kMaxMergedExits || depth + early > kMaxDepth ||
        count_mergeable(loop->body()) != early)
        return false;
    merge_guards(b, loop->body());
    return true;
}

bool merge_in_region(Builder& b, Region& region, unsigned depth) {
    bool changed = false;
    for (Instr* instr : region) {
        Construct* construct = instr->as<Construct>();
        if (!construct)
            continue;
        if (construct->op == Op::loop)
            changed |= move_continue_to_end(construct) || merge_loop_exits(b, construct, depth);
        for (Region& nested : construct->regions())
            changed |= merge_in_region(b, nested, depth + 1);
    }
    return changed;
}

} // namespace

bool merge_exits(Shader& shader) {
    Builder b(shader, *shader.entry);
    return merge_in_region(b, shader.entry->body, 0);
}

} // namespace tepui::compiler

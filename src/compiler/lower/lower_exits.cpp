#include "compiler/ir/rewrite.h"
#include "compiler/lower/passes.h"

namespace tepui::compiler {

using namespace ir;

namespace {

bool is_own_exit(const Jump* jump) {
    return jump->region->parent == jump->target;
}

// No lane gets past an unconditional terminate, so the jump after one may as well fall through.
bool drop_jump_after_terminate(Builder& b, Region& region) {
    const Instr* previous = region.last->previous;
    if (!previous || previous->op != Op::terminate || constant_bits(previous->source(0)) != 1)
        return false;
    if (region.parent->op != Op::if_ || falls_through(region))
        return false;
    region.last->remove();
    pad_with_undefs(b, close_region(b, region, Op::break_, region.parent));
    return true;
}

// Wraps an if in a loop that runs once, and that takes its results and its breaks from deeper regions.
void wrap_in_loop(Builder& b, Construct* branch) {
    b.move_before(branch);
    Construct* loop = b.begin_loop();
    Jump* last = close_region(b, loop->body(), Op::break_, loop);
    move_instrs(branch, branch->next, last);
    for (Phi* phi : branch->results) {
        phi->replace_uses(b.add_result(loop, phi->components, phi->bit_size));
        last->append_source(b.shader.arena, phi);
    }
    for (Jump* jump = branch->first_jump; jump;) {
        Jump* moved = std::exchange(jump, jump->next_to_target);
        if (!is_own_exit(moved))
            moved->set_target(loop);
    }
}

bool has_deep_break(const Construct* construct) {
    for (const Jump* jump = construct->first_jump; jump; jump = jump->next_to_target) {
        if (!is_own_exit(jump))
            return true;
    }
    return false;
}

// Afterwards, only loops are the target of a jump from a deeper region.
bool make_targets_loops(Builder& b, Region& region) {
    bool changed = false;
    for (Instr* instr : region) {
        Construct* construct = instr->as<Construct>();
        if (!construct)
            continue;
        for (Region& nested : construct->regions()) {
            changed |= make_targets_loops(b, nested);
            changed |= drop_jump_after_terminate(b, nested);
        }
        if (construct->op == Op::loop || (construct->op == Op::if_ && !has_deep_break(construct)))
            continue;
        changed = true;
        if (construct->op == Op::if_) {
            wrap_in_loop(b, construct);
        } else if (has_deep_break(construct)) {
            construct->op = Op::loop;
        } else {
            const bool ends_region = !falls_through(construct->body());
            dissolve(construct->body());
            if (ends_region)
                break;
        }
    }
    return changed;
}

// The jumps of one kind to one outer loop. They break instead, with a flag and their values as results, and
// an if after the loop makes the jump again.
struct Relay {
    Op op;
    Construct* target;
    unsigned flag; // the index of its first result
    unsigned value_count;
};

class ExitLowering {
public:
    explicit ExitLowering(Builder& builder) : b_(builder) {}

    // Adds the region's jumps that go past the innermost loop to `escapes`.
    void lower_region(Region& region, const Construct* innermost, std::vector<Jump*>& escapes) {
        for (Instr* instr = region.first; instr; instr = instr->next) {
            Construct* construct = instr->as<Construct>();
            if (instr->op == Op::loop) {
                std::vector<Jump*> inner_escapes;
                lower_region(construct->body(), construct, inner_escapes);
                if (!inner_escapes.empty())
                    relay_all(construct, inner_escapes);
            } else if (construct) {
                for (Region& nested : construct->regions())
                    lower_region(nested, innermost, escapes);
            }
        }
        Jump* jump = last_jump(region);
        if (jump->target && jump->target->op == Op::loop && jump->target != innermost)
            escapes.push_back(jump);
    }

    bool changed = false;

private:
    const Relay& relay_for(Construct* loop, const Jump* jump) {
        for (const Relay& relay : relays_) {
            if (relay.op == jump->op && relay.target == jump->target)
                return relay;
        }
        relays_.push_back({jump->op, jump->target, b_.add_result(loop, 1, 1)->index, jump->source_count});
        for (unsigned index = 0; index < jump->source_count; ++index)
            b_.add_result(loop, jump->source(index)->components, jump->source(index)->bit_size);
        return relays_.back();
    }

    // Gives a break its missing sources, with every flag false.
    void complete(Jump* jump) {
        pad_with_undefs(b_, jump);
        for (const Relay& relay : relays_)
            jump->set_source(relay.flag, b_.imm_bool(false));
    }

    void redirect(Construct* loop, Jump* jump) {
        const Relay& relay = relay_for(loop, jump);
        Region& region = *jump->region;
        jump->remove();
        Jump* exit = close_region(b_, region, Op::break_, loop);
        complete(exit);
        exit->set_source(relay.flag, b_.imm_bool(true));
        for (unsigned index = 0; index < relay.value_count; ++index)
            exit->set_source(relay.flag + 1 + index, jump->source(index));
    }

    void relay_all(Construct* loop, std::span<Jump* const> escapes) {
        changed = true;
        relays_.clear();
        for (const Jump* jump : escapes)
            relay_for(loop, jump);
        for (Jump* jump = loop->first_jump; jump; jump = jump->next_to_target) {
            if (jump->op == Op::break_)
                complete(jump);
        }
        for (Jump* jump : escapes)
            redirect(loop, jump);

        b_.move_after(loop);
        for (const Relay& relay : relays_) {
            Construct* test = b_.begin_if(loop->results[relay.flag]);
            Jump* again = close_region(b_, test->then_region(), relay.op, relay.target);
            for (Phi* phi : loop->results.subspan(relay.flag + 1, relay.value_count))
                again->append_source(b_.shader.arena, phi);
            b_.end(test);
        }
    }

    Builder& b_;
    std::vector<Relay> relays_;
};

} // namespace

bool lower_exits(Shader& shader) {
    Builder b(shader, *shader.entry);
    const bool retargeted = make_targets_loops(b, shader.entry->body);
    ExitLowering lowering(b);
    std::vector<Jump*> none;
    lowering.lower_region(shader.entry->body, nullptr, none);
    return retargeted || lowering.changed;
}

} // namespace tepui::compiler

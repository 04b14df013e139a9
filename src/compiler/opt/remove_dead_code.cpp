#include "compiler/ir/rewrite.h"
#include "compiler/opt/passes.h"
#include "util/bits.h"

namespace tepui::compiler {

using namespace ir;

namespace {

constexpr uint8_t kAllLanes = 0xf;
constexpr uint8_t kPassed = 0x10; // by the walk

// Marks from the instructions with an effect, so that cycles of phis die too. A construct lives if anything
// in it or any of its phis does, and then so do the jumps to it. A loop is taken to end.
// One walk backwards meets most values after their uses; the others wait in a list.
class Liveness {
public:
    explicit Liveness(const Shader& shader) : lanes_(shader.value_count) {
        walk_back(shader.entry->body);
        while (!pending_.empty()) {
            Instr* instr = pending_.back();
            pending_.pop_back();
            follow(instr);
        }
    }

    // A bit for each component that is needed.
    uint8_t lanes(const Instr* instr) const { return lanes_[instr->id] & kAllLanes; }

private:
    static bool has_effect(const Instr* instr) {
        const Effect effect = info(instr->op).effect;
        if (effect != Effect::Reads)
            return effect == Effect::Writes || instr->op == Op::return_;
        const Intrinsic* load = instr->as<Intrinsic>();
        return (load ? load->imm.access : instr->as<ImageOp>()->image.access).has(Access::Volatile);
    }

    void walk_back(const Region& region) {
        for (Instr* instr = region.last; instr; instr = instr->previous) {
            if (const Construct* construct = instr->as<Construct>()) {
                for (const Region& nested : construct->regions())
                    walk_back(nested);
            }
            lanes_[instr->id] |= has_effect(instr) ? kPassed | kAllLanes : kPassed;
            if (lanes(instr))
                follow(instr);
        }
    }

    void mark(Instr* instr, uint8_t lanes) {
        uint8_t& known = lanes_[instr->id];
        if ((known & kPassed || instr->op == Op::phi) && lanes & ~known)
            pending_.push_back(instr);
        known |= lanes;
    }

    void follow_sources(Instr* instr, uint8_t needed) {
        if (instr->op == Op::swizzle) {
            uint8_t picked = 0;
            for (unsigned lane : SetBits(needed & low_bits(instr->components)))
                picked |= 1 << static_cast<Swizzle*>(instr)->lanes[lane];
            return mark(instr->source(0), picked);
        }
        const bool is_per_lane = is_alu(instr->op) || instr->op == Op::ddx || instr->op == Op::ddy;
        for (unsigned index = 0; index < instr->source_count; ++index) {
            if (instr->op != Op::vec || needed >> index & 1 || instr->source(index)->op == Op::undef)
                mark(instr->source(index), is_per_lane ? needed : kAllLanes);
        }
    }

    void follow(Instr* instr) {
        const uint8_t needed = lanes(instr);
        if (instr->op == Op::phi) {
            const Phi* phi = static_cast<Phi*>(instr);
            mark(phi->construct, kAllLanes);
            return for_each_incoming(phi, [&](const Use& use) { mark(use.value, needed); });
        }
        if (Construct* parent = instr->region->parent)
            mark(parent, kAllLanes);
        if (Construct* construct = instr->as<Construct>()) {
            for (Jump* jump = construct->first_jump; jump; jump = jump->next_to_target)
                mark(jump, kAllLanes);
        }
        // The sources of jumps and loops live only through their phis.
        if (info(instr->op).effect != Effect::Control || instr->op == Op::if_)
            follow_sources(instr, needed);
    }

    std::vector<uint8_t> lanes_;
    std::vector<Instr*> pending_;
};

} // namespace

bool remove_dead_code(Shader& shader) {
    const Liveness liveness(shader);
    return rewrite_instrs(shader, [&](Builder& b, Instr* instr) {
        if (!liveness.lanes(instr)) {
            instr->remove();
            return true;
        }
        if (Construct* construct = instr->as<Construct>())
            return remove_phis(construct, [&](const Phi* phi) { return !liveness.lanes(phi); });
        bool changed = false;
        for (unsigned lane = 0; instr->op == Op::vec && lane < instr->components; ++lane) {
            if (!liveness.lanes(instr->source(lane))) {
                instr->set_source(lane, build_before(b, instr).undef(1, instr->bit_size));
                changed = true;
            }
        }
        return changed;
    });
}

} // namespace tepui::compiler

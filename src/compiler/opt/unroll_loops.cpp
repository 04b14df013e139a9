#include "compiler/analysis/derefs.h"
#include "compiler/analysis/shader_limits.h"
#include "compiler/analysis/trip_count.h"
#include "compiler/ir/clone.h"
#include "compiler/opt/passes.h"

namespace tepui::compiler {

using namespace ir;

namespace {

constexpr unsigned kMaxIterations = 64;
// In instructions, once unrolled. More is worth it where an index may become constant.
constexpr unsigned kMaxSize = 400;
constexpr unsigned kMaxSizeWithIndexing = 4096;

// The most iterations that are worth unrolling.
unsigned iteration_limit(Construct* loop) {
    constexpr Modes kCheapToIndex = {Mode::uniform,  Mode::mem_ubo,    Mode::mem_push_const,
                                     Mode::mem_ssbo, Mode::mem_shared, Mode::mem_global};
    unsigned size = 0;
    bool has_indexing = false;
    for_each_instr(loop->body(), [&](const Instr* instr) {
        ++size;
        const Deref* deref = instr->as<Deref>();
        if (instr->op == Op::deref_array && !child_index(deref))
            has_indexing |= !kCheapToIndex.has(deref->mode) || deref->type->contains_opaque();
    });
    return std::min((has_indexing ? kMaxSizeWithIndexing : kMaxSize) / size, kMaxIterations);
}

// The loop stays around the copies as one that runs once, so that other breaks keep their target. The next
// round folds the counters, and removes the loop if nothing breaks early.
class Unroller {
public:
    explicit Unroller(Shader& shader) : b_(shader, *shader.entry) {}

    bool unroll_region(Region& region) {
        bool changed = false;
        for (Instr* instr : region) {
            Construct* construct = instr->as<Construct>();
            if (!construct)
                continue;
            bool inner_changed = false;
            for (Region& nested : construct->regions())
                inner_changed |= unroll_region(nested);
            // The size of an outer loop is known only after its inner ones are folded.
            changed |= inner_changed || (construct->op == Op::loop && try_unroll(construct));
        }
        return changed;
    }

private:
    bool try_unroll(Construct* loop) {
        if (b_.shader.value_count > kMaxInstructions)
            return false;
        const auto trips = find_trip_count(loop, iteration_limit(loop));
        if (trips)
            unroll(loop, *trips);
        return trips.has_value();
    }

    // Gives the header phis the sources of the loop, or of its continue.
    void take_values(const Construct* loop, const Instr* carrier) {
        values_.clear();
        for (const Phi* phi : loop->header)
            values_.push_back(map_.get(carrier->source(phi->index)));
        for (const Phi* phi : loop->header)
            map_.set(phi, values_[phi->index]);
    }

    void unroll(Construct* loop, const TripCount& trips) {
        Region& body = loop->body();
        Instr* const first = body.first;
        Region& exit = *exit_region(trips.exit_test);
        const Region& stay = sibling(exit);
        const bool test_is_plain = stay.first == stay.last && trips.exit_test->results.empty();
        b_.move_before(first);
        take_values(loop, loop);
        for (unsigned iteration = 0; iteration < trips.full_iterations; ++iteration) {
            for (const Instr* instr = first; instr != body.last; instr = instr->next) {
                if (instr != trips.exit_test || !test_is_plain)
                    clone(b_, *instr, map_);
            }
            take_values(loop, body.last);
        }
        // The original body is the last iteration, and ends in the exit.
        for (Phi* phi : loop->header)
            phi->replace_uses(map_.get(phi));
        dissolve(exit);
        remove_phis(loop, [](const Phi* phi) { return phi->in_header; });
    }

    Builder b_;
    CloneMap map_;
    std::vector<Value> values_;
};

} // namespace

bool unroll_loops(Shader& shader) {
    return Unroller(shader).unroll_region(shader.entry->body);
}

} // namespace tepui::compiler

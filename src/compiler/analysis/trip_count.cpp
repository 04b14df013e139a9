#include "compiler/analysis/trip_count.h"

#include "compiler/ir/rewrite.h"

namespace tepui::compiler {

using namespace ir;

namespace {

// Counters and their tests are short expressions; this bounds the time spent on those that are not.
constexpr unsigned kMaxSteps = 32;

// Evaluates values as far as they depend on nothing but constants and the loop's header phis.
class Simulation {
public:
    explicit Simulation(const Construct* loop) : loop_(loop), state_(loop->header.size()) {
        take_values(loop);
    }

    // Gives the header phis the sources of the loop, or of its continue.
    void take_values(const Instr* carrier) {
        next_.assign(state_.size(), {});
        for (const Phi* phi : loop_->header) {
            for (unsigned lane = 0; lane < phi->components; ++lane) {
                if (carrier == loop_ || state_[phi->index][lane])
                    next_[phi->index][lane] = value_of(carrier->source(phi->index), lane);
            }
        }
        state_.swap(next_);
    }

    std::optional<uint64_t> value_of(const Instr* value, unsigned lane) {
        steps_ = 0;
        return run(value, lane);
    }

private:
    using Lanes = std::array<std::optional<uint64_t>, kMaxComponents>;

    std::optional<uint64_t> run(const Instr* value, unsigned lane) {
        if (++steps_ > kMaxSteps)
            return std::nullopt;
        if (const Constant* constant = value->as<Constant>())
            return constant->bits[lane];
        if (const Swizzle* swizzle = value->as<Swizzle>())
            return run(value->source(0), swizzle->lanes[lane]);
        if (value->op == Op::vec)
            return run(value->source(lane), 0);
        if (const Phi* phi = value->as<Phi>(); phi && phi->construct == loop_)
            return state_[phi->index][lane];
        if (!is_alu(value->op))
            return std::nullopt;
        std::array<uint64_t, kMaxComponents> sources{};
        for (unsigned index = 0; index < value->source_count; ++index) {
            const auto bits = run(value->source(index), lane);
            if (!bits)
                return std::nullopt;
            sources[index] = *bits;
        }
        return evaluate(value->op, std::span(sources.data(), value->source_count), value->source(0)->bit_size,
                        value->bit_size);
    }

    const Construct* loop_;
    std::vector<Lanes> state_;
    std::vector<Lanes> next_;
    unsigned steps_ = 0;
};

} // namespace

std::optional<TripCount> find_trip_count(Construct* loop, unsigned limit) {
    if (loop->body().last->op != Op::continue_ || count_jumps(loop, Op::continue_) != 1)
        return std::nullopt;
    Simulation simulation(loop);
    std::vector<const Region*> exits;
    for (Instr* instr : loop->body()) {
        const Region* exit = exit_region(instr);
        if (exit && simulation.value_of(instr->source(0), 0))
            exits.push_back(exit);
    }
    for (unsigned iteration = 0; iteration <= limit && !exits.empty(); ++iteration) {
        for (const Region* exit : exits) {
            Construct* test = exit->parent;
            if (simulation.value_of(test->source(0), 0) == (exit == &test->then_region()))
                return TripCount{iteration, test};
        }
        simulation.take_values(loop->body().last);
    }
    return std::nullopt;
}

} // namespace tepui::compiler

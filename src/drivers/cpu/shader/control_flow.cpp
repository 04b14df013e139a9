// Structured control flow on a vector of invocations.
//
// A jump whose lanes all go together is a real jump. Any other parks its lanes at its join and moves on to
// the nearest place where other lanes wait: the end of a divergent branch, or a masked join.
#include "drivers/cpu/shader/context.h"

namespace tepui::cpu::translation {

namespace {

using ir::Op;

// Up to this cost, running a branch for no lanes is cheaper than testing for them and sometimes
// mispredicting.
constexpr uint32_t kFlattenedCost = 12;
// Past this cost, the rest of a shader is skipped once all its lanes are discarded.
constexpr uint32_t kEarlyExitCost = 40;

// A place in the code, which becomes a block only if something jumps there.
struct Label {
    std::optional<simd::Block> block;
    const ir::Region* after = nullptr; // the region that falls through to it
};

// A mask that stays as it is across a construct.
class KeptMask {
public:
    KeptMask(simd::Builder& b, Value mask, Coroutine* coroutine) : mask_(mask) {
        if (coroutine && !b.is_constant(mask))
            cell_.emplace(b, Lanes{mask}, coroutine);
    }
    Value get() const { return cell_ ? cell_->get().low : mask_; }

private:
    Value mask_;
    std::optional<Cell> cell_;
};

struct Join {
    JoinPlan plan;
    std::span<ir::Phi*> phis;
    std::vector<Cell> cells;     // for each component of each phi
    KeptMask entered;            // the lanes that entered the construct
    std::optional<Cell> arrived; // only if it leaks
    Label label;
    unsigned loop_depth = 0;
    bool is_written = false;
    // The condition of a divergent if while its else branch is emitted, provided that both yield only at
    // their ends.
    const KeptMask* diamond = nullptr;
};

struct Scope {
    const ir::Construct* construct;
    Join* exit;
    Join* iteration = nullptr;
    simd::Block header;
    unsigned header_cut = 0; // in place of the header, if the loop holds a barrier
    bool has_discard = false;
};

class ControlFlow {
public:
    explicit ControlFlow(Context& context) : context_(context), b_(context.b), plan_(context.plan) {}

    void emit_top_level() {
        const ir::Region& body = context_.shader.entry->body;
        const ir::Instr* last_derivative = nullptr;
        for (const ir::Instr* instr : body) {
            if (plan_.contents(*instr).has_derivative)
                last_derivative = instr;
        }
        context_.needs_helpers = last_derivative;
        uint32_t cost_left = plan_.whole_shader().cost;
        Label end = {.after = &body};
        waiting_.push_back(&end);
        for (const ir::Instr* instr = body.first; instr != body.last && is_reachable_; instr = instr->next) {
            emit(*instr);
            const Contents contents = plan_.contents(*instr);
            cost_left -= contents.cost;
            context_.needs_helpers &= instr != last_derivative;
            if (contents.has_discard && cost_left > kEarlyExitCost && is_reachable_) {
                skip_unless_needed();
                has_discarded_ = false;
            }
        }
        land(end);
        if (!is_reachable_)
            b_.enter(b_.block());
    }

private:
    simd::Block block_of(Label& label) {
        if (!label.block)
            label.block = b_.block();
        return *label.block;
    }

    void enter(simd::Block block) {
        b_.enter(block);
        is_reachable_ = true;
    }

    void land(const Label& label) {
        if (label.block)
            enter(*label.block);
    }

    void go_to(Label& label, const ir::Region* from) {
        if (from && from == label.after)
            return;
        b_.jump(block_of(label));
        is_reachable_ = false;
    }

    void skip_unless_needed() {
        const simd::Block next = b_.block();
        b_.branch(b_.any(context_.needed()), next, block_of(*waiting_.back()));
        enter(next);
    }

    Coroutine* coroutine_for(const ir::Construct& construct) const {
        return plan_.contents(construct).has_barrier ? context_.coroutine : nullptr;
    }

    // The phis start as the loop's sources, or as zeros: left unset they would be live around every outer
    // loop.
    Join open_join(const ir::Construct& construct, bool of_iteration) {
        Coroutine* coroutine = coroutine_for(construct);
        Join join = {.plan = of_iteration ? plan_.of(construct).iteration : plan_.of(construct).exit,
                     .phis = of_iteration ? construct.header : construct.results,
                     .entered = KeptMask(b_, context_.running, coroutine),
                     .loop_depth = loop_depth_ + of_iteration};
        for (const ir::Phi* phi : join.phis) {
            for (unsigned component = 0; component < phi->components; ++component) {
                join.cells.emplace_back(b_,
                                        of_iteration ? context_.get(construct.source(phi->index), component)
                                                     : constant_lanes(b_, 0, phi->bit_size),
                                        coroutine);
            }
        }
        if (join.plan.leaks)
            join.arrived.emplace(b_, Lanes{of_iteration ? context_.running : b_.mask(false)}, coroutine);
        return join;
    }

    void take_arrived_lanes(const Join& join) {
        context_.running = join.arrived ? join.arrived->get().low : join.entered.get();
    }

    void define_phis(const Join& join) {
        const Cell* cell = join.cells.data();
        for (const ir::Phi* phi : join.phis) {
            Operand operand;
            for (unsigned component = 0; component < phi->components; ++component)
                operand[component] = cell++->get();
            context_.define(*phi, operand);
        }
    }

    void arrive(Join& join, const ir::Jump& jump) {
        // Until some lane is parked, nothing in the cells matters.
        const bool may_overwrite =
            !join.plan.is_masked || (!join.is_written && join.loop_depth == loop_depth_);
        const Cell* cell = join.cells.data();
        for (const ir::Phi* phi : join.phis) {
            for (unsigned component = 0; component < phi->components; ++component, ++cell) {
                const Lanes value = context_.get(jump.source(phi->index), component);
                if (may_overwrite)
                    cell->set(value);
                else if (join.diamond)
                    cell->set(select_lanes(b_, join.diamond->get(), cell->get(), value));
                else
                    cell->set(select_lanes(b_, context_.running, value, cell->get()));
            }
        }
        if (join.arrived)
            join.arrived->set(
                {may_overwrite ? context_.running : b_.mask_or(join.arrived->get().low, context_.running)});
        join.is_written = true;
    }

    void emit_jump(const ir::Jump& jump) {
        auto scope = scopes_.rbegin();
        while (scope->construct != jump.target)
            ++scope;
        Join& join = jump.op == Op::continue_ ? *scope->iteration : *scope->exit;
        arrive(join, jump);
        if (join.plan.is_masked)
            go_to(*waiting_.back(), jump.region);
        else if (jump.op == Op::continue_)
            repeat(*scope, scope->has_discard);
        else
            go_to(join.label, jump.region);
    }

    void repeat(const Scope& loop, bool only_if_needed) {
        if (only_if_needed)
            skip_unless_needed();
        if (loop.header_cut)
            context_.coroutine->restart(loop.header_cut);
        else
            b_.jump(loop.header);
        is_reachable_ = false;
    }

    // The region's lanes wait for the rest at its end, unless they all take their jumps together.
    void emit_until(Join& join, FunctionRef<void()> emit_regions) {
        if (join.plan.is_masked)
            waiting_.push_back(&join.label);
        emit_regions();
        if (join.plan.is_masked)
            waiting_.pop_back();
        land(join.label);
    }

    void emit_divergent_branch(const ir::Region& region, Value lanes, uint32_t cost) {
        Label end = {.after = &region};
        waiting_.push_back(&end);
        context_.running = lanes;
        const bool was_flattened = std::exchange(is_flattened_, cost <= kFlattenedCost);
        if (!is_flattened_)
            skip_unless_needed();
        emit_region(region);
        is_flattened_ = was_flattened;
        waiting_.pop_back();
        land(end);
    }

    void emit_divergent_if(const ir::Construct& branch, Join& exit) {
        const std::array<Contents, 2>& contents = plan_.of(branch).regions;
        const KeptMask condition(b_, context_.get(branch.source(0)).low, coroutine_for(branch));
        emit_divergent_branch(branch.regions()[0], b_.mask_and(context_.running, condition.get()),
                              contents[0].cost);
        exit.diamond = &condition;
        for (const ir::Jump* jump = branch.first_jump; jump; jump = jump->next_to_target) {
            if (jump->region->parent != &branch)
                exit.diamond = nullptr;
        }
        emit_divergent_branch(branch.regions()[1], b_.mask_and_not(exit.entered.get(), condition.get()),
                              contents[1].cost);
        exit.diamond = nullptr;
    }

    void emit_uniform_if(const ir::Construct& branch, Join& exit) {
        const simd::Block blocks[] = {b_.block(), b_.block()};
        b_.branch(b_.any(context_.get(branch.source(0)).low), blocks[0], blocks[1]);
        emit_until(exit, [&] {
            for (size_t index = 0; index < std::size(blocks); ++index) {
                enter(blocks[index]);
                context_.running = exit.entered.get();
                emit_region(branch.regions()[index]);
            }
        });
    }

    void emit_iterations(const ir::Construct& loop) {
        Join iteration = open_join(loop, true);
        iteration.label.after = &loop.regions()[0];
        Scope& scope = scopes_.back();
        scope.iteration = &iteration;
        scope.has_discard = plan_.contents(loop).has_discard;
        if (coroutine_for(loop)) {
            scope.header_cut = context_.coroutine->cut();
        } else {
            scope.header = b_.block(simd::Builder::BlockKind::LoopHeader);
            enter(scope.header);
        }
        take_arrived_lanes(iteration);
        define_phis(iteration);
        if (iteration.arrived && iteration.plan.is_masked)
            iteration.arrived->set({b_.mask(false)});
        ++loop_depth_;
        emit_until(iteration, [&] { emit_region(loop.regions()[0]); });
        --loop_depth_;
        if (iteration.plan.is_masked && is_reachable_) {
            take_arrived_lanes(iteration);
            repeat(scopes_.back(), true);
        }
        if (!scopes_.back().header_cut)
            b_.close_loop(scopes_.back().header);
    }

    void emit_construct(const ir::Construct& construct) {
        const bool is_loop = construct.op == Op::loop;
        // A discard may have left no lane for which the loop is sure to end.
        if (is_loop && has_discarded_)
            skip_unless_needed();
        Join exit = open_join(construct, false);
        exit.label.after = is_loop ? nullptr : &construct.regions().back();
        scopes_.push_back({&construct, &exit});
        if (is_loop)
            emit_until(exit, [&] { emit_iterations(construct); });
        else if (construct.op == Op::block)
            emit_until(exit, [&] { emit_region(construct.regions()[0]); });
        else if (plan_.is_uniform(construct.source(0)))
            emit_uniform_if(construct, exit);
        else
            emit_divergent_if(construct, exit);
        scopes_.pop_back();
        if (!is_reachable_)
            return;
        take_arrived_lanes(exit);
        if (exit.plan.is_masked && exit.plan.leaks && !is_flattened_)
            skip_unless_needed();
        define_phis(exit);
    }

    void emit(const ir::Instr& instr) {
        if (const ir::Construct* construct = instr.as<ir::Construct>())
            return emit_construct(*construct);
        if (const ir::Jump* jump = instr.as<ir::Jump>())
            return emit_jump(*jump);
        emit_instr(context_, instr);
        has_discarded_ |= instr.op == Op::terminate || instr.op == Op::demote;
        if (instr.op == Op::barrier && plan_.contents(instr).has_barrier) {
            const KeptMask running(b_, context_.running, context_.coroutine);
            context_.coroutine->yield();
            context_.running = running.get();
        }
    }

    void emit_region(const ir::Region& region) {
        for (const ir::Instr* instr = region.first; instr && is_reachable_; instr = instr->next)
            emit(*instr);
    }

    Context& context_;
    simd::Builder& b_;
    const Plan& plan_;
    std::vector<Scope> scopes_;
    std::vector<Label*> waiting_; // where other lanes may be waiting, innermost last
    unsigned loop_depth_ = 0;
    bool is_reachable_ = true;
    bool is_flattened_ = false;  // in a branch that runs even for no lanes
    bool has_discarded_ = false; // since the shader last made sure that it has a live lane
};

} // namespace

Value emit_shader(const Setting& setting) {
    Context context(setting);
    context.declare_outputs();
    ControlFlow(context).emit_top_level();
    context.store_outputs();
    return context.live();
}

} // namespace tepui::cpu::translation

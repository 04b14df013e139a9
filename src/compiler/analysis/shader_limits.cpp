#include "compiler/analysis/shader_limits.h"

#include "util/log.h"

#include <algorithm>
#include <unordered_map>

namespace tepui::compiler {
namespace {

using namespace ir;

struct CallSite {
    const Function* callee;
    unsigned nesting;
};

// A function's own figures, to which those of its callees are added.
struct Summary {
    enum class State : uint8_t { Unseen, Open, Done } state = State::Unseen;
    std::vector<CallSite> calls;
    size_t calls_added = 0;
    uint64_t instructions = 0;
    uint64_t scalars = 0;
    unsigned nesting = 0;
    bool returns_early = false;
    const Function* undefined = nullptr;

    void add_variable(const Variable& variable) {
        scalars += variable.type->scalar_count();
        instructions += variable.initializer.size();
    }

    void add_region(const Region& region, unsigned depth) {
        nesting = std::max(nesting, depth);
        if (depth > kMaxInlinedNesting)
            return;
        for (const Instr* instr : region) {
            instructions +=
                instr->op == Op::copy_deref ? instr->source(0)->as<Deref>()->type->scalar_count() : 1;
            returns_early |= instr->op == Op::return_ && depth > 0;
            if (const Call* call = instr->as<Call>())
                calls.push_back({call->callee, depth});
            if (const Construct* construct = instr->as<Construct>()) {
                for (const Region& nested : construct->regions())
                    add_region(nested, depth + 1);
            }
        }
    }

    // The sums stop just past their limits, as a call graph can double them at every level.
    void add_callee(const Summary& callee, unsigned depth) {
        instructions = std::min(instructions + callee.instructions, kMaxInstructions + 1);
        scalars = std::min(scalars + callee.scalars, kMaxVariableScalars + 1);
        nesting = std::max(nesting, depth + callee.nesting + callee.returns_early);
        undefined = undefined ? undefined : callee.undefined;
    }
};

class CallGraph {
public:
    // Depth first, with a stack of its own. Returns a function that calls itself, or null.
    const Function* summarize(const Function* root) {
        if (summaries_[root].state == Summary::State::Unseen)
            open(root);
        while (!stack_.empty()) {
            Summary& caller = *stack_.back();
            if (caller.calls_added == caller.calls.size()) {
                caller.state = Summary::State::Done;
                stack_.pop_back();
                continue;
            }
            const CallSite& site = caller.calls[caller.calls_added];
            const Summary& callee = summaries_[site.callee];
            if (callee.state == Summary::State::Open)
                return site.callee;
            if (callee.state == Summary::State::Unseen) {
                open(site.callee);
            } else {
                caller.add_callee(callee, site.nesting);
                ++caller.calls_added;
            }
        }
        return nullptr;
    }

    Summary& of(const Function* function) { return summaries_[function]; }

private:
    void open(const Function* function) {
        Summary& summary = summaries_[function];
        summary.state = Summary::State::Open;
        summary.undefined = function->is_defined() ? nullptr : function;
        summary.add_region(function->body, 0);
        for (const auto& local : function->locals)
            summary.add_variable(*local);
        stack_.push_back(&summary);
    }

    std::unordered_map<const Function*, Summary> summaries_;
    std::vector<Summary*> stack_;
};

} // namespace

std::string check_limits(const Shader& shader) {
    if (!shader.entry)
        return "the shader has no entry function";
    CallGraph graph;
    for (const auto& function : shader.functions) {
        if (const Function* recursive = graph.summarize(function.get()))
            return strprintf("function '%s' is recursive", recursive->name.c_str());
    }

    constexpr Modes kOwnStorage = {Mode::shader_temp, Mode::mem_shared, Mode::shader_in, Mode::shader_out};
    Summary& total = graph.of(shader.entry);
    for (const auto& variable : shader.variables) {
        if (kOwnStorage.has(variable->mode))
            total.add_variable(*variable);
    }
    if (total.undefined)
        return strprintf("function '%s' is called but not defined", total.undefined->name.c_str());
    if (total.instructions > kMaxInstructions)
        return strprintf("the shader is past the limit of %u instructions", unsigned{kMaxInstructions});
    if (total.scalars > kMaxVariableScalars)
        return strprintf("the variables are past the limit of %u scalars", unsigned{kMaxVariableScalars});
    if (total.nesting > kMaxInlinedNesting)
        return strprintf("control flow is nested past the limit of %u levels", kMaxInlinedNesting);
    return {};
}

} // namespace tepui::compiler

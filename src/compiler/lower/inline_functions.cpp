#include "compiler/ir/clone.h"
#include "compiler/ir/rewrite.h"
#include "compiler/lower/passes.h"

namespace tepui::compiler {

using namespace ir;

namespace {

// Copies bodies straight into the entry function, outermost call first, so that the time taken is
// proportional to the result. The shader has passed check_limits() and lower_returns().
class Inliner {
public:
    explicit Inliner(Shader& shader) : b_(shader, *shader.entry) {}

    void inline_calls(Region& region) {
        for (Instr* instr = region.first; instr;) {
            if (Call* call = instr->as<Call>()) {
                instr = expand(call);
                continue;
            }
            if (Construct* construct = instr->as<Construct>()) {
                for (Region& nested : construct->regions())
                    inline_calls(nested);
            }
            instr = instr->next;
        }
    }

private:
    // Returns the first instruction that now stands in the call's place.
    Instr* expand(Call* call) {
        const Function& callee = *call->callee;
        for (const auto& local : callee.locals) {
            b_.function.locals.push_back(std::make_unique<Variable>(*local));
            map_.variables[local.get()] = b_.function.locals.back().get();
        }
        arguments_.clear();
        for (unsigned index = 0; index < call->source_count; ++index)
            arguments_.push_back(call->source(index));
        map_.arguments = arguments_;

        b_.move_after(call);
        for (const Instr* instr = callee.body.first; instr != callee.body.last; instr = instr->next)
            clone(b_, *instr, map_);
        Instr* first = call->next;
        call->remove();
        return first;
    }

    Builder b_;
    CloneMap map_; // shared by all calls, as each overwrites the entries that it reads
    std::vector<Value> arguments_;
};

} // namespace

bool inline_functions(Shader& shader) {
    if (shader.functions.size() == 1)
        return false;
    Inliner(shader).inline_calls(shader.entry->body);
    std::erase_if(shader.functions, [&](const auto& function) { return function.get() != shader.entry; });
    return true;
}

} // namespace tepui::compiler

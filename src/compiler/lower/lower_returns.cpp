#include "compiler/ir/rewrite.h"
#include "compiler/lower/passes.h"

namespace tepui::compiler {

using namespace ir;

namespace {

bool wrap_in_block(Shader& shader, Function& function) {
    std::vector<Jump*> returns;
    for_each_instr(function.body, [&](Instr* instr) {
        if (instr->op == Op::return_)
            returns.push_back(static_cast<Jump*>(instr));
    });
    if (returns.size() < 2)
        return false;

    Builder b(shader, function);
    Instr* first = function.body.first;
    b.move_before(first);
    Construct* block = b.begin_block();
    b.end(block);
    move_instrs(first, function.body.last, block->body().last);
    returns.pop_back();
    for (Jump* jump : returns) {
        jump->op = Op::break_;
        jump->set_target(block);
    }
    return true;
}

} // namespace

bool lower_returns(Shader& shader) {
    bool changed = false;
    for (const auto& function : shader.functions)
        changed |= wrap_in_block(shader, *function);
    return changed;
}

} // namespace tepui::compiler

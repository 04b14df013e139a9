#include "drivers/freedreno/compiler/halves.h"

#include "compiler/ir/rewrite.h"
#include "compiler/pass_table.h"

namespace tepui::freedreno {

using namespace ir;
namespace pass = compiler::pass;

namespace {

void keep_sensitive_values_wide(Shader& shader) {
    std::vector<Instr*> waiting;
    for_each_instr(shader, [&](Instr* instr) {
        if (const ImageOp* lookup = instr->as<ImageOp>(); lookup && lookup->get(ImageSource::Coord))
            waiting.push_back(lookup->get(ImageSource::Coord));
        else if (instr->op == Op::ffract || instr->op == Op::ffloor)
            waiting.push_back(instr);
    });
    std::vector<bool> is_wide(shader.value_count);
    while (!waiting.empty()) {
        Instr* instr = waiting.back();
        waiting.pop_back();
        if (is_wide[instr->id] || instr->as<ImageOp>() || instr->as<Intrinsic>())
            continue;
        is_wide[instr->id] = true;
        instr->relaxed = false;
        if (const Phi* phi = instr->as<Phi>())
            for_each_incoming(phi, [&](const Use& use) { waiting.push_back(use.value); });
        for (unsigned index = 0; index < instr->source_count; ++index)
            waiting.push_back(instr->source(index));
    }
}

} // namespace

void narrow_to_halves(Shader& shader) {
    keep_sensitive_values_wide(shader);
    if (!compiler::run_pass(shader, pass::narrow_mediump))
        return;
    // It converts whole vectors, and beside each use.
    for (const compiler::Pass* tidying : {&pass::scalarize, &pass::fold_constants, &pass::number_values,
                                          &pass::remove_dead_code, &pass::hoist_invariants})
        compiler::run_pass(shader, *tidying);
}

} // namespace tepui::freedreno

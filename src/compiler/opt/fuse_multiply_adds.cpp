#include "compiler/ir/rewrite.h"
#include "compiler/opt/exactness.h"
#include "compiler/opt/passes.h"

namespace tepui::compiler {

using namespace ir;

// A product is fused whether or not it has other uses, and of two products the second: so an expression
// gives the same bits in every shader that has it.
bool fuse_multiply_adds(Shader& shader) {
    return rewrite_instrs(shader, [&](Builder& b, Instr* sum) {
        if ((sum->op != Op::fadd && sum->op != Op::fsub) || !is_inexact(shader, sum))
            return false;
        for (unsigned side : {1, 0}) {
            const Value product = sum->source(side);
            if (product->op != Op::fmul || !is_inexact(shader, product))
                continue;
            build_before(b, sum).relaxed &= product->relaxed;
            // A constant factor takes a negation for nothing.
            const unsigned last = product->source(0)->op != Op::constant;
            Value factor = product->source(last);
            Value addend = sum->source(1 - side);
            if (sum->op == Op::fsub) {
                Value& subtracted = side == 1 ? factor : addend;
                subtracted = b.fneg(subtracted);
            }
            replace(sum, b.ffma(product->source(1 - last), factor, addend));
            return true;
        }
        return false;
    });
}

} // namespace tepui::compiler

#include "compiler/analysis/uniformity.h"
#include "compiler/ir/rewrite.h"
#include "compiler/opt/exactness.h"
#include "compiler/opt/passes.h"

namespace tepui::compiler {

using namespace ir;

namespace {

bool is_splat(const Instr* value) {
    const Swizzle* swizzle = value->as<Swizzle>();
    for (unsigned lane = 1; swizzle && lane < value->components; ++lane) {
        if (swizzle->lanes[lane] != swizzle->lanes[0])
            return false;
    }
    return swizzle && value->components > 1;
}

bool is_reciprocal(const Instr* division) {
    return constant_bits(division->source(0)) == float_to_bits(1, division->bit_size);
}

} // namespace

// Scalarising and value numbering then leave one division for each divisor.
bool share_reciprocals(Shader& shader) {
    std::vector<Instr*> divisions;
    for_each_instr(shader, [&](Instr* instr) {
        if (instr->op == Op::fdiv && instr->bit_size <= 32 && is_inexact(shader, instr) &&
            !is_rounded_to_whole(instr)) {
            divisions.push_back(instr);
            instr->source(1)->scratch = 0;
        }
    });
    if (divisions.empty())
        return false;
    for (const Instr* division : divisions)
        ++division->source(1)->scratch;

    // A position must not depend on what else its shader divides.
    const bool may_count_uses = shader.stage == Stage::Fragment || shader.stage == Stage::Compute;
    const UniformityAnalysis uniformity(shader);
    std::erase_if(divisions, [&](const Instr* division) {
        const Value divisor = division->source(1);
        const auto is_per_draw = [&](const Instr* value) {
            return uniformity.of(value) == Uniformity::PerDraw;
        };
        const bool is_shared = is_splat(divisor) || (may_count_uses && divisor->scratch > 1);
        return is_reciprocal(division) || is_per_draw(division) || !(is_shared || is_per_draw(divisor));
    });

    Builder b(shader, *shader.entry);
    for (Instr* division : divisions) {
        build_before(b, division);
        const Value reciprocal = b.fdiv(b.imm_float(1, division->bit_size), division->source(1));
        replace(division, b.fmul(division->source(0), reciprocal));
    }
    return !divisions.empty();
}

} // namespace tepui::compiler

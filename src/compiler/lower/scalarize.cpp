#include "compiler/ir/rewrite.h"
#include "compiler/lower/passes.h"

namespace tepui::compiler {

using namespace ir;

namespace {

using Lanes = std::array<Value, kMaxComponents>;

// One component of an instruction that works on each by itself.
Value build_lane(Builder& b, const Instr* instr, unsigned lane) {
    const Intrinsic* intrinsic = instr->as<Intrinsic>();
    if (instr->op == Op::load_memory) {
        const unsigned bytes = instr->bit_size / 8;
        Immediates imm = intrinsic->imm;
        imm.align = lane ? std::min<unsigned>(imm.align, bytes) : imm.align;
        const Value offset = lane ? b.iadd(instr->source(1), b.imm(lane * bytes)) : instr->source(1);
        return b.intrinsic(instr->op, {instr->source(0), offset}, imm, 1, instr->bit_size);
    }
    Lanes storage{};
    const std::span sources(storage.data(), instr->source_count);
    for (unsigned index = 0; index < sources.size(); ++index)
        sources[index] = b.channel(instr->source(index), lane);
    if (intrinsic)
        return b.intrinsic(instr->op, sources, intrinsic->imm, 1, instr->bit_size);
    return b.alu(instr->op, sources, instr->bit_size);
}

void split_phi(Builder& b, Phi* phi) {
    Lanes lanes{};
    for (unsigned lane = 0; lane < phi->components; ++lane) {
        lanes[lane] = phi->in_header ? b.add_header_phi(phi->construct, 1, phi->bit_size)
                                     : b.add_result(phi->construct, 1, phi->bit_size);
        for_each_incoming(phi, [&](const Use& use) {
            Instr* carrier = use.user;
            b.move_before(carrier);
            carrier->append_source(b.shader.arena, b.channel(use.value, lane));
        });
    }
    b.move_after(phi);
    phi->replace_uses(b.vec(std::span(lanes.data(), phi->components)));
}

bool split_phis(Builder& b, Construct* construct) {
    for (const std::span<Phi*> phis : {construct->header, construct->results}) {
        for (Phi* phi : phis) {
            if (phi->components > 1)
                split_phi(b, phi);
        }
    }
    return remove_phis(construct, [](const Phi* phi) { return phi->components > 1; });
}

} // namespace

bool scalarize(Shader& shader) {
    return rewrite_instrs(shader, [](Builder& b, Instr* instr) {
        if (Construct* construct = instr->as<Construct>())
            return split_phis(build_before(b, instr), construct);
        const Op op = instr->op;
        if (instr->components < 2 || !(is_alu(op) || op == Op::ddx || op == Op::ddy || op == Op::load_memory))
            return false;
        build_before(b, instr);
        Lanes lanes{};
        for (unsigned lane = 0; lane < instr->components; ++lane)
            lanes[lane] = build_lane(b, instr, lane);
        replace(instr, b.vec(std::span(lanes.data(), instr->components)));
        return true;
    });
}

} // namespace tepui::compiler

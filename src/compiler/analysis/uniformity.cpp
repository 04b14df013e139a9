#include "compiler/analysis/uniformity.h"

#include "compiler/ir/rewrite.h"

namespace tepui::compiler {
namespace {

using namespace ir;

Uniformity of_builtin(Builtin builtin) {
    switch (builtin) {
    case Builtin::BaseVertex:
    case Builtin::IndexedBaseVertex:
    case Builtin::BaseInstance:
    case Builtin::DrawIndex:
    case Builtin::WorkgroupCount:
    case Builtin::SubgroupSize:
    case Builtin::SubgroupCount: return Uniformity::PerDraw;
    case Builtin::ViewIndex:
    case Builtin::WorkgroupId:
    case Builtin::SubgroupId: return Uniformity::Uniform;
    default: return Uniformity::Divergent;
    }
}

Uniformity of_load(const Instr* load, Mode mode) {
    constexpr Modes kPerInvocation = {Mode::shader_in, Mode::shader_out, Mode::shader_temp,
                                      Mode::function_temp, Mode::system_value};
    if (kPerInvocation.has(mode))
        return Uniformity::Divergent;
    // An address may be valid only under the branch that guards it.
    return load->effect() == Effect::Pure && mode != Mode::mem_global ? Uniformity::PerDraw
                                                                      : Uniformity::Uniform;
}

// Whether the instruction makes one value of what this source holds in all the lanes.
bool gathers(const Instr* instr, const Use& source) {
    if (instr->op == Op::read_invocation)
        return &source == instr->sources;
    return instr->op == Op::ballot || (instr->op == Op::reduce && instr->as<Intrinsic>()->imm.count == 0);
}

// How uniform an instruction is if all its sources are PerDraw.
Uniformity of_operation(const Instr* instr) {
    switch (instr->op) {
    case Op::load_system_value: return of_builtin(instr->as<Intrinsic>()->imm.builtin);
    case Op::load_memory: return of_load(instr, instr->as<Intrinsic>()->imm.mode);
    case Op::load_deref: return of_load(instr, instr->source(0)->as<Deref>()->mode);
    case Op::ballot:
    case Op::read_invocation:
    case Op::reduce: return gathers(instr, instr->sources[0]) ? Uniformity::Uniform : Uniformity::Divergent;
    case Op::load_input:
    case Op::load_attachment:
    case Op::tex_sample:
    case Op::tex_gather:
    case Op::tex_fetch: return Uniformity::Divergent;
    default:
        const bool is_private = instr->components && info(instr->op).effect != Effect::Pure;
        return is_private ? Uniformity::Divergent : Uniformity::PerDraw;
    }
}

// Levels only rise, so each use is followed at most twice.
class Propagation {
public:
    explicit Propagation(std::vector<Uniformity>& levels) : levels_(levels) {}

    void seed(Instr* instr) {
        raise(instr, of_operation(instr));
        if (Construct* construct = instr->as<Construct>()) {
            raise_all(construct->header, Uniformity::Uniform);
            raise_all(construct->results, Uniformity::Uniform);
        }
    }

    void finish() {
        while (!pending_.empty()) {
            Instr* value = pending_.back();
            pending_.pop_back();
            for (const Use* use = value->first_use; use; use = use->next) {
                if (!gathers(use->user, *use))
                    raise(receiver(*use), levels_[value->id]);
            }
            if (value->op == Op::if_ && levels_[value->id] == Uniformity::Divergent)
                part_lanes(static_cast<Construct*>(value));
        }
    }

    void raise(Instr* instr, Uniformity level) {
        if (levels_[instr->id] < level) {
            levels_[instr->id] = level;
            pending_.push_back(instr);
        }
    }

private:
    void raise_all(std::span<Phi*> phis, Uniformity level) {
        for (Phi* phi : phis)
            raise(phi, level);
    }

    // For an if that is divergent, or inside one.
    void part_lanes(Construct* branch) {
        if (levels_[branch->id] == Uniformity::Divergent)
            raise_all(branch->results, Uniformity::Divergent);
        for (Region& region : branch->regions()) {
            for (Instr* instr : region) {
                if (instr->op == Op::if_ && levels_[instr->id] != Uniformity::Divergent)
                    part_lanes(static_cast<Construct*>(instr));
            }
            const Jump* jump = last_jump(region);
            if (jump->target && jump->target != branch) {
                raise(jump->target, Uniformity::Divergent);
                raise_all(jump->target->results, Uniformity::Divergent);
                if (jump->op == Op::continue_)
                    raise_all(jump->target->header, Uniformity::Divergent);
            }
        }
    }

    std::vector<Uniformity>& levels_;
    std::vector<Instr*> pending_;
};

} // namespace

UniformityAnalysis::UniformityAnalysis(const Shader& shader, std::span<Instr* const> divergent)
    : levels_(shader.value_count) {
    Propagation propagation(levels_);
    for_each_instr(shader, [&](Instr* instr) { propagation.seed(instr); });
    for (Instr* value : divergent)
        propagation.raise(value, Uniformity::Divergent);
    propagation.finish();
}

} // namespace tepui::compiler

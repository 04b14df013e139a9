#include "drivers/v3d/compiler/code.h"

namespace tepui::v3d {

bool Step::has_side_effect() const {
    return (signal && signal != Signal::Uniform) || special != Special::Nothing ||
           opcode == Opcode::SetCoverage || opcode == Opcode::WaitForStores || opcode == Opcode::StoreRow ||
           opcode == Opcode::WaitForRows;
}

void Step::for_each_read(FunctionRef<void(uint32_t)> visit) const {
    for (const Operand& source : sources) {
        if (source.kind == Operand::Variable)
            visit(source.index);
    }
    if (is_conditional() && to != kNoVariable)
        visit(to);
}

Operand Code::uniform(const Uniform& which) {
    const auto [entry, is_new] = uniform_indices_.try_emplace(which, uniforms.size());
    if (is_new)
        uniforms.push_back(which);
    return {Operand::Uniform, entry->second};
}

std::optional<uint8_t> Code::immediate(const Operand& operand) const {
    const bool is_literal =
        operand.kind == Operand::Uniform && uniforms[operand.index].kind == UniformKind::Literal;
    return is_literal ? immediate_code(uniforms[operand.index].value) : std::nullopt;
}

Operand Code::scratch_base() {
    if (scratch_variable != kNoVariable)
        return Operand::variable(scratch_variable);
    std::vector<Step> steps;
    const auto add = [&](Opcode opcode, Operand a = {}, Operand b = {}) {
        steps.push_back(
            {.opcode = opcode, .sources = {a, b}, .to = new_variable(), .is_glued = !steps.empty()});
        return Operand::variable(steps.back().to);
    };
    const Operand thread = add(Opcode::ThreadIndex), stride = uniform({UniformKind::ScratchStride});
    steps.push_back({.opcode = Opcode::MultiplyTop, .sources = {thread, stride}, .is_glued = true});
    const Operand start =
        add(Opcode::Add, add(Opcode::Multiply24, thread, stride), uniform({UniformKind::ScratchAddress}));
    const Operand base = add(Opcode::Add, start, add(Opcode::ShiftLeft, add(Opcode::LaneIndex), literal(2)));
    blocks[0].steps.insert(blocks[0].steps.begin(), steps.begin(), steps.end());
    scratch_variable = base.index;
    return base;
}

std::vector<uint32_t> Code::successors(uint32_t block) const {
    std::vector<uint32_t> next;
    const std::optional<BlockExit>& jump = blocks[block].jump;
    if (jump)
        next.push_back(labels[jump->label]);
    if ((!jump || jump->condition != BranchCondition::Always) && block + 1 < blocks.size())
        next.push_back(block + 1);
    return next;
}

std::vector<Lifetime> find_lifetimes(const Code& code) {
    std::vector<Lifetime> lifetimes(code.variable_count);
    for (uint32_t block = 0; block < code.blocks.size(); ++block) {
        for (uint32_t index = 0; index < code.blocks[block].steps.size(); ++index) {
            const auto access = [&](uint32_t variable, bool is_write) {
                Lifetime& lifetime = lifetimes[variable];
                if (lifetime.block == Lifetime::kUnused && is_write)
                    lifetime = {block, index};
                else if (lifetime.block != block)
                    lifetime.block = Lifetime::kMany;
                lifetime.last = index;
                ++lifetime.accesses;
            };
            const Step& step = code.blocks[block].steps[index];
            step.for_each_read([&](uint32_t variable) { access(variable, false); });
            if (step.to != kNoVariable)
                access(step.to, true);
        }
    }
    if (code.scratch_variable != kNoVariable)
        lifetimes[code.scratch_variable].block = Lifetime::kMany;
    return lifetimes;
}

} // namespace tepui::v3d

#include "compiler/backend/basic_blocks.h"

#include "compiler/ir/rewrite.h"

namespace tepui::compiler::backend {

using namespace ir;

namespace {

// Until the end, a branch's target is a label: twice a construct's id for its start, and one more for its
// end.
class Splitter {
public:
    explicit Splitter(const Shader& shader) : labels_(2 * shader.value_count) {
        add_region(shader.entry->body);
    }

    std::vector<BasicBlock> finish() {
        for (uint32_t index = 0; index < blocks_.size(); ++index) {
            std::optional<Branch>& branch = blocks_[index].branch;
            if (!branch || branch->target == kDiscardBlock)
                continue;
            branch->target = labels_[branch->target];
            if (branch->target == index + 1)
                branch.reset();
        }
        return std::move(blocks_);
    }

private:
    static uint32_t start_label(const Construct* construct) { return 2 * construct->id; }
    static uint32_t end_label(const Construct* construct) { return 2 * construct->id + 1; }
    static uint32_t label_of(const Jump* jump) {
        return jump->op == Op::continue_ ? start_label(jump->target) : end_label(jump->target);
    }

    void place(uint32_t label) {
        if (!blocks_.back().instrs.empty() || !blocks_.back().copies.empty())
            blocks_.emplace_back();
        labels_[label] = static_cast<uint32_t>(blocks_.size() - 1);
    }

    void branch(const Branch& branch) {
        blocks_.back().branch = branch;
        blocks_.emplace_back();
    }

    void copy(std::span<Phi* const> phis, const Instr* carrier) {
        for (const Phi* phi : phis) {
            if (const Value value = carrier->source(phi->index); value != phi && value->op != Op::undef)
                blocks_.back().copies.push_back({phi, value});
        }
    }

    void add_jump(const Jump* jump, bool may_fall_through) {
        copy(jump->op == Op::continue_ ? jump->target->header : jump->target->results, jump);
        if (!may_fall_through || !falls_through(*jump->region))
            branch({label_of(jump)});
    }

    void add_if(Construct* construct) {
        const Value condition = construct->source(0);
        const auto is_bare_jump = [](const Region& region) {
            return region.first == region.last && region.last->source_count == 0;
        };
        Region& then_region = construct->then_region();
        Region& else_region = construct->else_region();
        if (is_bare_jump(then_region) && (!falls_through(then_region) || !is_bare_jump(else_region))) {
            branch({label_of(last_jump(then_region)), condition});
            add_region(else_region, true);
        } else if (is_bare_jump(else_region)) {
            branch({label_of(last_jump(else_region)), condition, true});
            add_region(then_region, true);
        } else {
            branch({start_label(construct), condition, true});
            add_region(then_region);
            place(start_label(construct));
            add_region(else_region, true);
        }
    }

    void add_construct(Construct* construct) {
        if (construct->op == Op::if_) {
            add_if(construct);
        } else {
            copy(construct->header, construct);
            place(start_label(construct));
            add_region(construct->body(), true);
        }
        place(end_label(construct));
    }

    void add_region(const Region& region, bool may_fall_through = false) {
        for (Instr* instr : region) {
            if (Construct* construct = instr->as<Construct>())
                add_construct(construct);
            else if (instr->op == Op::break_ || instr->op == Op::continue_)
                add_jump(instr->as<Jump>(), may_fall_through);
            else if (instr->op == Op::terminate || instr->op == Op::demote)
                branch({kDiscardBlock, instr->source(0)});
            else if (instr->op != Op::return_)
                blocks_.back().instrs.push_back(instr);
        }
    }

    std::vector<BasicBlock> blocks_{1};
    std::vector<uint32_t> labels_;
};

} // namespace

std::vector<BasicBlock> split_into_blocks(const Shader& shader) {
    return Splitter(shader).finish();
}

std::vector<uint32_t> successors(std::span<const BasicBlock> blocks, uint32_t index) {
    std::vector<uint32_t> next;
    const std::optional<Branch>& branch = blocks[index].branch;
    if (branch && branch->target != kDiscardBlock)
        next.push_back(branch->target);
    if ((!branch || branch->condition) && index + 1 < blocks.size())
        next.push_back(index + 1);
    return next;
}

} // namespace tepui::compiler::backend

// A spilled variable is loaded before each group of glued steps that reads it, and stored after each that
// writes it.

#include "compiler/backend/register_allocation.h"
#include "drivers/v3d/compiler/code.h"
#include "drivers/v3d/hardware/state_table.h"

#include <algorithm>
#include <cmath>

namespace tepui::v3d {
namespace {

// What the queue of results holds for each of two threads.
constexpr size_t kMostAtOnce = kQueueWords / 2;

void for_each_group(std::span<const Step> steps, FunctionRef<void(std::span<const Step>)> visit) {
    while (!steps.empty()) {
        const size_t count = std::ranges::find(steps.subspan(1), false, &Step::is_glued) - steps.begin();
        visit(steps.first(count));
        steps = steps.subspan(count);
    }
}

class Spiller {
public:
    Spiller(Code& code, std::span<const uint32_t> variables) : code_(code), base_(code.scratch_base()) {
        for (uint32_t variable : variables)
            offsets_[variable] = code.scratch_words++ * kLanes * sizeof(uint32_t);
    }

    void rewrite(Block& block) {
        for_each_group(block.steps, [&](std::span<const Step> group) {
            rewrite({group.begin(), group.end()});
        });
        block.steps = std::exchange(result_, {});
        std::erase_if(block.declared, [&](uint32_t variable) { return offsets_.contains(variable); });
    }

private:
    struct Transfer {
        uint32_t offset, temporary;
    };

    void rewrite(std::vector<Step> group) {
        std::map<uint32_t, uint32_t> temporaries;
        std::vector<Transfer> loads, stores;
        const auto rename = [&](uint32_t& variable, bool is_read, bool is_written) {
            const auto found = offsets_.find(variable);
            if (found == offsets_.end())
                return;
            const auto [entry, is_new] = temporaries.try_emplace(variable, code_.variable_count);
            variable = is_new ? code_.new_variable() : entry->second;
            if (is_new && is_read)
                loads.push_back({found->second, variable});
            if (is_written && !std::ranges::count(stores, variable, &Transfer::temporary))
                stores.push_back({found->second, variable});
        };
        for (Step& step : group) {
            for (Operand& source : step.sources) {
                if (source.kind == Operand::Variable)
                    rename(source.index, true, false);
            }
            rename(step.to, step.is_conditional(), true);
        }
        const size_t start = result_.size();
        transfer(loads, false);
        result_.insert(result_.end(), group.begin(), group.end());
        transfer(stores, true);
        for (size_t index = start; index < result_.size(); ++index)
            result_[index].is_glued = index != start;
    }

    // Helpers keep their values too.
    void transfer(std::span<const Transfer> transfers, bool is_store) {
        const auto access =
            static_cast<uint32_t>(to_word(MemoryAccess{AccessSize::Word, MemoryOperation::Plain}));
        for (size_t first = 0; first < transfers.size(); first += kMostAtOnce) {
            const auto batch = transfers.subspan(first, std::min(kMostAtOnce, transfers.size() - first));
            for (const auto& [offset, temporary] : batch) {
                if (is_store)
                    result_.push_back({.opcode = Opcode::Move,
                                       .sources = {Operand::variable(temporary)},
                                       .special = Special::Data});
                result_.push_back({.opcode = Opcode::Add,
                                   .sources = {base_, code_.literal(offset)},
                                   .special = Special::AddressWithAccess,
                                   .taken = code_.literal(access | UINT32_MAX << MemoryAccess::kBits)});
            }
            result_.push_back({.signal = Signal::Switch});
            if (is_store)
                result_.push_back({.opcode = Opcode::WaitForStores});
            for (const Transfer& load : batch.first(is_store ? 0 : batch.size()))
                result_.push_back({.to = load.temporary, .signal = Signal::LookupResult});
        }
    }

    Code& code_;
    const Operand base_;
    std::map<uint32_t, uint32_t> offsets_;
    std::vector<Step> result_;
};

} // namespace

void spill(Code& code, std::span<const uint32_t> variables) {
    Spiller spiller(code, variables);
    for (Block& block : code.blocks)
        spiller.rewrite(block);
}

std::vector<float> find_spill_costs(const Code& code) {
    constexpr float kRoundsOfLoop = 8;
    std::vector<float> costs(code.variable_count);
    std::vector<uint32_t> groups(code.variable_count);
    std::vector<const Step*> last_group(code.variable_count);
    for (const Block& block : code.blocks) {
        const float weight = std::pow(kRoundsOfLoop, static_cast<float>(std::min(block.loop_depth, 8u)));
        for_each_group(block.steps, [&](std::span<const Step> group) {
            const auto count = [&](uint32_t variable) {
                if (variable != kNoVariable &&
                    std::exchange(last_group[variable], group.data()) != group.data()) {
                    costs[variable] += weight;
                    ++groups[variable];
                }
            };
            for (const Step& step : group) {
                step.for_each_read(count);
                count(step.to);
            }
        });
    }
    for (uint32_t variable = 0; variable < costs.size(); ++variable) {
        if (groups[variable] < 2 || variable < kFirstVariable || variable == code.scratch_variable)
            costs[variable] = compiler::backend::kNeverSpill;
    }
    return costs;
}

} // namespace tepui::v3d

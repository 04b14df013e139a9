#include "compiler/backend/liveness.h"

#include <algorithm>

namespace tepui::compiler::backend {
namespace {

void step_back(std::vector<uint8_t>& live, const Step& step) {
    for (const Access& write : step.writes)
        live[write.variable] &= ~write.lanes;
    for (const Access& read : step.reads)
        live[read.variable] |= read.lanes;
}

void add_conflicts(Interference& interference, const FlowBlock& block, std::vector<uint8_t> live) {
    std::vector<uint32_t> members;
    for (uint32_t variable = 0; variable < live.size(); ++variable) {
        if (live[variable])
            members.push_back(variable);
    }
    const auto add_members = [&](const std::vector<Access>& accesses) {
        for (const Access& access : accesses) {
            if (std::find(members.begin(), members.end(), access.variable) == members.end())
                members.push_back(access.variable);
        }
    };
    for (auto step = block.steps.rbegin(); step != block.steps.rend(); ++step) {
        add_members(step->writes);
        for (const Access& write : step->writes) {
            for (uint32_t other : members) {
                if (other == write.variable)
                    continue;
                interference[other].push_back(write.variable);
                interference[write.variable].push_back(other);
            }
        }
        step_back(live, *step);
        add_members(step->reads);
        std::erase_if(members, [&](uint32_t variable) { return !live[variable]; });
    }
}

} // namespace

std::vector<std::vector<uint8_t>> find_live_out(std::span<const FlowBlock> blocks, uint32_t variable_count) {
    std::vector<std::vector<uint8_t>> live_in(blocks.size(), std::vector<uint8_t>(variable_count));
    std::vector<std::vector<uint8_t>> live_out = live_in;
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t index = blocks.size(); index-- > 0;) {
            for (uint32_t successor : blocks[index].successors) {
                for (uint32_t variable = 0; variable < variable_count; ++variable)
                    live_out[index][variable] |= live_in[successor][variable];
            }
            std::vector<uint8_t> live = live_out[index];
            std::for_each(blocks[index].steps.rbegin(), blocks[index].steps.rend(),
                          [&](const Step& step) { step_back(live, step); });
            changed |= live != live_in[index];
            live_in[index] = std::move(live);
        }
    }
    return live_out;
}

Interference find_interference(std::span<const FlowBlock> blocks, uint32_t variable_count) {
    Interference interference(variable_count);
    std::vector<std::vector<uint8_t>> live_out = find_live_out(blocks, variable_count);
    for (size_t index = 0; index < blocks.size(); ++index)
        add_conflicts(interference, blocks[index], std::move(live_out[index]));
    for (std::vector<uint32_t>& others : interference) {
        std::sort(others.begin(), others.end());
        others.erase(std::unique(others.begin(), others.end()), others.end());
    }
    return interference;
}

} // namespace tepui::compiler::backend

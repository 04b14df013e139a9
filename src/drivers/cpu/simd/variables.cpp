#include "drivers/cpu/simd/variables.h"

#include "util/log.h"

#include <algorithm>

namespace tepui::cpu::simd {

uint32_t Variables::declare(Type type) {
    variables_.push_back({type});
    return variables_.size() - 1;
}

Id Variables::read(uint32_t variable, BlockId block) {
    if (block == kNoBlock)
        return folder_.constant(type(variable), 0);
    const Id value = find(variable, block);
    fill_phis();
    return value;
}

void Variables::write(uint32_t variable, BlockId block, Id value) {
    if (block == kNoBlock)
        return;
    std::vector<Definition>& definitions = variables_[variable].definitions;
    if (!definitions.empty() && definitions.back().block == block)
        definitions.back().value = value;
    else
        definitions.push_back({block, value});
}

void Variables::enter(BlockId block) {
    function_.blocks[block].loop = open_loops_.empty() ? kNoBlock : open_loops_.back().header;
}

void Variables::close_loop(BlockId header) {
    OpenLoop* loop = find_open_loop(header);
    if (!loop)
        internal_error("closing a loop that is not open");
    ready_phis_ = std::move(loop->phis);
    open_loops_.erase(open_loops_.begin() + (loop - open_loops_.data()));
    function_.blocks[header].loop_end = function_.blocks.size() - 1;
    fill_phis();
}

Variables::OpenLoop* Variables::find_open_loop(BlockId header) {
    const auto loop = std::ranges::find(open_loops_, header, &OpenLoop::header);
    return loop == open_loops_.end() ? nullptr : &*loop;
}

// Climbs the dominator tree to the nearest definition, or to the first place where two can meet.
Id Variables::find(uint32_t variable, BlockId block) {
    const std::vector<Definition>& definitions = variables_[variable].definitions;
    for (;;) {
        const auto later = std::ranges::upper_bound(definitions, block, {}, &Definition::block);
        const size_t position = later - definitions.begin();
        const BlockId defined = position ? later[-1].block : 0;
        if (position && defined == block)
            return later[-1].value;
        if (block == 0)
            return folder_.constant(type(variable), 0);

        const BasicBlock& data = function_.blocks[block];
        if (data.loop == block) {
            if (find_open_loop(block) || (later != definitions.end() && later->block <= data.loop_end))
                return add_phi(variable, block, position);
        } else if (data.predecessors.size() > 1 && defined > data.dominator) {
            return add_phi(variable, block, position);
        }

        // No definition can interfere between here and the last one, or the header of the loop.
        const BlockId loop = function_.blocks[data.dominator].loop;
        const BlockId limit = loop == kNoBlock ? defined : std::max(defined, loop);
        block = data.dominator;
        while (function_.blocks[block].dominator_skip > limit)
            block = function_.blocks[block].dominator_skip;
    }
}

Id Variables::add_phi(uint32_t variable, BlockId block, size_t position) {
    Instr instr(Op::phi);
    instr.type = type(variable);
    instr.block = block;
    const Id phi = function_.create(instr);
    function_.blocks[block].phis.push_back(phi);
    std::vector<Definition>& definitions = variables_[variable].definitions;
    definitions.insert(definitions.begin() + static_cast<ptrdiff_t>(position), {block, phi});
    OpenLoop* loop = find_open_loop(block);
    (loop ? loop->phis : ready_phis_).push_back({variable, phi});
    return phi;
}

// A work list, because a chain of phis can be as long as the function.
void Variables::fill_phis() {
    while (!ready_phis_.empty()) {
        const auto [variable, phi] = ready_phis_.back();
        ready_phis_.pop_back();
        function_[phi].imm = std::ssize(function_.phi_inputs);
        for (BlockId predecessor : function_.blocks[function_[phi].block].predecessors)
            function_.phi_inputs.push_back(find(variable, predecessor));
    }
}

} // namespace tepui::cpu::simd

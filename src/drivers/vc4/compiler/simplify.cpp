#include "drivers/vc4/compiler/code.h"

#include <algorithm>

namespace tepui::vc4 {

namespace {

struct Counts {
    uint32_t reads = 0, writes = 0; // operations that do
};

template <typename Visit>
void for_each_variable_read(const Op& op, Visit visit) {
    const auto& [a, b] = op.sources;
    if (a.is_variable())
        visit(a.index);
    if (b.is_variable() && (!a.is_variable() || a.index != b.index))
        visit(b.index);
}

std::vector<Counts> count_accesses(const Code& code) {
    std::vector<Counts> counts(code.variable_count);
    for (const Block& block : code.blocks) {
        for (const Op& op : block.ops) {
            for_each_variable_read(op, [&](uint32_t variable) { ++counts[variable].reads; });
            if (op.target.is_variable())
                ++counts[op.target.index].writes;
        }
    }
    return counts;
}

// An operation that has been taken out, until its block is compacted.
bool is_empty(const Op& op) {
    return op.add == AddOp::Nop && op.mul == MulOp::Nop && op.signal == Signal::None;
}

bool pops_fifo(const Op& op) {
    return op.sources[0] == port(Read::Vpm) || op.sources[0] == port(Read::Varying);
}

bool is_only_definition(const Op& op, const std::vector<Counts>& counts) {
    return op.target.is_variable() && counts[op.target.index].writes == 1 && !op.sets_flags &&
           op.condition == Condition::Always && op.pack == Pack::None;
}

// Unpacking from r4 and packing a colour need one mode of the instruction, and file A needs the other.
bool has_one_packing_mode(const Op& op) {
    const auto& [a, b] = op.sources;
    if (a.unpack != Unpack::None && b.unpack != Unpack::None && a != b)
        return false;
    if (a.is(Mux::R4) && b.is(Mux::R4) && a != b)
        return false;
    const Operand& unpacked = a.unpack != Unpack::None ? a : b;
    return unpacked.unpack == Unpack::None || op.pack == Pack::None ||
           op.packs_color() == unpacked.is(Mux::R4);
}

// Gives the readers of a copy of r4 the accumulator itself, if they all come before it changes.
void forward_r4(std::span<Op> ops, const std::vector<Counts>& counts) {
    const Op& copy = ops[0];
    std::vector<std::pair<Op*, Op>> readers;
    for (Op& op : ops.subspan(1)) {
        Op changed = op;
        std::ranges::replace(changed.sources, copy.target, copy.sources[0]);
        if (changed.sources != op.sources && has_one_packing_mode(changed) && !op.rotation &&
            !std::ranges::count(changed.sources, copy.target.unpacked(Unpack::AllBytes)))
            readers.emplace_back(&op, changed);
        if (op.writes_r4() || readers.size() == counts[copy.target.index].reads)
            break;
    }
    if (readers.size() < counts[copy.target.index].reads)
        return;
    for (const auto& [op, changed] : readers)
        *op = changed;
    ops[0] = {};
}

// The definition, done in place of the move that reads it.
std::optional<Op> merge_into_move(Op definition, const Op& move) {
    const auto is_unfit = [&](const Operand& source) {
        return source.kind == Operand::Kind::Address || source.is(Mux::R5) ||
               (move.parameter && source.is_uniform());
    };
    if (std::ranges::any_of(definition.sources, is_unfit) ||
        (move.packs_color() && definition.mul == MulOp::Nop))
        return std::nullopt;
    definition.target = move.target;
    definition.condition = move.condition;
    definition.pack = move.pack;
    definition.parameter = move.parameter;
    return has_one_packing_mode(definition) ? std::optional(definition) : std::nullopt;
}

void merge_moves(std::vector<Op>& ops, const std::vector<Counts>& counts) {
    // Positions count from 1.
    std::vector<size_t> last_write(counts.size());
    size_t last_r4_write = 0;
    for (size_t position = 1; position <= ops.size(); ++position) {
        Op& op = ops[position - 1];
        const Operand moved = op.sources[0];
        const size_t defined_at = op.is_move() && moved.is_variable() ? last_write[moved.index] : 0;
        if (defined_at && counts[moved.index].reads == 1 && moved.unpack == Unpack::None) {
            Op& definition = ops[defined_at - 1];
            const auto has_changed = [&](const Operand& source) {
                return (source.is_variable() ? last_write[source.index]
                        : source.is(Mux::R4) ? last_r4_write
                                             : 0) > defined_at;
            };
            const std::optional<Op> merged = merge_into_move(definition, op);
            if (merged && is_only_definition(definition, counts) &&
                std::ranges::none_of(definition.sources, has_changed)) {
                op = *merged;
                definition = {};
            }
        }
        if (op.target.is_variable())
            last_write[op.target.index] = position;
        if (op.writes_r4())
            last_r4_write = position;
    }
}

} // namespace

void remove_dead_ops(Code& code) {
    std::vector<Counts> counts = count_accesses(code);
    for (auto block = code.blocks.rbegin(); block != code.blocks.rend(); ++block) {
        bool needs_flags = block->loop_start.has_value(), needs_r4 = false;
        for (auto op = block->ops.rbegin(); op != block->ops.rend(); ++op) {
            if (op->target.is_variable() ? !counts[op->target.index].reads
                                         : is_sfu(op->port()) && !needs_r4) {
                op->target = {};
                op->pack = Pack::None;
            }
            op->sets_flags &= needs_flags;
            if (op->target.kind == Operand::Kind::None && !op->sets_flags && op->signal == Signal::None &&
                !pops_fifo(*op)) {
                for_each_variable_read(*op, [&](uint32_t variable) { --counts[variable].reads; });
                *op = {};
            }
            needs_flags = (needs_flags && !op->sets_flags) || op->condition != Condition::Always;
            needs_r4 = (needs_r4 && !op->writes_r4()) || op->reads(Mux::R4);
        }
        std::erase_if(block->ops, is_empty);
    }
}

void remove_moves(Code& code) {
    const std::vector<Counts> counts = count_accesses(code);
    for (Block& block : code.blocks) {
        for (size_t index = 0; index < block.ops.size(); ++index) {
            const Op& op = block.ops[index];
            if (op.is_move() && op.reads(Mux::R4) && is_only_definition(op, counts))
                forward_r4(std::span(block.ops).subspan(index), counts);
        }
        merge_moves(block.ops, counts);
        std::erase_if(block.ops, is_empty);
    }
}

} // namespace tepui::vc4

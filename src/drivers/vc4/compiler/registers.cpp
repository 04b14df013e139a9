#include "drivers/vc4/compiler/registers.h"

#include <algorithm>
#include <utility>

namespace tepui::vc4 {

namespace {

// File A, file B, and then the accumulators.
constexpr unsigned kFirstAccumulator = 2 * kFileSize;
// A variable that lives for no more operations than this may take an accumulator.
constexpr uint32_t kShortLife = 12;

Operand target_at(unsigned place) {
    if (place >= kFirstAccumulator)
        return {Operand::Kind::Address, address(Write::R0) + place - kFirstAccumulator};
    return {.kind = Operand::Kind::Address,
            .index = place % kFileSize,
            .file = place < kFileSize ? File::A : File::B};
}

unsigned place_of(const Operand& target) {
    return !target.file ? kFirstAccumulator + target.index - address(Write::R0)
                        : target.index + (target.file == File::B ? kFileSize : 0);
}

} // namespace

Registers::Registers(const Code& code) : variables_(code.variable_count) {
    uint32_t position = 0;
    for (uint32_t block = 0; block < code.blocks.size(); ++block) {
        for (const Op& op : code.blocks[block].ops) {
            const auto& [a, b] = op.sources;
            for (const Operand& operand : {a, b, op.target})
                note_access(operand, position, block, code);
            if (op.target.is_variable() && op.pack != Pack::None && !op.packs_color())
                variables_[op.target.index].needs_file_a = true;
            if (a.is_variable() && b.is_variable() && a.index != b.index) {
                variables_[a.index].partners.push_back(b.index);
                variables_[b.index].partners.push_back(a.index);
            }
            ++position;
        }
    }
    for (uint32_t payload : {Code::kPayloadW, Code::kPayloadZ}) {
        if (variables_[payload].accesses_left) {
            variables_[payload].place = kPayloadRegister + (payload == Code::kPayloadZ ? kFileSize : 0);
            holders_[*variables_[payload].place] = payload;
            ++in_use_;
        }
    }
}

void Registers::note_access(const Operand& operand, uint32_t position, uint32_t block, const Code& code) {
    if (!operand.is_variable())
        return;
    Variable& variable = variables_[operand.index];
    if (variable.accesses_left++ == 0 && operand.index > Code::kPayloadZ) {
        variable.first_position = position;
        variable.first_block = block;
    }
    variable.last_position = position;
    variable.needs_file_a |= operand.unpack != Unpack::None;
    for (uint32_t end = block; end < code.blocks.size() && block != variable.first_block; ++end) {
        const std::optional<uint32_t> start = code.blocks[end].loop_start;
        if (start && *start <= block && *start > variable.first_block)
            variable.held_until = std::max(end, variable.held_until.value_or(0));
    }
}

Operand Registers::source(const Operand& operand) const {
    if (!operand.is_variable())
        return operand;
    const unsigned place = *variables_[operand.index].place;
    return (place < kFirstAccumulator ? target_at(place) : accumulator(Mux{place - kFirstAccumulator}))
        .unpacked(operand.unpack);
}

bool Registers::is_readable(const Operand& operand, uint32_t time) const {
    return !operand.is_variable() || variables_[operand.index].readable_at <= time;
}

bool Registers::needs_register(const Op& op) const {
    return op.target.is_variable() && !variables_[op.target.index].place;
}

// One that the operation itself reads for the last time will do.
std::optional<unsigned> Registers::find_free(unsigned first, unsigned count, const Op& op) const {
    for (unsigned place = first; place < first + count; ++place) {
        if (!holders_[place])
            return place;
        const Variable& holder = variables_[*holders_[place]];
        const auto is_holder = [&](const Operand& source) {
            return source.is_variable() && source.index == holders_[place];
        };
        if (!holder.held_until && holder.accesses_left &&
            holder.accesses_left == std::ranges::count_if(op.sources, is_holder))
            return place;
    }
    return std::nullopt;
}

std::vector<Operand> Registers::targets(const Op& op) const {
    if (!needs_register(op))
        return {op.target.is_variable() ? target_at(*variables_[op.target.index].place) : op.target};
    const Variable& variable = variables_[op.target.index];
    // Two variables of one file cannot be read together.
    std::array<unsigned, 2> clashes = {0, 0};
    for (uint32_t index : variable.partners) {
        const Variable& partner = variables_[index];
        if (partner.place ? *partner.place < kFirstAccumulator : partner.needs_file_a)
            ++clashes[partner.place.value_or(0) / kFileSize];
    }
    const auto in_a = find_free(0, kFileSize, op);
    const auto in_b = variable.needs_file_a ? std::nullopt : find_free(kFileSize, kFileSize, op);
    const bool is_short =
        variable.last_position - variable.first_position <= kShortLife && !variable.held_until;

    std::vector<Operand> choices;
    const auto offer = [&](std::optional<unsigned> place, bool is_wanted) {
        if (place && is_wanted)
            choices.push_back(target_at(*place));
    };
    offer(find_free(kFirstAccumulator, kCount - kFirstAccumulator, op),
          !variable.needs_file_a && (is_short || (!in_a && !in_b)));
    offer(in_a, clashes[0] <= clashes[1] || !in_b);
    offer(in_b, clashes[1] <= clashes[0] || !in_a);
    return choices;
}

void Registers::release(Variable& variable) {
    if (variable.place && !variable.accesses_left && !variable.held_until) {
        holders_[*std::exchange(variable.place, std::nullopt)].reset();
        --in_use_;
    }
}

void Registers::place(const Op& op, const Operand& target, uint32_t time) {
    for (const Operand& source : op.sources) {
        if (source.is_variable()) {
            --variables_[source.index].accesses_left;
            release(variables_[source.index]);
        }
    }
    if (!op.target.is_variable())
        return;
    Variable& variable = variables_[op.target.index];
    in_use_ += !variable.place;
    variable.place = place_of(target);
    holders_[*variable.place] = op.target.index;
    variable.readable_at = time + (target.file ? 2 : 1);
    // If this was its last access, the end of the block frees it: the other unit must not write there now.
    --variable.accesses_left;
}

void Registers::end_block(uint32_t block) {
    for (const std::optional<uint32_t> holder : holders_) {
        if (!holder)
            continue;
        Variable& variable = variables_[*holder];
        if (variable.held_until == block)
            variable.held_until.reset();
        release(variable);
    }
}

} // namespace tepui::vc4

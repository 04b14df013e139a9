// Spill slots, shared by values whose lifetimes do not meet, and the stores that fill them.

#include "drivers/cpu/x86/allocator.h"

#include <algorithm>

namespace tepui::cpu::x86 {

namespace {

struct Tenancy {
    Position start;
    Position end;
    Value value;
};

} // namespace

void Allocator::assign_slots() {
    std::vector<bool> spilled(values_.size());
    for (const Allocated& instr : result_.code)
        spilled[instr.slot] = true;

    // Vectors, then the rest, which keeps both aligned.
    std::array<std::vector<Tenancy>, 2> tenancies;
    for (Value value = 1; value < values_.size(); ++value) {
        if (!spilled[value]) {
            values_[value].stored_at_definition = false;
            continue;
        }
        Tenancy tenancy{.value = value};
        if (value >= program_.values.size()) {
            tenancy.start = tenancy.end = temporary_positions_[value - program_.values.size()];
        } else {
            const auto [block, start, end] = liveness_[value];
            tenancy = {start, end, value};
            // A phi's slot is written on the edges into its block.
            if (start == liveness_.start_of(block)) {
                tenancy.start = liveness_.end_of(blocks_[block].predecessors.front());
                tenancy.end = std::max(end, liveness_.end_of(blocks_[block].predecessors.back()));
            }
        }
        const Bank bank = values_[value].bank;
        tenancies[bank == Bank::General || bank == Bank::Mask].push_back(tenancy);
    }

    const auto ends_later = [](const Tenancy& a, const Tenancy& b) { return a.end > b.end; };
    for (const bool small : {false, true}) {
        std::ranges::sort(tenancies[small], {}, &Tenancy::start);
        std::vector<Tenancy> slots;
        for (const Tenancy& tenancy : tenancies[small]) {
            if (!slots.empty() && slots.front().end < tenancy.start) {
                values_[tenancy.value].offset = values_[slots.front().value].offset;
                std::ranges::pop_heap(slots, ends_later);
                slots.pop_back();
            } else {
                result_.spill_bytes += small ? sizeof(uint64_t) : program_.vector_bytes();
                values_[tenancy.value].offset = -static_cast<int32_t>(result_.spill_bytes);
            }
            slots.push_back(tenancy);
            std::ranges::push_heap(slots, ends_later);
        }
    }

    std::vector<Allocated> code;
    code.reserve(result_.code.size() + tenancies[0].size() + tenancies[1].size());
    for (AllocatedBlock& block : result_.blocks)
        for (Range* range : {&block.code, &block.edges[0], &block.edges[1]})
            *range = finish_code(*range, code);
    result_.code = std::move(code);
}

Range Allocator::finish_code(Range range, std::vector<Allocated>& code) const {
    const auto append = [&](Allocated instr) {
        if (instr.place == Place::Slot) {
            instr.place = Place::Address;
            instr.offset += values_[instr.slot].offset;
        }
        code.push_back(instr);
    };
    const uint32_t begin = code.size();
    for (const Allocated& instr : range.of(result_.code)) {
        if (instr.op != Opcode::phi && !(instr.provisional && values_[instr.slot].stored_at_definition))
            append(instr);
        if (values_[instr.def].stored_at_definition)
            append(store_of(instr.d, instr.def));
    }
    return {begin, static_cast<uint32_t>(code.size())};
}

} // namespace tepui::cpu::x86

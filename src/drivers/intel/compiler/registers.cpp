// Register allocation and spilling. To the shared allocator, eight registers are the components of one, and
// the payload's registers are variables that come before the others and are already placed.

#include "drivers/intel/compiler/code.h"

#include "compiler/backend/register_allocation.h"
#include "util/bits.h"

#include <algorithm>
#include <bitset>

namespace tepui::intel {

namespace {

namespace backend = compiler::backend;
using Taken = std::bitset<kRegisterCount>;

constexpr float kLoopWeight = 8;
constexpr uint32_t kMostScratchRegisters = 1 << 12; // that a message can name

void add_accesses(std::vector<backend::Access>& accesses, const Operand& operand, Footprint footprint) {
    if (operand.file == File::Virtual && footprint.count)
        accesses.push_back({kRegisterCount + operand.number,
                            static_cast<uint8_t>(low_bits(footprint.count) << footprint.first)});
    for (unsigned index = 0; operand.file == File::General && index < footprint.count; ++index)
        accesses.push_back({footprint.first + index});
}

// It leaves some of what its target held.
bool writes_in_part(const Code& code, const Operation& operation) {
    const bool is_conditional = operation.predicate != Predicate::None && operation.opcode != Opcode::Sel;
    return operation.marker != Operation::Declare && operation.target.file == File::Virtual &&
           (code.variables[operation.target.number].is_merged ||
            (!is_send(operation.opcode) && (operation.lanes < kLanesPerRegister || is_conditional ||
                                            operation.target.offset % kRegisterBytes)));
}

// Lanes that jump forwards leave their values behind, so only the jumps back are edges. What has not been
// written yet holds no value, though a message may take it.
std::vector<backend::FlowBlock> flow_of(const Code& code) {
    std::vector<backend::FlowBlock> blocks(1);
    std::vector<uint32_t> loops;
    std::vector<uint8_t> written(kRegisterCount + code.variables.size());
    std::fill_n(written.begin(), kRegisterCount, 1);
    for (const Operation& operation : code.operations) {
        backend::Step step;
        for (unsigned index = 0; index < operation.sources.size(); ++index)
            add_accesses(step.reads, operation.sources[index], source_footprint(operation, index));
        // A send's response, and the first half of a wide instruction, must not land on what is yet to be
        // read.
        backend::Step after;
        for (backend::Access& read : step.reads) {
            if (!(written[read.variable] & read.lanes))
                blocks.back().steps.push_back({{}, {read}});
            read.lanes &= written[read.variable] ? written[read.variable] : read.lanes;
            if (is_send(operation.opcode) ||
                (target_footprint(operation).count > 1 && std::popcount(read.lanes) == 1))
                after.reads.push_back(read);
        }
        add_accesses(step.writes, operation.target, target_footprint(operation));
        for (const backend::Access& write : step.writes) {
            if (writes_in_part(code, operation))
                step.reads.push_back(
                    {write.variable, static_cast<uint8_t>(write.lanes & written[write.variable])});
            written[write.variable] |= write.lanes;
        }
        blocks.back().steps.push_back(std::move(step));
        if (!after.reads.empty())
            blocks.back().steps.push_back(std::move(after));
        if (operation.opcode == Opcode::While) {
            blocks.back().successors.push_back(loops.back());
            loops.pop_back();
        } else if (operation.marker == Operation::LoopStart) {
            loops.push_back(blocks.size());
        } else {
            continue;
        }
        blocks.back().successors.push_back(blocks.size());
        blocks.emplace_back();
    }
    return blocks;
}

// The last register is left out, as a response there may not overlap its message.
std::vector<backend::Place> places_for(unsigned size, unsigned lowest, const Taken& taken) {
    std::vector<backend::Place> places;
    const unsigned step = std::bit_ceil(size);
    for (unsigned first = lowest; first + size <= kRegisterCount - !lowest; first += step) {
        if ((taken >> first << (kRegisterCount - size)).none())
            places.push_back({static_cast<uint8_t>(first / kLargestVariable),
                              static_cast<uint8_t>(low_bits(size) << first % kLargestVariable)});
    }
    return places;
}

backend::Allocation allocate(const Code& code) {
    const size_t count = kRegisterCount + code.variables.size();
    const backend::Interference interference = backend::find_interference(flow_of(code), count);
    std::vector<float> costs(code.variables.size());
    std::vector<unsigned> lowest(code.variables.size());
    float weight = 1;
    for (const Operation& operation : code.operations) {
        weight *= operation.marker == Operation::LoopStart ? kLoopWeight
                  : operation.opcode == Opcode::While      ? 1 / kLoopWeight
                                                           : 1;
        for (const Operand& operand :
             {operation.target, operation.sources[0], operation.sources[1], operation.sources[2]}) {
            if (operand.file == File::Virtual)
                costs[operand.number] += weight;
            if (operand.file == File::Virtual && operation.message.ends_thread)
                lowest[operand.number] = kFirstEndRegister;
        }
    }
    std::vector<std::vector<backend::Place>> choices(count);
    std::vector<backend::Demand> demands(count);
    for (uint32_t number = 0; number < code.variables.size(); ++number) {
        const uint32_t own = kRegisterCount + number;
        Taken taken;
        for (auto other = interference[own].begin();
             other != interference[own].end() && *other < kRegisterCount; ++other)
            taken.set(*other);
        if (costs[number] == 0)
            continue;
        choices[own] = places_for(code.variables[number].size, lowest[number], taken);
        if (choices[own].empty())
            return {{}, {own}};
        demands[own] = {choices[own],
                        code.variables[number].is_temporary ? backend::kNeverSpill : costs[number]};
    }
    return backend::allocate_registers(demands, interference);
}

class Spiller {
public:
    Spiller(Code& code, std::span<const uint32_t> spilled)
        : code_(code), homes_(code.variables.size(), kNowhere) {
        for (uint32_t variable : spilled) {
            const Variable& which = code.variables[variable - kRegisterCount];
            if (which.is_temporary ||
                code.scratch_bytes / kRegisterBytes + kLargestVariable > kMostScratchRegisters)
                throw CompileError{"a shader's values exceed the registers and 128 KiB of scratch memory"};
            homes_[variable - kRegisterCount] = code.scratch_bytes / kRegisterBytes;
            code.scratch_bytes += which.size * kRegisterBytes;
        }
    }

    void run() {
        for (Operation operation : std::exchange(code_.operations, {})) {
            for (unsigned index = 0; index < operation.sources.size(); ++index)
                stand_in(operation.sources[index], source_footprint(operation, index), true);
            const Footprint footprint = target_footprint(operation);
            const bool keeps_some = writes_in_part(code_, operation);
            const uint32_t home = stand_in(operation.target, footprint, keeps_some);
            if (home != kNowhere && operation.marker == Operation::Declare)
                continue;
            if (home != kNowhere)
                code_.variables.back().is_merged = keeps_some;
            code_.operations.push_back(operation);
            if (home != kNowhere)
                transfer(operation.target, home, footprint.count, true);
        }
    }

private:
    static constexpr uint32_t kNowhere = ~0u;

    // Returns where in scratch the registers are, if they are there.
    uint32_t stand_in(Operand& operand, Footprint footprint, bool loads) {
        if (operand.file != File::Virtual || homes_[operand.number] == kNowhere || !footprint.count)
            return kNowhere;
        const uint32_t home = homes_[operand.number] + footprint.first;
        operand.number = code_.add_variable(footprint.count).number;
        operand.offset %= kRegisterBytes;
        code_.variables.back().is_temporary = true;
        if (loads)
            transfer(operand, home, footprint.count, false);
        return home;
    }

    void transfer(const Operand& operand, uint32_t home, unsigned count, bool writes) {
        for (unsigned done = 0, size = 0; done < count; done += size) {
            size = std::min(count - done, 2u);
            Operand registers = shifted(general(operand.number), static_cast<int>(done * kRegisterBytes));
            registers.file = File::Virtual;
            const auto control =
                static_cast<uint32_t>(to_word(ScratchMessage{home + done, size - 1, writes}));
            code_.operations.push_back(
                {{.opcode = writes ? Opcode::Sends : Opcode::Send,
                  .lanes = static_cast<uint8_t>(size * kLanesPerRegister),
                  .ignores_mask = true,
                  .target = writes ? special(Special::Null) : registers,
                  .sources = {general(0), writes ? registers : Operand{}},
                  .message = {.unit = Unit::Data0,
                              .descriptor = static_cast<uint32_t>(
                                  to_word(Lengths{control, true, writes ? 0 : size, 1})),
                              .extension = (writes ? size : 0) << Message::kLengthShift}}});
            code_.spills += writes;
        }
    }

    Code& code_;
    std::vector<uint32_t> homes_; // in registers of scratch
};

} // namespace

bool allocate_registers(Code& code, bool may_spill) {
    backend::Allocation allocation = allocate(code);
    for (; !allocation.spilled.empty(); allocation = allocate(code)) {
        if (!may_spill)
            return false;
        Spiller(code, allocation.spilled).run();
    }
    const auto place = [&](Operand& operand) {
        if (operand.file == File::Virtual) {
            const backend::Place& found = allocation.places[kRegisterCount + operand.number];
            operand.file = File::General;
            operand.number = found.index * kLargestVariable + std::countr_zero(found.lanes);
        }
        if (operand.file == File::General) {
            operand.number += operand.offset / kRegisterBytes;
            operand.offset %= kRegisterBytes;
        }
    };
    for (Operation& operation : code.operations) {
        place(operation.target);
        std::ranges::for_each(operation.sources, place);
    }
    return true;
}

} // namespace tepui::intel

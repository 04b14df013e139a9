#include "drivers/lima/compiler/fragment/program.h"

#include <algorithm>

namespace tepui::lima::fragment {
namespace {

// How far back to look for the operation that wrote an operand.
constexpr size_t kReach = 256;

bool is_variable(const Operand& operand, uint32_t variable) {
    return operand.kind == Operand::Variable && operand.variable == variable;
}

bool reads(const Operation& operation, const Operand& written) {
    return std::any_of(operation.operands.begin(), operation.operands.end(), [&](const Operand& operand) {
        return is_variable(operand, written.variable) && operand.lane_mask() & written.lane_mask();
    });
}

bool is_removed(const Operation& operation) {
    return operation.destination.kind == Operand::None && operation.op != Opcode::Branch;
}

// Selection leaves the comparisons and additions that a select or a sum has taken in.
void remove_dead_operations(Program& program) {
    std::vector<Counts> counts = count_accesses(program);
    for (auto block = program.blocks.rbegin(); block != program.blocks.rend(); ++block) {
        for (auto operation = block->operations.rbegin(); operation != block->operations.rend();
             ++operation) {
            if (operation->destination.kind == Operand::None || counts[operation->destination.variable].reads)
                continue;
            for (const Operand& operand : operation->operands) {
                if (operand.kind == Operand::Variable)
                    --counts[operand.variable].reads;
            }
            *operation = {};
        }
        std::erase_if(block->operations, is_removed);
    }
}

class Merger {
public:
    Merger(std::vector<Operation>& operations, std::span<const Counts> counts)
        : operations_(operations), counts_(counts) {}

    void run() {
        for (size_t index = 0; index < operations_.size(); ++index) {
            if (!merge_move(index) && !merge_sample(index, A))
                merge_sample(index, B);
        }
        std::erase_if(operations_, is_removed);
    }

private:
    // The operation whose result only this operand reads.
    Operation* sole_writer(size_t reader, const Operand& operand) {
        if (operand.kind != Operand::Variable || counts_[operand.variable].reads != 1 ||
            counts_[operand.variable].writes != 1)
            return nullptr;
        for (size_t index = reader; index-- > 0 && reader - index < kReach;) {
            if (is_variable(operations_[index].destination, operand.variable))
                return &operations_[index];
        }
        return nullptr;
    }

    // The lanes of the writer that give those of the operand.
    static Lanes lanes_for(const Operation& writer, const Operand& operand) {
        const Lanes& written = writer.destination.lanes;
        Lanes picks{};
        for (unsigned lane = 0; lane < operand.count; ++lane)
            picks[lane] = static_cast<uint8_t>(
                std::find(written.begin(), written.end(), operand.lanes[lane]) - written.begin());
        return picks;
    }

    // Has what computed a move's source write its destination.
    bool merge_move(size_t index) {
        Operation& move = operations_[index];
        const Operand& source = move.operands[A];
        Operation* writer = move.op == Opcode::Move ? sole_writer(index, source) : nullptr;
        if (!writer || writer->op == Opcode::LoadVarying || source.absolute || source.negate ||
            (info(writer->op).function && source.count > 1) ||
            (move.clamp != Clamp::None &&
             (writer->clamp != Clamp::None || !takes_clamp(*writer, move.clamp))))
            return false;
        const auto touches_destination = [&](const Operation& other) {
            return reads(other, move.destination) ||
                   (is_variable(other.destination, move.destination.variable) &&
                    other.destination.lane_mask() & move.destination.lane_mask());
        };
        if (std::any_of(writer + 1, &move, touches_destination))
            return false;
        if (writer->op != Opcode::Sum3 && writer->op != Opcode::Sum4) {
            const Lanes picks = lanes_for(*writer, source);
            for (Role role : {A, B})
                writer->operands[role] = writer->operands[role].pick(picks, source.count);
        }
        writer->destination = move.destination;
        writer->clamp = std::max(writer->clamp, move.clamp);
        move = {};
        return true;
    }

    // Mesa truncates only in moves, so nothing else is known to.
    static bool takes_clamp(const Operation& operation, Clamp clamp) {
        return clamp != Clamp::Truncate || operation.op == Opcode::Move;
    }

    // Has the operation that reads a texel sample it.
    bool merge_sample(size_t index, Role role) {
        Operation& reader = operations_[index];
        Operand& operand = reader.operands[role];
        Operation* sampler = sole_writer(index, operand);
        if (!sampler || !sampler->sample || sampler->op != Opcode::Move || sampler->clamp != Clamp::None ||
            reader.sample || reader.op == Opcode::AddAcross || reader.op == Opcode::AddDown)
            return false;
        const auto changes_coordinates = [&](const Operation& other) {
            return other.destination.kind == Operand::Variable && reads(*sampler, other.destination);
        };
        if (std::any_of(sampler + 1, &reader, changes_coordinates) || sampler->operands[A].absolute ||
            sampler->operands[A].negate)
            return false;
        operand.lanes = sampler->operands[A].pick(lanes_for(*sampler, operand), operand.count).lanes;
        operand.kind = Operand::Texel;
        reader.sample = sampler->sample;
        reader.varying = sampler->varying;
        for (Role moved : {Coordinates, Lod})
            reader.operands[moved] = sampler->operands[moved];
        *sampler = {};
        return true;
    }

    std::vector<Operation>& operations_;
    std::span<const Counts> counts_;
};

} // namespace

void simplify(Program& program) {
    remove_dead_operations(program);
    const std::vector<Counts> counts = count_accesses(program);
    for (Block& block : program.blocks)
        Merger(block.operations, counts).run();
}

} // namespace tepui::lima::fragment

// Removes operations that nothing reads, and moves whose source can be computed in place.

#include "drivers/intel/compiler/code.h"

#include <algorithm>

namespace tepui::intel {

namespace {

bool names(const Operand& operand, uint32_t variable) {
    return operand.file == File::Virtual && operand.number == variable;
}

std::vector<unsigned> count_reads(const Code& code) {
    std::vector<unsigned> reads(code.variables.size());
    for (const Operation& operation : code.operations) {
        for (const Operand& source : operation.sources) {
            if (source.file == File::Virtual)
                ++reads[source.number];
        }
    }
    return reads;
}

void remove_blanks(Code& code) {
    std::erase_if(code.operations, [](const Operation& operation) {
        return operation.opcode == Opcode::Nop && !operation.marker;
    });
}

void remove_dead_operations(Code& code) {
    std::vector<unsigned> reads = count_reads(code);
    bool needs_flag = false; // f0.0, which never lasts around a loop
    for (auto operation = code.operations.rbegin(); operation != code.operations.rend(); ++operation) {
        const bool sets_flag = writes_flag(*operation),
                   is_predicated = operation->predicate != Predicate::None;
        const bool is_read = operation->target.file != File::Virtual || reads[operation->target.number];
        if (is_read || operation->has_effect || (sets_flag && (operation->flag || needs_flag))) {
            if (!is_read && operation->opcode == Opcode::Cmp)
                operation->target = special(Special::Null, operation->target.type);
            if (operation->flag == 0 && !operation->target.is(Special::Flag))
                needs_flag = is_predicated || (needs_flag && !sets_flag);
            continue;
        }
        for (const Operand& source : operation->sources) {
            if (source.file == File::Virtual)
                --reads[source.number];
        }
        *operation = {};
    }
    remove_blanks(code);
}

class Coalescer {
public:
    explicit Coalescer(Code& code)
        : code_(code), reads_(count_reads(code)), homes_(code.variables.size()),
          writes_(code.variables.size()), other_halves_(code.variables.size()) {
        for (const Operation& operation : code.operations) {
            const auto& [first, second, third] = operation.sources;
            if (is_split_send(operation.opcode) && first.file == File::Virtual &&
                second.file == File::Virtual) {
                other_halves_[first.number] = second;
                other_halves_[second.number] = first;
            }
        }
    }

    void run() {
        for (size_t index = 0; index < code_.operations.size(); ++index) {
            Operation& operation = code_.operations[index];
            if (ends_block(operation))
                block_start_ = index;
            if (is_send(operation.opcode)) {
                for (const Operand& source : operation.sources) {
                    if (source.file == File::Virtual)
                        writes_[source.number].is_pinned = true;
                }
            }
            if (is_copy(operation) && absorb(operation, index))
                operation = {};
            else if (operation.target.file == File::Virtual)
                writes_[operation.target.number].add(index);
        }
        remove_blanks(code_);
        for (Operation& operation : code_.operations) {
            rehome(operation.target);
            std::ranges::for_each(operation.sources, [&](Operand& source) { rehome(source); });
        }
    }

private:
    struct Writes {
        size_t first = 0, count = 0;
        bool is_pinned = false; // it is a message, or holds other variables

        void add(size_t index) { first = count++ ? first : index; }
    };

    bool is_copy(const Operation& move) const {
        const Operand& source = move.sources[0];
        return move.opcode == Opcode::Mov && move.predicate == Predicate::None &&
               move.target.file == File::Virtual && source.file == File::Virtual &&
               source.type == move.target.type && !source.negated && !source.absolute && source.stride == 1 &&
               source.offset == 0 && move.target.stride == 1 && size_of(source.type) == sizeof(uint32_t) &&
               source_footprint(move, 0).count == code_.variables[source.number].size;
    }

    bool is_touched(uint32_t variable, size_t after, size_t before) const {
        return std::any_of(
            &code_.operations[after + 1], &code_.operations[before], [&](const Operation& operation) {
                const auto is_named = [&](const Operand& operand) {
                    return names(operand, variable) ||
                           (operand.file == File::Virtual && names(homes_[operand.number], variable));
                };
                return is_named(operation.target) || std::ranges::any_of(operation.sources, is_named);
            });
    }

    bool absorb(const Operation& move, size_t index) {
        const uint32_t from = move.sources[0].number, to = move.target.number;
        const Writes& writes = writes_[from];
        if (!writes.count || writes.first < block_start_ || writes.is_pinned ||
            code_.variables[from].is_merged || homes_[from].file == File::Virtual)
            return false;
        // The halves of a message must not overlap.
        if (names(other_halves_[to], from))
            return false;
        Operation& writer = code_.operations[writes.first];
        const bool is_only_use = reads_[from] == 1 && writes.count == 1;
        if (move.saturates && (!is_only_use || writer.target.type != Type::F || is_send(writer.opcode) ||
                               writer.opcode == Opcode::Cmp))
            return false;
        // Another lane's value of a merged variable may still be needed, and this one's until the move.
        if (code_.variables[to].is_merged && (!is_only_use || writer.ignores_mask || is_send(writer.opcode) ||
                                              is_touched(to, writes.first, index)))
            return false;
        writer.saturates |= move.saturates;
        homes_[from] = move.target;
        const bool is_whole = code_.variables[to].size == code_.variables[from].size;
        writes_[to].add(writes.first);
        writes_[to].is_pinned |= !is_whole;
        reads_[to] += reads_[from] - 1;
        return true;
    }

    void rehome(Operand& operand) const {
        while (operand.file == File::Virtual && homes_[operand.number].file == File::Virtual) {
            operand.offset += homes_[operand.number].offset;
            operand.number = homes_[operand.number].number;
        }
    }

    Code& code_;
    std::vector<unsigned> reads_;
    std::vector<Operand> homes_; // where a variable has moved to
    std::vector<Writes> writes_;
    std::vector<Operand> other_halves_; // of the message that a variable is half of
    size_t block_start_ = 0;
};

} // namespace

void simplify(Code& code) {
    remove_dead_operations(code);
    Coalescer(code).run();
}

} // namespace tepui::intel

#include "drivers/intel/compiler/code.h"

#include "util/bits.h"

#include <cstring>

namespace tepui::intel {

namespace {

bool is_needless(const Operation& operation) {
    return operation.marker || (operation.opcode == Opcode::Mov && !operation.saturates &&
                                operation.target == operation.sources[0]);
}

// Where a jump goes when it leaves no lane running: the end of the innermost construct, or of the innermost
// loop.
std::optional<size_t> find_end(std::span<const Operation> operations, size_t from, bool of_loop,
                               bool passes_else = false) {
    for (size_t index = from + 1, depth = 0; index < operations.size(); ++index) {
        const Opcode opcode = operations[index].opcode;
        const bool closes = opcode == Opcode::While || (opcode == Opcode::Endif && !of_loop);
        if (depth == 0 && (closes || (opcode == Opcode::Else && !of_loop && !passes_else)))
            return index;
        depth += operations[index].marker == Operation::LoopStart || (opcode == Opcode::If && !of_loop);
        depth -= closes;
    }
    return std::nullopt;
}

Jump jump_of(std::span<const Operation> operations, std::span<const int> offsets, size_t index,
             size_t loop_start) {
    const auto to = [&](size_t target) { return offsets[target] - offsets[index]; };
    const Opcode opcode = operations[index].opcode;
    if (opcode == Opcode::While)
        return {0, to(loop_start)};
    const size_t end = find_end(operations, index, false).value_or(index + 1);
    switch (opcode) {
    case Opcode::If:
        return {to(*find_end(operations, index, false, true)),
                to(end + (operations[end].opcode == Opcode::Else))};
    case Opcode::Else: return {to(end), to(end)};
    case Opcode::Endif: return {0, to(end)};
    default: return {to(*find_end(operations, index, true)), to(end)};
    }
}

} // namespace

// Gen9 may hang if a thread ends while a write to a flag register is still under way. Reading it waits.
void settle_flags(Code& code) {
    unsigned unread = 0, left_unread = 0; // a bit for f0, and one for f1
    for (const Operation& operation : code.operations) {
        if (operation.predicate != Predicate::None)
            unread &= ~(1u << operation.flag / 2);
        if (writes_flag(operation))
            unread |= 1u << written_flag(operation) / 2;
        if (ends_block(operation))
            left_unread |= std::exchange(unread, 0);
    }
    for (unsigned number : SetBits(unread | left_unread)) {
        const Operation read{{.opcode = Opcode::Mov,
                              .ignores_mask = true,
                              .target = special(Special::Null),
                              .sources = {scalar(special(Special::Flag, Type::UD, number))}}};
        code.operations.insert(code.operations.end() - 1, read);
    }
}

void assemble(const Code& code, Kernel& kernel) {
    std::vector<int> offsets;
    for (const Operation& operation : code.operations) {
        offsets.push_back(static_cast<int>(kernel.code.size()));
        if (is_needless(operation))
            continue;
        NativeBits bits = encode(operation);
        std::optional<uint64_t> compacted = compact(bits);
        // The tables have more places for a second source than for a first.
        if (const auto other = commuted(operation); other && !compacted && is_register(other->sources[0]))
            compacted = compact(encode(*other));
        bits[0] = compacted.value_or(bits[0]);
        const auto* bytes = reinterpret_cast<const uint8_t*>(bits.data());
        kernel.code.insert(kernel.code.end(), bytes, bytes + (compacted ? kCompactBytes : kNativeBytes));
        ++kernel.instructions;
    }
    std::vector<size_t> loops{0};
    for (size_t index = 0; index < code.operations.size(); ++index) {
        Instruction instruction = code.operations[index];
        if (code.operations[index].marker == Operation::LoopStart)
            loops.push_back(index);
        if (!is_jump(instruction.opcode))
            continue;
        instruction.jump = jump_of(code.operations, offsets, index, loops.back());
        std::memcpy(&kernel.code[offsets[index]], encode(instruction).data(), kNativeBytes);
        if (instruction.opcode == Opcode::While)
            loops.pop_back();
    }
    kernel.scratch_bytes = code.scratch_bytes;
    kernel.spills = code.spills;
}

} // namespace tepui::intel

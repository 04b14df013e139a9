#include "drivers/freedreno/compiler/code.h"

namespace tepui::freedreno {

using enum Operation;

Operand Code::add_variable(const Variable& variable, uint32_t count) {
    variables.push_back(variable);
    return {Operand::Register, static_cast<uint32_t>(kFirstVariable + 4 * (variables.size() - 1)),
            variable.is_half, static_cast<uint8_t>(count)};
}

std::vector<uint32_t> Code::successors(uint32_t block) const {
    const std::vector<Instruction>& instructions = blocks[block].instructions;
    const Instruction last = instructions.empty() ? Instruction{} : instructions.back();
    std::vector<uint32_t> next;
    if (last.branches())
        next.push_back(last.offset);
    if (last.operation != Jump && block + 1 < blocks.size())
        next.push_back(block + 1);
    return next;
}

Instruction make_move(const Operand& to, const Operand& from) {
    const auto type = [](const Operand& operand) { return operand.is_half ? DataType::U16 : DataType::U32; };
    return {.operation = Move, .target = to, .sources = {from}, .source_type = type(from), .type = type(to)};
}

bool has_effects(const Instruction& instruction) {
    return instruction.is(Form::Flow) || instruction.is(Form::Store) || instruction.is(Form::Atomic) ||
           instruction.is(Form::Barrier) || instruction.operation == StoreImage ||
           instruction.is_between(ImageAdd, ImageXor);
}

} // namespace tepui::freedreno

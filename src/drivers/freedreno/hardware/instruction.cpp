#include "drivers/freedreno/hardware/instruction.h"

namespace tepui::freedreno {

using enum Operation;

const OperationInfo& info_of(Operation operation) {
    static constexpr OperationInfo kOperations[] = {
#define OPERATION(name, mnemonic, form, code, sources, kind)                                                 \
    {mnemonic, Form::form, code, sources, NumberKind::kind},
#include "drivers/freedreno/hardware/operations.def"
#undef OPERATION
    };
    return kOperations[static_cast<size_t>(operation)];
}

NumberKind kind_of(DataType type) {
    if (type == DataType::F16 || type == DataType::F32)
        return NumberKind::Float;
    return type == DataType::S16 || type == DataType::S32 ? NumberKind::Signed : NumberKind::Unsigned;
}

bool Instruction::is_comparison() const {
    return operation == CompareF || operation == CompareU || operation == CompareS;
}

bool Instruction::branches() const {
    return is_between(Branch, Jump) || operation == KeepOne || operation == StartPreamble;
}

bool Instruction::has_slopes() const {
    return operation == SampleSlopes || is_between(SampleSlopes0, SampleSlopes3);
}

bool Instruction::needs_helpers() const {
    return operation == Sample || operation == SampleBias || operation == QueryLod ||
           is_between(SlopeX, SlopeY) || is_between(FineSlopeX, FineSlopeY);
}

} // namespace tepui::freedreno

#include "drivers/intel/compiler/code.h"

#include "util/bits.h"

namespace tepui::intel {

namespace {

Footprint bytes_from(const Operand& operand, unsigned bytes) {
    const unsigned start =
        operand.offset + (operand.file == File::General ? operand.number * kRegisterBytes : 0);
    return {start / kRegisterBytes,
            bytes && is_register(operand) ? divide_up(start % kRegisterBytes + bytes, kRegisterBytes) : 0};
}

Condition mirrored(Condition condition) {
    using enum Condition;
    return condition == Less           ? Greater
           : condition == GreaterEqual ? LessEqual
           : condition == Greater      ? Less
           : condition == LessEqual    ? GreaterEqual
                                       : condition;
}

} // namespace

Operand Code::add_variable(unsigned size, Type type) {
    Operand operand = general(variables.size(), type);
    operand.file = File::Virtual;
    variables.push_back({static_cast<uint8_t>(size)});
    return operand;
}

Footprint source_footprint(const Operation& operation, unsigned index) {
    const Operand& source = operation.sources[index];
    if (is_send(operation.opcode)) {
        const unsigned length = index ? operation.message.extension >> Message::kLengthShift
                                      : from_word<Lengths>(operation.message.descriptor).message;
        return bytes_from(source, length * kRegisterBytes);
    }
    if (operation.opcode == Opcode::Pln && index == 1)
        return bytes_from(source, 2 * operation.lanes * size_of(Type::F));
    const unsigned last = operation.lanes - 1;
    return bytes_from(source,
                      (last / source.width * source.row_stride + last % source.width * source.stride + 1) *
                          size_of(source.type));
}

Footprint target_footprint(const Operation& operation) {
    const Operand& target = operation.target;
    if (is_send(operation.opcode))
        return bytes_from(target, from_word<Lengths>(operation.message.descriptor).response * kRegisterBytes);
    return bytes_from(target, ((operation.lanes - 1) * target.stride + 1) * size_of(target.type));
}

bool writes_flag(const Operation& operation) {
    return (operation.condition != Condition::None && operation.opcode != Opcode::Sel) ||
           operation.target.is(Special::Flag);
}

unsigned flag_number(const Operand& flag) {
    return flag.number % 2 * 2 + flag.offset / sizeof(uint16_t);
}

unsigned written_flag(const Operation& operation) {
    return operation.target.is(Special::Flag) ? flag_number(operation.target) : operation.flag;
}

std::optional<Operation> commuted(Operation operation) {
    switch (operation.opcode) {
        using enum Opcode;
    case Cmp: operation.condition = mirrored(operation.condition); break;
    case Sel: operation.inverts ^= operation.predicate != Predicate::None; break;
    case Add:
    case Mul:
    case And:
    case Or:
    case Xor: break;
    default: return std::nullopt;
    }
    std::swap(operation.sources[0], operation.sources[1]);
    return operation.sources[0].type == operation.sources[1].type ? std::optional(operation) : std::nullopt;
}

Operand general(unsigned number, Type type) {
    return region({File::General, type, number}, kLanesPerRegister, kLanesPerRegister, 1);
}

Operand special(Special which, Type type, unsigned number) {
    return region({File::Architecture, type, static_cast<uint32_t>(which) + number}, kLanesPerRegister,
                  kLanesPerRegister, 1);
}

Operand flag_register(uint8_t flag) {
    return scalar(special(Special::Flag, Type::UW, flag / 2), flag % 2);
}

Operand immediate(uint32_t bits, Type type) {
    return {.file = File::Immediate, .type = type, .bits = bits};
}

Operand retyped(Operand operand, Type type) {
    operand.type = type;
    return operand;
}

Operand shifted(Operand operand, int bytes) {
    operand.offset += bytes;
    return operand;
}

Operand region(Operand operand, uint8_t row_stride, uint8_t width, uint8_t stride) {
    operand.row_stride = row_stride;
    operand.width = width;
    operand.stride = stride;
    return operand;
}

Operand scalar(const Operand& operand, unsigned element) {
    return region(shifted(operand, static_cast<int>(element * size_of(operand.type))), 0, 1, 0);
}

Operand negated(Operand operand) {
    if (operand.file != File::Immediate)
        operand.negated = !operand.negated;
    else
        operand.bits = is_float(operand.type) ? operand.bits ^ 1u << 31 : -operand.bits & low_bits(32);
    return operand;
}

} // namespace tepui::intel

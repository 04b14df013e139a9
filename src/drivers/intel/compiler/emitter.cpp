#include "drivers/intel/compiler/emitter.h"

#include <algorithm>

namespace tepui::intel {

namespace {

constexpr uint32_t kFirstEightNumbers = 0x76543210;

// Whether one move of 16 lanes copies the two.
bool are_neighbours(const Piece& first, const Piece& second) {
    const Operand &one = first.value, other = retyped(second.value, one.type);
    if (first.whole_registers || second.whole_registers || one.negated || one.absolute)
        return false;
    if (one.file == File::Immediate || (is_register(one) && one.is_scalar()))
        return one == other;
    return one.file == File::General && one == general(one.number, one.type) &&
           other == general(one.number + 1, one.type);
}

Operation operation_of(unsigned lanes, Opcode opcode, const Operand& target,
                       std::initializer_list<Operand> sources) {
    Operation operation;
    operation.opcode = opcode;
    operation.lanes = lanes;
    operation.target = target;
    operation.target.stride = std::max<uint8_t>(target.stride, 1);
    std::ranges::copy(sources, operation.sources.begin());
    for (Operand& source : operation.sources)
        source = lanes == 1 ? scalar(source) : source;
    return operation;
}

Operation with_immediate_last(const Operation& operation) {
    const bool is_misplaced = operation.sources[0].file == File::Immediate &&
                              operation.opcode != Opcode::Sel && operation.opcode != Opcode::Cmp;
    return is_misplaced ? commuted(operation).value_or(operation) : operation;
}

} // namespace

Operation& Emitter::emit(Opcode opcode, const Operand& target, std::initializer_list<Operand> sources) {
    Operation operation = operation_of(lanes, opcode, target, sources);
    return code_.operations.emplace_back(with_immediate_last(operation));
}

Operation& Emitter::emit_unmasked(unsigned count, Opcode opcode, const Operand& target,
                                  std::initializer_list<Operand> sources) {
    code_.operations.push_back(operation_of(count, opcode, target, sources));
    last().ignores_mask = true;
    return last();
}

void Emitter::emit_narrow(Operation operation) {
    const auto advance = [](Operand& operand) {
        if (is_register(operand))
            operand.offset +=
                static_cast<int>(kLanesPerRegister * operand.stride * intel::size_of(operand.type));
    };
    for (operation.lanes = kLanesPerRegister; operation.first_lane < lanes;
         operation.first_lane += kLanesPerRegister) {
        code_.operations.push_back(operation);
        advance(operation.target);
        std::ranges::for_each(operation.sources, advance);
    }
}

// Bits move as unsigned words, which compact best.
Operation& Emitter::move(const Operand& target, const Operand& source) {
    const Type type = source.negated || source.absolute ? Type::F : Type::UD;
    return emit(Opcode::Mov, retyped(target, type), {retyped(source, type)});
}

Operand Emitter::compute(Opcode opcode, std::initializer_list<Operand> sources) {
    return emit(opcode, value(sources.begin()->type), sources).target;
}

Operation& Emitter::compare(Condition condition, const Operand& first, const Operand& second,
                            const Operand& target) {
    emit(Opcode::Cmp, retyped(target, first.type), {first, second}).condition = condition;
    if (first.file == File::Immediate)
        last() = commuted(last()).value_or(last());
    return last();
}

Operand Emitter::merged_value() {
    const Operand operand = value();
    code_.variables.back().is_merged = true;
    emit(Opcode::Nop, operand).marker = Operation::Declare;
    return operand;
}

Operand Emitter::in_register(const Operand& operand) {
    return operand.file == File::Immediate ? retyped(move(value(), operand).target, operand.type) : operand;
}

Operand Emitter::without_modifiers(const Operand& operand) {
    return operand.negated || operand.absolute ? move(value(), operand).target : operand;
}

Operand Emitter::lane_numbers() {
    const Operand numbers = registers(1, Type::UW);
    emit_unmasked(kLanesPerRegister, Opcode::Mov, numbers, {immediate(kFirstEightNumbers, Type::V)});
    if (lanes > kLanesPerRegister)
        emit_unmasked(kLanesPerRegister, Opcode::Add, shifted(numbers, kRegisterBytes / 2),
                      {numbers, immediate(kLanesPerRegister, Type::UW)});
    return numbers;
}

Operand Emitter::header(bool copies_first_register) {
    return emit_unmasked(kLanesPerRegister, Opcode::Mov, registers(1),
                         {copies_first_register ? general(0) : immediate(0)})
        .target;
}

void Emitter::set_word(const Operand& header, unsigned word, const Operand& value) {
    emit_unmasked(1, Opcode::Mov, scalar(header, word), {value});
}

void Emitter::fill(Operand message, std::span<const Piece> pieces) {
    for (size_t index = 0; index < pieces.size(); ++index) {
        Piece piece = pieces[index];
        if (value_registers == 1 && index + 1 < pieces.size() && are_neighbours(piece, pieces[index + 1])) {
            piece.whole_registers = 2;
            ++index;
        }
        if (piece.whole_registers)
            emit_unmasked(piece.whole_registers * kLanesPerRegister, Opcode::Mov, message,
                          {retyped(piece.value, Type::UD)});
        else if (!piece.value.is(Special::Null))
            move(message, piece.value);
        message.offset += static_cast<int>(size_of(piece) * kRegisterBytes);
    }
}

Operand Emitter::gather(std::span<const Piece> pieces, bool must_copy, unsigned& length) {
    length = 0;
    bool is_in_place = !must_copy;
    for (const Piece& piece : pieces) {
        const Operand expected =
            retyped(shifted(pieces[0].value, static_cast<int>(length * kRegisterBytes)), piece.value.type);
        is_in_place &= is_register(piece.value) && piece.value == expected && piece.value.stride == 1 &&
                       !piece.value.negated && !piece.value.absolute;
        length += size_of(piece);
    }
    if (pieces.empty() || is_in_place)
        return pieces.empty() ? special(Special::Null) : retyped(pieces[0].value, Type::UD);
    const Operand message = registers(length);
    fill(message, pieces);
    return message;
}

Operation& Emitter::send(const Send& what, std::span<const Piece> pieces, size_t split) {
    unsigned tail = 0;
    size_t earliest = pieces.size();
    while (earliest > 0 && tail + size_of(pieces[earliest - 1]) <= kLargestVariable)
        tail += size_of(pieces[--earliest]);
    split = std::max(split, earliest);
    split = split ? split : pieces.size();
    unsigned first_length = 0, second_length = 0;
    // The last message comes from the last registers, where no payload is.
    const auto is_too_low = [&](size_t index) {
        return what.ends_thread && index < pieces.size() && pieces[index].value.file != File::Virtual;
    };
    const Operand first = gather(pieces.first(split), is_too_low(0), first_length);
    const Operand second =
        gather(pieces.subspan(split),
               is_too_low(split) || pieces[0].value.number == pieces.back().value.number, second_length);
    const bool awaits_pixels = what.unit == Unit::RenderCache;
    const Opcode opcode = second_length ? (awaits_pixels ? Opcode::Sendsc : Opcode::Sends)
                                        : (awaits_pixels ? Opcode::Sendc : Opcode::Send);
    Operation& operation =
        emit(opcode, what.response ? registers(what.response) : special(Special::Null), {first, second});
    operation.message = {
        .unit = what.unit,
        .descriptor = static_cast<uint32_t>(to_word(
            Lengths{static_cast<uint32_t>(what.control), what.has_header, what.response, first_length})),
        .extension = second_length << Message::kLengthShift,
        .ends_thread = what.ends_thread};
    operation.has_effect = what.has_effect || what.ends_thread;
    return operation;
}

} // namespace tepui::intel

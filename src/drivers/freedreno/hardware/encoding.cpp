#include "drivers/freedreno/hardware/encoding.h"

#include "util/bits.h"
#include "util/log.h"

#include <algorithm>

namespace tepui::freedreno {

using namespace encoding;

namespace {

using enum Operation;

uint32_t source_value(const Operand& source) {
    switch (source.kind) {
    case Operand::Constant: return kConstant | source.number;
    case Operand::Immediate: return kImmediate | (source.number & low_bits(11));
    case Operand::Tabled: return kTabled | (source.is_half ? kTabledHalf : 0) | source.number;
    case Operand::IndexedRegister: return kIndexed | (source.number & low_bits(10));
    case Operand::IndexedConstant: return kIndexedConstant | (source.number & low_bits(10));
    default: return source.number;
    }
}

uint32_t source_bits(const Operand& source) {
    return to_word(SourceBits{source_value(source), source.negate, source.absolute});
}

// A flag has no size.
bool changes_size(const Instruction& instruction, bool is_half_operation) {
    return instruction.target.number < kFirstFlag && instruction.target.is_half != is_half_operation;
}

template <typename Record>
uint64_t finish(Record record, const Instruction& instruction) {
    copy_common(record, instruction);
    if constexpr (requires { record.second_advances; }) {
        record.first_advances = instruction.sources[0].advances || instruction.idle_cycles & 1;
        record.second_advances = instruction.sources[1].advances || instruction.idle_cycles & 2;
    }
    return to_word(record);
}

uint64_t encode_lookup(const Instruction& instruction) {
    const auto& [coordinates, extras, handles, unused] = instruction.sources;
    const bool has_registers = handles.kind == Operand::Register;
    const OtherHandles other = {
        has_registers ? handles.number : uint32_t{instruction.texture} << 4 | instruction.sampler,
        has_registers ? LookupHandles::BindlessRegisters : LookupHandles::BindlessNumbers};
    return finish(LookupWord{.is_full = coordinates.kind != Operand::None && !coordinates.is_half,
                             .coordinates = coordinates.number,
                             .extras = extras.number,
                             .base_high = instruction.base / 2u,
                             .handles = instruction.is_bindless ? static_cast<uint32_t>(to_word(other)) : 0,
                             .target = instruction.target.number,
                             .base_low = instruction.base % 2u,
                             .has_other_handles = instruction.is_bindless,
                             .opcode = instruction.info().code},
                  instruction);
}

uint64_t encode_resource(const Instruction& instruction) {
    const auto& [coordinates, value, index, unused] = instruction.sources;
    const Operand& data = instruction.operation == StoreImage ? value : instruction.target;
    const bool is_uniform = instruction.operation == LoadUniform;
    const bool is_size = instruction.operation == ImageSize;
    return finish(
        ResourceWord{.index_mode = index.kind == Operand::Register ? IndexMode::Uniform : IndexMode::Number,
                     .dimensions = is_uniform ? instruction.offset + 1u
                                   : is_size  ? data.count
                                              : coordinates.count,
                     .components = is_size ? 1u : data.count,
                     .opcode = instruction.info().code % kHighCode,
                     .unit = is_uniform ? kUniformUnit : kImageUnit,
                     .offset_is_number = coordinates.kind == Operand::Immediate,
                     .coordinates = coordinates.number,
                     .data = data.number,
                     .index = index.number,
                     .is_special = instruction.info().code >= kHighCode},
        instruction);
}

} // namespace

uint64_t encode(const Instruction& instruction) {
    const auto& [first, second, third, unused] = instruction.sources;
    const uint32_t code = instruction.info().code, target = instruction.target.number;
    switch (instruction.info().form) {
    case Form::Flow:
        return finish(FlowWord{.branch_kind = code >> 5,
                               .second_inverted = second.negate,
                               .second_flag = second.number % 4,
                               .opcode_high = code >> 4 & 1,
                               .first_inverted = first.negate,
                               .first_flag = first.number % 4,
                               .opcode = code % 16},
                      instruction);
    case Form::Move:
        return finish(MoveWord{.source = first.kind == Operand::Immediate || first.kind == Operand::Constant
                                             ? first.number
                                             : source_value(first),
                               .target = target,
                               .source_advances = first.advances,
                               .target_type = instruction.type,
                               .is_constant = first.kind == Operand::Constant,
                               .is_immediate = first.kind == Operand::Immediate},
                      instruction);
    case Form::Binary: {
        Instruction conditioned = instruction;
        if (instruction.operation == Flat)
            conditioned.condition = kFlatCondition;
        return finish(BinaryWord{.first = source_bits(first),
                                 .second = source_bits(second),
                                 .target = target,
                                 .changes_size = changes_size(instruction, first.is_half),
                                 .is_full = !first.is_half,
                                 .opcode = code % kHighCode},
                      conditioned);
    }
    case Form::Half:
    case Form::Full:
        return finish(TernaryWord{.first = source_value(first),
                                  .first_negated = first.negate,
                                  .third = source_value(third),
                                  .third_advances = third.advances,
                                  .second_negated = second.negate,
                                  .third_negated = third.negate,
                                  .target = target,
                                  .saturates_or_is_full = instruction.saturates,
                                  .changes_size = changes_size(instruction, instruction.is(Form::Half)),
                                  .second = second.number,
                                  .opcode = code},
                      instruction);
    case Form::Special:
        return finish(SpecialWord{.first = source_bits(first),
                                  .target = target,
                                  .changes_size = changes_size(instruction, first.is_half),
                                  .is_full = !first.is_half,
                                  .opcode = code},
                      instruction);
    case Form::Lookup: return encode_lookup(instruction);
    case Form::Resource: return encode_resource(instruction);
    case Form::Load:
        return finish(
            LoadWord{
                .address = first.number, .count = instruction.target.count, .target = target, .opcode = code},
            instruction);
    case Form::Store:
        return finish(StoreWord{.value = second.number,
                                .offset_high = instruction.offset >> 8,
                                .count = second.count,
                                .offset_low = static_cast<uint8_t>(instruction.offset),
                                .has_offset = true,
                                .address = first.number,
                                .opcode = code},
                      instruction);
    case Form::Atomic:
        return finish(
            AtomicWord{.address = first.number, .value = second.number, .target = target, .opcode = code},
            instruction);
    case Form::Barrier: return finish(BarrierWord{.opcode = code}, instruction);
    default: internal_error("%s has no encoder", instruction.info().mnemonic);
    }
}

} // namespace tepui::freedreno

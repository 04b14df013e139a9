#include "drivers/intel/hardware/instruction.h"

#include "util/bits.h"

#include <algorithm>

namespace tepui::intel {

namespace {

constexpr unsigned kSourceBits[] = {64, 96}, kFirstThreeSourceBit = 64;
constexpr unsigned kIndirectOffsetBits = 10, kAddressPerRowCode = 15;
constexpr unsigned kVectorBytes = 16, kExtensionShift = 16;
constexpr uint32_t kEndsThread = 1u << 31;
// By their codes.
constexpr Type kImmediateTypes[] = {Type::UD, Type::D, Type::UW, Type::W, Type::UV, Type::VF,
                                    Type::V,  Type::F, Type::UQ, Type::Q, Type::DF, Type::HF};
constexpr Type kThreeSourceTypes[] = {Type::F, Type::D, Type::UD, Type::DF, Type::HF};

uint32_t code_of(std::span<const Type> types, Type type) {
    return std::ranges::find(types, type) - types.begin();
}
Type type_of(std::span<const Type> types, uint32_t code) {
    return code < types.size() ? types[code] : Type{~0u};
}
uint32_t type_code(const Operand& operand) {
    return operand.file == File::Immediate ? code_of(kImmediateTypes, operand.type)
                                           : static_cast<uint32_t>(operand.type);
}

uint32_t stride_code(unsigned stride) {
    return stride == kAddressPerRow ? kAddressPerRowCode : std::bit_width(stride);
}
uint8_t stride_of(uint32_t code) {
    return code == kAddressPerRowCode ? kAddressPerRow : (1 << code) >> 1;
}

// Records share an instruction's bits.
template <typename Record>
void add(NativeBits& bits, const Record& record, unsigned first_bit = 0) {
    NativeBits own{};
    pack(record, own.data(), first_bit);
    bits = {bits[0] | own[0], bits[1] | own[1]};
}

uint32_t place_of(const Operand& operand) {
    if (!operand.address_word)
        return operand.number * kRegisterBytes + operand.offset;
    const auto offset = static_cast<uint32_t>(operand.offset & low_bits(kIndirectOffsetBits - 1));
    return to_word(IndirectPlace{offset, *operand.address_word});
}

void set_place(Operand& operand, uint32_t place, bool is_indirect = false, bool is_negative = false) {
    const auto indirect = from_word<IndirectPlace>(place);
    operand.number = is_indirect ? 0 : place / kRegisterBytes;
    operand.offset =
        is_indirect ? indirect.offset - (is_negative << (kIndirectOffsetBits - 1)) : place % kRegisterBytes;
    if (is_indirect)
        operand.address_word = indirect.address_word;
}

void encode_source(NativeBits& bits, const Operand& source, unsigned index, bool in_vectors) {
    if (source.file == File::Immediate) {
        const uint64_t value = size_of(source.type) == 2 && source.type < Type::UV
                                   ? source.bits << 16 | source.bits
                                   : source.bits;
        bits[1] |= size_of(source.type) == 8 ? value : value << 32;
        return;
    }
    SourceBits fields{place_of(source),
                      source.absolute,
                      source.negated,
                      source.address_word.has_value(),
                      stride_code(source.stride),
                      static_cast<uint32_t>(std::countr_zero(source.width)),
                      stride_code(source.row_stride)};
    if (in_vectors) {
        fields.place |= source.swizzle & 0xf;
        fields.stride = source.swizzle >> 4 & 3;
        fields.log2_width = source.swizzle >> 6;
    }
    add(bits, fields, kSourceBits[index]);
}

Operand decode_source(const NativeBits& bits, unsigned index, bool in_vectors) {
    const auto types = unpack<OperandTypes>(bits.data());
    const uint32_t code = index ? types.type1 : types.type0;
    Operand source{index ? types.file1 : types.file0, Type{code}};
    if (source.file == File::Immediate) {
        source.type = type_of(kImmediateTypes, code);
        source.bits = size_of(source.type) == 8 ? bits[1] : bits[1] >> 32;
        source.bits &= source.type < Type::UV ? low_bits(8 * size_of(source.type)) : ~0u;
        return source;
    }
    const auto fields = unpack<SourceBits>(bits.data(), kSourceBits[index]);
    set_place(source, in_vectors ? fields.place & ~0xfu : fields.place, fields.is_indirect,
              index ? types.sign1 : types.sign0);
    source.absolute = fields.absolute;
    source.negated = fields.negated;
    source.row_stride = stride_of(fields.row_stride);
    source.width = in_vectors ? 4 : 1 << fields.log2_width;
    source.stride = in_vectors ? 1 : stride_of(fields.stride);
    if (in_vectors)
        source.swizzle = (fields.place & 0xf) | fields.stride << 4 | fields.log2_width << 6;
    return source;
}

void encode_operands(NativeBits& bits, const Instruction& in, std::span<const Operand> sources) {
    const Operand second = sources.size() > 1 ? sources[1] : Operand{};
    add(bits, OperandTypes{.target_file = in.target.file,
                           .target_type = type_code(in.target),
                           .file0 = sources[0].file,
                           .type0 = type_code(sources[0]),
                           .target_sign = in.target.offset < 0,
                           .target_place = place_of(in.target) | (in.in_vectors ? in.write_mask : 0),
                           .target_stride = stride_code(in.target.stride),
                           .target_is_indirect = in.target.address_word.has_value(),
                           .file1 = second.file,
                           .type1 = type_code(second),
                           .sign0 = sources[0].offset < 0,
                           .sign1 = second.offset < 0});
    for (unsigned index = 0; index < sources.size(); ++index)
        encode_source(bits, sources[index], index, in.in_vectors);
}

void decode_operands(const NativeBits& bits, Instruction& in, unsigned count) {
    const auto types = unpack<OperandTypes>(bits.data());
    in.target = {
        .file = types.target_file, .type = Type{types.target_type}, .stride = stride_of(types.target_stride)};
    if (in.in_vectors)
        in.write_mask = types.target_place % kVectorBytes;
    set_place(in.target, types.target_place - (in.in_vectors ? in.write_mask : 0), types.target_is_indirect,
              types.target_sign);
    for (unsigned index = 0; index < count; ++index)
        in.sources[index] = decode_source(bits, index, in.in_vectors);
}

void encode_three_sources(NativeBits& bits, const Instruction& in) {
    ThreeSourceHead head{0, code_of(kThreeSourceTypes, in.sources[0].type),
                         code_of(kThreeSourceTypes, in.target.type), in.write_mask, place_of(in.target)};
    for (unsigned index = 0; index < 3; ++index) {
        const Operand& source = in.sources[index];
        head.modifiers |= (source.absolute | source.negated << 1) << 2 * index;
        add(bits, ThreeSourceBits{source.is_scalar(), source.swizzle, place_of(source)},
            kFirstThreeSourceBit + index * ThreeSourceBits::kBits);
    }
    add(bits, head);
}

void decode_three_sources(const NativeBits& bits, Instruction& in) {
    const auto head = unpack<ThreeSourceHead>(bits.data());
    in.target = {.file = File::General, .type = type_of(kThreeSourceTypes, head.target_type), .stride = 1};
    set_place(in.target, head.target_place);
    in.write_mask = head.write_mask;
    for (unsigned index = 0; index < 3; ++index) {
        const auto fields =
            unpack<ThreeSourceBits>(bits.data(), kFirstThreeSourceBit + index * ThreeSourceBits::kBits);
        Operand& source = in.sources[index] = {File::General, type_of(kThreeSourceTypes, head.source_type)};
        set_place(source, fields.place);
        source.absolute = head.modifiers >> 2 * index & 1;
        source.negated = head.modifiers >> 2 * index & 2;
        if (fields.is_scalar)
            continue;
        source.row_stride = source.width = 4;
        source.stride = 1;
        source.swizzle = fields.swizzle;
    }
}

void encode_send(NativeBits& bits, const Instruction& in) {
    const Message& message = in.message;
    if (!is_split_send(in.opcode)) {
        const Operand address{.number = static_cast<uint32_t>(Special::Address)};
        const Operand immediate{.file = File::Immediate, .bits = message.descriptor};
        encode_operands(bits, in,
                        std::array{in.sources[0], message.descriptor_is_indirect ? address : immediate});
        return add(bits, SplitSend{.ends_thread = message.ends_thread});
    }
    add(bits, SplitSend{in.target.file, in.sources[1].file, in.target.type, in.sources[1].number,
                        in.target.number, message.extension_dword.has_value(),
                        message.extension >> Message::kLengthShift & Message::kLengthMask,
                        in.sources[0].number, message.descriptor_is_indirect,
                        message.extension_dword.value_or(0) | message.extension >> kExtensionShift,
                        message.descriptor, message.ends_thread});
}

void decode_send(const NativeBits& bits, Instruction& in) {
    const auto fields = unpack<SplitSend>(bits.data());
    Message& message = in.message;
    message.ends_thread = fields.ends_thread;
    if (!is_split_send(in.opcode)) {
        decode_operands(bits, in, 2);
        message.descriptor_is_indirect = in.sources[1].file != File::Immediate;
        message.descriptor = in.sources[1].bits & ~kEndsThread;
        in.sources[1] = {};
        return;
    }
    in.target = {.file = fields.target_file,
                 .type = fields.target_type,
                 .number = fields.target_register,
                 .stride = 1};
    in.sources = {Operand{File::General, Type::UD, fields.register0},
                  {fields.file1, Type::UD, fields.register1}};
    message.descriptor_is_indirect = fields.descriptor_is_indirect;
    message.descriptor = fields.descriptor;
    if (fields.extension_is_indirect)
        message.extension_dword = fields.extension % 8;
    else
        message.extension = fields.extension << kExtensionShift | fields.length1 << Message::kLengthShift;
}

bool has_rejoin(Opcode opcode) {
    return opcode != Opcode::Endif && opcode != Opcode::While;
}

} // namespace

unsigned source_count(const Instruction& instruction) {
    using enum Opcode;
    switch (instruction.opcode) {
    case Nop: return 0;
    case Mov:
    case Not:
    case Bfrev:
    case Frc:
    case Rndu:
    case Rndd:
    case Rnde:
    case Rndz:
    case Lzd:
    case Fbh:
    case Fbl:
    case Cbit:
    case Wait:
    case Send:
    case Sendc: return 1;
    case Csel:
    case Bfe:
    case Bfi2:
    case Mad:
    case Lrp: return 3;
    case Math: return instruction.function < MathFunction::Fdiv ? 1 : 2;
    default: return is_jump(instruction.opcode) ? 0 : 2;
    }
}

NativeBits encode(const Instruction& in) {
    const unsigned count = source_count(in);
    NativeBits bits{};
    add(bits, Control{.opcode = in.opcode,
                      .in_vectors = in.in_vectors || count == 3,
                      .second_nibble = in.first_lane % 8 != 0,
                      .quarter = in.first_lane / 8u,
                      .predicate = in.predicate,
                      .inverts = in.inverts,
                      .log2_lanes = static_cast<uint32_t>(std::countr_zero(in.lanes)),
                      .function = static_cast<uint32_t>(in.condition) | static_cast<uint32_t>(in.function) |
                                  static_cast<uint32_t>(in.message.unit),
                      .writes_accumulator = in.writes_accumulator,
                      .saturates = in.saturates,
                      .flag = in.flag,
                      .ignores_mask = in.ignores_mask});
    if (is_jump(in.opcode)) {
        const auto type = static_cast<uint32_t>(Type::D);
        add(bits,
            OperandTypes{.target_type = type, .file0 = File::Immediate, .type0 = type, .target_stride = 1});
        add(bits, in.jump);
    } else if (is_send(in.opcode)) {
        encode_send(bits, in);
    } else if (count == 3) {
        encode_three_sources(bits, in);
    } else if (count) {
        encode_operands(bits, in, std::span(in.sources).first(count));
    }
    return bits;
}

Instruction decode(const NativeBits& bits) {
    const auto control = unpack<Control>(bits.data());
    Instruction in{.opcode = control.opcode,
                   .lanes = static_cast<uint8_t>(1 << control.log2_lanes),
                   .first_lane = static_cast<uint8_t>(control.quarter * 8 + control.second_nibble * 4),
                   .ignores_mask = control.ignores_mask,
                   .in_vectors = control.in_vectors,
                   .predicate = control.predicate,
                   .inverts = control.inverts,
                   .flag = static_cast<uint8_t>(control.flag),
                   .saturates = control.saturates,
                   .writes_accumulator = control.writes_accumulator};
    if (is_send(in.opcode)) {
        in.message.unit = Unit{control.function};
        decode_send(bits, in);
        return in;
    }
    if (in.opcode == Opcode::Math)
        in.function = MathFunction{control.function};
    else
        in.condition = Condition{control.function};
    if (is_jump(in.opcode)) {
        in.jump = unpack<Jump>(bits.data());
        in.jump.rejoin = has_rejoin(in.opcode) ? in.jump.rejoin : 0;
    } else if (source_count(in) == 3) {
        decode_three_sources(bits, in);
    } else if (source_count(in)) {
        decode_operands(bits, in, source_count(in));
    }
    return in;
}

} // namespace tepui::intel

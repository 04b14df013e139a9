#include "drivers/freedreno/hardware/encoding.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::freedreno {

using namespace encoding;

namespace {

using enum Operation;

class Decoder {
public:
    Decoder(uint64_t word, RecordVisitor visit) : word_(word), visit_(visit) {}

    std::optional<Instruction> run();

private:
    template <typename Record>
    Record read(uint64_t bits) {
        visit_(Record::kLayout, &bits);
        return from_word<Record>(bits);
    }
    template <typename Record>
    Record read() {
        const auto record = read<Record>(word_);
        copy_common(result_, record);
        return record;
    }
    bool identify(std::initializer_list<Form> forms, uint32_t code);
    Operand source(uint32_t bits, bool is_half_operation);
    template <typename Record>
    void set_target(const Record& record, bool is_half_operation);

    bool flow();
    bool move();
    bool exchange();
    bool binary();
    bool ternary();
    bool special();
    bool lookup();
    void handles(const LookupWord& record);
    bool resource();
    bool memory();

    const uint64_t word_;
    const RecordVisitor visit_;
    Instruction result_;
};

Operand registers(uint32_t number, bool is_half_register, uint32_t count = 1) {
    return {Operand::Register, number, is_half_register, static_cast<uint8_t>(count)};
}

Operand operand_of(uint32_t value, bool is_half_operation) {
    const auto low = [&](Operand::Kind kind, unsigned bits, bool is_signed) {
        const uint64_t number = is_signed ? sign_extend(value, bits) : value & low_bits(bits);
        return Operand{kind, static_cast<uint32_t>(number), is_half_operation};
    };
    if (value & kConstant)
        return low(Operand::Constant, 11, false);
    if (value & kImmediate)
        return value & kIndexed ? low(Operand::Tabled, 10, false) : low(Operand::Immediate, 11, true);
    if ((value & kIndexedConstant) == kIndexedConstant)
        return low(Operand::IndexedConstant, 10, true);
    return value & kIndexed ? low(Operand::IndexedRegister, 10, true) : low(Operand::Register, 8, false);
}

bool Decoder::identify(std::initializer_list<Form> forms, uint32_t code) {
    for (uint32_t index = 0; index <= static_cast<uint32_t>(Fence); ++index) {
        result_.operation = static_cast<Operation>(index);
        if (result_.info().code == code && std::ranges::count(forms, result_.info().form))
            return true;
    }
    return false;
}

Operand Decoder::source(uint32_t bits, bool is_half_operation) {
    const auto record = read<SourceBits>(bits);
    Operand operand = operand_of(record.value, is_half_operation);
    operand.negate = record.negate;
    operand.absolute = record.absolute;
    return operand;
}

template <typename Record>
void Decoder::set_target(const Record& record, bool is_half_operation) {
    result_.target =
        registers(record.target, record.target < kFirstFlag && is_half_operation != record.changes_size);
    result_.sources[0].advances = record.repeat && record.first_advances;
    if constexpr (requires { record.second_advances; }) {
        result_.sources[1].advances = record.repeat && record.second_advances;
        result_.idle_cycles = record.repeat ? 0 : record.first_advances + 2 * record.second_advances;
    }
}

bool Decoder::flow() {
    const auto record = read<FlowWord>();
    if (!identify({Form::Flow}, record.opcode | record.opcode_high << 4 | record.branch_kind << 5))
        return false;
    for (unsigned index = 0; index < result_.info().sources; ++index) {
        result_.sources[index] =
            registers(kFirstFlag + (index ? record.second_flag : record.first_flag), false);
        result_.sources[index].negate = index ? record.second_inverted : record.first_inverted;
    }
    return true;
}

bool Decoder::move() {
    const auto record = read<MoveWord>();
    const bool is_half_source = is_half(record.source_type);
    result_.operation = Move;
    result_.type = record.target_type;
    result_.target = registers(record.target, is_half(record.target_type));
    if (record.target_is_indexed)
        result_.target.kind = Operand::IndexedRegister;
    result_.sources[0] =
        record.is_immediate
            ? Operand{Operand::Immediate, record.source, is_half_source}
            : operand_of(record.source | (record.is_constant ? kConstant : 0), is_half_source);
    result_.sources[0].advances = record.source_advances;
    return true;
}

bool Decoder::exchange() {
    const auto record = read<ExchangeWord>();
    result_.operation = Exchange;
    result_.type = record.target_type;
    result_.target = registers(record.target, is_half(record.target_type));
    result_.second_target = registers(record.second_target, is_half(record.target_type));
    result_.sources = {registers(record.first, is_half(record.source_type)),
                       registers(record.second, is_half(record.source_type))};
    return true;
}

bool Decoder::binary() {
    const auto record = read<BinaryWord>();
    if (!identify({Form::Binary}, record.opcode))
        return false;
    if (result_.operation == Interpolate && record.condition == kFlatCondition)
        result_.operation = Flat;
    for (unsigned index = 0; index < result_.info().sources; ++index)
        result_.sources[index] = source(index ? record.second : record.first, !record.is_full);
    if (result_.operation == Interpolate)
        result_.sources[1].count = 2;
    set_target(record, !record.is_full);
    return true;
}

bool Decoder::ternary() {
    const auto record = read<TernaryWord>();
    if (!(record.is_bitwise ? identify({Form::Bitwise}, record.opcode)
                            : identify({Form::Half, Form::Full}, record.opcode)))
        return false;
    const bool is_half_operation = record.is_bitwise ? !record.saturates_or_is_full : result_.is(Form::Half);
    const auto outer = [&](uint32_t value) {
        if (record.is_bitwise && value & kConstant)
            return Operand{Operand::Immediate, value - kConstant, is_half_operation};
        return operand_of(value, is_half_operation);
    };
    result_.saturates = !record.is_bitwise && record.saturates_or_is_full;
    result_.sources = {outer(record.first), registers(record.second, is_half_operation), outer(record.third)};
    result_.sources[0].negate = record.first_negated;
    result_.sources[1].negate = record.second_negated;
    result_.sources[2].negate = record.third_negated;
    result_.sources[2].advances = record.third_advances;
    set_target(record, is_half_operation);
    return true;
}

bool Decoder::special() {
    const auto record = read<SpecialWord>();
    result_.sources[0] = source(record.first, !record.is_full);
    set_target(record, !record.is_full);
    return identify({Form::Special}, record.opcode);
}

void Decoder::handles(const LookupWord& record) {
    using enum LookupHandles;
    if (!record.has_other_handles) {
        const auto numbers = read<NumberedHandles>(record.handles);
        result_.texture = numbers.texture;
        result_.sampler = numbers.sampler;
        return;
    }
    const auto [value, kind] = read<OtherHandles>(record.handles);
    result_.is_bindless = kind != Registers && kind != Divergent;
    result_.is_divergent = kind >= BindlessDivergent && kind <= Divergent;
    result_.base = record.base_high * 2 + record.base_low;
    if (kind < BindlessNumbers)
        result_.sources[2] = registers(value, !result_.is_bindless, 2);
    result_.texture = kind == BindlessNumbers ? value / 16 : 0;
    result_.sampler = kind == BindlessNumbers ? value % 16 : kind == BindlessWideNumbers ? value : 0;
    if (kind == BindlessRegistersAndBase || kind == BindlessDivergentAndBase || kind == BindlessWideNumbers)
        result_.sources[3] = registers(kHandleRegister, true);
}

bool Decoder::lookup() {
    const auto record = read<LookupWord>();
    if (!identify({Form::Lookup}, record.opcode))
        return false;
    const uint32_t axes = record.is_3d ? 3 : 2;
    uint32_t count = axes + record.compares + record.is_array + record.projects;
    count += result_.operation == FetchSample;
    if (result_.has_slopes())
        count = std::max(count, kFirstSlope) + 2 * axes;
    else if (result_.operation == QuerySize || result_.operation == SampleOffset)
        count = 1;
    else if (result_.is_between(SlopeX, SlopeY) || result_.is_between(FineSlopeX, FineSlopeY))
        count = std::bit_width(record.mask);
    if (result_.info().sources)
        result_.sources[0] = registers(record.coordinates, !record.is_full, count);
    if (const uint32_t extras = (record.has_offsets ? axes : 0) + (result_.info().sources == 2))
        result_.sources[1] = registers(record.extras, !record.is_full, extras);
    result_.target = registers(record.target, is_half(record.type), std::bit_width(record.mask));
    handles(record);
    return true;
}

bool Decoder::resource() {
    const auto record = read<ResourceWord>();
    if (!identify({Form::Resource}, record.opcode + (record.is_special ? kHighCode : 0)))
        return false;
    auto& [coordinates, value, index, handle] = result_.sources;
    const bool is_uniform = result_.operation == LoadUniform || result_.operation == CopyUniforms;
    const Operand data = registers(record.data, is_half(record.type), record.components);
    coordinates = registers(record.coordinates, false, is_uniform ? 1 : record.dimensions);
    coordinates.kind = record.offset_is_number ? Operand::Immediate : Operand::Register;
    index = {record.index_mode == IndexMode::Number ? Operand::Immediate : Operand::Register, record.index};
    result_.is_divergent = record.index_mode == IndexMode::Divergent;
    result_.offset = is_uniform ? static_cast<int32_t>(record.dimensions) - 1 : 0;
    (result_.operation == StoreImage ? value : result_.target) = data;
    if (result_.operation == ImageSize) {
        coordinates = {};
        result_.target.count = 3;
    } else if (result_.operation == CopyUniforms) {
        result_.target = {};
        result_.vectors = record.data + 1;
        handle = registers(kHandleRegister, true);
    } else if (record.is_special) {
        value = registers(record.data + 1, false, result_.operation == ImageSwapIf ? 2 : 1);
    }
    return true;
}

bool Decoder::memory() {
    if (!identify({Form::Load, Form::Store, Form::Atomic}, from_word<LoadWord>(word_).opcode))
        return false;
    const uint32_t address_words =
        result_.operation == LoadGlobal || result_.operation == StoreGlobal ? 2 : 1;
    if (result_.is(Form::Load)) {
        const auto record = read<LoadWord>();
        result_.sources[0] = registers(record.address, false, address_words);
        result_.target = registers(record.target, is_half(record.type), record.count);
        result_.mask = low_bits(record.count);
    } else if (result_.is(Form::Store)) {
        const auto record = read<StoreWord>();
        result_.offset = record.offset_high * 256 + static_cast<int32_t>(record.offset_low);
        result_.sources[1] = registers(record.value, is_half(record.type), record.count);
        if (result_.operation != StoreConstant)
            result_.sources[0] = registers(record.address, false, address_words);
        else if (record.has_offset)
            result_.sources[3] = registers(kHandleRegister, true);
    } else {
        const auto record = read<AtomicWord>();
        result_.sources = {registers(record.address, false),
                           registers(record.value, false, result_.operation == SharedSwapIf ? 2 : 1)};
        result_.target = registers(record.target, false);
    }
    return true;
}

std::optional<Instruction> Decoder::run() {
    const BitLayout* layout = find_layout(kInstructionWords, {reinterpret_cast<const uint8_t*>(&word_), 8});
    const bool is_known = layout == &FlowWord::kLayout       ? flow()
                          : layout == &MoveWord::kLayout     ? move()
                          : layout == &ExchangeWord::kLayout ? exchange()
                          : layout == &BinaryWord::kLayout   ? binary()
                          : layout == &TernaryWord::kLayout  ? ternary()
                          : layout == &SpecialWord::kLayout  ? special()
                          : layout == &LookupWord::kLayout   ? lookup()
                          : layout == &ResourceWord::kLayout ? resource()
                          : layout == &BarrierWord::kLayout
                              ? identify({Form::Barrier}, read<BarrierWord>().opcode)
                              : word_ >> kCategoryShift == kMemoryCategory && memory();
    return is_known ? std::optional(result_) : std::nullopt;
}

} // namespace

std::optional<Instruction> decode(uint64_t word, RecordVisitor visit) {
    return Decoder(word, visit).run();
}

} // namespace tepui::freedreno

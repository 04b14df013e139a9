// Instructions to words and back. Operations are decoded by a table of all that the encoder can make.

#include "drivers/v3d/hardware/instruction.h"
#include "util/log.h"

#include <algorithm>
#include <bit>

namespace tepui::v3d {
namespace {

// Ascending and Descending share their codes, and differ by which operand has the larger number.
enum Form : uint8_t { Plain, Floats, Ascending, Descending, Packing, FloatMove, Rounding, Converting };

constexpr int kNone = -1;
constexpr unsigned kMuxes = 8, kAdderCodes = 256;
constexpr unsigned kMultiplierNopSelector = 4 * kMuxes;
constexpr uint32_t kSpecialSignalDestination = 1 << 6;

struct OpcodeInfo {
    const char* name;
    uint8_t sources;
    Form form;
    std::array<int, 2> codes; // by Unit
    uint8_t selector;
};

constexpr OpcodeInfo kOpcodes[] = {
#define OPCODE(name, sources, form, add, multiply, selector)                                                 \
    {#name, sources, form, {add, multiply}, selector},
#include "drivers/v3d/hardware/opcodes.def"
#undef OPCODE
};

const OpcodeInfo& info_of(Opcode opcode) {
    return kOpcodes[static_cast<size_t>(opcode)];
}

struct Fields {
    unsigned code, a, b;
    bool is_swapped = false;

    size_t index() const { return (code * kMuxes + a) * kMuxes + b; }
};

bool takes(Opcode opcode, Pack pack) {
    const Form form = info_of(opcode).form;
    return pack == Pack::None || (form != Plain && form != Packing && form != Converting);
}

Fields encode_operation(const Operation& operation, Unit unit) {
    const OpcodeInfo& info = info_of(operation.opcode);
    const auto rank = [](Input input) { return std::pair(input.unpack, input.mux); };
    auto [first, second] = operation.inputs;
    const bool is_descending = rank(first) > rank(second);
    const bool swaps = info.form == (is_descending ? Ascending : Descending);
    if (swaps)
        std::swap(first, second);
    const auto pack = static_cast<unsigned>(operation.pack), unpack = static_cast<unsigned>(first.unpack);
    const unsigned code = info.codes[unit], a = static_cast<unsigned>(first.mux);
    if (info.sources == 0) {
        const unsigned selector = unit == Multiplier ? kMultiplierNopSelector : info.selector;
        return {code, selector % kMuxes, selector / kMuxes};
    }
    switch (info.form) {
    case Plain: return {code, a, info.sources == 1 ? info.selector : static_cast<unsigned>(second.mux)};
    case FloatMove: return {code + pack / 2, a, pack % 2 * 4 + unpack};
    case Rounding:
    case Converting: return {code + (unpack - 1) * 4, a, info.selector + pack};
    default:
        return {code + pack * 16 + unpack * 4 + static_cast<unsigned>(second.unpack), a,
                static_cast<unsigned>(second.mux), swaps};
    }
}

struct Meaning {
    Opcode opcode = Opcode::Count;
    Pack pack = Pack::None;
    std::array<Unpack, 2> unpacks{};
};

class Meanings {
public:
    explicit Meanings(Unit unit) {
        constexpr unsigned kUnpacks = 4, kPacks = 3;
        for (unsigned index = 0; index < static_cast<unsigned>(Opcode::Count); ++index) {
            const auto opcode = static_cast<Opcode>(index);
            for (unsigned variant = 0; runs_on(opcode, unit) && variant < kPacks * kUnpacks * kUnpacks;
                 ++variant)
                add({opcode,
                     static_cast<Pack>(variant / kUnpacks / kUnpacks),
                     {static_cast<Unpack>(variant % kUnpacks),
                      static_cast<Unpack>(variant / kUnpacks % kUnpacks)}},
                    unit);
        }
    }

    const Meaning& operator[](const Fields& fields) const { return table_[fields.index()]; }

private:
    void add(const Meaning& meaning, Unit unit) {
        for (unsigned source = 0; source < meaning.unpacks.size(); ++source) {
            const Unpack unpack = meaning.unpacks[source];
            if (source < source_count(meaning.opcode) ? !takes(meaning.opcode, unpack)
                                                      : unpack != Unpack::None)
                return;
        }
        for (unsigned muxes = 0; takes(meaning.opcode, meaning.pack) && muxes < kMuxes * kMuxes; ++muxes) {
            const Fields fields =
                encode_operation({.opcode = meaning.opcode,
                                  .inputs = {{{static_cast<Mux>(muxes % kMuxes), meaning.unpacks[0]},
                                              {static_cast<Mux>(muxes / kMuxes), meaning.unpacks[1]}}},
                                  .pack = meaning.pack},
                                 unit);
            if (!fields.is_swapped)
                table_[fields.index()] = meaning;
        }
    }

    std::array<Meaning, kAdderCodes * kMuxes * kMuxes> table_;
};

Operation decode_operation(Unit unit, uint32_t code, Mux a, Mux b, Destination to) {
    static const std::array<Meanings, 2> kMeanings{Meanings(Adder), Meanings(Multiplier)};
    const Meaning& meaning = kMeanings[unit][{code, static_cast<unsigned>(a), static_cast<unsigned>(b)}];
    const bool has_result = meaning.opcode != Opcode::Nop && meaning.opcode != Opcode::StoreRow;
    // Other destinations make these two reach vertex memory in other ways.
    const bool is_other = meaning.opcode == Opcode::StoreRow
                              ? to.index != 0
                              : meaning.opcode == Opcode::LoadRow && to.is_special;
    return {is_other ? Opcode::Count : meaning.opcode,
            has_result ? to : Destination{},
            {{{a, meaning.unpacks[0]}, {b, meaning.unpacks[1]}}},
            meaning.pack};
}

// Four bits that say how one unit changes the flags.
constexpr FlagUse changing(unsigned bits, Condition condition = Condition::Always) {
    if (bits < 4)
        return {condition, static_cast<Test>(bits)};
    return {condition, static_cast<Test>(bits / 4), static_cast<Update>(bits % 4 + 1)};
}

constexpr Condition when(unsigned bits) {
    return static_cast<Condition>(bits % 4 + 1);
}

constexpr std::array<FlagUse, 2> decode_flags(unsigned code) {
    const unsigned low = code % 16;
    switch (code / 16) {
    case 0: return {changing(low), {}};
    case 1: return {FlagUse{}, changing(low)};
    case 2: return {FlagUse{when(low / 4)}, changing(low % 4)};
    case 3: return {changing(low % 4), {when(low / 4)}};
    default: return {low < 4 ? FlagUse{when(low)} : changing(low), {when(code / 16)}};
    }
}

constexpr unsigned kReservedFlags = 16;
constexpr auto kFlagCodes = [] {
    std::array<std::array<FlagUse, 2>, 128> codes;
    for (unsigned code = 0; code < codes.size(); ++code)
        codes[code] = decode_flags(code);
    return codes;
}();

using enum Signal;
constexpr Signals kReserved = Signals::all();
constexpr std::array<Signals, 32> kSignalCodes = {{
    {},
    {Switch},
    {UniformToR5},
    {Switch, UniformToR5},
    {LookupResult},
    {Switch, LookupResult},
    {LookupResult, UniformToR5},
    {Switch, LookupResult, UniformToR5},
    {Varying},
    {Switch, Varying},
    {Varying, UniformToR5},
    {Switch, Varying, UniformToR5},
    {Uniform},
    {Switch, Uniform},
    {Immediate, Varying},
    {Immediate},
    {Tile},
    {TileWithAccess},
    {LookupParameter},
    {Switch, LookupParameter},
    {Varying, LookupParameter},
    {Switch, Varying, LookupParameter},
    kReserved,
    kReserved,
    {AddressedToR5},
    {Addressed},
    kReserved,
    kReserved,
    kReserved,
    kReserved,
    kReserved,
    {Immediate, LookupResult},
}};

// The integers from 0 to 15 and from -16 to -1, and then the powers of two from -8 to 7.
constexpr auto kImmediates = [] {
    std::array<uint32_t, 48> values{};
    for (uint32_t index = 0; index < 16; ++index) {
        values[index] = index;
        values[16 + index] = index - 16;
        values[32 + index] = std::bit_cast<uint32_t>(static_cast<float>(1 << index) / 256);
    }
    return values;
}();

template <typename Table, typename Value>
std::optional<uint8_t> code_in(const Table& table, const Value& value) {
    const auto found = std::ranges::find(table, value);
    return found == table.end() ? std::nullopt : std::optional<uint8_t>(found - table.begin());
}

uint64_t encode_branch(const Branch& branch) {
    constexpr uint32_t kLowBits = 0xffffff;
    const uint32_t bytes = branch.offset * sizeof(uint64_t);
    return to_word(BranchWord{branch.ignored, bytes & ~kLowBits, branch.condition, bytes & kLowBits});
}

} // namespace

const char* name_of(Opcode opcode) {
    return info_of(opcode).name;
}

unsigned source_count(Opcode opcode) {
    return info_of(opcode).sources;
}

bool runs_on(Opcode opcode, Unit unit) {
    return info_of(opcode).codes[unit] != kNone;
}

bool takes(Opcode opcode, Unpack unpack) {
    const Form form = info_of(opcode).form;
    const bool widens_only = form == Packing || form == Rounding || form == Converting;
    return unpack == Unpack::None || (form != Plain && (unpack != Unpack::Absolute || !widens_only));
}

bool is_encodable(Signals signals) {
    return code_in(kSignalCodes, signals).has_value();
}

bool is_encodable(const std::array<FlagUse, 2>& flags) {
    return code_in(kFlagCodes, flags).has_value();
}

std::optional<uint8_t> immediate_code(uint32_t bits) {
    return code_in(kImmediates, bits);
}

std::optional<uint32_t> immediate_value(uint8_t code) {
    return code < kImmediates.size() ? std::optional(kImmediates[code]) : std::nullopt;
}

uint64_t encode(const Instruction& instruction) {
    if (instruction.branch)
        return encode_branch(*instruction.branch);
    const auto& [add, multiply] = instruction.operations;
    const Fields first = encode_operation(add, Adder), second = encode_operation(multiply, Multiplier);
    const Destination add_to = add.opcode == Opcode::StoreRow ? Destination{0, false} : add.to;
    const std::optional<uint8_t> signals = code_in(kSignalCodes, instruction.signals);
    std::optional<uint8_t> flags = code_in(kFlagCodes, std::array{add.flags, multiply.flags});
    const bool loads = instruction.signals.has_any(kSignalsWithDestination);
    if (!signals || !flags || (loads && *flags))
        internal_error("a QPU instruction's signals and flags do not go together");
    if (loads)
        flags = instruction.signal_to.index + instruction.signal_to.is_special * kSpecialSignalDestination;
    return to_word(AluWord{instruction.ports[1], instruction.ports[0], static_cast<Mux>(first.a),
                           static_cast<Mux>(first.b), static_cast<Mux>(second.a), static_cast<Mux>(second.b),
                           first.code, add_to.index, multiply.to.index, add_to.is_special,
                           multiply.to.is_special, *flags, *signals, second.code});
}

bool is_branch(uint64_t word) {
    const BitField& multiplier = AluWord::kLayout.fields.back();
    return word >> multiplier.start == 0;
}

std::optional<Instruction> decode(uint64_t word) {
    Instruction instruction;
    if (is_branch(word)) {
        const auto fields = from_word<BranchWord>(word);
        const auto bytes = static_cast<int32_t>(fields.offset_high | fields.offset_low);
        instruction.branch = {fields.condition, fields.ignored, bytes / static_cast<int32_t>(sizeof(word))};
        return instruction;
    }
    const auto fields = from_word<AluWord>(word);
    auto& [add, multiply] = instruction.operations;
    add = decode_operation(Adder, fields.add_opcode, fields.add_a, fields.add_b,
                           {static_cast<uint8_t>(fields.add_to), fields.add_is_special});
    multiply = decode_operation(Multiplier, fields.mul_opcode, fields.mul_a, fields.mul_b,
                                {static_cast<uint8_t>(fields.mul_to), fields.mul_is_special});
    instruction.ports = {static_cast<uint8_t>(fields.port_a), static_cast<uint8_t>(fields.port_b)};
    instruction.signals = kSignalCodes[fields.signals];
    if (add.opcode == Opcode::Count || multiply.opcode == Opcode::Count || instruction.signals == kReserved ||
        (instruction.signals.has(Immediate) && !immediate_value(fields.port_b)))
        return std::nullopt;
    if (instruction.signals.has_any(kSignalsWithDestination)) {
        instruction.signal_to = {static_cast<uint8_t>(fields.flags % kSpecialSignalDestination),
                                 fields.flags >= kSpecialSignalDestination};
        return instruction;
    }
    add.flags = kFlagCodes[fields.flags][Adder];
    multiply.flags = kFlagCodes[fields.flags][Multiplier];
    return fields.flags == kReservedFlags ? std::nullopt : std::optional(instruction);
}

} // namespace tepui::v3d

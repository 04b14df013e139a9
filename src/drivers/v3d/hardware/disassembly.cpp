#include "drivers/v3d/hardware/instruction.h"
#include "util/bits.h"
#include "util/log.h"

#include <bit>

namespace tepui::v3d {
namespace {

template <typename Enum>
const char* name_in(std::span<const BitEnumerator> names, Enum value) {
    const char* name = enumerator_name(names, static_cast<uint32_t>(value));
    return name ? name : "?";
}

std::string text_of(Destination to) {
    if (!to.is_special || to.is_accumulator())
        return strprintf(to.is_special ? "r%u" : "rf%u", to.index);
    return to.special() == Special::Nothing ? "-" : name_in(kSpecialNames, to.index);
}

std::string text_of(const Instruction& instruction, Mux mux) {
    if (mux < Mux::PortA)
        return strprintf("r%u", static_cast<unsigned>(mux));
    const uint8_t port = instruction.ports[mux == Mux::PortB];
    if (mux == Mux::PortA || !instruction.signals.has(Signal::Immediate))
        return strprintf("rf%u", port);
    const uint32_t bits = immediate_value(port).value_or(0);
    const bool is_integer = bits == static_cast<uint32_t>(static_cast<int8_t>(bits));
    return is_integer ? strprintf("%d", bits) : strprintf("%gf", std::bit_cast<float>(bits));
}

std::string text_of(const Instruction& instruction, const Operation& operation) {
    constexpr const char* kUnpacks[] = {".abs", "", ".low", ".high"};
    constexpr const char* kPacks[] = {"", ".low", ".high"};
    if (operation.opcode == Opcode::Nop)
        return "";
    std::string text =
        strprintf("%s%s%s %s%s", name_of(operation.opcode), suffix_of(operation.flags.condition),
                  suffix_of(operation.flags.test, operation.flags.update).c_str(),
                  text_of(operation.to).c_str(), kPacks[static_cast<size_t>(operation.pack)]);
    for (const Input& input : std::span(operation.inputs).first(source_count(operation.opcode)))
        text += ", " + text_of(instruction, input.mux) + kUnpacks[static_cast<size_t>(input.unpack)];
    return text;
}

std::string text_of(const Instruction& instruction, size_t index) {
    if (const std::optional<Branch>& branch = instruction.branch)
        return strprintf("Branch %s to %zu%s", name_in(kBranchConditionNames, branch->condition),
                         index + 1 + kBranchDelay + branch->offset,
                         branch->ignored == IgnoredLanes::None ? "" : ", by the covered lanes");
    std::string text = strprintf("%-36s; %-32s;", text_of(instruction, instruction.operations[Adder]).c_str(),
                                 text_of(instruction, instruction.operations[Multiplier]).c_str());
    for (unsigned bit : SetBits(instruction.signals.bits)) {
        const auto signal = static_cast<Signal>(bit);
        if (signal != Signal::Immediate)
            text += strprintf(" %s", name_of(signal));
        if (kSignalsWithDestination.has(signal))
            text += strprintf(" %s", text_of(instruction.signal_to).c_str());
    }
    return text;
}

} // namespace

const char* name_of(Signal signal) {
    constexpr const char* kNames[] = {"Switch",        "Immediate",      "UniformToR5",    "Uniform",
                                      "AddressedToR5", "Addressed",      "LookupResult",   "Varying",
                                      "Tile",          "TileWithAccess", "LookupParameter"};
    return kNames[static_cast<size_t>(signal)];
}

const char* suffix_of(Condition condition) {
    constexpr const char* kSuffixes[] = {"", ".if_a", ".if_b", ".if_not_a", ".if_not_b"};
    return kSuffixes[static_cast<size_t>(condition)];
}

std::string suffix_of(Test test, Update update) {
    constexpr const char* kUpdates[] = {"push", "and", "and_not", "nor_not", "nor"};
    constexpr const char* kTests[] = {"", "zero", "negative", "carry"};
    if (test == Test::None)
        return "";
    return strprintf(".%s_%s", kUpdates[static_cast<size_t>(update)], kTests[static_cast<size_t>(test)]);
}

std::string disassemble(std::span<const uint64_t> code) {
    std::string text;
    for (size_t index = 0; index < code.size(); ++index) {
        const std::optional<Instruction> instruction = decode(code[index]);
        text += strprintf(
            "%4zu  %s\n", index,
            (instruction ? text_of(*instruction, index) : strprintf("0x%016lx", code[index])).c_str());
    }
    return text;
}

} // namespace tepui::v3d

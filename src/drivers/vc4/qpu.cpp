#include "drivers/vc4/qpu.h"

#include "util/bits.h"
#include "util/log.h"

#include <cctype>

namespace tepui::vc4 {

namespace {

constexpr unsigned kWordBits = 32;
constexpr unsigned kIntegerImmediates = 32;

template <typename Enum>
std::string name_of(std::span<const BitEnumerator> names, Enum value) {
    const char* name = enumerator_name(names, static_cast<uint32_t>(value));
    std::string text;
    for (const char* letter = name ? name : "?"; *letter; ++letter) {
        if (std::isupper(*letter) && !text.empty())
            text += '_';
        text += static_cast<char>(std::tolower(*letter));
    }
    return text;
}

std::string place_text(std::span<const BitEnumerator> names, File file, uint32_t place) {
    const char letter = file == File::A ? 'a' : 'b';
    if (place < kFileSize)
        return strprintf("r%c%u", letter, place);
    const std::string name = name_of(names, place);
    const size_t choice = name.find("_or_");
    if (choice == std::string::npos)
        return name;
    return name + '.' + letter;
}

std::string operand_text(const Instruction& instr, Mux mux) {
    std::string text = name_of(kMuxNames, mux);
    if (mux == Mux::B && instr.signal == Signal::SmallImmediate) {
        const uint32_t value = small_immediate_value(instr.read_b);
        text = instr.read_b < kIntegerImmediates ? std::to_string(static_cast<int32_t>(value))
                                                 : strprintf("%#g", std::bit_cast<float>(value));
    } else if (mux == Mux::A || mux == Mux::B) {
        const File file = mux == Mux::A ? File::A : File::B;
        text = place_text(kReadNames, file, instr.read_address(file));
    }
    if (instr.unpack != Unpack::None && mux == (instr.converts_color ? Mux::R4 : Mux::A))
        text += '.' + name_of(kUnpackNames, instr.unpack);
    return text;
}

std::string half_text(const Instruction& instr, bool is_mul) {
    const Condition condition = is_mul ? instr.mul_condition : instr.add_condition;
    std::string text = is_mul ? name_of(kMulOpNames, instr.mul_op) : name_of(kAddOpNames, instr.add_op);
    if (instr.signal == Signal::LoadImmediate && condition != Condition::Never)
        text = "load";
    if (text == "nop")
        return text;
    if (condition != Condition::Always)
        text += ".if_" + name_of(kConditionNames, condition);
    const File file = is_mul == instr.swaps_files ? File::A : File::B;
    text += ' ' + place_text(kWriteNames, file, instr.target(file));
    if (instr.pack != Pack::None && (instr.converts_color ? is_mul : file == File::A))
        text += '.' + name_of(kPackNames, instr.pack);
    if (instr.signal == Signal::LoadImmediate)
        return text + strprintf(", 0x%08x", instr.immediate);
    return text + ", " + operand_text(instr, is_mul ? instr.mul_a : instr.add_a) + ", " +
           operand_text(instr, is_mul ? instr.mul_b : instr.add_b);
}

std::string instruction_text(const Instruction& instr, size_t index) {
    if (instr.signal == Signal::Branch) {
        const ptrdiff_t distance = instr.branch.offset / static_cast<int32_t>(sizeof(uint64_t));
        return strprintf("branch.%s %zu", name_of(kBranchConditionNames, instr.branch.condition).c_str(),
                         index + 1 + kBranchDelay + distance);
    }
    std::string text = half_text(instr, false) + " ; " + half_text(instr, true);
    if (instr.sets_flags)
        text += " ; set_flags";
    if (instr.rotates())
        text += strprintf(" ; rotate %u", instr.read_b - kRotateImmediates);
    else if (instr.signal > Signal::None && instr.signal < Signal::SmallImmediate)
        text += " ; " + name_of(kSignalNames, instr.signal);
    return text;
}

} // namespace

Instruction::Instruction() {
    signal = Signal::None;
    add_target = mul_target = address(Write::Nothing);
    read_a = read_b = address(Read::Nothing);
}

Instruction::Instruction(uint64_t word) : Instruction() {
    const auto control = from_word<Control>(word >> kWordBits);
    if (control.signal == Signal::Branch) {
        signal = Signal::Branch;
        branch = from_word<Branch>(word);
        return;
    }
    static_cast<Control&>(*this) = control;
    if (signal == Signal::LoadImmediate)
        immediate = static_cast<uint32_t>(word);
    else
        static_cast<Operation&>(*this) = from_word<Operation>(word);
}

uint64_t Instruction::encode() const {
    if (signal == Signal::Branch)
        return to_word(branch);
    return to_word<Control>(*this) << kWordBits | (has_operands() ? to_word<Operation>(*this) : immediate);
}

uint32_t Instruction::read_address(File file) const {
    if (file == File::A)
        return read_a;
    return signal == Signal::SmallImmediate ? address(Read::Nothing) : read_b;
}

bool Instruction::reads(Read read) const {
    return read_address(File::A) == address(read) || read_address(File::B) == address(read);
}

bool Instruction::uses_tile() const {
    return writes(Write::Depth) || writes(Write::Color) || signal == Signal::LoadColor ||
           signal == Signal::WaitScoreboard;
}

unsigned Instruction::peripheral_accesses() const {
    return count_writes(is_sfu) + count_writes(is_texture) + writes(Write::Depth) + writes(Write::Color) +
           loads_r4();
}

// -16 to 15, and then the powers of two from 1 to 128 and from 1/256 to 1/2.
uint32_t small_immediate_value(uint32_t code) {
    constexpr unsigned kMantissaBits = 23;
    if (code < kIntegerImmediates)
        return sign_extend(code, 5);
    return std::bit_cast<uint32_t>(1.0f) + (static_cast<uint32_t>(sign_extend(code, 4)) << kMantissaBits);
}

std::optional<uint32_t> small_immediate_code(uint32_t value) {
    for (uint32_t code = 0; code < kRotateImmediates; ++code) {
        if (small_immediate_value(code) == value)
            return code;
    }
    return std::nullopt;
}

std::string disassemble(std::span<const uint64_t> code) {
    std::string text;
    for (size_t index = 0; index < code.size(); ++index)
        text += strprintf("%4zu: %s\n", index, instruction_text(Instruction(code[index]), index).c_str());
    return text;
}

} // namespace tepui::vc4

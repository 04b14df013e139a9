#include "drivers/intel/hardware/instruction.h"

#include "util/log.h"

#include <algorithm>
#include <bit>
#include <cctype>

namespace tepui::intel {

namespace {

template <typename Enum>
std::string name_of(std::span<const BitEnumerator> names, Enum value) {
    const char* name = enumerator_name(names, static_cast<uint32_t>(value));
    std::string text = name ? name : "?";
    std::ranges::transform(text, text.begin(), [](char letter) { return std::tolower(letter); });
    return text;
}

std::string register_text(const Operand& operand) {
    const int element = operand.offset / static_cast<int>(size_of(operand.type));
    if (operand.address_word)
        return strprintf("r[a0.%d,%d]", *operand.address_word, operand.offset);
    if (operand.file != File::Architecture)
        return strprintf("%c%u.%d", operand.file == File::General ? 'r' : 'v', operand.number, element);
    if (operand.is(Special::Null))
        return "null";
    return strprintf("%s%u.%d", name_of(kSpecialNames, operand.number & 0xf0).c_str(), operand.number & 0xf,
                     element);
}

std::string source_text(const Operand& source, const char* negation) {
    const std::string type = name_of(kTypeNames, source.type);
    if (source.file == File::Immediate && source.type == Type::F)
        return strprintf("%g:f", std::bit_cast<float>(static_cast<uint32_t>(source.bits)));
    if (source.file == File::Immediate)
        return strprintf("0x%lx:%s", source.bits, type.c_str());
    std::string text =
        strprintf("%s%s%s<%d;%d,%d>", source.negated ? negation : "", source.absolute ? "(abs)" : "",
                  register_text(source).c_str(), source.row_stride, source.width, source.stride);
    for (unsigned lane = 0; source.swizzle != kNoSwizzle && lane < 4; ++lane)
        text += "xyzw"[source.swizzle >> 2 * lane & 3];
    return text + ":" + type;
}

std::string operands_text(const Instruction& in) {
    if (is_jump(in.opcode))
        return strprintf(" %+d %+d", in.jump.skip, in.jump.rejoin);
    std::string text =
        strprintf(" %s%s<%d>:%s", in.saturates ? "(sat)" : "", register_text(in.target).c_str(),
                  in.target.stride, name_of(kTypeNames, in.target.type).c_str());
    for (unsigned index = 0; index < source_count(in); ++index)
        text += " " + (is_send(in.opcode) ? register_text(in.sources[index])
                                          : source_text(in.sources[index], is_logic(in.opcode) ? "~" : "-"));
    if (!is_send(in.opcode))
        return text;
    const Message& message = in.message;
    return text +
           strprintf(" %s 0x%x %s%s", name_of(kUnitNames, message.unit).c_str(), message.extension,
                     message.descriptor_is_indirect ? "a0.0" : strprintf("0x%x", message.descriptor).c_str(),
                     message.ends_thread ? " {EOT}" : "");
}

} // namespace

std::string disassemble(const Instruction& in) {
    const std::string flag = strprintf("f%d.%d", in.flag / 2, in.flag % 2);
    std::string text = in.ignores_mask ? "(W) " : "";
    if (in.predicate != Predicate::None)
        text += strprintf(
            "(%s%s%s) ", in.inverts ? "~" : "", flag.c_str(),
            in.predicate == Predicate::Lane ? "" : ("." + name_of(kPredicateNames, in.predicate)).c_str());
    text += name_of(kOpcodeNames, in.opcode);
    if (in.opcode == Opcode::Math)
        text += "." + name_of(kMathFunctionNames, in.function);
    text += strprintf(" (%d|M%d)", in.lanes, in.first_lane);
    if (in.condition != Condition::None)
        text += " (" + name_of(kConditionNames, in.condition) + ")" + flag;
    return text + operands_text(in);
}

std::string disassemble(std::span<const uint8_t> code) {
    std::string text;
    NativeBits bits;
    for (size_t at = 0; const unsigned size = at < code.size() ? fetch(code.subspan(at), bits) : 0;
         at += size)
        text += strprintf("%5zu  %s\n", at, disassemble(decode(bits)).c_str());
    return text;
}

} // namespace tepui::intel

#include "drivers/freedreno/hardware/instruction.h"

#include "util/log.h"

namespace tepui::freedreno {

namespace {

const char* name_of(DataType type) {
    constexpr const char* kNames[] = {"f16", "f32", "u16", "u32", "s16", "s32", "u8", "?"};
    return kNames[static_cast<size_t>(type)];
}

std::string place_text(const Operand& operand) {
    const char* size = operand.is_half ? "h" : "";
    const char component = "xyzw"[operand.number % 4];
    const auto number = static_cast<int32_t>(operand.number);
    switch (operand.kind) {
    case Operand::Constant: return strprintf("%sc%d.%c", size, number / 4, component);
    case Operand::Immediate:
        return strprintf(std::abs(number / 2) < kLargestImmediate ? "%d" : "0x%x", number);
    case Operand::Tabled:
        return operand.number < std::size(kTabledFloats) ? strprintf("(%g)", kTabledFloats[number]) : "(?)";
    case Operand::IndexedRegister: return strprintf("%sr<a0 + %d>", size, number);
    case Operand::IndexedConstant: return strprintf("%sc<a0 + %d>", size, number);
    default: break;
    }
    if (operand.number >= kIndexRegister && operand.number < kNullRegister)
        return operand.number < kFirstFlag ? strprintf("a%d", number % 4) : strprintf("p0.%c", component);
    return strprintf("%sr%d.%c", size, number / 4, component);
}

std::string operand_text(const Operand& operand) {
    const std::string place =
        place_text(operand) + (operand.count > 1 ? strprintf(":%u", operand.count) : "");
    return std::string(operand.advances ? "(r)" : "") + (operand.negate ? "-" : "") +
           (operand.absolute ? "|" + place + "|" : place);
}

std::string marks(std::initializer_list<std::pair<bool, const char*>> flags) {
    std::string text;
    for (const auto& [is_set, name] : flags)
        text += is_set ? name : "";
    return text;
}

std::string suffixes(const Instruction& instruction) {
    constexpr const char* kConditions[] = {".lt", ".le", ".gt", ".ge", ".eq", ".ne", ".?", ".?"};
    if (instruction.is_comparison())
        return kConditions[static_cast<size_t>(instruction.condition)];
    if (instruction.is(Form::Move))
        return strprintf(".%s%s%s", name_of(instruction.source_type), name_of(instruction.type),
                         instruction.rounding == Rounding::ToEven ? ".even" : "");
    if (instruction.info().form < Form::Lookup || instruction.is(Form::Barrier))
        return "";
    return marks({{instruction.is_3d, ".3d"},
                  {instruction.is_array, ".a"},
                  {instruction.compares, ".s"},
                  {instruction.has_offsets, ".o"},
                  {instruction.projects, ".p"},
                  {instruction.is_typed, ".typed"}}) +
           "." + name_of(instruction.type);
}

} // namespace

std::string disassemble(const Instruction& instruction) {
    std::string text = marks({{instruction.waits_long, "(sy)"},
                              {instruction.waits_short, "(ss)"},
                              {instruction.joins, "(jp)"},
                              {instruction.ends_helpers, "(eq)"},
                              {instruction.ends_inputs, "(ei)"},
                              {instruction.saturates, "(sat)"}});
    if (instruction.repeat)
        text += strprintf("(rpt%u)", instruction.repeat);
    if (instruction.idle_cycles)
        text += strprintf("(nop%u)", instruction.idle_cycles);
    text += instruction.info().mnemonic + suffixes(instruction);
    const char* separator = " ";
    const auto add = [&](const std::string& part) { text += std::exchange(separator, ", ") + part; };
    for (const Operand& operand : {instruction.target, instruction.second_target, instruction.sources[0],
                                   instruction.sources[1], instruction.sources[2], instruction.sources[3]}) {
        if (operand.kind != Operand::None)
            add(operand_text(operand));
    }
    if (instruction.is(Form::Lookup))
        add(strprintf("mask %x, t%u, s%u", instruction.mask, instruction.texture, instruction.sampler));
    if (instruction.offset || instruction.branches())
        add(strprintf("%+d", instruction.offset));
    return text;
}

std::string disassemble(std::span<const uint64_t> code) {
    std::string text;
    for (size_t index = 0; index < code.size(); ++index) {
        const std::optional<Instruction> instruction =
            decode(code[index], [](const BitLayout&, const void*) {});
        text += strprintf("%4zu  %016lx  %s\n", index, code[index],
                          instruction ? disassemble(*instruction).c_str() : "?");
        if (instruction && instruction->operation == Operation::End)
            break;
    }
    return text;
}

} // namespace tepui::freedreno

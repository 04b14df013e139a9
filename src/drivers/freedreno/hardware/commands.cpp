#include "drivers/freedreno/hardware/commands.h"

#include "util/log.h"

#include <algorithm>
#include <set>

namespace tepui::freedreno {

namespace {

const BitLayout* first_record(Opcode opcode) {
    using enum Opcode;
    switch (opcode) {
    case Call: return &CallCommand::kLayout;
    case SetMode: return &ModeCommand::kLayout;
    case Event: return &EventCommand::kLayout;
    case LoadState:
    case LoadGeometryState:
    case LoadFragmentState: return &LoadStateCommand::kLayout;
    case Draw:
    case DrawCaptured:
    case DrawIndirect: return &DrawKind::kLayout;
    case Dispatch: return &DispatchCommand::kLayout;
    case DispatchIndirect: return &IndirectDispatchCommand::kLayout;
    case StoreRegisters: return &StoreRegistersCommand::kLayout;
    case LoadRegisters: return &LoadRegistersCommand::kLayout;
    case ModifyRegister: return &ModifyRegisterCommand::kLayout;
    case AddMemory: return &AddMemoryCommand::kLayout;
    case WaitUntil:
    case WriteIf: return &Poll::kLayout;
    case RunIf: return &RunIfCommand::kLayout;
    case SetPredicate: return &PredicateCommand::kLayout;
    default: return nullptr;
    }
}

class Printer {
public:
    explicit Printer(FindWords find) : find_(find) {}

    void print(std::span<const uint32_t> words);

    std::string text;

private:
    void line(const std::string& content) { text += std::string(size_t{2} * depth_, ' ') + content + "\n"; }
    void print_registers(uint32_t first, std::span<const uint32_t> values);
    void print_command(Opcode opcode, std::span<const uint32_t> body);
    void follow(uint64_t address, uint32_t count);

    const FindWords find_;
    std::set<uint64_t> followed_;
    unsigned depth_ = 0;
};

void Printer::print_registers(uint32_t first, std::span<const uint32_t> values) {
    for (uint32_t index = 0; index < values.size(); ++index) {
        const RegisterInfo* info = find_register(first + index);
        if (!info || info->layout->bytes() > values.subspan(index).size_bytes()) {
            line(strprintf("0x%04x = 0x%x", first + index, values[index]));
            continue;
        }
        const std::string element =
            info->count > 1 ? strprintf("[%u]", (first + index - info->address) / info->stride) : "";
        line(info->name + element +
             describe(*info->layout, &values[index]).substr(std::string_view(info->layout->name).size()));
        index += info->layout->bits / 32 - 1;
    }
}

void Printer::follow(uint64_t address, uint32_t count) {
    if (!count || !followed_.insert(address).second)
        return;
    ++depth_;
    print(find_(address, count));
    --depth_;
}

void Printer::print_command(Opcode opcode, std::span<const uint32_t> body) {
    const char* name = enumerator_name(kOpcodeNames, static_cast<uint32_t>(opcode));
    std::string content = name ? name : strprintf("command 0x%x", static_cast<uint32_t>(opcode));
    if (opcode == Opcode::SetDrawState) {
        for (; body.size_bytes() >= StateGroup::kBytes; body = body.subspan(StateGroup::kBits / 32)) {
            line(describe(StateGroup::kLayout, body.data()));
            const auto group = unpack<StateGroup>(body.data());
            follow(group.address, group.words);
        }
        return;
    }
    const BitLayout* record = first_record(opcode);
    const size_t described = record && record->bytes() <= body.size_bytes() ? record->bits / 32 : 0;
    if (described)
        content += describe(*record, body.data()).substr(std::string_view(record->name).size());
    for (uint32_t word : body.subspan(described))
        content += strprintf(" 0x%x", word);
    line(content);
    if (opcode == Opcode::Call && described) {
        const auto call = unpack<CallCommand>(body.data());
        follow(call.address, call.words);
    }
}

void Printer::print(std::span<const uint32_t> words) {
    while (!words.empty()) {
        const auto registers = from_word<RegistersHeader>(words[0]);
        const auto command = from_word<CommandHeader>(words[0]);
        const bool sets_registers = is_registers_header(words[0]);
        const size_t count =
            std::min<size_t>(sets_registers ? registers.count : command.count, words.size() - 1);
        if (sets_registers)
            print_registers(registers.first, words.subspan(1, count));
        else
            print_command(command.opcode, words.subspan(1, count));
        words = words.subspan(1 + count);
    }
}

} // namespace

std::string describe_commands(std::span<const uint32_t> words, FindWords find) {
    Printer printer(find);
    printer.print(words);
    return printer.text;
}

} // namespace tepui::freedreno

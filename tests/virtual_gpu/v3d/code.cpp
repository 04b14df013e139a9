// Decodes a shader, and applies the rules about which instructions may stand where.

#include "util/bits.h"
#include "util/log.h"
#include "virtual_gpu/v3d/machine.h"

#include <algorithm>

namespace tepui::virtual_gpu::videocore6 {
namespace {

constexpr size_t kUniformAddressDelay = 3;
constexpr Signals kUniformReads = {Signal::UniformToR5, Signal::Uniform, Signal::LookupParameter,
                                   Signal::TileWithAccess};
constexpr Signals kAddressedReads = {Signal::AddressedToR5, Signal::Addressed};

bool has(const Instruction& instruction, Opcode opcode) {
    return std::ranges::count(instruction.operations, opcode, &Operation::opcode);
}

std::vector<Destination> destinations_of(const Instruction& instruction) {
    return {instruction.operations[Adder].to, instruction.operations[Multiplier].to, instruction.signal_to};
}

bool writes(const Instruction& instruction, Special special) {
    return std::ranges::count(destinations_of(instruction), special, &Destination::special);
}

unsigned uniforms_read(const Instruction& instruction) {
    unsigned count = instruction.signals.has_any(kUniformReads) + instruction.branch.has_value();
    for (const Destination& to : destinations_of(instruction))
        count += takes_access(to.special());
    return count;
}

// Of the register file.
std::vector<uint8_t> registers_read(const Instruction& instruction) {
    std::vector<uint8_t> registers;
    for (const Operation& operation : instruction.operations) {
        for (const Input& input : std::span(operation.inputs).first(source_count(operation.opcode))) {
            if (input.mux == Mux::PortA ||
                (input.mux == Mux::PortB && !instruction.signals.has(Signal::Immediate)))
                registers.push_back(instruction.ports[input.mux == Mux::PortB]);
        }
    }
    return registers;
}

class Decoder {
public:
    Decoder(Usage& usage, const ShaderStart& start)
        : usage_(usage), is_past_last_switch_(start.never_switches) {
        code_.registers = start.has_four_threads ? kRegisters / 2 : kRegisters;
    }

    Code decode_all(std::span<const uint64_t> words) {
        for (; index_ < words.size(); ++index_) {
            if (is_branch(words[index_]))
                usage_.note(BranchWord::kLayout, &words[index_]);
            const std::optional<Instruction> instruction = decode(words[index_]);
            if (!instruction)
                broken(strprintf("0x%016lx is unknown", words[index_]).c_str());
            Instruction& added = code_.instructions.emplace_back(*instruction);
            note(added);
            check_switch(added);
            check_alone(added);
            check_delays(added);
            if (index_ + kSwitchDelay + 1 >= words.size())
                check_end(added, words.size() - 1 - index_);
            if (added.branch && index_ + 1 + kBranchDelay + added.branch->offset >= words.size())
                broken("branches out of its shader");
        }
        return std::move(code_);
    }

private:
    // An instruction's index, or long ago.
    using Time = int64_t;
    static constexpr Time kNever = -100;

    [[noreturn]] void broken(const char* rule) const { fault("QPU instruction %zu %s", index_, rule); }
    bool is_within(Time then, size_t delay) const { return static_cast<Time>(index_) - then <= Time(delay); }

    void note(const Instruction& instruction) {
        constexpr const char* kUnpacks[] = {"Absolute", "", "Low", "High"};
        for (Unit unit : {Adder, Multiplier}) {
            const Operation& operation = instruction.operations[unit];
            usage_.note(
                strprintf("%s.%s", unit == Adder ? "adder" : "multiplier", name_of(operation.opcode)));
            if (operation.flags.condition != Condition::Always)
                usage_.note(strprintf("flags%s", suffix_of(operation.flags.condition)));
            if (operation.flags.test != Test::None)
                usage_.note("flags" + suffix_of(operation.flags.test, operation.flags.update));
            if (operation.pack != Pack::None)
                usage_.note(operation.pack == Pack::Low ? "pack.Low" : "pack.High");
            for (const Input& input : operation.inputs) {
                if (input.unpack != Unpack::None)
                    usage_.note(strprintf("unpack.%s", kUnpacks[static_cast<size_t>(input.unpack)]));
            }
        }
        for (unsigned signal : SetBits(instruction.signals.bits))
            usage_.note(strprintf("signal.%s", name_of(static_cast<Signal>(signal))));
        for (const Destination& to : destinations_of(instruction)) {
            const char* name = to.is_special ? enumerator_name(kSpecialNames, to.index) : "register";
            if (!name)
                broken("writes an unknown special register");
            usage_.note(strprintf("write.%s", name));
        }
    }

    void check_switch(Instruction& instruction) {
        if (!instruction.signals.has(Signal::Switch))
            return;
        if (is_within(branch_, kBranchDelay))
            broken("switches threads in a branch's delay slots");
        const bool marks_last = !is_past_last_switch_ && is_within(switch_, 1);
        if (!marks_last && is_within(switch_, kSwitchDelay))
            broken("switches threads in the delay slots of a switch");
        if (is_within(uniform_address_, 0) || writes(instruction, Special::UniformAddress))
            broken("switches threads too soon after setting the address of uniforms");
        instruction.signals.set(Signal::Switch, !marks_last && !is_past_last_switch_);
        if (marks_last)
            code_.last_switch = switch_;
        else
            switch_ = static_cast<Time>(index_);
        is_past_last_switch_ |= marks_last;
    }

    void check_alone(const Instruction& instruction) const {
        Peripherals used = peripherals_of(instruction.signals);
        for (const Operation& operation : instruction.operations) {
            const Peripherals more = peripherals_of(operation.opcode, operation.to.special());
            if (!can_share_instruction(used, more))
                broken("talks to two peripherals");
            used |= more;
            if (is_special_function(operation.opcode) && operation.to.is_accumulator())
                broken("puts a special function's result in an accumulator");
        }
        if (uniforms_read(instruction) + instruction.signals.has_any(kAddressedReads) > 1)
            broken("reads two uniforms");
        std::vector<uint8_t> registers = registers_read(instruction);
        std::vector<Destination> written = destinations_of(instruction);
        for (const Destination& to : written) {
            if (!to.is_special)
                registers.push_back(to.index);
        }
        if (std::ranges::any_of(registers, [&](uint8_t index) { return index >= code_.registers; }))
            broken("uses a register that a shader of four threads lacks");
    }

    void check_delays(const Instruction& instruction) {
        const bool is_in_switch = switch_ != static_cast<Time>(index_) && is_within(switch_, kSwitchDelay);
        if (instruction.branch && (is_in_switch || is_within(branch_, kBranchDelay)))
            broken("branches in delay slots");
        if (!instruction.branch && is_within(branch_, kBranchDelay) && uniforms_read(instruction))
            broken("reads a uniform in a branch's delay slots");
        if (instruction.branch && instruction.branch->ignored != IgnoredLanes::None &&
            is_within(coverage_change_, 1))
            broken("branches by a coverage that has only just been set");
        if (is_in_switch && instruction.signals.has(Signal::Varying))
            broken("reads a varying in the delay slots of a switch");
        if (is_within(varying_, 1) &&
            instruction.signals.has_any({Signal::UniformToR5, Signal::AddressedToR5}))
            broken("loads r5 just as a varying does");
        if (is_within(uniform_address_, kUniformAddressDelay) && instruction.signals.has_any(kAddressedReads))
            broken("reads a uniform too soon after setting its address");
        const auto now = static_cast<Time>(index_);
        branch_ = instruction.branch ? now : branch_;
        varying_ = instruction.signals.has(Signal::Varying) ? now : varying_;
        uniform_address_ = writes(instruction, Special::UniformAddress) ? now : uniform_address_;
        coverage_change_ = has(instruction, Opcode::SetCoverage) ? now : coverage_change_;
    }

    // The next thread's set-up overlaps the last three instructions.
    void check_end(const Instruction& instruction, size_t instructions_left) const {
        if (!std::ranges::all_of(destinations_of(instruction), &Destination::is_special))
            broken("writes the register file as its thread ends");
        if (std::ranges::any_of(registers_read(instruction),
                                [](uint8_t index) { return index < kPayloadRegisters; }))
            broken("reads a register of the next thread's payload");
        if (instructions_left < kSwitchDelay && uniforms_read(instruction))
            broken("reads a uniform after its thread's end");
        if (has(instruction, Opcode::WaitForRows) || instruction.signals.has(Signal::Varying) ||
            (instructions_left == 0 && has(instruction, Opcode::WaitForStores)))
            broken("waits too near its thread's end");
    }

    Usage& usage_;
    Code code_;
    size_t index_ = 0;
    bool is_past_last_switch_;
    Time switch_ = kNever, branch_ = kNever, varying_ = kNever, uniform_address_ = kNever,
         coverage_change_ = kNever;
};

// Two switches in a row mark the last one, and the next after that is the end.
size_t find_length(std::span<const uint64_t> words, bool is_past_last_switch) {
    bool follows_switch = false;
    for (size_t index = 0; index + kSwitchDelay < words.size(); ++index) {
        const std::optional<Instruction> instruction = decode(words[index]);
        if (!instruction)
            return index + 1;
        const bool switches = instruction->signals.has(Signal::Switch);
        if (switches && is_past_last_switch)
            return index + 1 + kSwitchDelay;
        is_past_last_switch |= switches && follows_switch;
        follows_switch = switches;
    }
    fault("a shader does not end inside its buffer");
}

} // namespace

Shader load_shader(Machine& machine, const ShaderStart& start) {
    const std::span<const uint8_t> rest = machine.memory.rest(start.code, "a shader's code");
    std::span words(reinterpret_cast<const uint64_t*>(rest.data()), rest.size() / sizeof(uint64_t));
    words = words.first(find_length(words, start.never_switches));
    std::string key(reinterpret_cast<const char*>(words.data()), words.size_bytes());
    key += {start.has_four_threads, start.never_switches};
    auto known = machine.known_code.find(key);
    if (known == machine.known_code.end()) {
        known = machine.known_code.emplace(key, Decoder(machine.usage, start).decode_all(words)).first;
        machine.usage.note_shader(rest.first(words.size_bytes()), words.size());
    }
    return {start, &known->second};
}

} // namespace tepui::virtual_gpu::videocore6

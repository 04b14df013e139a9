#include "virtual_gpu/freedreno/shader/program.h"

#include "drivers/freedreno/hardware/hazards.h"
#include "util/log.h"
#include "virtual_gpu/freedreno/engine.h"

#include <algorithm>
#include <fstream>

namespace tepui::virtual_gpu::adreno {

namespace {

using enum Operation;

constexpr char kShadersVariable[] = "TEPUI_VIRTUAL_GPU_SHADERS";

[[noreturn]] void reject(size_t index, const Instruction& instruction, const char* reason) {
    fault("instruction %zu, %s, %s", index, disassemble(instruction).c_str(), reason);
}

bool is_constant(const Operand& operand) {
    return operand.kind == Operand::Constant || operand.kind == Operand::IndexedConstant;
}

bool is_number(const Operand& operand) {
    return operand.kind == Operand::Immediate || operand.kind == Operand::Tabled;
}

// Null if it breaks none.
const char* broken_operand_rule(const Instruction& instruction) {
    const auto& sources = instruction.sources;
    const bool is_float = instruction.info().kind == NumberKind::Float;
    for (const Operand& source : sources) {
        if (source.kind == Operand::Tabled && (!is_float || source.number >= std::size(kTabledFloats)))
            return "names a tabled float that it cannot";
        if (source.kind == Operand::Immediate && is_float)
            return "gives an integer to an operation on floats";
        if (source.kind == Operand::Register && source.number < kLaneRegisters &&
            source.number + source.count + (source.advances ? instruction.repeat : 0) > kLaneRegisters)
            return "reads past the last register";
    }
    if (instruction.is(Form::Binary) && instruction.operation != Flat &&
        (std::ranges::count_if(sources, is_constant) > 1 || std::ranges::count_if(sources, is_number) > 1))
        return "has two constants, or two numbers";
    if (instruction.is(Form::Special) && (is_constant(sources[0]) || is_number(sources[0])))
        return "takes only a register";
    if (instruction.operation == CountBits && !sources[0].is_half)
        return "counts only the bits of a half";
    return nullptr;
}

void note_features(Usage& usage, const Instruction& instruction) {
    constexpr const char* kKinds[] = {"",       "register",         "constant",        "number",
                                      "tabled", "indexed register", "indexed constant"};
    const OperationInfo& info = instruction.info();
    if (instruction.is(Form::Move))
        usage.note(strprintf("operation mov from %s to %s",
                             enumerator_name(kDataTypeNames, static_cast<uint32_t>(instruction.source_type)),
                             enumerator_name(kDataTypeNames, static_cast<uint32_t>(instruction.type))));
    else
        usage.note(std::string("operation ") + info.mnemonic);
    if (!instruction.is_arithmetic() && !instruction.is(Form::Special))
        return;
    const char* group = instruction.is(Form::Move) ? "move"
                        : instruction.is_ternary() ? "ternary"
                                                   : "unary or binary";
    for (unsigned index = 0; index < info.sources; ++index) {
        const Operand& source = instruction.sources[index];
        usage.note(strprintf("source %u of %s: %s %s", index, group, source.is_half ? "half" : "full",
                             kKinds[source.kind]));
    }
}

void measure(Program& program, const Instruction& instruction) {
    const auto cover = [&](const Operand& operand, uint32_t steps) {
        const uint32_t last = operand.number + operand.count - 1 + steps;
        if (operand.kind == Operand::Register && operand.number < kLaneRegisters)
            program.registers = std::max(program.registers, last / (operand.is_half ? 8 : 4) + 1);
        if (operand.kind == Operand::Constant && operand.number < kFirstSharedConstant)
            program.constants = std::max(program.constants, last / 4 + 1);
    };
    cover(instruction.target, instruction.repeat);
    for (const Operand& source : instruction.sources)
        cover(source, source.advances ? instruction.repeat : 0);
    program.needs_helpers |= instruction.needs_helpers();
}

// Where one lane may go next.
std::vector<size_t> successors(std::span<const Instruction> code, size_t index, bool is_second_side) {
    const Instruction& instruction = code[index];
    if (instruction.operation == End)
        return {};
    if (instruction.is_between(WhereTrue, WhereFalse)) {
        size_t other = index + 1;
        while (other < code.size() && !code[other].is_between(WhereTrue, Everywhere))
            ++other;
        if (other == code.size())
            reject(index, instruction, "starts a predicate that does not end");
        if (is_second_side)
            return {other};
        return {index + 1, code[other].operation == Everywhere ? other : other + 1};
    }
    if (!instruction.branches())
        return {index + 1};
    const size_t target = index + instruction.offset;
    if (target >= code.size())
        reject(index, instruction, "leaves the program");
    return instruction.operation == Jump ? std::vector{target} : std::vector{index + 1, target};
}

void check_hazards(std::span<const Instruction> code) {
    std::vector<std::vector<size_t>> next(code.size());
    std::vector<bool> starts_block(code.size());
    bool is_predicated = false;
    for (size_t index = 0; index < code.size(); ++index) {
        next[index] = successors(code, index, is_predicated);
        if (code[index].is_between(WhereTrue, Everywhere))
            is_predicated = code[index].operation != Everywhere;
        for (size_t successor : next[index])
            starts_block[successor] = starts_block[successor] || next[index] != std::vector{index + 1};
    }
    std::map<size_t, Hazards> at_start{{0, {}}};
    for (std::set<size_t> waiting{0}; !waiting.empty();) {
        size_t index = waiting.extract(waiting.begin()).value();
        Hazards hazards = at_start[index];
        for (;; ++index) {
            const Needs needs = hazards.needs_of(code[index]);
            if (needs.short_wait || needs.long_wait)
                reject(index, code[index], needs.long_wait ? "lacks (sy)" : "lacks (ss)");
            if (needs.idle_cycles)
                reject(index, code[index], "is in the delay slots of what it reads");
            hazards.issue(code[index]);
            if (next[index] != std::vector{index + 1} || starts_block[index + 1])
                break;
        }
        for (size_t successor : next[index]) {
            const auto [entry, is_new] = at_start.try_emplace(successor, hazards);
            if (is_new || entry->second.merge(hazards))
                waiting.insert(successor);
        }
    }
}

void save(std::span<const uint64_t> words) {
    if (const char* folder = std::getenv(kShadersVariable)) {
        const std::string text = disassemble(words);
        std::ofstream(strprintf("%s/%016zx.txt", folder, std::hash<std::string>()(text))) << text;
    }
}

} // namespace

Program Programs::decode_program(std::span<const uint8_t> code) {
    const std::span words(reinterpret_cast<const uint64_t*>(code.data()), code.size() / sizeof(uint64_t));
    save(words);
    Program program;
    size_t cycles = 0, spills = 0;
    for (uint64_t word : words) {
        const auto note = [&](const BitLayout& layout, const void* bits) { usage_.note(layout, bits); };
        const std::optional<Instruction> instruction = decode(word, note);
        if (!instruction)
            fault("instruction %zu, 0x%016lx, is unknown", program.instructions.size(), word);
        if (const char* rule = broken_operand_rule(*instruction))
            reject(program.instructions.size(), *instruction, rule);
        note_features(usage_, *instruction);
        measure(program, *instruction);
        cycles += instruction->cycles();
        spills += instruction->operation == StorePrivate;
        program.instructions.push_back(*instruction);
        if (instruction->operation == End) {
            check_hazards(program.instructions);
            usage_.note_shader(code.first(program.instructions.size() * sizeof(word)), cycles, spills);
            return program;
        }
    }
    fault("a shader does not end within its length");
}

const Program& Programs::get(std::span<const uint8_t> code) {
    std::string key(code.begin(), code.end());
    const auto found = known_.find(key);
    return found != known_.end() ? found->second : known_[std::move(key)] = decode_program(code);
}

} // namespace tepui::virtual_gpu::adreno

#include "virtual_gpu/intel/program.h"

#include "util/log.h"

#include <cstdlib>

namespace tepui::intel::model {

namespace {

constexpr char kDumpVariable[] = "TEPUI_VIRTUAL_GPU_SHADERS";

LanePlaces places_of(const Operand& operand, unsigned lanes, bool is_target) {
    LanePlaces places{};
    const int start = operand.offset + (operand.file == File::General ? operand.number * kRegisterBytes : 0);
    const unsigned row_stride = operand.row_stride == kAddressPerRow ? 0 : operand.row_stride;
    for (unsigned lane = 0; lane < std::min(lanes, kMostLanes); ++lane) {
        const unsigned column =
            operand.swizzle == kNoSwizzle ? lane % operand.width : operand.swizzle >> lane % 4 * 2 & 3;
        const unsigned element =
            is_target ? lane * operand.stride : lane / operand.width * row_stride + column * operand.stride;
        places[lane] = static_cast<int16_t>(start + element * size_of(operand.type));
    }
    return places;
}

template <typename Enum>
void note(virtual_gpu::Usage& usage, const char* what, std::span<const BitEnumerator> names, Enum value) {
    const char* name = enumerator_name(names, static_cast<uint32_t>(value));
    if (!name)
        fault("%s %u is unknown", what, static_cast<uint32_t>(value));
    usage.note(std::string(what) + " " + name);
}

void note_operand(virtual_gpu::Usage& usage, const Operand& operand) {
    note(usage, operand.file == File::Immediate ? "Immediate" : "Type", kTypeNames, operand.type);
    if (operand.file == File::Architecture)
        note(usage, "Special", kSpecialNames, operand.number & 0xf0);
    if (operand.address_word)
        usage.note("Indirect operand");
}

void note_instruction(virtual_gpu::Usage& usage, const Instruction& in, const NativeBits& bits) {
    usage.note(Control::kLayout, std::array{bits[0] & ((uint64_t{1} << Control::kBits) - 1)}.data());
    note(usage, "Condition", kConditionNames, in.condition);
    note(usage, "MathFunction", kMathFunctionNames, in.function);
    note(usage, "Unit", kUnitNames, in.message.unit);
    note_operand(usage, in.target);
    for (unsigned index = 0; index < source_count(in); ++index)
        note_operand(usage, in.sources[index]);
}

bool is_spill(const Instruction& in) {
    const uint32_t control = from_word<Lengths>(in.message.descriptor).control;
    const auto block = from_word<Data0Message>(control);
    const bool is_scratch = control >> (ScratchMessage::kBits - 1);
    return in.message.unit == Unit::Data0 && (is_scratch ? from_word<ScratchMessage>(control).writes
                                                         : block.operation == Data0Operation::WriteBlock);
}

void resolve_jumps(Program& program, const std::vector<int>& offsets) {
    const auto index_of = [&](int offset) {
        const auto found = std::ranges::lower_bound(offsets, offset);
        if (found == offsets.end() || *found != offset)
            fault("a jump's target is not an instruction");
        return static_cast<uint32_t>(found - offsets.begin());
    };
    for (size_t index = 0; index < offsets.size(); ++index) {
        Step& step = program.steps[index];
        step.skip_to = index_of(offsets[index] + step.jump.skip);
        step.rejoin_at = index_of(offsets[index] + step.jump.rejoin);
    }
}

// For outside decoders.
void save(const Program& program) {
    const char* folder = std::getenv(kDumpVariable);
    const size_t hash = std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(program.code.data()), program.code.size()});
    const auto write = [&](const char* suffix, const void* bytes, size_t size) {
        if (std::FILE* file = std::fopen(strprintf("%s/%016zx.%s", folder, hash, suffix).c_str(), "w")) {
            std::fwrite(bytes, 1, size, file);
            std::fclose(file);
        }
    };
    if (!folder)
        return;
    const std::string text = disassemble(program.code);
    write("bin", program.code.data(), program.code.size());
    write("txt", text.data(), text.size());
}

Program decode_program(std::span<const uint8_t> code, virtual_gpu::Usage& usage) {
    Program program;
    std::vector<int> offsets;
    int at = 0, farthest = 0;
    do {
        NativeBits bits;
        const unsigned size = at < std::ssize(code) ? fetch(code.subspan(at), bits) : 0;
        if (!size)
            fault("a shader runs past the end of its buffer");
        Step step{decode(bits)};
        note_instruction(usage, step, bits);
        step.target_places = places_of(step.target, step.lanes, true);
        for (unsigned index = 0; index < source_count(step); ++index)
            step.source_places[index] = places_of(step.sources[index], step.lanes, false);
        check_rules(step);
        farthest = std::max({farthest, at + step.jump.skip, at + step.jump.rejoin});
        offsets.push_back(at);
        program.steps.push_back(step);
        at += static_cast<int>(size);
    } while (!program.steps.back().message.ends_thread || farthest >= at);
    program.code.assign(code.begin(), code.begin() + at);
    resolve_jumps(program, offsets);
    usage.note_shader(program.code, program.steps.size(), std::ranges::count_if(program.steps, is_spill));
    save(program);
    return program;
}

} // namespace

std::shared_ptr<const Program> load_program(const Machine& machine, uint32_t offset) {
    const BaseAddresses& bases = machine.context.bases;
    if (!bases.sets_code || offset / virtual_gpu::kPageSize >= bases.code_size)
        fault("a shader is beyond the size that goes with its base address");
    const uint64_t address = (bases.code + offset) & kAddressMask;
    const std::span<const uint8_t> code = machine.memory.rest(address, "a shader");
    std::shared_ptr<const Program>& known = machine.context.programs[address];
    if (!known || known->code.size() > code.size() ||
        !std::equal(known->code.begin(), known->code.end(), code.begin()))
        known = std::make_shared<Program>(decode_program(code, machine.usage));
    return known;
}

} // namespace tepui::intel::model

#include "virtual_gpu/amd/shader/programs.h"

#include "util/log.h"
#include "util/options.h"

namespace tepui::amd {

namespace {

// A real kernel would reset the GPU.
constexpr uint64_t kMostSteps = 50'000'000;

template <typename... Records>
Decoded decode_as_one_of(const BitLayout* layout, const Words& words, virtual_gpu::Usage& usage) {
    Decoded decoded;
    ((layout == &Records::kLayout && (decoded = decode(usage.decode<Records>(words.data()), words))) || ...);
    return decoded;
}

Decoded decode_next(std::span<const uint8_t> bytes, virtual_gpu::Usage& usage) {
    Words words{};
    std::memcpy(words.data(), bytes.data(), std::min(bytes.size(), sizeof(words)));
    const BitLayout* layout = find_layout(kEncodings, bytes);
    if (!layout)
        fault("the instruction 0x%08x has an unknown encoding", words[0]);
    Decoded decoded = decode_as_one_of<Sop1, Sop2, Sopc, Sopk, Sopp, Vop1, Vop2, Vopc, Vop3, Vop3p, Vintrp,
                                       Exp, Smem, Ds, Flat, Mubuf, Mtbuf, Mimg>(layout, words, usage);
    if (decoded->words * sizeof(uint32_t) > bytes.size())
        fault("a shader runs past the end of its buffer");
    return decoded;
}

// In the form that llvm-mc reads.
void print(const Instruction& decoded, std::span<const uint8_t> bytes) {
    std::string line;
    for (uint8_t byte : bytes.first(decoded.words * sizeof(uint32_t)))
        line += strprintf("0x%02x ", byte);
    log_message("decoded: %s# %s", line.c_str(), decoded.name.c_str());
}

} // namespace

Programs::Program& Programs::find(const Wave& wave, uint64_t address) {
    const std::span<const uint8_t> bytes = wave.memory.rest(address, "a shader");
    Program& known = programs_[address];
    const size_t known_size = known.code.size() * sizeof(uint32_t);
    if (known_size && known_size <= bytes.size() &&
        std::memcmp(known.code.data(), bytes.data(), known_size) == 0)
        return known;
    Program program;
    size_t count = 0;
    for (int64_t furthest = 0; std::ssize(program.instructions) <= furthest; ++count) {
        const size_t word = program.instructions.size();
        Decoded decoded = decode_next(bytes.subspan(word * sizeof(uint32_t)), wave.usage);
        if (debug(Debug::Code))
            print(*decoded, bytes.subspan(word * sizeof(uint32_t)));
        const auto end = static_cast<int64_t>(word + decoded->words);
        furthest =
            std::max({furthest, decoded->jump ? end + decoded->jump : 0, decoded->ends_path ? 0 : end});
        program.instructions.resize(end);
        program.instructions[word] = std::move(decoded);
    }
    program.code.resize(program.instructions.size());
    std::memcpy(program.code.data(), bytes.data(), program.code.size() * sizeof(uint32_t));
    wave.usage.note_shader(bytes.first(program.code.size() * sizeof(uint32_t)), count);
    return known = std::move(program);
}

void Programs::run(Wave& wave, uint64_t entry) {
    Program* program = &find(wave, entry);
    for (uint64_t steps = 0; wave.state == Wave::State::Running; ++steps) {
        if (wave.next - entry >= program->code.size() * sizeof(uint32_t))
            program = &find(wave, entry = wave.next);
        Instruction* current = program->instructions[(wave.next - entry) / sizeof(uint32_t)].get();
        if (!current)
            fault("a shader jumps into an instruction");
        if (steps == kMostSteps)
            fault("a shader does not end");
        if (!std::exchange(current->has_run, true))
            wave.usage.note(current->name);
        wave.next += current->words * sizeof(uint32_t);
        try {
            current->run(wave);
        } catch (virtual_gpu::Fault& broken) {
            broken.reason += strprintf(", in %s before byte %lu", current->name.c_str(), wave.next - entry);
            throw;
        }
    }
}

void Programs::run_together(std::span<Wave> waves) {
    const uint64_t entry = waves.front().next;
    for (bool is_waiting = true; std::exchange(is_waiting, false);) {
        for (Wave& wave : waves) {
            if (wave.state == Wave::State::Ended)
                continue;
            wave.state = Wave::State::Running;
            run(wave, entry);
            is_waiting |= wave.state == Wave::State::AtBarrier;
        }
    }
}

} // namespace tepui::amd

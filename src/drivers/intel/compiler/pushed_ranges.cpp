// Chooses the parts of the constants and the uniform buffers that a thread finds in its registers.

#include "drivers/intel/compiler/translator.h"

#include "compiler/ir/rewrite.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::intel {

namespace {

constexpr uint32_t kLongestGap = 4; // of unused registers within a range

struct Candidate : PushedRange {
    unsigned loads = 0;
};

// A range for each register that a load names.
std::vector<Candidate> find_loads(const ir::Shader& shader) {
    std::vector<Candidate> found;
    ir::for_each_instr(shader, [&](ir::Instr* instr) {
        const auto offset =
            instr->op == ir::Op::load_memory ? ir::constant_bits(instr->source(1)) : std::nullopt;
        if (!offset || *offset > INT32_MAX)
            return;
        const Binding buffer = buffer_of(*instr->as<ir::Intrinsic>());
        // The host copies a compute shader's, and so cannot take them from buffers.
        const bool is_uniform_buffer = buffer.source == Binding::Resource &&
                                       buffer.kind == ir::ResourceKind::UniformBuffer &&
                                       shader.stage != ir::Stage::Compute;
        if (buffer.source == Binding::Constants || is_uniform_buffer) {
            const auto start = static_cast<uint32_t>(*offset);
            const uint32_t end = start + instr->components * sizeof(uint32_t);
            found.push_back({{buffer, start / kRegisterBytes * kRegisterBytes, end}, 1});
        }
    });
    return found;
}

} // namespace

std::vector<PushedRange> choose_pushed_ranges(const ir::Shader& shader, unsigned most_registers) {
    std::vector<Candidate> loads = find_loads(shader), runs;
    std::ranges::sort(loads, {}, [](const Candidate& load) { return std::pair(load.buffer, load.start); });
    for (const Candidate& load : loads) {
        if (runs.empty() || runs.back().buffer != load.buffer ||
            load.start > runs.back().end + kLongestGap * kRegisterBytes) {
            runs.push_back(load);
            continue;
        }
        runs.back().end = std::max(runs.back().end, load.end);
        ++runs.back().loads;
    }
    std::ranges::stable_sort(runs, std::greater(), &Candidate::loads);
    std::vector<PushedRange> chosen;
    if (compiler::gather_usage(shader).input_mask(kHeightLocation)) {
        chosen.push_back({{Binding::Height}, 0, sizeof(float)});
        --most_registers;
    }
    for (PushedRange& run : runs) {
        if (chosen.size() == kMostPushedRanges || most_registers == 0)
            break;
        run.end = std::min(run.end, run.start + most_registers * kRegisterBytes);
        most_registers -= run.registers();
        chosen.push_back(run);
    }
    return chosen;
}

} // namespace tepui::intel

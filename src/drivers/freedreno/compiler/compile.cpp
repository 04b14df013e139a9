#include "compiler/ir/builder.h"
#include "compiler/ir/clone.h"
#include "compiler/ir/empty_shader.h"
#include "compiler/ir/text.h"
#include "drivers/freedreno/compiler/halves.h"
#include "drivers/freedreno/compiler/lower_operations.h"
#include "drivers/freedreno/compiler/translator.h"
#include "drivers/gpu_base/compile_error.h"
#include "util/bits.h"
#include "util/log.h"
#include "util/options.h"

namespace tepui::freedreno {

namespace {

// A core has this many registers for each lane of a pair of waves.
constexpr uint32_t kCoreRegisters = 96;
constexpr uint32_t kMostPrivateBytes = 32 << 10;
constexpr uint32_t kDeepestBranches = 64;

// The first that needs no spills is taken. The last keeps the order, and spills.
constexpr struct {
    uint32_t window;
    bool coalesces_outputs;
} kAttempts[] = {{48, true}, {8, true}, {1, false}};

hal::ProgramDesc with_fragment_shader(hal::ProgramDesc desc) {
    for (const std::unique_ptr<ir::Shader>& shader : desc.shaders) {
        if (shader->stage > ir::Stage::Vertex && shader->stage < ir::Stage::Fragment)
            throw gpu_base::CompileError{"the driver has no " + std::string(ir::stage_name(shader->stage)) +
                                         " shaders"};
    }
    if (desc.shaders.back()->stage == ir::Stage::Vertex)
        desc.shaders.push_back(ir::empty_shader(ir::Stage::Fragment));
    return desc;
}

bool needs_each_sample(const compiler::ShaderUsage& usage) {
    return usage.system_values.has_any({ir::Builtin::SampleId, ir::Builtin::SamplePosition}) ||
           std::ranges::count(usage.inputs, ir::Sampling::Sample, &compiler::IoUsage::sampling);
}

// At a barrier, all of a workgroup's waves must be on the core.
uint32_t register_limit(const vulkan_tier::LinkedStage& stage) {
    const uint32_t pairs = divide_up(stage.shader->info.workgroup_invocations(), 2 * kWaveLanes);
    return std::min(kLaneRegisters / 4,
                    stage.usage.has_workgroup_barrier ? kCoreRegisters / pairs : UINT32_MAX);
}

// The most places at which lanes may wait at once: the targets of the branches that have been passed, and in
// a loop those of all its branches.
uint32_t branch_depth(const Code& code) {
    std::vector<uint32_t> first_reaching(code.blocks.size() + 1, UINT32_MAX);
    uint32_t loop_start = 0;
    for (uint32_t index = 0; index < code.blocks.size(); ++index) {
        const Block& block = code.blocks[index];
        if (!block.loop_depth || !code.blocks[loop_start].loop_depth)
            loop_start = index;
        if (block.instructions.empty() || !block.instructions.back().branches())
            continue;
        const uint32_t target = std::max<uint32_t>(block.instructions.back().offset, index + 1);
        first_reaching[target] = std::min(first_reaching[target], loop_start);
    }
    uint32_t deepest = 0;
    for (uint32_t index = 0; index < code.blocks.size(); ++index) {
        const auto is_open = [&](uint32_t first) { return first <= index; };
        deepest = std::max<uint32_t>(
            deepest, std::count_if(first_reaching.begin() + index + 1, first_reaching.end(), is_open));
    }
    return std::min(deepest, kDeepestBranches);
}

std::string listing(ir::Stage stage, const Binary& binary) {
    return strprintf("%s; %s: %u instructions, %u registers, %u spills\n", disassemble(binary.code).c_str(),
                     std::string(ir::stage_name(stage)).c_str(), binary.cycles, binary.registers,
                     binary.spills);
}

} // namespace

Shaders::Shaders(hal::ProgramDesc desc)
    : Program(with_fragment_shader(std::move(desc)), {}), table(linked), layout(linked),
      shades_samples(needs_each_sample(linked[ir::Stage::Fragment].usage)) {}

Binary Shaders::compile(ir::Stage stage, const VariantKey& key) const {
    const std::unique_ptr<ir::Shader> shader = ir::clone(*linked[stage].shader);
    narrow_to_halves(*shader);
    lower_operations(*shader, key.clamped_slots);
    Binary binary;
    Code translated = Translator(*this, *shader, key, binary).run();
    remove_dead_instructions(translated);
    Code code;
    RegisterBudget budget;
    for (const auto& [window, coalesces_outputs] : kAttempts) {
        code = translated;
        coalesce_moves(code, coalesces_outputs);
        schedule(code, window);
        budget = {register_limit(linked[stage]), align_up(shader->info.scratch_size, 4), 0, window == 1};
        if (allocate_registers(code, budget))
            break;
    }
    if (budget.private_bytes > kMostPrivateBytes)
        throw gpu_base::CompileError{
            strprintf("a shader needs more than %u bytes of private memory", kMostPrivateBytes)};
    for (const Instruction& instruction : synchronize(code, stage)) {
        binary.code.push_back(encode(instruction));
        binary.cycles += instruction.cycles();
        binary.needs_helpers |= instruction.needs_helpers();
    }
    binary.inputs = code.inputs;
    binary.outputs = code.outputs;
    binary.registers = budget.registers;
    binary.private_bytes = budget.private_bytes;
    binary.spills = budget.spills;
    binary.branch_depth = branch_depth(code);
    if (debug(Debug::Code))
        log_message("%s", listing(stage, binary).c_str());
    return binary;
}

std::vector<hal::Listing> Shaders::listings() {
    std::vector<hal::Listing> all;
    for (ir::Stage stage : {ir::Stage::Vertex, ir::Stage::Fragment, ir::Stage::Compute}) {
        if (const ir::Shader* shader = linked[stage].shader.get())
            all.push_back(
                {std::string(ir::stage_name(stage)), ir::print(*shader), listing(stage, compile(stage))});
    }
    return all;
}

} // namespace tepui::freedreno

#include "drivers/intel/compiler/compile.h"

#include "compiler/ir/clone.h"
#include "compiler/ir/text.h"
#include "compiler/pass_table.h"
#include "compiler/pipeline.h"
#include "drivers/intel/compiler/translator.h"
#include "util/log.h"
#include "util/options.h"

namespace tepui::intel {

namespace {

namespace pass = compiler::pass;

constexpr unsigned kWideLanes = 16, kMostAttributes = 32, kMostGeometryPairs = 1024;
// In registers. Beside its inputs, no stage has a longer payload than a fragment shader of 16 lanes.
constexpr unsigned kMostPushed = 48, kLongestPayload = 32;
constexpr uint32_t kMostScratchBytes = 2 << 20;

std::unique_ptr<ir::Shader> lowered(const ir::Shader& linked, const FragmentKey& key) {
    std::unique_ptr<ir::Shader> shader = ir::clone(linked);
    bool has_changed = linked.stage == ir::Stage::Fragment && lower_fragment_coordinates(*shader, key);
    has_changed |= lower_images(*shader);
    has_changed |= compiler::run_pass(*shader, pass::lower_resource_indices);
    for (const compiler::Pass* step :
         {&pass::scalarize, &pass::fold_constants, &pass::number_values, &pass::remove_dead_code}) {
        if (has_changed)
            compiler::run_pass(*shader, *step);
    }
    return shader;
}

// Nothing if it has too few registers, and may not spill.
std::optional<Kernel> build_kernel(Translator& translator, bool may_spill) {
    Code code = translator.translate();
    simplify(code);
    load_immediates(code);
    Code scheduled = code;
    schedule(scheduled);
    // The order of the source usually needs fewer registers.
    if (allocate_registers(scheduled, false))
        code = std::move(scheduled);
    else if (!allocate_registers(code, may_spill))
        return std::nullopt;
    if (code.scratch_bytes > kMostScratchBytes)
        throw CompileError{"a shader's arrays exceed 2 MiB of scratch memory for a thread"};
    Kernel kernel{code.lanes, translator.first_register()};
    settle_flags(code);
    assemble(code, kernel);
    return kernel;
}

std::string describe(const CompiledStage& stage) {
    std::string text;
    for (const Kernel& kernel : stage.kernels)
        text += strprintf("; %u lanes, %u instructions, %zu bytes, %u spills\n", kernel.lanes,
                          kernel.instructions, kernel.code.size(), kernel.spills) +
                disassemble(kernel.code);
    return text;
}

} // namespace

Compiler::Compiler(const vulkan_tier::LinkedProgram& linked) : linked_(linked) {
    const compiler::ShaderUsage& fragment = linked[ir::Stage::Fragment].usage;
    const ir::Shader* geometry = shader(ir::Stage::Geometry);
    vertex_outputs_ = {linked[ir::Stage::Vertex].usage, geometry ? compiler::ShaderUsage{} : fragment};
    geometry_outputs_ = {linked[ir::Stage::Geometry].usage, fragment};
    if (shader(ir::Stage::TessEvaluation))
        throw CompileError{"this GPU's driver has no tessellation"};
    if (outputs(last_stage()).vector_count() > kClipDistanceVector + kMostAttributes)
        throw CompileError{strprintf("a program has more than %u vectors of varyings", kMostAttributes)};
    if (geometry && GeometryEntry(geometry->info, geometry_outputs_, 2).total_pairs > kMostGeometryPairs)
        throw CompileError{"a geometry shader's vertices exceed 32 KiB"};
}

unsigned Compiler::room_for_constants(ir::Stage stage) const {
    uint32_t attributes = 0;
    for (const compiler::IoUsage& input : linked_[ir::Stage::Vertex].usage.inputs)
        attributes |= 1u << input.location;
    const unsigned inputs = stage == ir::Stage::Vertex     ? std::popcount(attributes) * ir::kMaxComponents
                            : stage == ir::Stage::Fragment ? outputs(last_stage()).vector_count() * 2
                                                           : 0;
    return std::min(kFirstEndRegister - std::min(kLongestPayload + inputs, kFirstEndRegister), kMostPushed);
}

CompiledStage Compiler::compile(ir::Stage which, const FragmentKey& key) const {
    const std::unique_ptr<ir::Shader> source = lowered(*shader(which), key);
    CompiledStage stage{.constant_data = source->constant_data,
                        .pushed = choose_pushed_ranges(*source, room_for_constants(which))};
    for (const PushedRange& range : stage.pushed)
        stage.pushed_registers += range.registers();
    const auto add_kernel = [&](unsigned lanes) {
        const std::unique_ptr<Translator> translator =
            which == ir::Stage::Vertex ? vertex_translator(*source, stage, vertex_outputs_)
            : which == ir::Stage::Geometry
                ? geometry_translator(*source, stage, vertex_outputs_, geometry_outputs_)
            : which == ir::Stage::Fragment
                ? fragment_translator(*source, lanes, stage, outputs(last_stage()), key)
                : compute_translator(*source, lanes, stage);
        if (std::optional<Kernel> kernel = build_kernel(*translator, lanes == kLanesPerRegister))
            stage.kernels.push_back(std::move(*kernel));
    };
    add_kernel(kLanesPerRegister);
    try {
        if (!stage.kernels[0].spills &&
            (which == ir::Stage::Fragment || source->info.workgroup_invocations() > kLanesPerRegister))
            add_kernel(kWideLanes);
    } catch (const TooWide&) {
        // Eight lanes serve.
    }
    if (debug(Debug::Code))
        log_message("%s shader:\n%s", std::string(ir::stage_name(which)).c_str(), describe(stage).c_str());
    return stage;
}

std::vector<hal::Listing> Compiler::listings() const {
    std::vector<hal::Listing> listings;
    for (unsigned stage = 0; stage < ir::kStageCount; ++stage) {
        if (const ir::Shader* one = shader(static_cast<ir::Stage>(stage)))
            listings.push_back(
                {std::string(ir::stage_name(one->stage)), ir::print(*one), describe(compile(one->stage))});
    }
    return listings;
}

} // namespace tepui::intel

#include "drivers/v3d/compiler/compile.h"

#include "compiler/backend/integer_arithmetic.h"
#include "compiler/backend/register_allocation.h"
#include "compiler/ir/clone.h"
#include "compiler/ir/empty_shader.h"
#include "compiler/ir/text.h"
#include "compiler/pass_table.h"
#include "drivers/v3d/compiler/packer.h"
#include "drivers/v3d/compiler/translator.h"
#include "util/log.h"
#include "util/options.h"

#include <algorithm>

namespace tepui::v3d {
namespace {

using ir::Op;
using ir::Stage;

constexpr Op kLacking[] = {Op::udiv,      Op::umod,      Op::idiv,        Op::irem,    Op::umul_high,
                           Op::imul_high, Op::bit_count, Op::bit_reverse, Op::find_lsb};
constexpr unsigned kLongReach = 24, kShortReach = 3;
constexpr unsigned kMostSpillRounds = 32;
constexpr unsigned kMostSectors = 15;
constexpr uint32_t kMostLocalBytes = 64 << 10;

Code translated(const Variant& variant, bool gathers_lookups) {
    Code code;
    Translator(variant, code, gathers_lookups).translate();
    simplify(code);
    return code;
}

void spill_until_it_fits(const Variant& variant, Kernel& kernel) {
    Code code = translated(variant, false);
    for (unsigned round = 0; round < kMostSpillRounds; ++round) {
        std::vector<uint32_t> victims = assemble(code, pack(code, kShortReach), kernel);
        if (victims.empty())
            return;
        const std::vector<float> costs = find_spill_costs(code);
        std::erase_if(victims, [&](uint32_t variable) {
            return variable >= costs.size() || costs[variable] == compiler::backend::kNeverSpill;
        });
        if (victims.empty())
            break;
        kernel.spills += victims.size();
        spill(code, victims);
    }
    throw CompileError{"a shader needs more than V3D's 64 registers, even with spills"};
}

// Four threads hide more of the lookups' latency than pairing gains.
bool fits_without_spills(const Code& code, Kernel& kernel) {
    std::optional<PackedCode> packed[2];
    for (bool has_four_threads : {true, false}) {
        kernel.has_four_threads = has_four_threads;
        for (unsigned attempt = 0; attempt < 2 && !(has_four_threads && code.needs_two_threads); ++attempt) {
            if (!packed[attempt])
                packed[attempt] = pack(code, attempt ? kShortReach : kLongReach);
            if (assemble(code, *packed[attempt], kernel).empty())
                return true;
        }
    }
    return false;
}

Kernel finish(Variant& variant, const char* name) {
    compiler::optimize(*variant.shader);
    if (variant.shader->stage == Stage::Vertex)
        place_rows(variant);
    compiler::dump(*variant.shader, "as V3D's translator gets it");
    Kernel kernel = variant.kernel;
    if (!fits_without_spills(translated(variant, true), kernel))
        spill_until_it_fits(variant, kernel);

    kernel.table = variant.shader->constant_data;
    kernel.writes_memory = kernel.scratch_bytes || compiler::gather_usage(*variant.shader).writes_memory;
    if (debug(Debug::Code))
        log_message("the %s shader:\n%s", name, kernel.listing().c_str());
    return kernel;
}

} // namespace

std::string Kernel::listing() const {
    return strprintf("%zu instructions, %zu uniforms, %u threads, %u spills\n%s", code.size(),
                     uniforms.size(), has_four_threads ? 4 : 2, spills, disassemble(code).c_str());
}

Compiler::Compiler(const vulkan_tier::LinkedProgram& linked) {
    for (Stage stage : {Stage::TessEvaluation, Stage::Geometry}) {
        if (linked[stage].shader)
            throw CompileError{"the v3d driver has neither geometry nor tessellation shaders"};
    }
    for (Stage stage : {Stage::Vertex, Stage::Fragment, Stage::Compute}) {
        if (!linked[stage].shader)
            continue;
        ir::Shader& shader = *(shaders_[static_cast<size_t>(stage)] = ir::clone(*linked[stage].shader));
        if (shader.info.scratch_size > kMostLocalBytes)
            throw CompileError{
                "a shader's local arrays take more than the 64 KiB that V3D gives an invocation"};
        if (compiler::run_pass(shader, compiler::pass::lower_resource_indices))
            compiler::run_pass(shader, compiler::pass::scalarize);
        compiler::backend::expand_integer_arithmetic(shader, kLacking);
        number_resources(linked, shader);
    }
    has_barrier_ = linked[Stage::Compute].usage.has_workgroup_barrier;
    if (!has(Stage::Vertex))
        return;
    if (!has(Stage::Fragment))
        shaders_[static_cast<size_t>(Stage::Fragment)] = ir::empty_shader(Stage::Fragment);
    const compiler::ShaderUsage& vertex = linked[Stage::Vertex].usage;
    uint32_t attributes = 0;
    for (const compiler::IoUsage& input : vertex.inputs)
        attributes |= 1u << input.location;
    if (std::popcount(attributes) > int{kMostAttributes})
        throw CompileError{"a vertex shader reads more than V3D's 16 attributes"};
    first_attribute = vertex.inputs.empty() ? 0 : vertex.inputs[0].location;
    list_varyings(vertex);
    list_captured(vertex);
}

// A `resource` is left with the number of its Binding.
void Compiler::number_resources(const vulkan_tier::LinkedProgram& linked, ir::Shader& shader) {
    ir::rewrite_instrs(shader, [&](ir::Builder& b, ir::Instr* instr) {
        if (instr->op != Op::resource)
            return false;
        ir::Immediates& imm = instr->as<ir::Intrinsic>()->imm;
        const uint64_t element =
            std::min<uint64_t>(ir::constant_bits(instr->source(0)).value_or(0), std::max(imm.count, 1u) - 1);
        const uint32_t first = imm.set == ir::kSlotSet ? imm.binding : linked.descriptor_index(imm);
        const Binding binding{imm.resource, imm.set, static_cast<uint32_t>(first + element)};
        imm.binding = std::ranges::find(bindings, binding) - bindings.begin();
        if (imm.binding == bindings.size())
            bindings.push_back(binding);
        used_bindings_[static_cast<size_t>(shader.stage)].push_back(imm.binding);
        imm.count = 1;
        instr->set_source(0, ir::build_before(b, instr).imm(0));
        return true;
    });
}

// The distances come first. One for culling is told from the shader's own read of it by its blend index.
void Compiler::list_varyings(const compiler::ShaderUsage& vertex) {
    const auto is_of = [](const compiler::IoUsage& output, ir::Builtin builtin) {
        return output.location - ir::builtin_location(builtin) < 2;
    };
    for (const compiler::IoUsage& output : vertex.outputs) {
        if (is_of(output, ir::Builtin::ClipDistance) || is_of(output, ir::Builtin::CullDistance))
            varyings.push_back({output.location, output.component, is_of(output, ir::Builtin::CullDistance)});
    }
    ir::for_each_instr(shader(Stage::Fragment), [&](ir::Instr* instr) {
        if (instr->op != Op::load_input)
            return;
        const ir::Immediates& imm = instr->as<ir::Intrinsic>()->imm;
        const compiler::IoUsage varying{imm.location, imm.component, 0, imm.interpolation, imm.sampling};
        if (!std::ranges::count(varyings, varying))
            varyings.push_back(varying);
    });
    if (varyings.size() > kMostVaryings)
        throw CompileError{"the varyings and the clip and cull distances have more than V3D's 64 components"};
}

void Compiler::list_captured(const compiler::ShaderUsage& vertex) {
    for (const ir::Capture& capture : shader(Stage::Vertex).captures) {
        capture_strides[capture.buffer] = capture.stride;
        for (uint32_t word = 0; word < capture.count; ++word) {
            const uint32_t location = capture.location + (capture.component + word) / 4;
            const uint8_t component = (capture.component + word) % 4;
            if (vertex.output_mask(location) >> component & 1)
                captured.push_back({capture.buffer,
                                    static_cast<uint32_t>(capture.offset + word * sizeof(uint32_t)), location,
                                    component});
        }
    }
    if (first_captured_row(true) + captured.size() > kMostSectors * kRowsInSector)
        throw CompileError{"transform feedback records more than the 113 words of a vertex that V3D can"};
    std::ranges::sort(captured, {},
                      [](const CapturedWord& word) { return std::pair(word.buffer, word.offset); });
}

bool Compiler::packs_workgroups() const {
    return has(Stage::Compute) && !has_barrier_ && !shader(Stage::Compute).info.shared_size;
}

Kernel Compiler::compile_vertex(const VertexKey& key, bool is_for_binner) const {
    Variant variant(*this, Stage::Vertex);
    lower_images(variant, key.images);
    lower_vertex(variant, key, is_for_binner);
    return finish(variant, is_for_binner ? "coordinate" : "vertex");
}

Kernel Compiler::compile_fragment(const FragmentKey& key) const {
    Variant variant(*this, Stage::Fragment);
    lower_images(variant, key.images);
    lower_fragment(variant, key);
    return finish(variant, "fragment");
}

Kernel Compiler::compile_compute(const ImageKeys& images) const {
    Variant variant(*this, Stage::Compute);
    lower_images(variant, images);
    return finish(variant, "compute");
}

std::vector<hal::Listing> Compiler::listings() const {
    ImageKeys images;
    for (const Binding& binding : bindings)
        images.push_back(
            {.is_half = binding.kind == ir::ResourceKind::Texture,
             .stored = binding.kind == ir::ResourceKind::Image ? Format::R32_UINT : Format::Undefined});
    const auto listing = [&](const char* name, Stage stage, const Kernel& kernel) {
        return hal::Listing{name, ir::print(shader(stage)), kernel.listing()};
    };
    if (has(Stage::Compute))
        return {listing("compute", Stage::Compute, compile_compute(images))};
    std::vector<hal::Listing> result;
    if (has(Stage::Vertex)) {
        const VertexKey key{.images = images, .captures = !captured.empty()};
        result = {listing("coordinate", Stage::Vertex, compile_vertex(key, true)),
                  listing("vertex", Stage::Vertex, compile_vertex(key, false))};
    }
    result.push_back(listing("fragment", Stage::Fragment, compile_fragment({images, {{{2, true}}}})));
    return result;
}

} // namespace tepui::v3d

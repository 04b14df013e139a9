#include "drivers/vc4/compiler/compile.h"

#include "compiler/ir/clone.h"
#include "compiler/ir/empty_shader.h"
#include "compiler/ir/text.h"
#include "compiler/lower/clip_distances.h"
#include "compiler/pass_table.h"
#include "compiler/pipeline.h"
#include "drivers/vc4/compiler/registers.h"
#include "drivers/vc4/compiler/translator.h"
#include "util/log.h"

#include <algorithm>

namespace tepui::vc4 {

namespace {

constexpr compiler::BackendOptions kOptions = {.fuse_fma = false, .scratch = false, .wide_multiply = false};
constexpr uint32_t kWindow = 32; // operations that the scheduler looks ahead

// The part of a lowered vertex shader that writes built-in outputs.
std::unique_ptr<ir::Shader> without_varyings(const ir::Shader& vertex) {
    std::unique_ptr<ir::Shader> shader = ir::clone(vertex);
    for (ir::Instr* instr : shader->entry->body) {
        if (instr->op == ir::Op::store_output &&
            instr->as<ir::Intrinsic>()->imm.location < ir::kGenericLocations)
            instr->remove();
    }
    compiler::optimize(*shader);
    return shader;
}

void check_limit(const char* what, size_t count, unsigned limit) {
    if (count > limit)
        throw CompileError{
            strprintf("the program has %zu %s, and VideoCore IV's limit is %u", count, what, limit)};
}

} // namespace

LinkedProgram::LinkedProgram(hal::ProgramDesc desc) {
    for (std::unique_ptr<ir::Shader>& shader : desc.shaders) {
        if (shader->stage != ir::Stage::Vertex && shader->stage != ir::Stage::Fragment)
            throw CompileError{"VideoCore IV has only vertex and fragment shaders"};
        (shader->stage == ir::Stage::Vertex ? vertex : fragment) = std::move(shader);
    }
    if (!vertex)
        throw CompileError{"the program has no vertex shader"};
    if (!fragment)
        fragment = ir::empty_shader(ir::Stage::Fragment);
    compiler::link_stages(*vertex, fragment.get());
    compiler::lower_for_backend(*vertex, kOptions);
    compiler::lower_for_backend(*fragment, kOptions);
    compiler::lower_clip_distances(*vertex, *fragment);
    coordinate = without_varyings(*vertex);
    for (const ir::Shader* shader : {vertex.get(), fragment.get()})
        compiler::dump(*shader, "for the QPU");

    vertex_usage = compiler::gather_usage(*vertex);
    fragment_usage = compiler::gather_usage(*fragment);
    for (const compiler::IoUsage& input : vertex_usage.inputs) {
        if (attributes.empty() || attributes.back() != input.location)
            attributes.push_back(input.location);
    }
    check_limit("vertex attributes", attributes.size(), kMaxAttributes);
    check_limit("components of varyings", fragment_usage.inputs.size(), kMaxVaryings);
}

std::unique_ptr<ir::Shader> specialize(const ir::Shader& shader, const TextureKeys& textures) {
    std::array<compiler::TextureState, kMaxTextures> states;
    std::ranges::transform(textures, states.begin(), &TextureKey::state);
    std::unique_ptr<ir::Shader> copy = ir::clone(shader);
    compiler::lower_texture_state(*copy, states);
    for (const compiler::Pass* pass :
         {&compiler::pass::scalarize, &compiler::pass::fold_constants, &compiler::pass::remove_dead_code})
        compiler::run_pass(*copy, *pass);
    return copy;
}

Binary assemble(Code code, ir::Stage stage) {
    remove_dead_ops(code);
    Code shortened = code;
    remove_moves(shortened);
    std::optional<Binary> binary = schedule(shortened, kWindow);
    if (!binary)
        binary = schedule(code, 1);
    if (!binary)
        throw CompileError{strprintf("the %s shader needs more than the QPU's %u registers",
                                     std::string(ir::stage_name(stage)).c_str(), Registers::kCount)};
    return std::move(*binary);
}

std::string print(const Binary& binary) {
    return strprintf("; %zu instructions, %zu uniforms, %u registers\n%s", binary.code.size(),
                     binary.uniforms.size(), binary.registers, disassemble(binary.code).c_str());
}

VertexKey plain_vertex_key() {
    VertexKey key;
    key.formats.fill(Format::R32G32B32A32_SFLOAT);
    return key;
}

std::vector<hal::Listing> list(const LinkedProgram& program) {
    const VertexKey key = plain_vertex_key();
    return {
        {"vertex", ir::print(*program.vertex), print(compile_vertex(program, key, false))},
        {"coordinate", ir::print(*program.coordinate), print(compile_vertex(program, key, true))},
        {"fragment", ir::print(*program.fragment), print(compile_fragment(program, {}))},
    };
}

} // namespace tepui::vc4

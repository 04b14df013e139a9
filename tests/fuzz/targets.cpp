// What a parser accepts goes on as far as it would in a driver, since a parser must also refuse what a later
// stage cannot take.

#include "fuzz/targets.h"

#include "compiler/arb/program.h"
#include "compiler/ir/serialize.h"
#include "compiler/ir/text.h"
#include "compiler/ir/validate.h"
#include "compiler/pipeline.h"
#include "compiler/spirv/translate.h"
#include "drivers/cpu/simd/optimize.h"
#include "drivers/cpu/x86/compile.h"
#include "linker/assemble.h"
#include "linker/binary.h"
#include "tools/compile_routine.h"
#include "util/cache_folder.h"
#include "util/log.h"
#include "util/text.h"

#include <xxhash.h>

// The formats' checksums would refuse every mutation unread. With this in place of the library's, all match.
XXH64_hash_t XXH3_64bits_withSeed(const void*, size_t, XXH64_hash_t) {
    return 0;
}

namespace tepui::fuzz {
namespace {

using enum ir::Stage;

constexpr unsigned kLanes = 8;
// By ir::Stage.
constexpr std::string_view kStageLetters = "vtegfc";

std::string_view as_text(Bytes input) {
    return {reinterpret_cast<const char*>(input.data()), input.size()};
}

void check_valid(const ir::Shader& shader, const char* when) {
    if (const std::string fault = ir::validate(shader); !fault.empty())
        internal_error("invalid IR after %s: %s", when, fault.c_str());
}

void optimize(ir::Shader& shader) {
    compiler::optimize(shader);
    check_valid(shader, "optimising");
}

void generate_code(ir::Shader& shader) {
    optimize(shader);
    if (shader.stage != Vertex && shader.stage != Fragment && shader.stage != Compute)
        return;
    compiler::lower_for_backend(shader, {});
    check_valid(shader, "lowering");
    cpu::simd::Builder builder(kLanes);
    tools::build_bare_routine(builder, shader);
    cpu::simd::Function& function = builder.finish();
    cpu::simd::optimize(function);
    cpu::x86::compile(function);
}

bool prepare(ir::Shader& shader) {
    std::string error;
    return shader.entry && compiler::prepare(shader, error);
}

std::unique_ptr<linker::Program> link(const std::vector<glsl::Unit>& units) {
    std::vector<const glsl::Unit*> pointers;
    for (const glsl::Unit& unit : units) {
        if (!unit.shader)
            return nullptr;
        check_valid(*unit.shader, "the front end");
        pointers.push_back(&unit);
    }
    std::string log;
    return linker::link(pointers, {.separable = units.size() == 1}, {}, log);
}

void generate_code(const linker::Program* program) {
    std::string log;
    if (const auto pipeline = program ? linker::assemble({&program, 1}, {}, {}, log) : std::nullopt) {
        for (const auto& shader : pipeline->shaders)
            generate_code(*shader);
    }
}

// Each shader starts with '@' and the letter of its stage. A capital letter turns on every workaround.
std::unique_ptr<linker::Program> link_glsl(Bytes input) {
    std::vector<glsl::Unit> units;
    for (std::string_view source : split(as_text(input), "@")) {
        const auto letter = static_cast<unsigned char>(source[0]);
        const size_t stage = kStageLetters.find(static_cast<char>(std::tolower(letter)));
        source.remove_prefix(1);
        const glsl::Options options = {.desktop_version = 460,
                                       .es_version = 320,
                                       .workarounds = std::isupper(letter) ? glsl::Workarounds::all()
                                                                           : glsl::Workarounds()};
        units.push_back(glsl::compile(
            {&source, 1}, stage < ir::kStageCount ? static_cast<ir::Stage>(stage) : Vertex, options));
    }
    return link(units);
}

void run_glsl(Bytes input) {
    generate_code(link_glsl(input).get());
}

void run_arb(Bytes input) {
    const std::string_view text = as_text(input);
    arb::Diagnostic error;
    const auto program = arb::parse(text, text.find("ARBfp") == text.npos ? Vertex : Fragment, {}, error);
    if (!program)
        return;
    arb::count_texture_use(*program);
    std::vector<glsl::Unit> units(1);
    units[0].shader = arb::translate(*program);
    for (const auto& variable : units[0].shader->variables) {
        if (variable->mode == ir::Mode::shader_out)
            units[0].written_outputs.push_back(variable.get());
    }
    generate_code(link(units).get());
}

// A module is tried as Vulkan's and as OpenGL's.
void run_spirv(Bytes input) {
    spirv::check_framing(input);
    spirv::check_names(input, {.entry_point = "main"});
    std::string error;
    spirv::OpenGlInterface interface;
    if (const auto shader = spirv::translate(input, {.opengl = &interface}, error))
        check_valid(*shader, "the front end");
    if (const auto shader = spirv::translate(input, {}, error)) {
        check_valid(*shader, "the front end");
        if (prepare(*shader))
            generate_code(*shader);
    }
}

void check_round_trips(const ir::Shader& shader) {
    std::string error;
    const std::string text = ir::print(shader);
    const auto parsed = ir::parse(text, error);
    if (!parsed || ir::print(*parsed) != text)
        internal_error("the printed IR does not read back: %s\n%s", error.c_str(), text.c_str());
    const auto restored = ir::deserialize(ir::serialize(shader));
    if (!restored || ir::print(*restored) != text)
        internal_error("the serialised IR does not read back:\n%s", text.c_str());
}

void run_ir_text(Bytes input) {
    std::string error;
    const auto shader = ir::parse(as_text(input), error);
    if (!shader)
        return;
    check_round_trips(*shader);
    if (prepare(*shader))
        optimize(*shader);
}

// An entry of a Vulkan pipeline cache.
void run_ir_binary(Bytes input) {
    const auto shader = ir::deserialize(input);
    if (!shader)
        return;
    ir::print(*shader);
    if (prepare(*shader))
        optimize(*shader);
}

std::vector<uint8_t> derive_ir_binary(Bytes glsl) {
    const auto program = link_glsl(glsl);
    return program ? ir::serialize(*program->shaders.back()) : std::vector<uint8_t>();
}

void run_program_binary(Bytes input) {
    if (const auto program = linker::deserialize(input);
        program && !linker::deserialize(linker::serialize(*program)))
        internal_error("the program binary does not read back");
}

std::vector<uint8_t> derive_program_binary(Bytes glsl) {
    const auto program = link_glsl(glsl);
    return program ? linker::serialize(*program) : std::vector<uint8_t>();
}

void run_cache(Bytes input) {
    if (const std::optional<std::vector<uint8_t>> contents = unpack_cache_entry({}, input))
        run_program_binary(*contents);
}

std::vector<uint8_t> derive_cache(Bytes glsl) {
    const std::vector<uint8_t> contents = derive_program_binary(glsl);
    return contents.empty() ? contents : pack_cache_entry({}, contents);
}

constexpr Target kTargets[] = {
    {"glsl", run_glsl},
    {"arb", run_arb},
    {"spirv", run_spirv, nullptr, mutate_spirv},
    {"ir-text", run_ir_text},
    {"ir-binary", run_ir_binary, derive_ir_binary},
    {"program-binary", run_program_binary, derive_program_binary},
    {"cache", run_cache, derive_cache},
};

} // namespace

std::span<const Target> targets() {
    return kTargets;
}

} // namespace tepui::fuzz

// tepui-compile: shows a shader at any point between its source and a driver's machine code.

#include "drivers/cpu/x86/compile.h"
#include "compiler/ir/text.h"
#include "compiler/pipeline.h"
#include "drivers/cpu/simd/optimize.h"
#include "drivers/cpu/simd/text.h"
#include "linker/assemble.h"
#include "tools/compile_input.h"
#include "tools/compile_routine.h"
#include "tools/compile_target.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <getopt.h>

namespace tepui::tools {

namespace {

constexpr int kUsageStatus = 2;
constexpr char kHelp[] = R"(Usage: tepui-compile [OPTION]... FILE...
Compiles GLSL, SPIR-V or Tepui's IR text, and prints the result. A FILE of - is standard input.
GLSL files are linked into one program. They take their stage from .vert, .frag or .comp.

  -e, --emit FORM    how far to compile (default: optimized)
                       parsed     the IR as the front end gives it
                       prepared   linked, inlined and in SSA form
                       optimized  after the value and variable passes
                       lowered    as a back end gets it
                       simd       the CPU driver's SIMD IR
                       code       x86-64 bytes, for llvm-mc --disassemble
  -s, --stage STAGE  vertex, fragment or compute: of all GLSL files, or of SPIR-V's entry point
      --entry NAME   SPIR-V's entry point (default: the first)
      --es           GLSL without #version is ES 1.00, not 1.10
  -l, --lanes 8|16   the width of simd and code: AVX2 or AVX-512 (default: 8)
  -t, --target GPU    print that GPU's code for a program, with statistics, in place of a form
  -o, --output FILE  write there, not to standard output
  -h, --help         print this help
      --version      print the version

TEPUI_DEBUG=passes prints the IR after each pass that changes it.
The exit status is 0 on success, 1 if a file does not compile, and 2 for a wrong command line.
)";

enum class Form : uint8_t { Parsed, Prepared, Optimized, Lowered, Simd, Code };
constexpr std::string_view kForms[] = {"parsed", "prepared", "optimized", "lowered", "simd", "code"};

struct Command {
    InputOptions input;
    Form form = Form::Optimized;
    unsigned lanes = 8;
    std::string target;
    std::string output;
    std::vector<std::string> paths;
};

using Shaders = std::vector<std::unique_ptr<ir::Shader>>;

[[noreturn]] void refuse(const std::string& complaint) {
    if (!complaint.empty())
        std::fprintf(stderr, "tepui-compile: %s\n", complaint.c_str());
    std::fputs("Try 'tepui-compile --help'.\n", stderr);
    std::exit(kUsageStatus);
}

void apply_option(Command& command, int letter, const std::string& value) {
    switch (letter) {
    case 'e':
        if (std::ranges::count(kForms, value) == 0)
            refuse("'" + value + "' is not a form to emit");
        command.form = static_cast<Form>(std::ranges::find(kForms, value) - kForms);
        break;
    case 's':
        if (!(command.input.stage = find_stage(value)))
            refuse("'" + value + "' is not a stage");
        break;
    case 'l':
        if (value != "8" && value != "16")
            refuse("the lanes are 8 or 16, not '" + value + "'");
        command.lanes = std::stoi(value);
        break;
    case 't':
        if (!is_target(value))
            refuse("'" + value + "' is not a GPU that there is a compiler for");
        command.target = value;
        command.form = Form::Code;
        break;
    case 'n': command.input.entry_point = value; break;
    case 'E': command.input.es = true; break;
    case 'o': command.output = value; break;
    case 'h':
    case 'v':
        std::fputs(letter == 'h' ? kHelp : "tepui-compile " TEPUI_VERSION "\n", stdout);
        std::exit(EXIT_SUCCESS);
    default: refuse(""); // getopt has said why
    }
}

Command parse_command(int count, char** arguments) {
    static constexpr option kOptions[] = {
        {"emit", required_argument, nullptr, 'e'},   {"stage", required_argument, nullptr, 's'},
        {"entry", required_argument, nullptr, 'n'},  {"es", no_argument, nullptr, 'E'},
        {"lanes", required_argument, nullptr, 'l'},  {"target", required_argument, nullptr, 't'},
        {"output", required_argument, nullptr, 'o'}, {"help", no_argument, nullptr, 'h'},
        {"version", no_argument, nullptr, 'v'},      {},
    };
    Command command;
    for (int letter; (letter = getopt_long(count, arguments, "e:s:l:t:o:h", kOptions, nullptr)) != -1;)
        apply_option(command, letter, optarg ? optarg : "");
    command.paths.assign(arguments + optind, arguments + count);
    if (command.paths.empty())
        refuse("no file is given");
    return command;
}

Shaders link_glsl(std::vector<Input>& inputs) {
    std::vector<const glsl::Unit*> units;
    const auto stage_of = [](const Input& input) { return input.unit.shader->stage; };
    const bool is_one_stage = std::ranges::count(inputs, stage_of(inputs[0]), stage_of) == std::ssize(inputs);
    for (const Input& input : inputs)
        units.push_back(&input.unit);
    std::string log;
    const std::unique_ptr<linker::Program> program =
        linker::link(units, {.separable = is_one_stage}, {}, log);
    const linker::Program* const programs[] = {program.get()};
    std::optional<linker::Pipeline> pipeline =
        program ? linker::assemble(programs, {}, {}, log) : std::nullopt;
    if (!pipeline)
        throw CompileError{"linking: " + log};
    return std::move(pipeline->shaders);
}

// IR text can hold what no front end gives to a back end.
void check_lowerable(const ir::Shader& shader, const std::string& subject) {
    if (shader.stage != ir::Stage::Vertex && shader.stage < ir::Stage::Fragment)
        fail(subject, "only vertex, fragment and compute shaders can be lowered");
    for (const auto& variable : shader.variables) {
        if (variable->mode == ir::Mode::uniform && !variable->type->without_arrays()->is_opaque())
            fail(subject, "uniform '" + variable->name + "' is in no block, so it cannot be lowered");
    }
    ir::for_each_instr(shader.entry->body, [&](const ir::Instr* instr) {
        if (instr->op == ir::Op::store_output && instr->region->parent)
            fail(subject, "store_output may not stand in control flow");
    });
}

std::string emit_routine(const ir::Shader& shader, const Command& command) {
    cpu::simd::Builder builder(command.lanes);
    build_bare_routine(builder, shader);
    cpu::simd::Function& function = builder.finish();
    cpu::simd::optimize(function);
    return command.form == Form::Simd ? cpu::simd::print(function) : cpu::print(cpu::x86::compile(function));
}

// The shaders are prepared, and are adjacent stages.
std::string emit_program(Shaders shaders, const Command& command, const std::string& subject) {
    if (!command.target.empty()) {
        for (const auto& shader : shaders)
            check_lowerable(*shader, subject);
        return compile_for_target(command.target, std::move(shaders), subject);
    }
    for (size_t index = 1; index < shaders.size() && command.form >= Form::Optimized; ++index)
        compiler::link_stages(*shaders[index - 1], shaders[index].get());
    std::string text;
    for (const auto& shader : shaders) {
        if (command.form >= Form::Optimized)
            compiler::optimize(*shader);
        if (command.form >= Form::Lowered) {
            check_lowerable(*shader, subject);
            compiler::lower_for_backend(*shader, {});
        }
        text += command.form >= Form::Simd ? emit_routine(*shader, command) : ir::print(*shader);
    }
    return text;
}

std::string emit_alone(Input& input, const Command& command) {
    if (command.form == Form::Parsed)
        return ir::print(*input.unit.shader);
    Shaders shaders;
    ir::Shader& shader = *shaders.emplace_back(std::move(input.unit.shader));
    if (std::string error = "the shader has no entry function";
        !shader.entry || !compiler::prepare(shader, error))
        fail(input.path, error);
    return emit_program(std::move(shaders), command, input.path);
}

std::string compile(const Command& command) {
    std::string text;
    std::vector<Input> glsl;
    for (const std::string& path : command.paths) {
        Input input = read_input(path, command.input);
        if (input.is_glsl && command.form != Form::Parsed)
            glsl.push_back(std::move(input));
        else
            text += emit_alone(input, command);
    }
    return glsl.empty() ? text : text + emit_program(link_glsl(glsl), command, glsl[0].path);
}

// The file is opened only now, so that a failed compilation leaves it as it was.
void write_output(const Command& command, const std::string& text) {
    FILE* file = command.output.empty() ? stdout : std::fopen(command.output.c_str(), "w");
    if (!file || std::fputs(text.c_str(), file) < 0 || std::fclose(file) != 0)
        fail(command.output.empty() ? "standard output" : command.output, std::strerror(errno));
}

} // namespace

} // namespace tepui::tools

int main(int count, char** arguments) {
    using namespace tepui::tools;
    try {
        const Command command = parse_command(count, arguments);
        write_output(command, compile(command));
        return EXIT_SUCCESS;
    } catch (const CompileError& error) {
        std::fputs(error.message.c_str(), stderr);
    } catch (const std::bad_alloc&) {
        std::fputs("tepui-compile: out of memory\n", stderr);
    }
    return EXIT_FAILURE;
}

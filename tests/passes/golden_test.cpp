// Runs every STEP/NAME.ir: the step on the text above "=== expected" must give the text below it.
// With TEPUI_REGENERATE=1 the files are rewritten instead.
#include "compiler/analysis/uniformity.h"
#include "compiler/analysis/usage.h"
#include "compiler/ir/enum_names.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ir/text.h"
#include "compiler/ir/validate.h"
#include "compiler/pass_table.h"
#include "compiler/pipeline.h"
#include "util/bits.h"
#include "util/log.h"

#include <filesystem>
#include <fstream>
#include <gtest/gtest.h>

namespace tepui::compiler {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kExpected = "=== expected\n";
constexpr std::string_view kConsumer = "=== consumer\n";

std::unique_ptr<ir::Shader> parse(std::string_view text) {
    std::string error;
    auto shader = ir::parse(text, error);
    if (!shader)
        throw std::runtime_error(error);
    return shader;
}

std::unique_ptr<ir::Shader> parse_prepared(std::string_view text) {
    auto shader = parse(text);
    if (std::string error; !prepare(*shader, error))
        throw std::runtime_error(error);
    return shader;
}

std::string print_valid(const ir::Shader& shader) {
    EXPECT_EQ(ir::validate(shader), "");
    return ir::print(shader);
}

std::string run_one_pass(const Pass& pass, std::string_view input) {
    const auto shader = parse(input);
    const std::string before = ir::print(*shader);
    const bool changed = run_pass(*shader, pass);
    std::string after = print_valid(*shader);
    EXPECT_EQ(changed, before != after);
    return after;
}

std::string run_prepare(std::string_view input) {
    const auto shader = parse(input);
    std::string error;
    return prepare(*shader, error) ? print_valid(*shader) : "error: " + error + "\n";
}

std::string run_optimize(std::string_view input) {
    const auto shader = parse_prepared(input);
    optimize(*shader);
    return print_valid(*shader);
}

std::string run_link(std::string_view input) {
    const size_t split = input.find(kConsumer);
    const auto producer = parse_prepared(input.substr(0, split));
    const auto consumer =
        split == input.npos ? nullptr : parse_prepared(input.substr(split + kConsumer.size()));
    link_stages(*producer, consumer.get());
    return print_valid(*producer) + (consumer ? std::string(kConsumer) + print_valid(*consumer) : "");
}

std::string run_lower(std::string_view input) {
    const auto shader = parse_prepared(input);
    lower_for_backend(*shader, {});
    return print_valid(*shader);
}

// A line for each value and construct but constants, with its phis.
std::string run_uniformity(std::string_view input) {
    const auto shader = parse(input);
    const UniformityAnalysis analysis(*shader);
    const auto level = [&](const ir::Instr* value) {
        return std::array{"PerDraw", "Uniform", "Divergent"}[static_cast<size_t>(analysis.of(value))];
    };
    std::string text;
    ir::for_each_instr(*shader, [&](ir::Instr* instr) {
        const std::string name(info(instr->op).name);
        if (const ir::Construct* construct = instr->as<ir::Construct>()) {
            text += name + (analysis.diverges(construct) ? " diverges" : " stays together");
            for (const auto phis : {construct->header, construct->results}) {
                for (const ir::Phi* phi : phis)
                    text += strprintf(", %s %s", phi->in_header ? "header" : "result", level(phi));
            }
            text += "\n";
        } else if (instr->components && instr->op != ir::Op::constant) {
            text += name + " " + level(instr) + "\n";
        }
    });
    return text;
}

std::string run_usage(std::string_view input) {
    const ShaderUsage usage = gather_usage(*parse(input));
    const auto name = [](auto value) { return std::string(ir::name_of(value)); };
    std::string text;
    for (const IoUsage& entry : usage.inputs)
        text += strprintf("input %u.%u of mask %u ", entry.location, entry.component,
                          usage.input_mask(entry.location)) +
                name(entry.interpolation) + " " + name(entry.sampling) + "\n";
    for (const IoUsage& entry : usage.outputs)
        text += strprintf("output %u.%u index %u of mask %u\n", entry.location, entry.component,
                          entry.blend_index, usage.output_mask(entry.location, entry.blend_index));
    for (const ResourceUsage& entry : usage.resources)
        text += name(entry.kind) + strprintf(" set %u binding %u count %u constant %d\n", entry.set,
                                             entry.binding, entry.count, entry.constant_index);
    for (unsigned builtin : SetBits(usage.system_values.bits))
        text += name(static_cast<ir::Builtin>(builtin)) + "\n";
    return text + strprintf("push constants %u, discards %d, writes memory %d, derivatives %d, barrier %d\n",
                            usage.push_constant_bytes, usage.discards, usage.writes_memory,
                            usage.uses_derivatives, usage.has_workgroup_barrier);
}

std::string run_step(const std::string& step, std::string_view input) {
    constexpr std::pair<std::string_view, std::string (*)(std::string_view)> kOtherSteps[] = {
        {"prepare", run_prepare},         {"optimize", run_optimize},     {"link_stages", run_link},
        {"lower_for_backend", run_lower}, {"uniformity", run_uniformity}, {"usage", run_usage}};
    for (const auto& [name, run] : kOtherSteps) {
        if (name == step)
            return run(input);
    }
    if (const Pass* pass = find_pass(step))
        return run_one_pass(*pass, input);
    throw std::runtime_error("no step is called " + step);
}

std::vector<std::string> golden_files() {
    std::vector<std::string> files;
    for (const auto& entry : fs::recursive_directory_iterator(GOLDEN_DIR)) {
        if (entry.path().extension() == ".ir")
            files.push_back(entry.path().lexically_relative(GOLDEN_DIR));
    }
    std::sort(files.begin(), files.end());
    return files;
}

using Golden = testing::TestWithParam<std::string>;

TEST_P(Golden, Matches) {
    const fs::path path = fs::path(GOLDEN_DIR) / GetParam();
    std::string text;
    std::getline(std::ifstream(path), text, '\0');
    const std::string input = text.substr(0, text.find(kExpected));
    const std::string output = std::string(kExpected) + run_step(path.parent_path().filename(), input);
    if (std::getenv("TEPUI_REGENERATE"))
        std::ofstream(path) << input << output;
    else
        EXPECT_EQ(text.substr(input.size()), output);
}

INSTANTIATE_TEST_SUITE_P(Passes, Golden, testing::ValuesIn(golden_files()), [](const auto& file) {
    std::string name = fs::path(file.param).replace_extension();
    std::replace(name.begin(), name.end(), '/', '_');
    return name;
});

TEST(PassTable, EveryPassHasAGoldenTest) {
    for (const Pass* pass : all_passes())
        EXPECT_TRUE(fs::exists(fs::path(GOLDEN_DIR) / pass->name)) << pass->name;
}

} // namespace
} // namespace tepui::compiler

// Random shaders must mean the same after every stage of the compiler, and in the code that it generates.
// TEPUI_TEST_SEEDS is how many to try, and TEPUI_TEST_FIRST_SEED where to start.
#include "compiler/analysis/uniformity.h"
#include "compiler/ir/clone.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ir/serialize.h"
#include "compiler/ir/serialize/format.h"
#include "compiler/ir/text.h"
#include "compiler/ir/validate.h"
#include "compiler/pipeline.h"
#include "drivers/cpu/shader/compute.h"
#include "drivers/cpu/simd/validate.h"
#include "drivers/cpu/x86/cpu_features.h"
#include "ir/random/dice.h"
#include "ir/random/run.h"

#include <algorithm>
#include <gtest/gtest.h>
#include <set>

namespace tepui::test {
namespace {

using namespace ir;
using cpu::Engine;

constexpr uint64_t kQuickSeeds = 100;

uint64_t setting(const char* name, uint64_t otherwise) {
    const char* text = std::getenv(name);
    return text ? std::stoull(text) : otherwise;
}

void for_each_seed(FunctionRef<void(uint64_t seed, const Program& program)> check) {
    const uint64_t first = setting("TEPUI_TEST_FIRST_SEED", 0);
    for (uint64_t seed = first; seed < first + setting("TEPUI_TEST_SEEDS", kQuickSeeds); ++seed) {
        SCOPED_TRACE("seed " + std::to_string(seed));
        const Program program = generate_program(seed);
        ASSERT_EQ(validate(*program.shader), "");
        compiler::dump(*program.shader, "as generated");
        check(seed, program);
    }
}

// Gives the lowered shader, and shows `visit` each stage.
std::unique_ptr<Shader> compile(
    uint64_t seed, const Program& program,
    FunctionRef<void(const Shader&, const char* stage)> visit = [](const Shader&, const char*) {}) {
    std::unique_ptr<Shader> shader = clone(*program.shader);
    std::string error;
    EXPECT_TRUE(compiler::prepare(*shader, error)) << error;
    visit(*shader, "prepared");
    compiler::optimize(*shader);
    visit(*shader, "optimised");
    compiler::lower_for_backend(*shader, {.scalar = seed % 8 != 0});
    visit(*shader, "lowered");
    compiler::dump(*shader, "as lowered");
    return shader;
}

void check_generated_code(unsigned lanes, Engine engine) {
    if (const std::string missing = cpu::x86::missing_features(lanes);
        engine == Engine::MachineCode && !missing.empty())
        GTEST_SKIP() << "this CPU lacks " << missing;
    for_each_seed([&](uint64_t seed, const Program& program) {
        const auto shader = compile(seed, program);
        const Outcome expected = run_in_interpreter(program, *program.shader, lanes);
        EXPECT_EQ(compare(program, expected, run_generated_code(program, *shader, lanes, engine)), "");
    });
}

TEST(RandomShaders, PassesKeepTheirMeaning) {
    for_each_seed([](uint64_t seed, const Program& program) {
        const Outcome expected = run_in_interpreter(program, *program.shader);
        compile(seed, program, [&](const Shader& shader, const char* stage) {
            ASSERT_EQ(validate(shader), "") << stage;
            EXPECT_EQ(compare(program, expected, run_in_interpreter(program, shader)), "") << stage;
        });
    });
}

TEST(RandomShaders, EightLanesAgree) {
    check_generated_code(8, Engine::MachineCode);
}

TEST(RandomShaders, SixteenLanesAgree) {
    check_generated_code(16, Engine::MachineCode);
}

TEST(RandomShaders, SixteenInterpretedLanesAgree) {
    check_generated_code(16, Engine::Interpreter);
}

TEST(RandomShaders, CoverEveryArithmeticOpcodeAndEveryExit) {
    std::set<std::string_view> generated;
    std::set<std::string_view> lowered;
    const auto note = [&](const Instr* instr) {
        generated.insert(info(instr->op).name);
        if (instr->op == Op::deref_array && !constant_bits(instr->source(1)))
            generated.insert("indirect index");
        const Jump* jump = instr->as<Jump>();
        for (const Construct* left = instr->region->parent; jump && left != jump->target;
             left = left->region->parent) {
            if (left->op == Op::loop)
                generated.insert(jump->target ? "jump out of an inner loop" : "return from a loop");
        }
    };
    for (uint64_t seed = 0; seed < kQuickSeeds; ++seed) {
        const Program program = generate_program(seed);
        for_each_instr(*program.shader, note);
        const auto shader = compile(seed, program);
        const compiler::UniformityAnalysis uniformity(*shader);
        for_each_instr(*shader, [&](const Instr* instr) {
            lowered.insert(info(instr->op).name);
            const Construct* around = instr->region->parent;
            if (around && around->op == Op::loop && uniformity.diverges(around))
                lowered.insert("divergent loop");
            if (around && around->op == Op::loop && instr->op == Op::barrier)
                lowered.insert("barrier in a loop");
        });
    }
    for (const char* feature : {"divergent loop", "barrier in a loop"})
        EXPECT_TRUE(lowered.contains(feature)) << feature;
    for (const OpInfo& op : std::span(kOpInfo, static_cast<size_t>(Op::constant)))
        EXPECT_TRUE(lowered.contains(op.name)) << op.name;
    for (const char* feature :
         {"indirect index", "jump out of an inner loop", "return from a loop", "continue", "call",
          "copy_deref", "deref_member", "barrier", "atomic_deref", "ddx", "terminate", "demote", "ballot",
          "read_invocation", "reduce", "exclusive_scan"})
        EXPECT_TRUE(generated.contains(feature)) << feature;
}

void expect_round_trips(const Shader& shader, const char* stage) {
    const std::string text = print(shader);
    std::string error;
    const auto parsed = parse(text, error);
    ASSERT_TRUE(parsed) << stage << ": " << error;
    EXPECT_TRUE(print(*parsed) == text) << stage;
    const auto restored = deserialize(serialize(shader));
    ASSERT_TRUE(restored) << stage;
    EXPECT_TRUE(print(*restored) == text) << stage;
}

TEST(RandomShaders, TextAndBytesRoundTrip) {
    for_each_seed([](uint64_t seed, const Program& program) {
        expect_round_trips(*program.shader, "generated");
        expect_round_trips(*compile(seed, program), "lowered");
    });
}

// Overwrites a little of it with noise or with another part of itself, or cuts it short.
template <typename Bytes>
Bytes mutate(Dice& dice, Bytes bytes) {
    const size_t length = 1 + dice.below(dice.one_in(2) ? 1 : 8);
    const size_t to = dice.below(bytes.size() - length);
    const size_t from = dice.below(bytes.size() - length);
    const bool is_noise = dice.one_in(4);
    for (size_t index = 0; index < length; ++index)
        bytes[to + index] = is_noise ? dice.below(UINT8_MAX) : bytes[from + index];
    if (dice.one_in(16))
        bytes.resize(to);
    return bytes;
}

// Whatever the validator lets through, the rest of the compiler takes. The code is not run: it may never end.
void expect_usable(Shader& shader, const char* origin) {
    expect_round_trips(shader, origin);
    const auto is_loose = [](const auto& variable) { return variable->mode == Mode::uniform; };
    std::string error;
    if (!shader.entry || shader.stage != Stage::Compute || std::ranges::any_of(shader.variables, is_loose) ||
        !compiler::prepare(shader, error))
        return;
    compiler::lower_for_backend(shader, {});
    ASSERT_EQ(validate(shader), "") << origin;
    cpu::simd::Builder builder(cpu::vector_lanes());
    cpu::build_compute_routine(builder, shader, Environment());
    EXPECT_EQ(cpu::simd::validate(builder.finish()), "") << origin;
}

// With a checksum that fits, the damage reaches the reader.
std::unique_ptr<Shader> deserialize_with_checksum(std::vector<uint8_t> bytes) {
    bytes.resize(std::max(bytes.size(), sizeof(serial::Checksum)));
    const serial::Checksum sum = serial::checksum(std::span(bytes).subspan(sizeof(sum)));
    std::memcpy(bytes.data(), &sum, sizeof(sum));
    return deserialize(bytes);
}

// Among these, an array of structs turns into a matrix whose columns are not vectors.
TEST(Serialize, EveryDamagedTypeIsRefusedOrUsable) {
    Shader original(Stage::Compute);
    const Type* element = struct_type("s", {{"m", matrix_type(vector_type(Scalar::Float, 2), 2)}});
    original.add_variable(Mode::shader_temp, array_type(element, 2));
    const std::vector<uint8_t> bytes = serialize(original);
    for (size_t position = 0; position < bytes.size(); ++position) {
        for (uint8_t value = 0; value <= static_cast<uint8_t>(Type::Kind::AtomicCounter); ++value) {
            std::vector<uint8_t> damaged = bytes;
            damaged[position] = value;
            if (const auto shader = deserialize_with_checksum(damaged))
                expect_usable(*shader, "a damaged type");
        }
    }
}

TEST(RandomShaders, DamagedTextAndBytesAreRefusedOrUsable) {
    constexpr int kMutations = 8;
    for_each_seed([](uint64_t seed, const Program& program) {
        Dice dice(seed);
        const std::string text = print(*program.shader);
        const std::vector<uint8_t> bytes = serialize(*program.shader);
        for (int round = 0; round < kMutations; ++round) {
            std::string error;
            if (const auto shader = parse(mutate(dice, text), error))
                expect_usable(*shader, "damaged text");
            else
                EXPECT_NE(error, "");

            std::vector<uint8_t> damaged = mutate(dice, bytes);
            EXPECT_EQ(bool(deserialize(damaged)), damaged == bytes);
            if (const auto shader = deserialize_with_checksum(damaged))
                expect_usable(*shader, "damaged bytes");
        }
    });
}

} // namespace
} // namespace tepui::test

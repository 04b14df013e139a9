// Properties that hold for more cases than golden files can list.
#include "compiler/ir/rewrite.h"
#include "compiler/ir/text.h"
#include "compiler/ir/validate.h"
#include "compiler/opt/algebra_rules.h"
#include "compiler/opt/passes.h"
#include "compiler/pipeline.h"
#include "util/bits.h"
#include "util/log.h"

#include <cmath>
#include <gtest/gtest.h>
#include <random>

namespace tepui::compiler {
namespace {

using namespace ir;

// Arithmetic on scalars, where load_input reads `inputs` by location.
uint64_t run(const Instr* value, std::span<const uint64_t> inputs) {
    if (const Constant* constant = value->as<Constant>())
        return constant->bits[0];
    if (value->op == Op::load_input)
        return inputs[value->as<Intrinsic>()->imm.location] & low_bits(value->bit_size);
    std::vector<uint64_t> sources;
    for (unsigned index = 0; index < value->source_count; ++index)
        sources.push_back(run(value->source(index), inputs));
    return evaluate(value->op, sources, value->source(0)->bit_size, value->bit_size);
}

struct OneExpression {
    Shader shader{Stage::Vertex};
    Builder b{shader, *(shader.entry = shader.add_function("main"))};
    Instr* output = nullptr;

    Value input(unsigned location, unsigned bit_size = 32) {
        return b.intrinsic(Op::load_input, {}, {.location = location}, 1, bit_size);
    }

    void finish(Value result) {
        output = b.intrinsic(Op::store_output, {result});
        b.return_();
    }
};

TEST(DivideByConstants, AgreesWithDivision) {
    std::mt19937 random(1);
    std::vector<uint32_t> values = {1, 2, 3, 7, 641, 0x7fffffff, 0x80000000, 0x80000001, -7u, -2u, -1u};
    while (values.size() < 50)
        values.push_back(random() >> random() % 32 | 1);
    for (Op op : {Op::udiv, Op::umod, Op::idiv, Op::irem}) {
        for (uint32_t divisor : values) {
            OneExpression test;
            test.finish(test.b.alu(op, std::array{test.input(0), test.b.imm(divisor)}));
            ASSERT_TRUE(divide_by_constants(test.shader));
            for (uint32_t dividend : values) {
                const uint64_t sources[] = {dividend, divisor};
                ASSERT_EQ(run(test.output->source(0), sources), evaluate(op, sources, 32, 32))
                    << info(op).name << " " << dividend << ", " << divisor;
            }
        }
    }
}

// Builds a rule's pattern, with its variables as inputs and its constants picked from a list.
struct RuleInstance : OneExpression {
    using Node = algebra::Node;

    std::array<Value, algebra::kVariableNames.size()> variables{};
    std::array<uint64_t, algebra::kVariableNames.size()> constants{};

    Value build(const Node* node, unsigned bit_size) {
        switch (node->kind) {
        case Node::Kind::Float: return b.imm_float(node->number);
        case Node::Kind::Boolean:
        case Node::Kind::Integer: return b.imm(static_cast<int64_t>(node->number), bit_size);
        case Node::Kind::Variable: break;
        case Node::Kind::Operation: return build_operation(node, bit_size);
        }
        Value& variable = variables[node->variable];
        if (!variable) {
            const bool is_constant = node->variable >= algebra::kFirstConstantVariable;
            variable = is_constant ? b.imm(constants[node->variable]) : input(node->variable, bit_size);
        }
        return variable;
    }

    Value build_operation(const Node* node, unsigned bit_size) {
        const OpInfo& op = info(node->op);
        const bool takes_booleans =
            op.source_kind == ValueKind::Bool || (bit_size == 1 && node->op == Op::inot) ||
            std::any_of(node, node + node->size,
                        [](const Node& part) { return part.kind == Node::Kind::Boolean; });
        std::vector<Value> sources;
        for (const Node* source = node + 1; source != node + node->size; source += source->size)
            sources.push_back(
                build(source, takes_booleans || (node->op == Op::bcsel && sources.empty()) ? 1 : 32));
        return b.alu(node->op, sources);
    }
};

// An exact rule keeps every bit but a NaN's. An inexact one is tried on plain positive numbers, and is close.
void check_rule(const algebra::Rule& rule, std::mt19937& random, bool& applied) {
    const bool is_exact = rule.accuracy == algebra::Accuracy::Exact;
    const auto pick = [&]() -> uint64_t {
        constexpr double kFloats[] = {0.25, 0.5, 1, 2, 3, 4, 7, 0.0, -0.0, -1, -2.5, 1e30, INFINITY, NAN};
        constexpr size_t kPlainFloats = 7;
        if (is_exact && random() % 3 == 0)
            return static_cast<uint32_t>(random() % 9 - 4);
        return float_to_bits(kFloats[random() % (is_exact ? std::size(kFloats) : kPlainFloats)], 32);
    };
    RuleInstance test;
    test.b.exact = is_exact;
    std::generate(test.constants.begin(), test.constants.end(), pick);
    const Value original = test.build(rule.pattern.root(), 32);
    test.finish(original);
    applied |= apply_algebra(test.shader);
    ASSERT_EQ(validate(test.shader), "");

    const bool is_float = original->bit_size == 32 && info(original->op).result_kind == ValueKind::Float;
    for (int sample = 0; sample < 20; ++sample) {
        const uint64_t inputs[] = {pick(), pick(), pick(), pick()};
        const uint64_t before = run(original, inputs);
        const uint64_t after = run(test.output->source(0), inputs);
        const double expected = bits_to_float(before, 32);
        const double actual = bits_to_float(after, 32);
        if (!is_exact) {
            ASSERT_NEAR(actual, expected, std::fabs(expected) * 1e-6) << print(test.shader);
        } else if (!is_float || !std::isnan(expected) || !std::isnan(actual)) {
            ASSERT_EQ(after, before) << print(test.shader);
        }
    }
}

TEST(Algebra, EveryRuleAppliesAndKeepsTheValue) {
    std::mt19937 random(1);
    for (unsigned op = 0; is_alu(static_cast<Op>(op)); ++op) {
        int number = 0;
        for (const algebra::Rule& rule : algebra::rules_for(static_cast<Op>(op))) {
            SCOPED_TRACE(std::string(kOpInfo[op].name) + " rule " + std::to_string(++number));
            bool applied = false;
            for (int instance = 0; instance < 40 && !HasFatalFailure(); ++instance)
                check_rule(rule, random, applied);
            ASSERT_TRUE(applied);
        }
    }
}

// `line` is a format that may use the line's number, %1$d, and the next, %2$d.
std::string repeat(int count, const char* line) {
    std::string text;
    for (int index = 0; index < count; ++index)
        text += strprintf(line, index, index + 1) + "\n";
    return text;
}

// The error, if the shader is refused.
std::string compile(const std::string& functions, const std::string& body) {
    std::string error;
    const auto shader = parse("shader fragment\n" + functions + "entry @main {\n" + body + "}\n", error);
    if (!shader || !prepare(*shader, error))
        return error;
    lower_for_backend(*shader, {});
    return validate(*shader);
}

TEST(Scale, LongShadersCompile) {
    constexpr int kLines = 10000;
    EXPECT_EQ(compile("", "%v0 = load_input\n" + repeat(kLines, "%%v%2$d = fsin %%v%1$d") +
                              strprintf("store_output %%v%d\n", kLines)),
              "");
    EXPECT_EQ(compile("", "%x = load_input\n" +
                              repeat(kLines, "%%c%1$d = ieq %%x, %1$d; if %%c%1$d { return }") +
                              "store_output %x\n"),
              "");
    EXPECT_EQ(compile("", repeat(kLines, "var @v%1$d: f32") + "%x = load_input; %c = ieq %x, 0\nloop {\n" +
                              repeat(kLines, "%%d%1$d = deref_var @v%1$d; %%a%1$d = load_deref %%d%1$d\n"
                                             "%%b%1$d = fadd %%a%1$d, %%x; store_deref %%d%1$d, %%b%1$d") +
                              "if %c { break }\n}\nstore_output %x\n"),
              "");
}

TEST(Scale, ManyVariablesWithManyExitsStayInMemory) {
    const std::string steps = repeat(4000, "var @v%1$d: f32; %%d%1$d = deref_var @v%1$d\n"
                                           "%%a%1$d = load_deref %%d%1$d; store_deref %%d%1$d, %%x\n"
                                           "%%c%1$d = ieq %%a%1$d, %1$d; if %%c%1$d { break }");
    EXPECT_EQ(compile("", "%x = load_input\nloop {\n" + steps + "demote true\n}\n"), "");
}

TEST(Scale, ALongChainOfCallsCompiles) {
    const std::string functions =
        repeat(10000, "function @f%1$d() { call @f%2$d }") + "function @f10000() {}\n";
    EXPECT_EQ(compile(functions, "call @f0\n"), "");
}

TEST(Scale, ExpansionPastALimitIsRefused) {
    const std::string leaf = "function @f300() {}\n";
    EXPECT_EQ(compile(repeat(300, "function @f%1$d() { call @f%2$d; call @f%2$d }") + leaf, "call @f0\n"),
              "the shader is past the limit of 524288 instructions");
    EXPECT_EQ(compile(repeat(300, "function @f%1$d() { if true { call @f%2$d } }") + leaf, "call @f0\n"),
              "control flow is nested past the limit of 256 levels");
}

TEST(Scale, NestedCountedLoopsStopUnrolling) {
    constexpr int kDepth = 200;
    const std::string heads =
        repeat(kDepth, "loop %%i%1$d = 0 { %%c%1$d = ige %%i%1$d, 3; if %%c%1$d { break }");
    std::string tails;
    for (int level = kDepth; level-- > 0;)
        tails += strprintf("%%n%1$d = iadd %%i%1$d, 1; continue %%n%1$d }\n", level);
    EXPECT_EQ(compile("", heads + "%x = load_input; %d = ieq %x, %i0; demote %d\n" + tails), "");
}

} // namespace
} // namespace tepui::compiler

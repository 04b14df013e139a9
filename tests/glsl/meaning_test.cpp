// What accepted shaders compute and declare.
#include "compiler/ir/interpret.h"
#include "glsl/harness.h"

#include <bit>

namespace tepui::glsl {
namespace {

using enum ir::Stage;

const ir::Variable& find(const Unit& unit, std::string_view name) {
    for (const auto& variable : unit.shader->variables) {
        if (variable->name == name)
            return *variable;
    }
    throw std::runtime_error("no variable " + std::string(name));
}

Unit compile_valid(ir::Stage stage, const std::string& source) {
    Unit unit = compile_one(stage, source);
    if (!unit.shader)
        throw std::runtime_error(source + "\n" + unit.log);
    return unit;
}

// For each instruction of this opcode, whether it has the mark.
std::vector<bool> marks(const Unit& unit, ir::Op op, bool ir::Instr::*mark) {
    std::vector<bool> result;
    for (const auto& function : unit.shader->functions) {
        ir::for_each_instr(function->body, [&](const ir::Instr* instr) {
            if (instr->op == op)
                result.push_back(instr->*mark);
        });
    }
    return result;
}

struct Computation {
    const char* globals;
    const char* code;
    float result;
};

constexpr Computation kConstants[] = {
    {"", "1 + 2 * 3 - 8 / 3 % 2", 7},
    {"", "0x10 + 010 + (-7 >> 1) + int(0xffffffffu >> 31)", 21},
    {"", "1e39 > 3e38 && 1e-50 == 0.0 ^^ false ? 1.5 : 2", 1.5},
    {"", "(mat2(1, 2, 3, 4) * vec2(5, 6)).y + (vec2(5, 6) * mat2(1, 2, 3, 4)).y", 73},
    {"", "mat3(mat2(5))[2][2] + mat3(mat2(5))[1][1] + mat2(vec3(1, 2, 3), vec2(4, 9))[1][1]", 10},
    {"", "vec4(true, ivec2(2.9, -2.9), 4u).wzyx.y", -2},
    {"", "clamp(7, 0, 5) + mix(1.0, 3.0, 0.25) + length(vec2(3, 4)) + findMSB(256)", 19.5},
    {"", "float(1e300lf / 4e299lf)", 2.5},
    {"struct S { int a; vec2 b[2]; }; const S s = {1, {vec2(2, 3), {4, 5}}};", "s.b[1].x + s.b.length()", 6},
    {"const int a[][2] = {{1, 2}, {3, 4}};", "a[1] == int[](3, 4) && a[0] != a[1] ? 1 : 0", 1},
    {"#undef __VERSION__\n#define __VERSION__ 5\n", "__VERSION__", 5},
    {"#define F(a) a * 10 + __LINE__\n", "F(__LINE__\n)", 34},
    {"", "gl_MaxDrawBuffers + gl_MaxComputeWorkGroupSize.z", 72},
    {"#define JOIN(a, b) a ## b\n#define ID(x) x\n#define V1 4\n", "ID(JOIN(V, 1)) + JOIN(1, 0) + JOIN(, 2)",
     16},
    {"const int x = 1;\n#define x (x + 1)\n#define CALL F\n#define F(a) a * a\n", "CALL(x) + __LINE__", 10},
    {"#if 0\n#bad '\n#elif -1 < 0 || 1 / 0\n#define A 3\n#else\n#define A 4\n#endif\n", "A", 3},
};

// Each sets `r`, which starts at 0. `one` is 1, but no constant.
constexpr Computation kPrograms[] = {
    {"", "int i = one; r = i++ * 10 + i; r += --i * 100;", 112},
    {"", "int i = 0; bool b = one == 0 && ++i > 0; b = one == 1 || ++i > 0; b = !b || ++i > 0; r = i;", 1},
    {"", "int i = 0; r = (one > 0 ? mat2(i += 2) : mat2(i += 5))[1][1] + i;", 4},
    {"", "vec4 v = vec4(0); v.wzx = vec3(1, 2, 3); v.zyw[one + 1] += 4; r = dot(v, vec4(1000, 100, 10, 1));",
     3025},
    {"", "for (int i = 0; i < 9; i += one) { if (i == 1) continue; if (i == 4) break; r = r * 10 + i; }", 23},
    {"", "int i = 0; do { if (++i < 3) continue; r += i; } while (i < 4);", 7},
    {"",
     "for (int i = 0; i < 4; ++i) switch (i) { case 0: r += 1; default: r += 10; case 2: r += 100; break;"
     "case 3: continue; r = 0; }",
     321},
    {"", "int x = 5; { int x = x + one; r = x; } r += x;", 11},
    {"const int table[3] = int[](4, 5, 6);", "r = table[one] * table[one + one];", 30},
    {"int f(int a, inout int b, out float c) { c = a; a = 0; return b++; }",
     "int i = 3; double d; r = f(i, i, d) * 100 + i * 10; r += float(d);", 343},
    {"int f(int a[2], int b) { return a[0] + b; }", "int a[2] = int[](one, 2); r = f(a, a[0] = 5);", 6},
    {"int f(double x) { return 1; } int f(float x) { return 2; }", "r = f(one) * 10 + f(1.0lf);", 21},
    {"struct S { int a; float b[2]; };",
     "S s = S(one, float[](2, 3)), t = s; s.b[one] = 7; r = (s == t ? s : t).b[1];", 3},
    {"", "float whole; r = modf(2.5 * one, whole) * 10; r += whole;", 7},
};

TEST(GlslMeaning, EvaluatesConstantExpressions) {
    for (const Computation& row : kConstants) {
        const Unit unit = compile_valid(Vertex, std::string("#version 460\n") + row.globals +
                                                    "uniform float r = " + row.code + ";");
        EXPECT_EQ(std::bit_cast<float>(static_cast<uint32_t>(find(unit, "r").initializer.at(0))), row.result)
            << row.code;
        EXPECT_FALSE(unit.global_initializer);
    }
}

TEST(GlslMeaning, RunsStatementsInOrder) {
    for (const Computation& row : kPrograms) {
        const Unit unit = compile_valid(
            Vertex,
            std::string("#version 460\nlayout(location = 0) in int one; layout(location = 0) out float r;") +
                row.globals + "void main() { r = 0; " + row.code + "}");
        ir::Invocation invocation;
        invocation.inputs.at(0) = 1;
        ir::InterpreterHost host;
        std::string error;
        ASSERT_TRUE(ir::interpret(*unit.shader, host, {&invocation, 1}, error)) << error;
        EXPECT_EQ(std::bit_cast<float>(invocation.outputs[0].at(0)), row.result) << row.code;
    }
}

TEST(GlslMeaning, ALoopThatEndsOnlyByDiscardEnds) {
    for (const char* source : {"void main() { for (;;) for (;;) discard; }",
                               "void f() { discard; } void g() { f(); } void main() { for (;;) g(); }"}) {
        std::array<ir::Invocation, 4> quad;
        ir::InterpreterHost host;
        std::string error;
        EXPECT_TRUE(ir::interpret(*compile_valid(Fragment, source).shader, host, quad, error)) << error;
        EXPECT_TRUE(quad[0].is_helper);
    }
}

TEST(GlslMeaning, RecordsUseAndImplicitSizes) {
    const Unit unit =
        compile_valid(Vertex, "uniform float used[], unused; varying float never, dead; float g = used[4];"
                              "void main() { return; dead = never; }");
    EXPECT_TRUE(find(unit, "used").static_use && find(unit, "never").static_use);
    EXPECT_FALSE(find(unit, "unused").static_use);
    EXPECT_EQ(find(unit, "used").type->length, 5u);
    EXPECT_EQ(unit.implicitly_sized.size(), 1u);
    ASSERT_EQ(unit.written_outputs.size(), 1u);
    EXPECT_EQ(unit.written_outputs[0]->name, "dead");
    EXPECT_TRUE(unit.global_initializer);
}

TEST(GlslMeaning, AnOperationHasTheHighestPrecisionOfItsOperands) {
    const Unit unit = compile_valid(
        Fragment, "#version 100\nprecision mediump float; uniform float m; uniform highp float h;"
                  "void main() { gl_FragColor = vec4(m * 2.0, m * h, (m + h) * m, 0); }");
    EXPECT_EQ(find(unit, "m").precision, ir::Precision::Medium);
    EXPECT_EQ(marks(unit, ir::Op::fmul, &ir::Instr::relaxed), (std::vector{true, false, false}));
}

TEST(GlslMeaning, WhatReachesAnInvariantOutputIsExact) {
    const Unit unit = compile_valid(
        Vertex, "#version 120\ninvariant gl_Position; varying vec4 other;"
                "vec4 twice(vec4 v) { return v * 2; }"
                "void main() { vec4 t = gl_Vertex * 3; other = t * 4; gl_Position = twice(t); }");
    EXPECT_EQ(marks(unit, ir::Op::fmul, &ir::Instr::exact), (std::vector{true, true, false}));
}

TEST(GlslMeaning, LaysOutBlocks) {
    const std::string members =
        " { float a; vec3 b; float c; vec2 d[2]; layout(row_major) mat2x3 e; S f; bool g; dvec3 h; }";
    const Unit unit = compile_valid(Vertex, "#version 430\nstruct S { float x; }; layout(std140) uniform U" +
                                                members + " u; layout(std430) buffer B" + members + " b;");
    const std::vector<int32_t> expected[] = {{0, 16, 28, 32, 64, 112, 128, 160},
                                             {0, 16, 28, 32, 48, 72, 76, 96}};
    for (size_t index = 0; index < std::size(expected); ++index) {
        std::vector<int32_t> offsets;
        for (const ir::Member& member : unit.blocks.at(index).variable->type->members)
            offsets.push_back(member.offset);
        EXPECT_EQ(offsets, expected[index]);
    }
}

TEST(GlslMeaning, AMemberWithoutASizeMovesThoseAfterIt) {
    const Unit unit = compile_valid(Vertex, "#version 430\nlayout(std430) buffer B { int a[]; int rest[]; };"
                                            "void main() { rest[9] = a[2] + a.length() + rest.length(); }");
    const ir::Member& rest = unit.blocks.at(0).type->members[1];
    EXPECT_EQ(rest.offset, 12);
    EXPECT_EQ(rest.type->length, 0u);
}

TEST(GlslMeaning, SplitsInputAndOutputBlocks) {
    const Unit unit =
        compile_valid(Geometry, "#version 440\nin In { vec2 a; } all[]; layout(lines) in;"
                                "layout(location = 2, xfb_offset = 0) out Out { mat3 m; flat dvec2 d; };");
    EXPECT_EQ(unit.layout.input_primitive, Primitive::Lines);
    EXPECT_EQ(find(unit, "In.a").type->length, 2u);
    EXPECT_EQ(find(unit, "Out.d").location, 5);
    EXPECT_EQ(find(unit, "Out.d").interpolation, ir::Interpolation::Flat);
    EXPECT_EQ(unit.variable_layouts.at(1).xfb_offset, 40);
}

} // namespace
} // namespace tepui::glsl

// What is accepted and what is refused, with which message and where.
#include "glsl/harness.h"

#include <random>

namespace tepui::glsl {
namespace {

using enum ir::Stage;

struct Refusal {
    ir::Stage stage;
    const char* version; // what follows #version
    const char* source;  // a '@' marks the place that the message must name
    const char* message;
};

constexpr Refusal kRefusals[] = {
    {Fragment, "320 es", "struct S { highp float a; }; in S s; void main() { @interpolateAtCentroid(s.a); }",
     "a member of a structure cannot be interpolated"},
    {Vertex, "110", "float a; @/* no end", "the comment has no end"},
    {Vertex, "110", "float @$;", "expected a name but found '$'"},
    {Vertex, "110", "#@error stop  here", "#error stop here"},
    {Vertex, "110", "#@if 1", "has no #endif"},
    {Vertex, "110", "#if 1 @/ 0\n#endif", "divides by zero"},
    {Vertex, "100", "#if @MISSING\n#endif", "'MISSING' is not a defined macro"},
    {Vertex, "110", "#define @GL_MINE 1", "is reserved"},
    {Vertex, "110", "#define A 1\n#define @A 2", "already defined differently"},
    {Vertex, "110", "#define F(a, b) a\nint x = @F(1);", "takes 2 arguments, not 1"},
    {Vertex, "110", "#define BAD (1 + true)\nint x = @BAD;", "'+' does not apply to int and bool"},
    {Vertex, "110", "#extension @GL_FOO_bar : require", "'GL_FOO_bar' is not supported"},
    {Vertex, "110", "#@include </a>", "'include' is not a directive"},
    {Vertex, "110", "#extension all : warn\n#@include </a>", "there is no named string '/a'"},
    {Fragment, "130", "#extension GL_EXT_shader_framebuffer_fetch_non_coherent : enable\ninout vec4 @c;",
     "must be declared with layout(noncoherent)"},
    {Vertex, "430", "buffer @struct { int a; };", "'buffer' needs a block"},
    {Vertex, "110", "#@version 120", "must come before everything else"},
    {Vertex, "110", "int x = @09;", "'09' is not a valid number"},
    {Vertex, "130", "int x = @4294967296;", "does not fit in 32 bits"},
    {Vertex, "100", "float x = @1.0f;", "needs GLSL ES 3.00"},
    {Vertex, "110", "float @goto;", "'goto' is a reserved word"},
    {Vertex, "120", "@uvec2 x;", "'uvec2' needs GLSL 1.30 or GL_EXT_gpu_shader4"},
    {Vertex, "110", "float @x = 1;", "does not convert to float"},
    {Vertex, "110", "float x; int @x;", "'x' is already declared"},
    {Vertex, "110", "void main() { { int x; } @x = 1; }", "'x' is not declared"},
    {Vertex, "110", "void main() { for (int i = 0;;) { int @i; } }", "already declared"},
    {Vertex, "110", "uniform float u; const float @c = u;", "must be a constant expression"},
    {Vertex, "110", "uniform float u; void main() { u @= 1.0; }", "it is a uniform"},
    {Vertex, "110", "void main() { gl_Position.xx @= vec2(1); }", "repeats a component"},
    {Vertex, "110", "vec2 v; float x = v.@z;", "vec2 has no component 'z'"},
    {Vertex, "110", "float a[2]; float x = a[@2];", "the index 2 is outside 0 to 1"},
    {Vertex, "110", "float a[]; float x = a[4]; float @a[3];", "must be above 4"},
    {Vertex, "110", "float a[@0];", "must be above zero"},
    {Vertex, "110", "vec3 v = @vec3(1, 2);", "too few components"},
    {Vertex, "110", "vec2 v = @vec2(1, 2, 3);", "too many arguments"},
    {Vertex, "120", "vec2 v = mat2x3(1) @* vec3(1);", "does not apply to mat2x3 and vec3"},
    {Vertex, "120", "int x = 5 @% 2;", "the operator '%' needs GLSL 1.30"},
    {Vertex, "110", "float x = @dot(vec2(1), vec3(1));", "no overload matches the call dot(vec2, vec3)"},
    {Vertex, "120", "void f(int a, float b); void f(float a, int b); void main() { @f(1, 1); }", "ambiguous"},
    {Vertex, "110", "void f(out int x); void main() { @f(1); }", "a constant cannot be assigned"},
    {Vertex, "110", "void g(); void f() { @g(); } void g() { f(); }", "is recursive"},
    {Vertex, "110", "int f() { @return; }", "must return a value"},
    {Vertex, "110", "void main() { if (@1) {} }", "must be a bool, not int"},
    {Vertex, "110", "void main() { @break; }", "outside any loop"},
    {Vertex, "110", "void main() { @discard; }", "not available in vertex shaders"},
    {Vertex, "110", "vec4 x = @gl_FragCoord;", "not available in vertex shaders"},
    {Vertex, "150", "vec4 x = @gl_Vertex;", "not available in GLSL 1.50"},
    {Vertex, "110", "attribute bool @b;", "cannot have the type bool"},
    {Vertex, "110", "sampler2D @s;", "must be a uniform"},
    {Vertex, "100", "varying @invariant float x;", "'invariant' must come before 'varying'"},
    {Fragment, "100", "float @x;", "needs a precision"},
    {Fragment, "100", "void main() { @dFdx(1.0); }", "GL_OES_standard_derivatives"},
    {Fragment, "110", "void main() { gl_FragData[0] = gl_FragColor = vec4(1); }@", "cannot write both"},
    {Fragment, "130", "in int @i;", "must be flat"},
    {Fragment, "130", "void main() { switch (1) { case 1: case @1: break; } }", "two labels"},
    {Fragment, "130", "uniform sampler2D s; vec4 x = @textureOffset(s, vec2(0), ivec2(8));",
     "outside -8 to 7"},
    {Fragment, "300 es", "highp float @sin(int x);", "cannot be redeclared or overloaded"},
    {Vertex, "300 es", "struct S { float f; }; out S @s[2];", "cannot nest arrays and structures"},
    {Vertex, "310 es", "uniform @B { int x; } b[2][2];", "an array of arrays of blocks"},
    {Vertex, "150", "uniform @B { int x; } b[];", "needs a size"},
    {Vertex, "420", "@varying vec4 v;", "'varying' is a reserved word"},
    {Vertex, "420", "void v[] = {@{{1}}};", "void cannot have an initializer list"},
    {Vertex, "330", "layout(@std430) uniform B { int x; };", "needs GLSL 4.30"},
    {Vertex, "440", "layout(std140) uniform @B { layout(offset = 4) vec2 v; };",
     "'v' must be a multiple of 8"},
    {Vertex, "440", "layout(location = 0, component = 2) out vec3 @v;", "'component' reaches 4"},
    {Vertex, "430", "readonly buffer B { int x; }; void main() { x@++; }", "it is readonly"},
    {Vertex, "420", "layout(r32f) uniform iimage2D @i;", "does not fit iimage2D"},
    {Vertex, "150", "out gl_PerVertex { vec4 gl_Position; }; float x = @gl_PointSize;", "not declared"},
    {Geometry, "150", "layout(lines) in; in float @x[3];", "have the size 2, not 3"},
    {TessControl, "400", "out int x[]; void main() { x[0] @= 1; }", "must be gl_InvocationID"},
    {TessControl, "400", "void main() { if (true) @barrier(); }", "outside control flow"},
    {Compute, "430", "layout(local_size_x = 64, local_size_y = 64) in@;", "more than 1024 invocations"},
};

bool mentions(const Unit& unit, std::string_view text) {
    return unit.log.find(text) != std::string::npos;
}

std::string repeat(std::string_view text, size_t count) {
    std::string result;
    while (count--)
        result += text;
    return result;
}

TEST(GlslDiagnostics, AcceptsTheSamples) {
    for (const Sample& sample : valid_samples())
        EXPECT_EQ(compile_one(sample.stage, sample.source).log, "") << sample.source;
}

TEST(GlslDiagnostics, NamesThePlaceAndTheCause) {
    for (const Refusal& refusal : kRefusals) {
        std::string source = std::string("#version ") + refusal.version + "\n" + refusal.source;
        const size_t mark = source.find('@');
        source.erase(mark, 1);
        const size_t line = std::count(source.begin(), source.begin() + mark, '\n') + 1;
        const size_t column = mark - source.rfind('\n', mark - 1);
        const std::string place = "0:" + std::to_string(line) + "(" + std::to_string(column) + "): error: ";
        const Unit unit = compile_one(refusal.stage, source);
        EXPECT_FALSE(unit.shader) << source;
        EXPECT_TRUE(unit.log.starts_with(place) && mentions(unit, refusal.message)) << source << "\n"
                                                                                    << unit.log;
    }
}

TEST(GlslDiagnostics, OffersOnlyWhatTheContextHas) {
    const auto only_lod = [](const void*, std::string_view name) {
        return name == "GL_ARB_shader_texture_lod";
    };
    const Options options{.has_extension = only_lod};
    EXPECT_TRUE(mentions(compile_one(Vertex, "#version 130", options), "not supported by this context"));
    EXPECT_TRUE(compile_one(Vertex, "#extension GL_ARB_shader_texture_lod : require", options).shader);
    EXPECT_TRUE(compile_one(Vertex, "#ifdef GL_ARB_draw_buffers\n#error\n#endif", options).shader);
    const Unit warned = compile_one(Vertex, "#extension GL_ARB_draw_buffers : enable", options);
    EXPECT_TRUE(warned.shader && warned.log.starts_with("0:1(12): warning: ")) << warned.log;
    EXPECT_EQ(compile_one(Vertex, "", {.es_context = true}).version, 100u);
}

TEST(GlslDiagnostics, CountsLinesAlikeWithAnyLineEnd) {
    for (const char* source : {"#version 120\nint a;\n\n  b", "\xef\xbb\xbf#version 120\r\nint a;\r\n\r\n  b",
                               "#version 120\rint a;\r\r  b", "#version 120\ni\\\r\nnt a; /*\n*/b"})
        EXPECT_TRUE(compile_one(Vertex, source).log.starts_with("0:4(3): ")) << source;
}

TEST(GlslDiagnostics, CountsStringsAndFollowsLineDirectives) {
    const std::string_view strings[] = {"int a;\nin", "t b;\n c"};
    EXPECT_TRUE(compile(strings, Vertex, {}).log.starts_with("1:2(2): "));
    EXPECT_TRUE(compile_one(Vertex, "#line 10 7\n\nx").log.starts_with("7:12(1): "));
    EXPECT_TRUE(compile_one(Vertex, "#version 330\n#line 10\nx").log.starts_with("0:10(1): "));
}

TEST(GlslDiagnostics, RefusesInputPastEachLimit) {
    constexpr size_t kMany = 100000;
    std::string macros = "#define M0 x x\n";
    std::string structs = "struct S0 { int a, b; };";
    for (int level = 1; level < 40; ++level) {
        const std::string inner = std::to_string(level - 1);
        macros += "#define M" + std::to_string(level) + " M" + inner + " M" + inner + "\n";
        structs += "struct S" + std::to_string(level) + " { S" + inner + " a, b; };";
    }
    const std::string sources[] = {
        std::string(17 << 20, ' '),
        "int " + repeat("a", kMany),
        macros + "M39",
        structs,
        "#define F(x) x\n" + repeat("F(", 1000) + repeat(")", 1000),
        "#if " + repeat("(", kMany),
        "int x = " + repeat("(", kMany),
        "int x = " + repeat("- ", kMany),
        "int x; int y = " + repeat("x = ", kMany),
        "int x = " + repeat("true ? 1 : ", kMany),
        "int x = " + repeat("int(", kMany),
        "void main() " + repeat("{", kMany),
        "void main() { " + repeat("if (true) ; else ", kMany),
        "void main() { " + repeat("for (;;) ", kMany),
        repeat("struct A { ", kMany),
        "#version 430\nint x" + repeat("[1]", 100) + ";",
        "int x[2000000000];",
        "mat4 x[100000];",
        "#version 120\nfloat a[1000000], b[1000000]; bool x = a == b;",
    };
    for (const std::string& source : sources)
        EXPECT_TRUE(mentions(compile_one(Vertex, source), "the limit of")) << source.substr(0, 60);
}

TEST(GlslDiagnostics, IncludesNamedStrings) {
    using Strings = std::map<std::string, std::string>;
    const Strings strings = {{"/lib/a", "#include \"../b\"\nint a = B;"},
                             {"/b", "#define B 1"},
                             {"/wrong", "\n\n  }"},
                             {"/self", "#include \"self\""}};
    const std::string folders[] = {"/none", "/lib/"};
    Options options = {.context = &strings, .include_paths = folders};
    options.find_named_string = [](const void* context, const std::string& path) {
        const Strings& all = *static_cast<const Strings*>(context);
        return all.contains(path) ? &all.at(path) : nullptr;
    };
    const auto with = [&](const std::string& text) {
        return compile_one(Vertex, "#extension GL_ARB_shading_language_include : require\n" + text, options);
    };
    EXPECT_EQ(with("#include <a>\nint c = a + B;").log, "");
    EXPECT_TRUE(with("#include </wrong>").log.starts_with("0:3(3)"));
    EXPECT_TRUE(with("#include </b>\n }").log.starts_with("0:3(2)"));
    EXPECT_TRUE(mentions(with("#include </self>"), "the limit of"));
}

TEST(GlslDiagnostics, TakesLongChainsOfOperators) {
    for (const char* link : {" + x", " * 2.0", ", x"})
        EXPECT_EQ(compile_one(Vertex, "float x; float y = (x" + repeat(link, 30000) + ");").log, "");
    EXPECT_EQ(compile_one(Vertex, "bool x; bool y = x" + repeat(" && x", 10000) + ";").log, "");
}

// Splits roughly into tokens, so that most mutants get past the lexer.
std::vector<std::string> split(std::string_view source) {
    std::vector<std::string> pieces;
    bool was_word = false;
    for (char c : source) {
        const bool is_word = std::isalnum(c) || c == '_';
        if (c == ' ' && !pieces.empty())
            pieces.back() += c;
        else if (is_word && was_word)
            pieces.back() += c;
        else
            pieces.emplace_back(1, c);
        was_word = is_word;
    }
    return pieces;
}

TEST(GlslDiagnostics, MutantsAreRefusedOrValid) {
    std::mt19937 random(1);
    unsigned accepted = 0;
    for (const Sample& sample : valid_samples().subspan(1)) {
        const std::vector<std::string> original = split(sample.source);
        for (int round = 0; round < 1000; ++round) {
            std::vector<std::string> pieces = original;
            for (unsigned edits = 1 + random() % 2; edits; --edits) {
                std::string& piece = pieces[random() % pieces.size()];
                const std::string& other = original[random() % original.size()];
                const std::string choices[] = {"", other, piece + other,
                                               std::string(1, static_cast<char>(random()))};
                piece = choices[random() % std::size(choices)];
            }
            std::string source;
            for (const std::string& piece : pieces)
                source += piece;
            const Unit unit = compile_one(sample.stage, source);
            ASSERT_NE(unit.shader != nullptr, mentions(unit, "): error: ")) << source;
            accepted += unit.shader != nullptr;
        }
    }
    EXPECT_GT(accepted, 100u);
}

} // namespace
} // namespace tepui::glsl

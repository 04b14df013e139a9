#include "compiler/ir/interpret.h"
#include "harness.h"
#include "util/log.h"

#include <random>

namespace tepui::linker {
namespace {

using ir::Builtin;
using Vec4 = std::array<float, 4>;

constexpr Vec4 kDiscarded = {-1, -1, -1, -1};
const std::string kEs = "#version 100\nprecision mediump float;\n";
const std::string k120 = "#version 120\n";
const std::string kVertex = "void main() { gl_Position = vec4(0); }";
const std::string kFragment = "void main() { gl_FragColor = vec4(0); }";

std::string vertex_main(const std::string& body) {
    return "void main() { gl_Position = vec4(0); " + body + " }";
}

std::string fragment_main(const std::string& color) {
    return "void main() { gl_FragColor = vec4(" + color + "); }";
}

Linked link_sources(const Sources& vertex, const Sources& fragment, const LinkSetup& setup = {}) {
    return link_stages({.vertex = vertex, .fragment = fragment}, setup);
}

// Every texel of a texture is the number of its slot.
struct SlotHost : ir::InterpreterHost {
    ir::Bits access_image(const ir::ImageAccess& access) override {
        const uint64_t slot =
            std::bit_cast<uint32_t>(static_cast<float>(access.image.binding + access.image.element));
        return {slot, slot, slot, slot};
    }
};

// The colour of a fragment that gets one vertex's outputs.
Vec4 run(const Linked& linked) {
    std::vector<uint32_t> words = linked.program->default_block;
    words.resize(linked.pipeline->placements.back().first_word +
                 linked.pipeline->fixed_state.default_block.size());
    SlotHost host;
    host.push_constants = {reinterpret_cast<uint8_t*>(words.data()), words.size() * 4};
    ir::Invocation invocation;
    for (const auto& shader : linked.pipeline->shaders) {
        invocation = {.inputs = invocation.outputs[0]};
        std::string error;
        EXPECT_TRUE(ir::interpret(*shader, host, {&invocation, 1}, error)) << error;
    }
    if (invocation.is_helper)
        return kDiscarded;
    Vec4 color;
    for (unsigned index = 0; index < color.size(); ++index)
        color[index] = std::bit_cast<float>(invocation.outputs[0].at(Builtin::FragColor, index));
    return color;
}

// "name[count]@location" for each uniform.
std::string describe_uniforms(const Program& program) {
    std::string text;
    for (const Resource& uniform : program.list(Interface::Uniform))
        text += uniform.name + (uniform.is_array ? strprintf("*%u", uniform.count) : "") +
                strprintf("@%d ", uniform.location);
    return text;
}

uint32_t offset_of(const Program& program, std::string_view name) {
    return find(program, Interface::Uniform, name).storage;
}

TEST(Link, RefusesWhatTheSpecificationsForbid) {
    const struct {
        Sources vertex, fragment;
        const char* cause;
    } cases[] = {
        {{}, {}, "no shaders"},
        {{kEs + kVertex}, {}, "no fragment shader"},
        {{kEs + kVertex}, {kFragment}, "cannot be linked with desktop"},
        {{"void f() {}"}, {kFragment}, "no function 'main'"},
        {{kVertex, kVertex}, {}, "'main' is defined in two vertex shaders"},
        {{"void main() {}"}, {kFragment}, "does not write gl_Position"},
        {{"void f();" + vertex_main("f();")}, {}, "'f' is called but not defined"},
        {{"void g(); void f() { g(); }" + vertex_main("f();"), "void f(); void g() { f(); }"}, {}, "recurs"},
        {{"float f();" + vertex_main("f();"), "int f() { return 1; }"}, {}, "declarations of function"},
        {{"float x;" + kVertex, "int x;"}, {}, "different types: float and int"},
        {{"float x;" + kVertex, "uniform float x;"}, {}, "different storage qualifiers"},
        {{"float x = 1.0;" + kVertex, "float x = 2.0;"}, {}, "different initialisers"},
        {{k120 + "uniform float u; float x = u;" + kVertex, k120 + "float x = 2.0;"},
         {},
         "not all are constant"},
        {{"float a[];" + vertex_main("a[4] = 1.0;"), "float a[3];"}, {}, "uses element 4"},
        {{},
         {"void f();" + fragment_main("0"), "void f() { gl_FragData[0] = vec4(0); }"},
         "both gl_FragColor and"},
        {{kVertex}, {"varying float v;" + fragment_main("v")}, "does not declare"},
        {{"varying float v;" + kVertex}, {"varying float v;" + fragment_main("v")}, "does not write"},
        {{"varying vec2 v;" + kVertex}, {"varying float v;" + kFragment}, "different types: vec2 and float"},
        {{kEs + "invariant varying float v;" + kVertex},
         {kEs + "varying float v;" + kFragment},
         "invariant in one stage"},
        {{k120 + "centroid varying float v;" + kVertex},
         {k120 + "varying float v;" + kFragment},
         "interpolation"},
        {{kEs + kVertex}, {kEs + "invariant gl_FragCoord;" + kFragment}, "gl_Position is not"},
        {{kEs + "varying vec4 v[33];" + kVertex},
         {kEs + "varying vec4 v[33];" + fragment_main("v[0]")},
         "132 varying components"},
        {{kEs + "uniform highp float u;" + vertex_main("gl_PointSize = u;")},
         {kEs + "uniform float u;" + fragment_main("u")},
         "precisions"},
        {{"struct S { float a; }; uniform S u;" + kVertex},
         {"struct S { float b; }; uniform S u;" + kFragment},
         "two definitions"},
        {{k120 + "uniform int u = 1;" + kVertex},
         {k120 + "uniform int u = 2;" + kFragment},
         "different initialisers"},
        {{}, {"uniform vec4 u[4097]; uniform int i;" + fragment_main("u[i]")}, "the limit is 16384"},
        {{}, {"uniform vec4 u[9000];" + fragment_main("u[0]")}, "the limit of 131072 bytes"},
        {{}, {"uniform sampler2D s[17];" + fragment_main("texture2D(s[16], vec2(0))")}, "17 samplers"},
        {{"attribute mat4 a, b, c, d; attribute float e;" +
          vertex_main("gl_Position = (a + b + c + d)[0] * e;")},
         {},
         "no room for attribute 'e'"},
    };
    for (const auto& [vertex, fragment, cause] : cases) {
        const Linked linked = link_sources(vertex, fragment);
        EXPECT_FALSE(linked.program) << cause;
        EXPECT_TRUE(linked.log.starts_with("error: ") && linked.log.find(cause) != std::string::npos)
            << "expected '" << cause << "' in: " << linked.log;
    }
}

TEST(Link, ProgramsComputeWhatTheirSourceSays) {
    const struct {
        const char* what;
        Sources vertex, fragment;
        Vec4 color;
    } cases[] = {
        {"calls and globals across shaders",
         {},
         {"float x; float f(); void main() { x = 2.0; gl_FragColor = vec4(f()); }",
          "float x; float f() { return x + 1.0; }"},
         {3, 3, 3, 3}},
        {"initialisers of every shader",
         {},
         {k120 + "uniform float u = 2.0; float a = u * 2.0; float b;" + fragment_main("a, b, 0, 0"),
          k120 + "uniform float u; float b = u + 1.0;"},
         {4, 3, 0, 0}},
        {"implicit sizes",
         {},
         {"float a[]; void f(); void main() { a[1] = 1.0; f(); gl_FragColor = vec4(a[0]); }",
          "float a[]; void f() { a[5] = a[1] + 1.0; a[0] = a[5]; }"},
         {2, 2, 2, 2}},
        {"an initialiser in the stage that does not use it",
         {k120 + "uniform mat2 m = mat2(1, 2, 3, 4);" + kVertex},
         {k120 + "uniform mat2 m;" + fragment_main("m[0], m[1]")},
         {1, 2, 3, 4}},
        {"structs and booleans",
         {},
         {k120 + "struct S { bool b; vec3 v[2]; }; uniform S s = S(true, vec3[](vec3(1), vec3(5, 6, 7))); "
                 "void main() { S t = s; gl_FragColor = vec4(t.b, t.v[int(t.b)]); }"},
         {1, 5, 6, 7}},
        {"compatibility varyings",
         {vertex_main("gl_FrontColor = vec4(1); gl_BackColor = vec4(2); gl_TexCoord[3] = vec4(3); "
                      "gl_TexCoord[1] = vec4(4); gl_FogFragCoord = 5.0;")},
         {fragment_main("gl_Color.x, gl_TexCoord[1].x, gl_FogFragCoord, gl_SecondaryColor.x")},
         {1, 4, 5, 0}},
        {"an unread varying is still a variable",
         {"varying float t, v;" + vertex_main("t = 2.0; v = t;")},
         {"varying float v;" + fragment_main("v")},
         {2, 2, 2, 2}},
        {"an unwritten varying in ES",
         {kEs + "varying float v;" + kVertex},
         {kEs + "varying float v;" + fragment_main("v")},
         {0, 0, 0, 0}},
        {"varyings that only fit in pieces",
         {"varying float v[128];" + vertex_main("for (int i = 0; i < 128; ++i) v[i] = float(i); return;")},
         {"varying float v[128];" + fragment_main("v[0], v[1], v[66], v[127]")},
         {0, 1, 66, 127}},
        {"precisions may differ where a uniform is not used",
         {kEs + "uniform highp float u;" + kVertex},
         {kEs + "uniform float u;" + fragment_main("u + 1.0")},
         {1, 1, 1, 1}},
    };
    for (const auto& [what, vertex, fragment, color] : cases) {
        const Linked linked = link_sources(vertex, fragment);
        ASSERT_TRUE(linked.program) << what << ": " << linked.log;
        EXPECT_EQ(run(linked), color) << what;
    }
}

TEST(Link, TheInvariantPragmaMatchesInputsEitherWay) {
    const std::string vertex =
        kEs + "#pragma STDGL invariant(all)\nvarying float v;" + vertex_main("v = 1.0;");
    for (const char* input : {"varying float v;", "invariant varying float v; invariant gl_FragCoord;"}) {
        const Linked linked = link_sources({vertex}, {kEs + input + fragment_main("v")});
        EXPECT_TRUE(linked.program) << linked.log;
    }
}

TEST(Link, ListsTheActivePartsOfUniforms) {
    const Linked linked = link_sources(
        {"uniform vec4 unused, a[10]; uniform int i;" +
         vertex_main("gl_Position = gl_LightSource[2].position + a[3] + gl_TextureMatrix[i][0];")},
        {"struct S { float x, y; vec2 z[2]; }; uniform S s[3]; uniform int i;" +
         fragment_main("s[1].x, s[i].z[i], 0")});
    ASSERT_TRUE(linked.program) << linked.log;
    EXPECT_EQ(describe_uniforms(*linked.program),
              "a[0]*4@0 i@4 gl_LightSource[2].position@-1 gl_TextureMatrix[0]*8@-1 "
              "s[0].z[0]*2@5 s[1].x@7 s[1].z[0]*2@8 s[2].z[0]*2@10 ");
    EXPECT_EQ(linked.program->locations.size(), 12u);
    EXPECT_EQ(offset_of(*linked.program, "s[1].z") - offset_of(*linked.program, "s[0].z"), 6u);
}

TEST(Link, AnInitialiserKeepsAUniformActive) {
    const Linked linked = link_sources({}, {k120 + "uniform int unused, a[2] = int[](3, 4);" + kFragment});
    ASSERT_TRUE(linked.program) << linked.log;
    EXPECT_EQ(describe_uniforms(*linked.program), "a[0]*2@0 ");
    EXPECT_EQ(linked.program->default_block, (std::vector<uint32_t>{3, 4}));
}

TEST(Link, GivesSamplersInStructsTheirSlots) {
    const Linked linked = link_sources({}, {R"(
        struct S { sampler2D unused, t[2]; float scale; sampler2D u; };
        uniform S s[2];
        uniform int one;
        float slot(sampler2D t) { return texture2D(t, vec2(0)).x; }
        float scaled(S p) { return p.scale * slot(p.u); }
        void main() { gl_FragColor = vec4(slot(s[0].t[1]), slot(s[one].t[0]), slot(s[0].u), scaled(s[1])); })"});
    ASSERT_TRUE(linked.program) << linked.log;
    Program& program = *linked.program;
    program.default_block[offset_of(program, "one")] = 1;
    program.default_block[offset_of(program, "s[1].scale")] = std::bit_cast<uint32_t>(10.0f);
    const auto slot = [&](const char* name) { return static_cast<float>(offset_of(program, name)); };
    EXPECT_EQ(run(linked), (Vec4{slot("s[0].t") + 1, slot("s[1].t"), slot("s[0].u"), 10 * slot("s[1].u")}));
    EXPECT_EQ(program.units_of(ir::ResourceKind::Texture).size(), 6u);
}

TEST(Link, AssignsAttributesAroundTheBoundOnes) {
    const std::string source = "attribute vec4 a, b, alias, unused; attribute mat3 m;" +
                               vertex_main("gl_Position = a + b + alias + m[0].x + gl_Vertex + gl_Color;");
    LinkSetup setup = {
        .options = {.attribute_bindings = {
                        {"b", 3}, {"alias", 3}, {"unused", 1}, {"gl_Vertex", 0}, {"gl_Color", 18}}}};
    const Linked linked = link_sources({source}, {}, setup);
    ASSERT_TRUE(linked.program) << linked.log;
    std::map<std::string, int> locations;
    for (const Resource& attribute : linked.program->list(Interface::Input))
        locations[attribute.name] = attribute.location;
    EXPECT_EQ(locations,
              (decltype(locations){
                  {"a", 1}, {"b", 3}, {"alias", 3}, {"m", 4}, {"gl_Vertex", -1}, {"gl_Color", -1}}));

    setup.options.attribute_bindings["m"] = 14;
    EXPECT_NE(link_sources({source}, {}, setup).log.find("'m' at location 14"), std::string::npos);
}

// The interpreter's fragments face backwards, and have a point coordinate of zero.
TEST(Link, AddsTheFixedOperations) {
    const std::string vertex = vertex_main("gl_FrontColor = vec4(2); gl_BackColor = vec4(0.5); "
                                           "gl_TexCoord[0] = gl_TexCoord[1] = vec4(7); return;");
    const std::string fragment = fragment_main("gl_Color.x, gl_TexCoord[0].x, gl_TexCoord[1].xw");
    const std::pair<FixedOperations, Vec4> cases[] = {
        {{}, {1, 7, 7, 7}},
        {{.two_sided_color = true, .flat_colors = 1}, {0.5, 7, 7, 7}},
        {{.sprite_coords = 2}, {1, 7, 0, 1}},
        {{.clip_planes = 5, .failing_alpha = FixedOperations::kLess | FixedOperations::kEqual}, {1, 7, 7, 7}},
        {{.failing_alpha = FixedOperations::kGreater}, kDiscarded},
        {{.polygon_stipple = true}, kDiscarded},
    };
    for (const auto& [operations, color] : cases) {
        const Linked linked = link_sources({vertex}, {fragment}, {.operations = operations});
        ASSERT_TRUE(linked.program) << linked.log;
        EXPECT_EQ(run(linked), color);
    }
}

// Random varyings that fill every component arrive unmixed, whichever way they are packed.
TEST(Link, PackedVaryingsDoNotOverlap) {
    constexpr const char* kTypes[] = {"float", "vec2", "vec3", "vec4"};
    std::mt19937 random(1);
    for (int round = 0; round < 30; ++round) {
        std::string declarations, writes, all_equal = "true";
        for (unsigned left = round % 2 ? 128 : 90, index = 0; left; ++index) {
            const unsigned width = 1 + random() % std::min(left, 4u);
            const unsigned length = 1 + random() % std::min(left / width, 6u);
            const char* type = kTypes[width - 1];
            declarations += strprintf("varying %s v%u[%u];", type, index, length);
            for (unsigned element = 0; element < length; ++element, left -= width) {
                writes += strprintf("v%u[%u] = %s(%u);", index, element, type, left);
                all_equal += strprintf(" && v%u[%u] == %s(%u)", index, element, type, left);
            }
        }
        const Linked linked =
            link_sources({declarations + vertex_main(writes)}, {declarations + fragment_main(all_equal)});
        ASSERT_TRUE(linked.program) << declarations << linked.log;
        EXPECT_EQ(run(linked)[0], 1) << declarations;
    }
}

TEST(Link, PacksByTheRuleOfEs) {
    const std::string declarations =
        kEs + "varying vec4 a; varying mat3 b; varying vec2 c[3], d[2], e; varying float f[3], g[2], h;";
    const std::string fragment =
        declarations + fragment_main("a.x + b[0].x + c[0].x + d[0].x + e.x + f[0] + g[0] + h");
    LinkSetup setup;
    setup.limits.language.varying_components = 32;
    const Linked linked = link_sources({declarations + kVertex}, {fragment}, setup);
    ASSERT_TRUE(linked.program) << linked.log;
    EXPECT_EQ(linked.pipeline->shaders[1]->variables[1]->mode, ir::Mode::shader_in) << "it is not in pieces";
    setup.limits.language.varying_components = 28;
    EXPECT_FALSE(link_sources({declarations + kVertex}, {fragment}, setup).program);
}

} // namespace
} // namespace tepui::linker

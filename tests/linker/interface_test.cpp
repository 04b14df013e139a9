// The rules and tables of the later versions: blocks, counters, all stages, captures and binaries.

#include "harness.h"
#include "linker/binary.h"
#include "linker/varyings.h"
#include "util/log.h"

#include <random>

namespace tepui::linker {
namespace {

using enum Interface;

std::string shader(const std::string& globals, const std::string& body = "", const char* version = "460") {
    return strprintf("#version %s\n%s void main() { %s }", version, globals.c_str(), body.c_str());
}

std::string es(const std::string& globals, const std::string& body = "") {
    return shader("precision highp float;" + globals, body, "320 es");
}

const std::string kEmpty = shader("");
const std::string kPoints = "layout(points) in; layout(points, max_vertices = 1) out;";
const std::string kOneInvocation = "layout(local_size_x = 1) in;";
const std::string kCounter = "layout(binding = 0, offset = 0) uniform atomic_uint ";

LinkSetup capturing(std::vector<std::string> names, bool interleaved = true) {
    return {.options = {.captured_names = std::move(names), .interleaved_capture = interleaved}};
}

std::string names(const Program& program, Interface which) {
    std::string text;
    for (const Resource& resource : program.list(which))
        text += resource.name + " ";
    return text;
}

TEST(Interfaces, RefusesWhatTheSpecificationsForbid) {
    const struct {
        StageSources sources;
        const char* cause;
        LinkSetup setup;
    } cases[] = {
        {{.vertex = {kEmpty}, .compute = {shader(kOneInvocation)}}, "compute shader cannot be linked"},
        {{.geometry = {shader(kPoints)}}, "no vertex shader"},
        {{.vertex = {kEmpty}, .control = {shader("layout(vertices = 1) out;")}}, "no tess"},
        {{.vertex = {kEmpty}, .evaluation = {kEmpty}}, "does not declare its primitive mode"},
        {{.compute = {kEmpty}}, "does not declare the workgroup's size"},
        {{.compute = {shader(kOneInvocation), "#version 460\nlayout(local_size_x = 2) in;"}},
         "differ in the workgroup"},
        {{.compute = {shader(kOneInvocation + "shared dvec4 s[1025];", "s[0].x = 1;")}}, "shared memory"},
        {{.vertex = {kEmpty}, .geometry = {shader(kPoints), "#version 460\nin float v[2];"}},
         "there are 1 vertices"},
        {{.vertex = {kEmpty},
          .geometry = {shader("layout(points) in; layout(line_strip, max_vertices = 2) out;",
                              "EmitStreamVertex(1);")}},
         "must put out points"},
        {{.vertex = {shader("uniform B { float a; };")}, .fragment = {shader("uniform B { int a; };")}},
         "two definitions"},
        {{.vertex = {shader("uniform B { float a; };")}, .fragment = {shader("uniform B { float a; } b;")}},
         "instance name"},
        {{.vertex = {shader("uniform B { float a; };")}, .fragment = {shader("uniform float a;")}},
         "inside and outside"},
        {{.vertex = {shader("layout(binding = 1) uniform sampler2D s;")},
          .fragment = {shader("layout(binding = 2) uniform sampler2D s;")}},
         "bindings 1 and 2"},
        {{.vertex = {shader("uniform B { vec4 a[4097]; };")}}, "the limit is 65536"},
        {{.vertex = {shader("uniform B { vec4 a; } b[15];")}}, "15 uniform blocks"},
        {{.vertex = {shader("struct S { int a; }; struct T { S s[200000]; }; buffer B { T t; };")}},
         "variables of one kind"},
        {{.vertex = {shader("layout(location = 1) uniform float a[2];")},
          .fragment = {shader("layout(location = 2) uniform float b;")}},
         "shares location 2"},
        {{.vertex = {shader(kCounter + "a;")}, .fragment = {shader(kCounter + "b;")}}, "overlap"},
        {{.vertex = {shader("out B { float a, b; };")}, .fragment = {shader("in B { float b, a; };")}},
         "different members"},
        {{.vertex = {shader("layout(location = 1) out float a;")},
          .fragment = {shader("layout(location = 2) in float a;", "a;")}},
         "does not declare"},
        {{.vertex = {shader(
              "layout(location = 0) out vec2 a; layout(location = 0, component = 1) out float b;")}},
         "overlaps 'a'"},
        {{.vertex = {shader(
              "layout(location = 0) out vec2 a; layout(location = 0, component = 2) out int b;")}},
         "another type"},
        {{.vertex = {shader("layout(location = 31) out dvec3 a;")}}, "past the limit of 32"},
        {{.vertex = {shader("flat out vec4 gl_BackColor;", "gl_Position = gl_BackColor = vec4(0);", "130")},
          .fragment = {shader("", "gl_FragColor = gl_Color;", "130")}},
         "gl_BackColor and gl_Color"},
        {{.vertex = {shader("", "gl_Position = vec4(0);")}, .geometry = {shader(kPoints)}},
         "without redeclaring gl_PerVertex",
         {.options = {.separable = true}}},
        {{.vertex = {es("")}, .fragment = {es("out vec4 a, b;")}}, "needs a location"},
        {{.vertex = {es("layout(location = 0) in vec4 a; layout(location = 0) in vec4 b;",
                        "gl_Position = a + b;")},
          .fragment = {es("")}},
         "shares a location"},
        {{.vertex = {shader("in dvec4 a[9]; out double b;", "gl_Position = vec4(a[gl_VertexID]);")}},
         "no room"},
        {{.fragment = {shader("layout(location = 1, index = 1) out vec4 a;")}}, "second fragment output"},
        {{.vertex = {shader("subroutine void T(); subroutine uniform T u;", "u();")}},
         "no subroutine has the type"},
        {{.vertex = {shader("out float a[2];")}}, "no output", capturing({"b"})},
        {{.vertex = {shader("out float a[2];")}}, "no such element", capturing({"a[2]"})},
        {{.vertex = {shader("out float a[2];")}}, "more than once", capturing({"a[1]", "a"})},
        {{.vertex = {shader("out mat4 a[5];")}}, "80 components", capturing({"a"}, false)},
        {{.vertex = {shader("layout(xfb_offset = 0) out vec2 a; layout(xfb_offset = 4) out float b;")}},
         "overlaps another"},
        {{.vertex = {shader("layout(xfb_offset = 0, xfb_stride = 4) out vec2 a;")}},
         "more than its xfb_stride"},
    };
    for (const auto& [sources, cause, setup] : cases) {
        const Linked linked = link_stages(sources, setup);
        EXPECT_TRUE(!linked.program && linked.log.starts_with("error: ") &&
                    linked.log.find(cause) != std::string::npos)
            << "expected '" << cause << "' in: " << linked.log;
    }
}

TEST(Interfaces, ListsBlocksAndCounters) {
    const std::string blocks =
        "struct S { vec3 v; float f[2]; };"
        "layout(std140, binding = 3) uniform U { float a; layout(row_major) mat2x3 m; } u[2];"
        "layout(std430) buffer B { S fixed_[2]; double tail[]; };"
        "layout(packed) uniform Unused { int x; };"
        "layout(binding = 2, offset = 8) uniform atomic_uint c[3]; layout(binding = 2) uniform atomic_uint "
        "idle;";
    const Linked linked = link_stages({.vertex = {shader(blocks, "gl_Position = vec4(u[1].a);")},
                                       .fragment = {shader(blocks, "tail[0] = atomicCounter(c[1]);")}});
    ASSERT_TRUE(linked.program) << linked.log;
    Program& program = *linked.program;
    EXPECT_EQ(names(program, Uniform), "U.a U.m c[0] ");
    EXPECT_EQ(names(program, UniformBlock), "U[0] U[1] ");
    EXPECT_EQ(names(program, BufferVariable), "fixed_[0].v fixed_[0].f[0] tail[0] ");
    EXPECT_EQ(find(program, Uniform, "U.m").offset, 16);
    EXPECT_EQ(find(program, UniformBlock, "U[0]").stages, StageSet());
    EXPECT_EQ(find(program, UniformBlock, "U[1]").stages, StageSet(ir::Stage::Vertex));
    EXPECT_EQ(find(program, BufferVariable, "fixed_[0].f").top_level_stride, 32u);
    EXPECT_EQ(find(program, BufferVariable, "tail").count, 0u);
    EXPECT_EQ(find(program, StorageBlock, "B").size, 80u);
    EXPECT_EQ(program.list(CounterBuffer).at(0).size, 20u);
    EXPECT_EQ(program.units_of(ir::ResourceKind::UniformBuffer), (std::vector<uint8_t>{3, 4}));
    EXPECT_EQ(program.units_of(ir::ResourceKind::StorageBuffer), (std::vector<uint8_t>{0, 2}));
}

TEST(Interfaces, PlacesUniformsAroundChosenLocations) {
    const Linked linked = link_stages({.vertex = {shader("layout(location = 1) uniform float idle; uniform "
                                                         "float pair[2], one; uniform double wide = 2.0;",
                                                         "gl_Position = vec4(pair[1], one, wide, 0);")}});
    ASSERT_TRUE(linked.program) << linked.log;
    EXPECT_EQ(find(*linked.program, Uniform, "pair").location, 2);
    EXPECT_EQ(find(*linked.program, Uniform, "one").location, 0);
    EXPECT_EQ(linked.program->locations[1].uniform, UniformLocation::kInactive);
    EXPECT_EQ(linked.program->default_block, (std::vector<uint32_t>{0, 0, 0, 0, 0, 0x40000000}));
}

TEST(Interfaces, GivesWideAttributesASecondLocation) {
    const Linked linked = link_stages({.vertex = {shader("layout(location = 0) in dmat2x3 m; in float f;",
                                                         "gl_Position = vec4(m[1], f);")}});
    ASSERT_TRUE(linked.program) << linked.log;
    EXPECT_EQ(find(*linked.program, Input, "f").location, 2);
    ASSERT_EQ(linked.program->upper_halves.size(), 2u);
    EXPECT_EQ(linked.program->upper_halves[1].attribute, 1);
    EXPECT_EQ(linked.program->upper_halves[1].location, 4);
}

// "location.component*words>buffer@offset/stride" for each.
std::string describe_captures(const Linked& linked) {
    std::string text = linked.log;
    for (const ir::Capture& each :
         linked.pipeline ? linked.pipeline->shaders[0]->captures : std::vector<ir::Capture>())
        text += strprintf("%u.%u*%u>%u@%u/%u ", each.location, each.component, each.count, each.buffer,
                          each.offset, each.stride);
    return text;
}

TEST(Interfaces, CapturesByNameAndByQualifier) {
    const std::string named =
        shader("layout(location = 1) out vec2 a[2]; layout(location = 4) out B { dvec3 d; } b[2];");
    EXPECT_EQ(describe_captures(link_stages(
                  {.vertex = {named}}, capturing({"a", "gl_SkipComponents1", "gl_NextBuffer", "B[1].d"}))),
              "1.0*2>0@0/20 2.0*2>0@8/20 6.0*6>1@0/24 ");
    const std::string qualified =
        shader("layout(location = 0, xfb_buffer = 1, xfb_offset = 8) out B { float f; double d; } b[2];");
    EXPECT_EQ(describe_captures(link_stages({.vertex = {qualified}}, capturing({"ignored"}))),
              "0.0*1>1@8/24 1.0*1>2@8/24 2.0*2>1@16/24 3.0*2>2@16/24 ");
}

TEST(Interfaces, ConnectsSeparableProgramsWithTheirOwnUniforms) {
    const LinkSetup separable = {.options = {.separable = true}};
    const std::string uniforms = "uniform float u; uniform sampler2D s;";
    const Linked vertex =
        link_stages({.vertex = {es(uniforms + "out vec4 a, b;", "b = texture(s, vec2(u));")}}, separable);
    const Linked fragment = link_stages(
        {.fragment = {es(uniforms + "in vec4 b; out vec4 c;", "c = b + texture(s, vec2(u));")}}, separable);
    ASSERT_TRUE(vertex.program && fragment.program) << vertex.log << fragment.log;
    const Program* const programs[] = {vertex.program.get(), fragment.program.get()};
    std::string log;
    const std::optional<Pipeline> pipeline = assemble(programs, {}, {}, log);
    ASSERT_TRUE(pipeline) << log;
    EXPECT_EQ(pipeline->placements[1].first_word, 2u);
    for (const auto& variable : pipeline->shaders[1]->variables) {
        EXPECT_TRUE(variable->name != "s" || variable->binding == 1);
        EXPECT_TRUE(variable->name != "b" || variable->location == 0);
    }
    EXPECT_NE(find_inexact_match(*vertex.program->shaders[0], *fragment.program->shaders[0]).find("'a'"),
              std::string::npos);
}

TEST(Interfaces, AnExactMatchNeedsMembersInOneOrder) {
    const LinkSetup separable = {.options = {.separable = true}};
    const Linked vertex = link_stages({.vertex = {es("out B { float a, b; };")}}, separable);
    for (const auto& [block, matches] :
         {std::pair("in B { float a, b; };", true), {"in B { float b, a; };", false}}) {
        const Linked fragment = link_stages({.fragment = {es(block)}}, separable);
        ASSERT_TRUE(vertex.program && fragment.program) << vertex.log << fragment.log;
        EXPECT_EQ(find_inexact_match(*vertex.program->shaders[0], *fragment.program->shaders[0]).empty(),
                  matches);
    }
}

TEST(Interfaces, BinariesRoundTripAndDamageIsRefused) {
    const Linked linked = link_stages(
        {.vertex = {shader("uniform B { mat3 m[2]; }; uniform isampler2DArray s; in dvec3 d; out vec3 v;",
                           "v = m[1] * vec3(d) * textureSize(s, 0);")}},
        capturing({"v"}));
    ASSERT_TRUE(linked.program) << linked.log;
    const std::vector<uint8_t> bytes = serialize(*linked.program);
    const std::unique_ptr<Program> copy = deserialize(bytes);
    ASSERT_TRUE(copy);
    EXPECT_EQ(serialize(*copy), bytes);
    EXPECT_EQ(find(*copy, Uniform, "m").type, find(*linked.program, Uniform, "m").type);

    std::mt19937 random(1);
    for (int round = 0; round < 200; ++round) {
        std::vector<uint8_t> damaged = bytes;
        if (round % 2)
            damaged.resize(random() % bytes.size());
        else
            damaged[random() % bytes.size()] ^= 1 + random() % 255;
        EXPECT_FALSE(deserialize(damaged));
    }
}

} // namespace
} // namespace tepui::linker

#include "cpu/pipeline/canvas.h"

#include <gtest/gtest.h>

namespace tepui::test {
namespace {

using hal::QueryType;
using hal::Topology;

// Emits its point n times, where n is the red of its colour, to the viewport of the invocation. It captures
// the red, the primitive's id, the invocation and the count so far.
constexpr char kRepeatPoints[] = R"(
shader geometry output_vertices=5 invocations=2
capture count=4 stride=16
var shader_in @in_position: array<f32x4, 1> builtin=Position
var shader_in @in_color: array<f32x4, 1> location=0
var system_value @id: i32 builtin=PrimitiveId
var system_value @invocation: i32 builtin=InvocationId
var shader_out @position: f32x4 builtin=Position
var shader_out @viewport: i32 builtin=ViewportIndex
var shader_out @color: f32x4 location=0
entry @main {
  %positions = deref_var @in_position; %own_position = deref_array %positions, 0; %p = load_deref %own_position
  %colors = deref_var @in_color; %own_color = deref_array %colors, 0; %c = load_deref %own_color
  %id_place = deref_var @id; %id = load_deref %id_place; %id_float:32 = i2f %id
  %invocation_place = deref_var @invocation; %invocation = load_deref %invocation_place
  %invocation_float:32 = i2f %invocation
  %red = swizzle %c, x
  loop %n = 0.0 {
    %done = fge %n, %red
    if %done {
      break
    }
    %position = deref_var @position; store_deref %position, %p
    %viewport = deref_var @viewport; store_deref %viewport, %invocation
    %out = vec %red, %id_float, %invocation_float, %n
    %color = deref_var @color; store_deref %color, %out
    emit_vertex
    %next = fadd %n, 1.0
    continue %next
  }
})";

// Each of its 20 invocations writes its number, and after the barrier reads the last one's as the level.
constexpr char kControl[] = R"(
shader tess_control output_vertices=20
var shader_in @in_position: array<f32x4, 32> builtin=Position
var system_value @invocation: i32 builtin=InvocationId
var shader_out @position: array<f32x4, 20> builtin=Position
var shader_out @number: array<f32, 20> location=3
var shader_out @outer: array<f32, 4> builtin=TessLevelOuter patch
var shader_out @inner: array<f32, 2> builtin=TessLevelInner patch
entry @main {
  %invocation_place = deref_var @invocation; %invocation = load_deref %invocation_place
  %corner = iand %invocation, 1
  %from_all = deref_var @in_position; %from = deref_array %from_all, %corner; %p = load_deref %from
  %to_all = deref_var @position; %to = deref_array %to_all, %invocation; store_deref %to, %p
  %numbers = deref_var @number; %own = deref_array %numbers, %invocation
  %number:32 = i2f %invocation; store_deref %own, %number
  barrier execution_scope=Workgroup
  %last = deref_array %numbers, 19; %level = load_deref %last
  %is_first_four = ult %invocation, 4
  if %is_first_four {
    %outers = deref_var @outer; %outer = deref_array %outers, %invocation; store_deref %outer, %level
    %inners = deref_var @inner; %inner = deref_array %inners, %corner; store_deref %inner, %level
  }
})";

// The rectangle between the first two vertices, with the first outer level as its red.
constexpr char kEvaluation[] = R"(
shader tess_evaluation input_primitive=Quads
var shader_in @in_position: array<f32x4, 32> builtin=Position
var shader_in @outer: array<f32, 4> builtin=TessLevelOuter patch
var system_value @coord: f32x3 builtin=TessCoord
var shader_out @position: f32x4 builtin=Position
var shader_out @color: f32x4 location=0
entry @main {
  %all = deref_var @in_position
  %first = deref_array %all, 0; %a = load_deref %first
  %second = deref_array %all, 1; %b = load_deref %second
  %coord_place = deref_var @coord; %coord = load_deref %coord_place; %t = swizzle %coord, xyzz
  %size = fsub %b, %a; %p = ffma %size, %t, %a
  %position = deref_var @position; store_deref %position, %p
  %outers = deref_var @outer; %outer = deref_array %outers, 0; %level = load_deref %outer
  %out = swizzle %level, xxxx
  %color = deref_var @color; store_deref %color, %out
})";

class Query {
public:
    Query(Canvas& canvas, QueryType type)
        : canvas_(canvas), pool_(canvas.device->create_query_pool(type, 1)) {
        canvas.encoder->begin_query(pool_.get(), 0);
    }
    void end() { canvas_.encoder->end_query(pool_.get(), 0); }
    std::optional<uint64_t> result() { return pool_->result(0); }

private:
    Canvas& canvas_;
    Ref<hal::QueryPool> pool_;
};

template <typename T>
const T* contents(const hal::BufferRange& range) {
    return reinterpret_cast<const T*>(range.memory->map());
}

TEST(Stages, CaptureKeepsTheOrderOfManyChunksAndStopsWhenFull) {
    Canvas canvas({.later_stages = {kRepeatPoints}});
    std::vector<TestVertex> points;
    std::vector<Vec4> expected;
    for (int id = 0; id < 1500; ++id) {
        const int wanted = id % 7;
        points.push_back(Canvas::at(5, 5, wanted));
        for (int invocation = 0; invocation < 2; ++invocation) {
            for (int n = 0; n < std::min(wanted, 5); ++n)
                expected.push_back({float(wanted), float(id), float(invocation), float(n)});
        }
    }
    const size_t room = expected.size() - 10;
    const hal::BufferRange counter = canvas.upload<uint32_t>({sizeof(Vec4)});
    const hal::CaptureBuffer buffer{canvas.upload(std::vector<Vec4>(room + 1)), counter};
    Query captured(canvas, QueryType::PrimitivesCaptured);
    Query generated(canvas, QueryType::PrimitivesGenerated);
    canvas.encoder->set_raster({.discard = true});
    canvas.encoder->begin_capture({&buffer, 1});
    canvas.draw(points, Topology::Points);
    canvas.encoder->end_capture({&counter, 1});
    captured.end();
    generated.end();
    canvas.finish();

    EXPECT_EQ(captured.result(), room);
    EXPECT_EQ(generated.result(), expected.size());
    EXPECT_EQ(*contents<uint32_t>(counter), buffer.range.size);
    EXPECT_TRUE(std::equal(expected.begin(), expected.begin() + room, contents<Vec4>(buffer.range) + 1));
}

TEST(Stages, APrimitiveGoesToTheViewportThatItNames) {
    Canvas canvas({.later_stages = {kRepeatPoints}});
    canvas.encoder->set_viewport({20, 10, Canvas::kWidth, Canvas::kHeight}, 1);
    canvas.draw({Canvas::at(5.5f, 5.5f, 1)}, Topology::Points);
    canvas.finish();
    EXPECT_EQ(canvas.count_red(1), 2);
    EXPECT_EQ(canvas.pixel(5, 5), (Vec4{1, 0, 0, 0}));
    EXPECT_EQ(canvas.pixel(25, 15), (Vec4{1, 0, 1, 0}));
}

TEST(Stages, APatchIsCoveredOnceWithOrWithoutAControlShader) {
    for (bool has_control : {true, false}) {
        Canvas canvas(
            {.later_stages = has_control ? std::vector{+kControl, +kEvaluation} : std::vector{+kEvaluation}});
        canvas.add_colors();
        canvas.encoder->set_tessellation({.patch_size = 2, .outer = {3, 3, 3, 3}, .inner = {3, 3}});
        Query generated(canvas, QueryType::PrimitivesGenerated);
        canvas.draw({Canvas::at(10, 20, 0), Canvas::at(110, 70, 0)}, Topology::Patches);
        generated.end();
        canvas.finish();
        const int level = has_control ? 19 : 3;
        EXPECT_EQ(canvas.count_red(level), 100 * 50);
        EXPECT_EQ(generated.result(), 2 * level * level);
    }
}

TEST(Stages, APredicateAndACountAreReadWhenTheDrawRuns) {
    Canvas canvas;
    canvas.add_colors();
    canvas.set_vertices({Canvas::at(5.5f, 5.5f, 1)});
    const hal::BufferRange word = canvas.upload<uint32_t>({0});
    const hal::BufferRange command = canvas.upload<uint32_t>({1, 1, 0, 0});
    canvas.encoder->draw_indirect(
        {.topology = Topology::Points, .commands = command, .count = 4, .count_word = word});
    canvas.encoder->set_predicate({word, true});
    canvas.encoder->draw({.topology = Topology::Points, .count = 1, .instance_count = 9});
    canvas.finish();
    EXPECT_EQ(canvas.pixel(5, 5)[0], 9);
    word.memory->map()[0] = 3;
    canvas.submit();
    EXPECT_EQ(canvas.pixel(5, 5)[0], 3);
}

TEST(LineStyles, AStippleRunsOnAlongAStrip) {
    Canvas canvas;
    canvas.encoder->set_raster({.line_stipple = {.factor = 2, .pattern = 0x0f03}});
    canvas.draw({Canvas::at(0, 5.5f, 1), Canvas::at(19, 5.5f, 1), Canvas::at(100, 5.5f, 1)},
                Topology::LineStrip);
    canvas.finish();
    for (int x = 0; x < 100; ++x)
        EXPECT_EQ(canvas.pixel(x, 5)[0], 0x0f03 >> x / 2 % 16 & 1) << x;
}

TEST(LineStyles, TheCoverageOfSmoothShapesAddsUpToTheirArea) {
    const auto coverage = [](const std::vector<TestVertex>& vertices, Topology topology) {
        Canvas canvas;
        canvas.encoder->set_raster(
            {.point_size = 20, .smooth_points = true, .line_width = 3, .line_mode = hal::LineMode::Smooth});
        canvas.draw(vertices, topology);
        canvas.finish();
        float sum = 0;
        for (int pixel = 0; pixel < Canvas::kWidth * Canvas::kHeight; ++pixel)
            sum += canvas.pixel(pixel % Canvas::kWidth, pixel / Canvas::kWidth)[3];
        return sum;
    };
    EXPECT_NEAR(coverage({Canvas::at(10, 10, 1), Canvas::at(90, 70, 1)}, Topology::Lines), 300, 3);
    EXPECT_NEAR(coverage({Canvas::at(40.3f, 50.6f, 1)}, Topology::Points), 314, 3);
}

} // namespace
} // namespace tepui::test

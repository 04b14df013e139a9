#include "cpu/pipeline/canvas.h"
#include "drivers/cpu/queue/scaling.h"

#include <gtest/gtest.h>
#include <random>

namespace tepui::test {
namespace {

using hal::Topology;

// Two squares of 100 pixels, side by side, in strip order. Each vertex has its number, from 1, as its colour.
std::vector<TestVertex> ladder() {
    std::vector<TestVertex> vertices;
    for (int index = 0; index < 6; ++index)
        vertices.push_back(Canvas::at(60 + (index >> 1) * 10, 60 + (index & 1) * 10, index + 1));
    return vertices;
}

struct Assembly {
    Topology topology;
    std::vector<uint8_t> indices;
    // The vertices that provoke the pixels, by the first-vertex and the last-vertex convention.
    std::vector<int> first;
    std::vector<int> last;
};

TEST(Assembly, EachTopologyKeepsItsWindingAndProvokingVertex) {
    const Assembly cases[] = {
        {Topology::Triangles, {0, 1, 2, 2, 1, 3, 2, 3, 4, 5, 4, 3}, {1, 3, 6}, {3, 4, 5}},
        {Topology::TriangleStrip, {0, 1, 2, 3, 4, 5}, {1, 2, 3, 4}, {3, 4, 5, 6}},
        {Topology::TriangleStrip, {0, 1, 2, 3, 255, 255, 2, 3, 4, 5, 255, 1}, {1, 2, 3, 4}, {3, 4, 5, 6}},
        {Topology::TriangleFan, {0, 1, 5, 4}, {2, 6}, {6, 5}},
        {Topology::Quads, {0, 1, 3, 2, 2, 3, 5, 4, 0}, {1, 3}, {3, 5}},
        {Topology::QuadStrip, {0, 1, 2, 3, 4, 5, 0}, {1, 3}, {4, 6}},
        {Topology::Polygon, {1, 5, 4, 0}, {2}, {2}},
    };
    for (const Assembly& assembly : cases) {
        for (bool last : {false, true}) {
            Canvas canvas({.interpolation = ir::Interpolation::Flat});
            canvas.encoder->set_raster({.cull = hal::Face::Front, .provoking_vertex_last = last});
            canvas.set_vertices(ladder());
            canvas.encoder->set_index_buffer({canvas.upload(assembly.indices), 1, 255});
            canvas.encoder->draw(
                {assembly.topology, true, 0, static_cast<uint32_t>(assembly.indices.size())});
            canvas.finish();
            int drawn = 0;
            for (int vertex : last ? assembly.last : assembly.first) {
                EXPECT_GT(canvas.count_red(vertex), 0) << &assembly - cases << ", vertex " << vertex;
                drawn += canvas.count_red(vertex);
            }
            EXPECT_EQ(drawn, 200) << &assembly - cases;
        }
    }
}

TEST(Assembly, IndicesAndVerticesOutOfRangeStayInsideTheirBuffers) {
    Canvas canvas({.interpolation = ir::Interpolation::Flat});
    canvas.set_vertices(ladder());
    canvas.encoder->set_index_buffer({canvas.upload<uint32_t>({0x7fffffff, 1}), 4});
    canvas.encoder->draw({.indexed = true, .count = 3000});
    canvas.finish();
    // The last vertex, then the second, then the first.
    EXPECT_EQ(canvas.count_red(6), 100);
}

// A predicate between the draws keeps them apart.
std::vector<Vec4> draw_at_random(Topology topology, bool indexed, bool last_provokes, bool apart) {
    std::minstd_rand random(static_cast<unsigned>(topology) + 1);
    Canvas canvas({.interpolation = ir::Interpolation::Flat});
    std::vector<TestVertex> vertices;
    std::vector<uint16_t> indices;
    for (int index = 0; index < 100; ++index) {
        vertices.push_back(Canvas::at(50 + random() % 40, 50 + random() % 40, index + 1));
        indices.push_back(random() % 90);
    }
    canvas.add_colors();
    canvas.set_vertices(vertices);
    canvas.encoder->set_index_buffer({canvas.upload(indices)});
    canvas.encoder->set_raster({.cull = hal::Face::Front, .provoking_vertex_last = last_provokes});
    for (int draw = 0; draw < 400; ++draw) {
        const uint32_t count = random() % (draw % 100 ? 9 : 60);
        const uint32_t first = random() % 100;
        canvas.encoder->draw({topology, indexed, first, count, draw % 10});
        if (apart)
            canvas.encoder->set_predicate({});
    }
    canvas.finish();
    std::vector<Vec4> pixels;
    for (int y = 0; y < Canvas::kHeight; ++y)
        pixels.insert(pixels.end(), &canvas.pixel(0, y), &canvas.pixel(Canvas::kWidth, y));
    EXPECT_LT(canvas.count_red(0), Canvas::kWidth * Canvas::kHeight);
    return pixels;
}

TEST(Assembly, JoinedDrawsGiveThePictureOfSeparateOnes) {
    for (unsigned index = 0; index < 2 * static_cast<unsigned>(Topology::Patches); ++index) {
        const auto topology = static_cast<Topology>(index / 2);
        const bool indexed = index % 2;
        const bool last_provokes = index % 3 == 0;
        EXPECT_TRUE(draw_at_random(topology, indexed, last_provokes, false) ==
                    draw_at_random(topology, indexed, last_provokes, true))
            << index;
    }
}

TEST(Scaling, ALongLastJobIsNotShared) {
    const uint64_t times[] = {3, 3, 3, 3, 1, 8};
    EXPECT_EQ(cpu::time_on_cores(times, 1), 21);
    EXPECT_EQ(cpu::time_on_cores(times, 4), 11);
    EXPECT_EQ(cpu::time_on_cores(times, 16), 8);
}

TEST(Commands, IndirectDrawsAreReadAtEachSubmit) {
    Canvas canvas({.interpolation = ir::Interpolation::Flat});
    canvas.add_colors();
    canvas.set_vertices(ladder());
    const hal::BufferRange commands = canvas.upload<uint32_t>({3, 0, 0, 0, 3, 2, 0, 0});
    canvas.encoder->draw_indirect({.commands = commands, .count = 2, .stride = 16});
    canvas.finish();
    const int covered = canvas.count_red(2);
    EXPECT_GT(covered, 0);
    reinterpret_cast<uint32_t*>(commands.memory->map())[1] = 5;
    canvas.submit();
    EXPECT_EQ(canvas.count_red(7), covered);
}

TEST(Commands, ClearsBarriersAndQueriesKeepTheirPlaceInAPass) {
    Canvas canvas({.samples = 4});
    const Ref<hal::QueryPool> queries = canvas.device->create_query_pool(hal::QueryType::SamplesPassed, 1);
    canvas.encoder->set_depth_stencil({.depth_test = true, .depth_write = true});
    canvas.draw(ladder(), Topology::TriangleStrip);
    canvas.encoder->clear({.attachments = {.colors = 1, .depth = true},
                           .value = {Color::from_floats({9, 9, 9, 9})},
                           .rect = {63, 61, 7, 5}});
    canvas.encoder->barrier({});
    canvas.encoder->set_blend({.attachments = {{{.write_mask = 0}}}});
    canvas.encoder->begin_query(queries.get(), 0);
    canvas.draw(ladder(), Topology::TriangleStrip);
    canvas.encoder->end_query(queries.get(), 0);
    EXPECT_FALSE(queries->result(0));
    canvas.finish();
    EXPECT_EQ(canvas.count_red(9), 7 * 5);
    EXPECT_EQ(queries->result(0), 7 * 5 * 4);
}

TEST(Commands, ASubmitWaitsForAnotherQueueAndForTheHost) {
    Canvas canvas;
    hal::Device& device = *canvas.device;
    const Ref<hal::Timeline> timeline = device.create_timeline(0);
    const hal::TimelinePoint points[] = {{timeline.get(), 1}, {timeline.get(), 2}, {timeline.get(), 3}};
    const hal::BufferRange from = canvas.upload<uint32_t>({1});
    const hal::BufferRange to = canvas.upload<uint32_t>({2});
    const Ref<hal::Encoder> fill = device.create_encoder();
    const Ref<hal::Encoder> copy = device.create_encoder();
    fill->fill_buffer(from, 7);
    copy->copy_buffer(to, from);
    hal::Encoder* const encoders[] = {fill.get(), copy.get()};
    const Ref<hal::Queue> queues[] = {device.create_queue(), device.create_queue()};
    for (int index : {1, 0})
        queues[index]->submit({{&points[index], 1}, {&encoders[index], 1}, {&points[index + 1], 1}});

    EXPECT_EQ(device.wait({&points[2], 1}, false, 2'000'000), hal::WaitResult::Timeout);
    timeline->signal(1);
    EXPECT_EQ(device.wait({&points[2], 1}, false, hal::kForever), hal::WaitResult::Reached);
    EXPECT_EQ(to.memory->map()[0], 7);
}

} // namespace
} // namespace tepui::test

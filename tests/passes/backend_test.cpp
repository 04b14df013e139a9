#include "compiler/backend/register_allocation.h"
#include "compiler/backend/scheduling.h"

#include <gtest/gtest.h>
#include <random>

namespace tepui::compiler::backend {
namespace {

constexpr unsigned kSeeds = 50;
constexpr uint32_t kCount = 24;

TEST(Liveness, FollowsLanesRoundALoop) {
    const FlowBlock blocks[] = {
        {{{.writes = {{0, 0b11}}}}, {1}},
        {{{.reads = {{0, 0b10}}, .writes = {{1}}}, {.reads = {{1}}, .writes = {{0, 0b01}}}}, {1, 2}},
        {{{.reads = {{0, 0b01}}, .writes = {{2}}}}, {}},
    };
    EXPECT_EQ(find_live_out(blocks, 3)[0], (std::vector<uint8_t>{0b10, 0, 0}));
    EXPECT_EQ(find_interference(blocks, 3), (Interference{{1}, {0}, {}}));
}

TEST(RegisterAllocation, KeepsConflictingVariablesApartOrSpillsThem) {
    const std::vector<Place> choices[] = {{{0, 1}, {0, 2}, {1, 1}, {1, 2}}, {{0, 3}, {1, 3}}};
    for (unsigned seed = 0; seed < kSeeds; ++seed) {
        std::minstd_rand random(seed + 1);
        std::vector<Demand> demands;
        Interference interference(kCount);
        for (uint32_t variable = 0; variable < kCount; ++variable) {
            demands.push_back({choices[random() % 2], variable ? float(random() % 8) : kNeverSpill});
            for (uint32_t other = 0; other < variable; ++other) {
                if (random() % 5 == 0)
                    interference[variable].push_back(other), interference[other].push_back(variable);
            }
        }
        const auto [places, spilled] = allocate_registers(demands, interference);
        EXPECT_NE(places[0].lanes, 0) << seed;
        for (uint32_t variable = 0; variable < kCount; ++variable) {
            EXPECT_EQ(std::count(spilled.begin(), spilled.end(), variable), places[variable].lanes == 0)
                << seed;
            for (uint32_t other : interference[variable])
                EXPECT_FALSE(places[variable].index == places[other].index &&
                             places[variable].lanes & places[other].lanes)
                    << seed;
        }
    }
}

TEST(Scheduling, KeepsEveryDistanceAndTheMachinesWidth) {
    for (unsigned seed = 0; seed < kSeeds; ++seed) {
        std::minstd_rand random(seed + 1);
        Dependencies dependencies(kCount);
        for (uint32_t node = 0; node < kCount; ++node) {
            dependencies.read(node, random() % 6);
            dependencies.write(node, random() % 6, random() % 4);
        }
        std::vector<int64_t> cycles(kCount, -1);
        const Strategy strategy{seed % 2 == 0, seed % 8 + 1};
        ASSERT_TRUE(schedule(dependencies, strategy, [&](uint32_t node, uint32_t cycle) {
            return std::count(cycles.begin(), cycles.end(), cycle) < 2 && (cycles[node] = cycle) >= 0;
        }));
        for (uint32_t node = 0; node < kCount; ++node) {
            EXPECT_GE(cycles[node], 0) << seed;
            for (const Dependencies::Edge& edge : dependencies.successors(node))
                EXPECT_GE(cycles[edge.node], cycles[node] + edge.distance) << seed;
        }
        EXPECT_FALSE(schedule(dependencies, {.max_cycles = 9}, [](uint32_t, uint32_t) { return false; }));
    }
}

} // namespace
} // namespace tepui::compiler::backend

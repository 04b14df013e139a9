#include "util/arena.h"
#include "util/half.h"
#include "util/options.h"
#include "util/worker_pool.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <random>
#include <sys/wait.h>

namespace tepui {
namespace {

TEST(Arena, AllocationsAreAlignedAndDisjointAcrossResets) {
    std::mt19937 random(1);
    Arena arena;
    for (int round = 0; round < 4; ++round) {
        std::vector<std::span<uint8_t>> blocks;
        for (int index = 0; index < 200; ++index) {
            const size_t size = 1 + random() % (index % 40 ? 500 : 400000);
            const size_t alignment = size_t{1} << random() % 8;
            auto* bytes = static_cast<uint8_t*>(arena.allocate(size, alignment));
            ASSERT_EQ(reinterpret_cast<uintptr_t>(bytes) % alignment, 0u);
            std::memset(bytes, index, size);
            blocks.emplace_back(bytes, size);
        }
        for (size_t index = 0; index < blocks.size(); ++index) {
            ASSERT_EQ(blocks[index].front(), index);
            ASSERT_EQ(blocks[index].back(), index);
        }
        arena.reset();
    }
}

TEST(Half, EveryValueRoundTripsAndTiesGoToEven) {
    for (uint16_t half = 0; half < 0x7c00; ++half) {
        ASSERT_EQ(float_to_half(half_to_float(half)), half);
        ASSERT_EQ(float_to_half(-half_to_float(half)), half | 0x8000);
        if (half < 0x7bff) {
            ASSERT_EQ(float_to_half((half_to_float(half) + half_to_float(half + 1)) / 2), (half + 1) & ~1);
        }
    }
    EXPECT_EQ(float_to_half(65520), 0x7c00);
    EXPECT_TRUE(std::isnan(half_to_float(float_to_half(NAN))));
}

TEST(Options, SwitchesIgnoreCaseAndUnknownOnesAreReported) {
    std::string complaints;
    const uint32_t expected = 1 << static_cast<int>(Debug::Ir) | 1 << static_cast<int>(Debug::Avx2);
    EXPECT_EQ(parse_debug_switches("IR, avx2,,nonsense\r\n", complaints), expected);
    EXPECT_EQ(complaints, "unknown switch 'nonsense'\n");
}

struct CountingTask final : Task {
    void run(uint32_t job, void*) override {
        ++runs[job];
        const unsigned now = ++running;
        too_many = too_many || now > thread_count();
        volatile float tiny = 1e-30f;
        wrong_mode = wrong_mode || tiny * 1e-10f != 0 || tiny + 1 != 1;
        --running;
    }
    void finished() override {
        done = true;
        workers::notify();
    }
    bool ran_each_job_once() {
        workers::start(*this, runs.size(), 0);
        workers::wait_until([&] { return done.load(); });
        return std::count(runs.begin(), runs.end(), 1) == std::ssize(runs) && !too_many && !wrong_mode;
    }

    std::array<std::atomic<int>, 300> runs{};
    std::atomic<unsigned> running = 0;
    std::atomic<bool> too_many = false;
    std::atomic<bool> wrong_mode = false;
    std::atomic<bool> done = false;
};

TEST(WorkerPool, RunsEachJobOnceInItsOwnFloatMode) {
    std::fesetround(FE_UPWARD);
    for (int round = 0; round < 300; ++round)
        ASSERT_TRUE(CountingTask().ran_each_job_once());
    volatile float tiny = 1e-30f;
    EXPECT_GT(tiny + 1, 1);
    std::fesetround(FE_TONEAREST);
}

TEST(WorkerPool, FinishesWorkThatNobodyWaitsFor) {
    CountingTask task;
    workers::start(task, task.runs.size(), 0);
    for (int tries = 0; tries < 10000 && !task.done; ++tries)
        usleep(1000);
    EXPECT_TRUE(task.done);
}

TEST(WorkerPool, AWaitTimesOut) {
    EXPECT_FALSE(workers::wait_until([] { return false; }, 1'000'000));
}

TEST(WorkerPool, WorksInAForkedChild) {
    ASSERT_TRUE(CountingTask().ran_each_job_once());
    const pid_t child = fork();
    if (child == 0) {
        alarm(20);
        _exit(CountingTask().ran_each_job_once() ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
}

} // namespace
} // namespace tepui

#pragma once

#include "drivers/cpu/queue/scheduler.h"
#include "drivers/cpu/queue/steps.h"
#include "util/worker_pool.h"

#include <deque>
#include <list>

namespace tepui::cpu {

// Turns submits into numbered steps. A barrier makes later steps wait for a number, and stops nothing else:
// the geometry of one pass runs beside the tiles of the last, within a submit and across them.
class Queue final : public hal::Queue {
public:
    explicit Queue(Scheduler& scheduler);
    ~Queue() override;

    void submit(const hal::Submit& submit) override;
    // With the scheduler's lock held. Returns whether a submit ended.
    bool advance();

private:
    static constexpr unsigned kStages = static_cast<unsigned>(hal::PipelineStage::Host) + 1;

    struct Point {
        Ref<Timeline> timeline;
        uint64_t value;
    };

    struct Submission {
        std::vector<Point> waits;
        std::vector<const Command*> recordings; // what is left of each, the last first
        std::vector<Point> signals;
        uint64_t last_step = 0;
    };

    struct Running final : Task {
        enum class State : uint8_t { Preparing, Waiting, Running, Done };

        Running(Queue& owner, std::unique_ptr<Step> work) : queue(owner), step(std::move(work)) {}
        void start(State phase, uint32_t jobs);
        void run(uint32_t job, void* scratch) override;
        void finished() override;

        Queue& queue;
        std::unique_ptr<Step> step;
        uint64_t number = 0;
        uint64_t after = 0;
        State state = State::Waiting;
        std::vector<uint64_t> job_times; // empty unless they are wanted
    };

    bool retire();
    bool start_waiting_steps();
    bool issue();
    bool issue(const Command*& command);
    bool issue_round(const PassCommand& pass);
    const Command* issue_host_commands(const Command* first);
    void add_barrier(const hal::Barrier& barrier);
    void add_step(std::unique_ptr<Step> step, hal::PipelineStage stage);

    Ref<Scheduler> scheduler_;
    ChunkPool chunk_pool_;
    CaptureWriter capture_;
    std::deque<Submission> pending_; // not yet wholly issued
    std::deque<Submission> issued_;
    std::list<Running> steps_;
    std::optional<Planner> planner_; // of a pass with rounds still to issue
    uint64_t issued_steps_ = 0;
    uint64_t retired_steps_ = 0;
    // By stage: the last step that works in it, and the last that its next step must wait for.
    std::array<uint64_t, kStages> last_step_{};
    std::array<uint64_t, kStages> waits_for_{};
    std::atomic<uint32_t> unfinished_submits_ = 0;
};

} // namespace tepui::cpu

#include "drivers/cpu/queue/queue.h"

#include "drivers/cpu/command/encoder.h"
#include "util/bits.h"
#include "util/log.h"
#include "util/options.h"

#include <algorithm>

namespace tepui::cpu {

using hal::PipelineStage;

namespace {

// Enough to fill the end of one step with the start of the next, and few enough to bound the bins.
constexpr size_t kMostStepsInFlight = 3;

constexpr unsigned index_of(PipelineStage stage) {
    return static_cast<unsigned>(stage);
}

bool does_nothing(const PassCommand& pass) {
    return !pass.items && std::ranges::none_of(pass.attachments, [](const PassAttachment& attachment) {
        return attachment.clears || attachment.resolve.data;
    });
}

bool has_parts(const Command& command) {
    return command.kind == Command::Kind::Host && static_cast<const HostCommand&>(command).parts > 1;
}

void lose(Scheduler& scheduler) {
    if (!scheduler.lost.exchange(true))
        log_message("the device is lost: there was no memory to run its commands");
}

} // namespace

Queue::Queue(Scheduler& scheduler) : scheduler_(&scheduler) {
    const std::lock_guard lock(scheduler.mutex);
    scheduler.queues.push_back(this);
}

Queue::~Queue() {
    if (unfinished_submits_ > 0)
        workers::wait_until([this] { return unfinished_submits_ == 0; });
    const std::lock_guard lock(scheduler_->mutex);
    std::erase(scheduler_->queues, this);
}

void Queue::submit(const hal::Submit& submit) {
    const auto hold = [](std::span<const hal::TimelinePoint> points) {
        std::vector<Point> held;
        for (const hal::TimelinePoint& point : points)
            held.push_back({static_cast<Timeline*>(point.timeline), point.value});
        return held;
    };
    Submission submission{hold(submit.waits), {}, hold(submit.signals)};
    for (auto encoder = submit.encoders.rbegin(); encoder != submit.encoders.rend(); ++encoder)
        submission.recordings.push_back(static_cast<const Encoder*>(*encoder)->commands());
    for (const Point& signal : submission.signals)
        signal.timeline->note_submitted(signal.value);

    const workers::Submitting submitting;
    const std::lock_guard lock(scheduler_->mutex);
    pending_.push_back(std::move(submission));
    ++unfinished_submits_;
    scheduler_->advance();
}

bool Queue::advance() {
    bool signalled = false;
    for (bool progressed = true; progressed;) {
        signalled |= retire();
        progressed = start_waiting_steps() || issue();
    }
    if (signalled && debug(Debug::Scaling))
        scheduler_->scaling.report();
    if (signalled)
        workers::notify();
    return signalled;
}

bool Queue::retire() {
    for (; !steps_.empty() && steps_.front().state == Running::State::Done; ++retired_steps_)
        steps_.pop_front();
    bool signalled = false;
    for (; !issued_.empty() && issued_.front().last_step <= retired_steps_; issued_.pop_front()) {
        for (const Point& signal : issued_.front().signals)
            signal.timeline->raise(signal.value);
        --unfinished_submits_;
        signalled = true;
    }
    return signalled;
}

// Returns whether one of them had no jobs, and so is done.
bool Queue::start_waiting_steps() {
    bool finished_one = false;
    for (Running& running : steps_) {
        if (running.state != Running::State::Waiting || running.after > retired_steps_)
            continue;
        const uint32_t jobs = running.step->count_jobs();
        if (jobs)
            running.start(Running::State::Running, jobs);
        else
            running.state = Running::State::Done;
        finished_one |= jobs == 0;
    }
    return finished_one;
}

// Returns whether it got anywhere.
bool Queue::issue() {
    if (pending_.empty())
        return false;
    Submission& submission = pending_.front();
    std::erase_if(submission.waits, [](const Point& wait) { return wait.timeline->value() >= wait.value; });
    if (!submission.waits.empty())
        return false;

    std::erase(submission.recordings, nullptr);
    try {
        if (!submission.recordings.empty())
            return steps_.size() < kMostStepsInFlight && issue(submission.recordings.back());
    } catch (const std::bad_alloc&) {
        lose(*scheduler_);
        planner_.reset();
    }
    submission.last_step = issued_steps_;
    issued_.push_back(std::move(submission));
    pending_.pop_front();
    return true;
}

bool Queue::issue(const Command*& command) {
    switch (command->kind) {
    case Command::Kind::Barrier: add_barrier(static_cast<const BarrierCommand*>(command)->barrier); break;
    case Command::Kind::Dispatch:
        // Programs such as ffmpeg leave out the barrier between two dispatches.
        add_barrier({PipelineStage::Compute, PipelineStage::Compute});
        add_step(make_dispatch_step(*static_cast<const DispatchCommand*>(command)), PipelineStage::Compute);
        break;
    case Command::Kind::Host: command = issue_host_commands(command); return true;
    case Command::Kind::Pass:
        if (!issue_round(*static_cast<const PassCommand*>(command)))
            return false;
        if (planner_)
            return true;
        break;
    }
    command = command->next;
    return true;
}

bool Queue::issue_round(const PassCommand& pass) {
    if (does_nothing(pass))
        return true;
    if (waits_for_[index_of(PipelineStage::Geometry)] > retired_steps_)
        return false;
    const bool is_first = !planner_;
    if (is_first)
        planner_.emplace(pass);
    // Tiles wait for the last round's, which may have the same attachments.
    add_barrier({PipelineStage::Fragment, PipelineStage::Fragment});
    add_step(make_round_step(pass, *planner_, is_first, chunk_pool_, capture_), PipelineStage::Fragment);
    last_step_[index_of(PipelineStage::Geometry)] = issued_steps_;
    if (planner_->done())
        planner_.reset();
    return true;
}

// One step takes all host commands up to the next pass or dispatch, and waits for the barriers among them.
// A command of several parts is a step by itself.
const Command* Queue::issue_host_commands(const Command* first) {
    const Command* last = first;
    for (const Command* command = first; command && !has_parts(*command); command = command->next) {
        if (command->kind == Command::Kind::Host)
            last = command;
        else if (command->kind != Command::Kind::Barrier)
            break;
    }
    const auto apply_barriers = [&] {
        for (const Command* command = first; command != last; command = command->next) {
            if (command->kind == Command::Kind::Barrier)
                add_barrier(static_cast<const BarrierCommand*>(command)->barrier);
        }
    };
    apply_barriers();
    add_step(make_host_step(first, last->next), PipelineStage::Transfer);
    apply_barriers();
    return last->next;
}

// What the earlier stages themselves wait for counts too, so that barriers chain.
void Queue::add_barrier(const hal::Barrier& barrier) {
    uint64_t step = 0;
    for (unsigned stage : SetBits(barrier.before.bits & low_bits(kStages)))
        step = std::max({step, last_step_[stage], waits_for_[stage]});
    for (unsigned stage : SetBits(barrier.after.bits & low_bits(kStages)))
        waits_for_[stage] = std::max(waits_for_[stage], step);
}

void Queue::add_step(std::unique_ptr<Step> step, PipelineStage stage) {
    Running& running = steps_.emplace_back(*this, std::move(step));
    running.number = last_step_[index_of(stage)] = ++issued_steps_;
    running.after = waits_for_[index_of(stage)];
    if (const uint32_t jobs = running.step->preparation_jobs())
        running.start(Running::State::Preparing, jobs);
}

void Queue::Running::start(State phase, uint32_t jobs) {
    state = phase;
    if (debug(Debug::Scaling))
        job_times.assign(jobs, 0);
    workers::start(*this, jobs, number);
}

void Queue::Running::run(uint32_t job, void* scratch) {
    const uint64_t start_time = job_times.empty() ? 0 : thread_time();
    try {
        if (state == State::Preparing)
            step->prepare(job, scratch);
        else
            step->run(job, scratch);
    } catch (const std::bad_alloc&) {
        lose(*queue.scheduler_);
    }
    if (!job_times.empty())
        job_times[job] = thread_time() - start_time;
}

void Queue::Running::finished() {
    Scheduler& scheduler = *queue.scheduler_;
    const std::lock_guard lock(scheduler.mutex);
    if (!job_times.empty())
        scheduler.scaling.add_step(job_times);
    state = state == State::Preparing ? State::Waiting : State::Done;
    scheduler.advance();
}

} // namespace tepui::cpu

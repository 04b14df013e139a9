#pragma once

#include "util/function_ref.h"

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace tepui {

// Numbered jobs that may run in any order, on any thread.
class Task {
public:
    // Each thread that runs jobs has this much memory for them. Only the pages that they touch are resident.
    static constexpr size_t kScratchBytes = size_t{6} << 20;

    // Runs with round-to-nearest, denormals flushed and floating-point exceptions masked. Must not throw.
    virtual void run(uint32_t job, void* scratch) = 0;
    // Called once, after the last job. The pool does not touch the task again.
    virtual void finished() = 0;

protected:
    ~Task() = default;

private:
    friend class WorkerPool;

    std::atomic<uint32_t> next_job_ = 0;
    uint32_t job_count_ = 0;
    uint32_t threads_ = 0;
    uint64_t order_ = 0;
    Task* next_ = nullptr;
};

// The process's only threads. At most thread_count() run jobs at once, and a thread that waits is one of
// them. Workers start when first needed, block asynchronous signals, and start again after a fork.
namespace workers {

constexpr uint64_t kNoTimeout = ~uint64_t{0};

// Tasks of a lower order get threads first. There is at least one job.
void start(Task& task, uint32_t job_count, uint64_t order);

// Returns false if the time ran out. The condition is checked under the pool's lock, after each notify().
bool wait_until(FunctionRef<bool()> condition, uint64_t timeout_ns = kNoTimeout);
void notify();

// Held by a thread that brings new work, and so never in a job, before any lock that a task takes. A fork
// waits for the pool to fall idle, so this first waits for the fork. At its end it runs the work itself if
// there are no workers, because the user wants none or the system refuses them.
class Submitting {
public:
    Submitting();
    Submitting(const Submitting&) = delete;
    Submitting& operator=(const Submitting&) = delete;
    ~Submitting();
};

} // namespace workers

} // namespace tepui

#pragma once

#include "tepui/hal.h"

#include <mutex>

namespace tepui::cpu {

class Queue;

// What a device's queues and timelines share. One lock covers the order of all steps; jobs run outside it.
struct Scheduler : RefCounted {
    std::mutex mutex;
    std::vector<Queue*> queues;
    std::atomic<bool> lost = false; // a job ran out of memory, so some work was not done

    // With the lock held: starts whatever can start, in every queue.
    void advance();
};

class Timeline final : public hal::Timeline {
public:
    Timeline(Scheduler& scheduler, uint64_t value) : scheduler_(&scheduler), value_(value) {}

    uint64_t value() override { return value_.load(std::memory_order_acquire); }
    void signal(uint64_t value) override;
    // With the scheduler's lock held. The caller advances the queues.
    void raise(uint64_t value);

private:
    Ref<Scheduler> scheduler_;
    std::atomic<uint64_t> value_;
};

} // namespace tepui::cpu

#pragma once

#include "drivers/cpu/queue/scaling.h"
#include "tepui/hal.h"

#include <mutex>

namespace tepui::cpu {

class Queue;

// What a device's queues and timelines share. One lock covers the order of all steps; jobs run outside it.
struct Scheduler : RefCounted {
    std::mutex mutex;
    std::vector<Queue*> queues;
    Scaling scaling;
    std::atomic<bool> lost = false; // a job ran out of memory, so some work was not done

    // With the lock held: starts whatever can start, in every queue.
    void advance();
};

// Never lowers the counter, whoever else raises it meanwhile.
void raise_to(std::atomic<uint64_t>& counter, uint64_t value);

class Timeline : public hal::Timeline {
public:
    Timeline(Scheduler& scheduler, uint64_t value) : scheduler_(&scheduler), own_value_(value) {}

    uint64_t value() final { return value_.load(std::memory_order_acquire); }
    void signal(uint64_t value) final;
    // With the scheduler's lock held. The caller advances the queues.
    virtual void raise(uint64_t value) { raise_to(value_, value); }
    // A submit will signal this value.
    virtual void note_submitted(uint64_t /*value*/) {}

protected:
    Timeline(Scheduler& scheduler, std::atomic<uint64_t>& shared) : scheduler_(&scheduler), value_(shared) {}

private:
    Ref<Scheduler> scheduler_;
    std::atomic<uint64_t> own_value_ = 0;
    std::atomic<uint64_t>& value_ = own_value_;
};

} // namespace tepui::cpu

#include "drivers/cpu/queue/scheduler.h"

#include "drivers/cpu/queue/queue.h"

namespace tepui::cpu {

// A submit that ends in one queue may be what another waits for.
void Scheduler::advance() {
    for (bool signalled = true; std::exchange(signalled, false);) {
        for (Queue* queue : queues)
            signalled |= queue->advance();
    }
}

void Timeline::signal(uint64_t value) {
    // A waiter may drop the timeline, and the device, as soon as it sees the value.
    const Ref<Scheduler> scheduler = scheduler_;
    const workers::Submitting submitting;
    const std::lock_guard lock(scheduler->mutex);
    raise(value);
    scheduler->advance();
    workers::notify();
}

void raise_to(std::atomic<uint64_t>& counter, uint64_t value) {
    uint64_t seen = counter.load(std::memory_order_relaxed);
    while (seen < value && !counter.compare_exchange_weak(seen, value)) {
    }
}

} // namespace tepui::cpu

// A timeline whose counters lie in shareable memory.

#include "drivers/cpu/queue/shared_timeline.h"

#include "drivers/cpu/resource/resources.h"
#include "util/blocked_signals.h"
#include "util/worker_pool.h"

#include <climits>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <system_error>
#include <thread>
#include <unistd.h>

namespace tepui::cpu {
namespace {

constexpr uint64_t kMagic = 0x656e696c656d6954; // "Timeline"

struct SharedCounters {
    uint64_t magic = kMagic;
    std::atomic<uint64_t> value = 0;
    std::atomic<uint64_t> submitted = 0;
    std::atomic<uint32_t> changes = 0; // a futex

    void announce() {
        ++changes;
        syscall(SYS_futex, &changes, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0);
    }
};

SharedCounters& counters_in(hal::Memory& memory) {
    return *reinterpret_cast<SharedCounters*>(memory.map());
}

// Passes on to this process's queues and waiters what others signal. Its thread owns it, and is not joined,
// because a timeline may be dropped under the scheduler's lock.
struct Watcher : RefCounted {
    Watcher(Scheduler& owner, hal::Memory& shared) : scheduler(&owner), memory(&shared) {}

    void run() const {
        SharedCounters& counters = counters_in(*memory);
        for (uint32_t seen = counters.changes; !is_stopped; seen = counters.changes) {
            {
                const workers::Submitting submitting;
                const std::lock_guard lock(scheduler->mutex);
                scheduler->advance();
                workers::notify();
            }
            syscall(SYS_futex, &counters.changes, FUTEX_WAIT, seen, nullptr, nullptr, 0);
        }
    }

    Ref<Scheduler> scheduler;
    Ref<hal::Memory> memory;
    std::atomic<bool> is_stopped = false;
};

class SharedTimeline final : public Timeline {
public:
    SharedTimeline(Scheduler& scheduler, hal::Memory& memory)
        : Timeline(scheduler, counters_in(memory).value), counters_(counters_in(memory)),
          watcher_(make_ref<Watcher>(scheduler, memory)) {
        const BlockedSignals blocked;
        std::thread([watcher = watcher_] { watcher->run(); }).detach();
    }

    ~SharedTimeline() override {
        watcher_->is_stopped = true;
        counters_.announce();
    }

    int export_fd() override { return watcher_->memory->export_fd(); }
    uint64_t last_submitted() override { return std::max(counters_.submitted.load(), value()); }
    void note_submitted(uint64_t value) override { raise_to(counters_.submitted, value); }

    void raise(uint64_t value) override {
        Timeline::raise(value);
        counters_.announce();
    }

private:
    SharedCounters& counters_;
    Ref<Watcher> watcher_;
};

} // namespace

Ref<hal::Timeline> open_shared_timeline(Scheduler& scheduler, int fd) {
    const Ref<hal::Memory> memory =
        fd < 0 ? allocate_shareable(sizeof(SharedCounters)) : import_memory(fd, sizeof(SharedCounters));
    if (memory && fd < 0)
        new (memory->map()) SharedCounters;
    if (!memory || counters_in(*memory).magic != kMagic)
        return {};
    try {
        return make_ref<SharedTimeline>(scheduler, *memory);
    } catch (const std::system_error&) {
        return {};
    }
}

} // namespace tepui::cpu

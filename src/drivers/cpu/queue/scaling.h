#pragma once

#include <cstdint>
#include <span>

// TEPUI_DEBUG=scaling projects how jobs would spread over more cores than the machine has.
namespace tepui::cpu {

// The CPU time of the calling thread, in nanoseconds.
uint64_t thread_time();

// How long the jobs take if each in turn goes to the core that is free first.
uint64_t time_on_cores(std::span<const uint64_t> job_times, unsigned cores);

// Steps count one after another, as if none could overlap.
class Scaling {
public:
    void add_step(std::span<const uint64_t> job_times);
    void report() const;

private:
    uint64_t work_ = 0;
    uint64_t projected_ = 0;
};

} // namespace tepui::cpu

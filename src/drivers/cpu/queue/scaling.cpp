#include "drivers/cpu/queue/scaling.h"

#include "util/log.h"
#include "util/options.h"

#include <algorithm>
#include <ctime>
#include <numeric>
#include <vector>

namespace tepui::cpu {

uint64_t thread_time() {
    constexpr uint64_t kSecond = 1'000'000'000;
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * kSecond + time.tv_nsec;
}

uint64_t time_on_cores(std::span<const uint64_t> job_times, unsigned cores) {
    std::vector<uint64_t> busy_until(cores);
    for (const uint64_t time : job_times)
        *std::ranges::min_element(busy_until) += time;
    return std::ranges::max(busy_until);
}

void Scaling::add_step(std::span<const uint64_t> job_times) {
    work_ += std::accumulate(job_times.begin(), job_times.end(), uint64_t{0});
    projected_ += time_on_cores(job_times, thread_count());
}

void Scaling::report() const {
    constexpr double kMillisecond = 1e6;
    log_message("jobs so far: %.1f ms, which %u cores would do in %.1f ms",
                static_cast<double>(work_) / kMillisecond, thread_count(),
                static_cast<double>(projected_) / kMillisecond);
}

} // namespace tepui::cpu

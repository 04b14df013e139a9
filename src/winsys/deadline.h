#pragma once

#include <algorithm>
#include <chrono>
#include <climits>
#include <cstdint>

namespace tepui::winsys {

// The end of a timeout, for a wait that takes several steps.
class Deadline {
public:
    using Clock = std::chrono::steady_clock;

    explicit Deadline(uint64_t timeout_ns)
        : end_(Clock::now() + std::chrono::nanoseconds(std::min(timeout_ns, kLongestNs))) {}

    Clock::time_point end() const { return end_; }
    uint64_t left_ns() const { return std::max((end_ - Clock::now()).count(), Clock::rep{0}); }
    // As poll takes it.
    int left_ms() const {
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(std::chrono::nanoseconds(left_ns()));
        return static_cast<int>(std::min<int64_t>(left.count(), INT_MAX));
    }

private:
    // Longer waits would overflow the clock.
    static constexpr uint64_t kLongestNs = uint64_t{1} << 60;

    Clock::time_point end_;
};

} // namespace tepui::winsys

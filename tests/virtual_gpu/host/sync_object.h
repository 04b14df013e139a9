#pragma once

#include <cstdint>
#include <map>
#include <optional>

namespace tepui::virtual_gpu {

// A fence is the number of the job whose end signals it, or 0 if it is signalled already.
class SyncObject {
public:
    // Point 0 is the newest fence. Nothing if no such fence has been submitted.
    std::optional<uint64_t> fence(uint64_t point) const {
        if (point == 0)
            return fences_.empty() ? std::nullopt : std::optional(fences_.rbegin()->second);
        const auto found = fences_.lower_bound(point);
        return found == fences_.end() ? std::nullopt : std::optional(found->second);
    }
    // At point 0 it replaces all the others.
    void add(uint64_t point, uint64_t job) {
        if (point == 0)
            reset();
        fences_[point] = job;
    }
    void reset() { fences_.clear(); }

    // The highest point that the jobs up to this one reach.
    uint64_t value_after(uint64_t job) const {
        for (auto entry = fences_.rbegin(); entry != fences_.rend(); ++entry) {
            if (entry->second <= job)
                return entry->first;
        }
        return 0;
    }

private:
    std::map<uint64_t, uint64_t> fences_; // by point
};

} // namespace tepui::virtual_gpu

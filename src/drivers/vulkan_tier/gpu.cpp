#include "drivers/vulkan_tier/gpu.h"

#include "util/bits.h"

#include <algorithm>

namespace tepui::vulkan_tier {

namespace {

// Enough for any tiled image.
constexpr uint64_t kAlignment = 64 << 10;

uint64_t reserved_size(const drm::BufferObject& object) {
    return align_up(object.size + 1, kAlignment);
}

} // namespace

int Gpu::with_residents(FunctionRef<int(const Residents&)> call) {
    const std::lock_guard lock(mutex_);
    return call(residents_);
}

bool Gpu::give_address(drm::BufferObject& object) {
    const std::lock_guard lock(mutex_);
    // A buffer that is imported again has its first handle.
    if (const auto known = residents_.find(object.handle); known != residents_.end()) {
        object.placement.address = known->second.placement.address;
        return true;
    }
    if (free_.empty()) {
        residents_[object.handle] = object;
        return true;
    }
    const uint64_t size = reserved_size(object);
    const auto range =
        std::ranges::find_if(free_, [=](const auto& entry) { return entry.second - entry.first > size; });
    if (range == free_.end())
        return false;
    object.placement.address = range->second - size;
    if (!map_at_address(object))
        return false;
    range->second -= size;
    residents_[object.handle] = object;
    return true;
}

void Gpu::take_address(const drm::BufferObject& object) {
    const std::lock_guard lock(mutex_);
    if (!residents_.erase(object.handle) || free_.empty())
        return;
    unmap_from_address(object);
    release_range(object.placement.address, object.placement.address + reserved_size(object));
}

void Gpu::release_range(uint64_t start, uint64_t end) {
    if (const auto next = free_.find(end); next != free_.end()) {
        end = next->second;
        free_.erase(next);
    }
    // The lowest range is never used up, so there is one before.
    uint64_t& previous_end = std::prev(free_.lower_bound(start))->second;
    (previous_end == start ? previous_end : free_[start]) = end;
}

} // namespace tepui::vulkan_tier

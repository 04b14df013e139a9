#pragma once

#include "drivers/vulkan_tier/resources.h"

namespace tepui::vulkan_tier {

// Allocations of less than a page, many to a buffer object: each object costs ioctls, and time in every
// submit. A piece is aligned to its size, rounded up to a power of two.
class SmallMemory final : public RefCounted {
public:
    static constexpr uint64_t kSmallest = 256, kLargest = 2048;

    explicit SmallMemory(Ref<drm::Node> node) : node_(std::move(node)) {}

    // Null if there is no memory.
    Ref<hal::Memory> allocate(uint64_t size);

private:
    class Piece;
    struct Pieces {
        std::vector<Slice> free;
        size_t count = 0; // that `free` has room for, so that giving one back cannot fail
    };

    Pieces& pieces_for(uint64_t size);

    const Ref<drm::Node> node_;
    std::mutex mutex_;
    std::array<Pieces, std::bit_width(kLargest / kSmallest)> by_size_;
};

} // namespace tepui::vulkan_tier

#include "drivers/vulkan_tier/small_memory.h"

namespace tepui::vulkan_tier {

namespace {

constexpr uint32_t kObjectBytes = 256 << 10;

uint32_t rounded(uint64_t size) {
    return std::bit_ceil(std::max(size, SmallMemory::kSmallest));
}

} // namespace

class SmallMemory::Piece final : public Memory {
public:
    Piece(SmallMemory& owner, const Slice& place, uint64_t size)
        : Memory(place.buffer, size, place.offset), owner_(&owner) {}

    ~Piece() override {
        const std::lock_guard lock(owner_->mutex_);
        owner_->pieces_for(size()).free.push_back({buffer, offset});
    }

    int export_fd() override { return -1; }

private:
    const Ref<SmallMemory> owner_;
};

SmallMemory::Pieces& SmallMemory::pieces_for(uint64_t size) {
    return by_size_[std::countr_zero(rounded(size) / kSmallest)];
}

Ref<hal::Memory> SmallMemory::allocate(uint64_t size) {
    const std::lock_guard lock(mutex_);
    Pieces& pieces = pieces_for(size);
    if (pieces.free.empty()) {
        const Ref<drm::Buffer> object = node_->allocate(kObjectBytes);
        if (!object)
            return {};
        pieces.count += kObjectBytes / rounded(size);
        pieces.free.reserve(std::bit_ceil(pieces.count));
        for (uint32_t end = kObjectBytes; end; end -= rounded(size))
            pieces.free.push_back({object, end - rounded(size)});
    }
    Ref<hal::Memory> piece = new Piece(*this, pieces.free.back(), size);
    pieces.free.pop_back();
    return piece;
}

} // namespace tepui::vulkan_tier

#pragma once

#include "drm/node.h"
#include "util/function_ref.h"

namespace tepui::vulkan_tier {

// A node whose buffers are resident for as long as they live. A driver adds create_object() and locate().
class Gpu : public drm::Node {
public:
    using Residents = std::map<uint32_t, drm::BufferObject>; // by handle

    // No buffer comes or goes during the call.
    int with_residents(FunctionRef<int(const Residents&)> call);

protected:
    // The kernel chooses the addresses, and locate() tells them.
    explicit Gpu(int fd) : Node(fd) {}
    // Buffers get addresses in this range, with an unused page after each.
    Gpu(int fd, uint64_t first_address, uint64_t end_address)
        : Node(fd), free_{{first_address, end_address}} {}

    // For a kernel that must be told of an address before a submit.
    virtual bool map_at_address(const drm::BufferObject&) { return true; }
    virtual void unmap_from_address(const drm::BufferObject&) {}

private:
    bool give_address(drm::BufferObject& object) final;
    void take_address(const drm::BufferObject& object) final;
    void release_range(uint64_t start, uint64_t end);

    std::mutex mutex_;
    Residents residents_;
    std::map<uint64_t, uint64_t> free_; // the end of each range, by its start; none if the kernel chooses
};

} // namespace tepui::vulkan_tier

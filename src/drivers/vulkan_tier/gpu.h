#pragma once

#include "drm/node.h"

#include <span>

namespace tepui::vulkan_tier {

// Where a recording starts.
struct Commands {
    uint64_t address = 0;
    uint32_t bytes = 0; // up to the first link to another buffer
};

// A node whose driver chooses the GPU's addresses. Every buffer is resident for as long as it lives. A driver
// adds create_object(), locate() for the offset to map, and submit().
class Gpu : public drm::Node {
public:
    // Returns errno or 0.
    int submit(const Commands& commands, uint32_t sync_object);

protected:
    using Residents = std::map<uint32_t, drm::BufferObject>; // by handle

    // Buffers get addresses in this range, with an unused page after each.
    Gpu(int fd, uint64_t first_address, uint64_t end_address)
        : Node(fd), free_{{first_address, end_address}} {}

    // For a kernel that must be told of an address before a submit.
    virtual bool map_at_address(const drm::BufferObject&) { return true; }
    virtual void unmap_from_address(const drm::BufferObject&) {}
    // The job signals the sync object. It starts after all earlier ones have ended.
    virtual int submit(const Commands& commands, uint32_t sync_object, const Residents& residents) = 0;

private:
    bool give_address(drm::BufferObject& object) final;
    void take_address(const drm::BufferObject& object) final;
    void release_range(uint64_t start, uint64_t end);

    std::mutex mutex_;
    Residents residents_;
    std::map<uint64_t, uint64_t> free_; // the end of each range, by its start
};

} // namespace tepui::vulkan_tier

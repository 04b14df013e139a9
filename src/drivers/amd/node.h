#pragma once

#include "drivers/vulkan_tier/stream_encoder.h"

#include <string>

namespace tepui::amd {

// The ioctls of amdgpu.
class Node final : public vulkan_tier::Gpu {
public:
    explicit Node(int fd);

    // False, with the cause in `error`, if this is not a GPU that the driver knows.
    bool open(std::string& error);
    uint64_t clock() const;
    int submit(const vulkan_tier::Commands& commands, uint32_t sync_object, const Residents& residents);

    uint32_t backend_count = 0;
    uint32_t tick_ns = 0;
    uint64_t memory_size = 0;

private:
    template <typename Answer>
    bool ask(uint32_t question, Answer& answer) const;
    bool change_mapping(const drm::BufferObject& object, uint32_t operation);

    uint32_t create_object(uint64_t size) override;
    std::optional<drm::Placement> locate(uint32_t handle) override;
    bool map_at_address(const drm::BufferObject& object) override;
    void unmap_from_address(const drm::BufferObject& object) override;

    uint32_t context_ = 0;
};

} // namespace tepui::amd

#pragma once

#include "drivers/v3d/hardware/kernel_interface.h"
#include "drivers/vulkan_tier/gpu.h"

namespace tepui::v3d {

class Node final : public vulkan_tier::Gpu {
public:
    explicit Node(int fd) : Gpu(fd) {}

    // Returns errno or 0.
    template <typename Request>
    int call(kernel::Command command, Request& request) const {
        return call(command, &request, sizeof(request));
    }
    // 0 if the kernel does not know it.
    uint64_t parameter(kernel::Parameter which) const;

private:
    int call(kernel::Command command, void* request, size_t size) const;
    uint32_t create_object(uint64_t size) override;
    std::optional<drm::Placement> locate(uint32_t handle) override;
};

} // namespace tepui::v3d

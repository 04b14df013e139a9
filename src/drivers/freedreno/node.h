#pragma once

#include "drivers/freedreno/hardware/kernel_interface.h"
#include "drivers/freedreno/hardware/packets_table.h"
#include "drivers/vulkan_tier/gpu.h"

namespace tepui::freedreno {

// An open node of `msm`, with a queue of its own.
class Node final : public vulkan_tier::Gpu {
public:
    explicit Node(int fd) : Gpu(fd) {}

    // False, with the cause in `error`, if the driver cannot use the GPU.
    bool open(std::string& error);
    std::optional<uint64_t> parameter(msm::Parameter which) const;
    // Returns errno or 0. Once the kernel has had to recover the GPU from our work, that is EIO.
    int submit(std::span<const CallCommand> buffers, uint32_t sync_object, const Residents& residents) const;

    uint32_t gmem_bytes = 0;

private:
    uint32_t create_object(uint64_t size) override;
    std::optional<drm::Placement> locate(uint32_t handle) override;
    template <typename Argument>
    int request(msm::Request which, Argument& argument) const;

    uint32_t queue_ = 0;
};

} // namespace tepui::freedreno

#include "drivers/v3d/node.h"

#include <drm.h>

namespace tepui::v3d {

int Node::call(kernel::Command command, void* request, size_t size) const {
    return ioctl(
        _IOC(_IOC_READ | _IOC_WRITE, DRM_IOCTL_BASE, DRM_COMMAND_BASE + static_cast<unsigned>(command), size),
        request);
}

uint64_t Node::parameter(kernel::Parameter which) const {
    kernel::GetParameter request{which};
    return call(kernel::Command::GetParameter, request) == 0 ? request.value : 0;
}

uint32_t Node::create_object(uint64_t size) {
    kernel::CreateBuffer request{static_cast<uint32_t>(size)};
    return request.size == size && call(kernel::Command::CreateBuffer, request) == 0 ? request.handle : 0;
}

std::optional<drm::Placement> Node::locate(uint32_t handle) {
    kernel::MapBuffer mapping{handle};
    kernel::GetBufferAddress place{handle};
    if (call(kernel::Command::MapBuffer, mapping) != 0 || call(kernel::Command::GetBufferAddress, place) != 0)
        return std::nullopt;
    return drm::Placement{mapping.offset, place.address};
}

} // namespace tepui::v3d

#include "drivers/lima/node.h"

#include <drm.h>

namespace tepui::lima {

namespace {

constexpr uint32_t kHeapSize = 16 << 20;

} // namespace

// DRM copies in the directions that both the caller and the driver name, so naming both suits every command.
int Node::call(kernel::Command command, void* argument, size_t size) const {
    return ioctl(
        _IOC(_IOC_READ | _IOC_WRITE, DRM_IOCTL_BASE, DRM_COMMAND_BASE + static_cast<unsigned>(command), size),
        argument);
}

std::optional<uint64_t> Node::parameter(kernel::Parameter which) const {
    kernel::GetParameter request{which};
    return call(kernel::Command::GetParameter, request) == 0 ? std::optional(request.value) : std::nullopt;
}

std::optional<Node::Heap> Node::create_heap() {
    kernel::CreateBuffer request{kHeapSize, kernel::kHeapBuffer};
    if (call(kernel::Command::CreateBuffer, request) != 0)
        return {};
    const Ref<drm::Buffer> buffer = adopt(request.handle, kHeapSize);
    const std::optional<drm::Placement> placement = locate(request.handle);
    if (!placement)
        return {};
    return Heap{buffer, static_cast<uint32_t>(placement->address)};
}

uint32_t Node::create_object(uint64_t size) {
    kernel::CreateBuffer request{static_cast<uint32_t>(size)};
    return call(kernel::Command::CreateBuffer, request) == 0 ? request.handle : 0;
}

std::optional<drm::Placement> Node::locate(uint32_t handle) {
    kernel::BufferInfo request{handle};
    if (call(kernel::Command::BufferInfo, request) != 0)
        return {};
    return drm::Placement{request.map_offset, request.address};
}

} // namespace tepui::lima

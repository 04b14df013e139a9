#include "vulkan/sync/payload.h"

#include <unistd.h>

namespace tepui::vk {

Payload::Payload(hal::Device& driver, uint64_t value, bool is_exportable)
    : permanent_(is_exportable ? driver.open_shared_timeline(-1) : driver.create_timeline(value)) {
    if (!permanent_)
        throw std::bad_alloc();
    if (is_exportable)
        permanent_->signal(value);
}

VkResult Payload::import_fd(hal::Device& driver, int fd, bool is_temporary) {
    Ref<hal::Timeline> imported = fd < 0 ? nullptr : driver.open_shared_timeline(fd);
    if (!imported)
        fail(VK_ERROR_INVALID_EXTERNAL_HANDLE, "descriptor %d is not a fence or semaphore of this driver",
             fd);
    close(fd);
    temporary_ = {};
    is_sync_file_ = false;
    (is_temporary ? temporary_ : permanent_) = std::move(imported);
    return VK_SUCCESS;
}

VkResult Payload::import_sync_file(hal::Device& driver, int fd) {
    if (fd != -1 && fcntl(fd, F_GETFD) < 0)
        fail(VK_ERROR_INVALID_EXTERNAL_HANDLE, "descriptor %d is not open", fd);
    temporary_ = winsys::follow_sync_file(driver, File(fd));
    is_sync_file_ = true;
    return VK_SUCCESS;
}

int export_sync_file(hal::Device& driver, hal::TimelinePoint point) {
    const int sync_file = driver.export_sync_file(point);
    if (sync_file >= 0)
        return sync_file;
    wait(driver, {&point, 1}, false, hal::kForever);
    return winsys::signalled_sync_file(driver).release();
}

VkResult Payload::export_fd(int* fd) const {
    *fd = timeline().export_fd();
    return *fd < 0 ? VK_ERROR_TOO_MANY_OBJECTS : VK_SUCCESS;
}

} // namespace tepui::vk

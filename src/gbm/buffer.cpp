#include "gbm/buffer.h"

#include "util/bits.h"
#include "winsys/buffer.h"
#include "winsys/dma_buf.h"

#include <algorithm>
#include <cerrno>
#include <linux/dma-buf.h>
#include <sys/mman.h>
#include <xf86drm.h>

namespace tepui::gbm {

namespace {

// Every kernel driver can make dumb buffers of such pixels.
constexpr uint32_t kDumbPixelBytes = 4;

static_assert(GBM_BO_TRANSFER_READ == DMA_BUF_SYNC_READ && GBM_BO_TRANSFER_WRITE == DMA_BUF_SYNC_WRITE);

std::nullptr_t refuse(int error) {
    errno = error;
    return nullptr;
}

// Memory that the node can scan out. The kernel may widen the pitch.
File allocate_dumb(int node, uint32_t& pitch, uint64_t size) {
    drm_mode_create_dumb dumb = {.height = static_cast<uint32_t>(divide_up(size, uint64_t{pitch})),
                                 .width = divide_up(pitch, kDumbPixelBytes),
                                 .bpp = 8 * kDumbPixelBytes};
    if (drmGetNodeTypeFromFd(node) == DRM_NODE_RENDER ||
        drmIoctl(node, DRM_IOCTL_MODE_CREATE_DUMB, &dumb) != 0)
        return {};
    int dma_buf = -1;
    drmPrimeHandleToFD(node, dumb.handle, DRM_CLOEXEC | DRM_RDWR, &dma_buf);
    drmCloseBufferHandle(node, dumb.handle);
    if (dma_buf >= 0)
        pitch = dumb.pitch;
    return File(dma_buf);
}

void synchronize(const File& dma_buf, uint64_t flags) {
    dma_buf_sync request = {flags};
    drmIoctl(dma_buf.get(), DMA_BUF_IOCTL_SYNC, &request);
}

} // namespace

Buffer::Buffer(Device& owner, const Layout& layout, File file, uint32_t bytes)
    : gbm_bo{&owner, layout.width, layout.height, layout.pitch, layout.format}, dma_buf(std::move(file)),
      offset(layout.offset), pixel_bytes(bytes) {}

Buffer::~Buffer() {
    if (mapping_)
        munmap(mapping_, size());
    auto& owner = *static_cast<Device*>(device);
    const std::lock_guard lock(owner.mutex);
    const auto owners = owner.handle_owners.find(handle.u32);
    if (owners == owner.handle_owners.end() || --owners->second > 0)
        return;
    owner.handle_owners.erase(owners);
    drmCloseBufferHandle(owner.fd, handle.u32);
}

// A render node makes no dumb buffers, so there the driver allocates.
std::unique_ptr<Buffer> Buffer::allocate(Device& device, Layout layout, uint32_t usage) {
    hal::Device& driver = *device.driver;
    const std::optional<winsys::DrmFormat> format = winsys::find_drm_format(driver, layout.format);
    if (!format || std::max(layout.width, layout.height) > driver.capabilities().max_image_size)
        return refuse(EINVAL);
    hal::ImageDesc desc = winsys::shared_image(driver, format->format, {layout.width, layout.height});
    // Programs write a cursor's rows with no gaps, and the kernel reads them so.
    if (usage & (GBM_BO_USE_CURSOR | GBM_BO_USE_WRITE))
        desc.row_pitch = layout.width * describe(desc.format).block_bytes;
    const Ref<hal::Image> model = driver.create_image(desc);
    const uint64_t size = model->requirements().size;
    layout.pitch = model->layout(0).row_pitch;
    File dma_buf = allocate_dumb(device.fd, layout.pitch, size);
    if (const Ref<hal::Memory> memory = dma_buf ? nullptr : driver.allocate_dma_buf(size))
        dma_buf = File(memory->export_fd());
    return dma_buf ? import(device, layout, std::move(dma_buf)) : refuse(ENOMEM);
}

std::unique_ptr<Buffer> Buffer::import(Device& device, const Layout& layout, File dma_buf) {
    const std::optional<winsys::DrmFormat> format = winsys::find_drm_format(*device.driver, layout.format);
    if (!format)
        return refuse(EINVAL);
    std::unique_ptr<Buffer> buffer(
        new Buffer(device, layout, std::move(dma_buf), describe(format->format).block_bytes));
    const off_t available = lseek(buffer->dma_buf.get(), 0, SEEK_END);
    if (available < 0 || static_cast<uint64_t>(available) < buffer->size() ||
        layout.pitch < uint64_t{layout.width} * buffer->pixel_bytes)
        return refuse(EINVAL);
    const std::lock_guard lock(device.mutex);
    if (drmPrimeFDToHandle(device.fd, buffer->dma_buf.get(), &buffer->handle.u32) != 0)
        return nullptr;
    ++device.handle_owners[buffer->handle.u32];
    return buffer;
}

uint8_t* Buffer::begin_access(uint32_t access) {
    void* mapping =
        mapping_ ? mapping_ : mmap(nullptr, size(), PROT_READ | PROT_WRITE, MAP_SHARED, dma_buf.get(), 0);
    if (mapping == MAP_FAILED)
        return nullptr;
    mapping_ = mapping;
    synchronize(dma_buf, DMA_BUF_SYNC_START | (access & DMA_BUF_SYNC_RW));
    return static_cast<uint8_t*>(mapping_) + offset;
}

void Buffer::end_access(uint32_t access) const {
    synchronize(dma_buf, DMA_BUF_SYNC_END | (access & DMA_BUF_SYNC_RW));
}

} // namespace tepui::gbm

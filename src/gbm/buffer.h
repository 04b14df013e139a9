#pragma once

#include "gbm/device.h"
#include "util/file.h"

namespace tepui::gbm {

struct Layout {
    uint32_t width = 0;
    uint32_t height = 0;
    uint32_t format = 0; // a fourcc
    uint32_t pitch = 0;
    uint32_t offset = 0;
};

// A linear dma-buf of one plane, with a handle on the device's node. Functions that fail set errno.
class Buffer : public gbm_bo {
public:
    // The layout's pitch and offset are ours to choose.
    static std::unique_ptr<Buffer> allocate(Device& device, Layout layout, uint32_t usage);
    static std::unique_ptr<Buffer> import(Device& device, const Layout& layout, File dma_buf);
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    ~Buffer();

    // Between these two, the host may use all of the buffer. `access` has GBM_BO_TRANSFER_* bits.
    uint8_t* begin_access(uint32_t access);
    void end_access(uint32_t access) const;

    const File dma_buf;
    const uint32_t offset;
    const uint32_t pixel_bytes;

private:
    Buffer(Device& owner, const Layout& layout, File file, uint32_t bytes);

    size_t size() const { return offset + size_t{pitch} * height; }

    void* mapping_ = nullptr;
};

} // namespace tepui::gbm

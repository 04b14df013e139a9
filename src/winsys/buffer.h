#pragma once

#include "tepui/hal.h"
#include "util/file.h"

namespace tepui::winsys {

// A mapping of a memfd, which another process can map too.
class SharedPages : public RefCounted {
public:
    explicit SharedPages(size_t bytes);
    ~SharedPages() override;

    const size_t size;
    File file;               // which may go once it has been sent
    uint8_t* data = nullptr; // null if there is no memory
};

// A linear image of one level, with the memory that others find it in. What makes one gives nothing if there
// is no such memory.
struct Buffer {
    static std::optional<Buffer> in_device_memory(hal::Device& device, const hal::ImageDesc& desc);
    static std::optional<Buffer> in_shared_pages(hal::Device& device, const hal::ImageDesc& desc);
    static std::optional<Buffer> in_dma_buf(hal::Device& device, const hal::ImageDesc& desc);
    // The caller keeps the descriptor. Nothing if the device cannot use the layout, or it does not fit.
    static std::optional<Buffer> import(hal::Device& device, const hal::ImageDesc& desc, int dma_buf,
                                        uint64_t offset);

    uint8_t* row(uint32_t y) const { return memory->map() + offset + uint64_t{y} * pitch; }
    // Once the image is finished. A device that can draw into the pages has left nothing to do.
    void update_pages() const;

    Ref<hal::Image> image;
    Ref<hal::Memory> memory;
    Ref<SharedPages> pages;
    uint64_t offset = 0; // of the first row, in the memory and in the pages
    uint32_t pitch = 0;
};

// The images of a swapchain.
class BufferSet {
public:
    using Make = std::optional<Buffer> (*)(hal::Device&, const hal::ImageDesc&);

    // False if there is no memory.
    bool allocate(Make make, hal::Device& device, const hal::ImageDesc& desc, uint32_t count);

    const std::vector<Buffer>& buffers() const { return buffers_; }
    std::span<const Ref<hal::Image>> images() const { return images_; }

private:
    std::vector<Buffer> buffers_;
    std::vector<Ref<hal::Image>> images_;
};

} // namespace tepui::winsys

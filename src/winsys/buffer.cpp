#include "winsys/buffer.h"

#include "util/bits.h"

#include <cstring>
#include <sys/mman.h>

namespace tepui::winsys {

namespace {

std::optional<Buffer> bind(const Ref<hal::Image>& image, const Ref<hal::Memory>& memory,
                           uint64_t offset = 0) {
    if (!memory)
        return {};
    image->bind(memory, offset);
    const hal::LevelLayout layout = image->layout(0);
    return Buffer{.image = image,
                  .memory = memory,
                  .offset = offset + layout.offset,
                  .pitch = static_cast<uint32_t>(layout.row_pitch)};
}

} // namespace

SharedPages::SharedPages(size_t bytes)
    : size(align_up(bytes, sysconf(_SC_PAGESIZE))), file(memfd_create("tepui-swapchain", MFD_CLOEXEC)) {
    if (!file || ftruncate(file.get(), static_cast<off_t>(size)) != 0)
        return;
    void* mapping = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    data = mapping == MAP_FAILED ? nullptr : static_cast<uint8_t*>(mapping);
}

SharedPages::~SharedPages() {
    if (data)
        munmap(data, size);
}

std::optional<Buffer> Buffer::in_device_memory(hal::Device& device, const hal::ImageDesc& desc) {
    const Ref<hal::Image> image = device.create_image(desc);
    return bind(image, device.allocate(image->requirements().size));
}

std::optional<Buffer> Buffer::in_shared_pages(hal::Device& device, const hal::ImageDesc& desc) {
    const Ref<hal::Image> image = device.create_image(desc);
    const auto pages = make_ref<SharedPages>(image->requirements().size);
    if (!pages->data)
        return {};
    const Ref<hal::Memory> imported = device.import_host_memory(pages->data, pages->size);
    if (imported)
        imported->hold(pages);
    std::optional<Buffer> buffer = bind(image, imported ? imported : device.allocate(pages->size));
    if (buffer)
        buffer->pages = pages;
    return buffer;
}

std::optional<Buffer> Buffer::in_dma_buf(hal::Device& device, const hal::ImageDesc& desc) {
    const Ref<hal::Image> image = device.create_image(desc);
    return bind(image, device.allocate_dma_buf(image->requirements().size));
}

std::optional<Buffer> Buffer::import(hal::Device& device, const hal::ImageDesc& desc, int dma_buf,
                                     uint64_t offset) {
    const Ref<hal::Image> image = device.create_image(desc);
    const hal::MemoryRequirements needs = image->requirements();
    if (image->layout(0).row_pitch != desc.row_pitch || offset % needs.alignment)
        return {};
    return bind(image, device.import_dma_buf(dma_buf, offset + needs.size), offset);
}

void Buffer::update_pages() const {
    if (pages && memory->map() != pages->data)
        std::memcpy(pages->data + offset, row(0), size_t{pitch} * image->desc().extent.height);
}

bool BufferSet::allocate(Make make, hal::Device& device, const hal::ImageDesc& desc, uint32_t count) {
    *this = {};
    while (buffers_.size() < count) {
        std::optional<Buffer> buffer = make(device, desc);
        if (!buffer)
            return false;
        images_.push_back(buffer->image);
        buffers_.push_back(std::move(*buffer));
    }
    return true;
}

} // namespace tepui::winsys

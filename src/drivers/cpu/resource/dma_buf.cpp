#include "drivers/cpu/resource/dma_buf.h"

#include "drivers/cpu/resource/resources.h"
#include "util/bits.h"
#include "util/file.h"

#include <linux/magic.h>
#include <linux/udmabuf.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/vfs.h>

namespace tepui::cpu {
namespace {

constexpr char kAllocator[] = "/dev/udmabuf";

uint64_t whole_pages(uint64_t size) {
    return align_up(size, sysconf(_SC_PAGESIZE));
}

// Its owner could otherwise take pages from under the mapping, and we would get SIGBUS.
bool keeps_its_size(int fd) {
    struct statfs system {};
    const int seals = fcntl(fd, F_GET_SEALS);
    return (seals >= 0 && seals & F_SEAL_SHRINK) ||
           (fstatfs(fd, &system) == 0 && system.f_type == DMA_BUF_MAGIC);
}

// A dma-buf has no slack, so a page of our own follows it.
class DmaBufMemory final : public hal::Memory {
public:
    DmaBufMemory(int fd, uint64_t size)
        : Memory(size), file_(File::duplicate(fd)), length_(whole_pages(size) + whole_pages(kMemorySlack)),
          reserved_(mmap(nullptr, length_, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
        if (reserved_ != MAP_FAILED && mmap(reserved_, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                                            file_.get(), 0) != MAP_FAILED)
            data_ = static_cast<uint8_t*>(reserved_);
    }
    ~DmaBufMemory() override {
        if (reserved_ != MAP_FAILED)
            munmap(reserved_, length_);
    }

    uint8_t* map() override { return data_; }
    uint64_t address() override { return reinterpret_cast<uintptr_t>(data_); }
    int export_fd() override { return File::duplicate(file_.get()).release(); }

private:
    const File file_;
    const size_t length_;
    void* const reserved_;
    uint8_t* data_ = nullptr;
};

} // namespace

bool can_allocate_dma_bufs() {
    return access(kAllocator, R_OK | W_OK) == 0;
}

Ref<hal::Memory> allocate_dma_buf(uint64_t size) {
    const Ref<hal::Memory> pages = allocate_shareable(whole_pages(size));
    const File memfd(pages ? pages->export_fd() : -1);
    const File allocator(open(kAllocator, O_RDWR | O_CLOEXEC));
    udmabuf_create request = {.memfd = static_cast<uint32_t>(memfd.get()),
                              .flags = UDMABUF_FLAGS_CLOEXEC,
                              .size = whole_pages(size)};
    return import_dma_buf(File(ioctl(allocator.get(), UDMABUF_CREATE, &request)).get(), size);
}

Ref<hal::Memory> import_dma_buf(int fd, uint64_t size) {
    const off_t available = keeps_its_size(fd) ? lseek(fd, 0, SEEK_END) : -1;
    if (available < 0 || static_cast<uint64_t>(available) < size)
        return {};
    const Ref<hal::Memory> memory = make_ref<DmaBufMemory>(fd, size);
    return memory->map() ? memory : nullptr;
}

} // namespace tepui::cpu

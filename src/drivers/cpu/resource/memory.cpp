#include "drivers/cpu/resource/resources.h"
#include "util/bits.h"
#include "util/options.h"

#include <cstdlib>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace tepui::cpu {
namespace {

constexpr uint64_t kAlignment = 256;
constexpr uint64_t kPageSize = 4096;
constexpr uint64_t kHugePageSize = 2 << 20;
constexpr uint64_t kMaxAllocation = uint64_t{1} << 46;

class HostMemory : public hal::Memory {
public:
    HostMemory(void* data, uint64_t size) : Memory(size), data_(static_cast<uint8_t*>(data)) {}

    uint8_t* map() override { return data_; }
    uint64_t address() override { return reinterpret_cast<uintptr_t>(data_); }

protected:
    uint8_t* data_;
};

// The heap reuses small blocks without faulting their pages in again.
class HeapMemory final : public HostMemory {
public:
    explicit HeapMemory(uint64_t size)
        : HostMemory(std::aligned_alloc(kAlignment, align_up(size + kMemorySlack, kAlignment)), size) {}
    ~HeapMemory() override { std::free(data_); }
};

// Starts at a huge page, because sampling and tiles walk down columns and would miss the TLB at every row.
class MappedMemory final : public HostMemory {
public:
    explicit MappedMemory(uint64_t size)
        : HostMemory(nullptr, size), length_(align_up(size + kMemorySlack, kPageSize) + kHugePageSize),
          mapping_(mmap(nullptr, length_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
        if (mapping_ == MAP_FAILED)
            return;
        data_ = reinterpret_cast<uint8_t*>(align_up(reinterpret_cast<uintptr_t>(mapping_), kHugePageSize));
        madvise(data_, size, MADV_HUGEPAGE);
    }
    ~MappedMemory() override {
        if (data_)
            munmap(mapping_, length_);
    }

private:
    size_t length_;
    void* mapping_;
};

// A sealed memfd, whose size nobody can change under the mapping. It owns its descriptor.
class FileMemory final : public HostMemory {
public:
    FileMemory(int fd, uint64_t size) : HostMemory(nullptr, size), fd_(fcntl(fd, F_DUPFD_CLOEXEC, 0)) {
        void* mapping = mmap(nullptr, size + kMemorySlack, PROT_READ | PROT_WRITE, MAP_SHARED, fd_, 0);
        data_ = mapping == MAP_FAILED ? nullptr : static_cast<uint8_t*>(mapping);
    }
    ~FileMemory() override {
        if (data_)
            munmap(data_, size() + kMemorySlack);
        if (fd_ >= 0)
            close(fd_);
    }

    int export_fd() override { return fcntl(fd_, F_DUPFD_CLOEXEC, 0); }

private:
    int fd_;
};

} // namespace

// The kernel would grant more than a control group allows, and kill the process once it used the pages.
Ref<hal::Memory> allocate_memory(uint64_t size) {
    if (size > usable_memory())
        return {};
    Ref<hal::Memory> memory;
    if (size < kHugePageSize)
        memory = make_ref<HeapMemory>(size);
    else
        memory = make_ref<MappedMemory>(size);
    return memory->map() ? memory : nullptr;
}

Ref<hal::Memory> wrap_memory(void* pages, uint64_t size) {
    return make_ref<HostMemory>(pages, size);
}

Ref<hal::Memory> allocate_shareable(uint64_t size) {
    struct File {
        int fd = memfd_create("tepui-memory", MFD_CLOEXEC | MFD_ALLOW_SEALING);
        ~File() { close(fd); }
    } const file;
    if (size > usable_memory() || ftruncate(file.fd, static_cast<off_t>(size + kMemorySlack)) != 0 ||
        fcntl(file.fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)
        return {};
    return import_memory(file.fd, size);
}

Ref<hal::Memory> import_memory(int fd, uint64_t size) {
    struct stat file {};
    const int seals = fcntl(fd, F_GET_SEALS);
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(fd, &file) != 0 || size > kMaxAllocation ||
        static_cast<uint64_t>(file.st_size) < size + kMemorySlack)
        return {};
    const Ref<hal::Memory> memory = make_ref<FileMemory>(fd, size);
    return memory->map() ? memory : nullptr;
}

} // namespace tepui::cpu

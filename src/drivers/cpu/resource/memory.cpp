#include "drivers/cpu/resource/resources.h"
#include "util/bits.h"

#include <cstdlib>
#include <sys/mman.h>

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

} // namespace

Ref<hal::Memory> allocate_memory(uint64_t size) {
    if (size > kMaxAllocation)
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

} // namespace tepui::cpu

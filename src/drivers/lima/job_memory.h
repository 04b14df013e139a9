#pragma once

#include "drivers/gpu_base/jobs.h"
#include "drivers/lima/hardware.h"
#include "util/bit_layout.h"

namespace tepui::lima {

// Puts what a job reads where the GPU can, and lists the buffers. Each call returns the address.
class JobMemory {
public:
    explicit JobMemory(gpu_base::Jobs& jobs) : jobs_(jobs) {}

    uint32_t use(const gpu_base::Slice& slice, gpu_base::Access access = gpu_base::Access::Read);
    // For the GPU to write.
    uint32_t reserve(uint32_t size, uint32_t alignment = kAlignment);
    uint32_t upload_bytes(const void* bytes, size_t size);

    template <typename Element>
    uint32_t upload(const std::vector<Element>& elements) {
        return upload_bytes(elements.data(), elements.size() * sizeof(Element));
    }

private:
    gpu_base::Jobs& jobs_;
};

// Prints a record under TEPUI_DEBUG=commands.
void dump(const BitLayout& layout, const void* bytes);

// Records, one after another.
class Stream {
public:
    template <typename Record>
    Stream& operator<<(const Record& record) {
        bytes.resize(bytes.size() + Record::kBytes);
        pack(record, &bytes[bytes.size() - Record::kBytes]);
        dump(Record::kLayout, &bytes[bytes.size() - Record::kBytes]);
        return *this;
    }

    std::vector<uint8_t> bytes;
};

template <typename Record>
uint32_t upload_record(JobMemory& memory, const Record& record) {
    return memory.upload((Stream() << record).bytes);
}

} // namespace tepui::lima

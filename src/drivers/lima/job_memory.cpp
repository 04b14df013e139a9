#include "drivers/lima/job_memory.h"

#include "util/bits.h"
#include "util/log.h"
#include "util/options.h"

#include <algorithm>
#include <cstring>

namespace tepui::lima {

uint32_t JobMemory::use(const gpu_base::Slice& slice, gpu_base::Access access) {
    jobs_.use(*slice.buffer, access);
    return static_cast<uint32_t>(slice.address());
}

uint32_t JobMemory::reserve(uint32_t size, uint32_t alignment) {
    return use(jobs_.allocate(size, alignment), gpu_base::Access::Write);
}

// The GPU fetches whole lines, so what follows in the last one is zero.
uint32_t JobMemory::upload_bytes(const void* bytes, size_t size) {
    const auto padded = static_cast<uint32_t>(align_up(size, kAlignment));
    const gpu_base::Slice slice = jobs_.allocate(padded, kAlignment);
    std::memset(std::copy_n(static_cast<const uint8_t*>(bytes), size, slice.data()), 0, padded - size);
    return use(slice);
}

void dump(const BitLayout& layout, const void* bytes) {
    if (debug(Debug::Commands))
        log_message("%s", describe(layout, bytes).c_str());
}

} // namespace tepui::lima

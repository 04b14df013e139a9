#include "virtual_gpu/host/memory.h"

#include "virtual_gpu/host/fault.h"

#include <cerrno>
#include <sys/mman.h>
#include <unistd.h>

namespace tepui::virtual_gpu {

namespace {

std::span<uint8_t> map_file(int fd, uint32_t size) {
    void* mapping = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (mapping == MAP_FAILED) {
        close(fd);
        throw Refusal{ENOMEM};
    }
    return {static_cast<uint8_t*>(mapping), size};
}

bool holds(const Buffer& buffer, uint32_t address, size_t size) {
    return address >= buffer.address && address - buffer.address + size <= buffer.bytes.size();
}

} // namespace

Buffer::Buffer(int file, uint32_t size, uint32_t gpu_address)
    : fd(file), address(gpu_address), bytes(map_file(file, size)) {}

Buffer::~Buffer() {
    munmap(bytes.data(), bytes.size());
    close(fd);
}

const Buffer& Memory::find(uint32_t address, size_t size, const char* what) const {
    if (last_found_ && holds(*last_found_, address, size))
        return *last_found_;
    for (const Ref<Buffer>& buffer : buffers_) {
        if (holds(*buffer, address, size))
            return *(last_found_ = buffer.get());
    }
    fault("%s: %zu bytes at 0x%x are outside the job's buffers", what, size, address);
}

std::span<const uint8_t> Memory::rest(uint32_t address, const char* what) const {
    const Buffer& buffer = find(address, 1, what);
    return buffer.bytes.subspan(address - buffer.address);
}

std::span<const uint8_t> Memory::readable(uint32_t address, size_t size, const char* what) const {
    const Buffer& buffer = find(address, size, what);
    return buffer.bytes.subspan(address - buffer.address, size);
}

std::span<uint8_t> Memory::writable(uint32_t address, size_t size, const char* what) const {
    const Buffer& buffer = find(address, size, what);
    if (buffer.is_read_only)
        fault("%s: 0x%x is in a read-only buffer", what, address);
    return buffer.bytes.subspan(address - buffer.address, size);
}

} // namespace tepui::virtual_gpu

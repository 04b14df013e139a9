#include "virtual_gpu/host/memory.h"

#include "virtual_gpu/host/fault.h"

#include <algorithm>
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

bool holds(const Mapping& mapping, uint64_t address, size_t size) {
    return address >= mapping.address && size <= mapping.size &&
           address - mapping.address <= mapping.size - size;
}

std::span<uint8_t> bytes_from(const Mapping& mapping, uint64_t address) {
    return mapping.buffer->bytes.subspan(mapping.offset, mapping.size).subspan(address - mapping.address);
}

} // namespace

Buffer::Buffer(int file, uint32_t size, uint32_t gpu_address)
    : fd(file), address(gpu_address), bytes(map_file(file, size)) {}

Buffer::~Buffer() {
    munmap(bytes.data(), bytes.size());
    close(fd);
}

Memory::Memory(const std::vector<Ref<Buffer>>& buffers) {
    for (const Ref<Buffer>& buffer : buffers)
        mappings_.push_back({buffer->address, buffer, 0, buffer->bytes.size(), buffer->is_read_only});
    std::ranges::sort(mappings_, {}, &Mapping::address);
}

Memory Memory::of(std::vector<Mapping> mappings) {
    std::ranges::sort(mappings, {}, &Mapping::address);
    for (size_t index = 1; index < mappings.size(); ++index) {
        if (holds(mappings[index - 1], mappings[index].address, 1))
            fault("two buffers overlap at 0x%lx", mappings[index].address);
    }
    Memory memory;
    memory.mappings_ = std::move(mappings);
    return memory;
}

const Mapping& Memory::find(uint64_t address, size_t size, const char* what) const {
    if (last_found_ < mappings_.size() && holds(mappings_[last_found_], address, size))
        return mappings_[last_found_];
    const auto after = std::ranges::upper_bound(mappings_, address, {}, &Mapping::address);
    if (after == mappings_.begin() || !holds(after[-1], address, size))
        fault("%s: %zu bytes at 0x%lx are outside the job's buffers", what, size, address);
    last_found_ = after - 1 - mappings_.begin();
    return after[-1];
}

std::span<const uint8_t> Memory::rest(uint64_t address, const char* what) const {
    return bytes_from(find(address, 1, what), address);
}

std::span<const uint8_t> Memory::readable(uint64_t address, size_t size, const char* what) const {
    return bytes_from(find(address, size, what), address).first(size);
}

std::span<uint8_t> Memory::writable(uint64_t address, size_t size, const char* what) const {
    const Mapping& mapping = find(address, size, what);
    if (mapping.is_read_only)
        fault("%s: 0x%lx is in a read-only buffer", what, address);
    return bytes_from(mapping, address).first(size);
}

} // namespace tepui::virtual_gpu

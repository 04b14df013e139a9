#pragma once

#include "util/ref.h"

#include <cstring>
#include <span>
#include <vector>

namespace tepui::virtual_gpu {

// What unwritten memory and state hold: an opaque pink, a large negative float, an address in no buffer.
constexpr uint32_t kPoison = 0xfedc4bfd;
constexpr uint32_t kPageSize = 4096;

// A buffer object: a memfd, which is also what PRIME exports.
class Buffer : public RefCounted {
public:
    // Takes the file, and maps all of it.
    Buffer(int file, uint32_t size, uint32_t gpu_address);
    ~Buffer() override;

    const int fd;
    const uint32_t address;
    const std::span<uint8_t> bytes;
    uint64_t last_job = 0; // the last job that lists it
    bool is_read_only = false;
};

// What one job may touch. An access anywhere else is a fault, which `what` helps to name.
class Memory {
public:
    explicit Memory(std::vector<Ref<Buffer>> buffers) : buffers_(std::move(buffers)) {}

    // From the address to the end of its buffer.
    std::span<const uint8_t> rest(uint32_t address, const char* what) const;
    std::span<const uint8_t> readable(uint32_t address, size_t size, const char* what) const;
    std::span<uint8_t> writable(uint32_t address, size_t size, const char* what) const;

    template <typename Value>
    Value read(uint32_t address, const char* what) const {
        Value value;
        std::memcpy(&value, readable(address, sizeof(value), what).data(), sizeof(value));
        return value;
    }
    template <typename Value>
    void write(uint32_t address, const Value& value, const char* what) const {
        std::memcpy(writable(address, sizeof(value), what).data(), &value, sizeof(value));
    }

private:
    const Buffer& find(uint32_t address, size_t size, const char* what) const;

    std::vector<Ref<Buffer>> buffers_;
    mutable const Buffer* last_found_ = nullptr;
};

} // namespace tepui::virtual_gpu

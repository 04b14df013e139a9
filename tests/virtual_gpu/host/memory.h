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

// Part of a buffer, at an address that the driver chose.
struct Mapping {
    uint64_t address = 0;
    Ref<Buffer> buffer;
    uint64_t offset = 0;
    uint64_t size = 0;
    bool is_read_only = false;
};

// What one job may touch. An access anywhere else is a fault, which `what` helps to name.
class Memory {
public:
    // Each buffer is at its own address.
    explicit Memory(const std::vector<Ref<Buffer>>& buffers);
    // Mappings that overlap are a fault.
    static Memory of(std::vector<Mapping> mappings);

    std::span<const Mapping> mappings() const { return mappings_; }
    // From the address to the end of its buffer.
    std::span<const uint8_t> rest(uint64_t address, const char* what) const;
    std::span<const uint8_t> readable(uint64_t address, size_t size, const char* what) const;
    std::span<uint8_t> writable(uint64_t address, size_t size, const char* what) const;

    template <typename Value>
    Value read(uint64_t address, const char* what) const {
        Value value;
        std::memcpy(&value, readable(address, sizeof(value), what).data(), sizeof(value));
        return value;
    }
    template <typename Value>
    void write(uint64_t address, const Value& value, const char* what) const {
        std::memcpy(writable(address, sizeof(value), what).data(), &value, sizeof(value));
    }

private:
    Memory() = default;
    const Mapping& find(uint64_t address, size_t size, const char* what) const;

    std::vector<Mapping> mappings_; // by address
    mutable size_t last_found_ = 0;
};

} // namespace tepui::virtual_gpu

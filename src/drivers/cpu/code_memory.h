#pragma once

#include <cstdint>
#include <span>

namespace tepui::cpu {

// An executable copy of some bytes, aligned to a cache line. It is written through one mapping of a memfd and
// run through another, so no page ever gains execute permission. After a fork both processes can run and free
// what existed, and neither writes to those pages again.
class CodeMemory {
public:
    // Throws std::bad_alloc.
    explicit CodeMemory(std::span<const uint8_t> bytes);
    CodeMemory(const CodeMemory&) = delete;
    CodeMemory& operator=(const CodeMemory&) = delete;
    ~CodeMemory();

    const uint8_t* address() const;

private:
    struct Chunk;
    struct Heap;

    Chunk* chunk_ = nullptr;
    size_t offset_ = 0;
    size_t size_;
};

} // namespace tepui::cpu

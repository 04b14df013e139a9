#pragma once

#include "drivers/gpu_base/memory.h"

namespace tepui::vulkan_tier {

using gpu_base::Memory;
using gpu_base::Slice;

// 0 for a null range.
inline uint64_t address_of(const hal::BufferRange& range) {
    const auto* memory = static_cast<Memory*>(range.memory);
    return memory ? memory->buffer->address() + memory->offset + range.offset : 0;
}

// Where the GPU writes a query, in bytes. Its first word is not zero once it is available. The result is the
// sum of some differences of 64-bit counts, times `scale`.
struct QueryLayout {
    uint32_t size = 0;
    uint32_t begin = 0; // 0 if nothing is subtracted
    uint32_t end = 0;
    uint32_t count = 1;
    uint32_t step = 0; // from one pair to the next
    uint32_t scale = 1;
    uint32_t scale_fraction = 0; // more of the scale, in units of 2^-32
};

class QueryPool final : public hal::QueryPool {
public:
    QueryPool(hal::QueryType query_type, const QueryLayout& query_layout, Ref<hal::Memory> storage)
        : type(query_type), layout(query_layout), memory_(std::move(storage)) {}

    std::optional<uint64_t> result(uint32_t query) override;
    void reset(uint32_t first, uint32_t count) override;
    hal::BufferRange range(uint32_t first, uint32_t count = 1) const {
        return {memory_.get(), uint64_t{first} * layout.size, uint64_t{count} * layout.size};
    }

    const hal::QueryType type;
    const QueryLayout layout;

private:
    const Ref<hal::Memory> memory_;
};

// The constants of a program whose workgroups each copy a query from slot 0 to slot 1.
struct QueryCopy {
    QueryLayout layout;
    uint32_t from, to, stride; // in bytes
    uint32_t word_size;
    uint32_t with_availability;
};
Ref<hal::Program> create_query_copy_program(hal::Device& device);

} // namespace tepui::vulkan_tier

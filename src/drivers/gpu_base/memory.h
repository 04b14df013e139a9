#pragma once

#include "drivers/gpu_base/jobs.h"

namespace tepui::gpu_base {

// A buffer object, or a piece of one.
class Memory : public hal::Memory {
public:
    Memory(Ref<drm::Buffer> object, uint64_t size, uint32_t start = 0)
        : hal::Memory(size), buffer(std::move(object)), offset(start) {}
    uint8_t* map() final { return buffer->data() + offset; }
    int export_fd() override { return buffer->export_fd(); }

    const Ref<drm::Buffer> buffer;
    const uint32_t offset;
};

inline Slice slice_of(hal::Memory* memory, uint64_t offset) {
    const auto* piece = static_cast<Memory*>(memory);
    return {piece->buffer, static_cast<uint32_t>(piece->offset + offset)};
}

} // namespace tepui::gpu_base

#pragma once

#include <cstdint>

namespace tepui::gpu_base {

// A register, or a row of them, that holds this record.
template <typename Record>
struct Register {
    uint32_t address;
    uint32_t stride = 0;

    constexpr Register operator[](uint32_t index) const { return {address + index * stride, stride}; }
};

} // namespace tepui::gpu_base

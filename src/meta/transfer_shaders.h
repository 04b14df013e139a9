#pragma once

#include "tepui/hal.h"

namespace tepui::meta {

enum class TransferKind : uint8_t { Clear, Fill, CopyBuffer, CopyImage, Upload, Download };

// What a transfer's program depends on.
struct TransferKey {
    TransferKind kind = TransferKind::Clear;
    hal::Aspect aspect = hal::Aspect::Color;
    ir::Dim dim = ir::Dim::D2; // of the source
    uint8_t texel_bytes = 0;   // in the buffer
    uint8_t depth_bits = 0;    // 32 for floats
    uint8_t samples = 1;       // of the source
    bool averages = false;     // the samples, as floats
    bool per_sample = false;   // with neither, sample 0 is read
    bool is_aligned = false;   // the buffer's texels start on words

    bool operator==(const TransferKey&) const = default;
};

struct TransferConstants {
    std::array<uint32_t, 4> value{};
    int32_t x = 0, y = 0;      // from a pixel or an invocation to the source's texel
    uint32_t width = 0;        // of a dispatch, in texels or in bytes
    uint32_t to = 0, from = 0; // bytes, into storage buffers 0 and 1
    int32_t row_pitch = 0;
};

constexpr uint32_t kTransferGroupSize = 64; // invocations, in a row

// One that draws takes three vertices, which cover the viewport, and an instance for each layer.
Ref<hal::Program> create_transfer_program(hal::Device& device, const TransferKey& key);

} // namespace tepui::meta

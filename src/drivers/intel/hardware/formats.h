#pragma once

#include "format/format.h"

namespace tepui::intel {

enum FormatUse : uint8_t {
    Samples = 1,
    Filters = 2,
    Renders = 4,
    Blends = 8,
    Fetches = 16,
    Writes = 32,
    Loads = 64
};

struct HardwareFormat {
    Format format;
    uint16_t code;
    uint8_t uses; // of FormatUse
};

constexpr uint32_t kRawFormat = 511; // of buffers that are read by the byte

// Null if the hardware has none.
const HardwareFormat* hardware_format(Format format);
const HardwareFormat* format_with_code(uint32_t code);

} // namespace tepui::intel

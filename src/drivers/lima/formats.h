#pragma once

#include "drivers/lima/commands_table.h"
#include "format/format.h"

#include <optional>

namespace tepui::lima {

struct ImageFormat {
    Format format;
    TexelFormat texel;
    std::optional<PixelFormat> pixel; // if it can be drawn to
    bool swap_red_blue = false;
    uint16_t channel_bits = 0x8888;
};

// Null, or nothing, if the hardware lacks it.
const ImageFormat* find_image_format(Format format);
std::optional<Attribute> find_attribute_format(Format format);

} // namespace tepui::lima

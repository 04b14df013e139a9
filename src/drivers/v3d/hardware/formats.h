#pragma once

#include "drivers/v3d/hardware/state_table.h"
#include "format/format.h"

namespace tepui::v3d {

struct TexelInfo {
    TexelType type;
    Format format;
    Format srgb_format;
    bool is_half;
};

struct ImageInfo {
    ImageFormat image_format;
    Format format;
    TargetType type;
    TargetSize size;
};

// Null if the hardware has none.
const TexelInfo* texel_info(TexelType type);
const TexelInfo* texel_info(Format format);
const ImageInfo* image_info(ImageFormat format);
const ImageInfo* image_info(Format format);

unsigned channel_bits(TargetType type);
constexpr bool is_float(TargetType type) {
    return type == TargetType::Unorm8 || type == TargetType::Float16 || type == TargetType::Float32;
}
// The format that has four channels of this type.
Format format_in_tile(TargetType type);

} // namespace tepui::v3d

#pragma once

#include "drivers/v3d/hardware/formats.h"
#include "tepui/hal.h"

// The interface's formats in the hardware's terms.
namespace tepui::v3d {

struct SampledFormat {
    const TexelInfo* texel = nullptr;
    Swizzle4 swizzle = kIdentitySwizzle; // the hardware's channel that holds each of the format's
};
// Without a texel type if there is none. Of a depth-stencil format, it is for the depth.
SampledFormat sampled_format(Format format);

struct TargetFormat {
    const ImageInfo* image = nullptr;
    bool swaps_red_and_blue = false;
};
TargetFormat target_format(Format format);
// Whether a shader must blend for it.
bool lacks_blending(Format format);

// Without its address, rows, stride and limit.
std::optional<AttributeRecord> attribute_format(Format format);
// The texture unit lacks formats of three words, and reads a buffer of them in this one.
std::optional<Format> word_of_three(Format format);
bool has_blue_first(Format format);

hal::FormatFeatures features_of(Format format);

} // namespace tepui::v3d

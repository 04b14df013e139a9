#pragma once

#include "drivers/freedreno/hardware/formats.h"
#include "tepui/capabilities.h"
#include "tepui/resources.h"

namespace tepui::freedreno {

// How the hardware takes a format, or one aspect of it.
struct FormatMatch {
    uint32_t code = kNoFormatCode;
    ChannelOrder order = ChannelOrder::Rgba;
    FormatUses uses = FormatUses::Fetched;
    bool lacks_alpha = false; // which the hardware's format has

    bool exists() const { return code != kNoFormatCode; }
    uint32_t target_code() const { return code == kRgb10A2Code ? kRgb10A2TargetCode : code; }
};

const FormatMatch& match(Format format, hal::Aspect aspect = hal::Aspect::Color);
hal::FormatFeatures format_features(Format format);
// The unsigned integers of a size, from 1 to 16 bytes.
Format raw_format(uint32_t bytes);

} // namespace tepui::freedreno

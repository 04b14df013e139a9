#include "drivers/freedreno/hardware/formats.h"

namespace tepui::freedreno {

std::span<const FormatCode> format_codes() {
    static constexpr FormatCode kCodes[] = {
#define CODE(code, format, uses) {code, Format::format, FormatUses::uses},
#include "drivers/freedreno/hardware/formats.def"
#undef CODE
    };
    return kCodes;
}

Swizzle4 channels_in(ChannelOrder order) {
    using enum Swizzle;
    constexpr Swizzle4 kOrders[] = {{X, Y, Z, W}, {Z, Y, X, W}, {W, X, Y, Z}, {W, Z, Y, X}};
    return kOrders[static_cast<size_t>(order)];
}

} // namespace tepui::freedreno

#include "drivers/amd/hardware/formats.h"

#include <algorithm>

namespace tepui::amd {

namespace {

using enum Swizzle;

constexpr Swizzle4 kRgba{X, Y, Z, W}, kBgra{Z, Y, X, W}, kAbgr{W, Z, Y, X}, kArgb{W, X, Y, Z},
    kGrba{Y, X, Z, W};

constexpr ElementFormat kFormats[] = {
#define ELEMENT(code, format, channels, color) {code, Format::format, channels, ColorFormat::color},
#include "drivers/amd/hardware/formats.def"
#undef ELEMENT
};

} // namespace

unsigned ElementFormat::component_count() const {
    return std::ranges::count_if(describe(format).color, &Channel::bits);
}

NumberType ElementFormat::number_type() const {
    const FormatInfo& info = describe(format);
    switch (info.color[0].type) {
    case ChannelType::Unorm: return info.srgb ? NumberType::Srgb : NumberType::Unorm;
    case ChannelType::Snorm: return NumberType::Snorm;
    case ChannelType::Uint: return NumberType::Uint;
    case ChannelType::Sint: return NumberType::Sint;
    default: return NumberType::Float;
    }
}

uint32_t ElementFormat::alignment() const {
    const FormatInfo& info = describe(format);
    return info.color[0].bits % 8 ? info.block_bytes : info.color[0].bits / 8;
}

std::span<const ElementFormat> element_formats() {
    return kFormats;
}

const ElementFormat* find_element_format(uint32_t code) {
    const auto* found = std::ranges::find(kFormats, code, &ElementFormat::code);
    return found == std::end(kFormats) ? nullptr : found;
}

Swizzle4 ordered_channels(ComponentOrder order, unsigned component_count) {
    constexpr Swizzle4 kOrders[4][4] = {
        {{X, Zero, Zero, Zero}, {Y, Zero, Zero, Zero}, {Z, Zero, Zero, Zero}, {W, Zero, Zero, Zero}},
        {{X, Y, Zero, Zero}, {X, W, Zero, Zero}, {Y, X, Zero, Zero}, {W, X, Zero, Zero}},
        {{X, Y, Z, Zero}, {X, Y, W, Zero}, {Z, Y, X, Zero}, {W, Y, X, Zero}},
        {kRgba, kBgra, kAbgr, kArgb},
    };
    return kOrders[component_count - 1][static_cast<unsigned>(order)];
}

Swizzle4 ordered_channels(BorderOrder order) {
    constexpr Swizzle4 kOrders[] = {kRgba, {X, W, Y, Z}, kAbgr, kArgb, kBgra, {Y, X, W, Z}};
    return kOrders[static_cast<unsigned>(order)];
}

} // namespace tepui::amd

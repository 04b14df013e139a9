#pragma once

#include "drivers/amd/hardware/registers_table.h"
#include "format/format.h"

namespace tepui::amd {

// The hardware numbers an element's components from its lowest bits up.
struct ElementFormat {
    uint32_t code;
    Format format;
    Swizzle4 channels; // of `format`, for each component
    ColorFormat color;

    unsigned component_count() const;
    NumberType number_type() const;
    // Of its address, in a buffer: the bytes of a component, or of the whole if they are packed.
    uint32_t alignment() const;
};

std::span<const ElementFormat> element_formats();
// Null if there is none.
const ElementFormat* find_element_format(uint32_t code);

// The channel of a shader's colour that each of a target's components holds.
Swizzle4 ordered_channels(ComponentOrder order, unsigned component_count);
// The channel of a border colour that each component gets.
Swizzle4 ordered_channels(BorderOrder order);

} // namespace tepui::amd

#pragma once

#include "drivers/amd/hardware/formats.h"
#include "tepui/capabilities.h"
#include "tepui/resources.h"

#include <optional>

namespace tepui::amd {

// How the hardware holds a Format, or one aspect of it.
struct FormatMatch {
    const ElementFormat* element = nullptr; // null if it cannot
    Swizzle4 components = kIdentitySwizzle; // that red, green, blue and alpha are read from
    std::optional<ComponentOrder> order;    // as a colour target
    BorderOrder border_order = BorderOrder::Rgba;
    uint32_t buffer_alignment = 0; // 0 if buffers cannot hold it

    // As a vertex attribute. Else a shader must read its bytes.
    bool is_fetched_whole(uint64_t offset, uint32_t stride) const {
        return buffer_alignment == 1 ||
               (buffer_alignment && (offset & (buffer_alignment - 1)) == 0 && stride % sizeof(uint32_t) == 0);
    }

    // Puts the selects for a view's swizzle into a descriptor.
    template <typename Descriptor>
    void select(Descriptor& descriptor, const Swizzle4& swizzle) const {
        descriptor.format = element->code;
        descriptor.x = select(swizzle[0]);
        descriptor.y = select(swizzle[1]);
        descriptor.z = select(swizzle[2]);
        descriptor.w = select(swizzle[3]);
    }
    Select select(Swizzle channel) const;
};

const FormatMatch& match(Format format, hal::Aspect aspect = hal::Aspect::Color);
hal::FormatFeatures format_features(Format format);

} // namespace tepui::amd

#include "drivers/v3d/hardware/control_list.h"

namespace tepui::v3d {

const BitLayout* find_packet(std::span<const uint8_t> bytes) {
    for (const BitLayout* const& layout : kPackets) {
        if (!bytes.empty() && layout->fields[0].fixed_value == bytes[0] && find_layout({&layout, 1}, bytes))
            return layout;
    }
    return nullptr;
}

std::string describe_packets(std::span<const uint8_t> bytes) {
    std::string text;
    for (uint32_t runs = 0; const BitLayout* layout = runs ? &CaptureRun::kLayout : find_packet(bytes);) {
        text += describe(*layout, bytes.data()) + '\n';
        runs = layout == &CaptureMode::kLayout ? unpack<CaptureMode>(bytes.data()).runs : runs - (runs > 0);
        bytes = bytes.subspan(layout->bytes());
    }
    return text;
}

} // namespace tepui::v3d

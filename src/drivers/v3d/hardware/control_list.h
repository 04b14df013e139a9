#pragma once

#include "drivers/v3d/hardware/packets_table.h"

namespace tepui::v3d {

// Of the packet that the bytes start with. Null if it is unknown, or cut short.
const BitLayout* find_packet(std::span<const uint8_t> bytes);
// A line for each packet, up to the first that is unknown.
std::string describe_packets(std::span<const uint8_t> bytes);

} // namespace tepui::v3d

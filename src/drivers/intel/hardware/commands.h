#pragma once

#include "drivers/intel/hardware/state_table.h"

namespace tepui::intel {

// In the order of the enums of stages in the table of packets.
enum class Stage : uint8_t { Vertex, Control, Evaluation, Geometry, Fragment };
constexpr unsigned kStageCount = 5;

constexpr uint32_t kLengthBias = 2; // a packet's words, less its length
constexpr uint32_t kUrbVectorBytes = 16;
// A vertex in the URB starts with a vector of (unused, layer, viewport, point size), and its position.
constexpr unsigned kHeaderVector = 0, kPositionVector = 1, kClipDistanceVector = 2;
constexpr unsigned kLayerWord = 1, kViewportWord = 2, kPointSizeWord = 3;
constexpr float kPointSizeUnits = 8, kLineWidthUnits = 128, kLodUnits = 256;
constexpr unsigned kBufferWidthBits = 7, kBufferHeightBits = 14;

// Null if the word starts no known packet.
const BitLayout* find_packet(uint32_t first_word);
// With whatever follows the record.
uint32_t packet_words(const BitLayout& layout, uint32_t first_word);
// A line for each packet.
std::string describe_commands(std::span<const uint32_t> words);

} // namespace tepui::intel

#pragma once

#include "drivers/cpu/command/commands.h"

// Moves texels between an image's rows and a tile's planes.
namespace tepui::cpu {

// One sample of one attachment, in a tile and in memory.
struct PlaneWindow {
    uint8_t* planes;      // of the first word
    ptrdiff_t word_pitch; // to the planes of the next
    uint8_t* rows;        // the texel at the tile's corner, which may lie outside the image
    ptrdiff_t row_pitch;
    unsigned texel_bytes;
    Box box; // in the tile
};

void load_planes(const PlaneWindow& window);
void store_planes(const PlaneWindow& window);
// Writes the rows without going through the planes.
void fill_rows(const PlaneWindow& window, const TexelWords& value);
void fill_plane(uint8_t* plane, const Box& box, uint32_t value, uint32_t mask);

} // namespace tepui::cpu

#pragma once

#include "drivers/cpu/raster/tile_layout.h"
#include "drivers/cpu/routine.h"

namespace tepui::cpu {

struct ResolveJob {
    const uint8_t* from; // an attachment's first plane
    uint8_t* to;         // a plane for each word of the resolved format
    uint32_t bytes;      // of each plane
};

// The routine that averages a tile's samples, or takes the first of an integer format. It is kept for the
// life of the process.
const Routine& resolve_routine(Format to, Format from, unsigned samples);

} // namespace tepui::cpu

#pragma once

#include "linker/fixed_operations.h"
#include "linker/stage.h"

// The code that a RasterEmulation asks for.
namespace tepui::linker {

// `vertex` is the last stage before rasterisation.
void prepare_smoothing(Stage& vertex, const RasterEmulation& emulation);
// `color` is the input for the primary colour, at index 0, or for the secondary.
void take_given_color(Stage& fragment, ir::Variable& color, unsigned index);
// All the rest. It precedes the alpha test.
void emulate_raster(Stage& fragment, const RasterEmulation& emulation);

} // namespace tepui::linker

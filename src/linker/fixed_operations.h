#pragma once

#include <cstdint>

namespace tepui::linker {

struct Stage;

// What the fixed functions do around the shaders. The defaults leave only the clamping of vertex colours.
// State arrives in the uniforms gl_ClipPlane, gl_ClipSpacePlane, gl_AlphaReference and gl_PolygonStipple.
struct FixedOperations {
    // How a fragment's alpha can relate to the reference.
    enum Relation : uint8_t { kLess = 1, kEqual = 2, kGreater = 4 };

    uint8_t clip_planes = 0;
    uint8_t failing_alpha = 0; // the relations that discard a fragment
    uint8_t sprite_coords = 0; // the elements of gl_TexCoord that the point coordinate replaces
    bool two_sided_color = false;
    bool flat_color = false;
    bool polygon_stipple = false;

    bool operator==(const FixedOperations&) const = default;
};

// Either stage may be null.
void add_fixed_operations(Stage* vertex, Stage* fragment, const FixedOperations& operations);

} // namespace tepui::linker

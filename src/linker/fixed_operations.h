#pragma once

#include <cstdint>

namespace tepui::linker {

struct Stage;

// For a vertex stage that runs on the host, which outputs stay. The varyings get the locations below.
enum class HostOutputs : uint8_t { NotForHost, Position, All };
enum HostLocation : uint8_t {
    kHostFrontColor,
    kHostBackColor,
    kHostSecondaryColor,
    kHostFogCoord,
    kHostTexCoords
};

// What the shaders do in place of a device's rasteriser.
struct RasterEmulation {
    bool smooth_points = false; // that are drawn a pixel wider
    bool smooth_lines = false;  // that are drawn wide enough, by gl_ViewportMapping and gl_LineWidth
    bool line_stipple = false;  // of one segment, by gl_StippleCounter and gl_LineStipple
    // For the lines and points of an outline.
    bool back_facing = false;
    bool given_colors = false; // flat ones are gl_GivenColors

    bool smooths() const { return smooth_points || smooth_lines; }
    bool operator==(const RasterEmulation&) const = default;
};

// What the fixed functions do around the shaders. The defaults leave only the clamping of vertex colours.
// State arrives in the uniforms gl_ClipPlane, gl_ClipSpacePlane, gl_AlphaReference, gl_PolygonStipple and
// gl_PixelMapping.
struct FixedOperations {
    // How a fragment's alpha can relate to the reference.
    enum Relation : uint8_t { kLess = 1, kEqual = 2, kGreater = 4 };

    uint8_t clip_planes = 0;
    uint8_t failing_alpha = 0;      // the relations that discard a fragment
    uint8_t sprite_coords = 0;      // the elements of gl_TexCoord that the point coordinate replaces
    uint8_t edge_flag_location = 0; // if not zero, the attribute that the vertex stage passes on as the flag
    uint8_t pixel_texture_unit = 0; // if not zero, a rectangle texture there replaces the fragment's colour
    bool first_stage_only = false;  // of those before rasterisation
    bool two_sided_color = false;
    uint8_t flat_colors = 0; // a bit each for the primary and the secondary
    bool polygon_stipple = false;
    bool unclamped_vertex_colors = false;
    bool unclamped_alpha = false; // in the alpha test
    bool clamps_fragment_colors = false;
    HostOutputs host_outputs = HostOutputs::NotForHost;
    RasterEmulation emulation;

    bool operator==(const FixedOperations&) const = default;
};

// `vertex` is the last stage before rasterisation. Either may be null.
void add_fixed_operations(Stage* vertex, Stage* fragment, const FixedOperations& operations);

} // namespace tepui::linker

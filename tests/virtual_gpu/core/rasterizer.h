#pragma once

#include "tepui/state.h"
#include "util/function_ref.h"
#include "virtual_gpu/core/clipper.h"

// The models' rasteriser. It is plain, and shares nothing with the CPU driver that their pictures are
// compared with. A sample on an edge is covered if that is the edge towards smaller x, or else smaller y.
namespace tepui::virtual_gpu {

// After the viewport transform, and not yet clipped: w may be negative.
struct WindowVertex {
    double x = 0;
    double y = 0;
    double z = 0;
    double w = 1;
};

// From the pixel's corner.
struct SamplePosition {
    double x = 0.5;
    double y = 0.5;
};

enum class LineShape : uint8_t {
    Parallelogram, // widened along the minor axis, which gives Bresenham's pixels
    Rectangle,
};

struct RasterSetup {
    hal::Rect bounds; // no pixel outside is covered
    std::vector<SamplePosition> samples{{}};
    unsigned subpixel_bits = 8; // 8 at most
    DepthRange clip_depths;     // in window coordinates
    bool cull_positive = false; // by the cross product of the first two edges
    bool cull_negative = false;
    double depth_bias = 0; // of triangles, in window coordinates
    double depth_bias_slope = 0;
    double point_size = 1;
    double line_width = 1;
    LineShape line_shape = LineShape::Parallelogram;
};

// At the pixel's centre, covered or not.
struct Fragment {
    uint32_t coverage = 0;                 // a bit for each sample
    std::array<float, 3> weights{};        // of the primitive's vertices, with perspective
    std::array<float, 3> linear_weights{}; // without
    double z = 0;
    float inverse_w = 1;
    std::array<float, 2> point_coord{}; // grows with x and y
};

// Two by two pixels from even coordinates, row by row. At least one has coverage.
struct Quad {
    int32_t x = 0;
    int32_t y = 0;
    bool is_positive = true; // true of points and lines
    double dz_dx = 0;
    double dz_dy = 0;
    std::array<Fragment, 4> fragments;

    double depth_at(unsigned fragment, const SamplePosition& sample) const {
        return fragments[fragment].z + dz_dx * (sample.x - 0.5) + dz_dy * (sample.y - 0.5);
    }
};

// Clips, culls and scans a point, a line or a triangle.
void rasterize(const RasterSetup& setup, std::span<const WindowVertex> vertices,
               FunctionRef<void(const Quad&)> shade);

} // namespace tepui::virtual_gpu

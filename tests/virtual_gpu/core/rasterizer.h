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

struct DepthRange {
    double near = 0;
    double far = 1;
};

// From the pixel's corner.
struct SamplePosition {
    double x = 0.5;
    double y = 0.5;
};

enum class LineShape : uint8_t {
    Parallelogram, // widened along the minor axis, which gives Bresenham's pixels
    HalfOpen,      // the same, with the pixel at its start and without that at its end, in any direction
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
    double depth_bias_clamp = 0;                    // 0 is none
    std::array<hal::PolygonMode, 2> polygon_mode{}; // for negative areas, and positive ones
    uint8_t edges = 0b111; // that those modes draw, by the corner at which they start
    double point_size = 1;
    double line_width = 1;
    LineShape line_shape = LineShape::Parallelogram;
    bool larger_y_owns_ties = false; // turns the rule for level edges upside down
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

// Gives a primitive's values anywhere in the window.
class Interpolator {
public:
    virtual Fragment at(double x, double y) const = 0;

protected:
    ~Interpolator() = default;
};

// Two by two pixels from even coordinates, row by row. At least one has coverage.
struct Quad {
    int32_t x = 0;
    int32_t y = 0;
    bool is_positive = true; // true of points and lines
    double dz_dx = 0;
    double dz_dy = 0;
    std::array<Fragment, 4> fragments;
    const Interpolator* interpolator = nullptr; // lasts as long as the call that is given the quad

    // Without coverage. The position may be outside the pixel.
    Fragment at(unsigned fragment, const SamplePosition& position) const {
        return interpolator->at(x + static_cast<int>(fragment % 2) + position.x,
                                y + static_cast<int>(fragment / 2) + position.y);
    }
    double depth_at(unsigned fragment, const SamplePosition& sample) const {
        return fragments[fragment].z + dz_dx * (sample.x - 0.5) + dz_dy * (sample.y - 0.5);
    }
};

// Clips, culls and scans a point, a line or a triangle.
void rasterize(const RasterSetup& setup, std::span<const WindowVertex> vertices,
               FunctionRef<void(const Quad&)> shade);
// The same, for positions that are window coordinates times w, and with planes in place of `clip_depths`.
void rasterize(const RasterSetup& setup, std::span<const std::array<double, 4>> positions,
               std::span<const PlaneDistances> planes, FunctionRef<void(const Quad&)> shade);

} // namespace tepui::virtual_gpu

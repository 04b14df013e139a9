#pragma once

#include <array>
#include <cstdint>

namespace tepui::cpu {

struct PassItem;

constexpr float kMaxPointSize = 255;
constexpr float kMaxLineWidth = 255;

// Pixels from (x0, y0) up to, and without, (x1, y1).
struct Box {
    int32_t x0 = 0;
    int32_t y0 = 0;
    int32_t x1 = 0;
    int32_t y1 = 0;

    bool empty() const { return x0 >= x1 || y0 >= y1; }
    Box operator&(const Box& other) const {
        return {x0 > other.x0 ? x0 : other.x0, y0 > other.y0 ? y0 : other.y0, x1 < other.x1 ? x1 : other.x1,
                y1 < other.y1 ? y1 : other.y1};
    }
    bool operator==(const Box&) const = default;
};

using Float4 = std::array<float, 4>;

// The quantities that are linear in window coordinates, as lanes of a Float4. Dividing the two weights by the
// reciprocal w gives the perspective-correct weights of the second and third vertex.
enum PlaneLane : uint8_t { kPlaneZ, kPlaneInverseW, kPlaneWeight1, kPlaneWeight2 };

// What covers pixels, besides `bounds`.
enum class Shape : uint8_t {
    Triangle, // three corners, of positive area
    Band,     // between the line through corners 0 and 1 and its parallel through corner 2
    Box,      // nothing else
    Clear,    // not a primitive: the item is a clear
};

// One location of a primitive's varyings. The first vertex is the provoking one, so it serves flat inputs.
struct Varying {
    Float4 first;
    Float4 to_second;
    Float4 to_third;
};

// The outline of a smooth line or point, in pixels, from which a fragment's coverage follows.
struct Smoothing {
    float x = 0; // of the centre
    float y = 0;
    float direction_x = 0;
    float direction_y = 0;
    float half_length = 1; // the defaults cover everything
    float half_width = 1;
    int32_t is_disc = 0; // all ones or zero; the half width is its radius
    uint32_t padding = 0;
};

// A primitive as bins hold it, followed by its Varyings, and by its Smoothing in a draw that has any. A piece
// of a clipped primitive keeps the varyings of the whole, and differs in its planes.
struct alignas(16) Primitive {
    const PassItem* item;
    Shape shape;
    uint16_t layer;
    float nearest_z;
    Box bounds;
    std::array<int32_t, 3> x; // in subpixels
    int32_t back_facing;      // all ones or zero
    std::array<int32_t, 3> y;
    uint32_t id;

    struct {
        float x;
        float y;
        float w1; // the clip w of the second and third vertex, which undo the perspective
        float w2;
    } origin;
    Float4 at_origin;
    Float4 per_x;
    Float4 per_y;

    Varying* varyings() { return reinterpret_cast<Varying*>(this + 1); }
};

} // namespace tepui::cpu

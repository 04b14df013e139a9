#pragma once

#include "drivers/gles2_tier/resources.h"

// What is left for the driver of a GLES 2 GPU to do, once the shared code has replayed a recording: whole
// passes of plain draws.
namespace tepui::gles2_tier {

constexpr unsigned kMaxTextures = 16;
constexpr uint32_t kMaxVertices = 65532; // in a draw: below 2^16, and whole lines and triangles

// Loads and clears cover all of the attachments, which may be larger than the pass.
struct Pass {
    View* color = nullptr;
    View* depth_stencil = nullptr;
    hal::LoadOp color_load = hal::LoadOp::Load;
    hal::LoadOp depth_stencil_load = hal::LoadOp::Load;
    hal::ClearValue clear;
    uint32_t width = 0, height = 0; // the smaller attachment's
};

struct Texture {
    View* view = nullptr; // null reads zero
    const Sampler* sampler = nullptr;
};

// PassDesc::flip_y has been applied to the viewport, the scissor and the raster state.
struct State {
    Program* program = nullptr;
    std::span<const uint8_t> constants;
    std::array<Texture, kMaxTextures> textures;
    hal::Viewport viewport;
    hal::Rect scissor; // inside the pass and the viewport, and not empty
    hal::RasterState raster;
    hal::DepthStencilState depth_stencil; // with no test of an aspect that the pass lacks
    hal::AttachmentBlend blend;           // with no write mask if the pass has no colour
    std::optional<hal::LogicOp> logic_op;
    std::array<float, 4> blend_constant{};
    // If not 0, shaders see y as this less the memory's y, in FragCoord and in derivatives.
    uint32_t flipped_height = 0;
};

// A logic operation's number is its truth table, with the result for two ones in the lowest bit.
constexpr bool logic_result(hal::LogicOp op, bool source, bool destination) {
    return static_cast<unsigned>(op) >> (2 * !source + !destination) & 1;
}

constexpr bool reads_destination(hal::LogicOp op) {
    return logic_result(op, false, false) != logic_result(op, false, true) ||
           logic_result(op, true, false) != logic_result(op, true, true);
}

struct Attribute {
    Format format = Format::Undefined; // Undefined reads (0, 0, 0, 1), and has no data
    Slice data;                        // of vertex 0, aligned for a channel
    uint32_t stride = 0;
};

// It has at least one primitive, a loop has three vertices, and the last vertex of a primitive provokes.
struct Geometry {
    hal::Topology topology = hal::Topology::Triangles; // up to TriangleFan
    uint32_t count = 0;
    uint32_t index_size = 0; // 1 or 2; or 0, for the vertices from 0 on
    Slice indices;
    // Every attribute holds the vertices up to the highest, which is below kMaxVertices.
    uint32_t lowest_index = 0, highest_index = 0;
    // By location, of those that the program reads. GL's fixed attributes lie above the driver's limit.
    std::array<Attribute, hal::kMaxVertexAttributes> attributes;
    // For a GPU that cannot shade flat: for each vertex, that whose flat outputs it takes. Neither has
    // indices.
    const Geometry* provoking = nullptr;
};

struct GeometryLimits {
    uint32_t max_stride = 0;
    // Else the indices are not read to find them, and the GPU must itself drop any above the highest.
    bool needs_index_bounds = false;
    bool shades_flat = true;
    // Else a draw whose logic operation reads the attachment is given one primitive at a time.
    bool has_logic_ops = true;
};

// One thread at a time calls it. It lists its buffers with the device's Jobs, and submits through them.
// After std::bad_alloc the next call is begin_pass.
class Renderer {
public:
    virtual ~Renderer() = default;
    virtual void begin_pass(const Pass& pass) = 0;
    virtual void draw(const State& state, const Geometry& geometry) = 0;
    virtual void end_pass(bool stores_color, bool stores_depth_stencil) = 0;
};

} // namespace tepui::gles2_tier

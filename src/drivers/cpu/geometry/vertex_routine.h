#pragma once

#include "compiler/analysis/usage.h"
#include "drivers/cpu/geometry/primitive.h"
#include "drivers/cpu/shader/translate.h"

#include <climits>

namespace tepui::cpu {

// Window coordinates stay within this distance of the centre, so that edge functions fit 32 bits in a tile.
constexpr float kGuardBandCentre = 8192;
constexpr float kGuardBandRadius = 16000;

// The start of a shaded vertex. VertexFormat says what follows.
struct alignas(16) Vertex {
    // In place of x, for a vertex that the clipper must see. y then has a bit for each side of the view
    // volume that it is beyond.
    static constexpr int32_t kNeedsClipping = INT32_MIN;

    int32_t x; // in subpixels
    int32_t y;
    float z;
    float inverse_w;
    Float4 clip;

    bool needs_clipping() const { return x == kNeedsClipping; }
    const float* floats_at(uint32_t offset) const {
        return reinterpret_cast<const float*>(reinterpret_cast<const uint8_t*>(this) + offset);
    }
};

// Where a program's vertices keep their outputs, in bytes.
struct VertexFormat {
    VertexFormat() = default;
    VertexFormat(const compiler::ShaderUsage& vertex, const compiler::ShaderUsage& fragment);

    uint32_t point_size = 0; // 0 if the shader writes none
    uint32_t clip_distances = 0;
    uint32_t cull_distances = 0;
    uint8_t clip_mask = 0; // the distances that the shader writes
    uint8_t cull_mask = 0;
    uint32_t varyings = 0;
    std::vector<uint32_t> locations; // of the varyings, 16 bytes each
    uint32_t stride = 0;

    uint32_t primitive_bytes() const { return sizeof(Primitive) + locations.size() * sizeof(Varying); }
};

// Element i of an attribute is at data + min(i - first, last) * stride.
struct AttributeStream {
    const uint8_t* data;
    uint32_t stride;
    uint32_t first;
    uint32_t last;
    uint32_t divisor;
};

// From normalised device coordinates to the window.
struct ViewportTransform {
    std::array<float, 3> scale;
    std::array<float, 3> offset;
};

struct VertexJob {
    const Bindings* bindings;
    const ViewportTransform* viewport;
    const AttributeStream* attributes; // by location
    const uint32_t* indices;           // padded to a whole vector, as `vertices` is
    uint8_t* vertices;
    const uint16_t* vectors; // the numbers of those to shade; at least one
    uint32_t vector_count;
    uint32_t count; // of all vertices
    uint32_t instance;
    uint32_t base_vertex;
    uint32_t base_instance;
    uint32_t draw_index;
};

struct VertexKey {
    std::array<Format, hal::kMaxVertexAttributes> formats{};
    uint8_t clip_mask = 0;
    bool depth_zero_to_one = false;
    bool depth_clamp = false;
    bool unused = false;

    bool operator==(const VertexKey&) const = default;
};

// Positions include all that culling and clipping need.
enum class VertexPart : uint8_t { Whole, Positions, Varyings };

// Fetches, shades, projects and classifies the vertices of a VertexJob.
void build_vertex_routine(simd::Builder& b, const ir::Shader& shader, const ShaderEnvironment& environment,
                          const VertexFormat& format, const VertexKey& key, VertexPart part);

} // namespace tepui::cpu

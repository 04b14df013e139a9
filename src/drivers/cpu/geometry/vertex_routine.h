#pragma once

#include "drivers/cpu/geometry/vertex_format.h"
#include "drivers/cpu/resource/resources.h"
#include "drivers/cpu/shader/translate.h"

namespace tepui::cpu {

// Window coordinates stay within this distance of the centre, so that edge functions fit 32 bits in a tile.
constexpr float kGuardBandCentre = 8192;
constexpr float kGuardBandRadius = 16000;

// What an attribute reads when its buffer holds none of it.
inline constexpr uint8_t kZeroAttribute[sizeof(Float4) + kMemorySlack] = {};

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

// The invocations of a vertex, evaluation or geometry shader. Every array is padded to a whole vector.
struct VertexJob {
    const Bindings* bindings;
    const ViewportTransform* viewport;
    const uint32_t* indices; // of the vertices; or of the first record of a geometry shader's primitive
    uint8_t* vertices;
    const uint16_t* vectors; // the numbers of those to shade; at least one
    uint32_t vector_count;
    uint32_t count; // of all invocations

    struct {
        const AttributeStream* attributes; // by location
        uint32_t instance;
        uint32_t base_vertex;
        uint32_t indexed_base_vertex;
        uint32_t base_instance;
        uint32_t draw_index;
    } draw;

    struct {
        const float* u;
        const float* v;
        uint32_t id;
        uint32_t size;
    } patch;

    // An invocation has room for one vertex more than it may emit, where its idle lane writes.
    struct {
        const uint32_t* primitive_ids;
        const uint32_t* invocations;
        uint32_t* vertex_counts;
    } emit;

    // The most that one job takes.
    static constexpr uint32_t kCapacity = 4352;
    void select_all(uint32_t invocations);
};

struct VertexKey {
    std::array<Format, hal::kMaxVertexAttributes> formats{};
    uint8_t clip_mask = 0;
    bool depth_zero_to_one = false;
    bool depth_clip = true;
    bool zero_outside = false;

    bool operator==(const VertexKey&) const = default;
};

// Positions include all that culling and clipping need. A record is only Varyings.
enum class VertexPart : uint8_t { Whole, Positions, Varyings };

// Fetches, shades, projects and classifies the vertices of a VertexJob.
void build_vertex_routine(simd::Builder& b, const ir::Shader& shader, const ShaderEnvironment& environment,
                          const VertexFormat& format, const VertexKey& key, VertexPart part);

} // namespace tepui::cpu

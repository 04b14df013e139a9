#pragma once

#include "compiler/analysis/usage.h"
#include "drivers/cpu/geometry/primitive.h"
#include "tepui/capabilities.h"

#include <climits>

// How shaded vertices lie in memory.
namespace tepui::cpu {

// The start of a vertex of the last stage before rasterisation. VertexFormat says what follows.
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
    template <typename T>
    const T* at(uint32_t offset) const {
        return reinterpret_cast<const T*>(reinterpret_cast<const uint8_t*>(this) + offset);
    }
};

// What steers a vertex's primitive.
struct Routing {
    // Of `emitted`, above the geometry shader's stream.
    static constexpr uint32_t kStartsStrip = hal::kMaxStreams;

    uint32_t layer;
    uint32_t viewport;
    float edge_flag;
    uint32_t emitted;
};

// Between two geometry stages a vertex, or a patch, is a record: these locations, sorted, 16 bytes each.
using RecordLayout = std::vector<uint32_t>;

// A captured output is also stored to its location plus this, where linking does not move it.
constexpr uint32_t kCapturedLocations = 128;

// Where a stage's vertices keep their outputs. Offsets are in bytes, and 0 for a part that is absent.
struct VertexFormat {
    VertexFormat() = default;
    VertexFormat(ir::Stage stage, const compiler::ShaderUsage& outputs,
                 const compiler::ShaderUsage& fragment);
    // Of records, which are all varyings and have no Vertex in front.
    explicit VertexFormat(const RecordLayout& layout);

    uint32_t point_size = 0;
    uint32_t clip_distances = 0;
    uint32_t cull_distances = 0;
    uint8_t clip_mask = 0; // the distances that the shader writes
    uint8_t cull_mask = 0;
    uint32_t routing = 0;
    bool has_layer = false;
    bool has_viewport = false;
    bool has_edge_flag = false;
    uint32_t captured = 0;
    RecordLayout captured_locations;
    uint32_t varyings = 0; // they come last
    RecordLayout locations;
    uint32_t stride = 0;

    uint32_t captured_bytes() const { return captured_locations.size() * sizeof(Float4); }
    uint32_t primitive_bytes() const { return sizeof(Primitive) + locations.size() * sizeof(Varying); }
};

// The place of a location in a layout; past the end if it has none.
uint32_t slot_of(const RecordLayout& layout, uint32_t location);

} // namespace tepui::cpu

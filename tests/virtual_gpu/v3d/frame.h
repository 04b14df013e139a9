#pragma once

#include "drivers/v3d/hardware/kernel_interface.h"
#include "util/function_ref.h"
#include "virtual_gpu/v3d/machine.h"

#include <bitset>
#include <deque>

// What the binner leaves for the renderer. The real tile lists are opaque to drivers, so these are our own.
namespace tepui::virtual_gpu::videocore6 {

constexpr unsigned kMostVaryings = 64;
constexpr double kStepsInPixel = 256;

struct Packet {
    const BitLayout& layout;
    const uint8_t* bytes;

    template <typename Record>
    bool is() const {
        return &layout == &Record::kLayout;
    }
    template <typename Record>
    std::optional<Record> as() const {
        return is<Record>() ? std::optional(unpack<Record>(bytes)) : std::nullopt;
    }
};

// Follows jumps and calls, until it reaches the end or returns.
void for_each_packet(const Machine& machine, uint32_t start, uint32_t end,
                     FunctionRef<void(const Packet&)> visit);

// The last packet of each of these kinds. There are no defaults.
template <typename... Records>
class LastPackets {
public:
    bool take(const Packet& packet) {
        return (
            (packet.is<Records>() && (std::get<std::optional<Records>>(packets_) = packet.as<Records>())) ||
            ...);
    }
    template <typename Record>
    const Record& get() const {
        return given(std::get<std::optional<Record>>(packets_), Record::kLayout.name);
    }
    template <typename Value>
    static const Value& given(const std::optional<Value>& value, const char* name) {
        if (!value)
            fault("the control list needs a %s that it has not had", name);
        return *value;
    }

private:
    std::tuple<std::optional<Records>...> packets_;
};

using VaryingFlags = std::optional<std::bitset<kMostVaryings>>;

struct DrawState
    : LastPackets<RasterMode, ClipWindow, ViewportCenter, ViewportScale, DepthTransform, DepthPlanes,
                  DepthBias, PointSize, LineWidth, SampleMode, OcclusionCounter, MaskedChannels,
                  BlendedTargets, BlendConstant, VertexCacheSize, ShaderState, IndexBuffer> {
    std::array<std::optional<StencilMode>, 2> stencil; // the front's, and the back's
    std::array<std::optional<BlendMode>, kTargets> blend;
    VaryingFlags flat, linear, centroid;
};

struct Shaders {
    ShaderRecord record;
    Shader fragment, vertex, coordinate;
    std::vector<AttributeRecord> attributes;
};

struct Vertex {
    uint32_t index, instance;
};

// The rows that a shader has written, vertex by vertex.
struct ShadedVertices {
    std::vector<uint32_t> words;
    uint32_t rows = 0;

    const uint32_t* operator[](uint32_t vertex) const { return &words[size_t{vertex} * rows]; }
};

// The rows that the two shaders start with. The point's size comes next, if there is one.
enum CoordinateRow : unsigned { kClipX, kClipY, kClipZ, kClipW, kBinnedX, kBinnedY, kCoordinateRows };
enum VertexRow : unsigned { kScreenX, kScreenY, kScreenZ, kInverseW, kVertexRows };

struct BinnedPrimitive {
    uint32_t count;
    std::array<uint32_t, 3> vertices;
    uint32_t provoking; // one of those
    uint32_t id;
};

struct BinnedDraw {
    DrawState state;
    std::shared_ptr<const Shaders> shaders;
    uint32_t base_instance = 0;
    std::vector<Vertex> vertices;
    std::vector<BinnedPrimitive> primitives;
    ShadedVertices coordinates, shaded; // the second when the renderer first needs it
};

ShadedVertices shade_vertices(Machine& machine, const BinnedDraw& draw, bool is_for_binner);

// A primitive's corners in window coordinates times w, and whether it must be cut to be drawn.
struct Outline {
    std::array<std::array<double, 4>, 3> corners{};
    bool is_clipped = false;
};
Outline outline_of(const BinnedDraw& draw, const BinnedPrimitive& primitive);
// In pixels.
std::array<double, 2> window_position(const DrawState& state, const uint32_t* steps);
double width_of(const BinnedDraw& draw, const BinnedPrimitive& primitive, const uint32_t* point_size);

struct ListEntry {
    BinnedDraw* draw;
    const BinnedPrimitive* primitive;
};

struct Bins {
    BinningMode mode;
    uint32_t layers = 1;
    uint32_t columns = 0, rows = 0;
    std::deque<BinnedDraw> draws;
    std::vector<std::vector<ListEntry>> tiles;
};

Bins run_binner(Machine& machine, const kernel::SubmitLists& submit);
void run_renderer(Machine& machine, const kernel::SubmitLists& submit, Bins& bins);

} // namespace tepui::virtual_gpu::videocore6

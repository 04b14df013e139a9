#pragma once

#include "drivers/cpu/command/query_pool.h"
#include "drivers/cpu/program/program.h"
#include "drivers/cpu/resource/resources.h"

// What an encoder records. It lives in the encoder's arena and never changes, so that a recording can be
// submitted again, even while it runs.
namespace tepui::cpu {

using TexelWords = std::array<uint32_t, kMaxTexelWords>;
constexpr TexelWords kAllTexelBits{~0u, ~0u, ~0u, ~0u};

// Gives the bits of `mask` in each texel those of `value`.
struct TexelFill {
    TexelWords value{};
    TexelWords mask{};
};

struct TileClear {
    std::array<TexelFill, kAttachments> fills;
    uint16_t attachments = 0;
    Box box;
    uint32_t first_layer = 0;
    uint32_t layer_count = 0;
};

// The state of a run of draws, in the form that the stages use.
struct DrawState {
    const VertexVariant* vertex;
    const FragmentVariant* fragment;
    hal::RasterState raster;
    hal::TessellationState tessellation;
    ViewportTransform viewport;
    Box scissor; // within the pass's area and the viewport
    FragmentConstants constants;
    uint8_t samples; // that coverage is worked out for
    bool is_layered; // the program names layers, and the pass has them
    Channel depth_field;
};

struct IndexStream {
    const uint8_t* data = nullptr;
    uint32_t count = 0;
    uint8_t size = 2;
    std::optional<uint32_t> restart;

    uint32_t operator[](uint64_t position) const {
        if (position >= count)
            return 0;
        if (size == 1)
            return data[position];
        return size == 2 ? read<uint16_t>(position) : read<uint32_t>(position);
    }

    template <typename Index>
    Index read(uint64_t position) const {
        Index index;
        std::memcpy(&index, data + position * sizeof(Index), sizeof(Index));
        return index;
    }
};

struct VertexInputs {
    const AttributeStream* attributes; // by location, up to the last that the program reads
    uint32_t attribute_count;
    uint32_t instanced; // a bit for each location
    IndexStream indices;
};

struct IndirectCommands {
    const uint8_t* data;
    uint32_t count;
    uint32_t stride;
    const uint8_t* count_word; // or null
};

struct DrawRange {
    uint32_t first;
    uint32_t count;
    int32_t base_vertex;
};

// Small draws that differ only in their vertices. Their item is one indexed list that stands for them all,
// and its count is the sum of theirs.
struct JoinedDraws {
    static constexpr uint32_t kMostVertices = 1024;

    bool are_loose_triangles() const { return !indexed && topology == hal::Topology::Triangles; }

    const DrawRange* begin;
    const DrawRange* end;
    hal::Topology topology;
    bool indexed;
};

struct CapturedCount {
    const uint8_t* counter;
    uint32_t offset;
    uint32_t stride;
};

// The start or the end of transform feedback. The end has only counters.
struct CaptureChange {
    struct Buffer {
        uint8_t* data = nullptr;
        uint32_t size = 0;
        uint8_t* counter = nullptr;
    };

    bool begins = false;
    std::array<Buffer, hal::kMaxCaptureBuffers> buffers;
};

inline uint32_t read_word(const uint8_t* bytes) {
    uint32_t word;
    std::memcpy(&word, bytes, sizeof(word));
    return word;
}

struct Predicate {
    const uint8_t* word = nullptr;
    bool inverted = false;

    bool holds() const { return !word || (read_word(word) != 0) != inverted; }
};

// What the fragments of a draw need. Draws that agree on it are shaded together.
struct Shading {
    const DrawState* state = nullptr;
    const Bindings* bindings = nullptr;
    const Counters* counters = nullptr; // null while no query is open

    bool operator==(const Shading&) const = default;
};

// A draw; or, if it has no state, a clear or a change of capture.
struct PassItem {
    const PassItem* next = nullptr;
    Shading shading;
    const VertexInputs* inputs = nullptr;
    hal::Draw draw;
    bool is_captured = false;
    Predicate predicate;
    // These three replace the draw's numbers.
    const JoinedDraws* joined = nullptr;
    const IndirectCommands* indirect = nullptr;
    const CapturedCount* captured_count = nullptr;
    const PassItem* by_viewport = nullptr; // its shading in each, if the program names them
    const TileClear* clear = nullptr;
    const CaptureChange* capture_change = nullptr;
};

struct Command {
    enum class Kind : uint8_t { Pass, Dispatch, Host, Barrier };

    explicit Command(Kind command_kind) : kind(command_kind) {}

    Kind kind;
    const Command* next = nullptr;
};

struct PassAttachment {
    Surface surface;
    Surface resolve;
    TexelFill clear;
    bool loads = true; // some bits keep their value from memory
    bool clears = false;
    bool stores = true;
};

struct PassCommand : Command {
    PassCommand() : Command(Kind::Pass) {}

    std::array<PassAttachment, kAttachments> attachments;
    TileLayout layout;
    Box area;
    uint32_t layers = 1;
    const PassItem* items = nullptr;
    uint64_t vertex_count = 0; // of the direct draws
};

struct DispatchCommand : Command {
    DispatchCommand() : Command(Kind::Dispatch) {}

    const ComputeVariant* variant = nullptr;
    const Bindings* bindings = nullptr;
    std::array<uint32_t, 3> workgroups{};
    const uint8_t* indirect = nullptr;
    Predicate predicate;
    const Counters* counters = nullptr;
};

// A transfer or a query's update: plain code, in parts that may run at once.
struct HostCommand : Command {
    HostCommand() : Command(Kind::Host) {}

    void (*run)(const HostCommand&, uint32_t part) = nullptr;
    uint32_t parts = 1;
};

struct BarrierCommand : Command {
    explicit BarrierCommand(const hal::Barrier& stages) : Command(Kind::Barrier), barrier(stages) {}

    hal::Barrier barrier;
};

} // namespace tepui::cpu

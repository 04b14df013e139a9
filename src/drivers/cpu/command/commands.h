#pragma once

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
    ViewportTransform viewport;
    Box scissor; // within the pass's area and the viewport
    FragmentConstants constants;
    bool multisampled;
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
};

// What the fragments of a draw need. Draws that agree on it are shaded together.
struct Shading {
    const DrawState* state = nullptr;
    const Bindings* bindings = nullptr;
    std::atomic<uint64_t>* samples_passed = nullptr;

    bool operator==(const Shading&) const = default;
};

// A draw, or a clear if it has no state.
struct PassItem {
    const PassItem* next = nullptr;
    Shading shading;
    const VertexInputs* inputs = nullptr;
    hal::Draw draw;
    const IndirectCommands* indirect = nullptr; // replaces the draw's numbers
    const TileClear* clear = nullptr;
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
};

// A transfer or a query's update: plain code, on one thread.
struct HostCommand : Command {
    HostCommand() : Command(Kind::Host) {}

    void (*run)(const HostCommand&) = nullptr;
};

struct BarrierCommand : Command {
    explicit BarrierCommand(const hal::Barrier& stages) : Command(Kind::Barrier), barrier(stages) {}

    hal::Barrier barrier;
};

} // namespace tepui::cpu

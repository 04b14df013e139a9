#pragma once

#include "drivers/lima/commands_table.h"
#include "drivers/lima/hardware.h"
#include "drivers/lima/kernel_interface.h"
#include "virtual_gpu/core/rasterizer.h"
#include "virtual_gpu/host/memory.h"
#include "virtual_gpu/host/usage.h"

#include <deque>
#include <map>

// The units of the Mali-400, and what passes between them.
namespace tepui::virtual_gpu::mali {

using namespace lima;

constexpr uint32_t kFragmentProcessors = 2;

struct JobContext {
    const Memory& memory;   // the buffers that the job lists
    const Memory& writable; // those of them that it says it writes
    Usage& usage;           // field by field
    Usage& totals;          // the host's

    template <typename Record>
    Record decode(uint32_t address) const {
        return usage.decode<Record>(memory.readable(address, Record::kBytes, Record::kLayout.name).data());
    }

    // The next command of a stream, which must be of the family.
    const BitLayout& identify(std::span<const BitLayout* const> family, std::span<const uint8_t> bytes) const;
};

// The feature that a field's stands for. Fields of one kind share theirs, such as the three that take a wrap
// mode.
std::string shared_feature(std::string_view feature);

// The vertices of one draw.
struct Batch {
    bool indexed = false;
    uint32_t count = 0;
    uint32_t positions = 0;
    std::optional<uint32_t> point_sizes;
};

std::deque<Batch> run_vertex_commands(const JobContext& job, uint32_t start, uint32_t end);

struct ListedDraw {
    ListPrimitives primitives;
    DrawState state;
    PrimitiveSetup setup;
    uint32_t indices = 0;
    uint32_t vertex_count = 0;
    std::optional<uint32_t> point_sizes;
    float fixed_size = 1;
    hal::Rect bounds;
    DepthRange depths;
};

// The lists' own form is private to the hardware, so the model keeps whole draws, and leaves only a token in
// each block's memory.
struct PolygonLists {
    TileCounts tiles;
    uint32_t block_shifts = 0;
    uint32_t blocks_across = 0;
    std::vector<uint32_t> blocks;
    std::vector<ListedDraw> draws;
};

struct ListToken {
    static constexpr uint32_t kSignature = 0x7453694c;
    uint32_t signature = kSignature;
    uint32_t first_block = 0;
};

PolygonLists build_polygon_lists(const JobContext& job, const GeometryFrame& frame,
                                 std::deque<Batch> batches);

// The place among its draw's shaded vertices of each that the draw lists.
std::vector<uint32_t> read_indices(const Memory& memory, const ListedDraw& draw);

// `built` is by the address of the first block.
void run_fragment_job(const JobContext& job, const kernel::FragmentRegisters& registers,
                      const std::map<uint32_t, PolygonLists>& built);

} // namespace tepui::virtual_gpu::mali

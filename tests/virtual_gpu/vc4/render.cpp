#include "util/bits.h"
#include "virtual_gpu/core/assembly.h"
#include "virtual_gpu/vc4/fragments.h"

#include <algorithm>

namespace tepui::vc4 {

namespace {

using namespace virtual_gpu;

constexpr std::array<unsigned, 4> kRgb565 = {5, 6, 5, 0};
constexpr double kLargestPoint = 512;

constexpr hal::Topology kTopologies[] = {
    hal::Topology::Points,      hal::Topology::Lines,     hal::Topology::LineLoop,
    hal::Topology::LineStrip,   hal::Topology::Triangles, hal::Topology::TriangleStrip,
    hal::Topology::TriangleFan,
};

uint32_t narrow_to_565(uint32_t bytes) {
    uint32_t texel = 0;
    for (unsigned channel = 0; channel < 3; ++channel)
        texel = texel << kRgb565[channel] |
                ((bytes >> 8 * channel & 0xff) * low_bits(kRgb565[channel]) + 127) / 255;
    return texel;
}

// Calls `move` with each pixel of the tiles and its texel in memory.
template <typename Move>
void transfer(const Tiles& tiles, const Surface& surface, Move move) {
    const hal::Rect& area = tiles.area;
    for (uint32_t y = area.y; y < area.y + area.height; ++y) {
        for (uint32_t x = area.x; x < area.x + area.width; ++x)
            move(tiles.index(x, y), surface.offset(x, y));
    }
}

std::vector<uint32_t> load(const Tiles& tiles, const std::optional<Attachment>& from, uint32_t clear,
                           const Memory& memory) {
    std::vector<uint32_t> pixels(size_t{tiles.area.width} * tiles.area.height, clear);
    if (!from)
        return pixels;
    const uint8_t* bytes = memory.readable(from->address, from->surface.size(), "a load of tiles").data();
    transfer(tiles, from->surface, [&](size_t pixel, uint32_t offset) {
        if (from->surface.texel_size() == sizeof(uint32_t))
            std::memcpy(&pixels[pixel], bytes + offset, sizeof(uint32_t));
        else
            pixels[pixel] = widen_texel(bytes[offset] | bytes[offset + 1] << 8, kRgb565);
    });
    return pixels;
}

void store(const Tiles& tiles, const std::optional<Attachment>& to, const std::vector<uint32_t>& pixels,
           const Memory& memory) {
    if (!to)
        return;
    uint8_t* bytes = memory.writable(to->address, to->surface.size(), "a store of tiles").data();
    transfer(tiles, to->surface, [&](size_t pixel, uint32_t offset) {
        if (to->surface.texel_size() == sizeof(uint32_t)) {
            std::memcpy(bytes + offset, &pixels[pixel], sizeof(uint32_t));
        } else {
            const uint32_t texel = narrow_to_565(pixels[pixel]);
            std::memcpy(bytes + offset, &texel, sizeof(uint16_t));
        }
    });
}

std::vector<uint32_t> read_indices(const Draw& draw, const Memory& memory) {
    std::vector<uint32_t> indices(draw.count);
    for (uint32_t position = 0; position < draw.count; ++position) {
        const uint32_t address = draw.first + position * draw.index_size;
        indices[position] = !draw.index_size       ? draw.first + position
                            : draw.index_size == 1 ? memory.read<uint8_t>(address, "an index")
                                                   : memory.read<uint16_t>(address, "an index");
    }
    return indices;
}

RasterSetup raster_setup(const DrawState& state, const hal::Rect& area) {
    const Configuration& configuration = state.configuration;
    const ClipWindow& window = state.window;
    const int64_t left = std::max<int64_t>(window.x, area.x), bottom = std::max<int64_t>(window.y, area.y);
    const int64_t right = std::min(window.x + window.width, area.x + area.width);
    const int64_t top = std::min(window.y + window.height, area.y + area.height);
    RasterSetup setup;
    setup.bounds = {static_cast<int32_t>(left), static_cast<int32_t>(bottom),
                    static_cast<uint32_t>(std::max(right, left) - left),
                    static_cast<uint32_t>(std::max(top, bottom) - bottom)};
    setup.subpixel_bits = kSubpixelBits;
    setup.clip_depths = clip_depths(state);
    setup.cull_positive = !configuration.draws_forward;
    setup.cull_negative = !configuration.draws_reverse;
    if (configuration.forward_is_clockwise)
        std::swap(setup.cull_positive, setup.cull_negative);
    if (configuration.depth_offset) {
        setup.depth_bias = as_float(state.depth_offset.units) / static_cast<double>(kMaxDepth);
        setup.depth_bias_slope = as_float(state.depth_offset.factor);
    }
    setup.line_width = state.line.width;
    return setup;
}

void execute(const Draw& draw, Tiles& tiles, const Memory& memory, Usage& usage) {
    const std::vector<uint32_t> indices = read_indices(draw, memory);
    std::vector<uint32_t> used = indices;
    std::ranges::sort(used);
    used.erase(std::unique(used.begin(), used.end()), used.end());
    std::erase_if(used, [&](uint32_t index) { return index > draw.highest_index; });
    const std::vector<ShadedVertex> vertices = shade_vertices(draw, used, memory, usage);

    RasterSetup setup = raster_setup(draw.state, tiles.area);
    FragmentProcessor fragments(draw, tiles, memory, usage);
    std::vector<const ShadedVertex*> corners;
    for (const Corners& primitive : assemble(kTopologies[static_cast<size_t>(draw.primitive)], draw.count)) {
        corners.clear();
        int depth_sides = 0;
        for (uint32_t position : std::span(primitive.at).first(primitive.count)) {
            if (indices[position] > draw.highest_index)
                break;
            corners.push_back(&vertices[std::ranges::lower_bound(used, indices[position]) - used.begin()]);
            depth_sides += corners.back()->depth_side;
        }
        if (corners.size() < primitive.count || std::abs(depth_sides) == static_cast<int>(corners.size()))
            continue;
        if (primitive.count == 1 && corners[0]->point_size == 0)
            fault("a point has no size, which hangs the binner");
        setup.point_size = std::min<double>(corners[0]->point_size, kLargestPoint);
        fragments.draw_primitive(setup, corners);
    }
}

} // namespace

void render(const Frame& frame, const Memory& memory, Usage& usage) {
    Tiles tiles = {frame.area};
    tiles.color = load(tiles, frame.color_load, frame.clear_color, memory);
    tiles.depth_stencil = load(tiles, frame.depth_stencil_load, frame.clear_depth_stencil, memory);
    for (const Draw& draw : frame.draws)
        execute(draw, tiles, memory, usage);
    store(tiles, frame.depth_stencil_store, tiles.depth_stencil, memory);
    store(tiles, frame.color_store, tiles.color, memory);
}

} // namespace tepui::vc4

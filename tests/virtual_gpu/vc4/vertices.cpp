#include "virtual_gpu/vc4/vertices.h"

#include "util/bits.h"
#include "virtual_gpu/vc4/processor.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tepui::vc4 {

namespace {

using namespace virtual_gpu;

constexpr unsigned kVpmRows = 64;
constexpr unsigned kClipRows = 4;   // that a coordinate shader writes first
constexpr unsigned kScreenRows = 3; // x and y, z, and the reciprocal of w
constexpr double kSubpixels = 1 << kSubpixelBits;
constexpr double kGuardBand = 32000; // in subpixels: about what 16 bits hold
constexpr double kSmallestW = 1e-20;

// A vertex or coordinate shader, with its part of the vertex memory.
class VertexProcessor final : public Processor {
public:
    VertexProcessor(const Pipeline& pipeline, bool is_coordinate, const Memory& memory, Usage& usage)
        : Processor(is_coordinate ? pipeline.coordinate : pipeline.vertex, memory), pipeline_(pipeline),
          record_(is_coordinate ? pipeline.coordinate_record : pipeline.vertex_record),
          is_coordinate_(is_coordinate), memory_(memory), usage_(usage) {}

    void shade(std::span<const uint32_t> indices) {
        for (unsigned lane = 0; lane < kLanes; ++lane)
            fetch(lane, indices[std::min<size_t>(lane, indices.size() - 1)]);
        reads_ = reads_left_ = 0;
        written_.clear();
        can_write_ = false;
        run(splat(kPoison), splat(kPoison));
        if (!reads_ || reads_left_ || reads_ * sizeof(uint32_t) != record_.attribute_bytes)
            fault("a shader must read some attribute, and all that its record and its setups declare");
        const unsigned rows = kScreenRows + pipeline_.header.has_point_size +
                              (is_coordinate_ ? kClipRows : pipeline_.header.varying_count);
        if (written_.size() != rows)
            fault("a shader writes %zu words of a vertex, and its record declares %u", written_.size(), rows);
    }

    uint32_t word(unsigned row, unsigned lane) const { return written_[row][lane]; }
    float number(unsigned row, unsigned lane) const { return as_float(word(row, lane)); }

private:
    void fetch(unsigned lane, uint32_t index) {
        std::array<uint32_t, 2 * kVpmRows>& column = columns_[lane];
        column.fill(kPoison);
        for (unsigned which : SetBits(record_.attribute_mask)) {
            if (which >= pipeline_.attributes.size())
                fault("a shader selects attribute %u, which its record lacks", which);
            const AttributeRecord& attribute = pipeline_.attributes[which];
            const uint32_t place =
                is_coordinate_ ? attribute.coordinate_vpm_offset : attribute.vertex_vpm_offset;
            const uint32_t address = attribute.offset + index * attribute.stride;
            std::ranges::copy(memory_.readable(address, attribute.size, "an attribute"),
                              reinterpret_cast<uint8_t*>(column.data()) + place);
        }
    }

    Vector read_peripheral(Read source, File file) override {
        if (source != Read::Vpm)
            return Processor::read_peripheral(source, file);
        if (reads_left_-- == 0)
            fault("a shader reads more of the vertex memory than it has set up");
        Vector row;
        for (unsigned lane = 0; lane < kLanes; ++lane)
            row[lane] = columns_[lane][read_row_ % kVpmRows];
        ++read_row_;
        ++reads_;
        return row;
    }

    void write_peripheral(Write target, File file, const Vector& value, LaneMask lanes) override {
        if (target == Write::Vpm) {
            if (!can_write_)
                fault("a shader writes to the vertex memory without a setup for its first row");
            written_.push_back(value);
        } else if (target != Write::VpmReadOrWriteSetup) {
            Processor::write_peripheral(target, file, value, lanes);
        } else if (const auto setup = usage_.decode<VpmSetup>(value.data()); file == File::B) {
            can_write_ = setup.row == written_.size();
        } else if (std::exchange(reads_left_, setup.read_count ? setup.read_count : kVpmReadsPerSetup)) {
            fault("a shader sets up reads of the vertex memory before it has done the last ones");
        } else {
            read_row_ = setup.row;
        }
    }

    const Pipeline& pipeline_;
    const VertexShaderRecord& record_;
    bool is_coordinate_;
    const Memory& memory_;
    Usage& usage_;
    std::array<std::array<uint32_t, 2 * kVpmRows>, kLanes> columns_;
    std::vector<Vector> written_;
    unsigned read_row_ = 0, reads_left_ = 0, reads_ = 0;
    bool can_write_ = false;
};

// In subpixels from the viewport's centre.
std::array<double, 2> screen_position(uint32_t packed) {
    return {static_cast<double>(sign_extend(packed, 16)), static_cast<double>(sign_extend(packed >> 16, 16))};
}

ShadedVertex combine(const Draw& draw, const VertexProcessor& coordinates, const VertexProcessor& vertices,
                     unsigned lane) {
    const DrawState& state = draw.state;
    const double z = coordinates.number(2, lane), given_w = coordinates.number(3, lane);
    const double w = std::fabs(given_w) < kSmallestW ? kSmallestW : given_w;
    std::array<double, 2> place = {coordinates.number(0, lane) / w * state.scale.x,
                                   coordinates.number(1, lane) / w * state.scale.y};
    ShadedVertex vertex = {{0, 0, z / w * state.depth.scale + state.depth.offset, w}, z < -w ? -1 : z > w};

    // The clipper makes new vertices from the clip coordinates. The others are where the shaders say.
    if (w > kSmallestW && !vertex.depth_side && std::hypot(place[0], place[1]) < kGuardBand) {
        const auto binned = screen_position(coordinates.word(kClipRows, lane));
        const auto drawn = screen_position(vertices.word(0, lane));
        for (unsigned axis : {0, 1}) {
            if (std::fabs(binned[axis] - place[axis]) > kSubpixels ||
                std::fabs(binned[axis] - drawn[axis]) > kSubpixels)
                fault("the clipper, the coordinate shader and the vertex shader disagree on a position");
        }
        const DepthRange depths = clip_depths(state);
        place = drawn;
        vertex.position.z = std::clamp<double>(vertices.number(1, lane), depths.near, depths.far);
        vertex.position.w = 1.0 / vertices.number(2, lane);
    }
    vertex.position.x = (place[0] + state.center.x) / kSubpixels;
    vertex.position.y = (place[1] + state.center.y) / kSubpixels;

    const FragmentShaderRecord& header = draw.pipeline->header;
    vertex.point_size = header.has_point_size ? vertices.number(kScreenRows, lane) : state.point.size;
    for (unsigned index = 0; index < header.varying_count; ++index)
        vertex.varyings.push_back(vertices.number(kScreenRows + header.has_point_size + index, lane));
    return vertex;
}

} // namespace

DepthRange clip_depths(const DrawState& state) {
    const double half = std::fabs(state.depth.scale);
    return {state.depth.offset - half, state.depth.offset + half};
}

std::vector<ShadedVertex> shade_vertices(const Draw& draw, std::span<const uint32_t> indices,
                                         const Memory& memory, Usage& usage) {
    if (!draw.pipeline->header.clips)
        fault("the model does not draw without clipping");
    VertexProcessor coordinates(*draw.pipeline, true, memory, usage);
    VertexProcessor vertices(*draw.pipeline, false, memory, usage);
    std::vector<ShadedVertex> shaded;
    for (size_t first = 0; first < indices.size(); first += kLanes) {
        const auto batch = indices.subspan(first, std::min<size_t>(kLanes, indices.size() - first));
        coordinates.shade(batch);
        vertices.shade(batch);
        for (unsigned lane = 0; lane < batch.size(); ++lane)
            shaded.push_back(combine(draw, coordinates, vertices, lane));
    }
    return shaded;
}

} // namespace tepui::vc4

// Fetches attributes, runs coordinate and vertex shaders, and finds where their results lie in the window.

#include "util/bits.h"
#include "util/half.h"
#include "virtual_gpu/v3d/frame.h"
#include "virtual_gpu/v3d/thread.h"

#include <cmath>

namespace tepui::virtual_gpu::videocore6 {
namespace {

constexpr double kCoarseStep = 64;
constexpr double kGuardBand = 1 << 14; // in pixels

// Its inputs and outputs share their rows.
class VertexThread final : public Thread {
public:
    VertexThread(Machine& gpu, const Shader& shader, uint32_t row_count)
        : Thread(gpu, shader), rows_(row_count, in_all_lanes(kPoison)) {}

    Lanes& row(uint32_t index) {
        if (index >= rows_.size())
            fault("row %u is outside a shader's %zu rows of vertex memory", index, rows_.size());
        return rows_[index];
    }

private:
    Lanes execute_for_stage(Opcode opcode, const Lanes& a, const Lanes& b) override {
        if (opcode == Opcode::LoadRow)
            return row(a[0]);
        if (opcode == Opcode::StoreRow)
            row(a[0]) = b;
        else if (opcode != Opcode::WaitForRows)
            Thread::execute_for_stage(opcode, a, b);
        has_unfinished_rows_ = opcode == Opcode::StoreRow;
        return in_all_lanes(kPoison);
    }

    void finish() override {
        if (has_unfinished_rows_)
            fault("a thread ends without waiting for its rows");
    }

    std::vector<Lanes> rows_;
    bool has_unfinished_rows_ = false;
};

uint32_t read_component(const Memory& memory, const AttributeRecord& attribute, uint32_t address,
                        unsigned index) {
    using enum AttributeType;
    const bool is_packed = attribute.type == Packed1010102;
    const unsigned bytes = attribute.type == Byte                              ? 1
                           : attribute.type == Short || attribute.type == Half ? 2
                                                                               : 4;
    uint32_t word = 0;
    std::memcpy(&word,
                memory.readable(address + (is_packed ? 0 : index * bytes), bytes, "an attribute").data(),
                bytes);
    if (attribute.type == Float)
        return word;
    if (attribute.type == Half)
        return std::bit_cast<uint32_t>(half_to_float(word));
    const unsigned bits = !is_packed ? 8 * bytes : index < 3 ? 10 : 2;
    word = (is_packed ? word >> 10 * index : word) & low_bits(bits);
    const int64_t value = attribute.is_signed || attribute.type == Fixed ? sign_extend(word, bits) : word;
    if (attribute.is_integer)
        return value;
    const double unit = attribute.type == Fixed   ? 1 << 16
                        : attribute.is_normalized ? low_bits(bits - attribute.is_signed)
                                                  : 1;
    const auto result = static_cast<float>(static_cast<double>(value) / unit);
    return std::bit_cast<uint32_t>(attribute.is_normalized ? std::max(result, -1.0f) : result);
}

void fetch_vertex(const Memory& memory, const BinnedDraw& draw, bool is_for_binner, const Vertex& vertex,
                  FunctionRef<void(uint32_t)> append) {
    const ShaderRecord& record = draw.shaders->record;
    if (is_for_binner ? record.coordinate_reads_instance : record.vertex_reads_instance)
        append(vertex.instance);
    if (is_for_binner ? record.coordinate_reads_base_instance : record.vertex_reads_base_instance)
        append(draw.base_instance);
    if (is_for_binner ? record.coordinate_reads_vertex : record.vertex_reads_vertex)
        append(vertex.index);
    uint32_t defaults = record.default_attributes;
    for (const AttributeRecord& attribute : draw.shaders->attributes) {
        const uint32_t index =
            attribute.divisor ? draw.base_instance + vertex.instance / attribute.divisor : vertex.index;
        const uint32_t address = attribute.address + std::min(index, attribute.last_index) * attribute.stride;
        for (unsigned row = 0; row < (is_for_binner ? attribute.coordinate_rows : attribute.vertex_rows);
             ++row)
            append(!attribute.components || row < attribute.components
                       ? read_component(memory, attribute, address, row)
                       : memory.read<uint32_t>(defaults + row * sizeof(uint32_t), "a default attribute"));
        defaults += 4 * sizeof(uint32_t);
    }
}

} // namespace

ShadedVertices shade_vertices(Machine& machine, const BinnedDraw& draw, bool is_for_binner) {
    const Shaders& shaders = *draw.shaders;
    ShadedVertices result;
    result.rows =
        kRowsInSector * (is_for_binner ? shaders.record.coordinate_sectors : shaders.record.vertex_sectors);
    const uint32_t needed = is_for_binner ? uint32_t{kCoordinateRows} : kVertexRows + shaders.record.varyings;
    if (result.rows < needed + shaders.record.has_point_size)
        fault("a shader's vertex memory is too small for its outputs");
    result.words.resize(result.rows * draw.vertices.size());
    for (size_t first = 0; first < draw.vertices.size(); first += kLanes) {
        const size_t count = std::min<size_t>(kLanes, draw.vertices.size() - first);
        VertexThread thread(machine, is_for_binner ? shaders.coordinate : shaders.vertex, result.rows);
        for (unsigned lane = 0; lane < count; ++lane) {
            uint32_t row = 0;
            thread.coverage[lane] = 1;
            fetch_vertex(machine.memory, draw, is_for_binner, draw.vertices[first + lane],
                         [&](uint32_t word) { thread.row(row++)[lane] = word; });
        }
        thread.run();
        for (uint32_t row = 0; row < result.rows; ++row) {
            for (unsigned lane = 0; lane < count; ++lane)
                result.words[(first + lane) * result.rows + row] = thread.row(row)[lane];
        }
    }
    return result;
}

std::array<double, 2> window_position(const DrawState& state, const uint32_t* steps) {
    const auto& center = state.get<ViewportCenter>();
    const auto along = [](uint32_t offset, uint32_t fine, int32_t coarse) {
        return (static_cast<int32_t>(offset) + static_cast<double>(fine)) / kStepsInPixel +
               coarse * kCoarseStep;
    };
    return {along(steps[0], center.fine_x, center.coarse_x), along(steps[1], center.fine_y, center.coarse_y)};
}

Outline outline_of(const BinnedDraw& draw, const BinnedPrimitive& primitive) {
    constexpr uint32_t kNoSteps[2] = {};
    const auto [center_x, center_y] = window_position(draw.state, kNoSteps);
    const auto& scale = draw.state.get<ViewportScale>();
    const auto& depth = draw.state.get<DepthTransform>();
    Outline outline;
    for (unsigned corner = 0; corner < primitive.count; ++corner) {
        std::array<float, 4> clip;
        std::memcpy(&clip, draw.coordinates[primitive.vertices[corner]], sizeof(clip));
        const double w = clip[kClipW], x = clip[kClipX] * (scale.x / kStepsInPixel),
                     y = clip[kClipY] * (scale.y / kStepsInPixel);
        outline.corners[corner] = {x + center_x * w, y + center_y * w,
                                   double{clip[kClipZ]} * depth.scale + depth.offset * w, w};
        outline.is_clipped |= !(std::abs(x) < kGuardBand * w && std::abs(y) < kGuardBand * w);
    }
    return outline;
}

double width_of(const BinnedDraw& draw, const BinnedPrimitive& primitive, const uint32_t* point_size) {
    if (primitive.count == 3 && !draw.state.get<RasterMode>().draws_edges)
        return 0;
    if (primitive.count == 2 || (primitive.count == 3 && !draw.state.get<RasterMode>().draws_corners))
        return draw.state.get<LineWidth>().width;
    constexpr float kLargest = 512;
    const float size = draw.shaders->record.has_point_size ? std::bit_cast<float>(*point_size)
                                                           : draw.state.get<PointSize>().size;
    return std::fmin(std::fmax(size, 0.0f), kLargest);
}

} // namespace tepui::virtual_gpu::videocore6

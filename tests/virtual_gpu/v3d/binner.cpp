// Runs the binning list: assembles and captures primitives, and lists those that may touch each tile.

#include "util/bits.h"
#include "virtual_gpu/core/assembly.h"
#include "virtual_gpu/v3d/frame.h"

#include <algorithm>
#include <cmath>

namespace tepui::virtual_gpu::videocore6 {
namespace {

constexpr unsigned kCaptureBuffers = 4, kMostAttributes = 16, kFlagsInGroup = 24;

hal::Topology topology_of(Primitive primitive) {
    using enum hal::Topology;
    constexpr hal::Topology kTopologies[] = {Points,    Lines,         LineLoop,   LineStrip,
                                             Triangles, TriangleStrip, TriangleFan};
    return kTopologies[static_cast<size_t>(primitive)];
}

template <typename None, typename Some>
bool take_flags(const Packet& packet, VaryingFlags& flags) {
    if (packet.is<None>())
        flags.emplace();
    if (const auto some = packet.as<Some>()) {
        auto bits = flags.value_or(kPoison);
        for (unsigned index = 0; index < bits.size(); ++index) {
            const unsigned group = index / kFlagsInGroup;
            const OtherFlags other = group < some->group ? some->lower : some->higher;
            if (group == some->group)
                bits[index] = some->flags >> index % kFlagsInGroup & 1;
            else if (other != OtherFlags::Kept)
                bits[index] = other == OtherFlags::Set;
        }
        flags = bits;
    }
    return packet.is<None>() || packet.is<Some>();
}

struct DrawCall {
    Primitive primitive;
    uint32_t count;
    uint32_t first; // a vertex, or the offset of an index
    uint32_t instances = 1;
    std::optional<IndexType> index_type;
    bool restarts = false;
};

class Binner {
public:
    Binner(Machine& machine, const kernel::SubmitLists& submit) : machine_(machine), submit_(submit) {}

    Bins run() {
        for_each_packet(machine_, submit_.binning_start, submit_.binning_end,
                        [&](const Packet& packet) { execute(packet); });
        if (phase_ != Phase::Ended && submit_.binning_start != submit_.binning_end)
            fault("the binning list stops without an EndBinning");
        return std::move(bins_);
    }

private:
    enum class Phase : uint8_t { New, Configured, Started, Ended };

    void advance(Phase from, Phase to, const Packet& packet) {
        if (std::exchange(phase_, to) != from)
            fault("%s is out of order in the binning list", packet.layout.name);
    }

    void execute(const Packet& packet) {
        if (const auto layers = packet.as<LayerCount>()) {
            advance(Phase::New, Phase::New, packet);
            bins_.layers = layers->layers;
        } else if (const auto mode = packet.as<BinningMode>()) {
            advance(Phase::New, Phase::Configured, packet);
            configure(*mode);
        } else if (packet.is<StartBinning>()) {
            advance(Phase::Configured, Phase::Started, packet);
        } else if (packet.is<EndBinning>()) {
            advance(Phase::Started, Phase::Ended, packet);
            if (!runs_.empty())
                fault("the binning list ends with capture enabled");
        } else if (!take_state(packet)) {
            advance(Phase::Started, Phase::Started, packet);
            if (!take_capture(packet) && !take_draw(packet))
                fault("%s does not belong in a binning list", packet.layout.name);
        }
    }

    // The binner's own memory is overwritten, as the real one would.
    void configure(const BinningMode& mode) {
        if (mode.targets > kTargets)
            fault("a frame has %u render targets", mode.targets);
        bins_.mode = mode;
        tile_ = tile_size(mode.targets, mode.largest_target, mode.multisampled);
        bins_.columns = divide_up(mode.width, tile_.width);
        bins_.rows = divide_up(mode.height, tile_.height);
        bins_.tiles.resize(size_t{bins_.columns} * bins_.rows);
        const size_t tiles = bins_.tiles.size() * bins_.layers;
        const size_t list_bytes = align_up(tiles * kTileListBytes, kPageBytes) + kSpareListBytes;
        if (submit_.tile_lists_size < list_bytes || submit_.tile_lists % kPageBytes)
            fault("the memory for tile lists is too small, or misaligned");
        machine_.memory.writable(submit_.tile_lists, submit_.tile_lists_size, "the tile lists");
        std::ranges::fill(machine_.memory.writable(submit_.tile_lists, list_bytes, "the tile lists"),
                          kPoison >> 24);
        std::ranges::fill(
            machine_.memory.writable(submit_.tile_states, tiles * kTileStateBytes, "the tile states"),
            kPoison >> 24);
    }

    bool take_state(const Packet& packet) {
        if (const auto stencil = packet.as<StencilMode>()) {
            for (unsigned face : SetBits(stencil->for_front | stencil->for_back << 1))
                state_.stencil[face] = stencil;
        } else if (const auto blend = packet.as<BlendMode>()) {
            for (unsigned target : SetBits(blend->targets))
                state_.blend[target] = blend;
        } else if (const auto bases = packet.as<DrawBases>()) {
            bases_ = *bases;
        } else {
            shaders_ = packet.is<ShaderState>() ? nullptr : shaders_;
            return state_.take(packet) || take_flags<NoFlatVaryings, FlatVaryings>(packet, state_.flat) ||
                   take_flags<NoLinearVaryings, LinearVaryings>(packet, state_.linear) ||
                   take_flags<NoCentroidVaryings, CentroidVaryings>(packet, state_.centroid);
        }
        return true;
    }

    bool take_capture(const Packet& packet) {
        if (const auto mode = packet.as<CaptureMode>()) {
            if (has_uncounted_capture_)
                fault("the capture mode changes without a CountCaptured after its last draw");
            runs_.clear();
            for (uint32_t index = 0; mode->enabled && index < mode->runs; ++index)
                runs_.push_back(machine_.usage.decode<CaptureRun>(packet.bytes + CaptureMode::kBytes +
                                                                  index * CaptureRun::kBytes));
            if (!runs_.empty() && runs_[0].first_row == kRowsInSector)
                fault("the first captured run starts at the second sector");
        } else if (const auto buffer = packet.as<CaptureBuffer>()) {
            capture_buffers_[buffer->buffer] = buffer;
        } else if (const auto store = packet.as<StorePrimitiveCounts>()) {
            pack(
                counts_,
                machine_.memory.writable(store->address, PrimitiveCounts::kBytes, "primitive counts").data());
        } else if (packet.is<CountCaptured>()) {
            has_uncounted_capture_ = false;
        } else {
            return packet.is<FlushCaptured>() || packet.is<WaitForCapture>();
        }
        return true;
    }

    bool take_draw(const Packet& packet) {
        if (const auto arrays = packet.as<DrawArrays>())
            draw({arrays->primitive, arrays->count, arrays->first});
        else if (const auto many = packet.as<DrawArraysInstances>())
            draw({many->primitive, many->count, many->first, many->instances});
        else if (const auto list = packet.as<DrawIndexed>())
            draw({list->primitive, list->count, list->index_offset, 1, list->index_type, list->restarts});
        else if (const auto lists = packet.as<DrawIndexedInstances>())
            draw({lists->primitive, lists->count, lists->index_offset, lists->instances, lists->index_type,
                  lists->restarts});
        else if (const auto plain = packet.as<DrawArraysIndirect>())
            draw_indirect({plain->primitive}, plain->address, plain->commands, plain->stride);
        else if (const auto indexed = packet.as<DrawIndexedIndirect>())
            draw_indirect({.primitive = indexed->primitive,
                           .index_type = indexed->index_type,
                           .restarts = indexed->restarts},
                          indexed->address, indexed->commands, indexed->stride);
        else
            return false;
        return true;
    }

    void draw_indirect(DrawCall call, uint32_t address, uint32_t commands, uint32_t stride) {
        for (; commands; --commands, address += stride) {
            const auto word = [&](unsigned index) {
                return machine_.memory.read<uint32_t>(address + index * sizeof(uint32_t), "an indirect draw");
            };
            call.count = word(0);
            call.instances = word(1);
            call.first = word(2) << static_cast<unsigned>(call.index_type.value_or(IndexType::Byte));
            bases_ = call.index_type ? DrawBases{word(3), word(4)} : DrawBases{0, word(3)};
            draw(call);
        }
    }

    std::shared_ptr<const Shaders> read_shaders() const {
        const auto& [attribute_count, start] = state_.get<ShaderState>();
        const auto shaders = std::make_shared<Shaders>();
        shaders->record = machine_.read<ShaderRecord>(start, "a shader record");
        uint32_t address = start + ShaderRecord::kBytes;
        for (Shader* shader : {&shaders->fragment, &shaders->vertex, &shaders->coordinate}) {
            *shader = load_shader(machine_, machine_.read<ShaderStart>(address, "a shader record"));
            address += ShaderStart::kBytes;
        }
        for (; shaders->attributes.size() < attribute_count; address += AttributeRecord::kBytes)
            shaders->attributes.push_back(machine_.read<AttributeRecord>(address, "an attribute record"));
        if (attribute_count > kMostAttributes || shaders->record.varyings > kMostVaryings)
            fault("a shader record has too many attributes or varyings");
        if (std::ranges::none_of(shaders->attributes, &AttributeRecord::coordinate_rows))
            fault("the coordinate shader reads no attribute");
        return shaders;
    }

    // The vertices of each strip. An index outside the buffer is 0.
    std::vector<std::vector<uint32_t>> read_strips(const DrawCall& call) const {
        std::vector<std::vector<uint32_t>> strips(1);
        const unsigned bytes = 1 << static_cast<unsigned>(call.index_type.value_or(IndexType::Byte));
        for (uint32_t position = 0; position < call.count; ++position) {
            if (!call.index_type) {
                strips.back().push_back(call.first + position);
                continue;
            }
            const auto& buffer = state_.get<IndexBuffer>();
            const uint64_t offset = call.first + uint64_t{position} * bytes;
            uint32_t index = 0;
            if (offset + bytes <= buffer.size)
                std::memcpy(&index,
                            machine_.memory.readable(buffer.address + offset, bytes, "an index").data(),
                            bytes);
            if (call.restarts && index == low_bits(8 * bytes))
                strips.emplace_back();
            else
                strips.back().push_back(index + bases_.vertex);
        }
        return strips;
    }

    void assemble_instances(const DrawCall& call, BinnedDraw& draw) const {
        const bool first_provokes = state_.get<RasterMode>().first_vertex_provokes;
        std::unordered_map<uint32_t, uint32_t> places;
        std::vector<uint32_t> indices;
        std::vector<BinnedPrimitive> primitives;
        for (const std::vector<uint32_t>& strip : read_strips(call)) {
            for (const Corners& corners : assemble(topology_of(call.primitive), strip.size())) {
                BinnedPrimitive primitive{corners.count, {}, 0, static_cast<uint32_t>(primitives.size())};
                for (unsigned corner = 0; corner < corners.count; ++corner) {
                    const auto [place, is_new] =
                        places.try_emplace(strip[corners.at[corner]], indices.size());
                    if (is_new)
                        indices.push_back(place->first);
                    primitive.vertices[corner] = place->second;
                }
                primitive.provoking =
                    primitive.vertices[first_provokes ? corners.first_provoking : corners.count - 1];
                primitives.push_back(primitive);
            }
        }
        for (uint32_t instance = 0; instance < call.instances; ++instance) {
            const auto start = static_cast<uint32_t>(draw.vertices.size());
            for (uint32_t index : indices)
                draw.vertices.push_back({index, instance});
            for (const auto& [count, vertices, provoking, id] : primitives)
                draw.primitives.push_back({count,
                                           {start + vertices[0], start + vertices[1], start + vertices[2]},
                                           start + provoking,
                                           id});
        }
    }

    void draw(const DrawCall& call) {
        const auto& cache = state_.get<VertexCacheSize>();
        if (std::min(cache.binning, cache.rendering) < 2 || std::max(cache.binning, cache.rendering) > 4)
            fault("the vertex cache must have 2 to 4 batches");
        shaders_ = shaders_ ? shaders_ : read_shaders();
        BinnedDraw& draw = bins_.draws.emplace_back(BinnedDraw{state_, shaders_, bases_.instance});
        assemble_instances(call, draw);
        bases_ = {};
        draw.coordinates = shade_vertices(machine_, draw, true);
        has_uncounted_capture_ = !runs_.empty();
        const auto& raster = state_.get<RasterMode>();
        for (const BinnedPrimitive& primitive : draw.primitives) {
            ++counts_.generated;
            if (!runs_.empty())
                capture(draw, primitive);
            // Points and lines face the front.
            if (raster.draws_front || (raster.draws_back && primitive.count == 3))
                bin(draw, primitive);
        }
    }

    void capture(const BinnedDraw& draw, const BinnedPrimitive& primitive) {
        std::array<uint32_t, kCaptureBuffers> needed{};
        for (const CaptureRun& run : runs_) {
            if (run.first_row + run.rows > draw.coordinates.rows)
                fault("a captured run is outside the coordinate shader's rows");
            needed[run.buffer] += primitive.count * run.rows * sizeof(uint32_t);
            if (needed[run.buffer] > DrawState::given(capture_buffers_[run.buffer], "CaptureBuffer").size)
                return;
        }
        ++counts_.captured;
        for (uint32_t vertex : std::span(primitive.vertices).first(primitive.count)) {
            for (const CaptureRun& run : runs_) {
                CaptureBuffer& buffer = *capture_buffers_[run.buffer];
                const uint32_t bytes = run.rows * sizeof(uint32_t);
                std::memcpy(machine_.memory.writable(buffer.address, bytes, "a captured vertex").data(),
                            draw.coordinates[vertex] + run.first_row, bytes);
                buffer.address += bytes;
                buffer.size -= bytes;
            }
        }
    }

    void bin(BinnedDraw& draw, const BinnedPrimitive& primitive) {
        const auto& window = state_.get<ClipWindow>();
        if (!window.width || !window.height)
            return;
        std::array<double, 2> least{static_cast<double>(window.x), static_cast<double>(window.y)},
            greatest{least[0] + window.width - 1, least[1] + window.height - 1};
        const double reach =
            width_of(draw, primitive, draw.coordinates[primitive.vertices[0]] + kCoordinateRows) / 2 + 1;
        const bool is_clipped = outline_of(draw, primitive).is_clipped;
        for (unsigned axis = 0; !is_clipped && axis < 2; ++axis) {
            double low = HUGE_VAL, high = -HUGE_VAL;
            for (uint32_t vertex : std::span(primitive.vertices).first(primitive.count)) {
                const double place = window_position(state_, draw.coordinates[vertex] + kBinnedX)[axis];
                low = std::min(low, place);
                high = std::max(high, place);
            }
            least[axis] = std::max(least[axis], std::floor(low - reach));
            greatest[axis] = std::min(greatest[axis], high + reach);
        }
        for (auto row = static_cast<uint32_t>(least[1] / tile_.height);
             row < bins_.rows && row * tile_.height <= greatest[1]; ++row) {
            for (auto column = static_cast<uint32_t>(least[0] / tile_.width);
                 column < bins_.columns && column * tile_.width <= greatest[0]; ++column)
                bins_.tiles[row * bins_.columns + column].push_back({&draw, &primitive});
        }
    }

    Machine& machine_;
    const kernel::SubmitLists& submit_;
    Phase phase_ = Phase::New;
    Bins bins_;
    Size tile_;
    DrawState state_;
    std::shared_ptr<const Shaders> shaders_;
    DrawBases bases_;
    std::vector<CaptureRun> runs_;
    std::array<std::optional<CaptureBuffer>, kCaptureBuffers> capture_buffers_;
    bool has_uncounted_capture_ = false;
    PrimitiveCounts counts_;
};

} // namespace

Bins run_binner(Machine& machine, const kernel::SubmitLists& submit) {
    return Binner(machine, submit).run();
}

} // namespace tepui::virtual_gpu::videocore6

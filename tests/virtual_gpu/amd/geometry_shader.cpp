// A geometry shader reads the vertex shader's outputs from shared memory, and writes its own to a ring.

#include "virtual_gpu/amd/vertices.h"

namespace tepui::amd {

namespace {

constexpr unsigned kLanes = 64;
// The ring interleaves the words of this many invocations.
constexpr unsigned kRingGroup = 16;
enum Scalar { UserAddress = 0, RingOffset = 2, WaveInfo = 3, ScratchOffset = 5, FirstUserData = 8 };
enum VectorInput { PrimitiveId = 2, InvocationId = 3, VertexId = 5, InstanceId = 8 };
constexpr unsigned kOffsetRegisters[] = {0, 1, 4};

class GeometryStage final : public GraphicsStage {
public:
    GeometryStage(Engine& engine, uint32_t instance)
        : GraphicsStage(engine), resources_(engine[reg::kSpiShaderPgmRsrc2Gs]), instance_(instance),
          wave_(engine.memory, engine.usage, *this, kLanes, engine[reg::kSpiShaderPgmRsrc1Gs]),
          shared_(resources_.lds_bytes) {
        const VgtGsInstanceCnt count = engine[reg::kVgtGsInstanceCnt];
        invocations = count.enable ? std::max(count.count, 1u) : 1;
        wave_.shared = shared_;
        // Waves take turns in the ring, so a shader cannot count on its start.
        const uint64_t wave_bytes = uint64_t{engine[reg::kVgtGsvsRingItemsize]} * kLanes * sizeof(uint32_t);
        if (wave_bytes * kEngineCount >
            (wave_bytes ? uint64_t{engine[reg::kVgtGsvsRingSize]} << kAddressShift : 0))
            fault("the ring is too small for a wave of the geometry shader in each engine");
        ring_offset_ = wave_bytes;
    }

    void run(std::span<const std::vector<uint32_t>> primitives, uint32_t first_id) {
        const uint32_t corners = primitives[0].size(), vertices = primitives.size() * corners,
                       threads = primitives.size() * invocations;
        // The shader must enable its lanes.
        wave_.start(engine_.shifted_address(reg::kSpiShaderPgmEs[0], reg::kSpiShaderPgmEs[1]), 0);
        engine_.load_user_data(wave_, reg::kSpiShaderUserDataAddrGs, 2, UserAddress);
        engine_.load_user_data(wave_, reg::kSpiShaderUserDataGs,
                               resources_.user_sgprs + 32 * resources_.user_sgprs_32, FirstUserData);
        wave_.set_scalar(RingOffset, ring_offset_);
        wave_.set_scalar(WaveInfo,
                         to_word(MergedWaveInfo{.vertices = vertices, .primitives = threads, .waves = 1}));
        if (resources_.scratch)
            wave_.set_scalar(ScratchOffset, engine_.scratch_offset(reg::kSpiTmpringSize, 0));
        for (unsigned lane = 0; lane < vertices; ++lane)
            wave_.target(VertexId)[lane] = primitives[lane / corners][lane % corners];
        if (resources_.vertex_inputs == InstanceId - VertexId)
            wave_.target(InstanceId).fill(instance_);
        for (unsigned lane = 0; lane < threads; ++lane) {
            wave_.target(PrimitiveId)[lane] = first_id + lane / invocations;
            wave_.target(InvocationId)[lane] = lane % invocations;
            for (unsigned corner = 0; corner < corners; ++corner)
                write_bits(&wave_.target(kOffsetRegisters[corner / 2])[lane], corner % 2 * 16, 16,
                           (lane / invocations * corners + corner) * engine_[reg::kVgtEsgsRingItemsize]);
        }
        strips_ = {};
        is_done_ = false;
        engine_.hardware.programs.run_together({&wave_, 1});
        if (!is_done_)
            fault("a geometry shader ends without saying so");
        engine_.count(&Statistics::vertex_invocations, vertices);
        engine_.count(&Statistics::geometry_invocations, threads);
    }

    // Each vertex is named by its first word in the ring.
    Primitives emitted(unsigned stream) const {
        constexpr hal::Topology kTopologies[] = {hal::Topology::Points, hal::Topology::LineStrip,
                                                 hal::Topology::TriangleStrip, hal::Topology::Triangles};
        const uint32_t most = engine_[reg::kVgtGsMaxVertOut],
                       lane_words = engine_[reg::kVgtGsVertItemsize[stream]] * most;
        const uint32_t start = ring_offset_ / sizeof(uint32_t) +
                               (stream ? engine_[reg::kVgtGsvsRingOffset[stream - 1]] * kLanes : 0);
        Primitives primitives;
        for (unsigned lane = 0; lane < kLanes; ++lane) {
            uint32_t vertex = 0;
            for (uint32_t length : strips_[stream][lane]) {
                std::vector<uint32_t> ids;
                for (; length > 0 && vertex < most; --length)
                    ids.push_back(start + (lane / kRingGroup * lane_words + vertex++) * kRingGroup +
                                  lane % kRingGroup);
                primitives.add(kTopologies[static_cast<unsigned>(engine_[reg::kVgtGsOutPrimType].type)], ids);
            }
        }
        return primitives;
    }

    uint32_t invocations;

private:
    void emit(const Wave& wave, unsigned stream, bool emits, bool cuts) override {
        is_done_ |= !emits && !cuts;
        for (unsigned lane : SetBits(wave.exec())) {
            std::vector<uint32_t>& lengths = strips_[stream][lane];
            if (lengths.empty())
                lengths.push_back(0);
            lengths.back() += emits;
            if (cuts)
                lengths.push_back(0);
        }
    }

    const GeometryResources2 resources_;
    const uint32_t instance_;
    Wave wave_;
    std::vector<uint8_t> shared_;
    std::array<std::array<std::vector<uint32_t>, kLanes>, kStreamCount> strips_; // the length of each
    uint32_t ring_offset_ = 0;
    bool is_done_ = false;
};

} // namespace

void run_geometry_shader(Engine& engine, const std::vector<std::vector<uint32_t>>& primitives,
                         uint32_t instance, FunctionRef<void(const Primitives&, unsigned stream)> take) {
    if (primitives.empty())
        return;
    GeometryStage stage(engine, instance);
    const VgtGsOnchipCntl limits = engine[reg::kVgtGsOnchipCntl];
    const uint32_t corners = primitives[0].size();
    const size_t step = std::max(std::min({std::min(kLanes, limits.vertices) / corners, limits.primitives,
                                           kLanes / stage.invocations}),
                                 1u);
    for (size_t first = 0; first < primitives.size(); first += step) {
        stage.run(std::span(primitives).subspan(first, std::min(step, primitives.size() - first)), first);
        for (unsigned stream = 0; stream < kStreamCount; ++stream) {
            const Primitives emitted = stage.emitted(stream);
            engine.count(&Statistics::geometry_primitives, emitted.corners.size());
            take(emitted, stream);
        }
    }
}

} // namespace tepui::amd

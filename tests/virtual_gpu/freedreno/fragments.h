#pragma once

#include "virtual_gpu/core/rasterizer.h"
#include "virtual_gpu/freedreno/targets.h"
#include "virtual_gpu/freedreno/vertices.h"

namespace tepui::virtual_gpu::adreno {

// What the fragments of a primitive share. Its vertices last until the next flush.
struct Facet {
    std::array<Vertex, 3> vertices;
    Vertex provoking;
    uint32_t id = 0, layer = 0;
    bool is_point = false;
    std::optional<std::array<float, 2>> depth_range;
};

// Gathers quads into waves, runs the fragment shader, and gives its results to the targets.
class Fragments final : private VaryingSource {
public:
    Fragments(Engine& engine, Targets& targets, std::span<const SamplePosition> samples);

    void add(const Quad& quad, const Facet& facet);
    void flush();

private:
    struct Pending {
        Facet facet;
        int32_t x, y;
        hal::Face face;
        std::array<uint32_t, 4> coverage;
        std::array<std::array<float, 4>, 4> depths; // by pixel and sample
    };
    struct Barycentric {
        uint32_t first_register;
        bool is_linear;
        enum At : uint8_t { Centre, Centroid, Sample } at;
    };

    uint32_t interpolate(unsigned lane, uint32_t word, float i, float j) const override;
    uint32_t flat(unsigned lane, uint32_t word) const override;
    uint32_t fixed_varying(const Facet& facet, uint32_t word) const;

    void read_inputs();
    void set_input(uint32_t number, unsigned lane, uint32_t value, bool is_half = false);
    void enqueue(const Quad& quad, const Pending& pending, uint32_t sample);
    void run_prefetches();
    Rgba color(uint32_t output, unsigned lane) const;
    void finish(const Pending& pending, unsigned lane);

    struct Input {
        uint32_t number, value;
        uint8_t lane;
        bool is_half;
    };

    Engine& engine_;
    Targets& targets_;
    const std::span<const SamplePosition> samples_;
    Stage stage_;
    Wave wave_;
    const ValueRegisters values_;
    const SampleRegisters coordinates_;
    const ShaderOutputs outputs_;
    const BlendControl blending_;
    const AlphaTest alpha_test_;
    const VaryingCount varying_count_;
    const bool tests_early_, is_per_sample_, front_is_positive_, has_coordinates_at_sample_;
    uint32_t coordinate_mask_ = 0;
    bool inverts_point_coordinates_ = false, has_second_color_ = false;
    std::vector<Barycentric> barycentrics_;
    std::array<std::pair<ColorOutput, NumberKind>, hal::kMaxColorAttachments> colors_{};
    std::array<uint32_t, 8> interpolation_{}, point_coordinates_{};
    std::array<uint32_t, 4> unused_varyings_{};

    std::vector<Pending> pending_;
    std::vector<Input> inputs_;
    std::array<std::array<float, 2>, kWaveLanes> centre_weights_{};
};

} // namespace tepui::virtual_gpu::adreno

#pragma once

#include "virtual_gpu/amd/targets.h"
#include "virtual_gpu/amd/vertices.h"
#include "virtual_gpu/core/rasterizer.h"

namespace tepui::amd {

struct Primitive {
    std::array<const Vertex*, 3> vertices{};
    const Vertex* provoking = nullptr;
    unsigned count = 0;
    uint32_t layer = 0, viewport = 0;
    bool is_mirrored = false; // the second half of a rectangle
};

// Gathers quads into waves, shades them, and tests and writes their samples.
class PixelStage final : public GraphicsStage {
public:
    explicit PixelStage(Engine& engine);

    std::vector<virtual_gpu::SamplePosition> coverage_positions() const;
    // The primitive's vertices must last until a flush.
    void add(const Primitive& primitive, const virtual_gpu::Quad& quad);
    void flush();

private:
    static constexpr unsigned kMaxSamples = 8;

    struct Pixel {
        SampleAddress at;
        uint32_t coverage;
        std::array<float, kMaxSamples> depths;
    };
    struct WaitingQuad {
        Primitive primitive;
        bool is_front;
        std::array<Pixel, 4> pixels;
    };
    struct Output {
        ColorTarget target;
        unsigned slot; // of its export
        ExportFormat format;
    };

    void find_outputs();
    void start_wave();
    void queue(const WaitingQuad& waiting, const virtual_gpu::Quad& quad);
    void load_inputs(const WaitingQuad& waiting, const virtual_gpu::Quad& quad, unsigned pixel,
                     unsigned lane);
    uint32_t test(const WaitingQuad& quad, const Pixel& pixel, std::optional<float> depth,
                  std::optional<uint8_t> reference);
    void finish(const WaitingQuad& quad, Pixel pixel, unsigned lane);
    virtual_gpu::Rgba exported_color(unsigned slot, ExportFormat format, unsigned lane) const;
    bool has_room_for_exports() const;
    void take_export(const Wave& wave, const Export& data) override;
    std::array<uint32_t, 3> input(unsigned lane, unsigned input, unsigned component) const override;

    const DbShaderControl control_;
    const bool front_is_positive_, counts_samples_, alpha_to_mask_;
    const unsigned samples_;
    const bool is_multisampled_;
    unsigned shaded_samples_ = 1;
    bool overrasterizes_ = false; // any covered sample counts as the targets' only one
    bool tests_early_ = false, runs_shader_ = false, is_resolve_ = false, clamps_depth_ = true;
    std::vector<virtual_gpu::SamplePosition> positions_;
    DepthTarget depth_;
    std::vector<Output> outputs_;

    std::optional<Wave> wave_;
    uint32_t enabled_inputs_ = 0, placed_inputs_ = 0;
    SpiBarycCntl barycentrics_;
    SpiInterpControl interpolation_;
    std::vector<SpiPsInputCntl> inputs_;
    std::vector<WaitingQuad> waiting_;
    std::array<std::array<Lanes, 4>, kDepthTarget + 1> exports_;
    uint64_t valid_lanes_ = 0;
    bool has_ended_exports_ = false;
};

} // namespace tepui::amd

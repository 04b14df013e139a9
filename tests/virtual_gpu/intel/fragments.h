#pragma once

#include "virtual_gpu/core/rasterizer.h"
#include "virtual_gpu/intel/targets.h"
#include "virtual_gpu/intel/vertices.h"

namespace tepui::intel::model {

struct Primitive {
    std::array<const Vertex*, 3> corners;
    unsigned count;
    const Vertex* provoking;
    uint32_t number;
    uint32_t viewport = 0, layer = 0;
};

// Gathers a primitive's quads into threads, and serves what those send.
class Fragments final : public Environment {
public:
    explicit Fragments(const Machine& gpu);

    const std::vector<virtual_gpu::SamplePosition>& sample_positions() const { return positions_; }
    double depth_unit(double depth) const { return tester_.unit(depth); }
    void add(const Primitive& primitive, const virtual_gpu::Quad& quad);
    void flush(const Primitive& primitive);
    void send(const Request& request) override;

private:
    // A quad, or one sample of it.
    struct Slot : virtual_gpu::Quad {
        uint32_t sample = 0;
        std::array<uint32_t, 4> rasterized{}; // the coverage before any test
        uint8_t tested = 0;                   // a bit for each pixel
    };
    struct Weights {
        std::array<float, 2> perspective, linear;
        float depth, w;
    };
    // Writes a target's texels. A clear gives each the same bytes, so the last ones are kept.
    struct Writer {
        virtual_gpu::ColorWrite state;
        std::optional<Color> last_color;
        std::array<uint8_t, sizeof(Color)> last_bytes{};

        void write(const Rgba& color, const Rgba& second_color, std::span<uint8_t> texel);
    };
    struct Output {
        Rgba color{}, second_color{};
        std::optional<float> depth;
        std::optional<uint8_t> stencil;
    };

    virtual_gpu::SamplePosition position(unsigned lane, PixelPlace place) const;
    Weights weights(unsigned lane, virtual_gpu::SamplePosition at) const;
    void fill_header(Thread& thread) const;
    unsigned fill_pixel_values(Thread& thread, unsigned lanes) const;
    void fill_attributes(Thread& thread, unsigned first) const;
    void interpolate(const Request& request) const;

    hal::Face face(const Slot& slot) const {
        return slot.is_positive != front_is_negative_ ? hal::Face::Front : hal::Face::Back;
    }
    Texel texel(const Slot& slot, unsigned pixel) const;
    void test(Slot& slot, unsigned pixel, const Output& output);
    uint32_t alpha_coverage(float alpha) const;
    std::optional<Texel> target_texel(const Surface& target, unsigned lane) const;
    void write_target(const Request& request);
    void read_target(const Request& request);

    const Windower windower_;
    const FragmentTraits traits_;
    const FragmentShader shader_;
    const DepthTester tester_;
    const bool front_is_negative_;
    const uint32_t sample_mask_;
    BlendState blend_;
    std::vector<virtual_gpu::SamplePosition> positions_;
    bool shades_ = false, tests_early_ = true;
    std::shared_ptr<const Program> narrow_, wide_;
    std::map<uint32_t, Writer> writers_;               // by target
    std::map<uint32_t, DepthRangeState> depth_ranges_; // by viewport
    const Primitive* primitive_ = nullptr;
    std::vector<Slot> slots_;
    uint64_t passed_ = 0;
};

} // namespace tepui::intel::model

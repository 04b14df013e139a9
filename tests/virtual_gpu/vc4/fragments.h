#pragma once

#include "virtual_gpu/vc4/processor.h"
#include "virtual_gpu/vc4/vertices.h"

namespace tepui::vc4 {

constexpr uint32_t kMaxDepth = 0xffffff;

// The contents of all the frame's tiles at once. Depth is in the upper 24 bits.
struct Tiles {
    size_t index(int32_t x, int32_t y) const { return size_t{area.width} * (y - area.y) + (x - area.x); }

    hal::Rect area;
    std::vector<uint32_t> color, depth_stencil;
};

// Runs a draw's fragment shader on four quads at a time.
class FragmentProcessor final : public Processor {
public:
    FragmentProcessor(const Draw& draw, Tiles& tiles, const virtual_gpu::Memory& memory,
                      virtual_gpu::Usage& usage);

    void draw_primitive(const virtual_gpu::RasterSetup& setup, std::span<const ShadedVertex* const> corners);

private:
    static constexpr unsigned kQuadSize = 4;

    void add(const virtual_gpu::Quad& quad);
    void shade();
    Vector read_varying();
    void set_up_stencil(uint32_t word);
    void test_depth(const Vector& depths);
    Vector read_peripheral(Read source, File file) override;
    void write_peripheral(Write target, File file, const Vector& value, LaneMask lanes) override;
    Vector load_color() override;
    unsigned generated_varyings() const { return corners_.size() == 1 ? 2 : corners_.size() == 2; }

    const Draw& draw_;
    Tiles& tiles_;
    virtual_gpu::Usage& usage_;
    std::span<const ShadedVertex* const> corners_;
    std::array<virtual_gpu::Fragment, kLanes> fragments_;
    Vector x_{}, y_{}, w_{}, z_{};
    unsigned lane_count_ = 0, varyings_read_ = 0;
    LaneMask covered_ = 0;
    bool is_reverse_ = false, has_written_color_ = false;
    hal::DepthStencilState tests_;
};

} // namespace tepui::vc4

// Rasterises a draw's primitives in a tile, and gathers their quads four to a thread.

#include "tepui/sample_positions.h"
#include "util/bits.h"
#include "virtual_gpu/v3d/fragment_thread.h"

#include <cmath>

namespace tepui::virtual_gpu::videocore6 {
namespace {

constexpr unsigned kSubpixelBits = 6, kQuadLanes = 4;
constexpr uint32_t kAllSamples = (1 << kSamples) - 1;
// How far a depth may be outside its planes and not be cut.
constexpr double kDepthTolerance = 0x1p-22;

SamplePosition position_of(unsigned sample) {
    const auto [x, y] = hal::sample_position(kSamples, sample);
    return {static_cast<double>(x) / hal::kSampleGrid, static_cast<double>(y) / hal::kSampleGrid};
}

// The centre, if two opposite samples are covered.
SamplePosition centroid_of(uint32_t coverage) {
    if (!coverage || (coverage & 0b1001) == 0b1001 || (coverage & 0b0110) == 0b0110)
        return {};
    return position_of(coverage & 1 ? 0 : coverage & 4 ? 2 : std::countr_zero(coverage));
}

hal::Rect overlap(const hal::Rect& area, const ClipWindow& window) {
    const int64_t left = std::max<int64_t>(area.x, window.x), top = std::max<int64_t>(area.y, window.y);
    const int64_t right = std::min(area.x + area.width, window.x + window.width),
                  bottom = std::min(area.y + area.height, window.y + window.height);
    return {static_cast<int32_t>(left), static_cast<int32_t>(top),
            static_cast<uint32_t>(std::max<int64_t>(right - left, 0)),
            static_cast<uint32_t>(std::max<int64_t>(bottom - top, 0))};
}

class Rasterizer {
public:
    Rasterizer(Machine& machine, Tile& tile, const BinnedDraw& draw)
        : machine_(machine), draw_(draw), raster_(draw.state.get<RasterMode>()),
          operations_(machine.memory, tile, draw.state),
          has_samples_(raster_.multisampled && tile.samples > 1),
          sample_mask_(has_samples_ ? draw.state.get<SampleMode>().mask : kAllSamples) {
        setup_.bounds = overlap(tile.area(), draw.state.get<ClipWindow>());
        setup_.subpixel_bits = kSubpixelBits;
        setup_.cull_positive = !(raster_.front_is_negative ? raster_.draws_back : raster_.draws_front);
        setup_.cull_negative = !(raster_.front_is_negative ? raster_.draws_front : raster_.draws_back);
        setup_.line_shape =
            raster_.lines_are_rectangles || has_samples_ ? LineShape::Rectangle : LineShape::HalfOpen;
        if (has_samples_)
            setup_.samples = {position_of(0), position_of(1), position_of(2), position_of(3)};
        if (raster_.draws_edges)
            setup_.polygon_mode.fill(raster_.draws_corners ? hal::PolygonMode::Point
                                                           : hal::PolygonMode::Line);
        if (raster_.has_depth_bias) {
            const auto& bias = draw.state.get<DepthBias>();
            bias_units_ = std::bit_cast<float>(bias.units);
            has_float_depth_ = tile.mode.depth_type == DepthType::Float32;
            setup_.depth_bias_slope = std::bit_cast<float>(bias.slope);
            setup_.depth_bias_clamp = bias.limit;
        }
    }

    void draw(const BinnedPrimitive& primitive) {
        Outline outline = outline_of(draw_, primitive);
        const auto& limits = draw_.state.get<DepthPlanes>();
        std::array<PlaneDistances, 2> planes{};
        for (unsigned corner = 0; corner < primitive.count; ++corner) {
            auto& [x, y, z, w] = outline.corners[corner];
            planes[0][corner] = z - (limits.least - kDepthTolerance) * w;
            planes[1][corner] = (limits.greatest + kDepthTolerance) * w - z;
            if (outline.is_clipped)
                continue;
            const uint32_t* rows = draw_.shaded[primitive.vertices[corner]];
            const auto [window_x, window_y] = window_position(draw_.state, rows + kScreenX);
            const double shaded_w = 1 / double{std::bit_cast<float>(rows[kInverseW])};
            outline.corners[corner] = {window_x * shaded_w, window_y * shaded_w,
                                       std::bit_cast<float>(rows[kScreenZ]) * shaded_w, shaded_w};
        }
        setup_.depth_bias =
            bias_units_ ? bias_units_ * depth_unit(std::span(outline.corners).first(primitive.count)) : 0;
        setup_.point_size = setup_.line_width =
            width_of(draw_, primitive, draw_.shaded[primitive.vertices[0]] + kVertexRows);
        rasterize(setup_, std::span(outline.corners).first(primitive.count), planes, [&](const Quad& quad) {
            if (!has_samples_ || !draw_.shaders->record.shades_each_sample)
                return add(primitive, quad, std::nullopt);
            for (unsigned sample = 0; sample < kSamples; ++sample)
                add(primitive, quad, sample);
        });
    }

    void flush() {
        for (unsigned lane = filled_; lane < kLanes; ++lane)
            pixels_[lane].primitive = nullptr;
        if (std::exchange(filled_, 0))
            shade_pixels(machine_, draw_, operations_, pixels_);
    }

private:
    // That of 24 bits, even for a depth of 16.
    double depth_unit(std::span<const std::array<double, 4>> corners) const {
        int exponent = 0;
        double deepest = 0;
        for (const auto& [x, y, z, w] : corners)
            deepest = std::fmax(deepest, z / w);
        std::frexp(deepest, &exponent);
        return std::ldexp(1.0, (has_float_depth_ ? exponent : 0) - 24);
    }

    void add(const BinnedPrimitive& primitive, const Quad& quad, std::optional<unsigned> sample) {
        for (unsigned lane = 0; lane < filled_; lane += kQuadLanes) {
            if (std::cmp_equal(pixels_[lane].x, quad.x) && std::cmp_equal(pixels_[lane].y, quad.y))
                flush();
        }
        uint32_t any = 0;
        for (unsigned index = 0; index < kQuadLanes; ++index) {
            const Fragment& fragment = quad.fragments[index];
            Pixel& pixel = pixels_[filled_ + index];
            pixel.primitive = &primitive;
            pixel.x = quad.x + index % 2;
            pixel.y = quad.y + index / 2;
            pixel.is_back = primitive.count == 3 && quad.is_positive == raster_.front_is_negative;
            pixel.coverage =
                (has_samples_ ? fragment.coverage : fragment.coverage * kAllSamples) & sample_mask_;
            pixel.center = pixel.centroid = fragment;
            for (unsigned each = 0; each < kSamples; ++each)
                pixel.depths[each] = has_samples_ ? quad.depth_at(index, setup_.samples[each]) : fragment.z;
            if (sample) {
                pixel.sample = *sample;
                pixel.position = setup_.samples[*sample];
                pixel.coverage &= 1 << *sample;
                pixel.center = pixel.centroid = quad.at(index, pixel.position);
            } else if (has_samples_ && fragment.coverage != kAllSamples) {
                pixel.centroid = quad.at(index, centroid_of(fragment.coverage));
            }
            if (!draw_.shaders->record.fragment_writes_depth)
                pixel.coverage = operations_.test(pixel, pixel.coverage, std::nullopt);
            any |= pixel.coverage;
        }
        filled_ += any ? kQuadLanes : 0;
        if (filled_ == kLanes)
            flush();
    }

    Machine& machine_;
    const BinnedDraw& draw_;
    const RasterMode& raster_;
    PixelOperations operations_;
    const bool has_samples_;
    const uint32_t sample_mask_;
    RasterSetup setup_;
    std::array<Pixel, kLanes> pixels_;
    unsigned filled_ = 0;
    double bias_units_ = 0;
    bool has_float_depth_ = false;
};

} // namespace

void draw_in_tile(Machine& machine, Tile& tile, std::span<const ListEntry> entries) {
    Rasterizer rasterizer(machine, tile, *entries[0].draw);
    for (const ListEntry& entry : entries)
        rasterizer.draw(*entry.primitive);
    rasterizer.flush();
}

} // namespace tepui::virtual_gpu::videocore6

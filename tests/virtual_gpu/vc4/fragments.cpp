#include "virtual_gpu/vc4/fragments.h"

#include "util/bits.h"
#include "virtual_gpu/core/pixel_tests.h"

#include <algorithm>

namespace tepui::vc4 {

namespace {

using namespace virtual_gpu;

constexpr unsigned kStencilBits = 8;

hal::StencilOp decode(StencilOp op) {
    return op == StencilOp::Zero   ? hal::StencilOp::Zero
           : op == StencilOp::Keep ? hal::StencilOp::Keep
                                   : static_cast<hal::StencilOp>(op);
}

template <typename Function>
Vector each_lane(Function function) {
    Vector vector;
    for (unsigned lane = 0; lane < kLanes; ++lane)
        vector[lane] = function(lane);
    return vector;
}

} // namespace

FragmentProcessor::FragmentProcessor(const Draw& draw, Tiles& tiles, const Memory& memory, Usage& usage)
    : Processor(draw.pipeline->fragment, memory), draw_(draw), tiles_(tiles), usage_(usage) {
    const Configuration& configuration = draw.state.configuration;
    if (configuration.early_z && configuration.depth_compare != Compare::Less &&
        configuration.depth_compare != Compare::LessEqual)
        fault("early Z keeps what is nearer, and the depth test does not");
}

void FragmentProcessor::draw_primitive(const RasterSetup& setup,
                                       std::span<const ShadedVertex* const> corners) {
    std::array<WindowVertex, 3> positions;
    std::ranges::transform(corners, positions.begin(), &ShadedVertex::position);
    corners_ = corners;
    rasterize(setup, std::span(positions).first(corners.size()), [this](const Quad& quad) { add(quad); });
    shade();
}

void FragmentProcessor::add(const Quad& quad) {
    is_reverse_ = corners_.size() == 3 && quad.is_positive == draw_.state.configuration.forward_is_clockwise;
    for (unsigned pixel = 0; pixel < kQuadSize; ++pixel) {
        const unsigned lane = lane_count_++;
        const Fragment& fragment = fragments_[lane] = quad.fragments[pixel];
        x_[lane] = quad.x + pixel % 2;
        y_[lane] = quad.y + pixel / 2;
        z_[lane] = static_cast<uint32_t>(std::clamp(fragment.z, 0.0, 1.0) * kMaxDepth + 0.5);
        w_[lane] = as_bits(1 / fragment.inverse_w);
        if (!fragment.coverage)
            continue;
        const uint32_t stored = tiles_.depth_stencil[tiles_.index(x_[lane], y_[lane])] >> kStencilBits;
        if (!draw_.state.configuration.early_z || z_[lane] <= stored)
            covered_ |= 1 << lane;
    }
    if (lane_count_ == kLanes)
        shade();
}

void FragmentProcessor::shade() {
    if (covered_) {
        for (unsigned lane = lane_count_; lane < kLanes; ++lane) {
            fragments_[lane] = fragments_[lane % kQuadSize];
            for (Vector* payload : {&x_, &y_, &z_, &w_})
                (*payload)[lane] = (*payload)[lane % kQuadSize];
        }
        const Configuration& configuration = draw_.state.configuration;
        tests_ = {true, configuration.writes_depth, static_cast<hal::CompareOp>(configuration.depth_compare)};
        varyings_read_ = 0;
        has_written_color_ = false;
        run(w_, z_);
        if (varyings_read_ != generated_varyings() + draw_.pipeline->header.varying_count)
            fault("a fragment shader ends before it has read all its varyings");
    }
    lane_count_ = covered_ = 0;
}

// The shader multiplies what it reads by W, and adds r5. A point's first two varyings and a line's first are
// coordinates on it, which the hardware generates.
Vector FragmentProcessor::read_varying() {
    const unsigned position = varyings_read_++, index = position - generated_varyings();
    float constant = 0;
    std::array<float, 3> differences{};
    if (position >= generated_varyings()) {
        if (index >= draw_.pipeline->header.varying_count)
            fault("a fragment shader reads more varyings than its record declares");
        constant = corners_.back()->varyings[index];
        const bool is_flat = uint64_t{draw_.state.flat.mask} >> index & 1;
        for (size_t corner = 0; corner < corners_.size() && !is_flat; ++corner)
            differences[corner] = corners_[corner]->varyings[index] - constant;
    }
    next_r5_ = splat(as_bits(constant));
    return each_lane([&](unsigned lane) {
        const Fragment& fragment = fragments_[lane];
        float value = fragment.weights[0] * differences[0] + fragment.weights[1] * differences[1];
        if (corners_.size() == 1 && position < generated_varyings())
            value = position == 0 ? fragment.point_coord[0] : 1 - fragment.point_coord[1];
        return as_bits(value * fragment.inverse_w);
    });
}

Vector FragmentProcessor::read_peripheral(Read source, File file) {
    if (source == Read::Varying)
        return read_varying();
    if (source == Read::PixelXOrY)
        return file == File::A ? x_ : y_;
    if (source == Read::SamplesOrReverse && file == File::B)
        return splat(is_reverse_);
    return Processor::read_peripheral(source, file);
}

void FragmentProcessor::set_up_stencil(uint32_t word) {
    const auto faces = static_cast<uint32_t>(from_word<StencilSetup>(word).faces);
    if (!faces) {
        const auto masks = usage_.decode<StencilWriteMasks>(&word);
        tests_.stencil[0].write_mask = masks.forward;
        tests_.stencil[1].write_mask = masks.reverse;
        return;
    }
    const auto setup = usage_.decode<StencilSetup>(&word);
    tests_.stencil_test = true;
    for (unsigned face : SetBits(faces))
        tests_.stencil[face] = {static_cast<hal::CompareOp>(setup.compare),
                                decode(setup.fail),
                                decode(setup.depth_fail),
                                decode(setup.pass),
                                static_cast<uint8_t>(setup.reference),
                                static_cast<uint8_t>(setup.compare_mask),
                                static_cast<uint8_t>(low_bits(1 << setup.write_bits_log2))};
}

void FragmentProcessor::test_depth(const Vector& depths) {
    if (has_written_color_)
        fault("a fragment shader writes its depth after its colour");
    const hal::Face face = is_reverse_ ? hal::Face::Back : hal::Face::Front;
    for (unsigned lane : SetBits(covered_)) {
        uint32_t& word = tiles_.depth_stencil[tiles_.index(x_[lane], y_[lane])];
        DepthStencilSample stored = {word >> kStencilBits, static_cast<uint8_t>(word)};
        if (!test_depth_stencil(tests_, face, depths[lane] & kMaxDepth, stored))
            covered_ &= ~(1 << lane);
        word = stored.depth << kStencilBits | stored.stencil;
    }
}

void FragmentProcessor::write_peripheral(Write target, File file, const Vector& value, LaneMask lanes) {
    if (target == Write::StencilSetup) {
        set_up_stencil(value[0]);
    } else if (target == Write::Depth) {
        // A lane that does not write its depth is not tested, and keeps its samples.
        const LaneMask skipped = covered_ & ~lanes;
        covered_ &= lanes;
        test_depth(value);
        covered_ |= skipped;
    } else if (target == Write::Color) {
        has_written_color_ = true;
        for (unsigned lane : SetBits(covered_ & lanes))
            tiles_.color[tiles_.index(x_[lane], y_[lane])] = value[lane];
    } else {
        Processor::write_peripheral(target, file, value, lanes);
    }
}

Vector FragmentProcessor::load_color() {
    return each_lane([this](unsigned lane) {
        return covered_ >> lane & 1 ? tiles_.color[tiles_.index(x_[lane], y_[lane])] : kPoison;
    });
}

} // namespace tepui::vc4

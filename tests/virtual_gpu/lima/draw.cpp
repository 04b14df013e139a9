#include "virtual_gpu/lima/draw.h"

#include "drivers/gpu_base/viewport.h"
#include "virtual_gpu/core/assembly.h"
#include "virtual_gpu/host/fault.h"
#include "virtual_gpu/lima/fragment_processor.h"

#include <algorithm>
#include <cmath>

namespace tepui::virtual_gpu::mali {
namespace {

constexpr uint32_t kAllChannels = 0xf;

// By Shape, and by StencilAction.
constexpr hal::Topology kTopologies[] = {
    hal::Topology::Points,      hal::Topology::Lines,     hal::Topology::LineLoop,
    hal::Topology::LineStrip,   hal::Topology::Triangles, hal::Topology::TriangleStrip,
    hal::Topology::TriangleFan, hal::Topology::Quads,     hal::Topology::QuadStrip,
    hal::Topology::Polygon,
};
constexpr hal::StencilOp kStencilOps[] = {
    hal::StencilOp::Keep,      hal::StencilOp::Replace,       hal::StencilOp::Zero,
    hal::StencilOp::Invert,    hal::StencilOp::IncrementWrap, hal::StencilOp::DecrementWrap,
    hal::StencilOp::Increment, hal::StencilOp::Decrement,
};

float from_byte(uint32_t byte) {
    return static_cast<float>(byte) / UINT8_MAX;
}

using gpu_base::intersect;

hal::StencilFace decode_stencil(Usage& usage, uint32_t word, uint32_t write_mask) {
    const auto side = usage.decode<StencilSide>(&word);
    const auto op = [](StencilAction action) { return kStencilOps[static_cast<unsigned>(action)]; };
    return {static_cast<hal::CompareOp>(side.compare),
            op(side.fail),
            op(side.depth_fail),
            op(side.pass),
            static_cast<uint8_t>(side.reference),
            static_cast<uint8_t>(side.compare_mask),
            static_cast<uint8_t>(write_mask)};
}

hal::BlendFactor decode_weight(Usage& usage, uint32_t bits) {
    using enum hal::BlendFactor;
    const auto weight = usage.decode<BlendWeight>(&bits);
    hal::BlendFactor plain = Zero;
    switch (weight.input) {
    case BlendInput::Source: plain = weight.alpha ? SourceAlpha : SourceColor; break;
    case BlendInput::Destination: plain = weight.alpha ? DestinationAlpha : DestinationColor; break;
    case BlendInput::Constant: plain = weight.alpha ? ConstantAlpha : ConstantColor; break;
    case BlendInput::Zero: break;
    case BlendInput::Saturate: return SourceAlphaSaturate;
    }
    // Each is followed by its complement.
    return static_cast<hal::BlendFactor>(static_cast<unsigned>(plain) + weight.inverted);
}

hal::BlendEquation decode_equation(Usage& usage, BlendFunction function, uint32_t source,
                                   uint32_t destination) {
    hal::BlendEquation equation{hal::BlendOp::Add, decode_weight(usage, source),
                                decode_weight(usage, destination)};
    const bool is_weighted = equation != hal::BlendEquation{};
    switch (function) {
    case BlendFunction::Add: break;
    case BlendFunction::Subtract: equation.op = hal::BlendOp::Subtract; break;
    case BlendFunction::ReverseSubtract: equation.op = hal::BlendOp::ReverseSubtract; break;
    case BlendFunction::Min: equation.op = hal::BlendOp::Min; break;
    case BlendFunction::Max: equation.op = hal::BlendOp::Max; break;
    }
    if (function >= BlendFunction::Min && is_weighted)
        fault("a minimum or maximum has weights");
    return equation;
}

class Drawing {
public:
    Drawing(const JobContext& job, const FragmentFrame& frame, FragmentCode& code, const ListedDraw& listed,
            TileBuffer& tiles)
        : job_(job), listed_(listed), tiles_(tiles), is_half_float_(frame.half_float_tiles),
          state_(job.decode<RenderState>(listed.state.render_state)), processor_(job, code, state_, frame),
          color_blend_(decode_equation(job.usage, state_.color_function, state_.color_source,
                                       state_.color_destination)),
          alpha_blend_(decode_equation(job.usage, state_.alpha_function, state_.alpha_source,
                                       state_.alpha_destination)) {
        tests_ = {.depth_test = true,
                  .depth_write = state_.depth_write,
                  .depth_compare = static_cast<hal::CompareOp>(state_.depth_compare),
                  .stencil_test = true,
                  .stencil = {decode_stencil(job.usage, state_.stencil_front, state_.front_write_mask),
                              decode_stencil(job.usage, state_.stencil_back, state_.back_write_mask)}};
        setup_ = {.bounds = intersect(listed.bounds, tiles.area),
                  .subpixel_bits = kSubpixelBits,
                  .clip_depths = listed.depths,
                  .cull_positive = listed.setup.cull_positive,
                  .cull_negative = listed.setup.cull_negative,
                  .depth_bias = static_cast<double>(state_.bias_units) / kBiasUnitSteps / kMaxDepth,
                  .depth_bias_slope = static_cast<double>(state_.bias_slope) / kBiasSlopeSteps,
                  .point_size = listed.fixed_size,
                  .line_width = listed.fixed_size};
        check_state();
    }

    void run() {
        const std::vector<uint32_t> places = read_indices(job_.memory, listed_);
        const Shape shape = listed_.primitives.shape;
        const bool is_rectangle = shape == Shape::Rectangle;
        const hal::Topology topology =
            is_rectangle ? hal::Topology::Triangles : kTopologies[static_cast<unsigned>(shape)];
        for (Corners corners : assemble(topology, listed_.primitives.count)) {
            std::array<WindowVertex, 3> vertices;
            for (unsigned corner = 0; corner < corners.count; ++corner) {
                const uint32_t place = corners.at[corner] = places[corners.at[corner]];
                const auto at =
                    job_.memory.read<Rgba>(listed_.state.positions + place * kVectorBytes, "a position");
                vertices[corner] = {at[0], at[1], at[2], 1.0 / at[3]};
            }
            processor_.set_primitive(std::span(corners.at).first(corners.count));
            if (listed_.point_sizes)
                setup_.point_size = job_.memory.read<float>(
                    *listed_.point_sizes + corners.at[0] * sizeof(float), "a point size");
            if (is_rectangle)
                draw_rectangle(vertices);
            else
                rasterize(setup_, std::span(vertices).first(corners.count),
                          [&](const Quad& quad) { shade(quad); });
        }
    }

private:
    void check_state() const {
        const Shape shape = listed_.primitives.shape;
        const PrimitiveClass drawn = shape == Shape::Points     ? PrimitiveClass::Points
                                     : shape < Shape::Triangles ? PrimitiveClass::Lines
                                                                : PrimitiveClass::Triangles;
        if (listed_.state.render_state % kAlignment)
            fault("a render state is not aligned");
        if (shape != Shape::Rectangle && state_.primitive != drawn)
            fault("the render state is for another kind of primitive");
        if (state_.sample_mode)
            fault("the model does not multisample");
        if (state_.color_registers != color_register() * kForEachSample ||
            std::max(color_register(), state_.depth_register) >= kFragmentRegisters)
            fault("the render state names no one register for an output");
        const bool is_early = state_.early_depth_test || state_.early_depth_write || state_.hides_earlier;
        if (is_early && (state_.shader_depth || state_.alpha_compare != Comparison::Always))
            fault("depth is tested before the shader or the alpha test has decided it");
        if (state_.hides_earlier && (is_blended() || state_.write_mask != kAllChannels))
            fault("a fragment hides earlier ones that it lets show");
    }

    uint32_t color_register() const { return state_.color_registers % 16; }
    bool is_blended() const {
        return color_blend_ != hal::BlendEquation{} || alpha_blend_ != hal::BlendEquation{};
    }

    // As a triangle twice its size, cut to it.
    void draw_rectangle(std::array<WindowVertex, 3> corners) {
        const auto [left, right] = std::minmax({std::lround(corners[0].x), std::lround(corners[2].x)});
        const auto [top, bottom] = std::minmax({std::lround(corners[0].y), std::lround(corners[2].y)});
        RasterSetup setup = setup_;
        setup.bounds = intersect(setup.bounds,
                                 {static_cast<int32_t>(left), static_cast<int32_t>(top),
                                  static_cast<uint32_t>(right - left), static_cast<uint32_t>(bottom - top)});
        for (unsigned end : {0, 2}) {
            corners[end].x += corners[end].x - corners[1].x;
            corners[end].y += corners[end].y - corners[1].y;
        }
        rasterize(setup, corners, [&](Quad quad) {
            for (Fragment& fragment : quad.fragments) {
                auto& weights = fragment.weights;
                weights = {2 * weights[0], 1 - 2 * weights[0] - 2 * weights[2], 2 * weights[2]};
            }
            shade(quad);
        });
    }

    void shade(const Quad& quad) {
        const std::array<Thread, 4>& threads = processor_.shade(quad);
        const bool is_back =
            state_.primitive == PrimitiveClass::Triangles && quad.is_positive == state_.front_is_negative;
        for (unsigned pixel = 0; pixel < 4; ++pixel) {
            if (!(quad.fragments[pixel].coverage & state_.sample_mask) || threads[pixel].is_discarded)
                continue;
            TilePixel& stored = tiles_.at(quad.x + pixel % 2, quad.y + pixel / 2);
            const Rgba& color = threads[pixel].registers[color_register()];
            if (compare(static_cast<hal::CompareOp>(state_.alpha_compare), to_unorm(color[3], UINT8_MAX),
                        state_.alpha_reference) &&
                test_depth(threads[pixel], quad.fragments[pixel].z,
                           is_back ? hal::Face::Back : hal::Face::Front, stored))
                write_color(color, stored.color);
        }
    }

    bool test_depth(const Thread& thread, double z, hal::Face face, TilePixel& stored) {
        const Rgba& given = thread.registers[state_.depth_register];
        const auto byte = [&](unsigned lane) { return to_unorm(given[lane], UINT8_MAX); };
        uint32_t depth = to_unorm(state_.shader_depth ? given[0] : z, kMaxDepth);
        if (state_.shader_depth && state_.depth_is_bytes)
            depth = byte(0) | byte(1) << 8 | byte(2) << 16;
        if (state_.shader_stencil)
            tests_.stencil[static_cast<unsigned>(face)].reference = byte(3);
        const uint32_t coarse = to_unorm(z, UINT16_MAX);
        if ((!state_.keeps_nearer && coarse + 1 < state_.near) ||
            (!state_.keeps_farther && coarse > state_.far + 1))
            return false;
        return test_depth_stencil(tests_, face, depth, stored.depth_stencil);
    }

    void write_color(Rgba color, Rgba& stored) const {
        const auto quantize = [&] {
            for (float& channel : color)
                channel = is_half_float_ ? round_to_half(channel) : from_byte(to_unorm(channel, UINT8_MAX));
        };
        quantize();
        if (is_blended()) {
            const Rgba constant{from_byte(state_.constant_red), from_byte(state_.constant_green),
                                from_byte(state_.constant_blue), from_byte(state_.constant_alpha)};
            color = blend(color_blend_, alpha_blend_, color, stored, constant);
            quantize();
        }
        for (unsigned channel = 0; channel < 4; ++channel) {
            if (state_.write_mask >> channel & 1)
                stored[channel] = color[channel];
        }
    }

    const JobContext& job_;
    const ListedDraw& listed_;
    TileBuffer& tiles_;
    const bool is_half_float_;
    const RenderState state_;
    FragmentProcessor processor_;
    const hal::BlendEquation color_blend_, alpha_blend_;
    hal::DepthStencilState tests_;
    RasterSetup setup_;
};

} // namespace

void draw(const JobContext& job, const FragmentFrame& frame, FragmentCode& code, const ListedDraw& listed,
          TileBuffer& tiles) {
    Drawing(job, frame, code, listed, tiles).run();
}

} // namespace tepui::virtual_gpu::mali

#pragma once

#include "tepui/state.h"

#include <algorithm>
#include <cstddef>

// A table of codes has the hardware's value for each of an interface enum's, in its order. Those here serve
// any enum of a GPU's that has the interface's names.
namespace tepui::gpu_base {

template <typename Code, size_t kCount, typename Interface>
constexpr Code to_hardware(const Code (&codes)[kCount], Interface value) {
    return codes[static_cast<size_t>(value)];
}

template <typename Interface, typename Code, size_t kCount>
constexpr Interface from_hardware(const Code (&codes)[kCount], Code code) {
    return static_cast<Interface>(std::find(codes, codes + kCount, code) - codes);
}

// All but patches.
template <typename Code>
constexpr Code kTopologies[] = {Code::Points,
                                Code::Lines,
                                Code::LineStrip,
                                Code::LineLoop,
                                Code::Triangles,
                                Code::TriangleStrip,
                                Code::TriangleFan,
                                Code::Quads,
                                Code::QuadStrip,
                                Code::Polygon,
                                Code::LinesAdjacency,
                                Code::LineStripAdjacency,
                                Code::TrianglesAdjacency,
                                Code::TriangleStripAdjacency};

template <typename Code>
constexpr Code kStencilOps[] = {Code::Keep,      Code::Zero,   Code::Replace,       Code::Increment,
                                Code::Decrement, Code::Invert, Code::IncrementWrap, Code::DecrementWrap};

template <typename Code>
constexpr Code kBlendFactors[] = {Code::Zero,
                                  Code::One,
                                  Code::SourceColor,
                                  Code::OneMinusSourceColor,
                                  Code::DestinationColor,
                                  Code::OneMinusDestinationColor,
                                  Code::SourceAlpha,
                                  Code::OneMinusSourceAlpha,
                                  Code::DestinationAlpha,
                                  Code::OneMinusDestinationAlpha,
                                  Code::ConstantColor,
                                  Code::OneMinusConstantColor,
                                  Code::ConstantAlpha,
                                  Code::OneMinusConstantAlpha,
                                  Code::SourceAlphaSaturate,
                                  Code::Source1Color,
                                  Code::OneMinusSource1Color,
                                  Code::Source1Alpha,
                                  Code::OneMinusSource1Alpha};

// For a target without alpha, where the hardware's format holds something other than one.
constexpr hal::BlendFactor for_opaque_target(hal::BlendFactor factor) {
    using enum hal::BlendFactor;
    if (factor == OneMinusDestinationAlpha || factor == SourceAlphaSaturate)
        return Zero;
    return factor == DestinationAlpha ? One : factor;
}

// For hardware whose truth tables run the other way from hal::LogicOp's.
constexpr unsigned kReversedLogicOps[] = {0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15};

} // namespace tepui::gpu_base

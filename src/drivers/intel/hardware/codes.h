#pragma once

// The hardware's codes for the interface's enums, each in the order of its enum.

#include "drivers/intel/hardware/state_table.h"
#include "tepui/state.h"

namespace tepui::intel {

constexpr Comparison kComparisons[] = {Comparison::Never,        Comparison::Less,    Comparison::Equal,
                                       Comparison::LessEqual,    Comparison::Greater, Comparison::NotEqual,
                                       Comparison::GreaterEqual, Comparison::Always};
// The sampler's test has its operands swapped, and its result inverted.
constexpr Comparison kRejections[] = {Comparison::Always,  Comparison::LessEqual,    Comparison::NotEqual,
                                      Comparison::Less,    Comparison::GreaterEqual, Comparison::Equal,
                                      Comparison::Greater, Comparison::Never};
constexpr StencilAction kStencilActions[] = {StencilAction::Keep,          StencilAction::Zero,
                                             StencilAction::Replace,       StencilAction::Increment,
                                             StencilAction::Decrement,     StencilAction::Invert,
                                             StencilAction::IncrementWrap, StencilAction::DecrementWrap};
constexpr Factor kFactors[] = {Factor::Zero,
                               Factor::One,
                               Factor::SourceColor,
                               Factor::OneMinusSourceColor,
                               Factor::DestinationColor,
                               Factor::OneMinusDestinationColor,
                               Factor::SourceAlpha,
                               Factor::OneMinusSourceAlpha,
                               Factor::DestinationAlpha,
                               Factor::OneMinusDestinationAlpha,
                               Factor::ConstantColor,
                               Factor::OneMinusConstantColor,
                               Factor::ConstantAlpha,
                               Factor::OneMinusConstantAlpha,
                               Factor::SourceAlphaSaturate,
                               Factor::Source1Color,
                               Factor::OneMinusSource1Color,
                               Factor::Source1Alpha,
                               Factor::OneMinusSource1Alpha};
constexpr uint32_t kLogicOps[] = {0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15};
constexpr Primitives kPrimitives[] = {Primitives::Points,
                                      Primitives::Lines,
                                      Primitives::LineStrip,
                                      Primitives::LineLoop,
                                      Primitives::Triangles,
                                      Primitives::TriangleStrip,
                                      Primitives::TriangleFan,
                                      Primitives::Quads,
                                      Primitives::QuadStrip,
                                      Primitives::Polygon,
                                      Primitives::LinesAdjacency,
                                      Primitives::LineStripAdjacency,
                                      Primitives::TrianglesAdjacency,
                                      Primitives::TriangleStripAdjacency};
// The last two are not offered.
constexpr Addressing kAddressings[] = {Addressing::Repeat,     Addressing::Mirror,     Addressing::Edge,
                                       Addressing::Border,     Addressing::MirrorOnce, Addressing::HalfBorder,
                                       Addressing::MirrorOnce, Addressing::MirrorOnce};
constexpr LevelFilter kLevelFilters[] = {LevelFilter::None, LevelFilter::Nearest, LevelFilter::Linear};
constexpr ChannelSource kChannelSources[] = {ChannelSource::Red,   ChannelSource::Green, ChannelSource::Blue,
                                             ChannelSource::Alpha, ChannelSource::Zero,  ChannelSource::One};

template <typename Code, size_t Count, typename Enum>
constexpr Code code_for(const Code (&codes)[Count], Enum value) {
    return codes[static_cast<size_t>(value)];
}

} // namespace tepui::intel

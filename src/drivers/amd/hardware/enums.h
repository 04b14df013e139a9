#pragma once

#include "drivers/amd/hardware/registers_table.h"
#include "tepui/state.h"

#include <algorithm>

// The hardware's value for each of the interface's enumerators, in their order. Compare, Reduction and
// LevelFilter have the interface's own values.
namespace tepui::amd {

constexpr PrimitiveType kPrimitiveTypes[] = {PrimitiveType::Points,
                                             PrimitiveType::Lines,
                                             PrimitiveType::LineStrip,
                                             PrimitiveType::LineLoop,
                                             PrimitiveType::Triangles,
                                             PrimitiveType::TriangleStrip,
                                             PrimitiveType::TriangleFan,
                                             PrimitiveType::Quads,
                                             PrimitiveType::QuadStrip,
                                             PrimitiveType::Polygon,
                                             PrimitiveType::LinesAdjacency,
                                             PrimitiveType::LineStripAdjacency,
                                             PrimitiveType::TrianglesAdjacency,
                                             PrimitiveType::TriangleStripAdjacency};
constexpr FaceMode kFaceModes[] = {FaceMode::Triangles, FaceMode::Lines, FaceMode::Points};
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
constexpr Combine kCombines[] = {Combine::Add, Combine::Subtract, Combine::ReverseSubtract, Combine::Min,
                                 Combine::Max};
constexpr Clamp kClamps[] = {Clamp::Repeat,       Clamp::MirroredRepeat,  Clamp::Edge,
                             Clamp::Border,       Clamp::MirrorEdge,      Clamp::HalfBorder,
                             Clamp::MirrorBorder, Clamp::MirrorHalfBorder};
constexpr Select kSelects[] = {Select::X, Select::Y, Select::Z, Select::W, Select::Zero, Select::One};

template <typename Hardware, size_t kCount, typename Interface>
constexpr Hardware to_hardware(const Hardware (&table)[kCount], Interface value) {
    return table[static_cast<size_t>(value)];
}

template <typename Interface, typename Hardware, size_t kCount>
constexpr Interface from_hardware(const Hardware (&table)[kCount], Hardware value) {
    return static_cast<Interface>(std::find(table, table + kCount, value) - table);
}

// The hardware's truth table runs the other way from hal::LogicOp's.
constexpr unsigned reversed_truth_table(unsigned table) {
    return (table & 1) << 3 | (table & 2) << 1 | (table & 4) >> 1 | (table & 8) >> 3;
}

} // namespace tepui::amd

#pragma once

#include "drivers/amd/hardware/registers_table.h"
#include "drivers/gpu_base/hardware_codes.h"
#include "tepui/state.h"

// The hardware's value for each of the interface's enumerators, in their order. Compare, Reduction and
// LevelFilter have the interface's own values.
namespace tepui::amd {

using gpu_base::from_hardware, gpu_base::kReversedLogicOps, gpu_base::to_hardware;

inline constexpr auto& kPrimitiveTypes = gpu_base::kTopologies<PrimitiveType>;
constexpr FaceMode kFaceModes[] = {FaceMode::Triangles, FaceMode::Lines, FaceMode::Points};
inline constexpr auto& kStencilActions = gpu_base::kStencilOps<StencilAction>;
inline constexpr auto& kFactors = gpu_base::kBlendFactors<Factor>;
constexpr Combine kCombines[] = {Combine::Add, Combine::Subtract, Combine::ReverseSubtract, Combine::Min,
                                 Combine::Max};
constexpr Clamp kClamps[] = {Clamp::Repeat,       Clamp::MirroredRepeat,  Clamp::Edge,
                             Clamp::Border,       Clamp::MirrorEdge,      Clamp::HalfBorder,
                             Clamp::MirrorBorder, Clamp::MirrorHalfBorder};
constexpr Select kSelects[] = {Select::X, Select::Y, Select::Z, Select::W, Select::Zero, Select::One};

} // namespace tepui::amd

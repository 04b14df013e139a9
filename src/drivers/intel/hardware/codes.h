#pragma once

// The hardware's codes for the interface's enums, each in the order of its enum.

#include "drivers/gpu_base/hardware_codes.h"
#include "drivers/intel/hardware/state_table.h"
#include "tepui/state.h"

namespace tepui::intel {

using gpu_base::to_hardware;

constexpr Comparison kComparisons[] = {Comparison::Never,        Comparison::Less,    Comparison::Equal,
                                       Comparison::LessEqual,    Comparison::Greater, Comparison::NotEqual,
                                       Comparison::GreaterEqual, Comparison::Always};
// The sampler's test has its operands swapped, and its result inverted.
constexpr Comparison kRejections[] = {Comparison::Always,  Comparison::LessEqual,    Comparison::NotEqual,
                                      Comparison::Less,    Comparison::GreaterEqual, Comparison::Equal,
                                      Comparison::Greater, Comparison::Never};
inline constexpr auto& kStencilActions = gpu_base::kStencilOps<StencilAction>;
inline constexpr auto& kFactors = gpu_base::kBlendFactors<Factor>;
inline constexpr auto& kLogicOps = gpu_base::kReversedLogicOps;
inline constexpr auto& kPrimitives = gpu_base::kTopologies<Primitives>;
// The last two are not offered.
constexpr Addressing kAddressings[] = {Addressing::Repeat,     Addressing::Mirror,     Addressing::Edge,
                                       Addressing::Border,     Addressing::MirrorOnce, Addressing::HalfBorder,
                                       Addressing::MirrorOnce, Addressing::MirrorOnce};
constexpr LevelFilter kLevelFilters[] = {LevelFilter::None, LevelFilter::Nearest, LevelFilter::Linear};
constexpr ChannelSource kChannelSources[] = {ChannelSource::Red,   ChannelSource::Green, ChannelSource::Blue,
                                             ChannelSource::Alpha, ChannelSource::Zero,  ChannelSource::One};

} // namespace tepui::intel

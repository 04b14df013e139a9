#pragma once

#include "drivers/cpu/texel/codec.h"
#include "tepui/state.h"

namespace tepui::cpu {

// The result of the state's advanced equation, as Vulkan's "Advanced Blend Operations" defines it.
Components blend_advanced(simd::Builder& b, const hal::AttachmentBlend& state, const Components& source,
                          const Components& destination);

} // namespace tepui::cpu

#pragma once

#include "drivers/gles2_tier/recording.h"

// The host does them, once the GPU has finished with what they touch. No image is compressed.
namespace tepui::gles2_tier {

void transfer(Jobs& jobs, const command::CopyBuffer& copy);
void transfer(Jobs& jobs, const command::CopyImage& copy);
void transfer(Jobs& jobs, const command::CopyTexels& copy);
void transfer(Jobs& jobs, const command::ClearImage& clear);
void fill(Jobs& jobs, const hal::BufferRange& to, std::span<const uint8_t> pattern);

} // namespace tepui::gles2_tier

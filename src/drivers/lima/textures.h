#pragma once

#include "compiler/lower/texture_state.h"
#include "drivers/gles2_tier/renderer.h"
#include "drivers/lima/job_memory.h"

namespace tepui::lima {

// What the shader must do for the texture.
compiler::TextureState shader_state(const gles2_tier::Texture& texture);

// These return the address of a descriptor. The second reads an attachment's bytes, by pixel.
uint32_t upload_texture(JobMemory& memory, const gles2_tier::Texture& texture, bool is_rectangle);
uint32_t upload_attachment(JobMemory& memory, const gles2_tier::View& view);

} // namespace tepui::lima

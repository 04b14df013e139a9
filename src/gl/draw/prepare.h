#pragma once

#include "gl/context/context.h"

// The steps that bring the encoder up to date with a context.
namespace tepui::gl {

// Clears the dirty flags, and leaves the pass open. Returns false if there is nothing to draw with, or to.
bool prepare_draw(Context& context);

void set_pipeline_state(Context& context, DirtyFlags dirty);
void set_textures(Context& context);
// Client arrays, and arrays in a format that the device lacks, wait for upload_client_arrays.
void set_vertex_input(Context& context);
void upload_client_arrays(Context& context, uint32_t first_vertex, uint32_t vertex_count);

} // namespace tepui::gl

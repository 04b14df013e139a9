#pragma once

#include "compiler/ir/shader.h"

// What the rest of the pipeline adds to the types of a shader's resources.
namespace tepui::vk {

void size_runtime_array(ir::Shader& shader, ir::Variable& variable, uint32_t length);

// For a pipeline that chooses layers: makes the fragment shader read its input attachments at its own.
void add_layer_to_input_attachments(ir::Shader& shader);

} // namespace tepui::vk

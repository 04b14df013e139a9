#pragma once

#include "compiler/ir/builder.h"

namespace tepui::ir {

// For hardware that needs a stage which the program lacks.
inline std::unique_ptr<Shader> empty_shader(Stage stage) {
    auto shader = std::make_unique<Shader>(stage);
    shader->entry = shader->add_function("main");
    Builder(*shader, *shader->entry).return_();
    return shader;
}

} // namespace tepui::ir

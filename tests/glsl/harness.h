#pragma once

#include "compiler/glsl/compile.h"
#include "compiler/ir/validate.h"

#include <gtest/gtest.h>

namespace tepui::glsl {

struct Sample {
    ir::Stage stage;
    const char* source;
};

// Valid shaders that between them use most of the language.
std::span<const Sample> valid_samples();

inline Options newest_options() {
    return {.desktop_version = 460, .es_version = 320};
}

// Also expects that whatever is accepted is valid IR.
inline Unit compile_one(ir::Stage stage, std::string_view source, const Options& options = newest_options()) {
    Unit unit = compile({&source, 1}, stage, options);
    if (unit.shader) {
        EXPECT_EQ(ir::validate(*unit.shader), "") << source;
    }
    return unit;
}

} // namespace tepui::glsl

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tepui::gl {

class Context;

// One scalar, vector or matrix of the state that shaders see as uniforms.
struct BuiltinUniform {
    uint16_t row = 0;
    uint16_t element = 0;
};

// gl_LightSource[2].position is ("gl_LightSource", 2, "position"); gl_NormalMatrix is (that, 0, "").
std::optional<BuiltinUniform> find_builtin_uniform(std::string_view variable, unsigned element,
                                                   std::string_view member);

// Writes its floats with no gaps, a matrix by columns.
void read_builtin_uniform(const Context& context, BuiltinUniform uniform, void* floats);

} // namespace tepui::gl

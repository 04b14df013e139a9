#include "gl/state/builtin_uniforms.h"

#include "gl/assembly/ati_shader.h"
#include "gl/assembly/program.h"
#include "gl/context/context.h"
#include "gl/fixed/color_clamp.h"
#include "gl/fixed/compatibility.h"
#include "gl/program/selection.h"

#include <cmath>
#include <cstring>
#include <numbers>

namespace tepui::gl {
namespace {

Matrix modelview_projection(const Context& context) {
    return multiply(context.matrices.projection.top, context.matrices.modelview.top);
}

std::array<float, 9> normal_matrix(const Context& context) {
    const Matrix m = inverse(context.matrices.modelview.top);
    return {m[0], m[4], m[8], m[1], m[5], m[9], m[2], m[6], m[10]};
}

float normal_scale(const Context& context) {
    const Matrix m = inverse(context.matrices.modelview.top);
    return 1 / std::hypot(m[2], m[6], m[10]);
}

// For a viewer at infinity.
Vec4 half_vector(const Light& light) {
    const Vec3 to_light = normalized({light.position[0], light.position[1], light.position[2]});
    const Vec3 half = normalized({to_light[0], to_light[1], to_light[2] + 1});
    return {half[0], half[1], half[2], 1};
}

Vec4 product(const Vec4& left, const Vec4& right) {
    return {left[0] * right[0], left[1] * right[1], left[2] * right[2], right[3]};
}

Vec4 scene_color(const LightingState& lighting, const Material& material) {
    const Vec4 ambient = product(lighting.model_ambient, material.ambient);
    const Vec4& emission = material.emission;
    return {emission[0] + ambient[0], emission[1] + ambient[1], emission[2] + ambient[2],
            material.diffuse[3]};
}

float fog_scale(const FogState& fog) {
    return fog.end == fog.start ? 1 : 1 / (fog.end - fog.start);
}

Vec4 fog_parameters(const FogState& fog) {
    return {fog.density, fog.start, fog.end, fog_scale(fog)};
}

float cosine_of_cutoff(const Light& light) {
    return std::cos(light.spot_cutoff * std::numbers::pi_v<float> / 180);
}

// GLSL 1.30, section 7.1: a shader's gl_Position meets the planes as they are.
Vec4 plane_for_position(const Context& context, const Vec4& plane) {
    const bool is_from_shader = program_of_stage(context, ir::Stage::Vertex) ||
                                program_of_stage(context, ir::Stage::TessEvaluation) ||
                                program_of_stage(context, ir::Stage::Geometry);
    return is_from_shader ? plane : transform_plane(context.matrices.projection.top, plane);
}

Vec4 joined(const Vec3& first, float last) {
    return {first[0], first[1], first[2], last};
}

Vec4 bytes_of(uint32_t word) {
    const auto byte = [=](unsigned index) { return static_cast<float>(word >> 8 * index & UINT8_MAX); };
    return {byte(0), byte(1), byte(2), byte(3)};
}

// The scale and then the offset, from normalised device coordinates to the window's.
Vec4 viewport_mapping(const State& state) {
    const auto& box = state.viewports[0].box;
    const float upwards = state.transform.clip_origin == GL_UPPER_LEFT ? -1 : 1;
    return {box.width / 2, upwards * box.height / 2, box.x + box.width / 2, box.y + box.height / 2};
}

struct Row {
    std::string_view variable;
    std::string_view member;
    unsigned count;
    void (*read)(const Context& context, unsigned i, void* floats);
};

#define UNIFORM(variable, member, count, ...)                                                                \
    {variable, member, count, [](const Context& context, [[maybe_unused]] unsigned i, void* floats) {        \
         [[maybe_unused]] const State& state = context.state;                                                \
         [[maybe_unused]] const LightingState& lighting = state.lighting;                                    \
         const auto value = __VA_ARGS__;                                                                     \
         std::memcpy(floats, &value, sizeof(value));                                                         \
     }},

constexpr Row kRows[] = {
#include "gl/state/builtin_uniforms.def"
};

} // namespace

std::optional<BuiltinUniform> find_builtin_uniform(std::string_view variable, unsigned element,
                                                   std::string_view member) {
    for (const Row& row : kRows) {
        if (row.variable == variable && row.member == member && element < row.count)
            return BuiltinUniform{static_cast<uint16_t>(&row - kRows), static_cast<uint16_t>(element)};
    }
    return {};
}

void read_builtin_uniform(const Context& context, BuiltinUniform uniform, void* floats) {
    kRows[uniform.row].read(context, uniform.element, floats);
}

} // namespace tepui::gl

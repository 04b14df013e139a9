#include "gl/fixed/host_vertex.h"

#include "gl/context/context.h"
#include "util/bits.h"

#include <cmath>
#include <numbers>
#include <numeric>

namespace tepui::gl {
namespace {

template <typename Vector>
float dot(const Vector& left, const Vector& right) {
    return std::inner_product(left.begin(), left.end(), right.begin(), 0.0f);
}

Vec3 xyz(const Vec4& vector) {
    return {vector[0], vector[1], vector[2]};
}

Vec3 sum(const Vec3& left, const Vec3& right, float right_scale = 1) {
    return {left[0] + right[0] * right_scale, left[1] + right[1] * right_scale,
            left[2] + right[2] * right_scale};
}

// How much of a light reaches a point, which `to_light` leads from.
float intensity(const Light& light, const Vec3& to_light) {
    const float distance = std::sqrt(dot(to_light, to_light));
    const float reach =
        light.position[3] == 0 ? 1 : 1 / dot(light.attenuation, {1, distance, distance * distance});
    if (light.spot_cutoff == 180)
        return reach;
    const float cosine = -dot(normalized(to_light), normalized(light.spot_direction));
    const bool in_cone = cosine >= std::cos(light.spot_cutoff * std::numbers::pi_v<float> / 180);
    return in_cone ? reach * std::pow(std::max(cosine, 0.0f), light.spot_exponent) : 0;
}

// With the front material, and the specular part added in.
Vec4 lit_color(const Context& context, const Vec4& eye, const Vec4& object_normal) {
    const State& state = context.state;
    const LightingState& lighting = state.lighting;
    const Material& material = lighting.materials[0];
    Vec3 normal = xyz(transform_plane(context.matrices.modelview.top,
                                      {object_normal[0], object_normal[1], object_normal[2], 0}));
    if (state.has(Cap::Normalize) || state.has(Cap::RescaleNormal))
        normal = normalized(normal);
    const Vec3 to_eye = lighting.local_viewer ? normalized(sum({}, xyz(eye), -1)) : Vec3{0, 0, 1};
    Vec4 color{material.emission[0], material.emission[1], material.emission[2], material.diffuse[3]};
    const auto add = [&](const Vec4& light, const Vec4& surface, float weight) {
        for (unsigned channel = 0; channel < 3; ++channel)
            color[channel] += weight * light[channel] * surface[channel];
    };
    add(lighting.model_ambient, material.ambient, 1);
    for (const unsigned index : SetBits(state.lights())) {
        const Light& light = lighting.lights[index];
        const Vec3 to_light =
            light.position[3] == 0
                ? xyz(light.position)
                : sum(sum({}, xyz(light.position), 1 / light.position[3]), xyz(eye), -1 / eye[3]);
        const float weight = intensity(light, to_light);
        const float facing = dot(normal, normalized(to_light));
        add(light.ambient, material.ambient, weight);
        if (facing <= 0)
            continue;
        const float highlight = std::max(dot(normal, normalized(sum(normalized(to_light), to_eye))), 0.0f);
        add(light.diffuse, material.diffuse, weight * facing);
        add(light.specular, material.specular, weight * std::pow(highlight, material.shininess));
    }
    return color;
}

} // namespace

HostVertex transform_vertex(const Context& context, const VertexAttributes& attributes) {
    const Vec4 eye = transform(context.matrices.modelview.top, attributes[kPositionAttribute]);
    const bool is_lit = context.state.has(Cap::Lighting);
    return {eye, transform(context.matrices.projection.top, eye),
            saturate(is_lit ? lit_color(context, eye, attributes[kNormalAttribute])
                            : attributes[kColorAttribute]),
            transform(context.matrices.texture[0].top, attributes[kFirstTexCoordAttribute])};
}

float distance_inside(const State& state, const HostVertex& vertex, unsigned boundary) {
    const unsigned axis = boundary / 2;
    if (axis > 2) {
        const unsigned plane = boundary - 6;
        return state.clip_planes() >> plane & 1 ? dot(state.transform.clip_planes[plane], vertex.eye) : 0;
    }
    if (axis == 2 && state.has(Cap::DepthClamp))
        return 0;
    return vertex.clip[3] + (boundary % 2 ? vertex.clip[axis] : -vertex.clip[axis]);
}

bool is_inside(const State& state, const HostVertex& vertex) {
    for (unsigned boundary = 0; boundary < kClipBoundaries; ++boundary) {
        if (distance_inside(state, vertex, boundary) < 0)
            return false;
    }
    return vertex.clip[3] > 0;
}

Vec4 window_position(const State& state, const Vec4& clip) {
    const auto across = [&](unsigned axis, GLint start, GLsizei size) {
        return static_cast<float>(start + size * (0.5 * clip[axis] / clip[3] + 0.5));
    };
    const ViewportBox& box = state.viewports[0].box;
    return {across(0, box.x, box.width), across(1, box.y, box.height),
            std::lerp(state.viewports[0].near, state.viewports[0].far, saturate(across(2, 0, 1))), clip[3]};
}

} // namespace tepui::gl

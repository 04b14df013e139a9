#version 450

layout(location = 0) in vec2 turns; // around the ring, and around the tube
layout(location = 1) in vec4 tint;  // of the instance
layout(push_constant) uniform Placement { float tilt, spacing; };
layout(location = 0) out vec3 normal;
layout(location = 1) out vec2 place;
layout(location = 2) flat out vec4 color;

void main() {
    vec2 angles = 6.2831853 * turns;
    vec3 outward = vec3(cos(angles.x), sin(angles.x), 0);
    vec3 away = cos(angles.y) * outward + vec3(0, 0, sin(angles.y));
    float angle = tilt + 1.5 * gl_InstanceIndex;
    mat3 rotation = mat3(1, 0, 0, 0, cos(angle), sin(angle), 0, -sin(angle), cos(angle));
    vec3 eye = rotation * (outward + 0.35 * away) + vec3(spacing * (gl_InstanceIndex - 0.5), 0, 4);
    normal = rotation * away;
    place = turns * vec2(3, 1);
    color = tint;
    gl_Position = vec4(1.8 * eye.x, 2.4 * eye.y, 1.25 * (eye.z - 2), eye.z);
}

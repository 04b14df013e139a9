#version 450

layout(constant_id = 0) const bool is_textured = false;
layout(binding = 0) uniform Light { vec3 direction; float ambient; };
layout(binding = 1) uniform sampler2D pattern;
layout(location = 0) in vec3 normal;
layout(location = 1) in vec2 place;
layout(location = 2) flat in vec4 color;
layout(location = 0) out mediump vec4 result;

void main() {
    mediump float light = ambient + max(dot(normalize(normal), direction), 0);
    result = color * vec4(vec3(light), 1);
    if (is_textured)
        result *= texture(pattern, place);
}

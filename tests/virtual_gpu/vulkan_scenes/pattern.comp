#version 450

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 2, rgba8) writeonly uniform image2D pattern;
layout(binding = 3) buffer Draw { uint index_count, instance_count; };
shared vec4 block[8][8];

// Each workgroup transposes its block, and the first two each add an instance to the draw.
void main() {
    uvec2 local = gl_LocalInvocationID.xy, group = gl_WorkGroupID.xy;
    block[local.y][local.x] = vec4(local.x / 7.0, (group.x + group.y) % 2, 0.5 + group.y / 16.0, 1);
    barrier();
    imageStore(pattern, ivec2(gl_GlobalInvocationID.xy), block[local.x][local.y]);
    if (gl_LocalInvocationIndex == 0 && group.x < 2 && group.y == 0)
        atomicAdd(instance_count, 1);
}

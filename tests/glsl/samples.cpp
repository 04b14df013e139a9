#include "glsl/harness.h"

namespace tepui::glsl {
namespace {

using enum ir::Stage;

constexpr Sample kSamples[] = {
    {Vertex, ""},
    {Vertex, R"(
        uniform float weights[];
        varying vec3 normal;
        float late(float x);
        void main() {
            gl_Position = ftransform() + gl_ModelViewMatrixInverseTranspose[1] * weights[3];
            normal = gl_NormalMatrix * gl_Normal;
            gl_LightSourceParameters light = gl_LightSource[1];
            gl_FrontColor = light.diffuse * late(gl_FrontMaterial.shininess);
            gl_TexCoord[2] = gl_TextureMatrix[0] * gl_MultiTexCoord0;
        }
        float late(float x) { return x * gl_DepthRange.far; })"},
    {Fragment, R"(#version 120
        #extension GL_ARB_shader_texture_lod : enable
        #define TWICE(x) ((x) + (x))
        #if defined(GL_ARB_shader_texture_lod) && __VERSION__ >= 120
        struct Layer { sampler2D map; float weight[2]; };
        #endif
        uniform Layer layers[2];
        uniform sampler2DShadow depth;
        uniform sampler2DRect screen;
        uniform mat2x3 basis = mat2x3(1.0);
        centroid varying vec4 uv;
        const float table[] = float[](1, 2.5f, .3e1);
        vec4 tint = uv * 2;
        vec4 look(Layer layer, inout int count) { return texture2DProj(layer.map, uv, 1.0) * table[count++]; }
        void main() {
            int count = 0;
            for (int i = 0; i < table.length(); i++) {
                if (uv.x < 0.0 || uv[i] > 1.0) discard; else if (i == 1) continue;
                tint.zx += TWICE(look(layers[i], count).xy);
            }
            gl_FragData[1] = shadow2D(depth, basis * uv.st) + texture2DRect(screen, gl_FragCoord.xy);
            gl_FragDepth = count > 1 ? texture2DGradARB(layers[0].map, uv.st, dFdx(uv.st), uv.pq).r : 0;
            return;
            tint = vec4(count);
        })"},
    {Fragment, R"(#version 100
        #extension GL_OES_standard_derivatives : require
        #extension GL_EXT_shadow_samplers : require
        #extension GL_EXT_frag_depth : require
        precision mediump float;
        uniform lowp sampler2DShadow depth;
        invariant varying highp vec3 position;
        void main() {
            bvec3 near = lessThan(position, vec3(gl_MaxVaryingVectors));
            while (bool more = any(near)) { near = not(near); }
            gl_FragColor = vec4(fwidth(position), shadow2DEXT(depth, position));
            gl_FragDepthEXT = gl_PointCoord.x;
        })"},
    {Fragment, R"(#version 300 es
        precision highp float;
        layout(std140, row_major) uniform Scene { mat3 turn; bool lit; ivec2 steps[2]; } scene;
        uniform highp usampler2DArray ids;
        flat in uint kind;
        layout(location = 1) out uvec4 color;
        void main() {
            color = texelFetchOffset(ids, textureSize(ids, 0) >> 1, 0, ivec2(-1, 2));
            switch (kind % 3u) {
            case 0u: color.x = packHalf2x16((inverse(scene.turn) * vec3(1)).xy);
            default: if (scene.lit) break;
            case 2u: do color ^= ~kind; while (color.y != uint(scene.steps[kind].x));
            }
        })"},
    {Fragment, R"(#version 100
        #extension GL_EXT_shader_framebuffer_fetch_non_coherent : require
        layout(noncoherent) highp vec4 gl_LastFragData[gl_MaxDrawBuffers];
        void main() { gl_FragColor = gl_LastFragData[0].wzyx; })"},
    {Fragment, R"(#version 460
        #extension all : warn
        layout(post_depth_coverage) in;
        layout(r32f) uniform image2D sums;
        buffer Range { float low, high; };
        inout uvec4 color;
        void main() {
            color.xy += unpackUint2x32(ballotARB(color.x > 1u) & gl_SubGroupLtMaskARB) + clock2x32ARB();
            if (anyInvocation(helperInvocationEXT())) demote;
            atomicMin(low, readInvocationARB(atomicCompSwap(high, 0.0, 1.0), gl_SubGroupSizeARB - 1u));
            imageAtomicAdd(sums, ivec2(0), atomicAdd(low, 1.0));
        })"},
    {Geometry, R"(#version 440
        layout(triangles, invocations = 2) in;
        layout(points, max_vertices = 4) out;
        in gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; } gl_in[];
        in Corner { flat int id; dvec2 place; } corners[];
        layout(stream = 1, xfb_buffer = 1, xfb_offset = 8) out Caught { float a; double b; };
        void main() {
            for (int i = 0; i < corners.length(); ++i) {
                gl_Position = gl_in[i].gl_Position;
                b = length(corners[i].place) + corners[gl_InvocationID].id;
                EmitStreamVertex(1);
            }
        })"},
    {TessControl, R"(#version 320 es
        layout(vertices = 3) out;
        in vec3 normal[];
        patch out vec4 center;
        void main() {
            gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
            barrier();
            precise vec4 sum = fma(gl_out[0].gl_Position, vec4(normal[1], 1), center);
            gl_TessLevelOuter[gl_InvocationID] = sum.x;
        })"},
    {Compute, R"(#version 450
        layout(local_size_x = 4 * 2, local_size_y = 2) in;
        layout(std430, binding = 1) coherent buffer Data { uvec2 count; float values[][2]; } data[2];
        layout(binding = 0, offset = 4) uniform atomic_uint counters[2];
        layout(r32ui) uniform uimageCubeArray faces;
        shared int sums[gl_WorkGroupSize.x];
        const struct Pair { vec2 a; int b[2]; } pair = {{1, 2}, {3, 4,},};
        void main() {
            atomicMax(sums[gl_LocalInvocationID.x], pair.b[gl_LocalInvocationIndex]);
            groupMemoryBarrier();
            uint at = atomicCompSwap(data[1].count.y, 0u, atomicCounterDecrement(counters[1]));
            data[0].values[at][1] = data[0].values.length();
            imageAtomicMin(faces, imageSize(faces), bitfieldExtract(at, 1, 3));
        })"},
    {Fragment, R"(#version 400
        #extension GL_ARB_gpu_shader_int64 : require
        subroutine vec4 Shade(vec2 at);
        subroutine uniform Shade shade[2];
        uniform sampler2DShadow depth;
        sample in vec2 uv;
        out vec4 color;
        subroutine(Shade) vec4 soft(vec2 at) {
            return textureGatherOffsets(depth, at, 0.5, ivec2[](ivec2(0), ivec2(1), ivec2(2), ivec2(3)));
        }
        void main() {
            u64vec2 wide = u64vec2(gl_SampleID) << 40ul;
            color = shade[int(wide.x)](interpolateAtOffset(uv, gl_SamplePosition));
        })"},
};

} // namespace

std::span<const Sample> valid_samples() {
    return kSamples;
}

} // namespace tepui::glsl

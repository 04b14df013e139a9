// OpenGL ES 3.1, of which piglit has few cases. Only that API has compute shaders and images on this GPU.

#include "../probes.h"

namespace {

constexpr GLenum kBgra = 0x80e1;
constexpr char kCover[] = R"(
    void main() { gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0, 1); })";
constexpr char kUniformColor[] =
    "layout(location = 0) uniform vec4 given; out vec4 color; void main() { color = given; }";

unsigned failures;

void expect(bool holds, const char* what, unsigned which = 0) {
    if (!holds && ++failures < 20)
        printf("%s, 0x%x, is wrong\n", what, which);
}

struct Stage {
    GLenum kind;
    const char* text;
};

template <size_t kCount>
void use(const Stage (&stages)[kCount], const char* definitions = "") {
    const GLuint program = glCreateProgram();
    for (const auto& [kind, text] : stages)
        attach_shader(
            program, kind,
            {"#version 310 es\n", definitions, "\nprecision highp float; precision highp int;\n", text});
    glLinkProgram(program);
    glUseProgram(program);
}

void use_fragment(const char* text, const char* definitions = "") {
    use({{GL_VERTEX_SHADER, kCover}, {GL_FRAGMENT_SHADER, text}}, definitions);
}

void cover() {
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

GLuint new_texture(GLenum format, int size = kSize, GLenum target = GL_TEXTURE_2D) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(target, texture);
    if (format == kBgra)
        glTexImage2D(target, 0, format, size, size, 0, format, GL_UNSIGNED_BYTE, nullptr);
    else if (target == GL_TEXTURE_3D)
        glTexStorage3D(target, 1, format, size, size, size);
    else
        glTexStorage2D(target, 1, format, size, size);
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    return texture;
}

template <size_t kCount>
GLuint draw_to(const GLuint (&colors)[kCount], GLuint depth = 0, GLenum depth_point = GL_DEPTH_ATTACHMENT) {
    GLuint framebuffer = 0;
    GLenum points[4], count = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    for (GLuint texture : colors) {
        points[count] = GL_COLOR_ATTACHMENT0 + count;
        glFramebufferTexture2D(GL_FRAMEBUFFER, points[count++], GL_TEXTURE_2D, texture, 0);
    }
    glFramebufferTexture2D(GL_FRAMEBUFFER, depth_point, GL_TEXTURE_2D, depth, 0);
    glDrawBuffers(count, points);
    glViewport(0, 0, kSize, kSize);
    return framebuffer;
}

void new_buffer(GLenum target, const void* bytes, size_t size) {
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, size, bytes, GL_DYNAMIC_DRAW);
    if (target == GL_SHADER_STORAGE_BUFFER)
        glBindBufferBase(target, 0, buffer);
}

// The fragment shader says, with white, that it has found what it should.
void expect_white(const char* what, unsigned which = 0) {
    GLint bound = 0;
    glGetIntegerv(GL_TEXTURE_BINDING_2D, &bound);
    draw_to({new_texture(GL_RGBA8)});
    glBindTexture(GL_TEXTURE_2D, bound);
    cover();
    expect(pixel_at(1, 1) == UINT32_MAX && pixel_at(kSize - 2, kSize - 2) == UINT32_MAX, what, which);
}

// Each way to draw gives the picture that the plainest does.
void draws() {
    constexpr float kPlaces[][2] = {{0, 0},       {-0.8f, -0.7f}, {0.7f, -0.8f}, {-0.6f, 0.1f},
                                    {0.8f, 0.3f}, {-0.3f, 0.8f},  {0.6f, 0.9f}};
    use({{GL_VERTEX_SHADER, R"(layout(location = 0) in vec2 place;
          void main() { gl_Position = vec4(place.x + 0.125 * float(gl_InstanceID), place.y, 0, 1); gl_PointSize = 2.0; })"},
         {GL_FRAGMENT_SHADER, kUniformColor}});
    glUniform4f(0, 1, 1, 1, 1);
    new_buffer(GL_ARRAY_BUFFER, kPlaces, sizeof(kPlaces));
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
    glEnableVertexAttribArray(0);
    glEnable(GL_PRIMITIVE_RESTART_FIXED_INDEX);
    draw_to({new_texture(GL_RGBA8)});
    const auto picture = [](auto draw) {
        uint32_t pixels[kSize * kSize], sum = 0;
        glClear(GL_COLOR_BUFFER_BIT);
        draw();
        glReadPixels(0, 0, kSize, kSize, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
        for (uint32_t pixel : pixels)
            sum = sum * 31 + (pixel & 1);
        return sum;
    };
    const auto indirect = [](const uint32_t(&words)[5]) {
        new_buffer(GL_DRAW_INDIRECT_BUFFER, words, sizeof(words));
    };
    for (GLenum mode = GL_POINTS; mode <= GL_TRIANGLE_FAN; ++mode) {
        const uint32_t once = picture([&] { glDrawArrays(mode, 1, 6); });
        const uint32_t twice = picture([&] { glDrawArraysInstanced(mode, 1, 6, 2); });
        indirect({6, 2, 1, 0});
        expect(once && twice != once && picture([&] { glDrawArraysIndirect(mode, nullptr); }) == twice,
               "arrays", mode);
        for (unsigned shift = 0; shift < 3; ++shift) {
            const GLenum type = GL_UNSIGNED_BYTE + 2 * shift;
            uint8_t indices[8 * sizeof(uint32_t)] = {};
            for (unsigned index = 0; index < 7; ++index)
                indices[index << shift] = index;
            memset(&indices[7 << shift], 0xff, 1 << shift);
            new_buffer(GL_ELEMENT_ARRAY_BUFFER, indices, sizeof(indices));
            const void* second = reinterpret_cast<const void*>(uintptr_t{1} << shift);
            indirect({7, 2, 1, 0, 0});
            expect(picture([&] { glDrawElements(mode, 7, type, second); }) == once &&
                       picture([&] { glDrawElementsInstanced(mode, 7, type, second, 2); }) == twice &&
                       picture([&] { glDrawElementsIndirect(mode, type, nullptr); }) == twice,
                   "elements", mode << 16 | type);
        }
    }
}

void blending() {
    constexpr float kSource[] = {0.2f, 0.2f, 0.2f, 0.4f}, kStored[] = {0.6f, 0.6f, 0.6f, 0.8f},
                    kConstant[] = {0.1f, 0.1f, 0.1f, 0.3f};
    constexpr struct {
        GLenum factor;
        float color, alpha;
    } kFactors[] = {{GL_SRC_COLOR, 0.2f, 0.4f},      {GL_ONE_MINUS_SRC_COLOR, 0.8f, 0.6f},
                    {GL_DST_COLOR, 0.6f, 0.8f},      {GL_ONE_MINUS_DST_COLOR, 0.4f, 0.2f},
                    {GL_SRC_ALPHA, 0.4f, 0.4f},      {GL_ONE_MINUS_SRC_ALPHA, 0.6f, 0.6f},
                    {GL_DST_ALPHA, 0.8f, 0.8f},      {GL_ONE_MINUS_DST_ALPHA, 0.2f, 0.2f},
                    {GL_CONSTANT_COLOR, 0.1f, 0.3f}, {GL_ONE_MINUS_CONSTANT_COLOR, 0.9f, 0.7f},
                    {GL_CONSTANT_ALPHA, 0.3f, 0.3f}, {GL_ONE_MINUS_CONSTANT_ALPHA, 0.7f, 0.7f},
                    {GL_SRC_ALPHA_SATURATE, 0.2f, 1}};
    use_fragment(kUniformColor);
    draw_to({new_texture(GL_RGBA8)});
    glUniform4fv(0, 1, kSource);
    glBlendColor(kConstant[0], kConstant[1], kConstant[2], kConstant[3]);
    glBlendEquation(GL_FUNC_REVERSE_SUBTRACT);
    glEnable(GL_BLEND);
    for (const auto& [factor, color, alpha] : kFactors) {
        glClearBufferfv(GL_COLOR, 0, kStored);
        glBlendFunc(factor, factor);
        cover();
        const auto is_near = [](uint32_t byte, float weight) {
            return byte + 2 - uint32_t(weight * 0.4f * 255) <= 4;
        };
        expect(is_near(pixel_at(1, 1) & 0xff, color) && is_near(pixel_at(1, 1) >> 24, alpha), "a factor",
               factor);
    }
}

void stencil() {
    constexpr GLint kStored = 0, kReference = 5;
    constexpr struct {
        GLenum operation;
        GLint from, to;
    } kOperations[] = {{GL_ZERO, 9, 0}, {GL_INVERT, 9, 246}, {GL_INCR_WRAP, 255, 0}, {GL_DECR_WRAP, 0, 255}};
    use_fragment(kUniformColor);
    draw_to({new_texture(GL_RGBA8)}, new_texture(GL_DEPTH24_STENCIL8), GL_DEPTH_STENCIL_ATTACHMENT);
    glUniform4f(0, 1, 1, 1, 1);
    glEnable(GL_STENCIL_TEST);
    const auto passes = [](GLenum function, GLint reference) {
        glClear(GL_COLOR_BUFFER_BIT);
        glStencilFunc(function, reference, 0xff);
        glStencilOp(GL_KEEP, GL_KEEP, GL_KEEP);
        cover();
        return pixel_at(1, 1) != 0;
    };
    glClearBufferfi(GL_DEPTH_STENCIL, 0, 1, kStored);
    for (GLenum function = GL_NEVER; function <= GL_ALWAYS; ++function)
        expect(passes(function, kReference) == (function >= GL_GREATER), "a comparison", function);
    glEnable(GL_DEPTH_TEST);
    for (const auto& [operation, from, to] : kOperations) {
        for (unsigned outcome = 0; outcome < 3; ++outcome) {
            glClearBufferfi(GL_DEPTH_STENCIL, 0, 1, from);
            glStencilFunc(outcome == 0 ? GL_NEVER : GL_ALWAYS, 0, 0xff);
            glDepthFunc(outcome == 1 ? GL_NEVER : GL_ALWAYS);
            glStencilOp(outcome == 0 ? operation : GL_KEEP, outcome == 1 ? operation : GL_KEEP,
                        outcome == 2 ? operation : GL_KEEP);
            cover();
            glDepthFunc(GL_ALWAYS);
            expect(passes(GL_EQUAL, to), "an operation", operation);
        }
    }
}

// Each target is cleared in one job, partly drawn in a second, copied whole and then fetched.
void formats() {
    constexpr struct {
        const char* types;
        GLenum formats[16];
    } kKinds[] = {
        {"#define V vec4\n#define S sampler2D",
         {GL_R8, GL_RG8, GL_RGBA8, kBgra, GL_SRGB8_ALPHA8, GL_RGB565, GL_RGBA4, GL_RGB5_A1, GL_RGB10_A2,
          GL_R11F_G11F_B10F, GL_R16F, GL_RG16F, GL_RGBA16F, GL_R32F, GL_RG32F, GL_RGBA32F}},
        {"#define V ivec4\n#define S isampler2D",
         {GL_R8I, GL_RG8I, GL_RGBA8I, GL_R16I, GL_RG16I, GL_RGBA16I, GL_R32I, GL_RG32I, GL_RGBA32I}},
        {"#define V uvec4\n#define S usampler2D",
         {GL_R8UI, GL_RG8UI, GL_RGBA8UI, GL_RGB10_A2UI, GL_R16UI, GL_RG16UI, GL_RGBA16UI, GL_R32UI, GL_RG32UI,
          GL_RGBA32UI}},
    };
    constexpr int kSizes[] = {8, 16, 40};
    constexpr GLfloat kFloats[] = {1, 0, 0, 1};
    constexpr GLuint kIntegers[] = {1, 0, 0, 1};
    for (const auto& kind : kKinds) {
        GLint drawing = 0, checking = 0, count = 0;
        use_fragment(
            "out V colors[4]; void main() { colors[0] = colors[1] = colors[2] = colors[3] = V(0, 0, 0, 1); }",
            kind.types);
        glGetIntegerv(GL_CURRENT_PROGRAM, &drawing);
        use_fragment(R"(uniform highp S image; out vec4 color; void main() {
            color = vec4(texelFetch(image, ivec2(1), 0) == V(0, 0, 0, 1) && texelFetch(image, ivec2(6), 0) == V(1, 0, 0, 1)); })",
                     kind.types);
        glGetIntegerv(GL_CURRENT_PROGRAM, &checking);
        for (const GLenum* format = kind.formats; format != kind.formats + 16 && *format; ++format) {
            const int size = *format == GL_RGBA32F ? 400 : kSizes[count++ % 3];
            const GLuint last = new_texture(*format, size);
            draw_to(
                {new_texture(*format, size), new_texture(*format, size), new_texture(*format, size), last});
            for (int target = 0; target < 4; ++target) {
                if (&kind == &kKinds[0])
                    glClearBufferfv(GL_COLOR, target, kFloats);
                else if (&kind == &kKinds[1])
                    glClearBufferiv(GL_COLOR, target, reinterpret_cast<const GLint*>(kIntegers));
                else
                    glClearBufferuiv(GL_COLOR, target, kIntegers);
            }
            glFinish();
            glUseProgram(drawing);
            glViewport(0, 0, 4, 4);
            cover();
            const GLuint source = draw_to({last});
            draw_to({new_texture(*format, size)});
            glBindFramebuffer(GL_READ_FRAMEBUFFER, source);
            glBlitFramebuffer(0, 0, size, size, 0, 0, size, size, GL_COLOR_BUFFER_BIT, GL_NEAREST);
            glUseProgram(checking);
            expect_white("a format", *format);
        }
    }
}

// A depth of 16 bits is loaded, and a viewport has its centre far outside.
void depth_and_viewport() {
    constexpr GLfloat kDepth = 0.6f;
    use_fragment(kUniformColor);
    draw_to({new_texture(GL_RGBA8)}, new_texture(GL_DEPTH_COMPONENT16));
    glClear(GL_COLOR_BUFFER_BIT);
    glClearBufferfv(GL_DEPTH, 0, &kDepth);
    glFinish();
    glEnable(GL_DEPTH_TEST);
    glViewport(-392, -392, 400, 400);
    glUniform4f(0, 1, 1, 1, 1);
    cover();
    expect(pixel_at(7, 7) == UINT32_MAX && pixel_at(8, 8) == 0, "the corner");
}

void lookups() {
    constexpr uint8_t kTexel[] = {0, 255, 0, 255}, kSignedBlocks[16] = {64, 0, 0, 0, 0, 0, 0, 0, 192};
    constexpr GLint kSources[] = {GL_RED, GL_GREEN, GL_BLUE, GL_ALPHA, GL_ZERO, GL_ONE};
    use_fragment(
        R"(uniform highp sampler2D image; layout(location = 0) uniform vec4 expected; out vec4 color; void main() {
        color = vec4(distance(texture(image, vec2(0.1)), expected) < 0.02 &&
                     distance(textureGather(image, vec2(0.25), 1), expected.yyyy) < 0.02); })");
    const GLuint plain = new_texture(GL_RGBA8, 1);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, kTexel);
    for (unsigned turn = 0; turn < 6; ++turn) {
        float expected[4];
        glBindTexture(GL_TEXTURE_2D, plain);
        for (unsigned channel = 0; channel < 4; ++channel) {
            glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_R + channel, kSources[(turn + channel) % 6]);
            expected[channel] = (turn + channel) % 2;
        }
        glUniform4fv(0, 1, expected);
        expect_white("a swizzle", turn);
    }
    constexpr GLenum kSigned[] = {GL_COMPRESSED_SIGNED_R11_EAC, GL_COMPRESSED_SIGNED_RG11_EAC};
    for (GLenum format : kSigned) {
        const bool has_green = format == GL_COMPRESSED_SIGNED_RG11_EAC;
        new_texture(format, 4);
        glCompressedTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 4, 4, format, has_green ? 16 : 8, kSignedBlocks);
        glUniform4f(0, 0.5f, has_green ? -0.5f : 0, 0, 1);
        expect_white("a signed block", format);
    }
    constexpr uint8_t kVolume[32] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 255, 255, 255, 255};
    new_texture(GL_RGBA8, 2, GL_TEXTURE_3D);
    glTexSubImage3D(GL_TEXTURE_3D, 0, 0, 0, 0, 2, 2, 2, GL_RGBA, GL_UNSIGNED_BYTE, kVolume);
    use_fragment("uniform highp sampler3D image; out vec4 color;"
                 "void main() { color = textureOffset(image, vec3(0.25), ivec3(0, 0, 1)); }");
    expect_white("an offset in depth");
}

// More than fit one packet's flags.
void varyings() {
    constexpr const char* kQualifiers[] = {
        "#define Q flat", "#define Q centroid",
        "#extension GL_NV_shader_noperspective_interpolation : require\n#define Q noperspective"};
    for (const char* qualifier : kQualifiers) {
        use({{GL_VERTEX_SHADER,
              R"(Q out vec4 values[14]; layout(location = 0) uniform vec4 table[15]; void main() {
                  for (int index = 0; index < 14; ++index)
                      values[index] = table[index + gl_VertexID / 3];
                  gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0, 1); })"},
             {GL_FRAGMENT_SHADER, R"(Q in vec4 values[14]; out vec4 color; void main() {
                  color = vec4(1);
                  for (int index = 0; index < 14; ++index)
                      color *= step(abs(values[index] - vec4(0, 1, 2, 3) - float(4 * index)), vec4(0.01)); })"}},
            qualifier);
        for (int index = 0; index < 14; ++index)
            glUniform4f(index, 4 * index, 4 * index + 1, 4 * index + 2, 4 * index + 3);
        expect_white(qualifier);
    }
}

// The shader finds the words as they are given, and must leave them as they are expected.
template <size_t kCount>
void compute(const char* text, GLuint groups, const int32_t (&given)[kCount],
             const int32_t (&expected)[kCount]) {
    use({{GL_COMPUTE_SHADER, text}},
        "#extension GL_OES_shader_image_atomic : enable\n"
        "#define WORDS layout(std430, binding = 0) buffer Words { int words[]; };");
    new_buffer(GL_SHADER_STORAGE_BUFFER, given, sizeof(given));
    glDispatchCompute(groups, groups, groups);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    const auto* words = static_cast<const int32_t*>(
        glMapBufferRange(GL_SHADER_STORAGE_BUFFER, 0, sizeof(given), GL_MAP_READ_BIT));
    for (unsigned index = 0; index < kCount; ++index)
        expect(words && words[index] == expected[index], "a word", index);
    glUnmapBuffer(GL_SHADER_STORAGE_BUFFER);
}

void workgroups() {
    compute(
        R"(layout(local_size_x = 8, local_size_y = 4, local_size_z = 4) in; WORDS shared int parts[128]; void main() {
        parts[gl_LocalInvocationIndex] = int(gl_LocalInvocationIndex + gl_WorkGroupID.z);
        memoryBarrierShared();
        barrier();
        if (gl_LocalInvocationIndex < 16u)
            atomicAdd(words[gl_WorkGroupID.x + 2u * gl_WorkGroupID.y], parts[127u - gl_LocalInvocationIndex]); })",
        2, {0, 0, 0, 0}, {3840, 3840, 3840, 3840});
    compute(R"(layout(local_size_x = 3) in; WORDS void main() {
        atomicMin(words[0], -int(gl_GlobalInvocationID.x));
        atomicMax(words[1], int(gl_GlobalInvocationID.y * gl_NumWorkGroups.z));
        atomicAdd(words[2], 2); })",
            3, {0, -9, 0}, {-8, 6, 162});
    compute(R"(layout(local_size_x = 1) in; WORDS void main() {
        words[0] = findMSB(uint(words[0]));
        words[1] = floatBitsToInt(trunc(intBitsToFloat(words[1])));
        words[2] = int(max(uint(words[2]), uint(words[3]))); })",
            1, {1000, 0x40300000, -1, 7}, {9, 0x40000000, -1, 7});
}

void images() {
    for (GLuint unit = 0; unit < 3; ++unit) {
        constexpr GLenum kFormats[] = {GL_R32I, GL_R32UI, GL_RGBA8};
        glBindImageTexture(unit, new_texture(kFormats[unit]), 0, GL_FALSE, 0, GL_READ_WRITE, kFormats[unit]);
    }
    compute(R"(layout(local_size_x = 1) in; WORDS
        layout(r32i, binding = 0) coherent uniform highp iimage2D ints;
        layout(r32ui, binding = 1) coherent uniform highp uimage2D uints;
        layout(rgba8, binding = 2) writeonly uniform highp image2D colors;
        void main() {
            const ivec2 at = ivec2(5, 9);
            imageStore(ints, at, ivec4(10));
            imageStore(uints, at, uvec4(10));
            imageStore(colors, ivec2(3), vec4(1, 0, 1, 0));
            memoryBarrierImage();
            words[0] = imageAtomicAdd(ints, at, 5);
            words[1] = imageAtomicMin(ints, at, -4);
            words[2] = imageAtomicMax(ints, at, 6);
            words[3] = imageAtomicAnd(ints, at, 3);
            words[4] = imageAtomicOr(ints, at, 9);
            words[5] = imageAtomicXor(ints, at, 1);
            words[6] = imageAtomicCompSwap(ints, at, 10, 20);
            words[7] = imageAtomicExchange(ints, at, 1);
            imageAtomicMax(uints, at, 0x80000000u);
            words[8] = int(imageAtomicMin(uints, at, 7u) >> 31);
            memoryBarrierImage();
            words[9] = int(imageLoad(uints, at).x); })",
            1, {0, 0, 0, 0, 0, 0, 0, 0, 0, 0}, {10, 15, -4, 6, 2, 11, 10, 20, 1, 7});
    use_fragment("uniform highp sampler2D image; out vec4 color;"
                 "void main() { color = vec4(texelFetch(image, ivec2(3), 0) == vec4(1, 0, 1, 0)); }");
    expect_white("a stored texel");
}

template <void (*kRun)()>
bool meets() {
    failures = 0;
    kRun();
    return failures == 0;
}

constexpr Probe kProbes[] = {
    {"draws", meets<draws>},       {"blending", meets<blending>},
    {"stencil", meets<stencil>},   {"formats", meets<formats>},
    {"lookups", meets<lookups>},   {"depth-and-viewport", meets<depth_and_viewport>},
    {"varyings", meets<varyings>}, {"workgroups", meets<workgroups>},
    {"images", meets<images>},
};

void bind_new_arrays() {
    GLuint arrays = 0;
    glGenVertexArrays(1, &arrays);
    glBindVertexArray(arrays);
}

} // namespace

int main(int, char** arguments) {
    return run_probes(kProbes, arguments[1], kEs31, bind_new_arrays);
}
